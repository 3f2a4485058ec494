"""Captured events: the files in which they wait, and their rows."""

import os
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import astuple

from elephas_dagster.common.paths import Root, write_whole
from elephas_dagster.common.text import digest, new_id
from elephas_dagster.language import words
from elephas_dagster.model.conversation import Event, Indexed
from elephas_dagster.store.ledger import Ledger, among, encode

_COLUMNS = ", ".join(Event.__struct_fields__)


def drop(root: Root, anima: str, content: bytes) -> None:
    """Write an event to a file of its own, so that writers share nothing and none waits."""
    if not root.events.is_dir():
        root.create()
    write_whole(root.events / f"{time.time_ns()}-{os.urandom(4).hex()}.{digest(anima)}.json", content)


def waiting(root: Root, anima: str | None = None) -> list[Path]:
    """List the files of the events that wait, in the order in which they came."""
    ending = ".json" if anima is None else f".{digest(anima)}.json"
    with suppress(FileNotFoundError):
        return [root.events / it for it in sorted(os.listdir(root.events)) if it.endswith(ending) and it[0] != "."]
    return []


def add(ledger: Ledger, found: Iterable[tuple[str, str, Event]]) -> int:
    """Store events, each with its conversation id and search terms, and return how many were new."""
    marks = ", ".join("?" * len(Event.__struct_fields__))
    rows = [(conversation, terms, *astuple(it)[:-1], encode(it.meta)) for conversation, terms, it in found]
    return ledger.many(f"INSERT OR IGNORE INTO events (conversation, terms, {_COLUMNS}) VALUES (?, ?, {marks})", rows)


def _event(*row: Any) -> Event:
    fields = dict(zip(Event.__struct_fields__, row, strict=True))
    return msgspec.convert(fields | {"meta": msgspec.json.decode(fields["meta"])}, Event)


def _where(ledger: Ledger, condition: str, *parameters: object) -> list[Event]:
    return ledger.rows(_event, f"SELECT {_COLUMNS} FROM events WHERE {condition}", *parameters)


def by_id(ledger: Ledger, anima: str, ids: Collection[str]) -> dict[str, Event]:
    return {it.id: it for it in _where(ledger, f"{among('id', ids)} AND +anima_id = ?2", ids, anima)}


def exists(ledger: Ledger, key: str) -> bool:
    return bool(ledger.value("SELECT 1 FROM events WHERE id = ?", key))


def latest(ledger: Ledger, anima: str, limit: int) -> list[Event]:
    return _where(ledger, "anima_id = ? ORDER BY n DESC LIMIT ?", anima, limit)


def newest(ledger: Ledger) -> int:
    return int(ledger.value("SELECT coalesce(max(n), 0) FROM events"))


def between(ledger: Ledger, after: int, last: int) -> list[Event]:
    return _where(ledger, "n > ? AND n <= ? ORDER BY n", after, last)


def conversations_after(ledger: Ledger, n: int) -> list[str]:
    return ledger.column("SELECT DISTINCT conversation FROM events WHERE n > ?", n)


def of_conversation(ledger: Ledger, conversation: str) -> list[Event]:
    return _where(ledger, "conversation = ? ORDER BY occurred_at, n", conversation)


def indexed(ledger: Ledger, anima: str, after: str | None) -> list[Indexed]:
    """List those that came after the event of an id."""
    sql = """SELECT id, conversation, author, occurred_at, terms, instr(content, '?') > 0 FROM events
             WHERE anima_id = ? AND n > coalesce((SELECT n FROM events WHERE id = ?), 0) ORDER BY n"""
    return ledger.rows(Indexed, sql, anima, after)


def vectors(ledger: Ledger, anima: str, after: int) -> dict[str, bytes]:
    sql = "SELECT id, vector FROM events CROSS JOIN embeddings USING (id) WHERE anima_id = ? AND n > ?"
    return dict(ledger.execute(sql, anima, after))


def rewrite(ledger: Ledger, terms: str, event: Event) -> None:
    sql = "UPDATE events SET terms = ?, anima_id = ?, session_id = ?, role = ?, content = ?, meta = ? WHERE id = ?"
    ledger.execute(
        sql, terms, event.anima_id, event.session_id, event.role, event.content, encode(event.meta), event.id
    )


def forget(ledger: Ledger, gone: Collection[str], changed: Collection[str]) -> None:
    """Remove events, and what was made from any event. The stages make again what the others still give."""
    ledger.execute(f"DELETE FROM events WHERE {among('id', gone)}", gone)
    left = "SELECT id FROM events UNION ALL SELECT id FROM claims"
    ledger.execute(f"DELETE FROM embeddings WHERE {among('id', changed)} OR id NOT IN ({left})", changed)
    for table in ("memories", "knowledge", "profile"):
        ledger.execute(f"DELETE FROM {table}")
    for cursor in ("summarised", "learned", "stated"):
        ledger.set(cursor, 0)


def start_over(ledger: Ledger) -> None:
    """Look again for what has no vector, and tell readers to drop what they hold."""
    ledger.execute("DELETE FROM fact_embeddings")
    ledger.set("embedded", 0)
    ledger.set("names_left", 0)
    ledger.set("search_epoch", new_id("epoch"))


LONGEST_READ = 20_000  # of one event, in characters


def terms_of(event: Event) -> str:
    return " ".join(words.index_terms(event.content[:LONGEST_READ]))
