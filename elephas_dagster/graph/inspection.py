"""Looks into a graph file that we may not have built, in a process of its own, since a damaged one can crash it."""

import fcntl
import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from elephas_dagster.common.paths import private, sync
from elephas_dagster.common.workers import Worker, WorkerDiedError
from elephas_dagster.errors import ElephasError
from elephas_dagster.graph import publisher, schema
from elephas_dagster.model.ontology import Json

T = TypeVar("T")
SECONDS = 1800
Tables = dict[str, list[Json]]  # an edge has the ids of its ends under `from` and `to`


class UnopenableError(Exception):
    """The message is the cause."""


class Contents(NamedTuple):
    builder: str | None  # the id of the ledger that it was built from
    tables: Tables


@contextmanager
def held(path: Path) -> Iterator[Callable[[Path], Path]]:
    """Keep writers out of a graph. Yields a function that copies it, with its side files, into a folder."""
    with open(path, "rb") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError:
            raise ElephasError(
                f"{path} is in use by a writer, so it is left untouched. Stop that program and run this again. "
                "If it is the original Elephas, remove its cron jobs: elephas:ingest, elephas:deep and elephas:update."
            ) from None

        def copy(folder: Path) -> Path:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(0o700)
            # Through the same descriptor, because closing any other would drop the lock.
            file.seek(0)
            with open(folder / path.name, "wb", opener=private) as target:
                shutil.copyfileobj(file, target, 1 << 20)
            for side in filter(Path.is_file, schema.side_files(path)):
                Path(shutil.copyfile(side, folder / side.name)).chmod(0o600)
            for written in (*folder.iterdir(), folder):
                sync(written)
            return folder / path.name

        yield copy


def contents(copy: Path, unless_built_by: str) -> Contents:
    """Opens it for writing, which replays a leftover log, so it must be a copy."""
    return _apart(_contents, copy, unless_built_by)


def fault(path: Path, counts: dict[str, int]) -> str | None:
    """Say what is wrong with a graph that should have these rows."""
    try:
        return _apart(_fault, path, counts)
    except UnopenableError as cause:
        return str(cause)


def _apart(function: Callable[..., T], *arguments: Any) -> T:
    try:
        with Worker() as worker:
            return worker.call(function, *arguments, seconds=SECONDS)
    except (RuntimeError, ValueError, IndexError, MemoryError, TimeoutError, WorkerDiedError) as error:
        raise UnopenableError(" ".join(str(error).split()).rstrip(".") or "reading it does not end") from None


def _contents(path: Path, unless_built_by: str) -> Contents:
    with schema.opened(path, read_only=False) as found:
        kinds = dict(found.rows("CALL show_tables() RETURN name, type"))
        build = found.rows("MATCH (n:Lasting {id: 'build'}) RETURN n.body") if "Lasting" in kinds else []
        builder = json.loads(build[0][0])["ledger_id"] if build else None
        if builder == unless_built_by:
            return Contents(builder, {})
        tables = {}
        for table, kind in kinds.items():
            match = (
                f"MATCH (x:`{table}`) RETURN x"
                if kind == "NODE"
                else f"MATCH (a)-[x:`{table}`]->(b) RETURN x, a.id, b.id"
            )
            tables[table] = [
                {
                    key: value if isinstance(value, str) else json.dumps(value, default=str).strip(chr(34))
                    for key, value in row.items()
                    if value is not None and not key.startswith("_")
                }
                | dict(zip(("from", "to"), ends, strict=False))
                for row, *ends in found.rows(match)
            ]
        return Contents(builder, tables)


def _fault(path: Path, counts: dict[str, int]) -> str | None:
    with schema.opened(path) as chronicle:
        # Counting alone would not touch the columns.
        for table, columns in schema.NODE_TABLES.items():
            sizes = ", ".join(f"sum(size(n.`{column}`))" for column in columns.split())
            chronicle.rows(f"MATCH (n:{table}) RETURN {sizes}")
    return next(iter(publisher.mismatches(path, counts)), None)
