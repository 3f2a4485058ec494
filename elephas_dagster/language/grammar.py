"""What a sentence asks or says: its concepts, its polarity and its tense. The grammar is English."""

import re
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
_FUTURE = re.compile(r"\b(?:will|going to|next|tomorrow)\b")
_NO_CONCEPT = re.compile(rf"\b(?:{_EARLIER}|use to|never|(?<=how )(?:many|much|long|often))\b")


@dataclass(frozen=True)
class Sentence:
    text: str  # in plain wording
    words: tuple[str, ...]
    concepts: frozenset[str]
    asks: Asks
    category: str  # the word that says what kind of answer is wanted, as in "which editor"
    negated: bool
    past: bool
    future: bool

    @property
    def is_personal(self) -> bool:
        return not {"i", "my", "me", "mine", "we", "our"}.isdisjoint(self.words) or "我" in self.text


def concept(word: str) -> str:
    return _CONCEPT.get(stem := words.stem(word), stem)


@lru_cache(1 << 14)
def concepts(text: str) -> frozenset[str]:
    return frozenset(concept(word) for word in words.split(words.spelled_out(text)) if word not in words.STOP)


@lru_cache(1 << 14)
def findable_by(text: str) -> frozenset[str]:
    return concepts(text).union(read(text).concepts, words.index_terms(text))


@lru_cache(1 << 14)
def read(text: str) -> Sentence:
    text = _COURTESY.sub("", words.spelled_out(text))
    for pattern, plain in _REWORDED:
        text = pattern.sub(plain, text)
    asks = next((kind for kind, pattern in _ASKS if pattern.search(text)), "")
    kind = re.search(r"\b(?:what|which) (\w+)", text)
    return Sentence(
        text,
        tuple(words.split(text)),
        concepts(_NO_CONCEPT.sub(" ", text)),
        asks,  # type: ignore[arg-type]
        kind[1] if kind and kind[1] not in words.STOP else "",
        len(_NEGATION.findall(text)) % 2 == 1,
        bool(_PAST.search(text)),
        bool(_FUTURE.search(text)),
    )


def proper_names(text: str) -> list[str]:
    """Runs of capitalised words, but for months, days, and the first word, which has its capital anyway."""
    runs = re.findall(r"(?<=[\w,] )[A-Z][^\W\d_]+(?: [A-Z][^\W\d_]+)*", text)
    return [run for run in runs if words.terms(run) and run.lower() not in MONTHS and not run.endswith("day")]
