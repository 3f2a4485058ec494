"""What every rule shares: the record of a find, and tests of what a value looks like."""

import re
from typing import NamedTuple

JUDGED = 256  # a long word or value is judged by this many characters, and masked whole
_UNBROKEN = re.compile(r"[A-Za-z0-9]{16,}")
_CAMEL_CASE = re.compile(r"[a-z]*(?:[A-Z][a-z]+)+")
_SWITCH = re.compile(r"[a-z](?=[A-Z])|[A-Za-z](?=\d)|\d(?=[A-Za-z])")
PLACEHOLDER = re.compile(
    r"""\[masked | \$[{(] | \$[A-Z_]+$ | \$[a-z_]+$ | [{<] | %[(s] | %\w+%$ | [\W_]*$ | .*(?:\.\.\.|…|\*\*\*|(?i:xxxx))
    | (?i: (?:your|my|the|some|new|old|hashed|user|db|test|example|api|access|client|[-_ ])*
           (?:pass(?:word|wd)?|pwd|secret|token|key)(?:[-_ ]?here)?$ | your[-_ ] )
    | [a-z]{2,5}_[0-9a-f]{16}$  # one of our own ids
    """,
    re.VERBOSE,
)


def is_opaque(value: str) -> bool:
    """Tell whether a value looks generated, and not made of words."""
    if any(not _CAMEL_CASE.fullmatch(run) for run in _UNBROKEN.findall(value)):
        return True
    return len(_SWITCH.findall(value)) >= 4 and any(map(str.isdigit, value))


class Secret(NamedTuple):
    start: int
    end: int
    kind: str
