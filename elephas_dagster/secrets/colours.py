"""Sees through the colours of terminal output, which can stand between a secret and its name, or inside either."""

import re
from bisect import bisect_left, bisect_right

from elephas_dagster.secrets.value_shapes import Secret

# The escape character is also taken as JSON and source code write it.
_COLOUR = re.compile(r"(?:\x1b|\\{1,4}(?:u001[bB]|x1[bB]|033))(?:\[[0-?]*[@-~]|\(B)|\x9b[0-?]*[@-~]")


def without_colours(text: str) -> str:
    return _COLOUR.sub("", text)


def placed_in(text: str, found: list[Secret]) -> list[Secret]:
    """Move secrets that were found in `without_colours(text)` to their places in the text itself."""
    places, removed = [], [0]
    for colour in _COLOUR.finditer(text) if found else ():
        places.append(colour.start() - removed[-1])
        removed.append(removed[-1] + len(colour[0]))
    # The colours on either side of a secret stay, and those inside it go with it.
    return [
        Secret(start + removed[bisect_right(places, start)], end + removed[bisect_left(places, end)], kind)
        for start, end, kind in found
    ]
