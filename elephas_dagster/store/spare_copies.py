"""Private copies of what no input file holds: events, and decisions with the claims and assertions that they made.

Each is a JSON Lines file that grows with the ledger. The ledger notes their sizes, so a ledger that was lost,
emptied or put back shows as out of step with them. A later line for a decision replaces an earlier one.
"""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from elephas_dagster.common.paths import Root, append_lines, write_whole
from elephas_dagster.model.decisions import Assertion, Decision, Statement
from elephas_dagster.store import claims, decisions, events, signals
from elephas_dagster.store.ledger import Ledger

T = TypeVar("T")
_lines = msgspec.json.Encoder().encode_lines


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


def read(path: Path, decode: Callable[[bytes], T], damaged: list[str]) -> Iterator[T]:
    """Yield the lines of a file. The place of each that cannot be read is added to `damaged`."""
    if not path.exists():
        return
    with open(path, "rb") as file:
        for number, line in enumerate(file, 1):
            try:
                yield decode(line)
            except ValueError:
                damaged.append(f"line {number} of {path}")


def _news(root: Root, ledger: Ledger, after: int, made: list[Decision]) -> Iterator[tuple[Path, bytes]]:
    yield events_file(root), _lines(events.between(ledger, after, events.newest(ledger)))
    yield decisions_file(root), _lines([_whole(ledger, decision) for decision in made])


def _whole(ledger: Ledger, decision: Decision) -> Decision:
    """Give an assertion back its signal and its claim."""
    if isinstance(decision, Assertion):
        for signal, _ in signals.sourced(ledger, decision.subjects):
            records = signals.records(ledger, [signal.subject, signal.object or ""])
            decision.statement = Statement(signal, records, claims.wording(ledger, decision.target))
    return decision


def _note(root: Root, ledger: Ledger, path: Path, size: int) -> None:
    with ledger.transaction():
        ledger.set(_size_key(path), size)
        if path == events_file(root):
            ledger.set("spared_events", events.newest(ledger))
        else:
            decisions.mark_spared(ledger)


def _size_key(path: Path) -> str:
    return f"size of spare {path.stem}"
