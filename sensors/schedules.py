"""A schedule for each depth of pass."""

import dagster as dg

from elephas_dagster.common import clock
from elephas_dagster.deployment import tags
from elephas_dagster.deployment.cadence import Cadence
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import due
from elephas_dagster.store.ledger import Ledger

from .launching import Decision, Launcher


def pass_schedule(launcher: Launcher, depth: Depth) -> dg.ScheduleDefinition:
    name, cadence = depth.name.lower(), Cadence.of(depth, launcher.settings.consolidation)
    every = f"{cadence.minutes} min" if cadence.minutes % 60 else f"{cadence.minutes // 60} h"

    def work(ledger: Ledger) -> str | None:
        now = clock.now()
        elapsed = cadence.has_elapsed(due.last_pass(ledger, depth), now)
        return due.work(launcher.root, ledger, depth, now) if elapsed else None

    @dg.schedule(
        name=f"{name}_schedule",
        description=f"Starts the {name} pass every {every}, if it has something to do.",
        job_name=tags.job_name(depth),
        cron_schedule=cadence.cron,
        execution_timezone=launcher.settings.timezone,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def evaluate(context: dg.ScheduleEvaluationContext) -> Decision:
        return launcher.decide(context.instance, depth, work)

    return evaluate
