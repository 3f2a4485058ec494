"""The confidence rules, which are the same for nodes and for relationships."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

import msgspec
from msgspec import Struct

from elephas_dagster.common import clock
from elephas_dagster.common.paths import SKILL
from elephas_dagster.model.ontology import HIGH, LOW, MED, TIERS, Depth, Status

DAYS_FOR_MED = 3
RIPE_DAYS = 1
ARCHIVE_DAYS = 30
UNNAMED_SKILL = "ocas-unknown"  # it may be any of the others
IRRELEVANT = ("agent_only", "system")


class Sighting(Protocol):
    """The part of a signal that is scored."""

    kind: str
    skill: str
    run_id: str | None
    seen_at: str
    day: str
    confidence: int
    relevance: str


class Tally(Struct, array_like=True, gc=False):
    """A summary of evidence, from which its confidence follows. Tallies can be added up."""

    signals: int = 0
    stated: int = LOW
    skills: list[str] = []
    days: list[str] = []  # only the first DAYS_FOR_MED matter
    first_seen: str = ""
    last_seen: str = ""
    relevant: bool = False
    asserted: bool = False

    @property
    def tier(self) -> int:
        if len(self.skills) - (UNNAMED_SKILL in self.skills) > 1:
            return HIGH
        return max(self.stated, MED) if len(self.days) >= DAYS_FOR_MED else self.stated

    @property
    def reason(self) -> str:
        if self.asserted:
            return "asserted"
        if self.tier == self.stated:
            return f"{TIERS[self.stated]} confidence as stated"
        return f"{len(self.skills)} skills agree" if self.tier == HIGH else f"seen on {DAYS_FOR_MED} or more days"


def tally(sightings: Sequence[Sighting]) -> Tally:
    if len(sightings) < 2:
        for only in sightings:
            relevant, time = only.relevance not in IRRELEVANT, only.seen_at
            skills, days = ([], []) if only.skill == SKILL else ([only.skill], [only.day])
            return Tally(1, only.confidence, skills, days, time, time, relevant, only.kind == "assertion")
        return Tally()
    # A run counts for one day, however many copies of it there are. What Elephas itself holds corroborates nothing.
    day_of_run: dict[tuple[str, str], str] = {}
    for seen in sightings:
        run = seen.skill, seen.run_id or seen.day
        if seen.skill != SKILL and day_of_run.setdefault(run, seen.day) > seen.day:
            day_of_run[run] = seen.day
    times = [seen.seen_at for seen in sightings]
    return Tally(
        len(sightings),
        max([seen.confidence for seen in sightings]),
        sorted({skill for skill, _ in day_of_run}),
        sorted(set(day_of_run.values()))[:DAYS_FOR_MED],
        min(times),
        max(times),
        any(seen.relevance not in IRRELEVANT for seen in sightings),
        "assertion" in [seen.kind for seen in sightings],
    )


def combined(tallies: Iterable[Tally]) -> Tally:
    parts = [part for part in tallies if part.signals]
    if len(parts) < 2:
        return parts[0] if parts else Tally()
    return Tally(
        sum([part.signals for part in parts]),
        max([part.stated for part in parts]),
        sorted({skill for part in parts for skill in part.skills}),
        sorted({day for part in parts for day in part.days})[:DAYS_FOR_MED],
        min([part.first_seen for part in parts]),
        max([part.last_seen for part in parts]),
        any(part.relevant for part in parts),
        any(part.asserted for part in parts),
    )


decode_tally = msgspec.json.Decoder(Tally).decode


class Verdict(NamedTuple):
    status: Status
    reason: str
    ripens: str | None = None  # the time of first evidence, if only age is lacking


class Policy(NamedTuple):
    """What a pass promotes and archives."""

    depth: Depth
    now: str
    ripe_before: str
    faded_before: str

    @classmethod
    def at(cls, depth: Depth, now: str) -> "Policy":
        return cls(depth, now, clock.shifted(now, -RIPE_DAYS), clock.shifted(now, -ARCHIVE_DAYS))

    def judge(self, evidence: Tally, *, published: bool, faded: bool) -> Verdict:
        """Judge what evidence earns. Age can archive a candidate, but never takes a fact away.

        What a deeper pass found stands: `published` if it was once promoted, `faded` if it was
        archived on this same evidence.
        """
        if not evidence.relevant:
            return Verdict("ignored", "no evidence that is relevant to the user")
        tier = evidence.tier
        if tier == HIGH or evidence.asserted:
            return Verdict("confirmed", evidence.reason)
        if tier == MED:
            if (published or self.depth >= Depth.SCHEDULED) and evidence.first_seen <= self.ripe_before:
                return Verdict("confirmed", f"{evidence.reason}, and a day old")
            return Verdict("pending", "waits for a scheduled pass, once it is a day old", evidence.first_seen)
        if (faded or self.depth == Depth.DEEP) and evidence.last_seen <= self.faded_before:
            return Verdict("archived", f"weak, and not seen for {ARCHIVE_DAYS} days")
        return Verdict("pending", "waits for more evidence")
