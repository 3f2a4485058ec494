"""Drafts facts from plain statements. Only clear ones count: no questions, doubts, denials or hearsay."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from elephas_dagster.language import sentences
from elephas_dagster.model.predicates import Predicate, Registry
from elephas_dagster.store.events import LONGEST_READ

SPEAKER = "I"
LONGEST_SENTENCE = 400
_UNSURE = re.compile(
    r"\b(not|never|no longer|nobody|might|may|maybe|perhaps|probably|possibly|could|would|should|will|if|unless"
    r"|whether|wish|hope|plans?|planning|think|guess|says?|said|told|claims?|heard|pretend|imagine|suppose"
    r"|used to)\b|n't|'ll|\?",
    re.IGNORECASE,
)
_ADVERB = r"(?:(?:now|currently|still|also|really|just|recently|absolutely|mostly|actually|always|finally|has|have) )*"
_CLAUSE = re.compile(r",? (?:and|but) (?=I |[a-z]+s (?:in|at|on|for|to) |(?:live|work|own|use|love|hate|prefer)s? )")
_TAIL = re.compile(
    r"(?:, | [-–—(]| (?:since|because|but|so|which|where|when|with|over|instead|rather|now|too|these|last|this|as|for"
    r"|a lot|very|(?:in|on) (?:(?:\w+ ){0,2}\d{4}|the))\b).*"
)
_LEAD = re.compile(
    r"^(?:[-*•]\s+|\d+[.)] |(?:[\w' ]{1,20}, |[\w ]{1,20}: |(?:and|but|so|well|also|now) )+)", re.IGNORECASE
)
_ARTICLE = re.compile(r"^(?:the|an?|my|our) ", re.IGNORECASE)
_VAGUE = frozenset(
    "it this that these those he she they we you him her them there here what how who to your its".split()
)
_MOST_WORDS = 6


class Statement(NamedTuple):
    subject: str  # SPEAKER for the first person
    predicate: str
    object: str
    sentence: str


Patterns = list[tuple[str, re.Pattern[str]]]


@lru_cache(16)
def _patterns(predicates: tuple[tuple[str, Predicate], ...]) -> Patterns:
    whole = [(name, sentence) for name, predicate in predicates for sentence in predicate.sentences]
    by_verb = [
        (name, rf"(?P<subject>.+?)(?:'s)? {_ADVERB}(?:{predicate.verbs}) ?(?<= )(?P<object>.+)")
        for name, predicate in predicates
        if predicate.verbs
    ]
    return [(name, re.compile(pattern)) for name, pattern in whole + by_verb]


def statements(text: str, registry: Registry) -> Iterator[Statement]:
    """Yield the facts that a text clearly states."""
    patterns = _patterns(tuple(registry.items()))
    explicit = "|".join(sorted(name for name in registry if "_" in name or not registry[name].verbs))
    typed = re.compile(rf"(?P<subject>.+?) (?P<predicate>{explicit})[ :=]+(?P<object>.+)")
    prefixed = re.compile(rf"(?P<subject>\w+:\S+) (?P<predicate>{'|'.join(registry)})[ :=]+(?:is )?(?P<object>.+)")
    for sentence in sentences.split(re.sub("[;。]", "\n", text.replace("’", "'"))):
        if len(sentence := " ".join(sentence.split())) > LONGEST_SENTENCE:
            continue
        plain = re.sub(r"\bI'(m|ve)\b", lambda it: "I am" if it[1] == "m" else "I have", sentence.rstrip(".!"))
        subject = ""
        for clause in _CLAUSE.split(_LEAD.sub("", plain)):
            if subject and clause[:1].islower():
                clause = f"{subject} {clause}"
            if found := _statement(clause, sentence, prefixed.fullmatch(clause) or typed.fullmatch(clause), patterns):
                subject = found.subject
                yield found


def _statement(clause: str, sentence: str, explicit: re.Match[str] | None, patterns: Patterns) -> Statement | None:
    readings = [(explicit["predicate"], explicit)] if explicit else []
    readings += [(predicate, found) for predicate, pattern in patterns if (found := pattern.fullmatch(clause))]
    for predicate, found in readings:
        subject, value = _ARTICLE.sub("", found["subject"]), found["object"]
        # The verb itself may be a denial, as in "do not like".
        if (
            "?" in sentence
            or _UNSURE.search(subject)
            or (predicate != "decision" and _UNSURE.search(_TAIL.sub("", value)))
        ):
            continue
        if re.search(r"\b(if|unless|maybe|perhaps|pretend|imagine|suppose|kidding)\b", sentence, re.IGNORECASE):
            continue
        if found is not explicit and predicate != "decision":
            value = _ARTICLE.sub("", _TAIL.sub("", value))
        subject = SPEAKER if subject.lower() in ("i", "my") else subject
        short = all(len(part.split()) <= _MOST_WORDS for part in (subject, value)) or predicate == "decision"
        vague = any(part.split()[0].lower() in _VAGUE for part in (subject, value) if part)
        if value and short and not vague and not found["subject"].lower().startswith("my "):
            return Statement(subject, predicate, value.strip("`'\""), sentence)
    return None


def own_statements(text: str, registry: Registry) -> Iterator[Statement]:
    """Yield what a text clearly says of its author."""
    for statement in statements(sentences.without_quotations(text[:LONGEST_READ]), registry):
        if statement.subject == SPEAKER and registry[statement.predicate].subject == "Person":
            yield statement
