"""Where things go in the pictures. Positions across are percentages, so that text keeps its size on a phone."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo
from statistics import median
from typing import NamedTuple

from elephas_dagster.browse.dossier import Neighbour
from elephas_dagster.lookup.views import FactView

ROW_HEIGHT = 68
MOST_TICKS = 5
SHORTEST_REACH = 365 * 86_400
_MONTH_STEPS = (1, 2, 3, 6, 12, 24, 60, 120, 240, 600, 1200, 6000, 24000)


class Mark(NamedTuple):
    fact: FactView
    start: float
    width: float


@dataclass(frozen=True)
class Timeline:
    spans: list[Mark]
    moments: dict[str, list[Mark]]  # by predicate
    ticks: list[tuple[float, str]]
    now: float


class Spot(NamedTuple):
    node: Neighbour
    x: float
    y: float


@dataclass(frozen=True)
class Constellation:
    spots: dict[str, Spot]
    height: int


@dataclass(frozen=True)
class Trend:
    """In a box of 100 by 100, with y downwards."""

    points: list[tuple[float, float]]
    target: float


def timeline(facts: Sequence[FactView], now: str, zone: tzinfo) -> Timeline:
    def seconds(time: str | None) -> float:
        return datetime.fromisoformat(time or now).timestamp()

    starts = [seconds(it.valid_from) for it in facts if not it.event_time]
    fixed = [seconds(now), *[seconds(it.event_time or it.valid_until) for it in facts]]
    # One start in the distant past would squeeze all the rest into a corner, so it runs off the edge instead.
    reach = max(4 * median([seconds(now) - start for start in starts] or [0]), SHORTEST_REACH)
    first, last = min(fixed + [it for it in starts if seconds(now) - it <= reach]), max(fixed + starts)
    length = max(last - first, 86_400)
    if min(starts, default=first) < first:
        length *= 1.25

    def across(time: float) -> float:
        return max(0, round(96 - 92 * (last - time) / length, 2))

    spans, moments = [], defaultdict(list)
    for fact in sorted(facts, key=lambda it: it.event_time or it.valid_from or ""):
        start = across(seconds(fact.event_time or fact.valid_from))
        if fact.event_time:
            moments[fact.predicate].append(Mark(fact, start, 0))
        else:
            end = across(seconds(fact.valid_until)) if fact.valid_until else 100
            spans.append(Mark(fact, start, round(max(end - start, 0.8), 2)))
    ticks = [(across(time.timestamp()), label) for time, label in _ticks(first, last, zone)]
    return Timeline(spans, dict(moments), [it for it in ticks if 6 < it[0] < 94], across(seconds(now)))


def _ticks(first: float, last: float, zone: tzinfo) -> list[tuple[datetime, str]]:
    start, end = datetime.fromtimestamp(first, zone), datetime.fromtimestamp(last, zone)
    months = range(start.year * 12 + start.month, end.year * 12 + end.month)
    if len(months) < 2:
        days = range(start.toordinal() + 1, end.toordinal() + 1)
        chosen = [datetime.fromordinal(day) for day in days[:: len(days) // MOST_TICKS + 1]]
        return [(day.replace(tzinfo=zone), f"{day.day} {day:%b}") for day in chosen]
    step = next(step for step in _MONTH_STEPS if len(months) <= step * MOST_TICKS)
    chosen = [datetime(month // 12, month % 12 + 1, 1, tzinfo=zone) for month in months if month % step == 0]
    return [(day, str(day.year) if day.month == 1 else f"{day:%b}") for day in chosen]


def constellation(neighbours: Sequence[Neighbour]) -> Constellation:
    """Lay neighbours out on two arcs, a row for each, so that no labels collide."""
    ordered = sorted(neighbours, key=lambda it: (it.type, it.predicate, it.name))
    half = (len(ordered) + 1) // 2
    height, spots = ROW_HEIGHT * max(half, 2), {}
    for side, nodes in ((1, ordered[:half]), (-1, ordered[half:])):
        for row, node in enumerate(nodes):
            down = (row + 0.5) / len(nodes)
            out = 12 + 21 * math.sin(math.pi * down)
            spots[node.id] = Spot(node, round(50 + side * out, 1), round(height * down - 16))
    return Constellation(spots, height)


def trend(values: Sequence[float], target: float) -> Trend:
    low, high = min([target, *values]), max([target, *values])

    def down(value: float) -> float:
        return round(85 - 70 * (value - low) / (high - low), 1) if high > low else 50

    steps = max(len(values) - 1, 1)
    points = [(round(98 - 96 * age / steps, 1), down(value)) for age, value in enumerate(reversed(values))]
    return Trend(points[::-1], down(target))
