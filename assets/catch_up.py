"""Finds what the ledger holds and Dagster does not show: work done outside it, and days without journals.

The events are written later and without the lock, when an erasure may have come between. So they hold no names.
"""

from collections.abc import Mapping
from datetime import UTC, datetime

import dagster as dg

from elephas_dagster.common import clock
from elephas_dagster.deployment.reports import Report
from elephas_dagster.pipeline import due
from elephas_dagster.pipeline.registry import STAGES, Stage
from elephas_dagster.store.reader import Reader

from . import checks, partitions
from .partitions import DAY_ROW_COUNT, ROW_COUNT

# The other sensors wait while the daemon writes these, at about 15 ms each.
DAYS_A_REPORT = 200
DESCRIPTION = "Read from the ledger, outside any run."


def unreported(days: dg.DailyPartitionsDefinition, instance: dg.DagsterInstance, reader: Reader) -> Report:
    """Make the materializations and check results that bring Dagster up to date with the ledger."""
    stages = due.finished_stages(reader)
    behind = _behind(instance, reader, stages)
    events: list[dg.AssetMaterialization] = []
    is_complete = True
    for stage in stages:
        total = {ROW_COUNT: stage.count(reader.ledger)}
        if stage.count_by_day:
            counts = stage.count_by_day(reader.ledger)
            recorded = partitions.recorded_days(instance, dg.AssetKey(stage.name))
            outdated = partitions.outdated_days(days, recorded, counts)
            chosen = _next_days(outdated, recorded, counts, reader.day(reader.now), is_behind=stage.name in behind)
            is_complete = is_complete and set(outdated) <= set(chosen)
            events += [
                dg.AssetMaterialization(stage.name, DESCRIPTION, total | {DAY_ROW_COUNT: counts.get(day, 0)}, day)
                for day in chosen
            ]
        elif stage.name in behind:
            events.append(dg.AssetMaterialization(stage.name, DESCRIPTION, total))
    # A new materialization hides the earlier results of its asset's checks.
    reported = {event.asset_key.to_user_string() for event in events}
    evaluations = checks.evaluations(checks.Subject(reader, discreet=True), reported)
    return Report([*events, *evaluations], is_complete)


def _next_days(
    outdated: list[str],
    recorded: Mapping[str, dg.AssetMaterialization],
    counts: Mapping[str, int],
    today: str,
    *,
    is_behind: bool,
) -> list[str]:
    """Choose the days of one report. Empty days wait until the work itself has been shown."""
    chosen = [day for day in outdated if day in counts or not is_behind][-DAYS_A_REPORT:]
    # The asset's page shows its last event. Today's comes last, unless it would needlessly cover a run's preview.
    has_preview = partitions.figure(recorded.get(today), "preview")
    if today not in chosen and (is_behind or (chosen and not has_preview)):
        chosen.append(today)
    return chosen


def _behind(instance: dg.DagsterInstance, reader: Reader, stages: list[Stage]) -> set[str]:
    """Name the stages that have run, or whose inputs have, since Dagster last heard of them."""
    latest = {stage.name: instance.get_latest_materialization_event(dg.AssetKey(stage.name)) for stage in STAGES}
    heard_at = max((event.timestamp for event in latest.values() if event), default=0)
    if (due.last_work(reader.ledger) or "") > clock.stamp(datetime.fromtimestamp(heard_at, UTC)):
        return {stage.name for stage in stages}
    behind: set[str] = set()
    for stage in stages:
        event = latest[stage.name]
        shown = partitions.figure(event.asset_materialization if event else None, ROW_COUNT)
        if shown != stage.count(reader.ledger) or any(step.__name__ in behind for step in stage.inputs):
            behind.add(stage.name)
    return behind
