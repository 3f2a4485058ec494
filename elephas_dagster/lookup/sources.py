"""Parses and hashes what an assertion cites: `kind:ref#locator`."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import NamedTuple

from elephas_dagster.errors import ElephasError
from elephas_dagster.model.ontology import HIGH, LOW, MED

# The confidence that each kind can bear. A signal bears its own.
BEARS = {"doc": HIGH, "receipt": HIGH, "daily_log": MED, "memory": MED, "episodic": MED, "signal": HIGH}
_LINES = re.compile(r"[Ll](\d{1,9})(?:-[Ll]?(\d{1,9}))?")
_HEADING = re.compile(r"(#{1,6})\s+(.*)")


class Source(NamedTuple):
    kind: str
    ref: str
    locator: str

    @classmethod
    def parse(cls, text: str) -> "Source":
        kind, _, rest = text.strip().partition(":")
        ref, _, locator = rest.partition("#")
        if kind not in BEARS or not ref:
            raise ElephasError(f"{text!r} is not a source. Write kind:ref#locator, with a kind of {', '.join(BEARS)}.")
        return cls(kind, ref, locator)


class Resolved(NamedTuple):
    hash: str
    bears: int


def cap(sources: Iterable[Resolved | None]) -> int:
    return max([found.bears for found in sources if found], default=LOW)


def content_hash(content: bytes, locator: str) -> str | None:
    """Hash the lines or the Markdown section that the locator names, so that a log can grow around them.

    Any other locator stands for the whole file. None if the lines are not there.
    """
    lines = content.removeprefix(b"\xef\xbb\xbf").splitlines()
    if span := _LINES.fullmatch(locator):
        first, last = int(span[1]), int(span[2] or span[1])
        if not 1 <= first <= min(last, len(lines)):
            return None
        lines = lines[first - 1 : last]
    elif locator:
        lines = _section(lines, locator) or lines
    return "sha256:" + sha256(b"\n".join(lines).rstrip()).hexdigest()


def _section(lines: list[bytes], title: str) -> list[bytes]:
    found: list[bytes] = []
    level = 0
    for line in lines:
        heading = _HEADING.match(line.decode(errors="replace"))
        if heading and level and len(heading[1]) <= level:
            break
        if heading and not level and re.findall(r"\w+", heading[2].lower()) == re.findall(r"\w+", title.lower()):
            level = len(heading[1])
        if level:
            found.append(line)
    return found
