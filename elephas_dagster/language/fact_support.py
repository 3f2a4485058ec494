"""Whether a fact answers a question: all that is named must be its ends, and every other word must ask for it."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from elephas_dagster.language.claim_support import IsKind
from elephas_dagster.language.dates import Span
from elephas_dagster.language.grammar import Sentence, concept, concepts, read
from elephas_dagster.language.words import has_numbers_of
from elephas_dagster.model.ontology import ACQUAINTANCE, ATTENDANCE, OWNER, TABLES
from elephas_dagster.model.validity import has_ended

ITSELF = "is"  # the predicate of a node's own description


class Cues(NamedTuple):
    """The words that ask for a relationship."""

    verbs: str = ""  # the subject does this to the object
    roles: str = ""  # the object is the subject's this
    inverse: str = ""  # the object does this to the subject
    inverse_roles: str = ""  # the subject is the object's this


CUES = {
    "lives_in": Cues("live", "home residence city"),
    "works_at": Cues("work", "employer workplace company", "employ"),
    "reports_to": Cues("report", "manager", "manages supervises"),
    "introduced_by": Cues(inverse="introduce"),
    "knows": Cues("know", "acquaintance"),
    "acquaintance_of": Cues("know", "acquaintance"),
    "friend_of": Cues("know", "friend"),
    "colleague_of": Cues("know", "colleague teammate"),
    "family_of": Cues("know related", "family relative"),
    "spouse_of": Cues("know marry", "spouse wife husband partner"),
    "participated_in": Cues("participate attend join", inverse_roles="participant"),
    "attended": Cues("attend go come participate", inverse_roles="attendee guest"),
    "organized": Cues("organize host arrange"),
    "prefers": Cues("like", "preference"),
    "dislikes": Cues("like"),
    "visited": Cues("visit go travel"),
    "created": Cues("create make build founded write", inverse_roles="creator author founder"),
    "owns": Cues("own", inverse="belong", inverse_roles="owner"),
    "occurred_at": Cues("occur happen held", "venue location"),
    "located_in": Cues("located", "location"),
    "part_of": Cues("part belong", inverse="include contain"),
    "depends_on": Cues("depend rely require need", "dependency"),
    "replaces": Cues("replace supersede"),
    "decision": Cues("decide", "decision"),
    "status": Cues(roles="status state stage"),
    "configured_as": Cues("configured set", "configuration"),
    "source_of_truth": Cues(roles="source truth"),
    "retired_by": Cues(inverse="retire"),
    # The fields of a node.
    "email": Cues(roles="email"),
    "phone": Cues(roles="phone number"),
    "url": Cues(roles="url website site link"),
    "handle": Cues(roles="handle username"),
    "occupation": Cues(roles="job role title"),
    "birth_date": Cues("born", "birthday"),
    "event_time": Cues("happen occur held start", "date time"),
    "alias": Cues(roles="alias nickname"),
    ITSELF: Cues(),
}
# What happened stays true, so these answer a question in any tense.
_HAPPENED = {*ATTENDANCE, "visited", "created", "introduced_by", "occurred_at", "decision", "replaces", "retired_by"}
_HAPPENED |= {"derived_from", "birth_date", "event_time"}
# What a question with no word but a name asks for.
_BARE = {
    "where": {"occurred_at", "located_in", "address"},
    "when": {"event_time"},
    "who": {ITSELF, "attended", "participated_in"},
    "what": {ITSELF},
    "": {ITSELF},
}
_KINDS = {"Place": "place city town", "Organization": "company organization firm", "Person": "person", "Event": "event"}
_MARK = "xname"


class Named(NamedTuple):
    """It is not `sure` if it was misspelt or only alike."""

    text: str
    ids: Sequence[str]
    sure: bool = True


class End(NamedTuple):
    id: str | None  # None for a literal
    name: str
    type: str = ""
    kind: str = ""  # its producer's words for the sort of thing


class Told(NamedTuple):
    """A fact, or a field of a node."""

    subject: End
    predicate: str
    object: End
    event_time: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None


@dataclass(frozen=True)
class Asked:
    """A question with a mark in place of each name."""

    sentence: Sentence
    names: Mapping[str, Named]
    concepts: frozenset[str]

    @property
    def ids(self) -> list[str]:
        return [key for named in self.names.values() for key in named.ids]


@lru_cache(1024)
def cues(predicate: str) -> frozenset[str]:
    return concepts(" ".join(_cues_of(predicate)))


def _cues_of(predicate: str) -> Cues:
    """The listed words, or else those that the predicate's own name gives by its grammar."""
    if predicate in CUES:
        return CUES[predicate]
    words = predicate.replace("_", " ")
    if predicate.endswith("_of"):
        return Cues(inverse_roles=words)
    if predicate.startswith("has_"):
        return Cues(roles=words)
    if predicate.endswith("_by"):
        return Cues(inverse=words, roles=words)
    # Whoever "mentors" is the mentor. A bare "mentor" could be meant either way.
    return Cues(words, inverse_roles=words if predicate.endswith("s") else "")


