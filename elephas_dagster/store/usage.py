"""What readers retrieved, and when. It has a file of its own, so that recording a use never needs the write lock."""

import os
import sqlite3
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import combinations
from typing import NamedTuple

from elephas_dagster.common.paths import Root, private
from elephas_dagster.store.ledger import encode

MOST_BONDED = 5
HOURS_KEPT = 16
# `other` is empty for the use of one thing, and else names what it was retrieved with.
_SCHEMA = """PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS uses (id TEXT, other TEXT, hour TEXT, PRIMARY KEY (id, other, hour)) WITHOUT ROWID"""


class Use(NamedTuple):
    hours: int = 0  # in how many different hours it was retrieved
    last: str = ""


def hour_of(time: str) -> str:
    return f"{time[:13]}:00:00+00:00"


@contextmanager
def _opened(root: Root) -> Iterator[sqlite3.Connection]:
    if not root.usage.exists():
        os.close(private(str(root.usage), os.O_CREAT))
    with closing(sqlite3.connect(root.usage, timeout=0.25)) as connection:
        connection.executescript(f"PRAGMA synchronous = NORMAL; {_SCHEMA}")
        with connection:
            yield connection


def record(root: Root, ids: Sequence[str], now: str) -> None:
    """Once an hour at most for each. An answer matters more than its bookkeeping, so a failure is let pass."""
    pairs = [pair for a, b in combinations(ids[:MOST_BONDED], 2) for pair in ((a, b), (b, a))]
    rows = [(*pair, hour_of(now)) for pair in [(key, "") for key in ids] + pairs]
    if rows and not root.is_read_only:
        with suppress(sqlite3.Error, OSError), _opened(root) as connection:
            connection.executemany("INSERT OR IGNORE INTO uses VALUES (?, ?, ?)", rows)


def uses(root: Root, ids: Collection[str], before: str) -> dict[tuple[str, str], Use]:
    """Count uses by id and companion, in the hours that began before a time."""
    sql = """SELECT id, other, count(*), max(hour) FROM uses
             WHERE id IN (SELECT value FROM json_each(?)) AND hour < ? GROUP BY id, other"""
    if ids and root.usage.exists() and not root.is_read_only:
        with suppress(sqlite3.Error), _opened(root) as connection:
            return {
                (key, other): Use(*use) for key, other, *use in connection.execute(sql, (encode(list(ids)), before))
            }
    return {}


def prune(root: Root) -> None:
    """More hours than these cannot change a tier."""
    ranked = "SELECT *, row_number() OVER (PARTITION BY id, other ORDER BY hour DESC) AS place FROM uses"
    if root.usage.exists():
        with suppress(sqlite3.Error), _opened(root) as connection:
            old = f"SELECT id, other, hour FROM ({ranked}) WHERE place > {HOURS_KEPT}"
            connection.execute(f"DELETE FROM uses WHERE (id, other, hour) IN ({old})")
