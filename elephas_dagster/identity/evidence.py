"""The score of a pair: a sum of named evidence, in bits, weighted by how rare each value is."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from elephas_dagster.identity.weights import Conflict, Kind
from elephas_dagster.normalize import values
from elephas_dagster.normalize.caching import remembered
from elephas_dagster.normalize.names import Likeness, Relation
from elephas_dagster.normalize.traits import NONE, Traits, Values

# Imagined other people, so that a value is not common just because the Chronicle is small.
SMOOTHING = 32
ISSUED = ("external_id:", "employee_id:")
# The likeness from which two addresses are the same, or similar, and below which they differ.
SAME_ADDRESS, SIMILAR_ADDRESS, OTHER_ADDRESS = 0.9, 0.75, 0.6
SAME_ID_NUMBER = (Kind.ID_NUMBER, Kind.SHARED_ID_NUMBER)
_SAME_NAME = (Kind.NAME, Kind.TITLE, Kind.SLIPPED_TITLE, Kind.MISTYPED_TITLE, Kind.UNTYPED_TITLE)


class Evidence(NamedTuple):
    """One agreement or difference between two records."""

    kind: Kind
    bits: float
    detail: Likeness | str | int = ""  # only for the wording

    @property
    def wording(self) -> str:
        return self.kind.wording.format(self.detail)


@remembered
def weigh(kind: Kind, amount: float = 0, detail: str | int = "") -> Evidence:
    """Make evidence of a kind, worth what the table of weights says."""
    return Evidence(kind, kind.bits(amount), detail)


def same_identifier(key: str) -> Evidence:
    """Make the evidence of an identifier that serves one person or thing only."""
    if key.startswith(ISSUED):
        return weigh(Kind.ID_NUMBER)
    return weigh(Kind.OWN_IDENTIFIER, detail=values.type_of(key))


class Match(NamedTuple):
    """All the evidence on a pair, and its sum."""

    evidence: list[Evidence]
    bits: float
    conflict: Conflict | Relation | None = None

    @classmethod
    def of(cls, evidence: list[Evidence], conflict: Conflict | Relation | None = None) -> "Match":
        return cls(evidence, -math.inf if conflict else sum([piece.bits for piece in evidence]), conflict)

    def plus(self, piece: Evidence) -> "Match":
        return Match.of([*self.evidence, piece])

    def has(self, *kinds: Kind) -> bool:
        return any(piece.kind in kinds for piece in self.evidence)

    @property
    def score(self) -> float:
        return 1 / (1 + 2**-self.bits)

    @property
    def opposed(self) -> bool:
        return bool(self.conflict) or any(piece.bits < 0 for piece in self.evidence)

    @property
    def contradicted(self) -> bool:
        """Whether anything is against the pair, other than that each has identifiers of their own."""
        against = [piece for piece in self.evidence if piece.bits < 0 and piece.kind is not Kind.OTHER_IDENTIFIER]
        return bool(self.conflict or against)

    @property
    def shares_name(self) -> bool:
        return self.has(*_SAME_NAME)

    @property
    def decisive(self) -> bool:
        """Whether a name agrees together with something that no relative of that name has."""
        return self.shares_name and self.has(Kind.BIRTH_DATE, *SAME_ID_NUMBER)

    @property
    def reason(self) -> str:
        """The agreements, worded for a reader."""
        return ", ".join([piece.wording for piece in self.evidence if piece.bits > 0])

    @property
    def worded(self) -> list[tuple[str, float]]:
        """Each piece of evidence with its bits, as a review shows it."""
        return [(piece.wording, round(piece.bits, 2)) for piece in self.evidence]


def bits_for(score: float) -> float:
    """Convert a score between 0 and 1 to bits."""
    return math.log2(score / (1 - score)) if score < 1 else math.inf


class Census(NamedTuple):
    """The counts of people, and of the holders of each value, in this Chronicle."""

    people: int
    holders: Mapping[str, int]
    shared: Collection[str]  # identifiers that are known to serve several people
    weighed_names: dict[tuple[Values, Values], Evidence]  # a cache, which holds only as long as these counts do

    def rarity(self, key: str) -> float:
        """Measure in bits how few people hold a key."""
        return max(0, math.log2((self.people + SMOOTHING) / (self.holders.get(key, 1) + 1)))

    def rarest(self, prefix: str, found: Values) -> float:
        return max([self.rarity(prefix + value) for value in found])


def id_numbers(a: Traits, b: Traits) -> list[tuple[str, str]]:
    """List the pairs of the two records' numbers that one system issued."""
    first = _issued(a.identifiers)
    return [(x, y) for system, _, x in first for other, _, y in _issued(b.identifiers) if system == other]


@remembered
def _issued(identifiers: Values) -> list[tuple[str, str, str]]:
    return [key.rpartition(":") for key in identifiers if key.startswith(ISSUED)]


def same_cities(a: Traits, b: Traits) -> Values:
    """Find the cities that both records have, unless their states differ."""
    first, second = ([city.partition(",") for city in side.cities] for side in (a, b))
    towns = [(x, y) for x, _, state in first for y, _, other in second if state == other or not (state and other)]
    return NONE.union(*[alike(frozenset([x]), frozenset([y])) for x, y in towns])


def alike(a: Values, b: Values) -> Values:
    """Find the values that both have, allowing a long one a typo."""
    return a & b or frozenset([v for x in a for y in b if len(x) > 7 and OSA.distance(x, y) < 2 for v in (x, y)])


def address_likeness(a: str, b: str) -> float:
    """Score two addresses from 0 to 1. With another number or compass point, they are never the same."""
    if a == b:
        return 1
    near = max(fuzz.ratio(a.replace(" ", ""), b.replace(" ", "")), fuzz.token_sort_ratio(a, b))
    if min(a.count(" "), b.count(" ")) >= 2 or min(len(a), len(b)) > 12:
        near = max(near, fuzz.token_set_ratio(a, b) - 5)
    first, second = sorted((values.address_marks(a), values.address_marks(b)), key=len)
    return near / 100 if first <= second else min(near / 100, SAME_ADDRESS - 0.01)
