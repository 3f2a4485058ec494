"""Reads what one sentence asks or says: its concepts, subject, polarity and tense."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from elephas_dagster.language import words
from elephas_dagster.language.dates import MONTHS

Asks = Literal["who", "where", "when", "why", "how", "amount", "what", "whether", ""]
# Words on one line are one concept.
_SYNONYMS = """like love enjoy prefer adore fond
    live reside based
    favourite favorite
    colour color
    name called named
    job occupation profession
    allergy allergic
    birthday birthdate
    phone mobile telephone
    own possess
    manager boss supervisor
    colleague coworker
    mother mom mum
    father dad
    child kid
    bicycle bike
    film movie
    afraid scared fear
    organize organise"""
_CONCEPT = {words.stem(word): words.stem(line.split()[0]) for line in _SYNONYMS.splitlines() for word in line.split()}
_COURTESY = re.compile(
    r"^(?:(?:please|hey|so|(?:can|could|would|do) you|remind me(?: of)?|(?:tell|show|give) me"
    r"|(?<=you )(?:know|remember|recall)),? )+"
)
_REWORDED = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"^(?:what do you (?:know|remember) )?about\b", "what is"),
        (r"^(?:if|whether)\b", "is"),
        (r"\b(?:dislikes?|hates?|detests?|loathes?|can not stand)\b", "not like"),
        (r"\b(?:disliked|hated)\b", "did not like"),
        (r"\b(?:a fan of|keen on)\b", "like"),
        (r"^(what (?:is|are|was|does \S+ look) .*)like\W*$", r"\1resemble"),
        (r"\bwhat (?:do|does) (.+) do(?: for (?:a living|work))?\W*$", r"what is \1 job"),
        (r"\b(?:works?|working) as\b", "job"),
        (r"\b(?:what|which) (?:time|day|date|year)\b", "when"),
        (r"\b(what|which) (?:kind|type|sort)s? of\b", r"\1"),
        (r"\be-?mail(?: address)?\b", "email"),
        (r"\b(phone|mobile|telephone) number\b", "phone"),
        (r"\b(?:date of birth|birth date)\b", "birthday"),
        (r"\b(?:take|takes) place\b", "happen"),
        ("居?住在", " live "),
        ("工作|上班", " work "),
        ("认识", " know "),
        (r"\b(?:these days|right now|at the moment|at present|current)\b", ""),
        (r"\b(?:any ?more|any longer)\b", ""),
        (r"\b((?:do|does|did) (?:not )?\S+(?: \S+)?) have\b(?! to\b)", r"\1 own"),
    )
]
_ASKS: list[tuple[Asks, re.Pattern[str]]] = [
    ("amount", re.compile(r"\bhow (?:many|much|old|long|often|tall|far|big)\b|多少|几")),
    ("why", re.compile(r"\b(?:why|how come)\b|为什么")),
    ("how", re.compile(r"\bhow\b")),
    ("when", re.compile(r"^(?:\w+ )?when\b|什么时候")),
    ("where", re.compile(r"\bwhere\b")),
    ("who", re.compile(r"\bwho(?:m|se)?\b")),
    ("what", re.compile(r"\b(?:what|which)\b|什么|哪|谁")),
    ("whether", re.compile(r"^(?:do|does|did|is|am|are|was|were|has|have|can|could|will|would|should)\b|吗")),
]
_NEGATION = re.compile(r"\b(?:not|never|no|neither|nobody|nothing|stopped|quit)\b|[不没]|ない|ません")
_EARLIER = r"used to|previous(?:ly)?|former(?:ly)?|before(?=\W*$)|earlier|ever|in the past|once|ago|originally|ex"
_PAST = re.compile(rf"\b(?:did|was|were|had|{_EARLIER})\b|以前|曾经")
_OVER = re.compile(r"^(?:i|we) (?:\w+ly )?(?!need)(?:\w{3,}ed|sold|left|lost|went|grew)\b|\b(?:until|no longer)\b")
_FUTURE = re.compile(r"\b(?:will|going to|next|tomorrow)\b")
FORMS_OF_BE = ("is", "are", "was", "were")
_VERB = re.compile(r"am|is|are|was|were|has|have|had|do|does|did|can|will|not|never|\w{2,}(?:s|ed)")
_HEDGES = "might maybe perhaps probably want wish hope plan consider think try learn need should dream someday suspect"
MODAL = re.compile(r"\b(?:may|would|could|if)\b|'d\b")
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y|me)\b")
_NO_CONCEPT = re.compile(rf"\b(?:{_EARLIER}|use to|never|(?<=how )(?:many|much|long|often))\b")


@dataclass(frozen=True)
class Sentence:
    """A sentence as it was read. Its `subject` and `verb` are empty if no verb is seen, as in a bare note."""

    text: str  # in plain wording
    words: tuple[str, ...]
    subject: tuple[str, ...]
    verb: str
    concepts: frozenset[str]
    asks: Asks
    category: str  # the word that says what kind of answer is wanted, as in "which editor"
    negated: bool
    past: bool
    future: bool

    @property
    def is_personal(self) -> bool:
        return not {"i", "my", "me", "mine", "we", "our"}.isdisjoint(self.words) or "我" in self.text

    @property
    def is_over(self) -> bool:
        """Say whether it tells of the past, by its auxiliary or by the speaker's own verb."""
        return self.past or bool(_OVER.search(self.text))

    @property
    def any_tense(self) -> bool:
        """Say whether both the past and the present answer it, as they do "Has Ada ever lived in Oslo?"."""
        return self.words[:1] in (("has",), ("have",)) or "ever" in self.words

    @property
    def hedges(self) -> frozenset[str]:
        """Return those of its concepts that make it a wish or a guess."""
        return self.concepts & concepts(_HEDGES)

    @property
    def is_hedged(self) -> bool:
        return bool(self.hedges or MODAL.search(self.text))


