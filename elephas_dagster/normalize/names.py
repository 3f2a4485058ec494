"""People's names: one normal form, and how two of them relate."""

import re
from enum import Enum
from functools import cache
from itertools import combinations
from typing import TYPE_CHECKING, NamedTuple

from rapidfuzz.distance import OSA

from elephas_dagster.common.text import UNSPACED, fold
from elephas_dagster.normalize.caching import remembered
from elephas_dagster.normalize.frequencies import reaches

if TYPE_CHECKING:
    from nicknames import NickNamer

_TITLES = frozenset("dr mr mrs ms miss mx prof professor doctor sir dame rev fr sra srta herr frau mme dra".split())
_DEGREES = frozenset(["phd", "md", "dds", "dvm", "esq", "mba", "cpa", "rn", "jd"])
_SUFFIXES = {"jr": "jr", "junior": "jr", "sr": "sr", "senior": "sr", "ii": "ii", "iii": "iii", "iv": "iv"}
# These say little of who someone is, and conflict only with each other.
_KIN = {"mum": "mom", "mother": "mom", "father": "dad"} | {
    word: word for word in "mom dad wife husband grandma grandpa".split()
}
_SPOUSES = ("mr", "mrs")
_ASIDE = re.compile(r'\([^)]*\)|"[^"]*"|“[^”]*”')
_DOTTED_DEGREE = re.compile(r"(?<=\w\w),? (ph\.d|m\.d|j\.d)\.?$")
_BREAK = re.compile(r"[\s.\-‐–_/·・;:!?*]+")
_UNSPACED_NAME = re.compile(rf"[{UNSPACED}\s.,·・]+")
_LOGIN = re.compile(r"[\w-]+", re.ASCII)
_LATIN_WORD = re.compile(r"[A-Za-z\u00c0-\u024f\u1e00-\u1eff][A-Za-z\u00c0-\u036f\u1e00-\u1eff.,'’-]*")
# From these Zipf frequencies a word is taken for a name: any listed word if it is capitalised as one.
_RAREST_NAME, _USUAL_NAME = 1.0, 3.0
_HONORIFIC = re.compile(r"^(dr|mr|mrs|ms|prof)\.? |(?<=..)\s?(さん|様|先生|女士|씨|님)$")


def _is_initial(word: str) -> bool:
    return len(word) == 1 and word < "\u0e00"


class Name(NamedTuple):
    """A name in normal form, split into its words and its suffix."""

    words: tuple[str, ...]
    suffix: str
    unspaced: bool  # it is in a script that puts no space between words
    full: bool  # it has a given name and a surname, both written out


class Relation(Enum):
    """How one name relates to another."""

    SAME = "same name"
    PART = "part of the name"
    OTHER_SCRIPT = "names in different scripts"
    OTHER_SURNAME = "different surnames"
    OTHER_GIVEN = "different given names"
    OTHER_MIDDLE = "different middle names"
    OTHER_SUFFIX = "different suffixes"


class Variation(Enum):
    """A way in which two spellings of one name may differ."""

    INITIAL = "an initial"
    NICKNAME = "a nickname"
    SPELLING = "a spelling"
    SHORT_FORM = "a short form"
    TYPO = "a typo"
    DOUBLE_SURNAME = "a double surname"
    SUFFIX = "a suffix"


class Likeness(NamedTuple):
    """The outcome of comparing two names. `cost` is in bits, off what an equal name would earn."""

    relation: Relation
    cost: float = 0
    variations: tuple[Variation, ...] = ()
    swapped: bool = False

    @property
    def shared(self) -> bool:
        """Whether both parts agree, so that the name is evidence."""
        return self.relation is Relation.SAME

    @property
    def fits(self) -> bool:
        return self.relation in _FITTING

    @property
    def conflict(self) -> bool:
        """Find a conflict between the names of two groups, unless any one pair of them fits."""
        return self.relation in _CONFLICTING

    def __str__(self) -> str:
        ways = " and ".join([variation.value for variation in self.variations])
        return (
            self.relation.value + (f" but for {ways}" if ways else "") + (", in swapped order" if self.swapped else "")
        )


