"""Shows frames as small tables in the UI. Their cells hold users' text, which must stay text."""

import re
from collections.abc import Iterable

import dagster as dg
import pandas as pd

ROWS = 20
WIDTH = 120
# The columns that cannot hold a name.
_NAMELESS = (
    "id fact_id merged_into type kind check skill confidence signals files items bytes table rows change".split()
)


def frame(records: Iterable[object]) -> pd.DataFrame:
    """Make a frame of dicts, named tuples or dataclasses. A whole number stays one, even beside an empty cell."""
    return pd.DataFrame(list(records), dtype=object)


def tables(*, discreet: bool, **frames: pd.DataFrame) -> dict[str, dg.MarkdownMetadataValue]:
    """Make metadata of the frames that have rows. If `discreet`, leave out the columns that may hold names."""
    if discreet:
        frames = {name: rows.loc[:, rows.columns.isin(_NAMELESS)] for name, rows in frames.items()}
    return {name: table(rows) for name, rows in frames.items() if not rows.empty}


def table(rows: pd.DataFrame) -> dg.MarkdownMetadataValue:
    """Render a frame's first rows. `to_markdown` would let a cell become a link or an image."""
    cells = [[_cell(value) for value in row] for row in rows.head(ROWS).itertuples(index=False)]
    lines = [list(rows.columns), ["---"] * len(rows.columns), *cells]
    more = f"\n\nand {len(rows) - ROWS} more" if len(rows) > ROWS else ""
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(line)} |" for line in lines) + more)


def _cell(value: object) -> str:
    is_empty = pd.api.types.is_scalar(value) and pd.isna(value)
    text = "" if is_empty else " ".join(str(value).split())
    text = text if len(text) <= WIDTH else text[: WIDTH - 1] + "…"
    # Backslashes would not stop an address from becoming a link. Inside a code span only a bar is special.
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    escaped = re.sub(r"(\\*)\|", r"\1\1\\|", text)
    return f"{fence} {escaped} {fence}" if text else ""
