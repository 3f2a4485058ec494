"""Everything that Dagster loads."""

import os
from functools import partial

import dagster as dg

from elephas_dagster import config
from elephas_dagster.assets import catch_up, partitions
from elephas_dagster.assets.checks import check_steps
from elephas_dagster.assets.stages import stage_assets
from elephas_dagster.common.paths import Root
from elephas_dagster.deployment import log_redaction, tags
from elephas_dagster.model.ontology import Depth
from elephas_dagster.resources.ladybug import LadybugDBResource
from elephas_dagster.sensors.files import file_sensors
from elephas_dagster.sensors.launching import Launcher
from elephas_dagster.sensors.ledger import ledger_sensor
from elephas_dagster.sensors.schedules import pass_schedule
from elephas_dagster.sensors.updating import update_schedule

MAX_RUNTIME_SECONDS = 6 * 3600
_PASSES = {
    Depth.IMMEDIATE: "Reads new files, promotes what has high confidence, and publishes Chronicle.",
    Depth.SCHEDULED: "An immediate pass that also promotes what has medium confidence and is a day old.",
    Depth.DEEP: "A scheduled pass over everything, which also archives weak candidates and makes inferences.",
}


def build_definitions(root: Root, settings: config.Config | None = None) -> dg.Definitions:
    """Define everything for a root, and write nothing. `settings` overrides config.json for schedules and days."""
    settings = settings or (config.load(root) if root.config.exists() else config.Config())
    launcher = Launcher(root, settings)
    record_names = os.environ.get(log_redaction.RECORD_NAMES) == "1"
    days = partitions.daily(settings.timezone)
    assets = stage_assets(days)
    return dg.Definitions(
        assets=assets,
        asset_checks=check_steps(),
        jobs=[
            dg.define_asset_job(
                tags.job_name(depth),
                # Assets that a user adds stay out of the passes.
                selection=assets,
                description=description,
                run_tags={"dagster/max_runtime": MAX_RUNTIME_SECONDS},
            )
            for depth, description in _PASSES.items()
        ],
        sensors=[*file_sensors(launcher), ledger_sensor(launcher, partial(catch_up.unreported, days))],
        schedules=[*[pass_schedule(launcher, depth) for depth in Depth], update_schedule(root, settings.timezone)],
        resources={"ladybug": LadybugDBResource(root=str(root.path), record_names=record_names)},
        # One process enters the resource once, so the lock is held from the first step to the last.
        executor=dg.in_process_executor,
    )


defs = build_definitions(Root())
