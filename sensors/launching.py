"""Decides, for each sensor and schedule that starts passes, whether to start one now."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import takewhile

import dagster as dg

# Dagster has no public way to ask whether a backfill is active.
from dagster._core.execution.backfill import BulkActionsFilter, BulkActionStatus

from elephas_dagster import config
from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root
from elephas_dagster.deployment import run_history, tags
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.ontology import Depth
from elephas_dagster.store import lock
from elephas_dagster.store.ledger import Ledger, explained

# Seconds to wait after one failed run, two in a row, and so on.
PAUSES = (15, 60, 240, 900)
RUNS_LOOKED_AT = 20

Decision = dg.RunRequest | dg.SkipReason


@dataclass(frozen=True)
class Launcher:
    root: Root
    settings: config.Config

    def decide(self, instance: dg.DagsterInstance, depth: Depth, work: Callable[[Ledger], str | None]) -> Decision:
        try:
            with explained(self.root):
                self.root.create()
                config.load(self.root)
                if obstacle := self._obstacle(instance, depth):
                    return dg.SkipReason(obstacle)
                with Ledger(self.root.ledger) as ledger:
                    reason = work(ledger)
        except ElephasError as refusal:
            return dg.SkipReason(str(refusal))
        if not reason:
            return dg.SkipReason("Nothing to do.")
        today = clock.local_day(clock.now(), self.settings.zone)
        return dg.RunRequest(partition_key=today, tags={**tags.ROUTINE, tags.REASON: reason})

    def _obstacle(self, instance: dg.DagsterInstance, depth: Depth) -> str | None:
        active = active_passes(instance)
        # A deeper pass queues behind a shallower one, or the deep pass would lose its day to a sensor's run.
        if covering := [run for run in active if depth == Depth.IMMEDIATE or _covers(run, depth)]:
            return f"Run {covering[0].run_id[:8]} is active."
        if depth == Depth.IMMEDIATE:
            if instance.get_backfills(BulkActionsFilter(statuses=[BulkActionStatus.REQUESTED]), limit=1):
                return "A backfill is active."
            if pause := _pause(instance):
                return pause
        return None if active else lock.other_writer(self.root)


def active_passes(instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    """List Elephas's own runs that are queued or under way."""
    return [run for run in run_history.with_status(instance, run_history.ACTIVE) if tags.writes(run)]


def _covers(run: dg.DagsterRun, depth: Depth) -> bool:
    return run.job_name in tags.JOBS and tags.JOBS[run.job_name] >= depth


def _pause(instance: dg.DagsterInstance) -> str | None:
    ended_runs = instance.get_run_records(dg.RunsFilter(statuses=run_history.ENDED), limit=RUNS_LOOKED_AT)
    recent = [record for record in ended_runs if tags.writes(record.dagster_run)][: len(PAUSES)]
    if failed := list(takewhile(lambda record: not record.dagster_run.is_success, recent)):
        ended = failed[0].end_time or failed[0].update_timestamp.timestamp()
        if (left := ended + PAUSES[len(failed) - 1] - time.time()) > 0:
            return f"Run {failed[0].dagster_run.run_id[:8]} did not succeed. The next try is in {left:.0f} s."
    return None
