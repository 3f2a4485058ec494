"""The evidence for and against two records being one place, event, idea, organization or thing."""

import math

from rapidfuzz.distance import OSA

from elephas_dagster.identity.evidence import (
    ISSUED,
    SAME_ADDRESS,
    Evidence,
    Match,
    address_likeness,
    id_numbers,
    same_cities,
    same_identifier,
    weigh,
)
from elephas_dagster.identity.rarity import KNOWN_WORD
from elephas_dagster.identity.weights import Conflict, Kind
from elephas_dagster.normalize import names, values
from elephas_dagster.normalize.frequencies import reaches
from elephas_dagster.normalize.traits import Traits, Values, name_key

SAME_PLACE_METRES = 300
# In a shorter name, a slip is too likely to make another name.
LONG_NAME = 16
# The types that a bare mention may turn out to have, by the type that was guessed for it.
_GUESSES = {"Place": ("Organization",), "Organization": ("Place",), "Person": ("AI", "Organization")}


def compare(a: Traits, b: Traits) -> Match:
    """Weigh two records of one type."""
    if a.times and b.times and a.times.isdisjoint(b.times):
        return Match.of([], Conflict.TIMES)
    issued = any(key.startswith(ISSUED) for key in a.identifiers & b.identifiers)
    if not issued and id_numbers(a, b):
        return Match.of([], Conflict.ID_NUMBERS)
    evidence, clash = _site(a, b)
    if a.times and b.times:
        evidence.append(weigh(Kind.TIME))
    if not (a.names | a.aliases).isdisjoint(b.names | b.aliases):
        evidence.insert(0, weigh(Kind.TITLE))
    elif any(values.marks(x) == values.marks(y) for x in a.names for y in b.names):
        evidence = _typo(a, b) + evidence
    else:
        clash = Conflict.MARKS
    return Match.of(evidence + _identifiers(a, b, issued), None if issued else clash)


def _typo(a: Traits, b: Traits) -> list[Evidence]:
    """Weigh names that are one edit apart."""
    typos = [(x, y) for x in a.names for y in b.names if len(x) >= 6 and OSA.distance(x, y) == 1]
    is_slip = any(len(x) >= LONG_NAME and (len(x) != len(y) or names.slipped(x, y)) for x, y in typos)
    if a.type == "Idea" and is_slip and _is_misspelled(a.words - b.words, b.words - a.words):
        return [weigh(Kind.SLIPPED_TITLE)]
    return [weigh(Kind.MISTYPED_TITLE)] if typos else []


def _is_misspelled(ours: Values, theirs: Values) -> bool:
    """Tell whether the words in which two names differ hold a non-word, unlike "baking" and "banking"."""
    # A letter in front makes an opposite, even of a term that no list has: "aperiodic".
    if any(x[1:] == y or y[1:] == x for x in ours for y in theirs):
        return False
    return not all(reaches(word, KNOWN_WORD) for word in ours | theirs)


def _identifiers(a: Traits, b: Traits, issued: bool) -> list[Evidence]:
    """Weigh each type of identifier once. `issued` says that the two have an id number in common."""
    common = a.identifiers & b.identifiers
    if not common:
        both = set(map(values.type_of, a.identifiers)) & set(map(values.type_of, b.identifiers))
        return [weigh(Kind.OTHER_LINK, detail=kind) for kind in ("domain", "url") if kind in both]
    evidence = []
    for kind, key in {values.type_of(key): key for key in sorted(common)}.items():
        # Many places share a site, many events a meeting link, and many firms a host.
        own = kind in ("url", "handle") and a.type not in ("Place", "Event") and not all(map(values.is_public, common))
        own = own or issued or (kind == "domain" and a.type == "Organization")
        evidence.append(same_identifier(key) if own else weigh(Kind.LINK, detail=kind))
    return evidence


def _site(a: Traits, b: Traits) -> tuple[list[Evidence], Conflict | None]:
    """Compare where two things are."""
    if a.points and b.points and min(_metres(x, y) for x in a.points for y in b.points) > _reach(a, b):
        return [], Conflict.COORDINATES
    if a.cities and b.cities and a.type != "Organization" and not same_cities(a, b):
        return [], Conflict.CITIES
    if a.addresses and b.addresses:
        same = max([address_likeness(x, y) for x in a.addresses for y in b.addresses]) >= SAME_ADDRESS
        return ([weigh(Kind.SITE)], None) if same else ([], Conflict.ADDRESSES)
    return [], None


def _reach(a: Traits, b: Traits) -> float:
    """Give the distance within which two points are one place. Each source gives a city's centre differently."""
    return SAME_PLACE_METRES if a.addresses or b.addresses or a.cities or b.cities else 10 * SAME_PLACE_METRES


def _metres(a: str, b: str) -> float:
    (north_a, east_a), (north_b, east_b) = (map(float, point.split(",")) for point in (a, b))
    return 111_000 * math.hypot(north_a - north_b, (east_a - east_b) * math.cos(math.radians(north_a)))


def across_types(a: Traits, b: Traits) -> Match:
    """Weigh two records of different types, which can be one only if a type was guessed."""
    for guess, other in ((a, b), (b, a)):
        # One can work for a person, so a bare employer does not turn someone of that name into a firm.
        fits = other.type in _GUESSES.get(guess.type, ()) and not (guess.type == "Person" and other.guessed)
        if guess.guessed and (guess.type == "Thing" or fits):
            known = [name for name in other.names | other.aliases if other.type != "Person" or names.parts(name).full]
            if not set(map(name_key, guess.spellings)).isdisjoint(map(name_key, known)):
                return Match.of([weigh(Kind.UNTYPED_TITLE)])
    return Match.of([], Conflict.TYPES)
