"""Reviews of possible matches, and the decisions that join or part records."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from elephas_dagster.common.text import fold
from elephas_dagster.errors import ElephasError
from elephas_dagster.lookup import search, views
from elephas_dagster.lookup.views import NodeView, Page
from elephas_dagster.model.decisions import Decision, Distinct, Flag, Merge, Unmerge
from elephas_dagster.model.ontology import OWNER, TABLES, decode_record
from elephas_dagster.model.rows import Cluster
from elephas_dagster.normalize.traits import traits_of
from elephas_dagster.store import clusters, signals
from elephas_dagster.store.reader import Reader

Result = Literal["merged", "flagged", "apart", "same"]


@dataclass(frozen=True)
class Weight:
    """One piece of evidence. A score is 1 / (1 + 2 ** -bits) of their sum."""

    evidence: str
    bits: float


@dataclass(frozen=True)
class Pair:
    a: NodeView
    b: NodeView
    score: float
    evidence: list[Weight]


class Verdict(NamedTuple):
    """The outcome of scoring a pair, with a plan for the decision that follows, if one does."""

    pair: Pair
    result: Result
    reason: str
    plan: Callable[[Reader], Decision] | None = None


class Part(NamedTuple):
    """Some members of a cluster, or all of them."""

    cluster: Cluster
    name: str
    members: list[str]
    rest: list[str]
    absorbed: bool = False


def reviews(reader: Reader, about: str | None = None, limit: int = 100, offset: int = 0) -> Page[Pair]:
    """List the open pairs, the most useful first."""
    ids = [search.find(reader, about).id] if about else None
    rows = clusters.open_reviews(reader.ledger, ids, limit, offset)
    nodes = {node.id: node for node in views.node_views(reader, [end for row in rows for end in (row.a, row.b)])}
    pairs = []
    for row in rows:
        # The better known comes first, as the one to keep.
        a, b = sorted((nodes[row.a], nodes[row.b]), key=lambda node: (node.id != OWNER, -node.signals))
        pairs.append(Pair(a, b, row.score, [Weight(*weight) for weight in json.loads(row.evidence)]))
    return Page(pairs, clusters.count_open_reviews(reader.ledger, ids))


def weigh(reader: Reader, a: str, b: str) -> Verdict:
    """Score a pair, and say what the thresholds make of it."""
    from elephas_dagster.identity.matching import compared

    first, second = search.find(reader, a), search.find(reader, b)
    nodes = views.node_view(reader, first), views.node_view(reader, second)
    if first.id == second.id:
        return Verdict(Pair(*nodes, 1.0, []), "same", "They are already one. `elephas why` shows each merge.")
    match, ambiguous = compared(reader.root, reader.config, reader.ledger, first, second)
    pair = Pair(*nodes, round(match.score, 4), [Weight(*piece) for piece in match.worded])
    merge_from, flag_from = reader.config.identity.auto_merge_threshold, reader.config.identity.flag_review_threshold
    if match.score >= merge_from and not ambiguous:
        plan = partial(merge, keep=first.id, other=second.id, reason=match.reason)
        return Verdict(pair, "merged", f"The score reaches {merge_from}.", plan)
    if match.score < flag_from:
        below = f"The score is below {flag_from}."
        return Verdict(pair, "apart", f"They cannot be one: {match.conflict.value}." if match.conflict else below)
    is_open = any(second.id in (row.a, row.b) for row in clusters.reviews(reader.ledger, [first.id]))
    reason = "Another record fits as well." if ambiguous else f"The score is below {merge_from}."
    return Verdict(pair, "flagged", reason, None if is_open else partial(_flag, a=first, b=second))


def _flag(reader: Reader, a: Cluster, b: Cluster) -> Flag:
    text = f"Asked for a review of {a.name} and {b.name}"
    return Flag(**reader.signature(), target=a.id, description=text, subjects=[a.anchor], others=[b.anchor])


def merge(reader: Reader, keep: str, other: str, reason: str = "") -> Decision:
    """Make two records one. `keep` keeps its id and name, and the other's lead to it."""
    a, b = search.find(reader, keep), search.find(reader, other)
    if a.id == b.id:
        raise ElephasError(f"{keep!r} and {other!r} are already one: {a.id}.")
    if TABLES[a.type] != TABLES[b.type] and not any(decode_record(side.profile).guessed for side in (a, b)):
        raise ElephasError(f"{a.name} ({a.type}) and {b.name} ({b.type}) are different kinds of thing.")
    a, b = (b, a) if b.id == OWNER else (a, b)
    sides = [[member.candidate for member in clusters.members(reader.ledger, [side.id])] for side in (a, b)]
    text = f"Merged {b.name} into {a.name}" if a.name != b.name else f"Merged two records of {a.name}"
    return Merge(
        **reader.signature(reason),
        target=a.id,
        description=text,
        subjects=[a.anchor],
        others=[b.anchor],
        name=a.name,
        other=b.id,
        sides=sides,
    )


