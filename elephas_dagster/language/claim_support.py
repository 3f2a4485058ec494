"""Whether the wording of a claim answers a question. When in doubt, it does not."""

import re
from collections.abc import Callable, Sequence

from elephas_dagster.language import words
from elephas_dagster.language.clauses import clauses, is_past, subject_of
from elephas_dagster.language.dates import MONTHS
from elephas_dagster.language.grammar import Sentence, concept, concepts, read

# Whether any of some things is of a kind, as Helix is an editor.
IsKind = Callable[[str, Sequence[str]], bool]
_HEDGES = concepts(
    "might maybe perhaps probably want wish hope plan consider think try learn need should dream someday suspect"
)
_MODAL = re.compile(r"\b(?:may|would|could|if)\b|'d\b")
_MONTH = "|".join(MONTHS)
_TIME = rf"(?:{_MONTH}|\w+days?|weekends?|(?:morning|afternoon|evening|night)s?|noon|daily|weekly|summer|winter)\b"
_NUMBER = r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|once|twice|every|daily|weekly)\b"
# What the words of an answer must have, for each kind of question.
_ANSWERS = {
    "who": re.compile(r"(?<!\bin )(?<!\bat )(?<!\bon )(?<!\bto )(?<!\bthe )\b[A-Z][a-z]+|with my "),
    "where": re.compile(
        rf"\b(?:in|at|on|from|near|under|inside|behind) (?!(?:the )?(?:{_TIME}|\d+\b(?! [A-Z])))", re.I
    ),
    "when": re.compile(
        rf"\b{_TIME}|\b(?:at|in|on|since) (?:\d|six|seven|eight|nine|ten)|\d:\d\d|\d-\d\d|[早晚点]", re.I
    ),
    "amount": re.compile(_NUMBER, re.I),
    "why": re.compile(r"\b(?:because|since|so that|due to)\b|因为", re.I),
}
_IMPLIED = (
    (re.compile(r"\b(?:my|our|have|use|drive|allergic)\b"), concepts("own")),
    (re.compile(r"^my .*\b(?:is|are)\b|\b(?:have|drive)\b"), concepts("use")),
    (re.compile(r"\bfavou?rite\b"), concepts("like")),
    (re.compile(r"\byears old\b"), concepts("age")),
)


def objection(asked: Sentence, text: str, topic: str, is_kind: IsKind, *, ended: bool = False) -> str | None:
    """Why the claim is no answer, or None if one of its clauses is."""
    found = [_objection(asked, clause, concepts(topic), is_kind, ended) for clause in clauses(text)]
    return min(found, key=lambda it: (it is not None, "nothing of" in (it or "")), default="it says nothing")


def _objection(asked: Sentence, clause: str, topic: frozenset[str], is_kind: IsKind, ended: bool) -> str | None:
    said = read(clause)
    told = said.concepts.union(*[more for pattern, more in _IMPLIED if pattern.search(said.text)])
    news = [it for it in re.findall(r"\w+", clause) if concepts(it) - asked.concepts]
    missing, kind = asked.concepts - told, {concept(asked.category)}
    if asked.asks in ("what", "") and (missing == kind or len(asked.concepts) == 1):
        missing -= topic
    if missing == kind and len(asked.concepts) > 1 and is_kind(asked.category, news):
        missing -= kind
    if missing or not asked.concepts:
        return f"it says nothing of {', '.join(sorted(missing)) or 'what is asked'}"
    if not words.has_numbers_of(asked.words, said.words):
        return "its numbers are others"
    if not asked.asks and not asked.is_personal and not said.negated:
        return None
    if asked.negated != said.negated:
        return "it says the opposite"
    if not _same_subject(asked, said, topic):
        return "it is about someone or something else"
    if (said.concepts & _HEDGES) - asked.concepts or (_MODAL.search(clause) and not _MODAL.search(asked.text)):
        return "it is only a wish or a guess"
    either = asked.words[:1] == ("have",) or "ever" in asked.words
    if (not either and (ended or is_past(said)) != is_past(asked)) or said.future != asked.future:
        return "it is about another time"
    if asked.asks not in ("whether", "") and not _has_answer(asked, clause, news):
        return f"it does not say {asked.asks.replace('amount', 'how much')}"
    return None


def _same_subject(asked: Sentence, said: Sentence, topic: frozenset[str]) -> bool:
    if not {"he", "she", "they", "his", "her", "their", "you", "your"}.isdisjoint(asked.words):
        return False
    (subject, verb), about_me = subject_of(said), not {"i", "we"}.isdisjoint(asked.words)
    if subject in (("i",), ("we",)):
        # "I have a dog named Rex" tells the dog's name, and not mine.
        held = "have" in said.words and asked.concepts != concepts("name")
        return about_me or held or asked.concepts <= topic or asked.concepts <= concepts("job age")
    # Each owner in "my sister's dog" counts, and of the rest only the last word.
    named = [word for word in subject if word not in words.STOP]
    heads = named[-1:] + [subject[at - 1] for at, word in enumerate(subject) if word == "s"]
    is_equation = verb in ("is", "are", "was", "were", "")
    if is_equation and asked.asks == "who" and subject[:1] != ("my",):
        # "Lena is my landlord" does not say who Lena's is.
        return asked.is_personal or "my" not in said.words or "s" not in asked.words
    return {concept(word) for word in heads} <= asked.concepts and (is_equation or not about_me)


def _has_answer(asked: Sentence, clause: str, news: Sequence[str]) -> bool:
    if asked.asks == "who":
        clause = re.sub(r"\w+", lambda it: it[0] if it[0] in news else it[0].lower(), clause)
    wanted = _ANSWERS.get(asked.asks)
    return bool(news) and (not wanted or bool(wanted.search(clause)))
