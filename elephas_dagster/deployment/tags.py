"""What a Dagster run asks for, as its tags say it."""

import dagster as dg

from elephas_dagster.model.ontology import Depth
from elephas_dagster.store.files import Days

DEPTH = "elephas/depth"
# A routine run takes today's partition but reads every day, since files arrive late in old ones.
ROUTINE = {"elephas/days": "all"}
REASON = "elephas/reason"
PARTITION = "dagster/partition"
_RANGE = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"


def job_name(depth: Depth) -> str:
    return f"{depth.name.lower()}_pass"


def depth_of(run: dg.DagsterRun) -> Depth:
    """Only a deep pass makes inferences, so to ask for them by hand is to ask for one."""
    if name := run.tags.get(DEPTH):
        if name.upper() not in Depth.__members__:
            raise ValueError(f"The tag {DEPTH} must be immediate, scheduled or deep, not {name!r}.")
        return Depth[name.upper()]
    wanted = run.asset_selection is None or dg.AssetKey("inferences") in run.asset_selection
    return Depth.DEEP if wanted else Depth.IMMEDIATE


def is_routine(run: dg.DagsterRun) -> bool:
    return ROUTINE.items() <= run.tags.items()


def days_of(run: dg.DagsterRun) -> Days:
    first, last = (run.tags.get(end) or run.tags.get(PARTITION) for end in _RANGE)
    return (first, last) if first and last and not is_routine(run) else None
