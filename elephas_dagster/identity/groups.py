"""Records that are held to be one, while the resolver works, and the pairs of them that are worth comparing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import combinations
from typing import NamedTuple

from elephas_dagster.identity.evidence import Match
from elephas_dagster.normalize import names
from elephas_dagster.normalize.traits import BLOCK, CITY, EMPLOYER, INITIAL, NONE, Traits, whereabouts

AUTO = "auto"
LARGEST_BLOCK = 40
NO_SIDES: frozenset[int] = frozenset()


class Join(NamedTuple):
    """Two records that were joined, why, and by whom."""

    a: str
    b: str
    reason: str
    by: str = AUTO


class Group:
    """Records that are held to be one. Once it is absorbed, `into` leads to the survivor."""

    __slots__ = "fresh", "into", "joins", "key", "members", "near", "sides", "sightings", "ties", "traits"

    def __init__(self, key: str, traits: Traits, *, fresh: bool) -> None:
        self.key, self.traits, self.fresh = key, traits, fresh
        self.members, self.ties, self.sightings = [key], NONE, 0
        self.joins: list[Join] = []
        self.sides: frozenset[int] = NO_SIDES  # 2n and 2n + 1 are the two sides of one decision
        self.near: dict[Group, Match | None] = {}
        self.into: Group | None = None

    def root(self) -> "Group":
        group = self
        while group.into:
            group = group.into
        return group


def all_ties(group: Group) -> set[str]:
    """Collect the keys of a group's cities and employers, from its records and from its relationships."""
    return whereabouts(group.traits).union(group.ties)


def ties_differ(a: Group, b: Group) -> bool:
    """Tell whether both have cities, or both have employers, and none in common."""
    ours, theirs = all_ties(a), all_ties(b)
    for prefix in (CITY, EMPLOYER):
        first, second = ({key for key in ties if key.startswith(prefix)} for ties in (ours, theirs))
        if first and second and first.isdisjoint(second):
            return True
    return False


def opposite(a: frozenset[int], b: frozenset[int]) -> bool:
    """Tell whether two groups are on opposite sides of a decision that parts them."""
    return bool(a and b) and any(side ^ 1 in b for side in a)


def pair_up(blocks: Mapping[str, list[Group]], holders: Mapping[str, int]) -> None:
    """Make the groups of each block `near` each other."""
    for key, block in blocks.items():
        if len(block) > 1:
            # Most people who share part of a name are plainly others, and not worth a score.
            sifted = key.startswith((BLOCK, INITIAL)) and block[0].traits.type == "Person"
            for a, b in _pairs(key, block, holders.get(key, 0)):
                if b not in a.near and (not sifted or names.any_alike(a.traits.spellings, b.traits.spellings)):
                    a.near[b] = b.near[a] = None


def _pairs(key: str, block: list[Group], size: int) -> Iterable[tuple[Group, Group]]:
    """List the pairs of a block. A large one is split by what else its records have in common."""
    if key.startswith(INITIAL):
        initials = [group for group in block if not names.full_ones(group.traits.names)]
        crowded = max(size, len(block)) > LARGEST_BLOCK
        return [] if crowded else [(a, b) for a in initials for b in block if a is not b]
    if len(block) <= LARGEST_BLOCK:
        return combinations(block, 2)
    smaller: dict[tuple[int, str], list[Group]] = defaultdict(list)
    for group in block:
        traits = group.traits
        for kind, found in enumerate((traits.cities, traits.employers, traits.addresses, traits.times)):
            for value in found:
                smaller[kind, value].append(group)
    return [pair for part in smaller.values() if len(part) <= LARGEST_BLOCK for pair in combinations(part, 2)]
