"""Drafts of facts from plain statements. Only clear ones count: no questions, doubts, denials or hearsay."""

import re
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from elephas_dagster.common.text import fold
from elephas_dagster.model.ontology import STANCES, UNKNOWN_PREDICATE, Predicate
from elephas_dagster.store.events import LONGEST_READ

SPEAKER = "I"
LONGEST_SENTENCE = 400
_SENTENCE_END = re.compile(
    r"(?<!\bDr\.)(?<!\bMr\.)(?<!\bMs\.)(?<!\bSt\.)(?<!Mrs\.)(?<!\b[A-Z]\.)(?<=[.!?])\s+|[\n;。]+"
)
_UNSURE = re.compile(
    r"\b(not|never|no longer|nobody|might|may|maybe|perhaps|probably|possibly|could|would|should|will|if|unless"
    r"|whether|wish|hope|plans?|planning|think|guess|says?|said|told|claims?|heard|pretend|imagine|suppose"
    r"|used to)\b|n't|'ll|\?",
    re.IGNORECASE,
)
_ADVERB = r"(?:(?:now|currently|still|also|really|just|recently|absolutely|mostly|actually|always|finally|has|have) )*"
# The words between a subject and an object, for each predicate.
_VERBS = {
    "lives_in": r"(?:lives?|resides?|(?:is|am|are) (?:now )?(?:living|based)) in|(?:moved|relocated) to",
    "works_at": r"(?:works?|(?:is|am) (?:now )?working) (?:at|for)|(?:is|am) employed (?:at|by)",
    "reports_to": r"reports? to",
    "spouse_of": r"(?:is|am) married to",
    "friend_of": r"(?:is|am) (?:a friend of|friends with)",
    "colleague_of": r"(?:is|am) a colleague of",
    "introduced_by": r"was introduced by",
    "depends_on": r"(?:depends?|rel(?:y|ies)) on|requires?",
    "configured_as": r"(?:is|are|was) (?:now )?(?:configured as|set to)",
    "retired_by": r"(?:is|was|been) retired by",
    "replaces": r"replaces|replaced|supersedes",
    "status": r"status is|(?:is|are) (?:now |currently |still )?(?:in )?(?=(?:alpha|beta|production|active|paused"
    r"|blocked|deprecated|archived|live|shipped|retired|done|stable)$)",
    "source_of_truth": r"source of truth is",
    "decision": r"decided (?:to|on|that)",
    "prefers": r"prefers?|loves?|likes?|enjoys?",
    "dislikes": r"dislikes?|hates?|can'?t stand|cannot stand|do(?:es)?(?: not|n't) (?:like|enjoy)",
    "part_of": r"(?:is|are) part of",
    "located_in": r"(?:is|are) located in",
    "uses": r"uses?|(?:is|am|are) using|runs on",
    "owns": r"owns?",
    "created": r"created|founded",
    "knows": r"knows?(?= [A-Z])",
    "visited": r"visited",
    "attended": r"attended",
    "organized": r"organi[sz]ed",
}
_PATTERNS = [
    (predicate, re.compile(rf"(?P<subject>.+?)(?:'s)? {_ADVERB}(?:{verbs}) ?(?<= )(?P<object>.+)"))
    for predicate, verbs in _VERBS.items()
]
_TURNED = [
    ("source_of_truth", re.compile(r"[Tt]he source of truth for (?P<subject>.+?) is (?P<object>.+)")),
    ("source_of_truth", re.compile(r"(?P<object>.+?) is the source of truth for (?P<subject>.+)")),
    ("status", re.compile(r"[Tt]he status of (?P<subject>.+?) is (?P<object>.+)")),
    ("replaces", re.compile(r"(?P<object>.+?) (?:is|was|has been) replaced by (?P<subject>.+)")),
    ("owns", re.compile(r"(?P<object>.+?) is owned by (?P<subject>.+)")),
    ("prefers", re.compile(r"(?P<subject>[Mm]y) favou?rite \w+(?: \w+)? is (?P<object>.+)")),
]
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


def statements(text: str, predicates: Collection[str]) -> Iterator[Statement]:
    explicit = "|".join(sorted(name for name in predicates if "_" in name or name not in _VERBS))
    typed = re.compile(rf"(?P<subject>.+?) (?P<predicate>{explicit})[ :=]+(?P<object>.+)")
    prefixed = re.compile(rf"(?P<subject>\w+:\S+) (?P<predicate>{'|'.join(predicates)})[ :=]+(?:is )?(?P<object>.+)")
    for sentence in _SENTENCE_END.split(text.replace("’", "'")):
        if len(sentence := " ".join(sentence.split())) > LONGEST_SENTENCE:
            continue
        plain = re.sub(r"\bI'(m|ve)\b", lambda it: "I am" if it[1] == "m" else "I have", sentence.rstrip(".!"))
        subject = ""
        for clause in _CLAUSE.split(_LEAD.sub("", plain)):
            if subject and clause[:1].islower():
                clause = f"{subject} {clause}"
            if found := _statement(clause, sentence, prefixed.fullmatch(clause) or typed.fullmatch(clause)):
                subject = found.subject
                yield found


def _statement(clause: str, sentence: str, explicit: re.Match[str] | None) -> Statement | None:
    readings = [(explicit["predicate"], explicit)] if explicit else []
    readings += [
        (predicate, found) for predicate, pattern in _TURNED + _PATTERNS if (found := pattern.fullmatch(clause))
    ]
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


# What the author only passes on: recalled memories, code, and quotations.
_QUOTED = re.compile(r"<memory>.*?(?:</memory>|\Z)|```.*?(?:```|\Z)|^ *>[^\n]*|\"[^\"]*\"|“[^“”]*”", re.S | re.M)


def own_statements(text: str, registry: Mapping[str, Predicate]) -> Iterator[Statement]:
    """What a text clearly says of its author."""
    for it in statements(_QUOTED.sub("\n", text[:LONGEST_READ]), registry):
        if it.subject == SPEAKER and registry[it.predicate].subject == "Person":
            yield it


def slot(predicate: str, value: str, registry: Mapping[str, Predicate]) -> tuple[str, str]:
    """A later statement in the same slot replaces an earlier one."""
    if registry.get(predicate, UNKNOWN_PREDICATE).one_at_a_time:
        return predicate, ""
    return STANCES[0] if predicate in STANCES else predicate, fold(value)