_FITTING = (Relation.SAME, Relation.PART)
_CONFLICTING = (Relation.OTHER_GIVEN, Relation.OTHER_MIDDLE, Relation.OTHER_SUFFIX)
SAME = Likeness(Relation.SAME)
PART = Likeness(Relation.PART, -0.3)
OTHER_SCRIPT = Likeness(Relation.OTHER_SCRIPT, 1)
OTHER_SURNAME = Likeness(Relation.OTHER_SURNAME, 2.5)
OTHER_GIVEN = Likeness(Relation.OTHER_GIVEN, 2)
# What variations cost. A slip is one that hardly ever makes another person's name.
_SLIP, _DOUBLE_SURNAME, TYPO, _INITIAL, _TWO_TYPOS, _SURNAME_INITIAL = 0.2, 0.5, 1.0, 1.2, 1.5, 1.8
# Names in swapped order that cost this much are a coincidence.
_TOO_FAR_TO_SWAP = 2


def _but_for(variation: Variation, cost: float) -> Likeness:
    return Likeness(Relation.SAME, cost, (variation,))


@remembered
def normal(raw: str) -> str:
    """Put a name in normal form, such as "robert hale,jr". Empty if the text is not a name."""
    text = fold(raw)
    if text in _KIN:
        return _KIN[text]
    if "@" in text or text == "unknown" or not any(map(str.isalpha, text)):
        return ""
    if not text.isascii() and _UNSPACED_NAME.fullmatch(bare := _HONORIFIC.sub("", _ASIDE.sub("", text))):
        return _unspaced(bare)
    text = _DOTTED_DEGREE.sub("", _ASIDE.sub(" ", text).strip() or text).replace("'", "")
    parts = [[word for word in _BREAK.split(part) if word] for part in text.split(",")]
    suffix = parts[0][0] if len(parts) == 1 and len(parts[0]) == 2 and parts[0][0] in _SPOUSES else ""
    for part in parts:
        while part and (part[-1] in _DEGREES or part[-1] in _SUFFIXES) and sum(map(len, parts)) > 2:
            suffix = _SUFFIXES.get(part.pop(), suffix)
        while part and (part[0] in _TITLES or part[0] == "sr") and sum(map(len, parts)) > 1:
            part.pop(0)
    words = [word for part in parts[1:] + parts[:1] for word in part]
    return " ".join(words) + (f",{suffix}" if suffix and words else "")


@remembered
def is_login(raw: str) -> bool:
    """Tell whether a display name is written as a user name is, such as "ludcila83", "mdboom" or "EarlMilktea"."""
    if not _LOGIN.fullmatch(raw) or raw.lower() in _KIN:
        return False
    words = raw.lower().split("-")
    if not all(map(str.isalpha, words)):
        return True
    least = _RAREST_NAME if raw.istitle() else _USUAL_NAME
    return not all(reaches(word, least) for word in words)


@remembered
def in_each_script(raw: str) -> frozenset[str]:
    """Split a name that is given in two scripts, such as "Wei Li (李伟)", into its two normal forms."""
    latin, other = normal(" ".join(_LATIN_WORD.findall(raw))), normal(re.sub(r"[()]", " ", _LATIN_WORD.sub(" ", raw)))
    return frozenset([latin, other]) if latin and other and parts(latin).full and parts(other).full else frozenset()


def _unspaced(text: str) -> str:
    if initial := re.fullmatch(r"(\w)\. ?(\w+)", text):
        return f"{initial[1]} {initial[2]}"
    # Spacing and the place of the surname both vary, so all rotations are one name.
    return min(rotations(re.sub(r"[\s.,·・]", "", text)), default="")


def rotations(text: str) -> list[str]:
    return [text[at:] + text[:at] for at in range(min(len(text), 20))]


@remembered
def parts(name: str) -> Name:
    text, _, suffix = name.partition(",")
    words = tuple(text.split(" "))
    first, last = words[0], words[-1]
    if first > "\u0e00" and _UNSPACED_NAME.fullmatch("".join(words)):
        shortest = 3 if "\uac00" <= first < "\ud7b0" else 2
        return Name(words, suffix, unspaced=True, full=len(words) == 1 and len(first) >= shortest)
    return Name(words, suffix, unspaced=False, full=len(words) > 1 and not _is_initial(first) and not _is_initial(last))


@cache
def _nicknames() -> "NickNamer":
    from nicknames import NickNamer

    return NickNamer()


@remembered
def formal(given: str) -> frozenset[str]:
    """List the names that this one may be short for."""
    return frozenset(_nicknames().canonicals_of(given))


@remembered
def familiar(given: str) -> frozenset[str]:
    """List the nicknames of a given name."""
    return frozenset(_nicknames().nicknames_of(given))


def is_known(given: str) -> bool:
    """Tell whether the list of English given names and nicknames has this one."""
    return bool(formal(given) or familiar(given))


