"""The questions that readers ask of the ledger."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from elephas_dagster.store.ledger import Ids, Ledger, among

_STATUS = "coalesce(status, 'pending')"
# Relevant clusters that were ingested after the last consolidation.
_UNJUDGED = """id IN (SELECT id FROM todo WHERE stage = 'nodes' AND id NOT IN (SELECT id FROM nodes))
               AND +merged_into IS NULL AND json_extract(evidence, '$[6]')"""


class Found(NamedTuple):
    ids: list[str]
    total: int


def _paged(ledger: Ledger, source: str, order: str, limit: int, offset: int, *parameters: object) -> Found:
    ids = ledger.column(f"SELECT id FROM {source} ORDER BY {order} LIMIT {limit:d} OFFSET {offset:d}", *parameters)
    whole = len(ids) < limit and (ids or not offset)
    return Found(ids, offset + len(ids) if whole else ledger.value(f"SELECT count(*) FROM {source}", *parameters))


def spelled_with(ledger: Ledger, prefix: str, words: Sequence[str]) -> set[str]:
    """List the clusters that have a key of that prefix with all the words in it."""
    holds = "".join(" AND instr(key, ?)" for _ in words)
    sql = f"SELECT cluster FROM keys WHERE key >= ? AND key < ?{holds}"
    return set(ledger.column(sql, prefix, chr(ord(prefix) + 1), *words))


def clusters(
    ledger: Ledger,
    ids: Ids,
    first: Collection[str],
    types: Collection[str],
    statuses: Collection[str],
    limit: int,
    offset: int,
) -> Found:
    """Find clusters by type and status. Those in `first` lead, and then the best evidenced."""
    source = f"""clusters LEFT JOIN nodes USING (id) WHERE {among("id", ids)} AND merged_into IS NULL
                 AND +type IN (SELECT value FROM json_each(?2)) AND {_STATUS} IN (SELECT value FROM json_each(?3))
                 AND ?4 IS NOT NULL"""
    order = "id NOT IN (SELECT value FROM json_each(?4)), status IS NOT 'confirmed', signals DESC, name, id"
    return _paged(ledger, source, order, limit, offset, ids, types, statuses, first)


def waiting(ledger: Ledger, statuses: Collection[str], tier: int | None, limit: int, offset: int) -> Found:
    """Clusters and facts in the queue, the surest first and then the oldest."""
    source = f"""(
        SELECT id, tier, queued_at AS since, 0 AS kind FROM nodes WHERE {among("status", statuses)}
        UNION ALL SELECT id, tier, last_seen, 1 FROM facts WHERE {among("status", statuses)}
        UNION ALL SELECT id, json_extract(evidence, '$[1]'), created_at, 0 FROM clusters
            WHERE {among("'pending'", statuses)} AND {_UNJUDGED}
    ) WHERE coalesce(tier = ?2, 1)"""
    return _paged(ledger, source, "tier DESC, kind, since, id", limit, offset, statuses, tier)


def count_waiting(ledger: Ledger) -> dict[str, int]:
    """Count pending clusters, pending facts and facts in conflict."""
    counts = dict(
        ledger.execute("SELECT status, count(*) FROM facts WHERE status IN ('pending', 'conflict') GROUP BY 1")
    )
    unjudged = f"SELECT count(*) FROM clusters WHERE {_UNJUDGED}"
    nodes = ledger.value("SELECT count(*) FROM nodes WHERE status = 'pending'") + ledger.value(unjudged)
    return {"nodes": nodes, "facts": counts.get("pending", 0), "conflicts": counts.get("conflict", 0)}
