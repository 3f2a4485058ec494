"""The history of runs that changed something, and the figures behind the OKRs."""

from typing import NamedTuple

from elephas_dagster.store.ledger import Ledger

_KIND = "(NOT ? OR json_extract(counters, '$.candidates_evaluated') OR json_extract(counters, '$.facts_evaluated'))"

# Counters in the order in which a summary tells them, and the words for each.
NEWS = {
    "journals_ingested": "journals read",
    "intake_consumed": "intake files read",
    "imported_parts": "changes in watched files",
    "signals_taken_back": "signals taken back",
    "events_taken_back": "events taken back",
    "events_captured": "events captured",
    "journals_failed": "journals unreadable",
    "intake_failed": "intake files unreadable",
    "items_skipped": "items skipped",
    "signals_erased": "signals erased",
    "signals_created": "new signals",
    "signals_withdrawn": "signals withdrawn",
    "times_corrected": "times in the future set back",
    "candidates_created": "new candidates",
    "identities_merged": "records merged",
    "identities_flagged": "pairs flagged for review",
    "candidates_promoted": "candidates promoted",
    "candidates_rejected": "candidates rejected",
    "candidates_archived": "candidates archived",
    "facts_promoted": "facts promoted",
    "candidates_flagged": "facts held for review",
    "inferences_generated": "new inferences",
    "inferences_withdrawn": "inferences withdrawn",
    "memories_merged": "memories merged",
    "memories_archived": "memories archived",
    "memories_lasting": "memories promoted",
}


class RunRow(NamedTuple):
    id: str
    command: str
    started_at: str
    ended_at: str
    summary: str
    counters: str
    okrs: str
    journal: str


def add(ledger: Ledger, run: RunRow) -> None:
    ledger.execute(f"INSERT INTO runs ({', '.join(run._fields)}) VALUES ({', '.join('?' * len(run))})", *run)


def recent(
    ledger: Ledger, limit: int, offset: int = 0, before: str = "~", *, consolidations: bool = False
) -> list[RunRow]:
    """List the runs, the newest first."""
    sql = f"""SELECT {", ".join(RunRow._fields)} FROM runs WHERE {_KIND} AND started_at <= ?
              ORDER BY n DESC LIMIT ? OFFSET ?"""
    return ledger.rows(RunRow, sql, consolidations, before, limit, offset)


def count(ledger: Ledger, *, consolidations: bool) -> int:
    return int(ledger.value(f"SELECT count(*) FROM runs WHERE {_KIND}", consolidations))


def promotions_standing(ledger: Ledger, first: str, last: str) -> tuple[int, int]:
    """Count the nodes and facts first promoted in a span: those that still stand, and all."""
    sql = """SELECT count(*) FILTER (WHERE status IN ('confirmed', 'merged')), count(*) FROM (
                 SELECT status, record_time FROM nodes UNION ALL SELECT status, record_time FROM facts
             ) WHERE record_time BETWEEN ? AND ?"""
    standing, promoted = ledger.execute(sql, first, last).fetchone()
    return standing, promoted


def queue_times(ledger: Ledger) -> list[str]:
    """List when each pending candidate joined the queue, the earliest first."""
    return ledger.column("SELECT queued_at FROM nodes WHERE status = 'pending' ORDER BY 1")


def count_by_status(ledger: Ledger, table: str) -> dict[str, int]:
    return dict(ledger.execute(f"SELECT status, count(*) FROM {table} GROUP BY status"))


def changed_since(ledger: Ledger, time: str) -> bool:
    """Tell whether a run changed something after a time."""
    return bool(ledger.value("SELECT started_at > ? FROM runs ORDER BY n DESC LIMIT 1", time))
