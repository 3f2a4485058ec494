"""Chronicle in formats that other tools read."""

from dataclasses import dataclass
from typing import Literal

from elephas_dagster.api.backups import Place, outside, stamped
from elephas_dagster.common.paths import Root, free_name
from elephas_dagster.errors import ElephasError
from elephas_dagster.pipeline.reading import reading
from elephas_dagster.store import copies

Format = Literal["jsonl", "parquet", "graphml"]


@dataclass(frozen=True)
class Export:
    folder: str
    files: list[str]
    rows: dict[str, int]


def export(root: Root, folder: Place | None = None, format: Format = "jsonl") -> Export:
    """Write every table as of one moment, while passes go on. The default is a dated folder in `<root>/exports`."""
    from elephas_dagster.graph import export as exporter

    if format not in exporter.FORMATS:
        raise ElephasError(f"{format!r} is not a format. Choose from {', '.join(exporter.FORMATS)}.")
    with reading(root) as reader:
        place = outside(root, folder) if folder else free_name(root.path / "exports", stamped("chronicle"))
        place.mkdir(0o700, parents=True, exist_ok=True)
        # Noted first, so that an erasure can name even one that was cut short.
        if not root.is_read_only:
            copies.note(root, place)
        rows = exporter.write(reader.ledger, place, format)
    return Export(str(place), sorted(set(map(str, exporter.paths(place, format).values()))), rows)
