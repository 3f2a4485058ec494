"""Reads a question about the graph: the names in it, and the relationships that it asks for."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from elephas_dagster.language.grammar import Sentence, concept, concepts, read
from elephas_dagster.model.ontology import OWNER
from elephas_dagster.model.predicates import FIELDS, UNKNOWN_PREDICATE, Cues, Predicate, Registry

# Says whether any of some things is of a kind, as Helix is an editor.
IsKind = Callable[[str, Sequence[str]], bool]
COMMON_KINDS = """food drink music sport colour language city country animal car book film game software instrument
    clothing plant job school""".split()
_INFERENCE_WORDS = ("habit", "recur", "opportunit")
_MARK = "xname"


class Named(NamedTuple):
    """A name in a question, and the nodes that have it. It is not `sure` if it was misspelt or only alike."""

    text: str
    ids: Sequence[str]
    sure: bool = True


@dataclass(frozen=True)
class Asked:
    """A question with a mark in place of each name."""

    sentence: Sentence
    names: Mapping[str, Named]
    concepts: frozenset[str]

    @property
    def ids(self) -> list[str]:
        return [key for named in self.names.values() for key in named.ids]

    @property
    def without_names(self) -> str:
        return re.sub(rf"\b{_MARK}\d*", "", self.sentence.text)

    @property
    def is_about_frequency(self) -> bool:
        return "often" in self.sentence.words


def ask(question: str, names: Sequence[Named]) -> Asked:
    """Read a question around its names. The question and the names are folded."""
    marks: dict[str, Named] = {}
    question = question.replace(_MARK, "unknown")
    for named in sorted(names, key=lambda named: -len(named.text)):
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


def predicate(name: str, registry: Registry) -> Predicate:
    """Return the record of a relationship type or of a node's field."""
    return registry.get(name) or FIELDS.get(name, UNKNOWN_PREDICATE)


def cues(name: str, registry: Registry) -> Cues:
    """Return the words that ask for a predicate: the listed ones, or else those that its name gives by its grammar."""
    if listed := predicate(name, registry).cues or FIELDS.get(name, UNKNOWN_PREDICATE).cues:
        return listed
    own = name.replace("_", " ")
    if name.endswith("_of"):
        return Cues(inverse_roles=own)
    if name.startswith("has_"):
        return Cues(roles=own)
    if name.endswith("_by"):
        return Cues(inverse_verbs=own, roles=own)
    # Whoever "mentors" is the mentor. A bare "mentor" could be meant either way.
    return Cues(own, inverse_roles=own if name.endswith("s") else "")


def cue_concepts(name: str, registry: Registry) -> frozenset[str]:
    return _concepts_of(cues(name, registry))


@lru_cache(1024)
def _concepts_of(listed: Cues) -> frozenset[str]:
    return concepts(" ".join(listed))


def is_cue(word: str, registry: Registry) -> bool:
    """Say whether a word asks for a known relationship or field."""
    meant = concept(word)
    return any(meant in cue_concepts(name, registry) for name in (*FIELDS, *registry))


def wanted(asked: Asked, registry: Registry) -> list[str]:
    """List the predicates that a question's words point to."""
    known = {*FIELDS, *registry}
    if not asked.concepts:
        return sorted(name for name in known if asked.sentence.asks in predicate(name, registry).bare_questions)
    return sorted(name for name in known if cue_concepts(name, registry) & asked.concepts)


def inference_types(keywords: Sequence[str]) -> list[str]:
    """List the starts of those keywords that ask for a type of inference."""
    return [word[:5] for word in keywords if word.startswith(_INFERENCE_WORDS)]
