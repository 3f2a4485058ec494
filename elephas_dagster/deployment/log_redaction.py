"""Keeps users' text out of a Dagster instance that an erasure cannot reach."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import dagster as dg

# No public call tells where an instance keeps its events.
from dagster._core.storage.event_log import SqliteEventLogStorage

from elephas_dagster.common.paths import Root
from elephas_dagster.errors import LockedError

# The variable that allows such text in any instance.
RECORD_NAMES = "ELEPHAS_RECORD_NAMES"
WITHHELD = f"Its text may hold names, so it is not recorded here unless {RECORD_NAMES}=1."


def is_erasable(instance: dg.DagsterInstance, root: Root) -> bool:
    """Tell whether an instance's events end with this process, or lie in the files that an erasure scrubs."""
    storage = instance.event_log_storage
    if isinstance(storage, SqliteEventLogStorage):
        return Path(storage.path_for_shard("index")).resolve().is_relative_to(root.dagster.resolve())
    return instance.is_ephemeral


@contextmanager
def failing(discreetly: bool) -> Iterator[None]:
    """Strip an error of its message, if `discreetly`. A refusal by the lock stays, since it names only the holder."""
    try:
        yield
    except Exception as error:
        if not discreetly or isinstance(error, LockedError):
            raise
        advice = "To see it, run the pass with `elephas` on the code server's host."
        failure = dg.Failure(f"{type(error).__name__}. {WITHHELD} {advice}", allow_retries=False)
        try:
            raise failure.with_traceback(error.__traceback__) from None
        finally:
            # Dagster records an error's context even when it is suppressed.
            failure.__context__ = None
