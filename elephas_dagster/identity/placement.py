"""Stores some of the resolver's groups as clusters, under the ids that they had if they had any."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from elephas_dagster.identity import cluster_ids, weave
from elephas_dagster.identity import summary as profile
from elephas_dagster.identity.groups import AUTO, Group
from elephas_dagster.identity.matching import OWNER_CANDIDATE, WEAVE, Matching
from elephas_dagster.identity.summary import Scored
from elephas_dagster.model.confidence import Tally, combined
from elephas_dagster.model.ontology import OWNER, Record
from elephas_dagster.model.rows import Cluster, Member
from elephas_dagster.normalize.traits import blocks, counted
from elephas_dagster.store import clusters, facts
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import encode


class Placement:
    """The storing of one batch of groups."""

    def __init__(self, run: Run, matching: Matching, groups: Sequence[Group]) -> None:
        self.run, self.ledger, self.matching, self.groups = run, run.ledger, matching, groups
        keys = sorted([key for group in groups for key in group.members])
        found = clusters.scored_records(self.ledger, keys, matching.withdrawn)
        self.scored = {key: (record, evidence) for key, record, evidence in found}
        self.before = {member.candidate: member for member in clusters.memberships(self.ledger, keys)}
        self.old = {cluster.id: cluster for cluster in clusters.anchored_at(self.ledger, keys)}
        self.anchored: dict[str, list[Cluster]] = defaultdict(list)
        for cluster in self.old.values():
            self.anchored[cluster.anchor].append(cluster)
        self.published = facts.published(self.ledger, self.old)
        self.kept = {merge.target: rank for rank, merge in enumerate(matching.merges, 1)}
        self.rejected = {decision.target: decision.at for decision in matching.rejections}
        self.chosen_names = {merge.subjects[0]: merge.name for merge in matching.merges}
        self.rows: dict[str, Cluster] = {}
        self.members: list[Member] = []

    def store(self, ids: dict[Group, str]) -> list[Cluster]:
        """Store the groups, note the id of each in `ids`, and return the rows that changed."""
        ledger, before = self.ledger, self.before
        for group in self.groups:
            if found := self._place(group):
                ids[group] = found
        changed = [row for row in self.rows.values() if row != self.old.get(row.id)]
        moved = [member for member in self.members if member != before.get(member.candidate)]
        clusters.put(ledger, changed, self.old)
        ledger.put("members", moved)
        left = [
            member
            for member in moved
            if member.candidate in before and before[member.candidate].cluster != member.cluster
        ]
        ledger.mark("nodes", {*[row.id for row in changed], *[member.cluster for member in left]})
        ledger.mark("links", [member.candidate for member in left])
        ledger.mark("subjects", {before[member.candidate].cluster for member in left})
        self._report([member for member in moved if member.joined_at == self.run.now])
        return changed

    def _place(self, group: Group) -> str | None:
        """Make the rows of a group's cluster and members, and return its id, if it has any candidate."""
        keys, traits, now = group.members, group.traits, self.run.now
        members = sorted([key for key in keys if key in self.scored])
        claims = [claim for key in keys for claim in self.anchored.get(key, ())]
        if not members and not claims:
            return None
        if OWNER_CANDIDATE in keys and OWNER not in self.old:
            claims.append(Cluster(OWNER, OWNER_CANDIDATE, "Person", "", "", "", None, now))
        lasting = cluster_ids.survivor(claims, self.kept, self.published, self.rejected) if claims else None
        summary = self._summary(group, lasting)
        anchor = self._anchor(members, summary.name, lasting, len(claims))
        found_by = profile.spellings(summary)
        if keys[0] not in self.matching.inert:
            found_by |= blocks(traits) | counted(traits)
        cluster = Cluster(
            lasting.id if lasting else cluster_ids.new_id(traits.type, anchor, self._is_taken),
            anchor,
            traits.type,
            summary.name,
            encode(summary),
            encode(combined([self.scored[key][1] for key in members])),
            encode(sorted(found_by)),
            lasting.created_at if lasting else now,
        )
        self.rows[cluster.id] = cluster
        for claim in claims:
            if claim.id != cluster.id:
                self.rows[claim.id] = self._absorbed(claim, cluster, members)
        joins = group.joins
        if len(members) < len(keys):
            joins = [
                join._replace(reason=f"{join.reason}, in Weave") if WEAVE in join.a + join.b else join for join in joins
            ]
        self.members += cluster_ids.memberships(cluster, members, joins, self.before, self.matching.settled, now)
        return cluster.id

    def _is_taken(self, key: str) -> bool:
        return key in self.rows or clusters.exists(self.ledger, key)

    def _summary(self, group: Group, lasting: Cluster | None) -> Record:
        scored = [self._scored(key) for key in sorted(group.members)]
        name = self.chosen_names.get(lasting.anchor) if lasting else None
        if OWNER_CANDIDATE in group.members:
            name = self.matching.owner.name or name or (None if any(record.name for record, _ in scored) else "Owner")
        return profile.summary(scored, group.traits.type, name, self.matching.region)

    def _scored(self, key: str) -> Scored:
        if key == OWNER_CANDIDATE:
            return self.matching.owner, self.scored[key][1] if key in self.scored else Tally()
        if key in self.scored:
            return self.scored[key]
        return Record("Person", "", identifiers=((weave.POINTER, key.removeprefix(WEAVE)),)), Tally()

    def _anchor(self, members: list[str], name: str, lasting: Cluster | None, claims: int) -> str:
        """Choose the member that keeps the id: a full record if possible, as a mention may mean someone else."""
        scored, traits = self.scored, self.matching.traits
        if len(members) < 2:
            return lasting.anchor if lasting else members[0]
        if lasting and (claims > 1 or lasting.id == OWNER or lasting.anchor in self.chosen_names):
            return lasting.anchor
        if lasting and not traits[lasting.anchor].is_bare:
            return lasting.anchor
        best = max(members, key=lambda k: (not traits[k].is_bare, scored[k][0].name == name, scored[k][1].signals, k))
        return lasting.anchor if lasting and traits[best].is_bare else best

    def _absorbed(self, claim: Cluster, survivor: Cluster, members: list[str]) -> Cluster:
        """Mark a cluster as merged into the survivor, noting the members that each had."""
        if claim.merged_into:
            return replace(claim, merged_into=survivor.id)
        homes = {key: self.before[key].cluster for key in members if key in self.before}
        sides = encode([[key for key, home in homes.items() if home == side.id] for side in (claim, survivor)])
        return replace(claim, keys=None, merged_into=survivor.id, merged_at=self.run.now, sides=sides)

    def _report(self, joined: list[Member]) -> None:
        absorbed = {row.anchor: row.id for row in self.rows.values() if row.merged_into}
        self.run.counters["identities_merged"] += len(joined)
        self.run.counters["automatic_merges"] += sum(member.joined_by == AUTO for member in joined)
        self.run.events["merges"] += [
            {
                "merged_entity_a": member.cluster,
                "merged_entity_b": absorbed.get(member.candidate, member.candidate),
                "surviving_entity": member.cluster,
                "reason": member.reason,
                "by": member.joined_by,
            }
            for member in joined
        ]
