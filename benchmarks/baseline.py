"""The yardstick for speed: parse each journal on one thread, and load its observations as they are into one table."""

import sys
import tempfile
from pathlib import Path

import msgspec
import pyarrow

from elephas_dagster.graph import schema


def main(root: Path) -> None:
    seen = []
    for skill in (root / "journals").iterdir():
        for path in skill.glob("*/*.json") if skill.name != "ocas-elephas" else ():
            lists = msgspec.json.decode(path.read_bytes())["decision"]["payload"].values()
            seen += [msgspec.json.encode(item).decode() for found in lists if isinstance(found, list) for item in found]
    rows = pyarrow.table({"id": list(map(str, range(len(seen)))), "item": seen})
    with tempfile.TemporaryDirectory() as folder, schema.opened(Path(folder, "graph"), read_only=False) as scratch:
        scratch.execute("CREATE NODE TABLE Seen(id STRING PRIMARY KEY, item STRING)")
        scratch.execute("COPY Seen FROM $rows", rows=rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
