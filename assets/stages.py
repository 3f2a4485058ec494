"""Each stage of a pass as an asset."""

import os
from collections.abc import Mapping
from typing import Any

import dagster as dg

from elephas_dagster.deployment import CONSOLE_URL, log_redaction
from elephas_dagster.errors import ElephasError
from elephas_dagster.pipeline import runner
from elephas_dagster.pipeline.registry import STAGES, Phase, Stage
from elephas_dagster.store.context import Change, Run

from . import markdown

POOL = "chronicle_writer"
# The UI folds the graph up when it has several groups.
GROUP = "elephas"
FIRST_DAY = "2024-01-01"
ROW_COUNT = "dagster/row_count"


def stage_assets(timezone: str) -> list[dg.AssetsDefinition]:
    days = dg.DailyPartitionsDefinition(start_date=FIRST_DAY, timezone=timezone, end_offset=1)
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
    def materialize(context: dg.AssetExecutionContext, ladybug: dg.ResourceParam[Run]) -> dg.MaterializeResult[None]:
        try:
            with log_redaction.failing(ladybug.discreet):
                change = runner.perform(ladybug, [stage.step])
        except ElephasError as refusal:
            raise dg.Failure(str(refusal), allow_retries=False) from None
        total = stage.count(ladybug.ledger)
        preview = markdown.tables(ladybug, preview=change.preview)
        if not stage.count_by_day:
            return dg.MaterializeResult(metadata={ROW_COUNT: total, "changed": change.changed, **preview})
        _report_days(context, days, change, stage.count_by_day(ladybug.ledger), preview)
        return dg.MaterializeResult(metadata={"rows_in_all_days": total})

    return materialize


def _schema(stage: Stage) -> dg.TableSchema:
    named = [(*column.partition(": "), meaning) for column, meaning in stage.columns.items()]
    return dg.TableSchema([dg.TableColumn(name, kind or "text", meaning) for name, _, kind, meaning in named])


def _report_days(
    context: dg.AssetExecutionContext,
    days: dg.DailyPartitionsDefinition,
    change: Change,
    counts: Mapping[str, int],
    preview: Mapping[str, Any],
) -> None:
    """Give each day its own counts, and mark the days that the run read besides its own."""

    def figures(day: str) -> dict[str, int]:
        return {ROW_COUNT: counts.get(day, 0), "changed": change.days.get(day, 0)}

    own = context.partition_keys
    for day in own:
        context.add_asset_metadata({**figures(day), **(preview if day == own[-1] else {})}, partition_key=day)
    for day in sorted(change.days.keys() - own):
        if days.has_partition_key(day):
            context.log_event(dg.AssetMaterialization(context.asset_key, partition=day, metadata=figures(day)))
