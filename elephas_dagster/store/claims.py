"""Claims: their wording, and what their facts and the decisions on them make of each."""

from msgspec.structs import astuple

from elephas_dagster.retrieval.records import Claim, ClaimStatus, Wording
from elephas_dagster.store.ledger import Ledger


def add(ledger: Ledger, wording: Wording) -> None:
    ledger.execute("INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?, ?)", *astuple(wording))


def every(ledger: Ledger, now: str) -> list[Claim]:
    """The newest first. One whose decision was undone is left out."""
    rows = ledger.execute(
        """SELECT claims.*, status, valid_from, valid_until FROM claims CROSS JOIN facts USING (id)
           WHERE status <> 'merged' ORDER BY claims.rowid DESC"""
    ).fetchall()
    forgotten, disputed = (_named(ledger, how) if rows else set() for how in ("forgets", "disputes"))
    found = []
    for key, topic, lens, text, by, corrects, standing, start, end in rows:
        status: ClaimStatus = "disputed" if key in disputed else "active"
        if key in forgotten or standing != "confirmed":
            status = "forgotten"
        elif end and end <= now:
            status = "superseded"
        found.append(Claim(Wording(key, topic, lens, text, by, bool(corrects)), status, start, end))
    return found


def _named(ledger: Ledger, how: str) -> set[str]:
    sql = "SELECT value FROM decisions, json_each(body, ?) WHERE kind = 'invalidate' AND revoked_by IS NULL"
    return set(ledger.column(sql, f"$.details.{how}"))
