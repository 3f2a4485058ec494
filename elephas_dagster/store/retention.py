"""What the ledger knows of the files in intake/processed."""

from collections.abc import Collection

from elephas_dagster.store.files import TROUBLED
from elephas_dagster.store.ledger import Ledger, among


def processed_at(ledger: Ledger) -> dict[str, str | None]:
    """Say by path when each intake file was read. None if it waits again. Of two with one name, the later counts."""
    sql = "SELECT moved_to, read_at FROM files WHERE source_type = 'intake' AND moved_to NOT NULL ORDER BY n"
    return dict(ledger.execute(sql))


def mark_cleared(ledger: Ledger, paths: Collection[str]) -> None:
    """So that no newer reader looks for them."""
    ledger.execute(f"UPDATE files SET skipped = NULL WHERE {TROUBLED} AND {among('moved_to', paths)}", paths)
