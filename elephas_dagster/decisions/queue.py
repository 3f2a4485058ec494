"""The private queue of decisions that were made while a pass held the lock: a file each, named by its place."""

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from elephas_dagster.common.paths import Root, write_whole
from elephas_dagster.model.decisions import Decision, of_any_format


@contextmanager
def turn(root: Root) -> Iterator[None]:
    """Wait until nobody else is adding to the queue, so that each decision sees all that came before it."""
    descriptor = os.open(root.queue, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)


def add(root: Root, decision: Decision) -> None:
    """Put a decision last, even if the clock has been set back."""
    places = [int(start) for path in files(root) if (start := path.name.partition("-")[0]).isdecimal()]
    place = max([time.time_ns(), *places]) + 1
    write_whole(root.queue / f"{place:019d}-{decision.id}.json", msgspec.json.encode(decision))


def files(root: Root) -> list[Path]:
    """List the files of the queue, in their order."""
    return sorted(root.queue.glob("[!.]*.json"))


def read(path: Path) -> Decision | str:
    """Read the decision in a file, or else why there is none."""
    try:
        return of_any_format(path.read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        return str(getattr(error, "strerror", None) or error)


def waiting(root: Root) -> list[Decision]:
    """List the decisions in their order, without any file that is damaged or has just been taken."""
    return [found for found in map(read, files(root)) if isinstance(found, Decision)]
