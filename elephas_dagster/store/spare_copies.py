"""Private copies of what no input file holds: events, and decisions with the claims and assertions that they made.

Each is a JSON Lines file that grows with the ledger. The ledger notes their sizes, so a ledger that was lost,
emptied or put back shows as out of step with them.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from elephas_dagster.common.paths import Root, append_lines, write_whole
from elephas_dagster.model.conversation import Wording
from elephas_dagster.model.ontology import Signal
from elephas_dagster.model.rows import Decision
from elephas_dagster.store import claims, decisions, events, signals
from elephas_dagster.store.ledger import Ledger

T = TypeVar("T")
_lines = msgspec.json.Encoder().encode_lines


class KeptDecision(Struct, omit_defaults=True):
    """A decision as it stood when the line was written. A later line for the same one replaces it."""

    decision: Decision
    signal: Signal | None = None
    records: dict[str, str] = {}
    claim: Wording | None = None


def events_file(root: Root) -> Path:
    return root.spare / "events.jsonl"


def decisions_file(root: Root) -> Path:
    return root.spare / "decisions.jsonl"


def is_in_step(root: Root, ledger: Ledger) -> bool:
    return all(
        ledger.get(_size_key(path), 0) == (path.stat().st_size if path.exists() else 0)
        for path in (events_file(root), decisions_file(root))
    )


def put_out_of_step(root: Root, ledger: Ledger) -> None:
    ledger.set(_size_key(events_file(root)), -1)


def update(root: Root, ledger: Ledger) -> None:
    """Add what the ledger has gained."""
    for path, lines in _news(root, ledger, ledger.get("spared_events", 0), decisions.unspared(ledger)):
        if lines:
            _note(root, ledger, path, ledger.get(_size_key(path), 0) + append_lines(path, lines))


def rewrite(root: Root, ledger: Ledger) -> None:
    """Write both files anew from the ledger."""
    for path, lines in _news(root, ledger, 0, decisions.recent(ledger)[::-1]):
        write_whole(path, lines)
        _note(root, ledger, path, len(lines))


def read(path: Path, kind: type[T], damaged: list[str]) -> Iterator[T]:
    """The lines of a file. The place of each that cannot be read is added to `damaged`."""
    if not path.exists():
        return
    decode = msgspec.json.Decoder(kind).decode
    with open(path, "rb") as file:
        for number, line in enumerate(file, 1):
            try:
                yield decode(line)
            except ValueError:
                damaged.append(f"line {number} of {path}")


def _news(root: Root, ledger: Ledger, after: int, made: list[Decision]) -> Iterator[tuple[Path, bytes]]:
    yield events_file(root), _lines(events.between(ledger, after, events.newest(ledger)))
    yield decisions_file(root), _lines([_kept(ledger, decision) for decision in made])


def _kept(ledger: Ledger, decision: Decision) -> KeptDecision:
    for signal, _ in signals.sourced(ledger, decision.subjects) if decision.kind == "assert" else ():
        records = signals.records(ledger, [signal.subject, signal.object or ""])
        return KeptDecision(decision, signal, records, claims.wording(ledger, decision.target))
    return KeptDecision(decision)


def _note(root: Root, ledger: Ledger, path: Path, size: int) -> None:
    with ledger.transaction():
        ledger.set(_size_key(path), size)
        if path == events_file(root):
            ledger.set("spared_events", events.newest(ledger))
        else:
            decisions.mark_spared(ledger)


def _size_key(path: Path) -> str:
    return f"size of spare {path.stem}"
