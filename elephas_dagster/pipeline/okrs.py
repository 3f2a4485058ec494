"""The four OKRs, over the last runs. Each is None while there is nothing to measure."""

import json
from collections import Counter
from typing import NamedTuple

from elephas_dagster.common import clock
from elephas_dagster.model.decisions import Unmerge
from elephas_dagster.store import decisions, files, runs
from elephas_dagster.store.ledger import Ledger

RUNS = 30
PROOF_DAYS = 30


class Okrs(NamedTuple):
    promotion_precision: float | None = None
    identity_merge_accuracy: float | None = None
    candidate_queue_age: float | None = None  # hours
    ingestion_coverage: float | None = None


class Coverage(NamedTuple):
    on_time: int
    late: int
    unreadable: int


TARGETS = Okrs(0.90, 0.95, 24, 0.99)


def is_met(name: str, value: float | None) -> bool | None:
    if value is None:
        return None
    target: float = getattr(TARGETS, name)
    return value <= target if name == "candidate_queue_age" else value >= target


def measured(ledger: Ledger, now: str, current: Counter[str] | None = None) -> Okrs:
    """Measure the OKRs. `current` has the counters of a run that is not yet recorded."""
    recent, totals = _window(ledger, current)
    journals = coverage(ledger, current)
    since = recent[-1].started_at if recent else now
    reversals = sum(
        split.actor == "person" and split.automatic_at >= since for split in decisions.standing(ledger, Unmerge)
    )
    # Only runs that are old enough can show whether their promotions lasted.
    proven = runs.recent(ledger, RUNS, before=clock.shifted(now, -PROOF_DAYS))
    lasted = runs.promotions_standing(ledger, proven[-1].started_at, proven[0].started_at) if proven else (0, 0)
    return Okrs(
        _share(*lasted),
        _share(totals["automatic_merges"] - reversals, totals["automatic_merges"]),
        queue_age(ledger, now),
        _share(journals.on_time, sum(journals)),
    )


def coverage(ledger: Ledger, current: Counter[str] | None = None) -> Coverage:
    """Count the journals of the last runs. One that was since repaired or removed is no longer unreadable."""
    _, totals = _window(ledger, current)
    unreadable = min(totals["journals_failed"], files.count_unreadable_journals(ledger))
    return Coverage(totals["journals_ingested"] - totals["journals_late"], totals["journals_late"], unreadable)


def _window(ledger: Ledger, current: Counter[str] | None) -> tuple[list[runs.RunRow], Counter[str]]:
    recent = runs.recent(ledger, RUNS - (current is not None))
    return recent, sum((Counter(json.loads(run.counters)) for run in recent), current or Counter())


def queue_age(ledger: Ledger, now: str) -> float | None:
    times = runs.queue_times(ledger)
    middle = times[(len(times) - 1) // 2 : len(times) // 2 + 1]
    return round(24 * sum(clock.days_between(time, now) for time in middle) / len(middle), 2) if times else None


def _share(part: int, whole: int) -> float | None:
    return round(max(0, part) / whole, 4) if whole else None
