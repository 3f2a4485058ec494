"""The evidence for and against two records being one person."""

import math
import re
from collections.abc import Collection

from rapidfuzz import fuzz
from rapidfuzz.distance import OSA

from elephas_dagster.identity.evidence import (
    ISSUED,
    OWN_IDENTIFIER,
    SMOOTHING,
    Census,
    Evidence,
    Match,
    address_likeness,
    alike,
    id_numbers,
    same_cities,
)
from elephas_dagster.normalize import names, values
from elephas_dagster.normalize.traits import ADDRESS, BIRTH, CITY, EMPLOYER, WORD, Traits, Values, name_key

_MAILED = "mail at the employer's domain"
_UNKNOWN_NICKNAME = Match.of([("one's own mailbox, and the same surname", 3.5), ("different given names", -2)])


def conflict(a: Traits, b: Traits) -> str | None:
    """Why two people cannot be one, short of several agreements that outweigh it."""
    return _name_conflict(a, b) or ("different birth dates" if _births(a.times, b.times) < 0 else None)


def _name_conflict(a: Traits, b: Traits) -> str | None:
    if a.names == b.names or not a.aliases.isdisjoint(b.names) or not b.aliases.isdisjoint(a.names):
        return None
    return names.conflict(a.names, b.names)


def compare(a: Traits, b: Traits, census: Census) -> Match:
    clash = conflict(a, b)
    if clash and not id_numbers(a, b):
        return _UNKNOWN_NICKNAME if _on_ones_mailbox(a, b) else Match.of([], clash)
    evidence = _name(a, b, census) + _identifiers(a, b, census) + _whereabouts(a, b, census)
    if (born := _births(a.times, b.times)) > 0:
        rarity = min(census.rarest(BIRTH, a.times), census.rarest(BIRTH, b.times))
        # Among thousands, many share a birthday, so it only adds to an agreement that is there.
        rarity = rarity if any(bits >= 1 for _, bits in evidence) else min(rarity, 3)
        evidence.append(("same birth date", 0.6 * rarity) if born == 1 else ("birth date but for a typo", 0.3 * rarity))
    elif born:
        evidence.append(("different birth dates", -2))
    return Match.of(evidence, None if clash and _outweighed(a, b, evidence, born) else clash)


def _on_ones_mailbox(a: Traits, b: Traits) -> bool:
    """Whether two who share a surname have a mailbox that is named after just one of them, and nothing else."""
    if a.identifiers.isdisjoint(b.identifiers) or (a.identifiers - b.identifiers and b.identifiers - a.identifiers):
        return False
    users = [values.username(key) for key in a.identifiers & b.identifiers if key.startswith("email:")]
    pairs = [(names.parts(x).words, names.parts(y).words) for x in a.names for y in b.names]
    return any(x[-1] == y[-1] and (x[0] in user) != (y[0] in user) for x, y in pairs for user in users)


def _outweighed(a: Traits, b: Traits, evidence: Evidence, born: float) -> bool:
    """Twins share a home and a birthday, and a father and son a home and a name, but neither an id number."""
    agreed = {name for name, bits in evidence if bits > 0}
    home = not agreed.isdisjoint(("same address", "similar address"))
    named = not _name_conflict(a, b) or any(fuzz.token_sort_ratio(x, y) >= 85 for x in a.names for y in b.names)
    if "same id number" in agreed:
        return born > 0 or named or (home and not born)
    return "id number but for a typo" in agreed and home + named + (born > 0) >= 2


def _name(a: Traits, b: Traits, census: Census) -> Evidence:
    first, second = a.spellings, b.spellings
    if not first or not second:
        return []
    # "J. Marsh" fits anyone, so it counts only for a record that has no fuller name.
    full_a, full_b = names.full_ones(first), names.full_ones(second)
    first, second = (full_a, full_b) if full_a and full_b else (first, second)
    pairs = [(x, x) for x in full_a & full_b] or [(x, y) for x in first for y in second]
    bits, label = max([_name_bits(x, y, census) for x, y in pairs])
    return [(label, bits)] if bits else []


def _name_bits(x: str, y: str, census: Census) -> tuple[float, str]:
    found = names.likeness(x, y)
    if not found.shared:
        return -found.cost, found.label
    first, second = names.parts(x), names.parts(y)
    fuller = [name.words for name in (first, second) if name.full]
    weight = 1.9
    if fuller and not first.unspaced:
        rarity = min([census.rarity(WORD + words[0]) + census.rarity(WORD + words[-1]) for words in fuller])
        weight = min(2.9, max(1.7, 1.5 + 0.2 * (rarity - math.log2(census.people + SMOOTHING))))
        users = [census.holders.get(WORD + word, 0) for word in set(first.words) ^ set(second.words)]
        if "typo" in found.label and found.cost >= names.TYPO and min(users) > 2:
            return -1, "different names, though alike"
    namesakes = max(census.holders.get(name_key(x), 1), census.holders.get(name_key(y), 1))
    return max(0.1, weight - found.cost - 0.5 * math.log2(max(1, namesakes / 4))), found.label


