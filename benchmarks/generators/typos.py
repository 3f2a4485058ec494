"""A record-linkage set like a census: several copies of each person, with errors in every field."""

from collections.abc import Iterator
from datetime import UTC, date, datetime, timedelta
from pathlib import Path
from random import Random
from typing import NamedTuple

from benchmarks.generators import word_lists
from benchmarks.generators.ground_truth import Truth
from elephas_dagster.demo.journal_writer import Journal, Writer
from elephas_dagster.errors import ElephasError

_START = datetime(2025, 1, 1, tzinfo=UTC)


class _Entry(NamedTuple):
    given: str
    family: str
    address: str
    town: str
    born: str  # YYYYMMDD; an error can make it no date at all
    id_number: str


def write_registry(root: Path, *, people: int, seed: int = 1) -> Truth:
    """Write one journal for each record, in mixed order: a true one and 0 to 5 faulty copies of each person."""
    if people < 0:
        raise ElephasError("A registry cannot have a negative number of people.")
    rng = Random(seed)
    entries = list(_entries(people, rng))
    truth = Truth([word_lists.full_name(entry.given, entry.family) for entry in entries])
    copies = rng.choices(range(6), (30, 25, 18, 12, 9, 6), k=people)
    records = [(person, copy) for person in range(people) for copy in range(copies[person] + 1)]
    rng.shuffle(records)
    writer = Writer(root, f"t{seed}")
    for number, (person, copy) in enumerate(records):
        entry = entries[person]
        for _ in range(rng.randint(1, 4) if copy else 0):
            entry = _spoiled(entry, rng.choice(entries), rng)
        journal = Journal("weave", _START + timedelta(days=30 * number / len(records)))
        journal.person(
            word_lists.full_name(entry.given, entry.family),
            address=entry.address,
            location=entry.town,
            birth_date=entry.born and f"{entry.born[:4]}-{entry.born[4:6]}-{entry.born[6:]}",
            external_id=entry.id_number,
            sighting=truth.sight(person),
        )
        writer.write(journal)
    return truth


def _entries(count: int, rng: Random) -> Iterator[_Entry]:
    names, last = word_lists.tradition(rng), None
    for id_number in map(str, rng.sample(range(10**7, 10**8), count)):
        born = f"{date(1930, 1, 1) + timedelta(days=rng.randrange(30_000)):%Y%m%d}"
        if last and rng.random() < 0.2 and (given := names.given.draw(rng)) != last.given:
            # One of the same household, and now and then a twin.
            last = last._replace(given=given, born=last.born if rng.random() < 0.05 else born, id_number=id_number)
        else:
            names = word_lists.tradition(rng)
            given, family = names.given.draw(rng), names.family.draw(rng)
            last = _Entry(given, family, word_lists.street_address(rng), rng.choice(word_lists.TOWNS), born, id_number)
        yield last


def _spoiled(entry: _Entry, stranger: _Entry, rng: Random) -> _Entry:
    """The entry with one more error."""
    field, roll = rng.choice(_Entry._fields), rng.random()
    value: str = getattr(entry, field)
    if roll < 0.03:
        return entry._replace(given=entry.family, family=entry.given)
    if roll < 0.05:
        return entry._replace(address=entry.town, town=entry.address)
    if roll < 0.07:
        return entry._replace(born=entry.born[:4] + entry.born[6:] + entry.born[4:6])
    if roll < 0.22:
        spoiled = entry._replace(**{field: ""})
    elif roll < 0.34:
        other = str(rng.randrange(10**7, 10**8)) if field == "id_number" else getattr(stranger, field)
        spoiled = entry._replace(**{field: other})
    else:
        spoiled = entry._replace(**{field: word_lists.typo(value, rng)})
    return spoiled if (spoiled.given + spoiled.family).strip() else entry
