"""What the console asks of the ledger: a node's surroundings, and what a run added."""

from collections.abc import Collection
from typing import Literal

from elephas_dagster.model.rows import Fact
from elephas_dagster.store.fact_queries import FactFilter, select
from elephas_dagster.store.ledger import Ledger
from elephas_dagster.store.listings import Found
from elephas_dagster.store.runs import NEWS, RunRow

Lesson = Literal["nodes", "facts", "merges", "inferences"]
_ADDED: dict[Lesson, str] = {
    "nodes": "SELECT id FROM nodes WHERE record_time = ? AND +status = 'confirmed' ORDER BY signals DESC, id",
    "facts": "SELECT id FROM facts WHERE record_time = ? AND +status = 'confirmed'",
    "merges": "SELECT DISTINCT +cluster FROM members WHERE joined_at = ? AND reason IS NOT NULL",
    "inferences": "SELECT id FROM inferences WHERE created_at = ?",
}


def turning_points(ledger: Ledger, node: str, changing: Collection[str], limit: int) -> list[Fact]:
    """List a node's lasting facts: first those that ended or are of a `changing` predicate, and then the latest."""
    facts, parameters = select(FactFilter([node], claims=False))
    sql = f"""SELECT * FROM ({facts}) WHERE event_time IS NULL AND valid_from IS NOT NULL
              ORDER BY subject = ? AND predicate IN (SELECT value FROM json_each(?)) DESC,
                       valid_until IS NULL, valid_from DESC LIMIT ?"""
    return ledger.rows(Fact, sql, *parameters, node, changing, limit)


def occasions(ledger: Ledger, node: str, limit: int) -> list[Fact]:
    """List a node's latest facts that happened at one time."""
    facts, parameters = select(FactFilter([node]))
    sql = f"SELECT * FROM ({facts}) WHERE event_time IS NOT NULL ORDER BY event_time DESC LIMIT ?"
    return ledger.rows(Fact, sql, *parameters, limit)


def neighbours(ledger: Ledger, node: str, now: str, limit: int) -> list[tuple[str, str]]:
    """List a node's neighbours, each with a predicate that leads to it. Every predicate has a turn before any two."""
    facts, parameters = select(FactFilter([node], true_at=now))
    sql = f"""SELECT other, predicate FROM (
                  SELECT iif(subject = ?, object, subject) AS other, predicate,
                         row_number() OVER (PARTITION BY predicate ORDER BY last_seen DESC) AS turn
                  FROM ({facts}) WHERE subject <> +object
              ) WHERE turn <= ? GROUP BY other ORDER BY min(turn), other LIMIT ?"""
    return ledger.execute(sql, node, *parameters, limit, limit).fetchall()


def ties(ledger: Ledger, ids: Collection[str], now: str) -> list[tuple[str, str]]:
    """List the pairs among these nodes that a fact joins."""
    facts, parameters = select(FactFilter(ids, true_at=now, both_ends=True))
    return ledger.execute(f"SELECT DISTINCT subject, object FROM ({facts})", *parameters).fetchall()


def passes(ledger: Ledger, limit: int, offset: int) -> tuple[list[RunRow], int]:
    """List the runs, the newest first, without those that only made a decision or only published."""
    source = """runs WHERE command LIKE 'elephas.consolidate.%' AND EXISTS (
                    SELECT 1 FROM json_each(counters) WHERE key IN (SELECT value FROM json_each(?1))
                )
                OR command IN ('elephas.run', 'elephas.backfill', 'elephas.ingest.journals', 'elephas.rebuild')"""
    sql = f"SELECT {', '.join(RunRow._fields)} FROM {source} ORDER BY n DESC LIMIT ?2 OFFSET ?3"
    news = list(NEWS)
    return ledger.rows(RunRow, sql, news, limit, offset), ledger.value(f"SELECT count(*) FROM {source}", news)


def run_by_id(ledger: Ledger, run: str) -> RunRow | None:
    return next(iter(ledger.rows(RunRow, f"SELECT {', '.join(RunRow._fields)} FROM runs WHERE id = ?", run)), None)


def added(ledger: Ledger, lesson: Lesson, at: str, limit: int, offset: int = 0) -> list[str]:
    """List what the run that began `at` added, and that still stands."""
    return ledger.column(f"{_ADDED[lesson]} LIMIT ? OFFSET ?", at, limit, offset)


def all_added(ledger: Ledger, lesson: Lesson, at: str, limit: int, offset: int) -> Found:
    return Found(added(ledger, lesson, at, limit, offset), ledger.value(f"SELECT count(*) FROM ({_ADDED[lesson]})", at))
