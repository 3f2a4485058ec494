"""What a claim commits its speaker to, as far as that can be set against another claim or a fact."""

from collections.abc import Hashable, Mapping
from functools import lru_cache
from typing import NamedTuple

from elephas_dagster.common.text import fold
from elephas_dagster.extraction import patterns
from elephas_dagster.language import clauses, words
from elephas_dagster.language.grammar import concepts, read
from elephas_dagster.model.ontology import Predicate

# How an agent may speak of the owner.
_OWNER = concepts("user owner")


class Position(NamedTuple):
    """Two positions on one matter contradict each other if their values differ."""

    matter: Hashable
    value: Hashable


class Gist(NamedTuple):
    """One clause, without its wording."""

    subject: frozenset[str]  # empty for the owner
    concepts: frozenset[str]
    negated: bool
    past: bool

    def restates(self, other: "Gist") -> bool:
        return self._replace(concepts=other.concepts) == other and other.concepts <= self.concepts


@lru_cache(1 << 14)
def gists(text: str) -> tuple[Gist, ...]:
    found = []
    for said in map(read, clauses.clauses(text)):
        subject = concepts(" ".join(clauses.subject_of(said)[0])) - _OWNER
        found.append(Gist(subject, said.concepts - _OWNER, said.negated, clauses.is_past(said)))
    return tuple(it for it in found if it.concepts)


def of_fact(predicate: str, value: str, registry: Mapping[str, Predicate]) -> Position:
    return Position(patterns.slot(predicate, value, registry), (predicate, fold(value)))


def of_text(text: str, registry: Mapping[str, Predicate]) -> set[Position]:
    """The facts that a text states, and for each clause about the present, its polarity and its numbers."""
    found = {of_fact(it.predicate, it.object, registry) for it in patterns.own_statements(text, registry)}
    for gist in gists(text):
        numbers = frozenset(filter(words.is_number, gist.concepts))
        if not gist.past:
            found.add(Position((gist.subject, gist.concepts), gist.negated))
        if not gist.past and numbers and not gist.negated:
            found.add(Position((gist.subject, gist.concepts - numbers, "how much"), numbers))
    return found


def is_equation(text: str) -> bool:
    """Whether it names the one thing that something is, as "My editor is Helix" does."""
    return any(clauses.subject_of(read(it))[1] == "is" for it in clauses.clauses(text))
