"""Small tables for the UI. Their cells hold users' text, which must stay text."""

import re
from collections.abc import Mapping, Sequence

import dagster as dg

from elephas_dagster.store.context import Run

ROWS = 20
WIDTH = 120
_NAMELESS = (
    "id fact_id merged_into type kind check skill confidence signals files items bytes table rows change".split()
)


def tables(run: Run, **named: Sequence[Mapping[str, object]]) -> dict[str, dg.MarkdownMetadataValue]:
    """Metadata for rows that may hold names. A discreet run gives only the columns that cannot."""
    shown = {
        name: [{key: it for key, it in row.items() if key in _NAMELESS or not run.discreet} for row in rows]
        for name, rows in named.items()
    }
    return {name: table(rows) for name, rows in shown.items() if rows and rows[0]}


def table(rows: Sequence[Mapping[str, object]]) -> dg.MarkdownMetadataValue:
    columns = list(rows[0])
    lines = [columns, ["---"] * len(columns), *[[_cell(row[name]) for name in columns] for row in rows[:ROWS]]]
    more = f"\n\nand {len(rows) - ROWS} more" if len(rows) > ROWS else ""
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines) + more)


def _cell(value: object) -> str:
    text = " ".join(str("" if value is None else value).split())
    text = text if len(text) <= WIDTH else text[: WIDTH - 1] + "…"
    # Backslashes would not stop an address from becoming a link. Inside a code span only a bar is special.
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    escaped = re.sub(r"(\\*)\|", r"\1\1\\|", text)
    return f"{fence} {escaped} {fence}" if text else ""
