"""Shows the ledger as it will be once the queue is applied, by applying the queue to a private copy."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from sqlite3 import connect

from elephas_dagster.common.paths import Root
from elephas_dagster.config import Config
from elephas_dagster.model.decisions import Decision
from elephas_dagster.pipeline.queued import apply
from elephas_dagster.store import decisions, signals
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import EVERYTHING, Ledger

# More work than this is a pass's own, which a decision does not wait for.
LARGEST_BACKLOG = 1000


def _kept(root: Root) -> Path:
    """Say where the copy lies between two decisions, so that a burst of them pays for one copy."""
    return root.staging / "rehearsal.sqlite"


def discard(root: Root) -> None:
    _kept(root).unlink(missing_ok=True)


@contextmanager
def after(root: Root, config: Config, ledger: Ledger, queued: Sequence[Decision]) -> Iterator[Ledger]:
    """Open the ledger as the queue will leave it. The caller has the queue's turn, and read `queued` first."""
    if not queued:
        yield ledger
        return
    state = f"{ledger.get('ledger_id')} {ledger.get('revision')} {queued[0].id}"
    with tempfile.TemporaryDirectory(prefix="rehearsal-", dir=root.staging, ignore_cleanup_errors=True) as folder:
        path = Path(folder, _kept(root).name)
        with suppress(FileNotFoundError):
            _kept(root).rename(path)
        with Ledger(path) as copy:
            is_current = copy.get("copied_from") == state
        if not is_current:
            _copy(ledger, path, state)
        with Ledger(path) as copy:
            copy.execute("PRAGMA synchronous = OFF")
            run = Run(root, config, copy, "a rehearsal")
            for decision in queued:
                if decision is queued[0] or not decisions.by_id(copy, decision.id):
                    apply(run, decision)
            yield copy
        with suppress(FileNotFoundError):
            path.rename(_kept(root))


def _copy(ledger: Ledger, path: Path, state: str) -> None:
    with closing(connect(path)) as target:
        target.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        ledger.connection.backup(target)
    with Ledger(path) as copy:
        copy.set("copied_from", state)
        backlog = copy.count("todo") + signals.count_after(copy, copy.get("linked", 0))
        if backlog > LARGEST_BACKLOG or copy.value("SELECT 1 FROM todo WHERE id = ?", EVERYTHING):
            copy.execute("DELETE FROM todo")
            for cursor in ("scored", "clustered", "linked"):
                copy.set(cursor, signals.newest(copy))
