"""What the console asks of the ledger: a node's surroundings, and what a run added."""

from collections.abc import Collection
from typing import Literal

from elephas_dagster.model.conversation import CLAIM
from elephas_dagster.model.rows import Fact
from elephas_dagster.store.ledger import Ledger, among
from elephas_dagster.store.listings import Found
from elephas_dagster.store.runs import RunRow

Lesson = Literal["nodes", "facts", "merges", "inferences"]
_TOUCHING = "(subject = ?1 OR object = ?1) AND +status = 'confirmed'"
_HOLDING = "coalesce(valid_from <= ?2, 1) AND coalesce(?2 < valid_until, 1)"
_ADDED: dict[Lesson, str] = {
    "nodes": "SELECT id FROM nodes WHERE record_time = ? AND +status = 'confirmed' ORDER BY signals DESC, id",
    "facts": "SELECT id FROM facts WHERE record_time = ? AND +status = 'confirmed'",
    "merges": "SELECT DISTINCT +cluster FROM members WHERE joined_at = ? AND reason IS NOT NULL",
    "inferences": "SELECT id FROM inferences WHERE created_at = ?",
}


def turning_points(ledger: Ledger, node: str, changing: Collection[str], limit: int) -> list[Fact]:
    """Lasting facts: first those that ended or are of a `changing` predicate, and then the latest."""
    sql = f"""SELECT * FROM facts WHERE {_TOUCHING} AND event_time IS NULL AND valid_from IS NOT NULL
              AND predicate <> '{CLAIM}'
              ORDER BY subject = ?1 AND predicate IN (SELECT value FROM json_each(?2)) DESC,
                       valid_until IS NULL, valid_from DESC LIMIT ?3"""
    return ledger.rows(Fact, sql, node, changing, limit)


def occasions(ledger: Ledger, node: str, limit: int) -> list[Fact]:
    """The latest facts that happened at one time."""
    sql = f"SELECT * FROM facts WHERE {_TOUCHING} AND event_time IS NOT NULL ORDER BY event_time DESC LIMIT ?2"
    return ledger.rows(Fact, sql, node, limit)


def neighbours(ledger: Ledger, node: str, now: str, limit: int) -> list[tuple[str, str]]:
    """Each with a predicate that leads to it. Every predicate has a turn before any has a second."""
    sql = f"""SELECT other, predicate FROM (
                  SELECT iif(subject = ?1, object, subject) AS other, predicate,
                         row_number() OVER (PARTITION BY predicate ORDER BY last_seen DESC) AS turn
                  FROM facts WHERE {_TOUCHING} AND {_HOLDING} AND subject <> +object
              ) WHERE turn <= ?3 GROUP BY other ORDER BY min(turn), other LIMIT ?3"""
    return ledger.execute(sql, node, now, limit).fetchall()


def ties(ledger: Ledger, ids: Collection[str], now: str) -> list[tuple[str, str]]:
    """The pairs among these nodes that a fact joins."""
    sql = f"""SELECT DISTINCT subject, object FROM facts
              WHERE {among("subject", ids)} AND {among("+object", ids)} AND +status = 'confirmed' AND {_HOLDING}"""
    return ledger.execute(sql, ids, now).fetchall()


def ended(ledger: Ledger, node: str, now: str, limit: int, offset: int) -> tuple[list[Fact], int]:
    """Facts that held or will, but do not now. The latest come first."""
    source = f"facts WHERE {_TOUCHING} AND NOT ({_HOLDING})"
    sql = f"SELECT * FROM {source} ORDER BY valid_from DESC, id LIMIT ?3 OFFSET ?4"
    return ledger.rows(Fact, sql, node, now, limit, offset), ledger.value(f"SELECT count(*) FROM {source}", node, now)


def passes(ledger: Ledger, limit: int, offset: int) -> tuple[list[RunRow], int]:
    """The newest first, without the runs that only made a decision or only published."""
    source = """runs WHERE command LIKE 'elephas.consolidate.%' AND summary <> 'Chronicle published.'
                OR command IN ('elephas.run', 'elephas.backfill', 'elephas.ingest.journals', 'elephas.rebuild')"""
    sql = f"SELECT {', '.join(RunRow._fields)} FROM {source} ORDER BY n DESC LIMIT ? OFFSET ?"
    return ledger.rows(RunRow, sql, limit, offset), ledger.value(f"SELECT count(*) FROM {source}")


def run_by_id(ledger: Ledger, run: str) -> RunRow | None:
    return next(iter(ledger.rows(RunRow, f"SELECT {', '.join(RunRow._fields)} FROM runs WHERE id = ?", run)), None)


def added(ledger: Ledger, lesson: Lesson, at: str, limit: int, offset: int = 0) -> list[str]:
    """Of what the run that began `at` added, that which still stands."""
    return ledger.column(f"{_ADDED[lesson]} LIMIT ? OFFSET ?", at, limit, offset)


def all_added(ledger: Ledger, lesson: Lesson, at: str, limit: int, offset: int) -> Found:
    return Found(added(ledger, lesson, at, limit, offset), ledger.value(f"SELECT count(*) FROM ({_ADDED[lesson]})", at))
