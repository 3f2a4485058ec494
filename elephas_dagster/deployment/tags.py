"""Reads what a Dagster run asks for from its job and its tags."""

import dagster as dg

from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline.registry import STAGES
from elephas_dagster.store.files import Days

DEPTH = "elephas/depth"
# A routine run takes today's partition but reads every day, since files arrive late in old ones.
ROUTINE = {"elephas/days": "all"}
REASON = "elephas/reason"
PARTITION = "dagster/partition"
UPDATE_JOB = "update"
_ALL_ASSETS_JOB = "__ASSET_JOB"  # Dagster's own, which has no public name
_RANGE = "dagster/asset_partition_range_start", "dagster/asset_partition_range_end"


def job_name(depth: Depth) -> str:
    return f"{depth.name.lower()}_pass"


JOBS = {job_name(depth): depth for depth in Depth}


def writes(run: dg.DagsterRun) -> bool:
    """Tell whether a run is Elephas's own, and not one of only other assets."""
    if run.asset_selection is not None:
        return any(dg.AssetKey(stage.name) in run.asset_selection for stage in STAGES)
    return run.job_name in (*JOBS, UPDATE_JOB, _ALL_ASSETS_JOB)


def depth_of(run: dg.DagsterRun) -> Depth:
    """Take the depth from the tag, else from the job, else from the assets that were chosen."""
    if name := run.tags.get(DEPTH):
        if name.upper() not in Depth.__members__:
            raise ValueError(f"The tag {DEPTH} must be immediate, scheduled or deep, not {name!r}.")
        return Depth[name.upper()]
    # A run launched from the UI does not get its job's tags.
    if run.job_name in JOBS:
        return JOBS[run.job_name]
    # Only a deep pass makes inferences, so to ask for them by hand is to ask for one.
    wanted = run.asset_selection is None or dg.AssetKey("inferences") in run.asset_selection
    return Depth.DEEP if wanted else Depth.IMMEDIATE


def is_routine(run: dg.DagsterRun) -> bool:
    return ROUTINE.items() <= run.tags.items()


def days_of(run: dg.DagsterRun) -> Days:
    first, last = (run.tags.get(end) or run.tags.get(PARTITION) for end in _RANGE)
    return (first, last) if first and last and not is_routine(run) else None
