"""The limits on what a caller may ask. The command line, MCP, HTTP and the SDK all take them from here."""

from collections.abc import Sized
from typing import NamedTuple

from elephas_dagster.errors import ElephasError

LARGEST_NUMBER = 2**53 - 1  # that JSON carries exactly


class Range(NamedTuple):
    """The values that a number may have."""

    what: str
    least: int
    most: int = LARGEST_NUMBER

    def check(self, number: int) -> None:
        if not self.least <= number <= self.most:
            raise ElephasError(f"The {self.what} must be from {self.least} to {self.most}.")


class Length(NamedTuple):
    """How long a text or a list may be."""

    most: int
    unit: str = "characters"

    def check(self, value: Sized, what: str) -> None:
        if len(value) > self.most:
            raise ElephasError(f"The {what} may have at most {self.most} {self.unit}.")


PAGE = Range("limit", 1)
OFFSET = Range("offset", 0)
RESULTS = Range("limit", 1, 1000)  # of one recall
DEPTH = Range("depth", 1, 6)
BUDGET = Range("budget", 1)  # in tokens
WAIT_MS = Range("wait", 0, 30_000)

TIME = Length(80)
TOPIC = Length(100)
NAME = Length(1000)  # of a new record, and of an event's anima, session, role or author
QUESTION = Length(2000)
TEXT = Length(20_000)  # a claim, a value, a reason, or what is looked up
VARIANTS = Length(8, "questions")
REFERENCES = Length(1000, "items")  # the sources of an assertion, or the facts that it supersedes
EVENT = Length(1 << 20, "bytes")
