"""The intervals of one slot: all that was seen of one subject and relationship, in the order it happened."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from itertools import groupby
from typing import NamedTuple

from elephas_dagster.model.confidence import IRRELEVANT, Verdict, tally
from elephas_dagster.model.ontology import HIGH, MED
from elephas_dagster.model.rows import Link

ASSERTED, DECIDED = HIGH + 1, HIGH + 2
UNJUDGED = Verdict("pending", "")


class Moment(NamedTuple):
    """A link in time. One that does not start before its end tells only that something is over."""

    start: str
    id: str
    until: str | None
    authority: int  # for saying when it ended
    value: tuple[str, str | None, str | None]
    link: Link

    @property
    def is_over(self) -> bool:
        return self.until is not None and self.until <= self.start

    @property
    def is_past_tense(self) -> bool:
        """Say whether its end is only when it was seen, so that it may have ended at any earlier time."""
        return self.until == self.link.seen_at and self.authority < DECIDED


def moment(link: Link, exclusive: bool, ended: Mapping[str, str]) -> Moment:
    # That someone will attend an event holds from when it is known, but a move only from when it happens.
    start = link.event_time if link.event_time and (exclusive or link.event_time < link.seen_at) else link.seen_at
    start, until, authority = link.valid_from or start, link.valid_until, link.confidence
    if link.id in ended:
        until, authority = ended[link.id], DECIDED
    if until and until < start and not link.valid_from:
        start = until
    return Moment(start, link.id, until, authority, (link.predicate, link.object, link.literal), link)


class Interval:
    __slots__ = "_ending", "moments", "start", "until", "verdict"

    def __init__(self, first: Moment) -> None:
        self.moments, self._ending = [first], first
        self.start: str | None = first.start
        self.until = first.until and max(first.until, first.start)
        self.verdict = UNJUDGED

    @property
    def links(self) -> list[Link]:
        return [seen.link for seen in self.moments]

    def takes(self, seen: Moment) -> bool:
        if seen.value != self._ending.value:
            return False
        return self.until is None or seen.start < self.until or (seen.is_over and seen.until == self.until)

    def add(self, seen: Moment) -> None:
        """Add a sighting. The surest word on the end counts, and of equally sure ones the last."""
        self.moments.append(seen)
        if seen.is_past_tense and self.until and self.until <= seen.link.seen_at:
            return
        last = self._ending
        newer = seen.until and (not last.until or (seen.link.seen_at, seen.until) > (last.link.seen_at, last.until))
        if seen.authority > last.authority or (seen.authority == last.authority and newer):
            self._ending, self.until = seen, seen.until and max(seen.until, self.moments[0].start)


def timeline(
    moments: list[Moment], judge: Callable[[Interval], Verdict], decided: Callable[[list[Link]], str | None]
) -> list[Interval]:
    """Order values in time. One that is promoted closes the one before. A weaker one waits, and interrupts nothing.

    `decided` gives the kind of the decision that stands on some links.
    """
    # What ends at a time comes before what begins at it.
    moments.sort(key=lambda seen: (seen.start, not seen.is_over, seen.id))
    intervals: list[Interval] = []
    if len(moments) > 1 and len({seen.value for seen in moments}) > 1:
        moments, intervals = _without_rivals(moments, judge, decided)
    current: Interval | None = None
    for run in _runs(moments):
        run.verdict = judge(run)
        first = run.moments[0]
        if current and current.takes(first) and run.verdict.status != "rejected":
            for seen in run.moments:
                current.add(seen)
            current.verdict = UNJUDGED
            continue
        if all(seen.is_over and seen.is_past_tense for seen in run.moments):
            # To say again that something is over tells of the same time as before.
            earlier = [past for past in intervals if past.until and past.moments[0].value == first.value]
            if earlier and earlier[-1].verdict.status not in ("rejected", "conflict"):
                earlier[-1].moments += run.moments
                earlier[-1].verdict = UNJUDGED
                continue
        intervals.append(run)
        if first.is_over:
            if not first.link.valid_from and first.authority < DECIDED:
                # Nobody said when it began, but it was not before the value ahead of it ended.
                run.start = min(current.until or first.start, first.start) if current else None
        elif run.verdict.status == "confirmed":
            if current:
                current.until = min(current.until or first.start, first.start)
            current = run
    for interval in intervals:
        if interval.verdict is UNJUDGED:
            interval.verdict = judge(interval)
    return intervals


def _runs(moments: Iterable[Moment]) -> list[Interval]:
    runs: list[Interval] = []
    for seen in moments:
        if runs and runs[-1].takes(seen):
            runs[-1].add(seen)
        else:
            runs.append(Interval(seen))
    return runs


def _without_rivals(
    moments: list[Moment], judge: Callable[[Interval], Verdict], decided: Callable[[list[Link]], str | None]
) -> tuple[list[Moment], list[Interval]]:
    """Drop rival values for one time, but for one that is surer than all the others."""
    kept, held = [], []
    for _, same_time in groupby(moments, key=lambda seen: seen.start):
        rivals: dict[object, list[Moment]] = defaultdict(list)
        for seen in same_time:
            rivals[seen.value].append(seen)
        if len(rivals) == 1:
            kept += next(iter(rivals.values()))
            continue
        strengths = [(_strength(found, decided), found) for found in rivals.values()]
        best, second = sorted([strength for strength, _ in strengths], reverse=True)[:2]
        for strength, found in strengths:
            if strength == best > second or all(seen.is_over for seen in found):
                kept += found
                continue
            for run in _runs(found):
                if strength and best == DECIDED:
                    run.verdict = Verdict("rejected", "another value was chosen for that time")
                elif strength >= MED:
                    run.verdict = Verdict("conflict", "another value, as sure or surer, is given for the same time")
                elif (alone := judge(run)).status == "confirmed":
                    run.verdict = Verdict("pending", "another value is given for the same time")
                else:
                    run.verdict = alone
                held.append(run)
    return kept, held


def _strength(found: list[Moment], decided: Callable[[list[Link]], str | None]) -> int:
    links = [seen.link for seen in found if not seen.is_over]
    if decision := decided(links):
        return DECIDED if decision == "promote" else 0
    evidence = tally([link for link in links if link.relevance not in IRRELEVANT])
    return ASSERTED if evidence.asserted else evidence.tier if evidence.signals else 0
