"""Patterns in events: `habit_pattern`, and `abstraction` for similar events that keep no rhythm."""

import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta, tzinfo
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from elephas_dagster.common import clock
from elephas_dagster.common.text import fold
from elephas_dagster.inference.support import inference, tier_for
from elephas_dagster.model.rows import Inference

HOUR = timedelta(hours=1)
SHORTEST_HOURS = 20
SLACK = 0.15  # of the interval
ON_TIME_SHARE = 0.75
# A busy calendar has some even gaps by chance, so a rhythm must be less likely than this: for
# events of one title, and for those that are only alike.
BY_CHANCE, BY_CHANCE_IF_ALIKE = 2e-3, 1e-5
RECENT = 8
MOST_SUPPORT = 100
_NUMBERING = re.compile(r"\(.*?\)|\b(?:week|session|part|no|lesson|class)\.? ?#?\d+|\d+(?:st|nd|rd|th)?|[^\w\s]")
_DETAIL = re.compile(r" (?:with|at|for|on|in|about) .*|[:–—].*| - .*")
_NAMED = {1: "day", 7: "week", 14: "two weeks", 28: "four weeks", 30: "month", 31: "month", 365: "year"}


class Event(NamedTuple):
    time: str
    id: str
    name: str


class Rhythm(NamedTuple):
    events: Sequence[Event]
    interval: timedelta
    next_expected: datetime


@lru_cache(1 << 16)
def kind_of(title: str) -> str:
    """Return a title without its numbering."""
    return " ".join(_NUMBERING.sub(" ", fold(title)).split())


def rhythm(events: Iterable[Event], least: int, zone: tzinfo) -> Rhythm | None:
    """Find the rhythm of all the events, or else of the latest few, since a habit may follow stray ones."""
    timed = sorted({event.time: event for event in sorted(events) if event.time}.values())
    if len(timed) < max(3, least):
        return None
    for tail in dict.fromkeys((len(timed), min(len(timed), 2 * RECENT), min(len(timed), RECENT), min(len(timed), 5))):
        # Wall-clock times, so that summer time does not count as lateness.
        times = [datetime.fromisoformat(it.time).astimezone(zone).replace(tzinfo=None) for it in timed[-tail:]]
        bound = BY_CHANCE if len({fold(it.name) for it in timed[-tail:]}) == 1 else BY_CHANCE_IF_ALIKE
        gaps = [(b - a) / HOUR for a, b in pairwise(times)]
        if tail >= max(3, least) and (hours := _period(gaps, bound * tail / len(timed))):
            return Rhythm(timed[-tail:], hours * HOUR, _next(times, hours * HOUR).replace(tzinfo=zone))
    return None


def _period(gaps: list[float], bound: float) -> float | None:
    period = statistics.median_low(gaps)
    if period < SHORTEST_HOURS:
        return None
    # A gap of two periods is one missed time.
    beats = [max(1, min(3, round(gap / period))) for gap in gaps]
    errors = sorted(abs(gap - beat * period) for gap, beat in zip(gaps, beats, strict=True))
    on_time = [error for error in errors if error <= SLACK * period + 1]
    if len(on_time) < ON_TIME_SHARE * len(gaps) or sum(beats) > 1.34 * len(gaps):
        return None
    # The period was fitted to one gap, so that one is no evidence. Keeping the hour of day is.
    chance = math.prod(2 * max(error, 0.5) / period for error in on_time[1:])
    chance *= math.prod(min(1, 2 * max(abs(math.remainder(gap, 24)), 0.5) / 24 * 2) for gap in gaps)
    # Leaving gaps out, allowing for missed times and taking errors in any order each give chance more ways to fit.
    late, missed = len(gaps) - len(on_time), sum(beats) - len(gaps)
    chance *= math.comb(len(gaps), min(late, 8)) * 2 ** min(missed, 8) * math.factorial(min(len(on_time) - 1, 4))
    days = round(period / 24)
    return 24 * days if chance / (1 if days % 7 else 7) < bound else None


def _next(times: list[datetime], interval: timedelta) -> datetime:
    last = times[-1]
    if 28 <= interval.days <= 31 and len({time.day for time in times}) == 1 and last.day <= 28:
        return last.replace(year=last.year + last.month // 12, month=last.month % 12 + 1)
    return last + min(interval, datetime.max - last - timedelta(days=2))


def patterns(
    events: Mapping[str, Event],
    attendances: Iterable[tuple[str, Event]],
    places: Mapping[str, str],
    names: Mapping[str, str],
    least: int,
    zone: tzinfo,
) -> Iterator[Inference]:
    """Find habits. `attendances` are people with events, and `places` gives the place of an event."""
    attended: dict[tuple[str, str], list[Event]] = defaultdict(list)
    guests: dict[str, set[str]] = defaultdict(set)
    for person, event in attendances:
        attended[person, kind_of(event.name)].append(event)
        guests[event.id].add(person)
    habitual: set[str] = set()
    for (person, kind), found in attended.items():
        if len(found) >= least and (beat := rhythm(found, least, zone)) and len({it.id for it in beat.events}) >= least:
            habitual.update(event.id for event in beat.events)
            yield _habit([person, kind], f"{names[person]} goes to {beat.events[-1].name}", [person], beat, least)
    kinds, similar = defaultdict(list), defaultdict(list)
    for event in events.values():
        if event.id not in habitual:
            kinds[kind_of(event.name)].append(event)
    for kind, found in kinds.items():
        if len(found) >= least and (beat := rhythm(found, least, zone)):
            yield _habit([kind], f"{beat.events[-1].name} takes place", [], beat, least)
            continue
        for event in found:
            similar[kind_of(_DETAIL.sub("", fold(event.name)))].append(event)
    for kind, found in similar.items():
        if kind and len(found) >= max(2, least):
            yield _abstraction(kind, sorted(found), guests, places, names, least, zone)


def _habit(key: list[str], who: str, people: list[str], beat: Rhythm, least: int) -> Inference:
    days, expected = beat.interval.days, beat.next_expected
    every = _NAMED.get(days, f"{days} days")
    text = f"{who} every {every} ({len(beat.events)} times so far). Next expected: {expected:%Y-%m-%d %H:%M %Z}."
    support = [event.id for event in beat.events[-max(MOST_SUPPORT, least) :]]
    details = {"interval_days": days, "next_expected": clock.stamp(expected), "occurrences": len(beat.events)}
    return inference(
        "habit_pattern", key, tier_for(len(support), least), text, [*people, support[-1]], support, details
    )


def _abstraction(
    kind: str,
    events: list[Event],
    guests: Mapping[str, set[str]],
    places: Mapping[str, str],
    names: Mapping[str, str],
    least: int,
    zone: tzinfo,
) -> Inference:
    days = [clock.local_day(event.time, zone) for event in events if event.time]
    text = f'{len(events)} events of the kind "{kind}"' + (f", from {days[0]} to {days[-1]}" if days else "")
    usual = {
        "at": [places[event.id] for event in events if event.id in places],
        "with": [person for event in events for person in guests.get(event.id, ())],
    }
    for word, found in usual.items():
        counted = sorted((-count, names[key]) for key, count in Counter(found).items() if count > 1)
        if counted:
            text += f", most often {word} {' and '.join(name for _, name in counted[:2])}"
    support = [event.id for event in events[-max(MOST_SUPPORT, least) :]]
    return inference(
        "abstraction", [kind], tier_for(len(events), least), f"{text}.", support, support, {"events": len(events)}
    )
