"""A seeded history of any size. Journals are written as they are made; only the people are kept."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from benchmarks.generators import word_lists
from benchmarks.generators.ground_truth import Habit, Truth
from benchmarks.generators.population import Person, Skew, populate
from elephas_dagster.common.text import fold
from elephas_dagster.demo.journal_writer import Journal, Writer, domain
from elephas_dagster.errors import ElephasError

__all__ = ["Skew", "Truth", "write_history"]

JOURNALS_PER_PERSON = 10
JOURNALS_PER_HABIT = 500
CIRCLE = 12
_SKILLS = ("weave", "scout", "dispatch", "sands", "taste", "look")
_VENUES = word_lists.split("Cafe Hall Library Park Studio Kitchen Gallery Club")
_OCCASIONS = word_lists.split("Lunch Dinner Coffee Workshop Concert Birthday_party Planning_meeting Lecture Picnic")
_ROUTINES = word_lists.split("Yoga Choir_practice Tennis Chess_night Pottery_class Swimming Book_club Piano_lesson")
_TIES = word_lists.split("knows knows friend_of colleague_of acquaintance_of")
_THINGS = word_lists.split("bicycle camera guitar kayak telescope laptop piano van")
_ACTIONS = word_lists.split("send_email create_calendar_event book_table order_groceries pay_invoice send_digest")
_TASTES = [
    *[("food", value) for value in word_lists.split("Thai_food ramen olives sourdough espresso liquorice oysters")],
    *[("music", value) for value in word_lists.split("jazz opera bluegrass techno")],
    *[("travel", value) for value in word_lists.split("window_seats night_trains early_flights camping")],
]


def write_history(
    root: Path,
    *,
    journals: int,
    seed: int = 1,
    days: int = 365,
    end: datetime | None = None,
    skew: Skew = Skew(),  # noqa: B008 (frozen)
) -> Truth:
    """Write `journals` files over the `days` before `end`, which is the last midnight in UTC unless given."""
    if journals < 0 or days < 1 or min(skew.namesakes, skew.shared_address) < 0 or not 0 <= skew.hub_share <= 1:
        raise ElephasError("A history needs at least one day, no negative count, and a hub_share from 0 to 1.")
    end = end or datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    start, rng = end - timedelta(days=days), Random(seed)
    count = max(journals // JOURNALS_PER_PERSON, CIRCLE, skew.namesakes, skew.shared_address)
    world = _World(rng, populate(count, rng, start, end, skew))
    planned = world.plan(journals // JOURNALS_PER_HABIT, start, days)
    writer = Writer(root, f"h{seed}")
    for number in range(journals):
        journal = Journal(rng.choice(_SKILLS), start + (end - start) * (number / journals))
        if planned and planned[-1][0] <= journal.time:
            world.report(journal, *planned.pop())
        else:
            world.improvise(journal)
        if rng.random() < skew.hub_share:
            world.add_hub(journal)
        writer.write(journal)
    return world.truth


class _World:
    def __init__(self, rng: Random, people: list[Person]) -> None:
        self.rng, self.people = rng, people
        self.truth = Truth([person.name for person in people])
        self._scenes = self._contact, self._gathering, self._acquaintance, self._belonging, self._mention, self._errand

    def plan(self, habits: int, start: datetime, days: int) -> list[tuple[datetime, Person, Habit | None]]:
        """What must be reported, latest first: both homes of those who move, and each turn of a habit."""
        rng = self.rng
        planned: list[tuple[datetime, Person, Habit | None]] = []
        for person in self.people:
            if len(person.homes) > 1:
                moved = person.homes[1].since
                planned += [(start + (moved - start) * rng.random(), person, None), (moved, person, None)]
        for person in rng.sample(self.people, habits):
            habit = Habit(person.number, f"{rng.choice(_ROUTINES)} at {self._venue(person)}", rng.choice((7, 7, 14)))
            last = start + timedelta(days=days - rng.randint(2, 7), hours=rng.randint(7, 20))
            turns = [last - timedelta(days=habit.every_days * turn) for turn in range(rng.randint(8, 26))]
            # One turn in ten is missed.
            planned += [(time, person, habit) for time in turns if time >= start and rng.random() < 0.9]
        return sorted(planned, key=lambda entry: entry[0], reverse=True)

    def report(self, journal: Journal, time: datetime, person: Person, habit: Habit | None) -> None:
        name = self._see(journal, person, identified=True)
        if habit:
            journal.event(habit.title, time, habit.title.partition(" at ")[2], [name])
            self.truth.habits.setdefault(habit, []).append(time)
        else:
            home = person.home_at(time)
            journal.home(name, home.city, home.since)
            if home not in (homes := self.truth.homes.setdefault(person.number, [])):
                homes.append(home)

    def improvise(self, journal: Journal) -> None:
        rng = self.rng
        if rng.random() < 0.35:
            return
        # Some people are in the owner's life far more than others.
        person = self.people[int(len(self.people) * rng.random() ** 1.5)]
        if rng.random() < 0.06:
            self.report(journal, journal.time, person, None)
        else:
            journal.confidence = rng.choices(("high", "med", "low"), (5, 3, 2))[0]
            rng.choices(self._scenes, (22, 28, 24, 8, 8, 10))[0](journal, person)

    def add_hub(self, journal: Journal) -> None:
        others = [e for e in journal.entities if e["type"] == "Person" and self.truth.person_of(e) != 0]
        if (name := self._see(journal, self.people[0], identified=True)) and others:
            journal.link(name, "knows", others[0]["name"])

    def _contact(self, journal: Journal, person: Person) -> None:
        name = self._see(journal, person, identified=True)
        if self.rng.random() < 0.5:
            journal.link(name, "works_at", journal.entity("Organization", person.org, domain=domain(person.org)))

    def _gathering(self, journal: Journal, host: Person) -> None:
        rng, venue = self.rng, self._venue(host)
        day = journal.time.replace(hour=0, minute=0, second=0, microsecond=0)
        time = day + timedelta(days=rng.randint(-3, 0), minutes=15 * rng.randint(32, 84))
        attendees = [self._see(journal, host), *self._company(journal, host, rng.randint(1, 3))]
        journal.event(f"{rng.choice(_OCCASIONS)} at {venue}", time, venue, attendees)

    def _acquaintance(self, journal: Journal, person: Person) -> None:
        name = self._see(journal, person)
        for other in self._company(journal, person, self.rng.randint(1, 2)):
            journal.link(name, self.rng.choice(_TIES), other)

    def _belonging(self, journal: Journal, person: Person) -> None:
        thing = f"{self.rng.choice(word_lists.TOWNS)} {self.rng.choice(_THINGS)}"
        journal.link(self._see(journal, person), "owns", journal.entity("Thing", thing))

    def _mention(self, journal: Journal, person: Person) -> None:
        name = person.given if self.rng.random() < 0.1 else person.written(self.rng)
        venue = journal.entity("Place", self._venue(person))
        journal.link(name, "visited", venue, sighting=self.truth.sight(person.number))

    def _errand(self, journal: Journal, _: Person) -> None:
        if self.rng.random() < 0.6:
            journal.action = self.rng.choice(_ACTIONS)
        else:
            taste = self.rng.randrange(len(_TASTES))
            journal.preference(*_TASTES[taste], liked=taste % 3 != 2)

    def _company(self, journal: Journal, person: Person, count: int) -> list[str]:
        """List up to `count` others, nearly always of the person's circle."""
        rng, first = self.rng, person.number // CIRCLE * CIRCLE
        pool = self.people if rng.random() < 0.08 else self.people[first : first + CIRCLE]
        others = [other for other in rng.sample(pool, min(count, len(pool))) if other is not person]
        return [name for other in others if (name := self._see(journal, other))]

    def _venue(self, person: Person) -> str:
        """One of the three haunts of the person's circle."""
        kind, town = divmod(person.number // CIRCLE * 3 + self.rng.randrange(3), len(word_lists.TOWNS))
        return f"{word_lists.TOWNS[town]} {_VENUES[(kind + town) % len(_VENUES)]}"

    def _see(self, journal: Journal, person: Person, *, identified: bool = False) -> str:
        """List a sighting and return its name; nothing if the journal has the name, which would be ambiguous."""
        rng, name = self.rng, person.written(self.rng)
        used = [e["name"] for e in journal.entities] + [link["source"] for link in journal.relationships]
        if fold(name) in map(fold, used):
            return ""
        email, phone, roll = "", "", rng.random() * (0.7 if identified else 1)
        if roll < 0.55:
            email = person.email if rng.random() < 0.75 else person.work_email
        if 0.4 < roll < 0.7:
            phone = person.phone
            phone = rng.choice((phone, phone.replace(" ", ""), phone[3:].replace(" ", "-")))
        if 0.7 < roll < 0.73:
            email = f"{rng.choice(('info', 'office'))}@{domain(person.org)}"
        if 0.73 < roll < 0.88:
            phone = person.household_phone
        home = person.home_at(journal.time)
        return journal.person(
            name,
            email=email,
            phone=phone,
            org=person.org if rng.random() < 0.3 else "",
            location=home.city if rng.random() < 0.35 else "",
            address=person.address if home is person.homes[0] and rng.random() < 0.15 else "",
            sighting=self.truth.sight(person.number),
        )
