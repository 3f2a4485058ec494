"""Decides which person a record with no identifiers of its own means."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from elephas_dagster.identity.evidence import Census, Evidence, Match, weigh
from elephas_dagster.identity.groups import LARGEST_BLOCK, Group
from elephas_dagster.identity.weights import CLEARANCE, MARGIN, PROBABLY_SAME, Kind
from elephas_dagster.normalize import names
from elephas_dagster.normalize.traits import name_key

# A record that is seen this many times as often as its rivals is the one meant.
DOMINANCE = 20


class Mentions(NamedTuple):
    """The rules for attaching a bare mention to a fuller record."""

    match: Callable[[Group, Group], Match]
    census: Census
    merge_bits: float
    rejected: Collection[str]

    def is_mention(self, group: Group) -> bool:
        """Tell whether a group is a person with no birth date and no identifier of their own."""
        traits = group.traits
        return traits.type == "Person" and not traits.times and all(k in self.census.shared for k in traits.identifiers)

    def richness(self, group: Group) -> tuple[object, ...]:
        """Make a key that sorts groups from the least detailed to the most."""
        traits = group.traits
        details = sum(map(bool, (traits.identifiers, traits.cities, traits.employers, traits.addresses)))
        return not self.is_mention(group), details, max(map(names.fullness, traits.names), default=()), group.key

    def readings(self, mention: Group) -> list[tuple[Group, Match]]:
        """List the richer records that a mention may mean, the best first."""
        richness = self.richness(mention)
        options = [
            (other, found)
            for other in mention.near
            if (found := self.match(mention, other)).bits > 0 and found.shares_name and self.richness(other) > richness
        ]
        options.sort(key=lambda option: (-option[1].bits, option[0].key))
        meant = self._meant(mention, options)
        scored: list[tuple[Group, Match]] = []
        for other, found in options:
            if other is meant and not found.opposed:
                known_so = mention.traits.names <= other.traits.names | other.traits.aliases
                scored.insert(0, (other, found.plus(weigh(Kind.CLEAR_READING, 1 if known_so else 0))))
            elif (room := min(Kind.POSSIBLE_READING.base, self.merge_bits - found.bits - CLEARANCE)) > 0:
                scored.append((other, found.plus(Evidence(Kind.POSSIBLE_READING, room))))
            else:
                scored.append((other, found._replace(bits=self.merge_bits - CLEARANCE)))
        return scored

    def _meant(self, mention: Group, options: list[tuple[Group, Match]]) -> Group | None:
        """Choose the option with no real rival: any other fits worse, is probably the same, or is hardly seen."""
        if any(member in self.rejected for member in mention.members):
            return None
        if not options or any(
            self.census.holders.get(name_key(name), 0) > LARGEST_BLOCK for name in mention.traits.names
        ):
            return None
        close = [other for other, found in options if found.bits >= options[0][1].bits - MARGIN]
        best = max(close, key=lambda other: other.sightings)
        rivals = [other for other in close if other is not best and self.match(best, other).bits < PROBABLY_SAME]
        return (
            best if max(1, best.sightings) >= DOMINANCE * sum([max(1, rival.sightings) for rival in rivals]) else None
        )
