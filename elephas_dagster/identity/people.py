"""The evidence for and against two records being one person."""

import math
import re
from collections.abc import Collection
from operator import attrgetter

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from elephas_dagster.identity import weights
from elephas_dagster.identity.evidence import (
    ISSUED,
    OTHER_ADDRESS,
    SAME_ADDRESS,
    SAME_ID_NUMBER,
    SIMILAR_ADDRESS,
    SMOOTHING,
    Census,
    Evidence,
    Match,
    address_likeness,
    alike,
    id_numbers,
    same_cities,
    same_identifier,
    weigh,
)
from elephas_dagster.identity.weights import Conflict, Kind
from elephas_dagster.normalize import names, values
from elephas_dagster.normalize.names import Relation, Variation
from elephas_dagster.normalize.traits import ADDRESS, BIRTH, CITY, EMPLOYER, WORD, Traits, Values, name_key

# A shared identifier with more holders than this is as good as public.
HOUSEHOLD = 8
# A word that more people than this have in their names is no typo.
TYPO_HOLDERS = 2
_UNKNOWN_NICKNAME = Match.of([weigh(Kind.OWN_MAILBOX), weigh(Kind.OTHER_GIVEN_NAME)])
_SAME_BIRTH = (Kind.BIRTH_DATE, Kind.MISTYPED_BIRTH_DATE)


def conflict(a: Traits, b: Traits) -> Conflict | Relation | None:
    """Say why two people cannot be one, short of several agreements that outweigh it."""
    if clash := _name_conflict(a, b):
        return clash
    return Conflict.BIRTH_DATES if _compare_births(a.times, b.times) is Kind.OTHER_BIRTH_DATE else None


def _name_conflict(a: Traits, b: Traits) -> Relation | None:
    if a.names == b.names or not a.aliases.isdisjoint(b.names) or not b.aliases.isdisjoint(a.names):
        return None
    return names.conflict(a.names, b.names)


def compare(a: Traits, b: Traits, census: Census) -> Match:
    """Weigh all the evidence on two people."""
    clash = conflict(a, b)
    if clash and not id_numbers(a, b):
        return _UNKNOWN_NICKNAME if _on_ones_mailbox(a, b) else Match.of([], clash)
    evidence = _name(a, b, census) + _identifiers(a, b, census) + _whereabouts(a, b, census)
    if births := _compare_births(a.times, b.times):
        rarity = min(census.rarest(BIRTH, a.times), census.rarest(BIRTH, b.times))
        if all(piece.bits < weights.REAL_AGREEMENT for piece in evidence):
            rarity = min(rarity, weights.LONE_BIRTH_RARITY)
        evidence.append(weigh(births, rarity))
    match = Match.of(evidence)
    return Match.of(evidence, clash) if clash and not _outweighs_conflict(a, b, match) else match


def _on_ones_mailbox(a: Traits, b: Traits) -> bool:
    """Tell whether two with one surname have a mailbox that is named after just one of them, and nothing else."""
    if a.identifiers.isdisjoint(b.identifiers) or (a.identifiers - b.identifiers and b.identifiers - a.identifiers):
        return False
    users = [values.username(key) for key in a.identifiers & b.identifiers if key.startswith("email:")]
    pairs = [(names.parts(x).words, names.parts(y).words) for x in a.names for y in b.names]
    return any(x[-1] == y[-1] and (x[0] in user) != (y[0] in user) for x, y in pairs for user in users)


def _outweighs_conflict(a: Traits, b: Traits, match: Match) -> bool:
    """Tell whether an id number and further agreement show a conflict to be a mistake.

    Twins share a home and a birthday, and a father and son a home and a name, but neither an id number.
    """
    agreed = Match.of([piece for piece in match.evidence if piece.bits > 0])
    home, born = agreed.has(Kind.ADDRESS, Kind.SIMILAR_ADDRESS), match.has(*_SAME_BIRTH)
    named = not _name_conflict(a, b) or any(fuzz.token_sort_ratio(x, y) >= 85 for x in a.names for y in b.names)
    if match.has(*SAME_ID_NUMBER):
        return born or named or (home and not match.has(Kind.OTHER_BIRTH_DATE))
    return match.has(Kind.MISTYPED_ID_NUMBER) and sum((home, named, born)) >= 2


