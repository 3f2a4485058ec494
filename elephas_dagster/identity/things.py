"""The evidence for and against two records being one place, event, idea, organization or thing."""

import math

from rapidfuzz.distance import OSA

from elephas_dagster.identity.evidence import (
    ISSUED,
    OWN_IDENTIFIER,
    Evidence,
    Match,
    address_likeness,
    id_numbers,
    same_cities,
)
from elephas_dagster.normalize import names, values
from elephas_dagster.normalize.traits import Traits, name_key

SAME_PLACE_METRES = 300
# The types that a bare mention may turn out to have, by the type that was guessed for it.
_GUESSES = {"Place": ("Organization",), "Organization": ("Place",), "Person": ("AI", "Organization")}


def compare(a: Traits, b: Traits) -> Match:
    if a.times and b.times and a.times.isdisjoint(b.times):
        return Match.of([], "different times")
    common = a.identifiers & b.identifiers
    issued = any(key.startswith(ISSUED) for key in common)
    if not issued and id_numbers(a, b):
        return Match.of([], "different id numbers")
    evidence, clash = _site(a, b)
    evidence += [("same time", 1)] if a.times and b.times else []
    if not (a.names | a.aliases).isdisjoint(b.names | b.aliases):
        evidence.insert(0, ("same name", 4))
    elif any(values.marks(x) == values.marks(y) for x in a.names for y in b.names):
        if typos := [(x, y) for x in a.names for y in b.names if len(x) >= 6 and OSA.distance(x, y) == 1]:
            # In a short name, even a slip can make another word: causal, casual.
            sure = a.type == "Idea" and any(
                len(x) >= 16 and (len(x) != len(y) or names.slipped(x, y)) for x, y in typos
            )
            evidence.insert(0, ("same name but for a typo", 3.5 if sure else 1.5))
    elif not issued:
        clash = "different numbers or symbols"
    for kind in sorted({key.partition(":")[0] for key in common}):
        # Many places share a site, many events a meeting link, and many firms a host.
        own = kind in ("url", "handle") and a.type not in ("Place", "Event") and not all(map(values.is_public, common))
        own = own or issued or (kind == "domain" and a.type == "Organization")
        evidence.append(("same id number" if "_id" in kind else f"same {kind}", OWN_IDENTIFIER if own else 1.5))
    if not common:
        kinds = [{key.partition(":")[0] for key in side.identifiers} & {"url", "domain"} for side in (a, b)]
        evidence += [(f"different {kind}s", -1.5) for kind in sorted(kinds[0] & kinds[1])]
    return Match.of(evidence, None if issued else clash)


def _site(a: Traits, b: Traits) -> tuple[Evidence, str | None]:
    if a.points and b.points and min(_metres(x, y) for x in a.points for y in b.points) > _reach(a, b):
        return [], "different coordinates"
    if a.cities and b.cities and a.type != "Organization" and not same_cities(a, b):
        return [], "different cities"
    if a.addresses and b.addresses:
        same = max([address_likeness(x, y) for x in a.addresses for y in b.addresses]) >= 0.9
        return ([("same address", 2)], None) if same else ([], "different addresses")
    return [], None


def _reach(a: Traits, b: Traits) -> float:
    """A city's centre is given differently by each source."""
    return SAME_PLACE_METRES if a.addresses or b.addresses or a.cities or b.cities else 10 * SAME_PLACE_METRES


def _metres(a: str, b: str) -> float:
    (north_a, east_a), (north_b, east_b) = (map(float, point.split(",")) for point in (a, b))
    return 111_000 * math.hypot(north_a - north_b, (east_a - east_b) * math.cos(math.radians(north_a)))


def across_types(a: Traits, b: Traits) -> Match:
    for guess, other in ((a, b), (b, a)):
        # One can work for a person, so a bare employer does not turn someone of that name into a firm.
        fits = other.type in _GUESSES.get(guess.type, ()) and not (guess.type == "Person" and other.guessed)
        if guess.guessed and (guess.type == "Thing" or fits):
            known = [name for name in other.names | other.aliases if other.type != "Person" or names.parts(name).full]
            if not set(map(name_key, guess.spellings)).isdisjoint(map(name_key, known)):
                # Less than for the same type, which therefore wins when both exist.
                return Match.of([("same name, and no type of its own", 3.3)])
    return Match.of([], "different types")
