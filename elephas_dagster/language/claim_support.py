"""Judges whether the wording of a claim answers a question. When in doubt, it does not."""

import re
from collections.abc import Sequence

from elephas_dagster.language import numbers, objections, sentences, words
from elephas_dagster.language.dates import MONTHS
from elephas_dagster.language.grammar import FORMS_OF_BE, MODAL, Sentence, concept, concepts, read
from elephas_dagster.language.objections import Objection, Reason
from elephas_dagster.language.questions import IsKind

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


def objection(asked: Sentence, text: str, topic: str, is_kind: IsKind, *, ended: bool = False) -> Objection | None:
    """Return why a claim is no answer, or None if one of its clauses is."""
    found = []
    for clause in sentences.clauses(text):
        if not (against := _objection(asked, clause, concepts(topic), is_kind, ended)):
            return None
        found.append(against)
    # A clause that comes close says more than one about something else.
    return min(found, key=lambda against: against.reason is Reason.SILENT, default=Objection(Reason.EMPTY))


def _objection(asked: Sentence, clause: str, topic: frozenset[str], is_kind: IsKind, ended: bool) -> Objection | None:
    said = read(clause)
    told = said.concepts.union(*[more for pattern, more in _IMPLIED if pattern.search(said.text)])
    news = [word for word in re.findall(r"\w+", clause) if concepts(word) - asked.concepts]
    missing, kind = asked.concepts - told, {concept(asked.category)}
    if asked.asks in ("what", "") and (missing == kind or len(asked.concepts) == 1):
        missing -= topic
    if missing == kind and len(asked.concepts) > 1 and is_kind(asked.category, news):
        missing -= kind
    if missing or not asked.concepts:
        return objections.silent(missing)
    if not numbers.agree(asked.text, said.text):
        return Objection(Reason.OTHER_NUMBERS)
    if not asked.asks and not asked.is_personal and not said.negated:
        return None
    if asked.negated != said.negated:
        return Objection(Reason.OPPOSITE)
    if not _same_subject(asked, said, topic):
        return Objection(Reason.OTHER_SUBJECT)
    if said.hedges - asked.concepts or (MODAL.search(clause) and not MODAL.search(asked.text)):
        return Objection(Reason.HEDGED)
    if (not asked.any_tense and (ended or said.is_over) != asked.is_over) or said.future != asked.future:
        return Objection(Reason.OTHER_TIME)
    if asked.asks not in ("whether", "") and not _has_answer(asked, clause, news):
        return objections.no_answer(asked.asks)
    return None


def _same_subject(asked: Sentence, said: Sentence, topic: frozenset[str]) -> bool:
    if not {"he", "she", "they", "his", "her", "their", "you", "your"}.isdisjoint(asked.words):
        return False
    subject, about_me = said.subject, not {"i", "we"}.isdisjoint(asked.words)
    if subject in (("i",), ("we",)):
        # "I have a dog named Rex" tells the dog's name, and not mine.
        held = "have" in said.words and asked.concepts != concepts("name")
        return about_me or held or asked.concepts <= topic or asked.concepts <= concepts("job age")
    # Each owner in "my sister's dog" counts, and of the rest only the last word.
    named = [word for word in subject if word not in words.STOP]
    heads = named[-1:] + [subject[at - 1] for at, word in enumerate(subject) if word == "s"]
    is_equation = said.verb in (*FORMS_OF_BE, "")
    if is_equation and asked.asks == "who" and subject[:1] != ("my",):
        # "Lena is my landlord" does not say who Lena's is.
        return asked.is_personal or "my" not in said.words or "s" not in asked.words
    return {concept(word) for word in heads} <= asked.concepts and (is_equation or not about_me)


def _has_answer(asked: Sentence, clause: str, news: Sequence[str]) -> bool:
    if asked.asks == "who":
        clause = re.sub(r"\w+", lambda word: word[0] if word[0] in news else word[0].lower(), clause)
    wanted = _ANSWERS.get(asked.asks)
    return bool(news) and (not wanted or bool(wanted.search(clause)))