def _name(a: Traits, b: Traits, census: Census) -> list[Evidence]:
    """Weigh the best-matching pair of the two records' names."""
    first, second = a.spellings, b.spellings
    if not first or not second:
        return []
    # "J. Marsh" fits anyone, so it counts only for a record that has no fuller name.
    full_a, full_b = names.full_ones(first), names.full_ones(second)
    first, second = (full_a, full_b) if full_a and full_b else (first, second)
    pairs = [(x, x) for x in full_a & full_b] or [(x, y) for x in first for y in second]
    return [max([_weigh_names(x, y, census) for x, y in sorted(pairs)], key=attrgetter("bits"))]


def _weigh_names(x: str, y: str, census: Census) -> Evidence:
    likeness = names.likeness(x, y)
    if not likeness.shared:
        return Evidence(Kind.UNSHARED_NAME, -likeness.cost, likeness)
    first, second = names.parts(x), names.parts(y)
    fuller = [name.words for name in (first, second) if name.full]
    bits = weights.UNCOUNTED_NAME
    if fuller and not first.unspaced:
        rarity = min([census.rarity(WORD + words[0]) + census.rarity(WORD + words[-1]) for words in fuller])
        bits = max(weights.COMMONEST_NAME, Kind.NAME.bits(rarity - math.log2(census.people + SMOOTHING)))
        if Variation.TYPO in likeness.variations and likeness.cost >= names.TYPO:
            differing = set(first.words) ^ set(second.words)
            if min([census.holders.get(WORD + word, 0) for word in differing]) > TYPO_HOLDERS:
                return weigh(Kind.LOOKALIKE_NAME)
    namesakes = max(census.holders.get(name_key(x), 1), census.holders.get(name_key(y), 1))
    crowding = weights.NAMESAKES_DOUBLED * math.log2(max(1, namesakes / weights.FEW_NAMESAKES))
    return Evidence(Kind.NAME, max(weights.TRACE, bits - likeness.cost - crowding), likeness)


def _identifiers(a: Traits, b: Traits, census: Census) -> list[Evidence]:
    """Weigh the identifiers that the two have in common, and failing a personal one, those that they do not."""
    if not a.identifiers or not b.identifiers:
        return []
    common = [_weigh_identifier(key, census) for key in sorted(a.identifiers & b.identifiers)]
    common.sort(key=attrgetter("bits"), reverse=True)
    if any(piece.kind in (Kind.OWN_IDENTIFIER, *SAME_ID_NUMBER) for piece in common):
        return list(dict.fromkeys(common))[:2]
    return common[:1] + _unequal_identifiers(a, b, census)


def _weigh_identifier(key: str, census: Census) -> Evidence:
    if key not in census.shared:
        return same_identifier(key)
    if key.startswith(ISSUED):
        return weigh(Kind.SHARED_ID_NUMBER, census.rarity(key))
    is_public = values.is_public(key) or census.holders.get(key, 0) > HOUSEHOLD
    return weigh(
        Kind.PUBLIC_IDENTIFIER if is_public else Kind.SHARED_IDENTIFIER, census.rarity(key), values.type_of(key)
    )


def _unequal_identifiers(a: Traits, b: Traits, census: Census) -> list[Evidence]:
    if numbers := id_numbers(a, b):
        if any(len(x) >= 6 and OSA.distance(x, y) <= 1 + (len(x) > 6) for x, y in numbers) and not _serial(a, b):
            return [weigh(Kind.MISTYPED_ID_NUMBER, 1 if a.times or a.addresses else 0)]
        return [weigh(Kind.OTHER_ID_NUMBER)]
    own_a, own_b = ([key for key in side.identifiers if key not in census.shared] for side in (a, b))
    if users := set(map(values.username, own_a)) & set(map(values.username, own_b)) - {""}:
        return [max([_weigh_username(user, a.names | b.names, census) for user in users], key=attrgetter("bits"))]
    if types := set(map(values.type_of, own_a)) & set(map(values.type_of, own_b)):
        return [weigh(Kind.OTHER_IDENTIFIER, detail=min(types))]
    return []


def _serial(a: Traits, b: Traits) -> bool:
    """Tell whether two id numbers may have been issued one after the other, as twins' are."""
    return any(x.isdecimal() and y.isdecimal() and abs(int(x[-18:]) - int(y[-18:])) == 1 for x, y in id_numbers(a, b))


