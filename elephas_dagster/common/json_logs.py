"""Logs that grow by appends. Each entry stands alone, so a bad one costs only itself."""

import json
import re
from collections.abc import Iterator
from typing import Any

from elephas_dagster.common.lenient_json import UnreadableError, decoded, documents

MAX_BAD_ENTRIES = 100_000
# An entry runs to the next line that opens another, since some producers indent theirs over many lines.
_START = re.compile(rb"\n(?=[{\[]|\xef\xbb\xbf)|\r(?=\{)|\Z")
_LINE = re.compile(rb"[^\n]*+\n?")


def entries(data: bytes, errors: list[UnreadableError]) -> Iterator[Any]:
    """Read each JSON value in a log. The cause of each bad entry is added to `errors`."""
    if not json.detect_encoding(data).startswith("utf-8"):
        data = decoded(data).encode()
    start, number = 0, 1
    for end in _START.finditer(data):
        entry = data[start : end.end()]
        try:
            yield from _values(entry, number)
        except UnreadableError as cause:
            if b"\n" in entry.strip():
                yield from _whole_lines(entry, number, errors)
            else:
                _note(errors, cause, number)
        start, number = end.end(), number + (entry.count(b"\n") or 1)


def _whole_lines(entry: bytes, first: int, errors: list[UnreadableError]) -> Iterator[Any]:
    """Read the lines of a bad entry that are whole by themselves, unless they are parts of one cut short."""
    for number, line in enumerate(_LINE.finditer(entry), first):
        try:
            yield from _values(line[0], number)
        except UnreadableError as cause:
            _note(errors, cause, number)
            if line[0].rstrip().endswith((b"{", b"[", b",")):
                return


def _values(entry: bytes, number: int) -> list[Any]:
    return documents(entry.rstrip(), number) if entry.strip(b" \t\r\n\0\x1a\xef\xbb\xbf") else []


def _note(errors: list[UnreadableError], cause: UnreadableError, number: int) -> None:
    # A new error has no traceback, which would keep the entry in memory.
    message = str(cause) if cause.names_line else f"line {number}: {cause}"
    errors.append(UnreadableError(message, is_cut_short=cause.is_cut_short, names_line=True))
    if len(errors) > MAX_BAD_ENTRIES:
        raise UnreadableError(f"more bad lines than the limit of {MAX_BAD_ENTRIES:,}")
