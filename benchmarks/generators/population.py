"""The people of a generated history, and how a producer writes down a name."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

from benchmarks.generators import word_lists
from benchmarks.generators.ground_truth import Home
from elephas_dagster.demo.journal_writer import domain

_AREA_CODES = word_lists.split("""202 206 208 212 213 214 215 303 305 312 313 314 317 402 404 406 410 412 414 415 480
    503 504 505 509 510 512 520 602 608 612 615 617 619 702 713 720 801 808 919""")
_MAIL_HOSTS = ("post.example", "inbox.example", "letters.example")


@dataclass(frozen=True)
class Skew:
    """Lopsided data, which tests how work grows."""

    hub_share: float = 0.0  # person 0 is in this share of all journals
    namesakes: int = 0  # this many people have one name
    shared_address: int = 0  # this many people are behind one email address and one street address


@dataclass(slots=True)
class Person:
    number: int
    given: str
    family: str
    suffix: str
    phone: str
    household_phone: str
    address: str  # of the first home
    org: str
    homes: list[Home]
    email: str = ""
    work_email: str = ""

    @property
    def name(self) -> str:
        return word_lists.full_name(self.given, self.family) + self.suffix

    def home_at(self, time: datetime) -> Home:
        return self.homes[-1] if time >= self.homes[-1].since else self.homes[0]

    def written(self, rng: Random) -> str:
        """The name as one producer wrote it once."""
        given, family, roll = self.given, self.family, rng.random()
        if word_lists.unspaced(family):
            return f"{family} {given}" if roll < 0.1 else self.name
        if roll < 0.05:
            return f"{family}, {given}{self.suffix}"
        if roll < 0.09:
            return f"{given[0]}. {family}{self.suffix}"
        if roll < 0.13:
            return f"{given} {word_lists.typo(family, rng)}{self.suffix}"
        if roll < 0.23:
            return f"{word_lists.NICKNAMES.get(given, given)} {family}{self.suffix}"
        if roll < 0.25:
            return rng.choice((self.name.upper(), self.name.lower(), f"Dr. {self.name}", f"{given} {family}"))
        return word_lists.unaccented(self.name) if roll < 0.45 else self.name


def populate(count: int, rng: Random, start: datetime, end: datetime, skew: Skew) -> list[Person]:
    """People in order of household, so that neighbours in the list have most in common."""
    people: list[Person] = []
    while len(people) < count:
        people += _household(len(people), rng, start, end, people[-1] if people and rng.random() < 0.7 else None)
    del people[count:]
    for person in rng.sample(people, skew.namesakes):
        person.given, person.family, person.suffix = "James", "Smith", ""
    taken: dict[str, int] = {}
    for person in people:
        box = (
            ""
            if word_lists.unspaced(person.family)
            else word_lists.unaccented(f"{person.given}.{person.family}").lower()
        )
        box = box.replace("'", "") or "".join(rng.choices("bdghjkmnpswy", k=6))
        taken[box] = taken.get(box, 0) + 1
        box += str(taken[box]) if taken[box] > 1 else ""
        person.email, person.work_email = f"{box}@{rng.choice(_MAIL_HOSTS)}", f"{box}@{domain(person.org)}"
    for person in rng.sample(people, skew.shared_address):
        person.email, person.address = "residents@harbour-tower.example", "1 Harbour Tower"
    return people


def _household(first: int, rng: Random, start: datetime, end: datetime, neighbour: Person | None) -> list[Person]:
    names, size = word_lists.tradition(rng), rng.choices((1, 2, 3, 4), (75, 15, 6, 4))[0]
    family, address = names.family.draw(rng), word_lists.street_address(rng)
    city = neighbour.homes[0].city if neighbour else word_lists.CITIES.draw(rng)
    homes = [Home(start - timedelta(days=rng.randint(30, 3000)), city)]
    if rng.random() < 0.1 and (elsewhere := word_lists.CITIES.draw(rng)) != city:
        homes.append(Home(start + timedelta(days=round((end - start).days * rng.uniform(0.2, 0.8))), elsewhere))
    members = [(given, "") for given in dict.fromkeys(names.given.draw(rng) for _ in range(size))]
    if size > 1 and not word_lists.unspaced(family) and rng.random() < 0.06:
        members[:1] = [(members[0][0], " Sr."), (members[0][0], " Jr.")]
    landline = _phone(2 * first + 1) if len(members) > 1 else ""
    people = []
    for number, (given, suffix) in enumerate(members, first):
        org = neighbour.org if neighbour and rng.random() < 0.4 else word_lists.EMPLOYERS.draw(rng)
        people.append(Person(number, given, family, suffix, _phone(2 * number), landline, address, org, homes))
    return people


def _phone(serial: int) -> str:
    """A number of its own for each serial, until the 555 numbers run out."""
    line, area = divmod(serial, len(_AREA_CODES))
    return f"+1 {_AREA_CODES[area]} 555 {(line * 3571 + area * 997) % 10_000:04d}" if line < 10_000 else ""
