"""Chronicle's rows as JSON Lines, Parquet or GraphML."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO
from urllib.parse import quote
from xml.sax.saxutils import escape

import msgspec

from elephas_dagster.common.paths import new_file
from elephas_dagster.graph import projection
from elephas_dagster.graph import schema as graph
from elephas_dagster.graph.projection import Row
from elephas_dagster.store.ledger import Ledger

_ENDS = ["from_table", "to_table", "from_id", "to_id"]
COLUMNS = {table: columns.split() for table, columns in graph.NODE_TABLES.items() if table != "Lasting"} | {
    table: _ENDS + columns.split() for table, (_, columns) in graph.EDGE_TABLES.items()
}
# JSON allows these in a string, but some readers end a line at them.
_LINE_ENDS = {character.encode(): b"\\u%04x" % ord(character) for character in "\x85\u2028\u2029"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")

Sink = Callable[[str, Sequence[Row]], None]  # takes a table's name and some of its rows


def paths(folder: Path, format: str) -> dict[str, Path]:
    """Name the file that each table goes to."""
    return {table: folder / f"{'chronicle' if format == 'graphml' else table}.{format}" for table in COLUMNS}


def files_in(folder: Path) -> list[Path]:
    """List the files of any export in a folder."""
    return sorted({path for format in FORMATS for path in paths(folder, format).values() if path.is_file()})


def write(ledger: Ledger, folder: Path, format: str) -> dict[str, int]:
    """Write every table, and return the number of rows in each."""
    counts, path_of = dict.fromkeys(COLUMNS, 0), paths(folder, format)
    with ExitStack() as stack:
        sinks: dict[Path, Sink] = {}
        for table, path in path_of.items():
            if path not in sinks:
                sinks[path] = stack.enter_context(FORMATS[format](stack.enter_context(new_file(path)), table))
        for table, rows, ends in projection.batches(ledger):
            remaining = ((*ends, *row) for row in rows) if ends else iter(rows)
            while table in COLUMNS and (some := list(islice(remaining, projection.ROWS_AT_ONCE))):
                sinks[path_of[table]](table, some)
                counts[table] += len(some)
    return counts


@contextmanager
def _jsonl(file: IO[bytes], table: str) -> Iterator[Sink]:
    def add(table: str, rows: Sequence[Row]) -> None:
        lines = msgspec.json.Encoder().encode_lines([dict(zip(COLUMNS[table], row, strict=True)) for row in rows])
        for character, escaped in _LINE_ENDS.items():
            lines = lines.replace(character, escaped)
        file.write(lines)

    yield add


@contextmanager
def _parquet(file: IO[bytes], table: str) -> Iterator[Sink]:
    import pyarrow
    import pyarrow.parquet

    schema = pyarrow.schema([(column, pyarrow.string()) for column in COLUMNS[table]])
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        yield lambda _, rows: writer.write_table(pyarrow.table(list(zip(*rows, strict=True)), schema=schema))


@contextmanager
def _graphml(file: IO[bytes], table: str) -> Iterator[Sink]:
    file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
    keys = {(_kind(name), key) for name, columns in COLUMNS.items() for key in ("table", *columns) if key not in _ENDS}
    for kind, key in sorted(keys):
        file.write(f'<key id="{kind}.{key}" for="{kind}" attr.name="{key}" attr.type="string"/>\n'.encode())
    file.write(b'<graph edgedefault="directed">\n')
    yield lambda table, rows: file.writelines(_element(table, row).encode() for row in rows)
    file.write(b"</graph>\n</graphml>\n")


def _kind(table: str) -> str:
    return "edge" if table in graph.EDGE_TABLES else "node"


def _element(table: str, row: Row) -> str:
    kind, values = _kind(table), dict(zip(("table", *COLUMNS[table]), (table, *row), strict=True))
    if kind == "edge":
        start, end, source, target = map(values.pop, _ENDS)
        head = f'source="{_node_id(start, source)}" target="{_node_id(end, target)}"'
    else:
        head = f'id="{_node_id(table, values["id"])}"'
    data = [f'<data key="{kind}.{key}">{_text(value)}</data>' for key, value in values.items() if value is not None]
    return f"<{kind} {head}>{''.join(data)}</{kind}>\n"


def _node_id(table: str | None, key: str | None) -> str:
    """GraphML has one space of ids, and a producer may give its signal any id at all."""
    return ("" if table in graph.KNOWLEDGE else f"{table}:") + quote(key or "", safe="")


def _text(value: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", value), {"\r": "&#13;"})


FORMATS = {"jsonl": _jsonl, "parquet": _parquet, "graphml": _graphml}
