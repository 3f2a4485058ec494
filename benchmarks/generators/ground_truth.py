"""What was really so in a generated set of journals."""

from array import array
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from elephas_dagster.model.ontology import Json

# The field that numbers each sighting of a person. The number says nothing of who it was.
SIGHTING = "sighting"


class Home(NamedTuple):
    since: datetime
    city: str


class Habit(NamedTuple):
    person: int
    title: str
    every_days: int


@dataclass
class Truth:
    """People are numbered from 0. Homes and habits are listed as far as the journals report them."""

    names: list[str]
    sightings: "array[int]" = field(default_factory=lambda: array("i"))  # the person of each
    homes: dict[int, list[Home]] = field(default_factory=dict)  # oldest first
    habits: dict[Habit, list[datetime]] = field(default_factory=dict)

    def sight(self, person: int) -> int:
        self.sightings.append(person)
        return len(self.sightings) - 1

    def person_of(self, payload: Json) -> int | None:
        """Who a signal's payload saw: a listed person, or the bare mention that is a relationship's subject."""
        return self.sightings[payload[SIGHTING]] if SIGHTING in payload else None
