"""Keeps Dagster's record of runs true and small."""

import shutil
from pathlib import Path

import dagster as dg

# No public call deletes a run's SQLite file or its check results.
from dagster._core.storage.event_log import SqliteEventLogStorage
from dagster._core.storage.event_log.schema import AssetCheckExecutionsTable

Status = dg.DagsterRunStatus
UNDER_WAY = [Status.STARTING, Status.STARTED, Status.CANCELING]
ACTIVE = [Status.QUEUED, *UNDER_WAY]
ENDED = [Status.SUCCESS, Status.FAILURE, Status.CANCELED]
RUNS_KEPT = 500


def with_status(instance: dg.DagsterInstance, statuses: list[Status]) -> list[dg.DagsterRun]:
    """List the runs that have one of some statuses, the newest first."""
    return [record.dagster_run for record in instance.get_run_records(dg.RunsFilter(statuses=statuses))]


def fail_orphans(instance: dg.DagsterInstance) -> None:
    """Fail the runs that seem to be under way, which would block the queue. Call it while none can be alive."""
    for run in with_status(instance, UNDER_WAY):
        # The only public way to end a run is through the UI's server, which is not running now.
        instance.report_run_failed(run, "Elephas stopped during this run. The next pass takes up its work.")


def prune(instance: dg.DagsterInstance, keep: int = RUNS_KEPT) -> None:
    """Delete all but the newest finished runs, with their files. Every partition keeps its status."""
    storage = instance.event_log_storage
    assert isinstance(storage, SqliteEventLogStorage)
    finished = [run.run_id for run in with_status(instance, ENDED)]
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
    # No public call lists the events of one run.
    for entry in instance.all_logs(run_id, dg.DagsterEventType.ASSET_MATERIALIZATION):
        made = entry.asset_materialization
        assert made
        same = dg.AssetRecordsFilter(made.asset_key, asset_partitions=[made.partition] if made.partition else None)
        if any(latest.run_id == run_id for latest in instance.fetch_materializations(same, limit=1).records):
            figures = {name: value for name, value in made.metadata.items() if isinstance(value, dg.IntMetadataValue)}
            again = dg.AssetMaterialization(made.asset_key, metadata=figures, partition=made.partition)
            instance.report_runless_asset_event(again)
