"""One pass on ELEPHAS_ROOT through Dagster, with stored events but no daemon: `backfill`, `immediate` or `deep`."""

import sys
from datetime import UTC, datetime, timedelta

import dagster as dg

from elephas_dagster.definitions import defs
from elephas_dagster.deployment import tags
from elephas_dagster.model.ontology import Depth


def main(what: str) -> None:
    today = (datetime.now(UTC) - timedelta(hours=12)).date()
    with dg.DagsterInstance.local_temp(overrides={"telemetry": {"enabled": False}}) as instance:
        if what != "backfill":
            job = defs.resolve_job_def(tags.job_name(Depth[what.upper()]))
            job.execute_in_process(instance=instance, partition_key=str(today), tags=tags.ROUTINE)
            return
        # As the UI does it: the daily assets over the range, and then the others once.
        job, keys = defs.resolve_implicit_global_asset_job_def(), defs.resolve_asset_graph().get_all_asset_keys()
        daily = [dg.AssetKey("journals"), dg.AssetKey("signals")]
        span = {"start": str(today - timedelta(days=366)), "end": str(today)}
        ranged = {f"dagster/asset_partition_range_{end}": day for end, day in span.items()}
        job.execute_in_process(instance=instance, asset_selection=daily, tags=ranged)
        rest = [key for key in keys if key not in daily]
        job.execute_in_process(instance=instance, asset_selection=rest, tags={tags.DEPTH: "immediate"})


if __name__ == "__main__":
    main(sys.argv[1])
