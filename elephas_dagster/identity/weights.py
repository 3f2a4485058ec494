"""The table of evidence: each kind, how it is worded, and what it is worth in bits."""

import math
from enum import Enum, unique
from typing import NamedTuple


class Weight(NamedTuple):
    """A kind is worth `base + each * amount`, up to `most`. Unless noted, the amount is the value's rarity."""

    wording: str
    base: float = 0
    each: float = 0
    most: float = math.inf


@unique
class Kind(Enum):
    """A kind of evidence. The braces in its wording take the evidence's detail."""

    # People's names. A variation, such as a nickname, has a cost of its own in `names.Likeness`.
    NAME = Weight("{}", 1.5, 0.2, 2.9)
    # It lifts a pair only to just above the threshold, so that it never outranks better evidence.
    RARE_NAME = Weight("a name that is rare in the world", 0, 1, 2.5)  # the amount is what that takes
    UNSHARED_NAME = Weight("{}")
    LOOKALIKE_NAME = Weight("different names, though alike", -1)
    OTHER_GIVEN_NAME = Weight("different given names", -2)
    OTHER_SURNAME = Weight("different surnames", -2)

    # Identifiers
    OWN_IDENTIFIER = Weight("same {}", 7)
    SHARED_IDENTIFIER = Weight("same shared {}", 1.2, 0.15, 2.2)
    PUBLIC_IDENTIFIER = Weight("same public {}", 0, 0.2, 0.8)
    OTHER_IDENTIFIER = Weight("different {}s", -0.4)
    OWN_MAILBOX = Weight("one mailbox, and half of the name", 3.5)
    ID_NUMBER = Weight("same id number", 7)
    SHARED_ID_NUMBER = Weight("same id number", 1, 0.45)
    MISTYPED_ID_NUMBER = Weight("id number but for a typo", 1, 1.5)  # the amount is 1 in a record with details
    OTHER_ID_NUMBER = Weight("different id numbers", -2.5)
    UNUSUAL_USERNAME = Weight("same unusual username", 2.2)
    RARE_USERNAME = Weight("same rare username", 3.5)
    USERNAME_IN_OTHER_SCRIPT = Weight("same unusual username", 0, 0.2, 2.2)
    USERNAME_FROM_NAME = Weight("same username, made of the name", 0.25)

    # People's details
    BIRTH_DATE = Weight("same birth date", 0, 0.6)
    MISTYPED_BIRTH_DATE = Weight("birth date but for a typo", 0, 0.3)
    OTHER_BIRTH_DATE = Weight("different birth dates", -2)
    ADDRESS = Weight("same address", 0, 0.5, 4)
    SIMILAR_ADDRESS = Weight("similar address", 0, 0.3, 2.4)
    OTHER_ADDRESS = Weight("different addresses", -0.7)
    CITY = Weight("same city", 0.4, 0.08)
    OTHER_CITY = Weight("different cities", -0.5)
    EMPLOYER = Weight("same employer", 1, 0.12)
    EMPLOYERS_DOMAIN = Weight("mail at the employer's domain", 1, 0.12)
    OTHER_EMPLOYER = Weight("different employers", -1)

    # People's relationships
    COMPANY = Weight("{} companions, events or places in common", 0, 0.6, 3)  # the amount is their number
    RELATED = Weight("related to each other", -3)

    # Bare mentions
    CLEAR_READING = Weight("the record that the mention clearly means", 1.7, 1)  # the amount is 1 if spelled alike
    POSSIBLE_READING = Weight("a record that the mention may mean", 1)

    # Places, events, ideas, organizations and things
    TITLE = Weight("same name", 4)
    SLIPPED_TITLE = Weight("same name but for a typo", 3.5)
    MISTYPED_TITLE = Weight("same name but for a typo", 1.5)
    UNTYPED_TITLE = Weight("same name, and no type of its own", 3.3)  # below TITLE, which wins when both exist
    SITE = Weight("same address", 2)
    TIME = Weight("same time", 1)
    LINK = Weight("same {}", 1.5)
    OTHER_LINK = Weight("different {}s", -1.5)

    # Worth whatever keeps the pair just short of a merge
    UNDONE_MERGE = Weight("a merge of them was undone")

    def __init__(self, wording: str, base: float, each: float, most: float) -> None:
        self.wording, self.base, self.each, self.most = wording, base, each, most

    __hash__ = object.__hash__  # quicker than Enum's, which hashes the name in Python

    def bits(self, amount: float = 0) -> float:
        return min(self.most, self.base + self.each * amount)


# A full name is worth at least this much before its variations are taken off, and at least a trace after.
COMMONEST_NAME, TRACE = 1.7, 0.1
# A name in a script without spaces has no words whose rarity could be counted, and nor have two partial names.
UNCOUNTED_NAME = 1.9
# Beyond a few namesakes, each doubling of their number costs this much.
FEW_NAMESAKES, NAMESAKES_DOUBLED = 4, 0.5
# An employer that most people have is worth at most this much for each bit of its rarity.
COMMON_EMPLOYER = 0.5
# Among thousands, many share a birthday. Without an agreement worth this much, its rarity is capped.
REAL_AGREEMENT, LONE_BIRTH_RARITY = 1, 3
# A rival this close makes a match ambiguous, and a pair is held this far from the threshold to stay on one side.
MARGIN, CLEARANCE = 0.65, 0.1
# Two records that match this well are not rivals for a mention.
PROBABLY_SAME = 2.4
# Relationships are looked at only for pairs that match better than this.
PLAUSIBLE = 0.5


class Conflict(Enum):
    """A reason, other than their names, why two records cannot be one."""

    BIRTH_DATES = "different birth dates"
    TIMES = "different times"
    ID_NUMBERS = "different id numbers"
    MARKS = "different numbers or symbols"
    COORDINATES = "different coordinates"
    CITIES = "different cities"
    ADDRESSES = "different addresses"
    TYPES = "different types"
    DECISION = "kept apart by a decision"
    CHALLENGER = "only a challenger's run has seen one of them"