def concept(word: str) -> str:
    """Return a word's stem, or the stem that stands for all its synonyms."""
    return _CONCEPT.get(stem := words.stem(word), stem)


@lru_cache(1 << 14)
def concepts(text: str) -> frozenset[str]:
    return frozenset(map(concept, words.content_words(text)))


@lru_cache(1 << 14)
def findable_by(text: str) -> frozenset[str]:
    return concepts(text).union(read(text).concepts, words.index_terms(text))


@lru_cache(1 << 14)
def read(text: str) -> Sentence:
    text = _COURTESY.sub("", words.spelled_out(text))
    for pattern, plain in _REWORDED:
        text = pattern.sub(plain, text)
    asks: Asks = next((kind for kind, pattern in _ASKS if pattern.search(text)), "")
    kind = re.search(r"\b(?:what|which) (\w+)", text)
    said = tuple(words.split(text))
    subject, verb = _subject_and_verb(said)
    return Sentence(
        text=text,
        words=said,
        subject=subject,
        verb=verb,
        concepts=concepts(_NO_CONCEPT.sub(" ", text)),
        asks=asks,
        category=kind[1] if kind and kind[1] not in words.STOP else "",
        negated=len(_NEGATION.findall(text)) % 2 == 1,
        past=bool(_PAST.search(text)),
        future=bool(_FUTURE.search(text)),
    )


def _subject_and_verb(said: tuple[str, ...]) -> tuple[tuple[str, ...], str]:
    if said[:1] in (("i",), ("we",)):
        return said[:1], ""
    earliest = 2 if said[:1] == ("my",) else 1
    verbs = [at for at, word in enumerate(said) if at >= earliest and _VERB.fullmatch(word)]
    if not verbs:
        return (), ""
    # A plural noun looks like a verb, until the real one follows.
    at = next((at for at in verbs[:2] if said[at] in FORMS_OF_BE), verbs[0])
    return said[:at], said[at]


def mentions_speaker(text: str) -> bool:
    return bool(_FIRST_PERSON.search(text))


def in_first_person(text: str, names: Iterable[str]) -> str:
    """Put "I" and "my" in place of the speaker's names."""
    for name in sorted(filter(None, names), key=len, reverse=True):
        pattern = rf"(?<![a-z0-9]){re.escape(name)}(['’]s)?(?![a-z0-9])"
        text = re.sub(pattern, lambda found: "my" if found[1] else "I", text)
    return text


def proper_names(text: str) -> list[str]:
    """List the runs of capitalised words, but for months, days, and the first word, which has a capital anyway."""
    runs = re.findall(r"(?<=[\w,] )[A-Z][^\W\d_]+(?: [A-Z][^\W\d_]+)*", text)
    return [run for run in runs if words.terms(run) and run.lower() not in MONTHS and not run.endswith("day")]
