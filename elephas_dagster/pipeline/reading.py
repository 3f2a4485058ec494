"""Opens a root for a question: one snapshot of its ledger, which neither waits for a pass nor holds one up."""

import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, partial, update_wrapper
from typing import Concatenate, ParamSpec, TypeVar

from elephas_dagster import config
from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import queue
from elephas_dagster.errors import LockedError
from elephas_dagster.graph import publisher
from elephas_dagster.maintenance import timestamps
from elephas_dagster.model.decisions import Decision
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import Ledger, explained
from elephas_dagster.store.reader import Erased, Reader

P = ParamSpec("P")
T = TypeVar("T")


@contextmanager
def reading(root: Root) -> Iterator[Reader]:
    """Open a snapshot. On the first use of a root, or the first after an upgrade or a loss, mend it before."""
    with explained(root):
        if not (read_only := root.is_read_only):
            root.create()
        with Ledger(root.ledger, read_only=read_only) as ledger:
            if not read_only and (not publisher.is_ours(root, ledger) or ledger.get("upgrading_from")):
                _mend(root)
            settings = config.load(root)
            if timestamps.was_ahead(ledger, clock.now()):
                written = clock.local_minute(ledger.get("clock"), settings.zone)
                print(
                    f"The ledger was written at {written}, which the clock has not reached. A pass sees to that.",
                    file=sys.stderr,
                )
            with ledger.transaction("DEFERRED"):
                yield _reader(root, settings, ledger, timestamps.latest(ledger))


def reader_of(run: Run) -> Reader:
    """Read the ledger that a run has open."""
    return _reader(run.root, run.config, run.ledger, run.now)


def on_root(question: Callable[Concatenate[Reader, P], T]) -> Callable[Concatenate[Root, P], T]:
    """Turn a function of a Reader into an operation on a root."""

    def operation(root: Root, *args: P.args, **kwargs: P.kwargs) -> T:
        with reading(root) as reader:
            return question(reader, *args, **kwargs)

    return _documented(operation, question, 1)


def on_root_and_queue(
    question: Callable[Concatenate[Reader, Sequence[Decision], P], T],
) -> Callable[Concatenate[Root, P], T]:
    """Like `on_root`, for a function that also takes the queued decisions."""

    def operation(root: Root, *args: P.args, **kwargs: P.kwargs) -> T:
        # The queue is read first, since a decision leaves it only once the ledger has it.
        queued = queue.waiting(root)
        with reading(root) as reader:
            return question(reader, queued, *args, **kwargs)

    return _documented(operation, question, 2)


def _documented(operation: Callable[..., T], question: Callable[..., T], hidden: int) -> Callable[..., T]:
    """Give an operation its question's name, docstring and signature, with the root for the first parameters."""
    signature = inspect.signature(question)
    root = inspect.Parameter("root", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=Root)
    update_wrapper(operation, question, ("__name__", "__qualname__", "__doc__"))
    vars(operation)["__signature__"] = signature.replace(
        parameters=[root, *list(signature.parameters.values())[hidden:]]
    )
    return operation


def _reader(root: Root, settings: config.Config, ledger: Ledger, now: str) -> Reader:
    load_erased = cache(partial(_erased, root, ledger))
    if settings.shared_animas and (erased := load_erased()):
        from elephas_dagster.erasure import removal

        settings = removal.with_masked_animas(settings, erased.mask)
    return Reader(root, settings, ledger, now, load_erased).asked_by(None)


def _erased(root: Root, ledger: Ledger) -> Erased | None:
    if not root.tombstones.exists():
        return None
    from elephas_dagster.erasure import removal

    return removal.load(root, ledger)


def _mend(root: Root) -> None:
    from elephas_dagster.pipeline import passes

    with suppress(LockedError):
        for notice in passes.publish(root).notices:
            print(notice, file=sys.stderr)
