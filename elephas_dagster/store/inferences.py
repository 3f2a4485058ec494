"""Inferences, and the facts that they are drawn from."""

from typing import NamedTuple

from elephas_dagster.model import validity
from elephas_dagster.model.rows import Inference
from elephas_dagster.store.ledger import Ids, Ledger, among


class Edge(NamedTuple):
    subject: str
    predicate: str
    object: str
    status: str
    event_time: str | None
    valid_from: str | None
    valid_until: str | None

    def holds(self, now: str) -> bool:
        return self.status == "confirmed" and validity.holds(self, now)


def about(ledger: Ledger, ids: Ids) -> list[Inference]:
    """List the inferences about some nodes, the surest first."""
    named = "1" if ids is None else f"EXISTS (SELECT 1 FROM json_each(about) AS it WHERE {among('it.value', ids)})"
    sql = f"SELECT * FROM inferences WHERE {named} ORDER BY tier DESC, json_extract(details, '$.rank') DESC, id"
    return ledger.rows(Inference, sql, *([] if ids is None else [ids]))


def promoted_names(ledger: Ledger, kind: str) -> dict[str, str]:
    sql = """SELECT id, name FROM clusters JOIN nodes USING (id)
             WHERE type = ? AND merged_into IS NULL AND +status = 'confirmed'"""
    return dict(ledger.execute(sql, kind))


def links(ledger: Ledger) -> list[Edge]:
    sql = """SELECT subject, predicate, object, status, event_time, valid_from, valid_until FROM facts
             WHERE +object IS NOT NULL AND status NOT IN ('merged', 'rejected')"""
    return ledger.rows(Edge, sql)


def events(ledger: Ledger) -> list[tuple[str, str, str]]:
    """List the time, id and name of each promoted event."""
    sql = """SELECT coalesce(json_extract(profile, '$.event_time'), ''), id, name FROM clusters JOIN nodes USING (id)
             WHERE type = 'Event' AND merged_into IS NULL AND +status = 'confirmed'"""
    return ledger.execute(sql).fetchall()


def actions(ledger: Ledger) -> list[tuple[str, ...]]:
    """List the time, id, skill and run of each signal of a promoted action, and the action's id and name."""
    sql = """SELECT coalesce(json_extract(profile, '$.event_time'), seen_at), signals.id, signals.skill,
                    coalesce(run_id, seen_at), clusters.id, name
             FROM clusters CROSS JOIN nodes USING (id) CROSS JOIN members ON cluster = clusters.id
             CROSS JOIN signals ON subject = candidate
             WHERE type = 'Action' AND merged_into IS NULL AND status = 'confirmed' AND counts AND predicate IS NULL"""
    return ledger.execute(sql).fetchall()


def reviewed_pairs(ledger: Ledger) -> set[tuple[str, str]]:
    return set(ledger.execute("SELECT a, b FROM reviews"))


def by_id(ledger: Ledger, key: str) -> list[Inference]:
    return ledger.rows(Inference, "SELECT * FROM inferences WHERE id = ?", key)


def adopted_and_supported(ledger: Ledger) -> list[Inference]:
    """List the adopted inferences whose nodes still stand. Other rules drew them, so we cannot draw them again."""
    fallen = """SELECT 1 FROM json_each(support) AS it JOIN nodes ON nodes.id = it.value
                WHERE status NOT IN ('confirmed', 'merged')"""
    sql = f"SELECT * FROM inferences WHERE json_extract(details, '$.adopted') AND NOT EXISTS ({fallen})"
    return ledger.rows(Inference, sql)
