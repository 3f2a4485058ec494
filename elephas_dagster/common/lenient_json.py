"""JSON as language models and people write it. Slips that lose nothing are read; nothing is guessed."""

import codecs
import json
import math
import re
from itertools import accumulate
from typing import Any

import msgspec

MAX_DEPTH = 100
MAX_ITEMS = 1_000_000
TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
TOO_MANY = f"more items than the limit of {MAX_ITEMS:,}"
_MOST_DIGITS = 4000  # Python refuses to convert integers that are much longer
_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[\]}}])", re.DOTALL)
_FENCE = re.compile(r"\A\s*+```(?:json)?|```\s*+\Z")
_BETWEEN = re.compile(r"[\s,\ufeff\x00\x1a]*")
_UNFINISHED = re.compile(r"\s*+(t|tr|tru|f|fa|fal|fals|n|nu|nul|[-+.eE]{0,2}|\\?u[0-9a-fA-F]{0,4})\s*+")
# A quote that opens a key or a value, and is never closed.
_OPEN_STRING = re.compile(r'(?<![\w"])"[^"\\]*+(?:\\.[^"\\]*+)*+\\?', re.DOTALL)
_SURROGATE = re.compile("[\ud800-\udfff]")
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NO_STRUCTURE = bytes(set(range(256)) - set(b'[{]}"'))
# JSON has no NaN, so it is null. A number too large to hold keeps its digits, as text.
_DECODER = json.JSONDecoder(
    strict=False,
    parse_constant=lambda _: None,
    parse_float=lambda digits: float(digits) if math.isfinite(float(digits)) else digits,
    parse_int=lambda digits: int(digits) if len(digits) <= _MOST_DIGITS else digits,
)


class UnreadableError(ValueError):
    """Says why some JSON cannot be read."""

    def __init__(self, message: str, *, is_cut_short: bool = False, names_line: bool = False) -> None:
        super().__init__(message)
        self.is_cut_short = is_cut_short  # so more bytes might mend it
        self.names_line = names_line


def documents(data: bytes, first_line: int = 1) -> list[Any]:
    """Read each JSON value in `data`."""
    try:
        found = msgspec.json.decode(data)
    except (ValueError, RecursionError):
        return _with_slips(decoded(data), first_line)
    _check_depth(data)
    return [found]


def decoded(data: bytes) -> str:
    encoding = json.detect_encoding(data)
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        is_cut_short = _could_go_on(data, encoding)
        cause = "cut short" if is_cut_short else "not UTF-8 text"
        raise UnreadableError(f"{cause} at byte {error.start}", is_cut_short=is_cut_short) from None


def _could_go_on(data: bytes, encoding: str) -> bool:
    """Tell whether bytes are text, but for an unfinished character at their end."""
    try:
        codecs.getincrementaldecoder(encoding)().decode(data, final=False)
    except UnicodeError:
        return False
    return True


def embedded(value: Any) -> Any:
    """Decode the object or list that a string holds as JSON. Any other value is returned as it is."""
    if type(value) is str and value.lstrip().startswith(("{", "[", "```")):
        try:
            found = documents(value.encode())
        except UnreadableError:
            return value
        return found[0] if len(found) == 1 else found
    return value


def _with_slips(text: str, first_line: int) -> list[Any]:
    _check_depth(text.encode())
    text = _FENCE.sub("", text) if "```" in text else text
    try:
        try:
            found = _values(text)
        except json.JSONDecodeError as error:
            # Only a comment or a trailing comma earns the slower second try.
            if not text.startswith(("//", "]", "}", ","), error.pos):
                raise
            for slip in (_COMMENT, _TRAILING_COMMA):
                text = slip.sub(lambda match: match[1] or " ", text)
            _check_depth(text.encode())  # a quote in a comment misleads the first check
            found = _values(text)
    except json.JSONDecodeError as error:
        ended = any(rest.fullmatch(error.doc, error.pos) for rest in (_UNFINISHED, _OPEN_STRING))
        cause = "cut short" if ended else f"not JSON: {error.msg.removesuffix(' at')}"
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise UnreadableError(f"{cause} at {place}", is_cut_short=ended, names_line=True) from None
    if not found:
        raise UnreadableError("cut short: the file is empty", is_cut_short=True)
    if "\\ud" in text or "\\uD" in text:
        # Half of a surrogate pair is valid JSON but not text, and no store accepts it.
        found = json.loads(_SURROGATE.sub("\ufffd", json.dumps(found, ensure_ascii=False)))
    return found


def _values(text: str) -> list[Any]:
    found, position = [], 0
    while (gap := _BETWEEN.match(text, position)) and gap.end() < len(text):
        value, position = _DECODER.raw_decode(text, gap.end())
        found.append(value)
        if len(found) > MAX_ITEMS:
            raise UnreadableError(TOO_MANY)
    return found


def _check_depth(data: bytes) -> None:
    if data.count(b"[") + data.count(b"{") <= MAX_DEPTH:
        return
    # Each bracket outside a string becomes a step of 1 or -1, with no loop in Python.
    marks = data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(_STEPS, _NO_STRUCTURE)
    steps = b"".join(marks.replace(b'""', b"").split(b'"')[::2])
    if MAX_DEPTH + 1 in accumulate(memoryview(steps).cast("b")):
        raise UnreadableError(TOO_DEEP)
