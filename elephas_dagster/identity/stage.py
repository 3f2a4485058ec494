"""The `identity_clusters` stage: it stores the resolver's groups under lasting ids, and the pairs left in doubt."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from elephas_dagster.common import clock
from elephas_dagster.common.text import digest
from elephas_dagster.identity.groups import Group
from elephas_dagster.identity.matching import Matching
from elephas_dagster.identity.placement import Placement
from elephas_dagster.model.decisions import Flag
from elephas_dagster.model.rows import Cluster, Review
from elephas_dagster.normalize.caching import forget_forms
from elephas_dagster.store import clusters, decisions
from elephas_dagster.store.context import PREVIEW, Change, Run
from elephas_dagster.store.ledger import encode
from elephas_dagster.store.reader import Reader

GROUPS_AT_ONCE = 20_000
# Raise it when the rules or the blocking keys change, so that existing roots are matched afresh.
RULES_VERSION = 2


def identity_clusters(run: Run) -> Change:
    """Match the candidates that changed, or all of them in a deep pass, and store the clusters."""
    ledger, config = run.ledger, run.config
    with ledger.transaction():
        touched, released = ledger.take("identity"), ledger.take("release")
        moves = [mark.split() for mark in ledger.take("regroup") or ()]
        resettle = ledger.changed("identity_settings", digest(encode((RULES_VERSION, config.identity, config.owner))))
        ledger.set("clustered", ledger.get("scored", 0))
        if run.rederive or resettle or touched is None or released is None:
            return _reconcile(run, None)
        touched = touched.union(released, [key for key, _ in moves])
        if run.everything:
            return _reconcile(run, touched)
        if not touched:
            return Change()
        # Where two decisions sent a record different ways, the resolver works it out.
        released |= {key for key, count in Counter(key for key, _ in moves).items() if count > 1}
        regrouped = {key: group for key, group in moves if key not in released}
        known = clusters.of_candidates(ledger, touched)
        matching = Matching(run.root, config, ledger, (touched - known.keys()) | released, known.values(), regrouped)
        return _store(run, matching, {key: home for key, home in matching.settled.items() if key not in touched}, False)


def _reconcile(run: Run, touched: frozenset[str] | None) -> Change:
    """Match everything afresh. Unless all is `touched`, a cluster that comes out the same is not stored again."""
    matching, standing = Matching(run.root, run.config, run.ledger, None), dict[str, str]()
    if touched is not None and not run.root.weave.exists():
        homes = clusters.of_candidates(run.ledger, None)
        sizes = Counter(homes.values())
        for group in matching.groups:
            if sizes[homes.get(group.key, "")] == len(group.members) and touched.isdisjoint(group.members):
                standing.update([(key, homes[key]) for key in group.members if key in homes])
    change = _store(run, matching, standing, True)
    forget_forms()
    return change


def _store(run: Run, matching: Matching, standing: Mapping[str, str], whole: bool) -> Change:
    """Store the groups, except those whose candidates are all `standing` in one cluster."""
    ids: dict[Group, str] = {}
    waiting = [Group(key, traits, fresh=False) for key, traits in matching.inert.items()]
    for group in matching.groups:
        homes = {standing.get(key) for key in group.members if key in matching.sightings}
        if len(homes) == 1 and (home := homes.pop()):
            ids[group] = home
        else:
            waiting.append(group)
    count, preview, absorbed = 0, list[Cluster](), set()
    for start in range(0, len(waiting), GROUPS_AT_ONCE):
        changed = Placement(run, matching, waiting[start : start + GROUPS_AT_ONCE]).store(ids)
        count += len(changed)
        absorbed.update([row.id for row in changed if row.merged_into])
        preview += changed[: PREVIEW - len(preview)]
    _store_reviews(run, matching, ids, None if whole else absorbed)
    return Change(
        count, [{"id": row.id, "name": row.name, "type": row.type, "merged_into": row.merged_into} for row in preview]
    )


def _store_reviews(run: Run, matching: Matching, ids: dict[Group, str], absorbed: set[str] | None) -> None:
    """Replace the reviews of the fresh and the `absorbed` clusters, or all reviews if that is None."""
    ledger, found, resolver = run.ledger, {}, matching.resolver
    for key in matching.regrouped.keys() & resolver.group_of.keys():
        resolver.group(key).fresh = True
    pairs = resolver.reviews(ids.__contains__)
    for flag in decisions.standing(ledger, Flag):
        ends = [resolver.group(key) for key in flag.subjects + flag.others if key in resolver.group_of]
        if len(set(ends)) == 2 and (ends[0].fresh or ends[1].fresh):
            if (match := resolver.verdict(*ends)).bits >= resolver.flag_bits:
                pairs.append((ends[0], ends[1], match))
    for first, second, match in pairs:
        a, b = sorted((ids[first], ids[second]))
        # An answer is worth more the likelier the match, and the more evidence it would bring together.
        worth = match.score * math.log2(2 + first.sightings) * math.log2(2 + second.sightings)
        found[a, b] = Review(a, b, round(match.score, 4), round(worth, 2), encode(match.worded))
    outdated = None if absorbed is None else absorbed.union(key for group, key in ids.items() if group.fresh)
    old = {(row.a, row.b): row for row in clusters.reviews(ledger, outdated)}
    clusters.drop_reviews(ledger, old.keys() - found.keys())
    ledger.put("reviews", [review for pair, review in found.items() if review != old.get(pair)])
    flagged = [{"a": a, "b": b, "score": found[a, b].score} for a, b in found if (a, b) not in old]
    run.events["flags"] += flagged
    run.counters["identities_flagged"] += len(flagged)


def identity_clusters_due(reader: Reader) -> Iterator[str]:
    if reader.ledger.get("clustered", 0) != reader.ledger.get("scored", 0):
        yield "candidates wait to be matched"


def weave_changes(reader: Reader) -> Iterator[str]:
    last, weave = reader.ledger.get("last_deep"), reader.root.weave
    if last and any(clock.was_modified(path, last, reader.now) for path in (weave, Path(f"{weave}-wal"))):
        yield "Weave changed"