def unmerge(reader: Reader, other: str, reason: str = "") -> Decision:
    """Take a record back out of the one that it was merged into."""
    return _split(reader, _part(reader, other), reason)


def distinct(reader: Reader, a: str, b: str, reason: str = "") -> Decision:
    """Say that two records are not the same, which also parts them if they were merged."""
    first, second = _part(reader, a), _part(reader, b)
    if first.cluster.id == second.cluster.id:
        if first.members == second.members:
            raise ElephasError(f"{a!r} and {b!r} are the same record.")
        stays = second.cluster.anchor in second.members and first.rest
        return _split(reader, first if stays or not second.rest else second, reason)
    ours, theirs = (part.members if part.absorbed else part.members + part.rest for part in (first, second))
    text = f"Kept {first.name} and {second.name} apart"
    return Distinct(**reader.signature(reason), target=first.cluster.id, description=text, subjects=ours, others=theirs)


def _split(reader: Reader, part: Part, reason: str) -> Decision:
    """Draw up the decision that takes a part out of its cluster."""
    cluster, members = part.cluster, clusters.members(reader.ledger, [part.cluster.id])
    if len(members) < 2:
        raise ElephasError(f"{cluster.name} is a single record: nothing was merged into it.")
    absorbed = clusters.absorbed_by(reader.ledger, [cluster.id])
    if not part.rest or (absorbed and not part.absorbed and cluster.anchor in part.members):
        joined = [member.candidate for member in members if member.reason]
        choices = [(former.id, former.profile) for former in absorbed] or signals.records(reader.ledger, joined).items()
        if len(listed := list(choices)) == 1:
            return _split(reader, _part(reader, listed[0][0]), reason)
        raise search.ambiguous(reader, f"A record merged into {cluster.name}", listed)
    leaving = part.rest if cluster.anchor in part.members else part.members
    ties = [member for member in members if member.candidate in leaving]
    automatic = all(member.joined_by == "auto" for member in ties)
    joined_at = max(member.joined_at or "" for member in ties) if automatic else ""
    text = f"Took {part.name} out of {cluster.name}"
    return Unmerge(
        **reader.signature(reason),
        target=cluster.id,
        description=text,
        subjects=part.members,
        others=part.rest,
        automatic_at=joined_at,
    )


def _part(reader: Reader, text: str) -> Part:
    """Find the members that a name or id stood for before any merge."""
    ledger, region = reader.ledger, reader.config.identity.phone_region
    cluster, text = search.find(reader, text), search.bare(text)
    members = sorted(member.candidate for member in clusters.members(ledger, [cluster.id]))
    records = {key: decode_record(body) for key, body in signals.records(ledger, members).items()}
    traits = {key: traits_of(record, region) for key, record in records.items()}
    identifiers = search.identifier_keys(reader, text)
    named = [key for key in members if fold(records[key].name) == fold(text) or traits[key].identifiers & identifiers]

    absorbed = clusters.absorbed_by(ledger, [cluster.id])
    meant = [former for former in absorbed if text in (former.id, former.anchor)] or [
        former
        for former in absorbed
        if fold(former.name) == fold(text)
        or (cluster.anchor not in named and identifiers & traits_of(decode_record(former.profile), region).identifiers)
    ]
    if len(meant) > 1:
        raise search.ambiguous(reader, text, [(former.id, former.profile) for former in meant])
    for former in meant:
        # Members that came after the merge are in neither list, and go where their own evidence leads.
        ours, theirs = (set(side) for side in json.loads(former.sides or "[[], []]"))
        leaving = [key for key in members if key == former.anchor or (key in ours and key != cluster.anchor)]
        staying = {cluster.anchor, *[key for key in members if key in theirs]}.difference(leaving)
        return Part(cluster, former.name, leaving, sorted(staying), absorbed=True)
    if text in records:
        own, anchored = traits[text].identifiers, traits.get(cluster.anchor, traits[text]).identifiers
        named = [
            key
            for key in members
            if key == text
            or (key != cluster.anchor and traits[key] == traits[text])
            or (traits[key].identifiers & own and not (traits[key].identifiers | own) & anchored)
        ]
    name = records[named[0]].name if named else cluster.name
    return Part(
        cluster, name, named or members, [key for key in members if named and key not in named], text in records
    )
