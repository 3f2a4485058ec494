"""Judges whether a fact answers a question: all that is named must be its ends, and each other word must ask for it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from elephas_dagster.language import numbers, objections, questions
from elephas_dagster.language.dates import Span
from elephas_dagster.language.grammar import concept, concepts, read
from elephas_dagster.language.objections import Objection, Reason
from elephas_dagster.language.questions import Asked, IsKind
from elephas_dagster.model.ontology import TABLES
from elephas_dagster.model.predicates import PREDICATES, Predicate, Registry
from elephas_dagster.model.validity import has_ended

# The words with which a question asks for a node of each type.
_KINDS = {"Place": "place city town", "Organization": "company organization firm", "Person": "person", "Event": "event"}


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
class FactJudge:
    """Judges facts against one question. With `any_tense`, the caller has already chosen the time."""

    asked: Asked
    registry: Registry
    spans: Sequence[Span]
    now: str
    is_kind: IsKind
    any_tense: bool

    def objection(self, told: Told) -> Objection | None:
        """Return why a fact is no answer, or None if it is one."""
        sentence, names = self.asked.sentence, self.asked.names
        ends = {told.subject.id: told.subject, told.object.id: told.object}
        marks = {mark: next((ends[key] for key in named.ids if key in ends), None) for mark, named in names.items()}
        if not marks or None in marks.values():
            return Objection(Reason.NOT_ALL_NAMED)
        if not all(named.sure for named in names.values()):
            return Objection(Reason.NAME_ALIKE)
        if all(len(named.ids) > 1 for named in names.values()):
            return Objection(Reason.NAME_SHARED)
        predicate = questions.predicate(told.predicate, self.registry)
        answer = next((end for end in (told.object, told.subject) if end not in marks.values()), None)
        if silence := self._silence(told, predicate, answer):
            return silence
        if sentence.negated != predicate.negative:
            return Objection(Reason.OPPOSITE)
        if _could_be_reversed(told, predicate) and not self._is_right_way(told, predicate, marks):
            return Objection(Reason.REVERSED)
        if not self._is_right_time(told, predicate):
            return Objection(Reason.OTHER_TIME)
        return None if self._is_answer(told, predicate, answer) else objections.no_answer(sentence.asks)

    def _silence(self, told: Told, predicate: Predicate, answer: End | None) -> Objection | None:
        """Object if the question has words that the fact does not account for."""
        asked, sentence = self.asked, self.asked.sentence
        if not asked.concepts:
            was_there = sentence.asks == "whether" and predicate.attendance and "at" in sentence.words
            fits = sentence.asks in predicate.bare_questions and (answer is told.object) != predicate.attendance
            return None if fits or was_there else objections.silent(asked.concepts)
        cues = questions.cue_concepts(told.predicate, self.registry)
        missing = asked.concepts - cues
        # A value or a thing may be asked about by some of its words: "Is Atlas in beta?"
        if sentence.asks in ("whether", "") and TABLES.get(told.object.type) not in ("Entity", "Place"):
            if numbers.agree(asked.without_names, read(told.object.name).text):
                missing -= concepts(told.object.name)
            if "whether" in predicate.value_answers and not missing:
                return None
        kind = {concept(sentence.category)}
        if not cues & (asked.concepts - kind if len(asked.concepts) > 1 else asked.concepts):
            return objections.silent(missing)
        if answer and missing == kind:
            known = concepts(f"{_KINDS.get(answer.type, '')} {answer.kind}")
            if kind <= known or (answer.type not in _KINDS and self.is_kind(sentence.category, [answer.name])):
                return None
        # "Who does Ada live with?" asks for more than where she lives.
        if "with" in sentence.words and not predicate.acquaintance and not told.predicate.endswith("_with"):
            missing |= {"with whom"}
        return objections.silent(missing) if missing else None

    def _is_right_way(self, told: Told, predicate: Predicate, marks: Mapping[str, End | None]) -> bool:
        """Say whether each name plays in the question the part that it has in the fact."""
        verbs, roles, inverse_verbs, inverse_roles = map(concepts, questions.cues(told.predicate, self.registry))
        text, words = self.asked.sentence.text, self.asked.sentence.words
        cues = verbs | roles | inverse_verbs | inverse_roles
        at = next((at for at, word in enumerate(words) if concept(word) in cues), 0)
        cue = concept(words[at])
        owners = [mark for mark in marks if re.search(rf"\b{mark}'s\b|\b{words[at]} of {mark}\b", text)]
        for mark, end in marks.items():
            if mark not in words:
                return False
            if owners and cue in roles | inverse_roles:
                is_subject = (mark in owners) == (cue in roles)
            elif owners and not predicate.cues:
                return False
            elif cue in verbs | inverse_verbs:
                is_subject = (words.index(mark) < at) ^ (cue in inverse_verbs) ^ ("by" in words)
            else:
                # A role with no owner named: "Whose parent is Ada?" and "Who is Ada a parent of?" give it to Ada.
                has_role = "whose" in words or "of" in words[at:]
                is_subject = has_role == (cue in inverse_roles)
            if is_subject != (end is told.subject):
                return False
        return True

    def _is_right_time(self, told: Told, predicate: Predicate) -> bool:
        sentence = self.asked.sentence
        if self.spans and predicate.timeless:
            return any(span.start <= (told.event_time or "") < span.end for span in self.spans)
        if self.spans:
            start, end = told.valid_from or "~", told.valid_until or "~"
            return any(start < span.end and span.start < end for span in self.spans)
        is_ahead = self.now < (told.event_time or "")
        if sentence.future or (sentence.past and is_ahead):
            return sentence.future and is_ahead
        return self.any_tense or predicate.timeless or sentence.any_tense or sentence.past == has_ended(told, self.now)

    def _is_answer(self, told: Told, predicate: Predicate, answer: End | None) -> bool:
        """Say whether the fact has the kind of answer that the question word wants."""
        asks = self.asked.sentence.asks
        if asks in ("whether", ""):
            return True
        if asks == "when":
            # A fact's start is often only when it was first seen.
            return asks in predicate.value_answers or bool(told.event_time)
        if not answer:
            return False
        if asks == "what" or asks in predicate.value_answers:
            return True
        if asks == "where":
            return answer.type in ("Place", "Organization")
        return asks == "who" and TABLES.get(answer.type) == "Entity"


def _could_be_reversed(told: Told, predicate: Predicate) -> bool:
    """Say whether a question could mean the ends the other way round."""
    if predicate.symmetric:
        return False
    # The built-in cues are known to make sense in only one direction between ends of different types.
    has_known_cues = told.predicate in PREDICATES and predicate.cues is not None
    return told.subject.type == told.object.type or (told.object.id is not None and not has_known_cues)
