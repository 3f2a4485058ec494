"""The one-writer lock. It is the operating system's, so it ends with its holder, however that dies."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root, private
from elephas_dagster.errors import LockedError


@contextmanager
def write_lock(root: Root, holder: str) -> Iterator[None]:
    with open(root.lock, "a+", encoding="utf-8", opener=private) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.seek(0)
            other = file.read() or "a writer that is just starting"
            raise LockedError(f"Chronicle is locked by {other}. Try again when it ends.") from None
        file.truncate(0)
        file.write(f"{holder} (process {os.getpid()}, since {clock.now()[:19]}Z)")
        file.flush()
        try:
            yield
        finally:
            file.truncate(0)


def other_writer(root: Root) -> str | None:
    """Return the refusal that a run would meet now."""
    # Trying a free lock could turn a writer away, so it is tried only while it bears a holder's name.
    # That name is stale after a crash, and the try then wipes it.
    if root.lock.exists() and root.lock.stat().st_size:
        try:
            with write_lock(root, "a check for a crashed writer"):
                pass
        except LockedError as refusal:
            return str(refusal)
    return None
