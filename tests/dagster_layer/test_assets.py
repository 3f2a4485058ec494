import os
import re
import subprocess
import sys
from html import unescape
from random import Random

import dagster as dg
import pytest
from dagster_layer.world import day, link, person, recorded_run
from markdown_it import MarkdownIt

from elephas_dagster import api, assets
from elephas_dagster.assets import markdown
from elephas_dagster.deployment import tags
from elephas_dagster.errors import ElephasError, LockedError
from elephas_dagster.graph import publisher
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import registry, runner
from elephas_dagster.store.imports import Imports
from elephas_dagster.store.lock import write_lock

CHAIN = ["signals", "candidates", "identity_clusters", "facts", "inferences", "chronicle"]


def figures(result, asset, name):
    made = result.asset_materializations_for_node(asset)
    return {it.partition: it.metadata[name].value for it in made if name in it.metadata}


def test_definitions_load_without_a_warning_and_write_nothing(tmp_path):
    script = "import dagster, elephas_dagster.definitions as it; dagster.Definitions.validate_loadable(it.defs)"
    environment = os.environ | {"ELEPHAS_ROOT": str(tmp_path / "root")}
    subprocess.run([sys.executable, "-P", "-W", "error", "-c", script], env=environment, check=True)
    assert not (tmp_path / "root").exists()


def test_the_graph_is_the_chain_of_stages_and_each_is_described(world):
    specs = {spec.key.to_user_string(): spec for spec in world.defs.resolve_all_asset_specs()}
    parents = {name: {dep.asset_key.to_user_string() for dep in spec.deps} for name, spec in specs.items()}
    listed = re.findall(r"^    (\w+) +(.*)$", assets.__doc__, re.MULTILINE)
    assert parents == {name: set(re.findall(r"\w+", inputs)) for name, inputs in listed}
    order = [stage.name for stage in registry.STAGES]
    assert all(order.index(parent) < order.index(name) for name in order for parent in parents[name])
    assert {name for name, spec in specs.items() if spec.partitions_def} == {"journals", "signals"}
    for spec in specs.values():
        assert spec.description.startswith("One row is") and spec.kinds
        assert all(column.description for column in spec.metadata["dagster/column_schema"].columns)


def test_column_schemas_name_real_columns(world):
    tables = {"journals": "files", "intake": "files", "identity_clusters": "clusters"}
    with world.ledger() as ledger, Imports(world.root.imports) as imports:
        items = imports.column("SELECT name FROM pragma_table_info('items')")
        for spec in world.defs.resolve_all_asset_specs():
            name = spec.key.to_user_string()
            real = ledger.column("SELECT name FROM pragma_table_info(?)", tables.get(name, name))
            real = items if spec.kinds == {"file"} else real
            shown = {column.name for column in spec.metadata["dagster/column_schema"].columns}
            assert shown <= set(publisher.published_counts(ledger) if name == "chronicle" else real)


def test_each_asset_does_its_own_work_alone(world):
    friends = ["Bea Stone", "Cyd Marsh", "Dov Field"]
    links = [link(end, friend) for end in ("Ada Quill", "Zed Brook") for friend in friends]
    world.journal(*map(person, ["Ada Quill", "Zed Brook", *friends]), links=links)
    world.intake(person("Eve North"))
    rows = {}
    for name in ("journals", "intake", *CHAIN):
        assert not world.root.chronicle.exists()
        result = world.materialize(name, partition_key=day() if name in ("journals", "signals") else None)
        [rows[name]] = figures(result, name, "dagster/row_count").values()
        assert figures(result, name, "preview")
    assert rows.pop("chronicle") > 30
    expected = {"signals": 12, "candidates": 6, "identity_clusters": 6, "facts": 12, "inferences": 1}
    assert rows == {"journals": 1, "intake": 1, **expected}
    assert "Eve North" in world.names()


def test_the_layers_are_materialized_without_showing_what_was_said(world):
    api.extract(world.root, "message_in", "I live in Lisbon. The spare key is under the zinnias.", role="user")
    result = world.routine(Depth.DEEP)
    layers = "events", "memories", "knowledge", "profile", "embeddings"
    assert [figures(result, name, "dagster/row_count")[None] for name in layers] == [1] * len(layers)
    assert "zinnias" not in repr(result.all_events)
    assert all(check.passed for check in result.get_asset_check_evaluations())


