"""What a process keeps in memory between questions, brought up to date from the ledger at each."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from elephas_dagster.retrieval import vectors
from elephas_dagster.retrieval.embedder import Vectors, unpacked
from elephas_dagster.retrieval.event_index import Index
from elephas_dagster.store import events
from elephas_dagster.store.ledger import Ledger


@dataclass
class _Held:
    lock: threading.Lock = field(default_factory=threading.Lock)
    version: object = None
    embedded: int = 0
    index: Index = field(default_factory=Index)
    names: tuple[list[str], Vectors] | None = None


@lru_cache(16)
def _held(ledger: Path, anima: str | None) -> _Held:
    return _Held()


@contextmanager
def of_events(ledger: Ledger, anima: str) -> Iterator[Index]:
    """Lend the index of an anima's events to one thread at a time."""
    held = _held(ledger.path, anima)
    with held.lock:
        version, embedded = ledger.get("search_epoch"), ledger.get("embedded", 0)
        last = held.index.rows[-1].id if held.index.rows else None
        # An erasure, another model or a restore takes away what it holds.
        if version != held.version or embedded < held.embedded or (last and not events.exists(ledger, last)):
            held.version, held.embedded, held.index, last = version, 0, Index(), None
        if rows := events.indexed(ledger, anima, last):
            held.index.add(rows)
        if found := events.vectors(ledger, anima, held.embedded):
            held.index.add_vectors(list(found), unpacked(list(found.values())))
        held.embedded = embedded
        yield held.index


def of_names(ledger: Ledger) -> tuple[list[str], Vectors] | None:
    held = _held(ledger.path, None)
    with held.lock:
        if (version := (ledger.get("search_epoch"), vectors.last_name(ledger))) != held.version:
            found = vectors.of_names(ledger)
            held.version, held.names = version, (list(found), unpacked(list(found.values()))) if found else None
        return held.names
