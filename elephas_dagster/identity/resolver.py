"""Groups records: by identifier, then by evidence, and last the bare mentions. Doubt keeps records apart.

The outcome depends on the records alone, never on their order: every choice is sorted, and ties stay open.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import combinations
from sys import intern
from typing import NamedTuple

from elephas_dagster.identity import evidence, people, things
from elephas_dagster.identity.evidence import Census, Evidence, Match, same_identifier, weigh
from elephas_dagster.identity.groups import (
    LARGEST_BLOCK,
    NO_SIDES,
    Group,
    Join,
    all_ties,
    opposite,
    pair_up,
    ties_differ,
)
from elephas_dagster.identity.mentions import Mentions
from elephas_dagster.identity.weights import CLEARANCE, MARGIN, PLAUSIBLE, Conflict, Kind
from elephas_dagster.normalize import names, values
from elephas_dagster.normalize.traits import NONE, Traits, blocks, counted

PHONE = "phone:"
MOST_REVIEWS = 3
_APART = Match.of([], Conflict.DECISION)


class Background(NamedTuple):
    """What the resolver knows beyond the records at hand."""

    sightings: Mapping[str, int] = {}
    # The companions, events and places of each record, by a record or cluster id.
    links: Mapping[str, Sequence[str]] = {}
    ties: Mapping[str, Collection[str]] = {}  # the keys of the cities and employers that its relationships name
    rejected: Collection[str] = ()
    people: int = 0
    holders: Mapping[str, int] = {}


class Resolver:
    """Groups records, given the scores from which a pair is merged or reviewed."""

    def __init__(self, merge_at: float, flag_at: float) -> None:
        self.merge_bits, self.flag_bits = evidence.bits_for(merge_at), evidence.bits_for(flag_at)
        self.group_of: dict[str, Group] = {}
        self.census = Census(0, {}, set(), {})
        self._units: list[tuple[Group, Traits]] = []
        self._background = Background()
        self._sides_apart = 0  # the sides from this number on are only doubted
        self._company: dict[Group, set[str]] = {}

    def resolve(
        self,
        records: Mapping[str, Traits],
        settled: Mapping[str, str],
        together: Iterable[Join],
        apart: Sequence[tuple[Sequence[str], Sequence[str]]],
        background: Background,
        doubted: Sequence[tuple[Sequence[str], Sequence[str]]] = (),
    ) -> list[Group]:
        """Group the records. `settled` gives the cluster of those that may be joined, but not split.

        Like those that are `apart`, the `doubted` never merge. Unlike those, they may still come up for review.
        """
        self._background, self._sides_apart = background, 2 * len(apart)
        self._gather(records, settled, [*apart, *doubted])
        shared = self._shared_identifiers()
        for join in together:
            if join.a in records and join.b in records:
                self._join(self.group(join.a), self.group(join.b), join)
        if self.merge_bits <= Kind.OWN_IDENTIFIER.base:
            self._by_identifier(shared)
        found = self._take_census(shared)
        pair_up(found, self.census.holders)
        del found
        self.mentions = Mentions(self.match, self.census, self.merge_bits, background.rejected)
        self._by_evidence()
        self._attach_mentions()
        return self.groups()

    def group(self, record: str) -> Group:
        return self.group_of[record].root()

    def groups(self) -> list[Group]:
        return [group for group, _ in self._units if not group.into]

    def _gather(
        self,
        records: Mapping[str, Traits],
        settled: Mapping[str, str],
        apart: Sequence[tuple[Sequence[str], Sequence[str]]],
    ) -> None:
        """Make the first groups, of equal records and of settled clusters."""
        sides: dict[str, frozenset[int]] = defaultdict(frozenset)
        for side, members in enumerate(members for pair in apart for members in pair):
            for member in members:
                sides[member] |= {side}
        equal: dict[Traits, Group] = {}
        clusters: dict[str, Group] = {}
        # Settled and pinned records come first, so that an equal newcomer joins them.
        for key in sorted(records, key=lambda key: (key not in settled, key not in sides, key)):
            traits = records[key]
            twin = equal.get(traits)
            if twin and key not in settled and not opposite(twin.root().sides, sides.get(key, NO_SIDES)):
                group = self.group_of[key] = twin.root()
                group.members.append(key)
                group.joins.append(Join(twin.key, key, "equal records"))
                group.fresh = True
            else:
                group = self.group_of[key] = Group(key, traits, fresh=key not in settled)
                self._units.append((group, traits))
                if traits.names or traits.identifiers:
                    equal.setdefault(traits, group)
            group.sightings += self._background.sightings.get(key, 0)
            if key in self._background.ties:
                group.ties = group.ties.union(self._background.ties[key])
            if key in sides:
                group.sides |= sides[key]
            if key in settled:
                self._join(clusters.setdefault(settled[key], group).root(), group, None)

    def _shared_identifiers(self) -> set[str]:
        """Find the identifiers of offices, and those that people who cannot be one have both used."""
        holders: dict[str, list[Traits]] = defaultdict(list)
        for _, traits in self._units:
            if traits.type == "Person":
                for key in traits.identifiers:
                    holders[key].append(traits)
        return {key for key, found in holders.items() if values.is_public(key) or _several_people(key, found)}

    def _by_identifier(self, shared: set[str]) -> None:
        """Join people who have an identifier in common that is not shared."""
        holders: dict[str, list[Group]] = defaultdict(list)
        known = [(unit, traits) for unit, traits in self._units if traits.identifiers and traits.type == "Person"]
        # Records with few identifiers go first, so that one that bridges two people meets both.
        known.sort(key=lambda item: (item[0].root().fresh, not item[0].sides, len(item[1].identifiers), item[0].key))
        for unit, traits in known:
            own = sorted(traits.identifiers - shared)
            group = unit.root()
            options = {other.root(): (other, key) for key in own for other in holders[key]}
            options.pop(group, None)
            for option in self._clear_choices(traits, list(options)):
                group, (other, key) = unit.root(), options[option]
                if (group.fresh or option.fresh) and not self._clash(group, option):
                    reason = intern(same_identifier(key).wording)
                    self._join(option, group, Join(other.key, unit.key, reason))
            for key in own:
                if all(other.root() is not unit.root() for other in holders[key]):
                    holders[key].append(unit)

    def _clear_choices(self, traits: Traits, options: list[Group]) -> list[Group]:
        """Rank the groups that a record could join. Give none if the best has an equal that it conflicts with."""
        if len(options) < 2:
            return options
        common = {option: traits.identifiers & option.traits.identifiers for option in options}
        # A phone is the likeliest of them to be shared.
        fit = {o: (traits.names <= o.traits.names, sum([3 - k.startswith(PHONE) for k in common[o]])) for o in options}
        best, *rest = sorted(options, key=lambda option: (fit[option], option.key), reverse=True)
        return [] if any(fit[other] == fit[best] and self._clash(best, other) for other in rest) else [best, *rest]

    def _clash(self, a: Group, b: Group) -> bool:
        return opposite(a.sides, b.sides) or bool(people.conflict(a.traits, b.traits))

    def _take_census(self, shared: set[str]) -> dict[str, list[Group]]:
        """Count the holders of each key, and return the groups that have each blocking key."""
        found: dict[str, list[Group]] = defaultdict(list)
        holders: Counter[str] = Counter()
        count = 0
        for group in self.groups():
            keys = blocks(group.traits)
            for key in keys:
                found[key].append(group)
            if group.traits.type == "Person":
                count += 1
                holders.update(keys)
                holders.update(counted(group.traits))
        for key, known in self._background.holders.items():
            holders[key] = max(holders[key], known)
        # A value that is not counted is taken to have one holder.
        common = {key: count for key, count in holders.items() if count > 1}
        self.census = Census(max(count, self._background.people), common, shared, {})
        return found

    def match(self, a: Group, b: Group) -> Match:
        """Weigh two groups, with their relationships and the decisions on them."""
        if found := a.near.get(b):
            return found
        if b.key < a.key:
            a, b = b, a
        parted = [side for side in a.sides if side ^ 1 in b.sides] if a.sides else ()
        found = _APART if parted and min(parted) < self._sides_apart else _compare(a.traits, b.traits, self.census)
        if found.bits > PLAUSIBLE and a.traits.type == b.traits.type == "Person":
            if (a.ties or b.ties) and (common := all_ties(a) & all_ties(b)):
                found = people.with_ties(found, common, self.census)
            if acts := self._behaviour(a, b):
                found = found.plus(acts)
            if found.bits < self.merge_bits and self._share_rare_name(a, b, found):
                found = found.plus(weigh(Kind.RARE_NAME, self.merge_bits - found.bits + CLEARANCE))
        if parted and found.bits >= self.merge_bits:
            found = found.plus(Evidence(Kind.UNDONE_MERGE, self.merge_bits - found.bits - CLEARANCE))
        if b in a.near:
            a.near[b] = b.near[a] = found
        return found

    def _share_rare_name(self, a: Group, b: Group, found: Match) -> bool:
        """Tell whether two people share a rare name, with nothing against them. A bare name is left to `Mentions`."""
        if not a.traits.identifiers or not b.traits.identifiers or found.contradicted:
            return False
        return people.share_rare_name(a.traits, b.traits, self.census) and not ties_differ(a, b)

    def _behaviour(self, a: Group, b: Group) -> Evidence | None:
        """Weigh the companions, events and places that two people have in common."""
        a, b = sorted((a, b), key=lambda group: len(group.members))
        first = self._company_of(a)
        if b.key in first and not self.mentions.is_mention(a) and not self.mentions.is_mention(b):
            return weigh(Kind.RELATED)
        if len(first) < 2:
            return None
        second = self._company_of(b)
        common = len(first & second)
        # Anyone shares a few with someone who is everywhere, so the overlap must be most of both.
        if common < 2 or common < 0.5 * math.sqrt(len(first) * len(second)):
            return None
        return weigh(Kind.COMPANY, common, detail=common)

    def _company_of(self, group: Group) -> set[str]:
        if group not in self._company:
            links, group_of = self._background.links, self.group_of
            others = {other for member in group.members for other in links.get(member, ())}
            self._company[group] = {group_of[other].root().key if other in group_of else other for other in others}
        return self._company[group]

    def _by_evidence(self) -> None:
        """Join the pairs that reach the threshold, the best first, until none is left."""
        changed = self.groups()
        while changed:
            strong = {
                (-found.bits, min(a.key, b.key), max(a.key, b.key))
                for a in changed
                if a.fresh
                for b in a.near
                if (found := self.match(a, b)).bits >= self.merge_bits
            }
            joined = []
            for _, first, second in sorted(strong):
                a, b = self.group(first), self.group(second)
                if a is not b and (found := self.match(a, b)).bits >= self.merge_bits:
                    if not self.is_ambiguous(a, b, found):
                        joined.append(self._join(a, b, Join(a.key, b.key, found.reason)))
            changed = list({group.root() for group in joined})

    def is_ambiguous(self, a: Group, b: Group, found: Match) -> bool:
        """Tell whether a third record casts doubt on a match."""
        if found.has(Kind.RARE_NAME) and (self._has_namesake(a) or self._has_namesake(b)):
            return True
        return self._has_rival(a, b, found) or self._has_rival(b, a, found)

    def _has_namesake(self, group: Group) -> bool:
        """Tell whether someone else seems to bear the group's name, which shows that it is not so rare."""
        for other in group.near:
            found = self.match(group, other)
            if found.shares_name and found.bits < self.merge_bits and (found.contradicted or ties_differ(group, other)):
                return True
        return False

    def _has_rival(self, group: Group, partner: Group, found: Match) -> bool:
        """Tell whether the group fits about as well with someone who is not its partner."""
        for rival in group.near:
            if rival is not partner and self.match(group, rival).bits >= max(self.merge_bits, found.bits - MARGIN):
                between = self.match(partner, rival)
                if found.decisive and not names.conflict(partner.traits.names, rival.traits.names):
                    continue
                if between.opposed and between.bits < self.merge_bits:
                    return True
        return False

    def _attach_mentions(self) -> None:
        mentions = [group for group in self.groups() if group.near and self.mentions.is_mention(group)]
        for mention in sorted(mentions, key=self.mentions.richness, reverse=True):
            if not mention.into and self.mentions.is_mention(mention):
                for other, found in self.mentions.readings(mention)[:1]:
                    is_open = (mention.fresh or other.fresh) and not opposite(mention.sides, other.sides)
                    if found.bits >= self.merge_bits and is_open:
                        self._join(other, mention, Join(other.key, mention.key, found.reason))

    def verdict(self, a: Group, b: Group) -> Match:
        """Weigh two groups, with what either earns as a mention of the other."""
        for mention, other in ((a, b), (b, a)):
            if self.mentions.is_mention(mention) and (found := dict(self.mentions.readings(mention)).get(other)):
                return found
        return self.match(a, b)

    def reviews(self, is_real: Callable[[Group], bool]) -> list[tuple[Group, Group, Match]]:
        """List the best few open pairs of each fresh group."""
        pairs = {}
        for group in self.groups():
            for other in group.near:
                if group.key < other.key and (group.fresh or other.fresh):
                    pairs[group, other] = self.match(group, other)
        for group in self.groups():
            if group.near and self.mentions.is_mention(group):
                for other, found in self.mentions.readings(group):
                    if group.fresh or other.fresh:
                        pairs[(group, other) if group.key < other.key else (other, group)] = found
        strong = [(a, b, found) for (a, b), found in pairs.items() if found.bits >= self.flag_bits]
        asked: Counter[Group] = Counter()
        chosen = []
        for a, b, found in sorted(strong, key=lambda pair: (-pair[2].bits, pair[0].key, pair[1].key)):
            fewest, most = sorted((asked[a], asked[b]))
            if is_real(a) and is_real(b) and fewest < MOST_REVIEWS - 1 and most < MOST_REVIEWS + 2 * (not fewest):
                asked.update((a, b))
                chosen.append((a, b, found))
        return chosen

    def _join(self, a: Group, b: Group, why: Join | None) -> Group:
        if a is b:
            return a
        if len(b.members) > len(a.members):
            a, b = b, a
        b.into = a
        a.traits, a.key = a.traits.joined(b.traits), min(a.key, b.key)
        a.fresh, a.sides = a.fresh or b.fresh, a.sides | b.sides if b.sides else a.sides
        a.members += b.members
        a.sightings += b.sightings
        if b.ties:
            a.ties |= b.ties
        a.joins += [*b.joins, why] if why else b.joins
        if a.near or b.near:
            self._company.pop(a, None)
            for other in {*a.near, *b.near} - {a, b}:
                other.near.pop(b, None)
                a.near[other] = other.near[a] = None
            a.near.pop(b, None)
        del b.members, b.joins, b.near, b.traits
        return a


def _compare(a: Traits, b: Traits, census: Census) -> Match:
    if a.type != b.type:
        return things.across_types(a, b)
    return people.compare(a, b, census) if a.type == "Person" else things.compare(a, b)


def _several_people(key: str, holders: list[Traits]) -> bool:
    """Tell whether the names or birth dates of an identifier's holders show more than one person."""
    if len(holders) < 2:
        return False
    spellings = NONE.union(*[traits.real_names for traits in holders]).difference(
        *[traits.aliases for traits in holders]
    )
    if len(spellings) > LARGEST_BLOCK:
        return True
    if names.several_people(spellings, by_surname=True) and (
        names.several_people(spellings, by_surname=False) or not people.is_personal(key, spellings)
    ):
        return True
    born = list({traits.times: traits for traits in holders if traits.times}.values())[:LARGEST_BLOCK]
    return any(people.conflict(a._replace(names=b.names, logins=b.logins), b) for a, b in combinations(born, 2))