def _identifiers(a: Traits, b: Traits, census: Census) -> Evidence:
    if not a.identifiers or not b.identifiers:
        return []
    found = []
    for key in a.identifiers & b.identifiers:
        kind, rarity = key.partition(":")[0], census.rarity(key)
        if key.startswith(ISSUED):
            found.append(("same id number", 0.45 * rarity + 1 if key in census.shared else OWN_IDENTIFIER))
        elif key not in census.shared:
            found.append((f"same {kind}", OWN_IDENTIFIER))
        elif values.is_public(key) or census.holders.get(key, 0) > 8:
            found.append((f"same public {kind}", min(0.8, 0.2 * rarity)))
        else:
            found.append((f"same shared {kind}", min(2.2, 1.2 + 0.15 * rarity)))
    if any(bits == OWN_IDENTIFIER or name == "same id number" for name, bits in found):
        return sorted(set(found), key=lambda item: (-item[1], item[0]))[:2]
    found = sorted(found, key=lambda item: (-item[1], item[0]))[:1]
    own_a, own_b = ([key for key in side.identifiers if key not in census.shared] for side in (a, b))
    if numbers := id_numbers(a, b):
        if any(len(x) >= 6 and OSA.distance(x, y) <= 1 + (len(x) > 6) for x, y in numbers) and not _serial(a, b):
            return [*found, ("id number but for a typo", 1.0 if not (a.times or a.addresses) else 2.5)]
        return [*found, ("different id numbers", -2.5)]
    if users := set(map(values.username, own_a)) & set(map(values.username, own_b)) - {""}:
        weight = max([_username_bits(user, a.names | b.names, census) for user in users])
        # Not enough to lift even the rarest name to a merge.
        return [*found, ("same unusual username", weight) if weight else ("same username, made of the name", 0.25)]
    if kinds := {key.partition(":")[0] for key in own_a} & {key.partition(":")[0] for key in own_b}:
        found.append((f"different {min(kinds)}s", -0.4))
    return found


def _serial(a: Traits, b: Traits) -> bool:
    """Whether two id numbers may have been issued one after the other, as twins' are."""
    return any(x.isdecimal() and y.isdecimal() and abs(int(x[-18:]) - int(y[-18:])) == 1 for x, y in id_numbers(a, b))


def _username_bits(user: str, known_as: Values, census: Census) -> float:
    """Namesakes choose the same username, so only the part that the name does not explain is evidence."""
    words = {word for name in known_as for word in names.parts(name).words}
    words |= {other for word in words for other in names.familiar(word) | names.formal(word)}
    rest = re.sub(r"[\W_]", "", user)
    for word in sorted(words, key=lambda word: (-len(word), word)):
        rest = rest.replace(word, "")
    if len(user) < 4 or not known_as:
        return 0
    if sum(map(str.isdigit, rest)) >= 2:
        return 2.2
    if len(rest) < 5 and rest != user:
        return 0
    # It may spell a name that is written in another script, though namesakes seldom spell theirs alike.
    return 2.2 if all(map(str.isascii, words)) else min(2.2, 0.2 * census.rarity(user))


def _whereabouts(a: Traits, b: Traits, census: Census) -> Evidence:
    found = []
    if a.cities and b.cities:
        if same := same_cities(a, b):
            found.append(("same city", _city_bits(same, census)))
        else:
            found.append(("different cities", -0.5))
    if (a.employers and (b.employers or b.identifiers)) or (b.employers and a.identifiers):
        if same := alike(a.employers, b.employers):
            found.append(("same employer", _employer_bits(same, census)))
        elif same := _mailed_from(a, b) | _mailed_from(b, a):
            found.append((_MAILED, _employer_bits(same, census)))
        elif a.employers and b.employers:
            found.append(("different employers", -1))
    if a.addresses and b.addresses:
        near = max([address_likeness(x, y) for x in a.addresses for y in b.addresses])
        rarity = min(census.rarest(ADDRESS, a.addresses), census.rarest(ADDRESS, b.addresses), 8)
        if near >= 0.75:
            found.append(("same address", 0.5 * rarity) if near >= 0.9 else ("similar address", 0.3 * rarity))
        elif near < 0.6:
            found.append(("different addresses", -0.7))
    return found


def tied(evidence: Evidence, common: Collection[str], census: Census) -> Evidence:
    """With the cities and employers that two people have in common once their relationships are counted too."""
    for prefix, agreement, difference, bits in (
        (CITY, "same city", "different cities", _city_bits),
        (EMPLOYER, "same employer", "different employers", _employer_bits),
    ):
        if same := frozenset([key.removeprefix(prefix) for key in common if key.startswith(prefix)]):
            outdated = (agreement, difference, _MAILED) if prefix == EMPLOYER else (agreement, difference)
            evidence = [*[it for it in evidence if it[0] not in outdated], (agreement, bits(same, census))]
    return evidence


def _city_bits(same: Values, census: Census) -> float:
    return 0.4 + 0.08 * census.rarest(CITY, same)


def _employer_bits(same: Values, census: Census) -> float:
    rarity = census.rarest(EMPLOYER, same)
    return min(1 + 0.12 * rarity, 0.5 * rarity)


def _mailed_from(a: Traits, b: Traits) -> Values:
    domains = set(map(values.mail_domain, b.identifiers)) if a.employers else ()
    return frozenset([employer for employer in a.employers if not values.domain_forms(employer).isdisjoint(domains)])


def _births(a: Values, b: Values) -> float:
    """1 if they agree, a half if they do but for a typo or swapped day and month, and -1 if they differ."""
    if a & b:
        return 1
    for x in a:
        for y in b:
            generation_apart = x[4:] == y[4:] and 15 < abs(int(x[:4]) - int(y[:4])) < 60
            if (OSA.distance(x, y) < 2 and not generation_apart) or x == y[:4] + y[6:] + y[4:6]:
                return 0.5
    # What is not a date at all is a mistake, not a difference.
    return -1 if any(map(values.is_date, a)) and any(map(values.is_date, b)) else 0