def _sound(given: str) -> str:
    """Spell a name by its sound, alike for Stephen and Steven, Katherine and Catherine, or Sara and Sarah."""
    plain = re.sub(r"ph|v", "f", re.sub(r"ch(?=r)|ck|c(?![eihy])", "k", given)).replace("y", "i").replace("z", "s")
    return re.sub(r"(.)\1", r"\1", re.sub(r"(?<=[aeiout])h", "", plain))


def slipped(a: str, b: str) -> bool:
    """Tell whether two words at one edit differ only by swapped or doubled letters."""
    return sorted(a) == sorted(b) or re.sub(r"(.)\1", r"\1", a) == re.sub(r"(.)\1", r"\1", b)


def _mistyped(a: str, b: str) -> float | None:
    """Give the cost of taking one word for a typo of the other, or None if it cannot be."""
    shortest = min(len(a), len(b))
    edits = OSA.distance(a, b, score_cutoff=2)
    if edits == 1 and shortest >= 3 and slipped(a, b):
        return _SLIP
    if edits == 1 and max(len(a), len(b)) >= 5:
        return TYPO
    return _TWO_TYPOS if edits == 2 and shortest >= 8 else None


@remembered
def _given(a: str, b: str) -> Likeness | None:
    """Compare two given names. None if they are different names."""
    if a == b:
        return _but_for(Variation.INITIAL, _INITIAL) if _is_initial(a) else SAME
    a, b = sorted((a, b), key=len)
    if len(a) == 1:
        return _but_for(Variation.INITIAL, _INITIAL) if any(name[0] == a for name in (b, *formal(b))) else None
    # Paul and Paula, Mario and Maria: the ending makes another person.
    if len(b) > 3 and b[-1] in "aeo" and (a == b[:-1] or (a[:-1] == b[:-1] and a[-1] in "aeo")):
        if b[-1] != "e" or (a not in formal(b) and b not in formal(a)):
            return None
    if a in formal(b) or b in formal(a):
        return _but_for(Variation.NICKNAME, _SLIP)
    if formal(a) & formal(b) and len(familiar(a)) < 3 and len(familiar(b)) < 3:
        return _but_for(Variation.NICKNAME, TYPO)
    if _sound(a) == _sound(b):
        return _but_for(Variation.SPELLING, _SLIP)
    if is_known(a) and is_known(b):
        return None
    cost = _mistyped(a, b)
    # Jason and Mason, Kiran and Karan, Amir and Samir: siblings' names are often one letter apart.
    if cost and cost >= TYPO and len(b) < 7 and (len(a) == len(b) or a[0] != b[0]):
        return None
    if cost is None and len(a) >= 3 and len(b) - len(a) >= 3 and b.startswith(a):
        return _but_for(Variation.SHORT_FORM, TYPO)
    return None if cost is None else _but_for(Variation.TYPO, cost)


def _surname(a: tuple[str, ...], b: tuple[str, ...]) -> Likeness | None:
    """Compare the words after the given names. None if they are different surnames."""
    if a[-1] == b[-1] or "".join(a) == "".join(b):
        return _but_for(Variation.INITIAL, _INITIAL) if _is_initial(a[-1]) else SAME
    if min(len(a[-1]), len(b[-1])) == 1:
        return _but_for(Variation.INITIAL, _SURNAME_INITIAL) if a[-1][0] == b[-1][0] else None
    if cost := _mistyped(a[-1], b[-1]) or _mistyped("".join(a), "".join(b)):
        return _but_for(Variation.TYPO, cost)
    return _but_for(Variation.DOUBLE_SURNAME, _DOUBLE_SURNAME) if a[-1] in b or b[-1] in a else None


def _in_order(a: tuple[str, ...], b: tuple[str, ...]) -> Likeness:
    if not (given := _given(a[0], b[0])):
        return OTHER_GIVEN
    if not (surname := _surname(a[1:], b[1:])):
        return OTHER_SURNAME
    if len(a) == len(b) > 2 and a[-1] == b[-1] and not _given(a[1], b[1]) and sorted(a) != sorted(b):
        return OTHER_GIVEN._replace(relation=Relation.OTHER_MIDDLE)
    variations = tuple(dict.fromkeys(given.variations + surname.variations))
    return Likeness(Relation.SAME, given.cost + surname.cost, variations) if variations else SAME