def _weigh_username(user: str, known_as: Values, census: Census) -> Evidence:
    """Weigh a username that both have. Namesakes choose alike, so only what the name does not explain counts."""
    words = {word for name in known_as for word in names.parts(name).words}
    words |= {other for word in words for other in names.familiar(word) | names.formal(word)}
    rest = re.sub(r"[\W_]", "", user)
    for word in sorted(words, key=lambda word: (-len(word), word)):
        rest = rest.replace(word, "")
    if len(user) < 4 or not known_as:
        return weigh(Kind.USERNAME_FROM_NAME)
    if sum(map(str.isdigit, rest)) >= 2:
        return weigh(Kind.UNUSUAL_USERNAME)
    if len(rest) < 5 and rest != user:
        return weigh(Kind.USERNAME_FROM_NAME)
    if all(map(str.isascii, words)):
        return weigh(Kind.UNUSUAL_USERNAME)
    # It may spell a name that is written in another script, though namesakes seldom spell theirs alike.
    return weigh(Kind.USERNAME_IN_OTHER_SCRIPT, census.rarity(user))


def _whereabouts(a: Traits, b: Traits, census: Census) -> list[Evidence]:
    """Weigh the cities, employers and addresses of two people."""
    found = []
    if a.cities and b.cities:
        same = same_cities(a, b)
        found.append(weigh(Kind.CITY, census.rarest(CITY, same)) if same else weigh(Kind.OTHER_CITY))
    if (a.employers and (b.employers or b.identifiers)) or (b.employers and a.identifiers):
        if same := alike(a.employers, b.employers):
            found.append(_weigh_employer(Kind.EMPLOYER, same, census))
        elif same := _mailed_from(a, b) | _mailed_from(b, a):
            found.append(_weigh_employer(Kind.EMPLOYERS_DOMAIN, same, census))
        elif a.employers and b.employers:
            found.append(weigh(Kind.OTHER_EMPLOYER))
    if a.addresses and b.addresses:
        near = max([address_likeness(x, y) for x in a.addresses for y in b.addresses])
        rarity = min(census.rarest(ADDRESS, a.addresses), census.rarest(ADDRESS, b.addresses))
        if near >= SIMILAR_ADDRESS:
            found.append(weigh(Kind.ADDRESS if near >= SAME_ADDRESS else Kind.SIMILAR_ADDRESS, rarity))
        elif near < OTHER_ADDRESS:
            found.append(weigh(Kind.OTHER_ADDRESS))
    return found


def with_ties(match: Match, common: Collection[str], census: Census) -> Match:
    """Weigh cities and employers again, given the keys of those that relationships show the two to have in common."""
    evidence = match.evidence
    if cities := frozenset([key.removeprefix(CITY) for key in common if key.startswith(CITY)]):
        evidence = [piece for piece in evidence if piece.kind not in (Kind.CITY, Kind.OTHER_CITY)]
        evidence.append(weigh(Kind.CITY, census.rarest(CITY, cities)))
    if employers := frozenset([key.removeprefix(EMPLOYER) for key in common if key.startswith(EMPLOYER)]):
        outdated = (Kind.EMPLOYER, Kind.OTHER_EMPLOYER, Kind.EMPLOYERS_DOMAIN)
        evidence = [piece for piece in evidence if piece.kind not in outdated]
        evidence.append(_weigh_employer(Kind.EMPLOYER, employers, census))
    return Match.of(evidence)


def _weigh_employer(kind: Kind, same: Values, census: Census) -> Evidence:
    rarity = census.rarest(EMPLOYER, same)
    return Evidence(kind, min(kind.bits(rarity), weights.COMMON_EMPLOYER * rarity))


def _mailed_from(a: Traits, b: Traits) -> Values:
    """Find the employers of `a` at whose domain `b` has a mailbox."""
    domains = set(map(values.mail_domain, b.identifiers)) if a.employers else ()
    return frozenset([employer for employer in a.employers if not values.domain_forms(employer).isdisjoint(domains)])


def _compare_births(a: Values, b: Values) -> Kind | None:
    """Tell whether birth dates agree, agree but for a typo or swapped day and month, or differ."""
    if not a or not b:
        return None
    if a & b:
        return Kind.BIRTH_DATE
    for x in a:
        for y in b:
            generation_apart = x[4:] == y[4:] and 15 < abs(int(x[:4]) - int(y[:4])) < 60
            if (OSA.distance(x, y) < 2 and not generation_apart) or x == y[:4] + y[6:] + y[4:6]:
                return Kind.MISTYPED_BIRTH_DATE
    # What is not a date at all is a mistake, not a difference.
    return Kind.OTHER_BIRTH_DATE if any(map(values.is_date, a)) and any(map(values.is_date, b)) else None
