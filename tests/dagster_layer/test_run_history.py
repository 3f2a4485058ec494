import dagster as dg
from dagster_layer.world import World, day, person, recorded_run

from elephas_dagster.common.paths import Root
from elephas_dagster.deployment import run_history


def test_pruning_removes_old_runs_with_their_files_and_keeps_each_partitions_status(tmp_path):
    key, check = dg.AssetKey("signals"), dg.AssetCheckKey(dg.AssetKey("signals"), "all_input_was_read")
    root = Root(tmp_path)
    root.dagster.mkdir(parents=True)
    with dg.DagsterInstance.local_temp(str(root.dagster)) as instance:
        world = World(root, instance)
        world.journal(person("Ada Quill"), ago=2)
        old, new = [world.materialize("journals", "signals", partition_key=day(ago)).run_id for ago in (2, 1)]
        active = recorded_run(instance, status=dg.DagsterRunStatus.STARTED).run_id
        assert list(tmp_path.rglob(f"{old}*"))

        run_history.prune(instance, keep=1)

        assert set(instance.get_run_ids()) == {new, active}
        assert not list(tmp_path.rglob(f"{old}*"))
        assert {it.run_id for it in instance.event_log_storage.get_asset_check_execution_history(check, 9)} == {new}
        assert instance.get_materialized_partitions(key) == {day(2), day(1)}
        [kept] = instance.fetch_materializations(dg.AssetRecordsFilter(key, asset_partitions=[day(2)]), 9).records
        assert kept.asset_materialization.metadata["dagster/partition_row_count"].value == 1
        assert "preview" not in kept.asset_materialization.metadata
