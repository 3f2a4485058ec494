"""`retention.days`: clears old files from intake/processed and from our own journals."""

import os
import re
import shutil
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from pathlib import Path

from elephas_dagster.common import clock
from elephas_dagster.store import retention
from elephas_dagster.store.context import Run


def clear_old(run: Run) -> None:
    if not (days := run.config.retention.days):
        return
    root, ledger, before = run.root, run.ledger, clock.shifted(run.now, -days)
    day = clock.local_day(before, run.config.zone)
    old_days = [it for it in root.own_journals.iterdir() if re.fullmatch(r"\d{4}-\d\d-\d\d", it.name) and it.name < day]
    _remove(run, [it for it in old_days if it.is_dir() and not it.is_symlink()], shutil.rmtree, "Days of our journals")

    def state() -> str:
        return f"{before[:13]} {root.processed.stat().st_mtime_ns}"

    # An idle pass looks through the folder once an hour at most.
    if ledger.get("retention") != state():
        times, old = retention.processed_at(ledger), {}
        folder = root.processed.relative_to(root.path)
        for entry in os.scandir(root.processed):
            path = f"{folder}/{entry.name}"
            if entry.is_file() and (times[path] or run.now if path in times else _modified(entry)) < before:
                old[path] = Path(entry.path)
        retention.mark_cleared(ledger, old.keys() & times.keys())
        _remove(run, old.values(), Path.unlink, "Processed intake files")
        ledger.set("retention", state())


def _modified(entry: os.DirEntry[str]) -> str:
    """Date a file that was processed before this ledger began."""
    return clock.stamp(datetime.fromtimestamp(entry.stat().st_mtime, UTC))


def _remove(run: Run, paths: Iterable[Path], remove: Callable[[Path], None], what: str) -> None:
    """Remove paths, and give notice of it. What cannot be removed fails no pass."""
    removed, failure = 0, ""
    for path in paths:
        try:
            remove(path)
            removed += 1
        except OSError as error:
            failure = f"{path} is past retention.days, but cannot be removed: {error.strerror}."
    run.notices += filter(None, [f"{what} cleared by retention.days: {removed}." if removed else "", failure])
