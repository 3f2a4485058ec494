"""The `ladybug` resource, as a user's own asset meets it."""

import dagster as dg
import pytest
from dagster_layer.world import link, person, recorded_run

from elephas_dagster.errors import ElephasError
from elephas_dagster.resources.ladybug import LadybugDBResource
from elephas_dagster.sensors.launching import active_passes
from elephas_dagster.store.lock import write_lock

KNOWS = "MATCH (a:Entity)-[:Relates]->(b:Entity) WHERE a.name = decode($name) RETURN b.name AS friend"


def test_an_asset_reads_chronicle_while_another_writer_holds_the_lock(world):
    @dg.asset(deps=["chronicle"])
    def friends(ladybug: LadybugDBResource) -> dg.MaterializeResult:
        assert ladybug.rows(KNOWS, name="Ada Quill") == [{"friend": "Bea Stone"}]
        assert list(ladybug.frame(KNOWS, name="[]").columns) == ["friend"]
        return dg.MaterializeResult(metadata={"first": ladybug.frame(KNOWS, name="Ada Quill")["friend"][0]})

    world.journal(person("Ada Quill"), person("Bea Stone"), links=[link("Ada Quill", "Bea Stone")])
    world.direct()
    world.defs = dg.Definitions.merge(world.defs, dg.Definitions(assets=[friends]))
    with write_lock(world.root, "elephas.rebuild"):
        [made] = world.materialize("friends").asset_materializations_for_node("friends")
    assert made.metadata["first"].value == "Bea Stone"
    assert friends.key not in world.defs.resolve_job_def("immediate_pass").asset_layer.executable_asset_keys


def test_a_query_needs_a_graph_and_can_only_read(world):
    ladybug = LadybugDBResource(root=str(world.root.path))
    with pytest.raises(ElephasError, match="does not exist yet"):
        ladybug.rows("RETURN 1")
    world.direct()
    with pytest.raises(ElephasError, match="only read"):
        ladybug.frame("MATCH (e:Entity) DETACH DELETE e")


def test_a_run_of_other_assets_holds_up_no_pass(world):
    started = dg.DagsterRunStatus.STARTED
    recorded_run(world.instance, "my_job", status=started)
    recorded_run(world.instance, "__ASSET_JOB", status=started, asset_selection={dg.AssetKey("friends")})
    assert not active_passes(world.instance)
    recorded_run(world.instance, "__ASSET_JOB", status=started, asset_selection={dg.AssetKey("facts")})
    assert active_passes(world.instance)
