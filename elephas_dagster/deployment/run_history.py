"""Keeps Dagster's record of runs true and small."""

import shutil
from pathlib import Path

import dagster as dg
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

Status = dg.DagsterRunStatus
UNDER_WAY = [Status.STARTING, Status.STARTED, Status.CANCELING]
ACTIVE = [Status.QUEUED, *UNDER_WAY]
ENDED = [Status.SUCCESS, Status.FAILURE, Status.CANCELED]
RUNS_KEPT = 500


def fail_orphans(instance: dg.DagsterInstance) -> None:
    """Call this while no run can be alive. One that seems to be would block the queue for good."""
    for run in instance.get_runs(dg.RunsFilter(statuses=UNDER_WAY)):
        instance.report_run_failed(run, "Elephas stopped during this run. The next pass takes up its work.")


def prune(instance: dg.DagsterInstance, keep: int = RUNS_KEPT) -> None:
    """Delete all but the newest finished runs, with their files. Every partition keeps its status."""
    storage = instance.event_log_storage
    assert isinstance(storage, SqliteEventLogStorage)
    finished = instance.get_run_ids(dg.RunsFilter(statuses=ENDED))
    for run_id in reversed(finished[keep:]):
        _keep_status(instance, run_id)
        instance.delete_run(run_id)
        # delete_run leaves all of these behind.
        with storage.index_connection() as index:
            index.execute(AssetCheckExecutionsTable.delete().where(AssetCheckExecutionsTable.c.run_id == run_id))
        for ending in ("", "-wal", "-shm"):
            Path(storage.path_for_shard(run_id) + ending).unlink(missing_ok=True)
        shutil.rmtree(Path(instance.storage_directory(), run_id), ignore_errors=True)


def _keep_status(instance: dg.DagsterInstance, run_id: str) -> None:
    """Report again, apart from any run, what no later run has materialized. Only its figures are kept."""
    for entry in instance.all_logs(run_id, dg.DagsterEventType.ASSET_MATERIALIZATION):
        made = entry.asset_materialization
        assert made
        same = dg.AssetRecordsFilter(made.asset_key, asset_partitions=[made.partition] if made.partition else None)
        if any(latest.run_id == run_id for latest in instance.fetch_materializations(same, limit=1).records):
            figures = {name: it for name, it in made.metadata.items() if isinstance(it, dg.IntMetadataValue)}
            instance.report_runless_asset_event(made._replace(metadata=figures))
