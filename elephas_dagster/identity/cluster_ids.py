"""Gives groups their lasting ids, and each member its reason for being there."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence

from elephas_dagster.common.text import digest
from elephas_dagster.identity.groups import AUTO, Join
from elephas_dagster.model.ontology import OWNER, TABLES
from elephas_dagster.model.rows import Cluster, Member


def new_id(kind: str, anchor: str, is_taken: Callable[[str], bool]) -> str:
    """Make an unused cluster id from the id of its anchor."""
    stem = anchor.partition("_")[2]
    while is_taken(found := f"{TABLES[kind][:3].lower()}_{stem}"):
        stem = digest(stem)
    return found


def survivor(
    claims: Sequence[Cluster], kept: Mapping[str, int], published: Mapping[str, str], rejected: Mapping[str, str]
) -> Cluster:
    """Choose the id that lives on, and with it any rejection. `kept` ranks those that a merge named, latest highest.

    A rejection holds against what came after it, but does not take down a node that was there before.
    """
    if len(claims) == 1:
        return claims[0]
    rejected_at = min([rejected.get(claim.id, "") for claim in claims if claim.id in rejected], default="")

    def rank(claim: Cluster) -> tuple[object, ...]:
        standing = 1 if claim.id in rejected else 2 * (published.get(claim.id, "~") < rejected_at)
        live = not claim.merged_into, claim.merged_at or ""
        return claim.id == OWNER, kept.get(claim.id, 0), *live, standing, claim.id in published

    return max(sorted(claims, key=lambda claim: (claim.created_at, claim.id)), key=rank)


def memberships(
    cluster: Cluster,
    members: Collection[str],
    joins: Sequence[Join],
    before: Mapping[str, Member],
    settled: Mapping[str, str],
    now: str,
) -> list[Member]:
    """List a cluster's members, each with the reason of the join that ties it to the anchor's side."""
    if not joins and list(members) == [cluster.anchor]:
        return [Member(cluster.anchor, cluster.id)]
    ties: dict[str, list[tuple[str, Join | None]]] = defaultdict(list)
    for join in joins:
        ties[join.a].append((join.b, join))
        ties[join.b].append((join.a, join))
    # Members that were settled together are tied through their old cluster, and keep their reasons.
    for member in members:
        if member in settled:
            ties[member].append((settled[member], None))
            ties[settled[member]].append((member, None))
    reached: dict[str, Join | None] = {cluster.anchor: None}
    inherited: dict[str, Join | None] = {}
    order = [cluster.anchor]
    for place in order:
        for other, tie in ties[place]:
            if other not in reached:
                reached[other] = tie
                inherited[other] = tie or inherited.get(place)
                order.append(other)
    rows = []
    for member in members:
        old, tie = before.get(member), reached.get(member)
        if member == cluster.anchor:
            rows.append(Member(member, cluster.id))
        elif old and old.reason and (old.cluster == cluster.id or not tie) and (not tie or tie.by == old.joined_by):
            rows.append(Member(member, cluster.id, old.reason, old.joined_at, old.joined_by))
        else:
            tie = tie or inherited.get(member) or next(iter(joins), Join("", "", "equal records", AUTO))
            rows.append(Member(member, cluster.id, tie.reason, now, tie.by))
    return rows
