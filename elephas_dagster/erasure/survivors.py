"""The unrelated signals of intake files that an erasure deleted.

A restore reads later intake again, so these stand in for the files. They keep their ids, and so never count twice.
"""

from collections.abc import Collection, Iterator
from pathlib import Path

import msgspec

from elephas_dagster.common.paths import Root, write_whole
from elephas_dagster.common.text import new_id
from elephas_dagster.model.ontology import Signal
from elephas_dagster.store import files as inputs
from elephas_dagster.store import signals
from elephas_dagster.store.ledger import Ledger


class _Saved(msgspec.Struct):
    signals: list[tuple[Signal, str | None]]  # each with the path of its file
    records: dict[str, str]


def _folder(root: Root) -> Path:
    return root.home / "survivors"


def _read(root: Root) -> Iterator[tuple[Path, _Saved]]:
    for path in sorted(_folder(root).glob("*.json")):
        yield path, msgspec.json.decode(path.read_bytes(), type=_Saved)


def save(root: Root, ledger: Ledger, ids: Collection[str]) -> None:
    """Copy those of these signals that the ledger has."""
    if found := signals.sourced(ledger, ids):
        records = signals.records(ledger, {end for it, _ in found for end in (it.subject, it.object) if end})
        _folder(root).mkdir(0o700, exist_ok=True)
        write_whole(_folder(root) / f"{new_id('signals')}.json", msgspec.json.encode(_Saved(list(found), records)))


def enter(root: Root, ledger: Ledger) -> None:
    """Add those that the ledger lacks."""
    for _, saved in _read(root):
        known = {it.signal.id for it in signals.sourced(ledger, [signal.id for signal, _ in saved.signals])}
        missing = [(signal, path) for signal, path in saved.signals if signal.id not in known]
        days = {path: signal.day for signal, path in missing if path}
        files = {path: inputs.remember(ledger, path, day) for path, day in days.items()}
        signals.add(ledger, [(files.get(path or ""), *signal) for signal, path in missing], saved.records)


def refresh(root: Root, ledger: Ledger, more: Collection[str]) -> None:
    """Write them all again as the ledger now has them, with some more."""
    old = dict(_read(root))
    save(root, ledger, {signal.id for saved in old.values() for signal, _ in saved.signals}.union(more))
    for path in old:
        path.unlink()
