"""Removes what a terminal would obey, or what would reorder text on a screen."""

import re

_LINE_BREAK = re.compile(r"\r\n?|[\v\f\x85]")
_ESCAPE = re.compile(
    r"""(?:\x1b\[|\x9b) [0-?]*[ -/]*[@-~]  # CSI: colours and cursor moves
    | (?:\x1b[]PX^_]|[\x90\x98\x9d-\x9f]) [^\x07\x1b\x80-\x9f\n]* (?:\x07|\x1b\\|\x9c)  # OSC and other strings
    | \x1b [ -/]*[0-~]  # the short sequences
    | [\x00-\x08\x0e-\x1f\x7f-\x9f]
    | [\u202a-\u202e\u2066-\u2069]  # bidi embeddings, overrides and isolates
    """,
    re.VERBOSE,
)


def without_escapes(text: str) -> str:
    """Remove escape sequences, control characters and bidi overrides. Tabs and line breaks stay."""
    return text if text.isprintable() else _ESCAPE.sub("", _LINE_BREAK.sub("\n", text))
