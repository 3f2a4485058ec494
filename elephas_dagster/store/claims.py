"""Claims: their wording, and what their facts and the decisions on them make of each."""

from msgspec.structs import astuple

from elephas_dagster.model.conversation import CLAIM, Claim, ClaimStatus, Lens, Wording
from elephas_dagster.store.ledger import Ledger


def add(ledger: Ledger, wording: Wording) -> None:
    ledger.execute("INSERT OR IGNORE INTO claims VALUES (?, ?, ?, ?, ?, ?, ?)", *astuple(wording))


def wording(ledger: Ledger, key: str) -> Wording | None:
    return next(iter(ledger.rows(_wording, "SELECT * FROM claims WHERE id = ?", key)), None)


def _wording(key: str, topic: str, lens: Lens, text: str, by: str, corrects: int, anima: str) -> Wording:
    return Wording(key, topic, lens, text, by, bool(corrects), anima)


def without_wording(ledger: Ledger) -> list[str]:
    """List the descriptions of the standing decisions that made a claim whose words the ledger lacks."""
    sql = f"""SELECT json_extract(body, '$.description') FROM decisions
              JOIN signals ON signals.id = json_extract(body, '$.subjects[0]')
              WHERE decisions.kind = 'assert' AND revoked_by IS NULL AND predicate = '{CLAIM}'
              AND json_extract(body, '$.target') NOT IN (SELECT id FROM claims)"""
    return ledger.column(sql)


def every(ledger: Ledger, now: str) -> list[Claim]:
    """List the claims, the newest first. One whose decision was undone is left out."""
    rows = ledger.execute(
        """SELECT claims.*, status, valid_from, valid_until FROM claims CROSS JOIN facts USING (id)
           WHERE status <> 'merged' ORDER BY claims.rowid DESC"""
    ).fetchall()
    forgotten, disputed = (_named(ledger, how) if rows else set() for how in ("forgets", "disputes"))
    found = []
    for *words, standing, start, end in rows:
        said = _wording(*words)
        status: ClaimStatus = "disputed" if said.id in disputed else "active"
        if said.id in forgotten or standing != "confirmed":
            status = "forgotten"
        elif end and end <= now:
            status = "superseded"
        found.append(Claim(said, status, start, end))
    return found


def _named(ledger: Ledger, how: str) -> set[str]:
    sql = "SELECT value FROM decisions, json_each(body, ?) WHERE kind = 'invalidate' AND revoked_by IS NULL"
    return set(ledger.column(sql, f"$.{how}"))