@remembered
def likeness(first: str, second: str) -> Likeness:
    """Compare two names in normal form."""
    a, b = sorted((parts(first), parts(second)), key=lambda name: (len(name.words), name))
    if first in _KIN or second in _KIN:
        return OTHER_GIVEN if first != second and first in _KIN and second in _KIN else PART
    if a.suffix and b.suffix and a.suffix != b.suffix and (a.suffix in _SPOUSES) == (b.suffix in _SPOUSES):
        return OTHER_GIVEN._replace(relation=Relation.OTHER_SUFFIX)
    found = _unspaced_likeness(a, b) if a.unspaced or b.unspaced else _spaced_likeness(a.words, b.words)
    if found.shared and a.suffix != b.suffix:
        return _but_for(Variation.SUFFIX, found.cost + _SLIP)
    return found


def _spaced_likeness(a: tuple[str, ...], b: tuple[str, ...]) -> Likeness:
    if {word < "\u0370" for word in a}.isdisjoint([word < "\u0370" for word in b]):
        return OTHER_SCRIPT
    if len(a) != len(b):
        joined = "".join(a), "".join(b)
        if joined[0] == joined[1]:
            return SAME
        if min(map(len, a + b)) > 1 and len(joined[0]) >= 8 and OSA.distance(*joined) == 1:
            return _but_for(Variation.TYPO, TYPO)
    if len(a) == 1:
        if len(b[-1]) > 3 and len(b) > 1 and a[0] == b[0][0] + b[-1]:
            return _but_for(Variation.INITIAL, _INITIAL)
        return PART if _given(a[0], b[0]) or a[0] in b or _mistyped(a[0], b[-1]) else OTHER_GIVEN
    straight = _in_order(a, b)
    if not straight.shared:
        for turned in (b[1:] + b[:1], b[-1:] + b[:-1]):
            if (swapped := _in_order(a, turned)).shared and swapped.cost < _TOO_FAR_TO_SWAP:
                return swapped._replace(cost=swapped.cost + _SLIP, swapped=True)
    return straight


def _unspaced_likeness(a: Name, b: Name) -> Likeness:
    if a.unspaced != b.unspaced:
        joined, spaced = (a, b) if a.unspaced else (b, a)
        return OTHER_GIVEN if any(word in "".join(joined.words) * 2 for word in spaced.words) else OTHER_SCRIPT
    if a == b:
        return SAME if a.full else PART
    if len(b.words) == 2 and len(a.words) == 1:
        initial, surname = b.words
        fits = any(turn.startswith(initial) and turn.endswith(surname) for turn in rotations(a.words[0]))
        return _but_for(Variation.INITIAL, _INITIAL) if fits else OTHER_GIVEN
    short, long = sorted((a.words[0], b.words[0]), key=len)
    inside = len(b.words) == 1 and not parts(short).full and any(turn in long * 2 for turn in rotations(short))
    return PART if inside and len(short) < len(long) else OTHER_GIVEN


@remembered
def fullness(name: str) -> tuple[bool, bool, bool, int, int]:
    """Make a key that sorts the spellings of one person's name from the least telling to the most."""
    found = parts(name)
    return found.full, bool(found.suffix), is_known(found.words[0]), len(found.words), len(found.words[0])


@remembered
def principal(names: frozenset[str]) -> list[str]:
    """Drop the initials, nicknames and typos that a fuller name among these explains."""
    kept: list[str] = []
    for name in sorted(names, key=lambda name: (fullness(name), name), reverse=True):
        if not any(likeness(name, other).fits for other in kept):
            kept.append(name)
    return kept


@remembered
def any_alike(a: frozenset[str], b: frozenset[str]) -> bool:
    return any(likeness(x, y).shared for x in principal(a) for y in principal(b))


@remembered
def full_ones(names: frozenset[str]) -> frozenset[str]:
    return frozenset([name for name in names if parts(name).full])


@remembered
def several_people(names: frozenset[str], by_surname: bool) -> bool:
    """Tell whether the names on one identifier are those of several people.

    A new surname is no surprise on a personal mailbox. It counts only `by_surname`.
    """
    found = [likeness(a, b) for a, b in combinations(principal(names), 2)] if len(names) > 1 else []
    return any(pair.conflict or (by_surname and pair is OTHER_SURNAME) for pair in found)


@remembered
def conflict(a: frozenset[str], b: frozenset[str]) -> Relation | None:
    """Find a conflict between the names of two groups, unless any one pair of them fits."""
    found = [likeness(x, y) for x in principal(a) for y in principal(b)]
    return None if any(pair.fits for pair in found) else next((pair.relation for pair in found if pair.conflict), None)
