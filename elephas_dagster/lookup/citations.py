"""Resolves the sources of assertions, and tells when they have changed."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from elephas_dagster.lookup.sources import BEARS, Resolved, Source, content_hash
from elephas_dagster.model.rows import Fact
from elephas_dagster.store import events, facts, signals
from elephas_dagster.store.reader import Reader

LARGEST_SOURCE = 64 << 20


@dataclass(frozen=True)
class Citation:
    """A `dangling` source did not resolve even when it was cited, which only a backfill allows."""

    ref: str
    state: Literal["ok", "changed", "vanished", "dangling"]
    bears: int


@dataclass(frozen=True)
class Backing:
    """The sources behind a fact. It is stale if nothing is behind it but assertions whose sources changed."""

    citations: list[Citation]
    stale: bool
    observed: bool


def resolve(reader: Reader, text: str, folder: Path) -> Resolved | None:
    source = Source.parse(text)
    if source.kind in ("signal", "memory", "episodic") and (held := _held(reader, source)):
        return held
    names = {"signal": [], "daily_log": [source.ref, f"memory/{source.ref}.md", f"{source.ref}.md"]}
    for name in names.get(source.kind, [source.ref]):
        try:
            path = (folder / name).resolve()
            if path.is_relative_to(folder.resolve()) and path.is_file() and path.stat().st_size <= LARGEST_SOURCE:
                digest = content_hash(path.read_bytes(), source.locator)
                return Resolved(digest, BEARS[source.kind]) if digest else None
        except (OSError, ValueError, RuntimeError):
            continue
    return None


def _held(reader: Reader, source: Source) -> Resolved | None:
    """Resolve a source in the ledger. What that holds never changes, so its id serves as its hash."""
    for signal, _ in signals.sourced(reader.ledger, [source.ref]):
        return Resolved(signal.id, min(signal.confidence, BEARS[source.kind]))
    if source.kind != "signal" and (fact := facts.by_id(reader.ledger, [source.ref]).get(source.ref)):
        return Resolved(source.ref, min(fact.tier, BEARS[source.kind]))
    # Only that the event is there is told, so citing one shows nothing of it to another anima.
    if source.kind != "signal" and events.exists(reader.ledger, source.ref):
        return Resolved(source.ref, BEARS[source.kind])
    return None


def backings(reader: Reader, rows: Iterable[Fact]) -> dict[str, Backing]:
    """Return the backing of each fact that has an assertion among its evidence."""
    asserted = {fact.id: json.loads(fact.evidence) for fact in rows if fact.asserted}
    cited: dict[str, list[Citation]] = {}
    for signal, _ in signals.sourced(reader.ledger, [key for keys in asserted.values() for key in keys]):
        if signal.kind == "assertion":
            payload = json.loads(signal.payload)
            folder = reader.source_root or Path(payload.get("source_root", reader.root.path))
            cited[signal.id] = [_citation(reader, it["ref"], it["hash"], folder) for it in payload.get("sources", ())]
    found = {}
    for fact, evidence in asserted.items():
        each = [cited[key] for key in evidence if key in cited]
        fresh = [it for it in each if all(source.state in ("ok", "dangling") for source in it)]
        observed = len(each) < len(evidence)
        citations = list(dict.fromkeys(source for it in fresh or each for source in it))
        found[fact] = Backing(citations, not fresh and not observed, observed)
    return found


def _moved_places(root: Path, folder: Path) -> list[Path]:
    """List where a folder would lie if it had been moved with the root, or with the folder that holds the root."""
    tails = [folder.parts[start:] for start in range(len(folder.parts), 0, -1)]
    return [base.joinpath(*tail) for base in (root, root.parent) for tail in tails]


def _citation(reader: Reader, ref: str, kept_hash: str | None, folder: Path) -> Citation:
    found = resolve(reader, ref, folder)
    if not found and kept_hash and not reader.source_root:
        moved = filter(None, (resolve(reader, ref, place) for place in _moved_places(reader.root.path, folder)))
        found = next((it for it in moved if it.hash == kept_hash), None)
    if not found:
        return Citation(ref, "vanished" if kept_hash else "dangling", 0)
    return Citation(ref, "ok" if kept_hash in (None, found.hash) else "changed", found.bears)
