"""The nightly upgrade of Elephas itself."""

import dagster as dg

from elephas_dagster import api
from elephas_dagster.deployment import tags


def update_schedule(root: api.Root, timezone: str) -> dg.ScheduleDefinition:
    @dg.op(description="Does what `elephas update` does.")
    def install_news(context: dg.OpExecutionContext) -> None:
        if message := api.update(root).message:
            context.log.warning(f"{message}. Restart `elephas up`.")

    @dg.job(name=tags.UPDATE_JOB, description="Upgrades Elephas from the source that it was installed from.")
    def update() -> None:
        install_news()

    return dg.ScheduleDefinition(
        name="update_schedule",
        description="Upgrades Elephas at midnight. It ships stopped, since it runs new code.",
        job=update,
        cron_schedule="0 0 * * *",
        execution_timezone=timezone,
        default_status=dg.DefaultScheduleStatus.STOPPED,
    )
