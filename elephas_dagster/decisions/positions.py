"""What a claim or a fact commits the owner to, in a form that can be set against another."""

from typing import NamedTuple

from elephas_dagster.common.text import fold
from elephas_dagster.extraction import patterns
from elephas_dagster.language import gists, grammar
from elephas_dagster.language.gists import Gist
from elephas_dagster.model.predicates import Registry, slot


class Position(NamedTuple):
    """A fact about the owner. Two in one slot contradict each other if their values differ."""

    slot: tuple[str, str]
    value: tuple[str, str]


class Said(NamedTuple):
    """The facts that some words state, and the gists of their clauses."""

    positions: frozenset[Position]
    gists: tuple[Gist, ...]


def of_fact(predicate: str, value: str, registry: Registry) -> Said:
    position = Position(slot(predicate, value, registry), (predicate, fold(value)))
    return Said(frozenset([position]), gists.of_fact(predicate, value))


def of_text(text: str, owner_name: str, registry: Registry) -> Said:
    """Read a claim, which may speak of the owner in the first person, by name, or as "the user"."""
    text = grammar.in_first_person(gists.as_owner(text), [owner_name])
    stated = [(statement.predicate, statement.object) for statement in patterns.own_statements(text, registry)]
    facts = [of_fact(predicate, value, registry) for predicate, value in (*stated, *gists.roles(text, registry))]
    return Said(
        frozenset(position for fact in facts for position in fact.positions),
        (*gists.of_text(text), *[gist for fact in facts for gist in fact.gists]),
    )
