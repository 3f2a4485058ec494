"""Text as pieces of words, so that a name is the same however it is cased, joined or encoded."""

import html
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from elephas_dagster.common.text import UNSPACED, encodable, fold

# Letters, digits, or one character of a script that has no spaces.
RUN = re.compile(rf"[{UNSPACED}]|\d+|(?:[^\W\d_{UNSPACED}]+|[\u0300-\u036f])+")
WIDEST_GAP = 3  # between two pieces of one name
_ESCAPE = re.compile(
    r"%(?:25)*(?:[0-7][0-9a-f]|[c-f][0-9a-f](?:%(?:25)*[89ab][0-9a-f])*)"
    r"|\\+(?:ud[89ab][0-9a-f]{2}\\+u[0-9a-f]{4}|u[0-9a-f]{4}|(?-i:[nrt]))|&(?:amp;)?#?\w{2,8};",
    re.IGNORECASE,
)


class Piece(NamedTuple):
    start: int
    end: int
    key: str  # folded
    rest: str  # folded, from here to the end of the run, in case a capital within it opens no word


@lru_cache(1 << 16)
def pieces_of_run(run: str) -> tuple[Piece, ...]:
    """Split at each capital that opens a word, as in `callDrMay` and `PDFReader`."""
    humps = [
        at
        for at in range(1, len(run))
        if run[at].isupper() and (not run[at - 1].isupper() or run[at + 1 : at + 2].islower())
    ]
    bounds = pairwise([0, *humps, len(run)])
    return tuple([Piece(start, end, fold(run[start:end]), fold(run[start : start + 40])) for start, end in bounds])


def pieces(text: str) -> list[Piece]:
    return [
        Piece(run.start() + start, run.start() + end, key, rest)
        for run in RUN.finditer(text)
        for start, end, key, rest in pieces_of_run(run[0])
    ]


def squeezed(text: str) -> str:
    """Keep only the letters and digits of a text, folded."""
    return "".join(RUN.findall(fold(text)))


def _plain(escape: re.Match[str]) -> str:
    code = escape[0]
    if code[0] == "&":
        return html.unescape(code.replace("&amp;", "&"))
    if code[0] == "\\":
        letter: str = json.loads('"' + re.sub(r"\\+", r"\\", code.lower()) + '"')
        return encodable(letter)
    code = re.sub("%(?:25)*(?=..)", "%", code)
    return unquote(code, encoding="latin-1" if len(code) == 3 else "utf-8")


def unescaped(text: str) -> str:
    """Decode the escapes of URLs, JSON and HTML."""
    return _ESCAPE.sub(_plain, text) if "%" in text or "\\" in text or "&" in text else text


def origins(text: str) -> Iterator[int]:
    """List where in `text` each character of its unescaped form starts, and then where the last one ends."""
    done = 0
    for escape in _ESCAPE.finditer(text):
        yield from range(done, escape.start())
        plain = _plain(escape)
        yield from range(*escape.span()) if plain == escape[0] else [escape.start()] * len(plain)
        done = escape.end()
    yield from range(done, len(text) + 1)
