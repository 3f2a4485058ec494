"""Makes an asset of each stage of a pass."""

import os
from typing import Any

import dagster as dg

from elephas_dagster.deployment import CONSOLE_URL
from elephas_dagster.deployment.writer import HasWriter
from elephas_dagster.pipeline import runner
from elephas_dagster.pipeline.registry import STAGES, Phase, Stage
from elephas_dagster.store.context import PREVIEW, Change, Run

from . import markdown, partitions
from .partitions import DAY_ROW_COUNT, ROW_COUNT

POOL = "chronicle_writer"
# The UI folds the graph up when it has several groups.
GROUP = "elephas"


def stage_assets(days: dg.DailyPartitionsDefinition) -> list[dg.AssetsDefinition]:
    return [_asset(stage, days) for stage in STAGES]


def _asset(stage: Stage, days: dg.DailyPartitionsDefinition) -> dg.AssetsDefinition:
    console = os.environ.get(CONSOLE_URL) if stage.name == "chronicle" else None
    spec = dg.AssetSpec(
        stage.name,
        deps=[step.__name__ for step in stage.inputs],
        description=stage.description + (f" [Open the console]({console})." if console else ""),
        group_name=GROUP,
        kinds={stage.kind},
        metadata={"dagster/column_schema": _schema(stage)},
        partitions_def=days if stage.count_by_day else None,
    )
    policy = dg.BackfillPolicy.single_run() if stage.count_by_day else None
    # A stage that gives up the lock must come after every step and check that needs it.
    order = {"dagster/priority": -1} if stage.phase is Phase.EMBED else {}

    # `asset` would warn that its backfill_policy is in beta.
    @dg.multi_asset(name=stage.name, specs=[spec], pool=POOL, backfill_policy=policy, op_tags=order)
    def materialize(
        context: dg.AssetExecutionContext, ladybug: dg.ResourceParam[HasWriter]
    ) -> dg.MaterializeResult[None]:
        with ladybug.writer.step(context.log) as run:
            change = runner.perform(run, [stage.step])
            if stage.count_by_day:
                _report_days(context, days, stage, run, change)
                return dg.MaterializeResult(metadata={"changed_in_all_days": change.changed})
            rows = markdown.frame(stage.preview(run.ledger) if stage.preview else change.preview)
            figures = {ROW_COUNT: stage.count(run.ledger), "changed": change.changed}
            return dg.MaterializeResult(metadata=figures | markdown.tables(discreet=run.discreet, preview=rows))

    return materialize


def _schema(stage: Stage) -> dg.TableSchema:
    named = [(*column.partition(": "), meaning) for column, meaning in stage.columns.items()]
    return dg.TableSchema([dg.TableColumn(name, kind or "text", meaning) for name, _, kind, meaning in named])


def _report_days(
    context: dg.AssetExecutionContext, days: dg.DailyPartitionsDefinition, stage: Stage, run: Run, change: Change
) -> None:
    """Give each day its own count and preview, and mark the days that the run read besides its own."""
    assert stage.count_by_day
    counts, total = stage.count_by_day(run.ledger), stage.count(run.ledger)
    previews = _previews_by_day(stage, run, change)

    def metadata(day: str) -> dict[str, Any]:
        figures = {ROW_COUNT: total, DAY_ROW_COUNT: counts.get(day, 0), "changed": change.days.get(day, 0)}
        return figures | previews.get(day, {})

    read = {day for day in change.days if days.has_partition_key(day)}
    if not run.days:
        # It looked at every day. The many before the first journal are left to `ledger_sensor`, which holds no lock.
        first = min(filter(days.has_partition_key, counts), default="~")
        recorded = partitions.recorded_days(context.instance, context.asset_key)
        read.update(day for day in partitions.outdated_days(days, recorded, counts) if day >= first)
    own = context.partition_keys
    for day in own:
        context.add_asset_metadata(metadata(day), partition_key=day)
    for day in sorted(read.difference(own)):
        context.log_event(dg.AssetMaterialization(context.asset_key, partition=day, metadata=metadata(day)))


def _previews_by_day(stage: Stage, run: Run, change: Change) -> dict[str, dict[str, Any]]:
    wanted = {day: min(changed, PREVIEW) for day, changed in change.days.items() if changed}
    rows = markdown.frame(stage.preview_by_day(run.ledger, wanted) if stage.preview_by_day else ())
    if rows.empty:
        return {}
    return {
        day: markdown.tables(discreet=run.discreet, preview=of_day.drop(columns="day"))
        for day, of_day in rows.groupby("day")
    }
