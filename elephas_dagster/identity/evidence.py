"""The score of a pair: a sum of named evidence, in bits, weighted by how rare each value is."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from elephas_dagster.normalize import values
from elephas_dagster.normalize.caching import remembered
from elephas_dagster.normalize.traits import NONE, Traits, Values

OWN_IDENTIFIER = 7.0
# Imagined other people, so that a value is not common just because the Chronicle is small.
SMOOTHING = 32
ISSUED = ("external_id:", "employee_id:")

Evidence = list[tuple[str, float]]


class Match(NamedTuple):
    evidence: Evidence
    bits: float
    conflict: str | None = None

    @classmethod
    def of(cls, evidence: Evidence, conflict: str | None = None) -> "Match":
        return cls(evidence, -math.inf if conflict else sum([bits for _, bits in evidence]), conflict)

    @property
    def score(self) -> float:
        return 1 / (1 + 2**-self.bits)

    @property
    def opposed(self) -> bool:
        return bool(self.conflict) or any(bits < 0 for _, bits in self.evidence)

    @property
    def decisive(self) -> bool:
        """Whether a name agrees together with something that no relative of that name has."""
        return self.reason.startswith("same name") and ("same birth date" in self.reason or "same id" in self.reason)

    @property
    def reason(self) -> str:
        return ", ".join([name for name, bits in self.evidence if bits > 0])


def bits_for(score: float) -> float:
    return math.log2(score / (1 - score)) if score < 1 else math.inf


class Census(NamedTuple):
    """How common values are in this Chronicle."""

    people: int
    holders: Mapping[str, int]
    shared: Collection[str]  # identifiers that are known to serve several people

    def rarity(self, key: str) -> float:
        return max(0, math.log2((self.people + SMOOTHING) / (self.holders.get(key, 1) + 1)))

    def rarest(self, prefix: str, found: Values) -> float:
        return max([self.rarity(prefix + value) for value in found])


def id_numbers(a: Traits, b: Traits) -> list[tuple[str, str]]:
    """Pairs of numbers that the same system issued."""
    first = _issued(a.identifiers)
    return [(x, y) for system, _, x in first for other, _, y in _issued(b.identifiers) if system == other]


@remembered
def _issued(identifiers: Values) -> list[tuple[str, str, str]]:
    return [key.rpartition(":") for key in identifiers if key.startswith(ISSUED)]


def same_cities(a: Traits, b: Traits) -> Values:
    first, second = ([city.partition(",") for city in side.cities] for side in (a, b))
    towns = [(x, y) for x, _, state in first for y, _, other in second if state == other or not (state and other)]
    return NONE.union(*[alike(frozenset([x]), frozenset([y])) for x, y in towns])


def alike(a: Values, b: Values) -> Values:
    """The values that both have, allowing a long one a typo."""
    return a & b or frozenset([v for x in a for y in b if len(x) > 7 and OSA.distance(x, y) < 2 for v in (x, y)])


def address_likeness(a: str, b: str) -> float:
    if a == b:
        return 1
    near = max(fuzz.ratio(a.replace(" ", ""), b.replace(" ", "")), fuzz.token_sort_ratio(a, b))
    if min(a.count(" "), b.count(" ")) >= 2 or min(len(a), len(b)) > 12:
        near = max(near, fuzz.token_set_ratio(a, b) - 5)
    first, second = sorted((values.address_marks(a), values.address_marks(b)), key=len)
    return near / 100 if first <= second else min(near / 100, 0.89)
