"""The one writer of the ledger and of chronicle.lbug."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from pydantic import Field

from elephas_dagster.common.paths import Root
from elephas_dagster.deployment import log_redaction, tags
from elephas_dagster.pipeline import runner
from elephas_dagster.store.context import Run


class LadybugDBResource(dg.ConfigurableResource[Run]):
    """Holds the write lock on the ledger and chronicle.lbug for a whole run, and writes its Action Journal."""

    root: str = Field(description="The folder that holds journals/ and db/.")
    record_names: bool = Field(False, description="Record previews and messages even where no erasure can reach them.")

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Run]:
        launched, instance = context.run, context.instance
        assert launched and instance, "the resource works only inside a run"
        depth, days = tags.depth_of(launched), tags.days_of(launched)
        command = "elephas.backfill" if days else f"elephas.consolidate.{depth.name.lower()}"
        holder = f"Dagster run {launched.run_id}"
        root = Root(self.root)
        discreet = not (self.record_names or log_redaction.is_erasable(instance, root))
        with log_redaction.failing(discreet), runner.writing(root, command, holder) as run:
            run.depth, run.days, run.discreet = depth, days, discreet
            for notice in run.notices:
                instance.report_engine_event(f"A notice. {log_redaction.WITHHELD}" if discreet else notice, launched)
            # Dagster keeps a step's error from its resources, but the Action Journal must tell of it.
            run.has_failed = lambda: bool(instance.all_logs(launched.run_id, dg.DagsterEventType.STEP_FAILURE))
            yield run