def is_cue(word: str) -> bool:
    return any(concept(word) in cues(predicate) for predicate in CUES)


def ask(question: str, names: Sequence[Named]) -> Asked:
    """`question` and the names are folded."""
    marks: dict[str, Named] = {}
    question = question.replace(_MARK, "unknown")
    for named in sorted(names, key=lambda it: -len(it.text)):
        mark = f"{_MARK}{len(marks)}"
        marks[mark] = named
        question = re.sub(rf"(?<![a-z0-9]){re.escape(named.text)}(?![a-z0-9])", f" {mark} ", question, count=1)
    plain = read(question.replace(" 's", "'s")).text
    text = re.sub(r"\b(?:i|me)\b", _MARK, re.sub(r"\bmy\b", f"{_MARK}'s", plain))
    if text != plain:
        marks[_MARK] = Named("I", [OWNER])
    text = re.sub(r"\bwork(?:s|ing|ed)? with\b", "colleague", re.sub(r"\bbeen to\b", "visit", text))
    sentence = read(text)
    return Asked(sentence, marks, sentence.concepts - marks.keys())


def wanted(asked: Asked, predicates: Collection[str]) -> list[str]:
    """The predicates that its words point to."""
    if not asked.concepts:
        return sorted(_BARE.get(asked.sentence.asks, ()))
    return sorted(it for it in {*CUES, "address", *predicates} if cues(it) & asked.concepts)


def objection(
    asked: Asked, told: Told, spans: Sequence[Span], now: str, is_kind: IsKind, *, symmetric: bool, any_tense: bool
) -> str | None:
    """Why the fact is no answer, or None if it is one."""
    sentence, ends = asked.sentence, {told.subject.id: told.subject, told.object.id: told.object}
    marks = {mark: next((ends[key] for key in it.ids if key in ends), None) for mark, it in asked.names.items()}
    if not marks or None in marks.values():
        return "it is not about all that is named"
    if not all(it.sure for it in asked.names.values()):
        return "the name is only alike"
    if all(len(it.ids) > 1 for it in asked.names.values()):
        return "several things go by that name"
    answer = next((end for end in (told.object, told.subject) if end not in marks.values()), None)
    if missing := _unanswered(asked, told, answer, is_kind):
        return f"it says nothing of {missing}"
    if sentence.negated != (told.predicate == "dislikes"):
        return "it says the opposite"
    could_turn = told.subject.type == told.object.type or (told.predicate not in CUES and told.object.id)
    if could_turn and not symmetric and not _is_right_way(sentence, told, marks):
        return "it holds the other way round"
    if not _is_then(sentence, told, spans, now, any_tense):
        return "it is about another time"
    return (
        None if _is_answer(sentence, told, answer) else f"it does not say {sentence.asks.replace('amount', 'how much')}"
    )


