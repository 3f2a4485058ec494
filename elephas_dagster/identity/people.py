"""The evidence for and against two records being one person."""

import math
from collections.abc import Collection
from itertools import product
from operator import attrgetter
from string import digits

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
from elephas_dagster.identity.rarity import is_rare_name, is_rare_username
from elephas_dagster.identity.weights import Conflict, Kind
from elephas_dagster.normalize import names, values
from elephas_dagster.normalize.caching import remembered
from elephas_dagster.normalize.names import Relation, Variation
from elephas_dagster.normalize.traits import ADDRESS, BIRTH, CITY, EMPLOYER, WORD, Traits, Values, name_key, usernames

# A shared identifier with more holders than this is as good as public.
HOUSEHOLD = 8
# A surname that more people here have than this is common among those whom the owner knows.
LARGE_FAMILY = 20
# A word that more people than this have in their names is no typo.
TYPO_HOLDERS = 2
_NEW_SURNAME = Match.of([weigh(Kind.OWN_MAILBOX), weigh(Kind.OTHER_SURNAME)])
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
    return names.conflict(a.real_names, b.real_names)


def compare(a: Traits, b: Traits, census: Census) -> Match:
    """Weigh all the evidence on two people."""
    clash = conflict(a, b)
    if clash and not id_numbers(a, b):
        return _UNKNOWN_NICKNAME if _may_be_nickname(a, b) else Match.of([], clash)
    if not clash and a.names != b.names and _may_be_new_surname(a, b, census):
        return _NEW_SURNAME
    evidence = _name(a, b, census) + _identifiers(a, b, census) + _whereabouts(a, b, census)
    if births := _compare_births(a.times, b.times):
        rarity = min(census.rarest(BIRTH, a.times), census.rarest(BIRTH, b.times))
        if all(piece.bits < weights.REAL_AGREEMENT for piece in evidence):
            rarity = min(rarity, weights.LONE_BIRTH_RARITY)
        evidence.append(weigh(births, rarity))
    match = Match.of(evidence)
    return Match.of(evidence, clash) if clash and not _outweighs_conflict(a, b, match) else match


def share_rare_name(a: Traits, b: Traits, census: Census) -> bool:
    """Tell whether two people have one full name, give or take a slip, that is rare here and in the world."""
    loosely = bool(a.logins or b.logins or a.usernames & b.usernames)
    surnames = _rare_surnames(a.spellings, b.spellings, loosely)
    return any(census.holders.get(WORD + surname, 0) <= LARGE_FAMILY for surname in surnames)


@remembered
def _rare_surnames(ours: Values, theirs: Values, loosely: bool) -> list[str]:
    """List the surnames of the rare names that two people have in common, `loosely` with an initial or a typo."""
    found = []
    for x, y in product(ours, theirs):
        likeness = names.likeness(x, y)
        if Variation.SUFFIX in likeness.variations:
            continue  # a father and son share even a rare name
        if likeness.shared and (loosely or likeness.cost < names.TYPO):
            full = names.full_ones(frozenset([x, y]))
            if full and all(map(is_rare_name, full)):
                found.append(names.parts(min(full)).words[-1])
    return found


def is_personal(key: str, known_as: Values) -> bool:
    """Tell whether an identifier looks like one person's, so that two surnames on it are a change of name.

    A phone may be an office's, and a mailbox that is named after none of its users may be a program's.
    """
    kind, _, value = key.partition(":")
    if kind != "email":
        return kind != "phone"
    user, words = values.username(kind, value), [names.parts(name).words for name in known_as]
    return any(word[:4] in user for name in words for word in name if len(word) > 1) or any(
        user.startswith(name[0][0] + name[-1][0]) for name in words
    )


def _common_mailboxes(a: Traits, b: Traits) -> list[str]:
    """List the private mailboxes that both use, unless each also has an identifier that the other lacks."""
    if a.identifiers.isdisjoint(b.identifiers) or (a.identifiers - b.identifiers and b.identifiers - a.identifiers):
        return []
    return [key for key in a.identifiers & b.identifiers if key.startswith("email:") and not values.is_public(key)]


