"""What is compared of a record or a group of them, and the keys that bring likely pairs together."""

from collections.abc import Callable
from typing import NamedTuple

from elephas_dagster.model.ontology import Identifier, Record
from elephas_dagster.normalize import names, values
from elephas_dagster.normalize.caching import remembered

Values = frozenset[str]
NONE: Values = frozenset()
# Prefixes of keys. An identifier is its own key.
NAME, BLOCK, INITIAL, WORD, CITY, EMPLOYER, ADDRESS, BIRTH = "n ", "b ", "i ", "w ", "c ", "e ", "a ", "d "
USER = "u "
# Shorter user names are not worth a comparison.
_SHORTEST_USERNAME = 5
# Between two guesses at a type, the vaguer yields. A bare employer may well be a café.
_VAGUENESS = {"Organization": 1, "Thing": 2}


class Traits(NamedTuple):
    """What is compared of a record, all in normal form. Records with equal traits are the same thing."""

    type: str
    guessed: bool
    names: Values
    aliases: Values
    logins: Values  # those of a person's names that are user names
    words: Values  # of the name of an idea
    identifiers: Values
    usernames: Values  # within the identifiers
    cities: Values
    employers: Values
    addresses: Values
    times: Values  # of a birth or an event
    points: Values

    @property
    def is_bare(self) -> bool:
        """Whether it is a name and nothing more."""
        return not any((self.identifiers, self.cities, self.employers, self.addresses, self.times, self.points))

    @property
    def spellings(self) -> Values:
        return self.names | self.aliases if self.aliases else self.names

    @property
    def real_names(self) -> Values:
        return self.names - self.logins if self.logins else self.names

    def joined(self, other: "Traits") -> "Traits":
        """Combine the traits of two records that are one."""
        kind = self.type
        if self.type != other.type:
            kind = max(self, other, key=lambda side: (not side.guessed, -_VAGUENESS.get(side.type, 0))).type
            # Names are in the normal form of their type, so those of a wrong guess are dropped.
            stated, guess = (self, other) if kind == self.type else (other, self)
            self, other = stated, guess._replace(names=NONE, aliases=NONE, logins=NONE, words=NONE)
        if self is other:
            return self
        merged = [a if b <= a else a | b for a, b in zip(self[2:], other[2:], strict=True)]
        return Traits(kind, self.guessed and other.guessed, *merged)


@remembered
def _normal(form: Callable[[str], str], raw: str) -> Values:
    return frozenset([value]) if (value := form(raw)) else NONE


def traits_of(record: Record, region: str) -> Traits:
    """Put a record in normal form. `region` is that of phone numbers without a country code."""
    kind, aliases, identifiers = record.type, NONE, NONE
    if kind == "Person":
        name, time = _normal(names.normal, record.name), record.birth_date and values.birth_date(record.birth_date)
    else:
        name, time = frozenset([values.label(record.name, kind)]), record.event_time
    if record.aliases:
        forms = [names.normal(a) if kind == "Person" else values.label(a, kind) for a in record.aliases]
        aliases = frozenset(filter(None, forms))
    if kind == "Organization":
        # With its legal form, as a mention of another type spells it.
        aliases = (aliases | {values.label(record.name, "Place")}) - name
    if record.identifiers:
        identifiers = frozenset(filter(None, [values.identifier(*found, region) for found in record.identifiers]))
    is_person = kind == "Person"
    users = _usernames(record.identifiers) if is_person and identifiers else NONE
    if is_person and not record.name.isascii():
        aliases = aliases | (names.in_each_script(record.name) - name) or NONE
    return Traits(
        type=kind,
        guessed=record.guessed,
        names=name,
        aliases=aliases,
        logins=name if users and names.is_login(record.name) else NONE,
        words=values.idea_words(record.name) if kind == "Idea" else NONE,
        identifiers=identifiers,
        usernames=users,
        cities=_normal(values.city, record.city) if record.city else NONE,
        employers=_normal(values.employer, record.org) if record.org else NONE,
        addresses=_normal(values.address, record.address) if record.address else NONE,
        times=frozenset([time]) if time else NONE,
        points=frozenset(["{},{}".format(*record.coordinates)]) if record.coordinates else NONE,
    )


@remembered
def _usernames(identifiers: tuple[Identifier, ...]) -> Values:
    return frozenset(filter(None, [values.username(*found) for found in identifiers])) or NONE


def usernames(traits: Traits) -> Values:
    """List the user names that a person goes by, in identifiers or in place of a name."""
    return traits.usernames.union(map(values.squashed, traits.logins)) if traits.logins else traits.usernames


def name_key(name: str) -> str:
    return NAME + name.replace(" ", "")


def blocks(traits: Traits) -> set[str]:
    """Make the blocking keys. Two records are compared only if they have one in common."""
    found = set(traits.identifiers)
    if traits.type == "Person":
        for name in traits.spellings:
            found.update(_person_blocks(name))
        for user in usernames(traits):
            # One that spells the whole name brings together only those whom the name does.
            if len(user) >= _SHORTEST_USERNAME and (traits.logins or NAME + user not in found):
                found.add(USER + user)
        # A user name may be an initial and a surname.
        found.update([f"{INITIAL}{login[1:]} {login[0]}" for login in traits.logins])
        found.update([BIRTH + time for time in traits.times])
        found.update([ADDRESS + address for address in traits.addresses])
        for address in traits.addresses:
            if len(words := [word for word in address.split() if len(word) > 3 and word.isalpha()]) > 1:
                found.add(ADDRESS + " ".join(sorted(sorted(words, key=len)[-2:])))
        return found
    for name in traits.spellings:
        found.add(NAME + name)
        if traits.times:
            found.update([f"{BLOCK}{time} {name[:3]}" for time in traits.times])
        elif len(name) >= 6:
            # One typo leaves the start or the end whole.
            marks, keep = "".join(values.marks(name)), min(6, len(name) // 2)
            found.update((f"{BLOCK}{name[:keep]}- {marks}", f"{BLOCK}-{name[-keep:]} {marks}"))
    return found


@remembered
def _person_blocks(name: str) -> tuple[str, ...]:
    found = names.parts(name)
    keys = [name_key(name.partition(",")[0])]
    if found.unspaced:
        turns = names.rotations(name) if found.full else [name]
        return *keys, *[f"{INITIAL}{turn[-1]} {turn[0]}" for turn in turns]
    if len(found.words) < 2:
        return tuple(keys)
    given = found.words[0]
    for surname in {found.words[-1], found.words[-2]} - {given} or {given}:
        keys.append(f"{INITIAL}{surname} {given[0]}")
        if len(surname) > 1 and len(given) > 1:
            # A typo spares one word, and the start or the end of the other. The form is the same for both orders.
            for whole, other in ((given, surname), (surname, given)):
                keys += [f"{BLOCK}{whole} {other[:2]}-", f"{BLOCK}{whole} -{other[-2:]}"]
            keys += [f"{BLOCK}{surname} {longer[:2]}-" for longer in names.formal(given) if len(longer) > len(given)]
    return tuple(keys)


def counted(traits: Traits) -> set[str]:
    """Make the keys, beside the blocks, whose frequency sets the weight of an agreement."""
    if traits.type != "Person":
        return set()
    words = [word for name in traits.names for word in names.parts(name).words if len(word) > 1]
    return whereabouts(traits).union([WORD + word for word in words])


def whereabouts(traits: Traits) -> set[str]:
    return {CITY + city.partition(",")[0] for city in traits.cities} | {EMPLOYER + name for name in traits.employers}