def test_a_routine_run_reads_late_days_and_marks_each_with_its_own_count(world):
    world.journal(person("Ada Quill"), person("Bea Stone"), ago=3)
    world.journal(person("Cyd Marsh"))
    world.journal(person("Dov Field"), ago=9000)  # before the first partition
    result = world.routine()
    assert figures(result, "signals", "dagster/partition_row_count") == {day(3): 2, day(2): 0, day(1): 0, day(): 1}
    assert set(figures(result, "signals", "dagster/row_count").values()) == {4}
    assert world.names() == {"Ada Quill", "Bea Stone", "Cyd Marsh", "Dov Field"}
    assert all(check.passed for check in result.get_asset_check_evaluations())
    assert len(world.action_journals()) == 1


def test_each_preview_lies_on_the_day_that_changed(world):
    world.journal(person("Ada Quill"), ago=2)
    world.journal(person("Bea Stone"))
    world.routine()
    late = world.journal(person("Cyd Marsh"), ago=2)
    result = world.routine()
    assert figures(result, "signals", "changed") == {day(2): 1, day(): 0}
    for asset, new in (("signals", "Marsh"), ("journals", late.name)):
        [(shown_on, preview)] = figures(result, asset, "preview").items()
        assert shown_on == day(2) and new in preview and preview.count("\n") == 2


def test_the_inferences_that_stand_are_previewed_though_none_is_new(world):
    friends = ["Bea Stone", "Cyd Marsh", "Dov Field"]
    links = [link(end, friend) for end in ("Ada Quill", "Zed Brook") for friend in friends]
    world.journal(*map(person, ["Ada Quill", "Zed Brook", *friends]), links=links)
    world.direct(Depth.DEEP)
    result = world.materialize("inferences")
    assert figures(result, "inferences", "changed") == {None: 0}
    assert "Ada Quill and Zed Brook" in figures(result, "inferences", "preview")[None]


@pytest.mark.parametrize("depth", Depth)
def test_a_job_launched_from_the_ui_keeps_its_depth(world, depth):
    # The UI names every asset, and gives none of the job's tags.
    chosen = frozenset(dg.AssetKey(stage.name) for stage in registry.STAGES)
    launched = recorded_run(world.instance, tags.job_name(depth), asset_selection=chosen)
    assert tags.depth_of(launched) == depth


def test_a_backfill_reads_only_its_range_and_doing_it_twice_changes_nothing(world):
    for ago, name in ((9, "Ada Quill"), (5, "Bea Stone"), (5, "Cyd Marsh"), (1, "Dov Field")):
        world.journal(person(name), ago=ago)
    span = {"dagster/asset_partition_range_start": day(6), "dagster/asset_partition_range_end": day(4)}
    for changed in (2, 0):
        result = world.materialize("journals", "signals", tags=span)
        assert figures(result, "signals", "dagster/partition_row_count") == {day(6): 0, day(5): 2, day(4): 0}
        assert sum(figures(result, "signals", "changed").values()) == changed
    assert [journal["input"]["command"] for journal in world.action_journals()] == ["elephas.backfill"]


def test_the_job_sets_the_depth(world):
    world.journal(person("Ada Quill", "med"), ago=3)
    world.routine(Depth.IMMEDIATE)
    assert world.names() == set()
    world.routine(Depth.SCHEDULED)
    assert world.names() == {"Ada Quill"}


def test_a_run_fails_at_once_naming_the_writer_that_holds_the_lock(world):
    with write_lock(world.root, "elephas.rebuild"), pytest.raises(dg.Failure, match=r"locked by elephas\.rebuild"):
        world.materialize("intake")


def test_a_failed_step_is_journaled_as_such_and_the_lock_is_held_until_then(world, monkeypatch):
    def publish(root, ledger, begun):
        with pytest.raises(LockedError, match="Dagster run"), runner.writing(root, "elephas.run"):
            pass
        raise ElephasError("The disk is full.")

    monkeypatch.setattr(publisher, "publish", publish)
    world.journal(person("Ada Quill"))
    result = world.routine(raise_on_error=False)
    assert "The disk is full." in result.failure_data_for_node("chronicle").error.message
    assert [journal["okr_evaluation"]["success_rate"] for journal in world.action_journals()] == [0]
    with write_lock(world.root, "the next writer"):
        pass


def test_a_preview_keeps_any_text_as_text():
    random, render = Random(1), MarkdownIt("commonmark").enable("table").render
    pieces = ["`", "``", "|", "\\", "![x](y)", "<b>", "**", "\n", "&amp;", "a", " ", "#"]
    for _ in range(300):
        text = "x" + "".join(random.choices(pieces, k=8))
        page = render(markdown.table(markdown.frame([{"name": text, "next": "end"}])).value)
        cells = [cell.split("</code></td>")[0] for cell in page.split("<td><code>")[1:]]
        assert "<" not in cells[0] and cells[1] == "end"
        assert unescape(cells[0]).replace("\\", "") == " ".join(text.split()).replace("\\", "")
