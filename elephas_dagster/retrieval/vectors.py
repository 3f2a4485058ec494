"""The vectors of events and claims, and of the names in facts."""

from collections.abc import Iterable

from elephas_dagster.store.events import start_over
from elephas_dagster.store.ledger import Ledger


def use_model(ledger: Ledger, name: str) -> None:
    """Drop the vectors of any other model, which cannot be compared with this one's."""
    if ledger.changed("model", name):
        ledger.execute("DELETE FROM embeddings")
        ledger.set("model_failed", 0)
        start_over(ledger)


def any_private_text(ledger: Ledger) -> bool:
    return bool(ledger.value("SELECT EXISTS (SELECT 1 FROM events) OR EXISTS (SELECT 1 FROM claims)"))


def waiting(ledger: Ledger, limit: int) -> list[tuple[int, str, str]]:
    """List the number, id and text of what has no vector. Claims come first, with the number 0."""
    lacks = "NOT EXISTS (SELECT 1 FROM embeddings WHERE embeddings.id = it.id)"
    sql = f"""SELECT 0, id, topic || ': ' || text FROM claims AS it WHERE {lacks}
              UNION ALL SELECT n, id, coalesce(author || ': ', '') || content FROM events AS it WHERE n > ? AND {lacks}
              ORDER BY 1 LIMIT ?"""
    return ledger.execute(sql, ledger.get("embedded", 0), limit).fetchall()


def add(ledger: Ledger, rows: Iterable[tuple[str, bytes]]) -> None:
    ledger.many("REPLACE INTO embeddings VALUES (?, ?)", rows)


def of_claims(ledger: Ledger) -> dict[str, bytes]:
    return dict(ledger.execute("SELECT id, vector FROM claims CROSS JOIN embeddings USING (id)"))


def names_waiting(ledger: Ledger, limit: int) -> list[str]:
    """List the names that have no vector. People's have no meaning to find, and events' come last."""
    sql = """SELECT name FROM clusters JOIN nodes USING (id)
             WHERE merged_into IS NULL AND type <> 'Person' AND status = 'confirmed'
             AND name NOT IN (SELECT name FROM fact_embeddings)
             GROUP BY name ORDER BY min(type = 'Event'), sum(signals) DESC, name LIMIT ?"""
    return ledger.column(sql, limit)


def add_names(ledger: Ledger, rows: Iterable[tuple[str, bytes]]) -> None:
    ledger.many("INSERT OR IGNORE INTO fact_embeddings (name, vector) VALUES (?, ?)", rows)


def last_name(ledger: Ledger) -> str | None:
    return next(iter(ledger.column("SELECT n || name FROM fact_embeddings ORDER BY n DESC LIMIT 1")), None)


def of_names(ledger: Ledger) -> dict[str, bytes]:
    return dict(ledger.execute("SELECT name, vector FROM fact_embeddings"))
