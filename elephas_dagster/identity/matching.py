"""Loads what the resolver needs from the ledger, and runs it."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from sys import intern

from msgspec.structs import replace

from elephas_dagster.common.paths import Root
from elephas_dagster.config import Config
from elephas_dagster.decisions.rulings import Rulings
from elephas_dagster.identity import weave
from elephas_dagster.identity.evidence import Match
from elephas_dagster.identity.groups import LARGEST_BLOCK, Join
from elephas_dagster.identity.resolver import Background, Resolver
from elephas_dagster.identity.weights import Conflict
from elephas_dagster.model.decisions import Distinct, Merge, Promotion, Rejection, Unmerge
from elephas_dagster.model.ontology import OWNER, OWNER_RECORD, decode_record
from elephas_dagster.model.rows import Cluster
from elephas_dagster.normalize import values
from elephas_dagster.normalize.traits import CITY, EMPLOYER, Traits, blocks, counted, traits_of
from elephas_dagster.store import clusters, decisions, signals
from elephas_dagster.store.ledger import Ids, Ledger

OWNER_CANDIDATE = OWNER_RECORD.stored()[0]
WEAVE = "weave_"
# Where someone lives or works is compared as an attribute, and says nothing of how they behave.
_WHEREABOUTS = {"lives_in": (CITY, values.city), "works_at": (EMPLOYER, values.employer)}


class Matching:
    """One run of the resolver, for the `fresh` candidates and the clusters that they could join. None means all.

    The `context` clusters are loaded too. So are the `regrouped` candidates and their neighbours, but in
    the groups given. The owner's settings and Weave's people take part as records without evidence.
    """

    def __init__(
        self,
        root: Root,
        config: Config,
        ledger: Ledger,
        fresh: Ids,
        context: Collection[str] = (),
        regrouped: Mapping[str, str] | None = None,
    ) -> None:
        self.regrouped = regrouped or {}
        self.ledger, self.region = ledger, config.identity.phone_region
        self.traits: dict[str, Traits] = {}
        self.sightings: dict[str, int] = {}  # of the candidates, which are the records that the ledger has
        self.settled: dict[str, str] = {}
        self.withdrawn = signals.withdrawn_candidates(ledger)
        self._load(fresh if fresh is None else {*fresh, *self.regrouped})
        outsiders = {WEAVE + key: traits_of(record, self.region) for key, record in weave.people(root).items()}
        self.traits |= outsiders if fresh is None else self._load_neighbours({OWNER, *context}, outsiders)
        owned = tuple((found.type, found.value) for found in config.owner.identifiers)
        self.owner = replace(OWNER_RECORD, name=config.owner.name, identifiers=owned)
        self.traits[OWNER_CANDIDATE] = traits_of(self.owner, self.region)

        self.merges = decisions.standing(ledger, Merge)
        self.rejections = Rulings(decisions.standing(ledger, Promotion, Rejection)).rejections()
        together = [
            Join(merge.subjects[0], other, merge.reason or "merged by a decision", merge.actor)
            for merge in self.merges
            for other in merge.others
        ]
        apart = [(split.subjects, split.others) for split in decisions.standing(ledger, Unmerge, Distinct)]
        # A challenger's run counts for nothing, so it must not bridge two records either.
        joined = {end for join in together for end in join[:2]} | {OWNER_CANDIDATE} | self.withdrawn
        self.inert = {key: self.traits.pop(key) for key, n in self.sightings.items() if not n and key not in joined}
        self.resolver = Resolver(config.identity.auto_merge_threshold, config.identity.flag_review_threshold)
        doubted = [(undo.subjects, undo.others) for undo in decisions.undone_merges(ledger)]
        background = self._background(fresh is None)
        self.groups = self.resolver.resolve(self.traits, self.settled, together, apart, background, doubted)

    def _load(self, ids: Ids) -> None:
        for key, record, evidence in clusters.scored_records(self.ledger, ids, self.withdrawn):
            key = intern(key)
            self.traits[key] = traits_of(record, self.region)
            self.sightings[key] = evidence.signals

    def _load_neighbours(self, context: set[str], outsiders: dict[str, Traits]) -> dict[str, Traits]:
        """Load the clusters that share a key with the loaded records, and return the outsiders that do."""
        context.update(clusters.of_candidates(self.ledger, self.traits).values())
        keys = set[str]().union(*map(blocks, set(self.traits.values())))
        # Weave's person may be the bridge to a cluster that has nothing in common with the fresh record.
        bridges = {key: blocks(traits) for key, traits in outsiders.items()}
        keys.update(*[found for found in bridges.values() if not keys.isdisjoint(found)])
        context |= clusters.holding(self.ledger, keys, LARGEST_BLOCK + 1)
        members = clusters.members(self.ledger, context)
        self.settled = {member.candidate: member.cluster for member in members if member.candidate not in self.traits}
        self._load(self.settled)
        self.settled |= self.regrouped
        keys.update(*map(blocks, self.traits.values() if bridges else ()))
        return {key: outsiders[key] for key, found in bridges.items() if not keys.isdisjoint(found)}

    def _background(self, whole: bool) -> Background:
        """Collect the loaded people's relationships and, unless the `whole` ledger is loaded, its counts."""
        people = {key for key, traits in self.traits.items() if traits.type == "Person"}
        links, places = defaultdict(list), defaultdict(list)
        for a, predicate, b in clusters.links(self.ledger, None if whole else people):
            a, b = intern(a), intern(b)
            if predicate in _WHEREABOUTS:
                places[predicate, b].append(a)
                continue
            if a in people:
                links[a].append(b)
            if b in people:
                links[b].append(a)
        ties, bodies = defaultdict(list), signals.records(self.ledger, {place for _, place in places})
        for (predicate, place), found in places.items():
            prefix, normal = _WHEREABOUTS[predicate]
            tie = prefix + normal(decode_record(bodies[place]).name).partition(",")[0]
            for person in set(found):
                ties[person].append(tie)
        rejected = {key for decision in self.rejections for key in decision.subjects}
        if whole:
            return Background(self.sightings, links, ties, rejected)
        beyond = clusters.of_candidates(self.ledger, set().union(*links.values()) - self.traits.keys())
        known = {key: [beyond.get(other, other) for other in others] for key, others in links.items()}
        keys = {key for traits in {self.traits[key] for key in people} for key in blocks(traits) | counted(traits)}
        census = clusters.count_people(self.ledger), clusters.frequencies(self.ledger, keys)
        return Background(self.sightings, known, ties, rejected, *census)


def compared(root: Root, config: Config, ledger: Ledger, a: Cluster, b: Cluster) -> tuple[Match, bool]:
    """Match two clusters as they stand, and tell whether a third makes the match ambiguous."""
    as_they_stand = {member.candidate: member.cluster for member in clusters.members(ledger, [a.id, b.id])}
    matching = Matching(root, config, ledger, (), (), as_they_stand)
    if matching.inert.keys() & {a.anchor, b.anchor}:
        return Match.of([], Conflict.CHALLENGER), False
    resolver = matching.resolver
    first, second = resolver.group(a.anchor), resolver.group(b.anchor)
    found = resolver.verdict(first, second)
    return found, resolver.is_ambiguous(first, second, found)
