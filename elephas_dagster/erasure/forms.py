"""The forms in which a name or an identifier is sought, and how far each may reach into other text."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from elephas_dagster.common.text import fold
from elephas_dagster.erasure import vocabulary
from elephas_dagster.erasure.spelling import pieces, squeezed
from elephas_dagster.normalize import names

_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
_PROPER_TYPES = ("Place", "Organization", "AI")
SHORTEST_RARE = 4


class Reach(IntEnum):
    """Where a form goes, the widest first. The last three also go in the contexts that a tombstone lists."""

    FULL = 1  # a person's name: everywhere
    RARE = 2  # a distinctive part of one: everywhere
    LABEL = 3  # an identifier, or the name of a thing: everywhere but in the domain of another's address
    PROPER = 4  # Paris: with a capital
    PLAIN = 5  # Rose Bush: with capitals, or joined
    COMMON = 6  # May, as the whole name: after a title
    PART = 7  # the Smith of John Smith: nowhere else


class Form(NamedTuple):
    text: str
    reach: Reach
    is_inner: bool = False  # it is sought within longer words too


def of_label(text: str, kind: str = "") -> Form:
    """Make the form of an identifier, or of the name of anything but a person."""
    key = squeezed(text)
    if len(pieces(text)) > 1 or key.isdigit() or vocabulary.is_rare(key):
        return Form(text, Reach.LABEL)
    return Form(text, Reach.PROPER if kind in _PROPER_TYPES and not vocabulary.is_word(key) else Reach.COMMON)


def parts_of(name: str) -> list[str]:
    """List a person's given names and surnames, without titles."""
    normal = names.normal(name)
    # The normal form of a name without spaces is in an order of its own.
    if not normal or names.parts(normal).unspaced:
        return name.split()
    # It also drops the apostrophe of O'Brien, at which a text is split.
    written = {word.replace("'", ""): word for word in re.findall(r"\w+'\w+", fold(name))}
    return [written.get(word, word) for word in names.parts(normal).words]


def spellings(name: str) -> set[str]:
    """List the spellings of a name, such as Müller and Mueller."""
    return {name, name.lower().translate(_UMLAUTS)} if name.lower() != name.lower().translate(_UMLAUTS) else {name}


def of_full_name(name: str) -> Iterator[Form]:
    """List the forms of a full name: as it is written, without its middle names, and with the surname first."""
    parts = parts_of(name)
    if len(parts) == 1:
        yield _distinctive(parts[0], Reach.FULL) if is_distinctive(parts[0]) else Form(parts[0], Reach.COMMON)
        return
    for order in (parts, [parts[0], parts[-1]]):
        yield _phrase(order, is_plain=all(map(vocabulary.is_word, order)))
    # Turned round, a name runs into grammar more often: "Mr Smith will call".
    for order in ([parts[-1], *parts[:-1]], [parts[-1], parts[0]]):
        yield _phrase(order, is_plain=vocabulary.is_word(parts[0]) and not is_distinctive(parts[-1]))
    if squeezed(name) != squeezed("".join(parts)):
        yield Form(name, Reach.FULL)


def of_part(part: str) -> Form:
    """Make the form of a given name or a surname that nobody else is known to have."""
    is_telling = len(part) >= SHORTEST_RARE and is_distinctive(part)
    return _distinctive(part, Reach.RARE) if is_telling else Form(part, Reach.PART)


def is_distinctive(word: str) -> bool:
    return vocabulary.is_rare(squeezed(word))


def _phrase(parts: list[str], *, is_plain: bool) -> Form:
    text = " ".join(parts)
    if not is_distinctive(text) and text.isascii():
        return Form(text, Reach.PLAIN)  # Will Power, whose run-together form is a word
    return _distinctive(text, Reach.PLAIN if is_plain and text.isascii() else Reach.FULL)


def _distinctive(text: str, reach: Reach) -> Form:
    return Form(text, reach, is_inner=not vocabulary.is_within_a_word(squeezed(text)))