def _may_be_new_surname(a: Traits, b: Traits, census: Census) -> bool:
    """Tell whether two differ only in surname, on a mailbox that seems shared only because they both use it."""
    if not any(key in census.shared and census.holders.get(key, 0) <= 2 for key in _common_mailboxes(a, b)):
        return False
    return {names.likeness(x, y).relation for x in a.names for y in b.names} == {Relation.OTHER_SURNAME}


def _may_be_nickname(a: Traits, b: Traits) -> bool:
    """Tell whether two with one surname use a mailbox that is named after just one of them."""
    for key in _common_mailboxes(a, b):
        user = values.username(*key.split(":", 1))
        pairs = [(names.parts(x).words, names.parts(y).words) for x in a.names for y in b.names]
        if any(x[-1] == y[-1] and _named_after(user, x) != _named_after(user, y) for x, y in pairs):
            return True
    return False


def _named_after(user: str, words: tuple[str, ...]) -> bool:
    """Tell whether a user name holds a given name, or its initial beside the surname."""
    given, surname = words[0], words[-1]
    return given in user or user.startswith(given[0] + surname) or user.rstrip(digits) == surname + given[0]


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
    if not (best := census.weighed_names.get((first, second))):
        weighed = [_weigh_names(x, y, census) for x, y in _comparable(first, second)]
        best = census.weighed_names[first, second] = max(weighed, key=attrgetter("bits"))
    # A user name may be unlike its owner's name.
    return [best] if best.bits > 0 or (a.real_names and b.real_names) else []


def _comparable(ours: Values, theirs: Values) -> list[tuple[str, str]]:
    """List the pairs of names that are worth weighing. "J. Marsh" fits anyone, so a fuller name goes before it."""
    full_ours, full_theirs = names.full_ones(ours), names.full_ones(theirs)
    if full_ours and full_theirs:
        ours, theirs = full_ours, full_theirs
    return sorted([(name, name) for name in full_ours & full_theirs] or product(ours, theirs))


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
    if users := usernames(a) & usernames(b):
        # A household's mailbox has been weighed already.
        users -= {
            values.username(*key.split(":", 1)) for key in a.identifiers & b.identifiers if not values.is_public(key)
        }
    if users:
        return [max([_weigh_username(user, a, b, census) for user in sorted(users)], key=attrgetter("bits"))]
    if types := set(map(values.type_of, own_a)) & set(map(values.type_of, own_b)):
        return [weigh(Kind.OTHER_IDENTIFIER, detail=min(types))]
    return []


def _serial(a: Traits, b: Traits) -> bool:
    """Tell whether two id numbers may have been issued one after the other, as twins' are."""
    return any(x.isdecimal() and y.isdecimal() and abs(int(x[-18:]) - int(y[-18:])) == 1 for x, y in id_numbers(a, b))


def _weigh_username(user: str, a: Traits, b: Traits, census: Census) -> Evidence:
    """Weigh a username that both have. Namesakes choose alike, so only what the name does not explain counts."""
    known_as = a.real_names | b.real_names
    words = {word for name in known_as for word in names.parts(name).words}
    words |= {other for word in words for other in names.familiar(word) | names.formal(word)}
    rest = user
    for word in sorted(words, key=lambda word: (-len(word), word)):
        rest = rest.replace(word, "")
    is_latin = all(map(str.isascii, words))
    if not all(any(len(names.parts(name).words) > 1 for name in side.real_names) for side in (a, b)):
        # One of them has no surname to compare, so the username stands in for it.
        spelled = [name for name in names.full_ones(known_as) if names.parts(name).words[-1] in user]
        if any(map(is_rare_name, spelled)) if spelled else is_latin and is_rare_username(user):
            return weigh(Kind.RARE_USERNAME)
    if len(user) < 4 or not known_as:
        return weigh(Kind.USERNAME_FROM_NAME)
    if sum(map(str.isdigit, rest)) >= 2:
        return weigh(Kind.UNUSUAL_USERNAME)
    if len(rest) < 5 and rest != user:
        return weigh(Kind.USERNAME_FROM_NAME)
    if is_latin:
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
