"""Samples of the ledger's tables, for Dagster's previews."""

from collections.abc import Mapping
from typing import Any

from elephas_dagster.model.ontology import TIERS, Json
from elephas_dagster.store import inferences
from elephas_dagster.store.ledger import Ledger, encode


def standing_inferences(ledger: Ledger) -> list[Json]:
    """List the inferences that stand, the surest first."""
    return [
        {"id": row.id, "type": row.type, "confidence": TIERS[row.tier], "description": row.description}
        for row in inferences.about(ledger, None)
    ]


def newest_journals(ledger: Ledger, wanted: Mapping[str, int]) -> list[Json]:
    """List the journals of each day that changed last, as many as are wanted of that day."""
    source = "SELECT day, modified_ns AS recency, folder || '/' || name AS file, size AS bytes FROM files"
    return _newest(ledger, f"{source} WHERE source_type = 'journal'", ("day", "file", "bytes"), wanted)


def newest_signals(ledger: Ledger, wanted: Mapping[str, int]) -> list[Json]:
    """List the newest signals from each day's files, as many as are wanted of that day."""
    source = """SELECT files.day, signals.n AS recency, id, signals.skill, kind, substr(payload, 1, 200) AS payload
                FROM files CROSS JOIN signals ON file = files.n"""
    return _newest(ledger, source, ("day", "id", "skill", "kind", "payload"), wanted)


def _newest(ledger: Ledger, source: str, columns: tuple[str, ...], wanted: Mapping[str, int]) -> list[dict[str, Any]]:
    if not wanted:
        return []
    sql = f"""SELECT {", ".join(columns)} FROM (
                  SELECT *, row_number() OVER (PARTITION BY day ORDER BY recency DESC) AS place FROM ({source})
                  WHERE day IN (SELECT key FROM json_each(?1))
              ) WHERE place <= json_extract(?1, '$."' || day || '"')"""
    return [dict(zip(columns, row, strict=True)) for row in ledger.execute(sql, encode(wanted))]
