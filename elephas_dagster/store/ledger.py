"""The SQLite file that holds the working state."""

import os
import sqlite3
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import starmap
from operator import itemgetter
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
from msgspec.structs import astuple

from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root, private
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.decisions import of_any_format

T = TypeVar("T")
Ids = Collection[str] | None  # None stands for all of them
EVERYTHING = "*"


def encode(value: object) -> str:
    return msgspec.json.encode(value).decode()


def among(column: str, ids: Collection[str | int] | None) -> str:
    """Make a condition on the parameter ?1, which holds `ids`."""
    return "?1 IS NULL" if ids is None else f"{column} IN (SELECT value FROM json_each(?1))"


def _connect(uri: str) -> sqlite3.Connection:
    connection = sqlite3.connect(uri, uri=True, timeout=30, isolation_level=None, check_same_thread=False)
    # For store/format_2.sql.
    connection.create_function("todays_decision", 1, lambda body: encode(of_any_format(body)))
    return connection


def read_only_uri(path: Path) -> str:
    """Give the address of a database on a disk that cannot be written."""
    # SQLite would have to create the log's index, unless it is told that nobody writes.
    return f"{path.as_uri()}?{'mode=ro' if Path(f'{path}-wal').exists() else 'immutable=1'}"


def _without_writing(path: Path, newest: int) -> sqlite3.Connection:
    """Open a ledger on a disk that cannot be written. One of an older format is copied, to be lifted there."""
    connection = _connect(read_only_uri(path))
    if connection.execute("PRAGMA user_version").fetchone()[0] >= newest:
        return connection
    with closing(connection):
        connection.backup(copy := _connect(""))
    return copy


class Ledger:
    SCHEMA = Path(__file__).with_name("schema.sql")
    # Each script lifts a ledger by one format version. The schema always describes the newest.
    MIGRATIONS: tuple[Path, ...] = (Path(__file__).with_name("format_2.sql"),)

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        self.path = path
        # SQLite gives its side files the permissions of this one. Opening a file that is in use
        # and closing it again would drop this process's locks on it.
        if not read_only and not path.exists():
            os.close(private(str(path), os.O_CREAT))
        self.connection = (
            _without_writing(path, 1 + len(self.MIGRATIONS)) if read_only else _connect(path.absolute().as_uri())
        )
        try:
            self._upgrade()
            self.connection.executescript("PRAGMA cache_size = -200000; PRAGMA journal_size_limit = 16000000")
        except BaseException:
            self.connection.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.connection.close()

    def _upgrade(self) -> None:
        newest = 1 + len(self.MIGRATIONS)
        if self.value("PRAGMA user_version") == newest:
            return
        if not self.value("PRAGMA user_version"):
            self.connection.executescript("PRAGMA page_size = 16384; PRAGMA journal_mode = WAL")
        with self.transaction():
            version = self.value("PRAGMA user_version")
            if version > newest:
                raise ElephasError(
                    f"{self.path} has format {version}, and this Elephas reads up to {newest}. Run `elephas update`."
                )
            scripts = self.MIGRATIONS[version - 1 :] if version else [self.SCHEMA]
            statement = ""
            # executescript would commit, and a half-done upgrade must leave no trace.
            for line in "\n".join(map(Path.read_text, scripts)).splitlines(keepends=True):
                if sqlite3.complete_statement(statement := statement + line):
                    self.execute(statement)
                    statement = ""
            if not version:
                self.set("ledger_id", uuid.uuid4().hex)
                self.set("created_at", clock.now())
            self.execute(f"PRAGMA user_version = {newest}")

    @contextmanager
    def transaction(self, mode: str = "IMMEDIATE") -> Iterator[None]:
        """Commit all or nothing. DEFERRED gives a reader one snapshot."""
        self.execute(f"BEGIN {mode}")
        with self.connection:
            yield

    def execute(self, sql: str, *parameters: Any) -> sqlite3.Cursor:
        """Run a statement. A collection is bound as a JSON array."""
        bound = [p if p is None or isinstance(p, str | int | float | bytes) else encode(list(p)) for p in parameters]
        return self.connection.execute(sql, bound)

    def many(self, sql: str, rows: Iterable[Sequence[Any]]) -> int:
        return self.connection.executemany(sql, rows).rowcount

    def value(self, sql: str, *parameters: Any) -> Any:
        return next(iter(self.execute(sql, *parameters).fetchone() or ()), None)

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        return [value for (value,) in self.execute(sql, *parameters)]

    def rows(self, row: Callable[..., T], sql: str, *parameters: Any) -> list[T]:
        return list(starmap(row, self.execute(sql, *parameters)))

    def fault(self) -> str | None:
        """Find the first damage that a read of the whole file finds."""
        found = str(self.value("PRAGMA integrity_check(1)"))
        return None if found == "ok" else " ".join(found.split())

    def compact(self) -> None:
        """Write the file anew, since deleted rows stay in free pages and in the log until then."""
        self.execute("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):
            raise ElephasError(
                f"A reader is holding {self.path} open, so what was deleted is not gone yet. Run `elephas init`."
            )

    def count(self, table: str) -> int:
        return int(self.value(f"SELECT count(*) FROM {table}"))

    def put(self, table: str, rows: Sequence[msgspec.Struct]) -> None:
        """Insert or replace rows that Chronicle shows."""
        if rows:
            marks = ", ".join("?" * len(rows[0].__struct_fields__))
            self.many(f"REPLACE INTO {table} VALUES ({marks})", sorted(map(astuple, rows), key=itemgetter(0)))
            self.touch()

    def delete(self, table: str, column: str, ids: Collection[str | int] | None) -> None:
        if self.execute(f"DELETE FROM {table} WHERE {among(column, ids)}", ids).rowcount:
            self.touch()

    def get(self, key: str, default: Any = None) -> Any:
        value = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if value is None else value

    def set(self, key: str, value: str | int | None) -> None:
        self.execute("REPLACE INTO meta VALUES (?, ?)", key, value)

    def changed(self, key: str, value: str | int) -> bool:
        """Store a value, and say whether it differs from the one before."""
        if differs := self.get(key) != value:
            self.set(key, value)
        return bool(differs)

    def touch(self) -> None:
        """Note that Chronicle is out of date."""
        self.set("revision", self.get("revision", 0) + 1)

    def mark(self, stage: str, ids: Ids) -> None:
        """Leave work for a stage."""
        marked = [EVERYTHING] if ids is None else sorted(ids)
        self.execute("INSERT OR IGNORE INTO todo SELECT ?, value FROM json_each(?)", stage, marked)

    def mark_everything(self) -> None:
        """Have the stages derive all again from the signals."""
        for stage in ("candidates", "identity", "nodes"):
            self.mark(stage, None)

    def take(self, stage: str) -> frozenset[str] | None:
        """Take the work left for a stage. It stays there unless the transaction commits."""
        ids = frozenset(self.column("DELETE FROM todo WHERE stage = ? RETURNING id", stage))
        return None if EVERYTHING in ids else ids


@contextmanager
def explained(root: Root) -> Iterator[None]:
    """Turn the failures of the disk into refusals that say where and why."""
    try:
        yield
    except OSError as error:
        raise ElephasError(f"{error.filename or root.home}: {error.strerror or error}.") from error
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorname", "")
        if code.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            advice = "Restore a backup, or move the file away and run `elephas init` to recover from the graph."
            raise ElephasError(f"{root.ledger} is damaged: {error}. {advice}") from error
        if code.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_BUSY")):
            raise ElephasError(f"{root.ledger}: {error}. Nothing is lost; run again once that is mended.") from error
        raise
