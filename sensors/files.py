"""Sensors that start an immediate pass when files arrive. The ledger knows what is new, so they keep no cursor."""

from collections.abc import Callable
from functools import partial

import dagster as dg

from elephas_dagster.common.paths import Root
from elephas_dagster.deployment import tags
from elephas_dagster.ingest.imports.stage import WATCHERS
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import due
from elephas_dagster.store.ledger import Ledger

from .launching import Decision, Launcher

SECONDS = 10
WATCHING_SECONDS = 60  # a watched folder may be large, and has to be walked


def file_sensors(launcher: Launcher) -> list[dg.SensorDefinition]:
    def sensor(
        name: str, news: Callable[[Root, Ledger], str | None], description: str, seconds: int = SECONDS
    ) -> dg.SensorDefinition:
        @dg.sensor(
            name=name,
            description=description,
            job_name=tags.job_name(Depth.IMMEDIATE),
            minimum_interval_seconds=seconds,
            default_status=dg.DefaultSensorStatus.RUNNING,
        )
        def evaluate(context: dg.SensorEvaluationContext) -> Decision:
            return launcher.decide(context.instance, Depth.IMMEDIATE, partial(news, launcher.root))

        return evaluate

    return [
        sensor("journals_sensor", due.new_journals, "Starts an immediate pass when a journal arrives, in any day."),
        sensor("intake_sensor", due.new_intake, "Starts an immediate pass for intake files, events or decisions."),
        *[
            sensor(
                f"{it.__name__}_sensor",
                it.news,
                f"Starts an immediate pass when watched {it.kind} change.",
                WATCHING_SECONDS,
            )
            for it in WATCHERS.values()
        ],
    ]
