"""Reduces a claim to what its clauses say, so that two claims can be compared whatever their wording."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from elephas_dagster.language import numbers, questions, sentences
from elephas_dagster.language.grammar import concept, concepts, read
from elephas_dagster.model.predicates import Registry

# The words that say of the rest of a clause that it is over.
_ENDED = re.compile(
    r"\b(?:no longer|no more|(?<!am )(?<!is )(?<!are )used to|stopped|quit|(?:gave|given) up|formerly"
    r"|outgrew|outgrown|(?:grew|grown) out of)\b"
)
# Not "the owner of the shop", nor "I am the owner".
_THE_OWNER = re.compile(r"(?:^|(?<=[.!?;,] )|(?<=and )|(?<=but ))(?:the )?(?:user|owner)(['’]s)?(?= (?!of ))", re.I)
_NAME = r"(?P<name>[A-Z][\w'-]*(?: [A-Z][\w'-]*)*)"
_ROLES = (
    re.compile(rf"\b[Mm]y (?:new |current )?(?P<role>\w+) is (?:now )?(?:in |at )?{_NAME}(?<!'s)(?![\w'])"),
    re.compile(rf"^{_NAME} is (?:now )?my (?:new |current )?(?P<role>\w+)(?: now)?$"),
)


class Gist(NamedTuple):
    """One clause, without its wording. To say that something is `ended` denies it of the present."""

    subject: frozenset[str]  # empty for the speaker
    concepts: frozenset[str]
    negated: bool
    past: bool
    ended: bool

    def is_part_of(self, other: "Gist") -> bool:
        """Say whether it has only concepts of the other, about the same subject."""
        return self.concepts == other.concepts or (self.subject == other.subject and self.concepts < other.concepts)

    def overlaps(self, other: "Gist") -> bool:
        return self.is_part_of(other) or other.is_part_of(self)

    def restates(self, other: "Gist", *, in_any_tense: bool = False) -> bool:
        """Say whether it repeats the other, in part or with more added."""
        if in_any_tense:
            agrees = self.negated == other.negated or self.ended or other.ended
        else:
            agrees = (self.negated, self.past) == (other.negated, other.past)
        return agrees and self.overlaps(other)

    def contradicts(self, other: "Gist") -> bool:
        """Say whether it and the other cannot both be true now."""
        if self.past or other.past:
            return False
        if self.negated == other.negated:
            return not self.negated and self._differs_only_in_numbers(other)
        denial, statement = (self, other) if self.negated else (other, self)
        return self.overlaps(other) if self.ended else denial.is_part_of(statement)

    def _differs_only_in_numbers(self, other: "Gist") -> bool:
        ours, theirs = self.concepts - other.concepts, other.concepts - self.concepts
        if self.subject != other.subject or not all(map(numbers.is_number, ours | theirs)):
            return False
        return bool(ours or theirs) and all(any(map(numbers.is_number, gist.concepts)) for gist in (self, other))


@lru_cache(1 << 14)
def of_text(text: str) -> tuple[Gist, ...]:
    """List the gist of each clause of a text."""
    found = []
    for clause in map(read, sentences.clauses(text)):
        rest = read(" ".join(_ENDED.sub("", clause.text).split()))
        # "I never stopped smoking" ends nothing.
        ended = bool(_ENDED.search(clause.text)) and not rest.negated
        subject = concepts(" ".join(clause.subject)) & rest.concepts
        found.append(Gist(subject, rest.concepts, clause.negated or ended, clause.is_over and not ended, ended))
    return tuple(gist for gist in found if gist.concepts)


def of_fact(predicate: str, value: str) -> tuple[Gist, ...]:
    """List the gists of a fact about the speaker."""
    return of_text(f"I {predicate.replace('_', ' ')} {value}")


def as_owner(text: str) -> str:
    """Put "I" and "my" where a clause begins with "the user" or "the owner"."""
    return _THE_OWNER.sub(lambda found: "my" if found[1] else "I", text)


def roles(text: str, registry: Registry) -> Iterator[tuple[str, str]]:
    """Yield the predicate and the value of each fact that a text states by a role, as "My home is in Oslo" does."""
    for clause in sentences.clauses(text):
        if read(clause).negated or read(clause).is_hedged:
            continue
        for found in filter(None, (pattern.search(clause) for pattern in _ROLES)):
            for name, predicate in registry.items():
                is_its_role = concept(found["role"].lower()) in concepts(questions.cues(name, registry).roles)
                if is_its_role and predicate.subject == "Person":
                    yield name, found["name"]


def is_equation(text: str) -> bool:
    """Say whether a text names the one thing that something is, as "My editor is Helix" does."""
    return any(read(clause).verb == "is" for clause in sentences.clauses(text))