def _unanswered(asked: Asked, told: Told, answer: End | None, is_kind: IsKind) -> str:
    sentence, missing = asked.sentence, asked.concepts - cues(told.predicate)
    # A value or a thing may be asked about by some of its words: "Is Atlas in beta?"
    if sentence.asks in ("whether", "") and TABLES.get(told.object.type) not in ("Entity", "Place"):
        if has_numbers_of([it for it in sentence.words if it not in asked.names], read(told.object.name).words):
            missing -= concepts(told.object.name)
        if told.predicate in ("status", "occupation") and asked.concepts and not missing:
            return ""
    if not asked.concepts:
        was_there = sentence.asks == "whether" and told.predicate in ATTENDANCE and "at" in sentence.words
        fits = told.predicate in _BARE.get(sentence.asks, ()) and (answer is told.object) != (
            told.predicate in ATTENDANCE
        )
        return "" if fits or was_there else "what is asked"
    kind = {concept(sentence.category)}
    if not cues(told.predicate) & (asked.concepts - kind if len(asked.concepts) > 1 else asked.concepts):
        return ", ".join(sorted(missing)) or "what is asked"
    if answer and missing == kind:
        known = concepts(f"{_KINDS.get(answer.type, '')} {answer.kind}")
        if kind <= known or (answer.type not in _KINDS and is_kind(sentence.category, [answer.name])):
            return ""
    # "Who does Ada live with?" and "Where is Ada from?" ask for more than where she lives.
    if "with" in sentence.words and told.predicate not in (*ACQUAINTANCE, "associated_with"):
        missing |= {"with whom"}
    return ", ".join(sorted(missing))


def _is_right_way(sentence: Sentence, told: Told, marks: Mapping[str, End | None]) -> bool:
    verbs, roles, inverse, inverse_roles = map(concepts, _cues_of(told.predicate))
    words = sentence.words
    at = next((at for at, word in enumerate(words) if concept(word) in cues(told.predicate)), 0)
    cue = concept(words[at])
    owners = [it for it in marks if re.search(rf"\b{it}'s\b|\b{words[at]} of {it}\b", sentence.text)]
    for mark, end in marks.items():
        if mark not in words:
            return False
        if owners and cue in roles | inverse_roles:
            is_subject = (mark in owners) == (cue in roles)
        elif owners and told.predicate not in CUES:
            return False
        elif cue in verbs | inverse:
            is_subject = (words.index(mark) < at) ^ (cue in inverse) ^ ("by" in words)
        else:
            # A role with no owner named: "Whose parent is Ada?" and "Who is Ada a parent of?" give it to Ada.
            has_role = "whose" in words or "of" in words[at:]
            is_subject = has_role == (cue in inverse_roles)
        if is_subject != (end is told.subject):
            return False
    return True


def _is_then(sentence: Sentence, told: Told, spans: Sequence[Span], now: str, any_tense: bool) -> bool:
    if spans and told.predicate in _HAPPENED:
        return any(it.start <= (told.event_time or "") < it.end for it in spans)
    if spans:
        return any((told.valid_from or "~") < it.end and it.start < (told.valid_until or "~") for it in spans)
    is_ahead = now < (told.event_time or "")
    if sentence.future or (sentence.past and is_ahead):
        return sentence.future and is_ahead
    either = (
        any_tense or told.predicate in _HAPPENED or "ever" in sentence.words or sentence.words[0] in ("has", "have")
    )
    return either or sentence.past == has_ended(told, now)


def _is_answer(sentence: Sentence, told: Told, answer: End | None) -> bool:
    if sentence.asks in ("whether", ""):
        return True
    if sentence.asks == "when":
        # A fact's start is often only when it was first seen.
        return told.predicate == "birth_date" or bool(told.event_time)
    if not answer or sentence.asks not in ("who", "where", "what"):
        return False
    if sentence.asks == "where":
        return answer.type in ("Place", "Organization") or told.predicate in ("address", "source_of_truth")
    return sentence.asks == "what" or TABLES.get(answer.type) == "Entity" or told.predicate == ITSELF
