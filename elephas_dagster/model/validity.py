"""When something holds: from its start, up to but not including its end. Either may be open."""

from typing import Protocol


class Interval(Protocol):
    @property
    def valid_from(self) -> str | None: ...

    @property
    def valid_until(self) -> str | None: ...


def has_begun(interval: Interval, at: str) -> bool:
    return interval.valid_from is None or interval.valid_from <= at


def has_ended(interval: Interval, at: str) -> bool:
    return interval.valid_until is not None and interval.valid_until <= at


def holds(interval: Interval, at: str) -> bool:
    return has_begun(interval, at) and not has_ended(interval, at)
