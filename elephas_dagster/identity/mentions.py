"""What a record with no identifiers of its own may mean."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from elephas_dagster.identity.evidence import Census, Match
from elephas_dagster.identity.groups import LARGEST_BLOCK, Group
from elephas_dagster.normalize import names
from elephas_dagster.normalize.traits import name_key

# A rival this close, in bits, makes a match ambiguous.
MARGIN = 0.65
# What a bare mention earns for the record that it clearly means, more if that goes by the same
# spelling, and for one record of several.
CLEAR_READING, KNOWN_SPELLING, ONE_READING = 1.7, 1.0, 1.0
PROBABLY_SAME = 2.4
DOMINANCE = 20


class Mentions(NamedTuple):
    match: Callable[[Group, Group], Match]
    census: Census
    merge_bits: float
    rejected: Collection[str]

    def is_mention(self, group: Group) -> bool:
        traits = group.traits
        return traits.type == "Person" and not traits.times and all(k in self.census.shared for k in traits.identifiers)

    def richness(self, group: Group) -> tuple[object, ...]:
        traits = group.traits
        details = sum(map(bool, (traits.identifiers, traits.cities, traits.employers, traits.addresses)))
        return not self.is_mention(group), details, max(map(names.fullness, traits.names), default=()), group.key

    def readings(self, mention: Group) -> list[tuple[Group, Match]]:
        """The richer records that a mention may mean, the best first."""
        richness = self.richness(mention)
        options = [
            (other, found)
            for other in mention.near
            if (found := self.match(mention, other)).bits > 0
            and found.evidence[0][0].startswith("same name")
            and self.richness(other) > richness
        ]
        options.sort(key=lambda option: (-option[1].bits, option[0].key))
        meant = self._meant(mention, options)
        scored: list[tuple[Group, Match]] = []
        for other, found in options:
            if other is meant and not found.opposed:
                known_so = mention.traits.names <= other.traits.names | other.traits.aliases
                bits = CLEAR_READING + KNOWN_SPELLING * known_so
                scored.insert(
                    0, (other, Match.of([*found.evidence, ("the record that the mention clearly means", bits)]))
                )
            elif (room := min(ONE_READING, self.merge_bits - found.bits - 0.1)) > 0:
                scored.append((other, Match.of([*found.evidence, ("a record that the mention may mean", room)])))
            else:
                scored.append((other, found._replace(bits=self.merge_bits - 0.1)))
        return scored

    def _meant(self, mention: Group, options: list[tuple[Group, Match]]) -> Group | None:
        """The option that has no real rival: any other fits worse, is probably the same person, or is hardly seen."""
        if any(member in self.rejected for member in mention.members):
            return None
        if not options or any(self.census.holders.get(name_key(it), 0) > LARGEST_BLOCK for it in mention.traits.names):
            return None
        close = [other for other, found in options if found.bits >= options[0][1].bits - MARGIN]
        best = max(close, key=lambda other: other.sightings)
        rivals = [other for other in close if other is not best and self.match(best, other).bits < PROBABLY_SAME]
        return (
            best if max(1, best.sightings) >= DOMINANCE * sum([max(1, rival.sightings) for rival in rivals]) else None
        )
