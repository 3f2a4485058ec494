"""The sensor that shows in Dagster what was done outside it. It starts no run and takes no lock."""

import dagster as dg

from elephas_dagster import config
from elephas_dagster.common import clock
from elephas_dagster.deployment.reports import Reporter
from elephas_dagster.errors import ElephasError
from elephas_dagster.pipeline import due
from elephas_dagster.store import lock
from elephas_dagster.store.ledger import Ledger, explained
from elephas_dagster.store.reader import Reader

from .files import SECONDS
from .launching import Launcher, active_passes


def ledger_sensor(launcher: Launcher, reporter: Reporter) -> dg.SensorDefinition:
    @dg.sensor(
        name="ledger_sensor",
        description="Records the work of commands and servers outside Dagster, and the days without journals.",
        minimum_interval_seconds=SECONDS,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def evaluate(context: dg.SensorEvaluationContext) -> dg.SensorResult | dg.SkipReason:
        root = launcher.root
        if not root.ledger.exists():
            return dg.SkipReason("No pass has run yet.")
        if active_passes(context.instance) or lock.other_writer(root):
            return dg.SkipReason("A pass is under way.")
        try:
            with explained(root), Ledger(root.ledger) as ledger, ledger.transaction("DEFERRED"):
                reader = Reader(root, config.load(root), ledger, clock.now(), erased=lambda: None)
                if not (last_work := due.last_work(ledger)):
                    return dg.SkipReason("No pass has run yet.")
                state = f"{reader.day(reader.now)} {last_work} {ledger.get('published')}"
                if state == context.cursor:
                    return dg.SkipReason("Nothing is new.")
                events, is_complete = reporter(context.instance, reader)
        except ElephasError as refusal:
            return dg.SkipReason(str(refusal))
        # A pass that began meanwhile reports for itself, and these events would cover its own.
        if active_passes(context.instance):
            return dg.SkipReason("A pass is under way.")
        return dg.SensorResult(asset_events=events, cursor=state if is_complete else "")

    return evaluate
