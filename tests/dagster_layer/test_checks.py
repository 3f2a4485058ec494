from datetime import UTC, datetime

import dagster as dg
import pytest
from dagster_layer.world import link, person

from elephas_dagster.assets import checks
from elephas_dagster.common import clock
from elephas_dagster.demo import write_demo
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import registry, runner


def evaluate(world, check):
    with runner.writing(world.root, "elephas.check") as run:
        return check(ladybug=run)


@pytest.fixture
def filled(world):
    world.journal(person("Ada Quill"), person("Bea Stone"), links=[link("Ada Quill", "Bea Stone")])
    world.direct()
    return world


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        (checks.each_fact_has_a_signal, "DELETE FROM signals WHERE predicate IS NOT NULL"),
        (checks.each_fact_has_a_signal, "DELETE FROM members"),
        (checks.no_signal_is_orphaned, "DELETE FROM facts"),
        (checks.no_signal_is_orphaned, "DELETE FROM candidates"),
        (checks.no_signal_is_orphaned, "DELETE FROM members"),
        (checks.graph_matches_ledger, "UPDATE facts SET status = 'pending'"),
        (checks.graph_matches_ledger, "UPDATE nodes SET status = 'rejected'"),
        (checks.graph_matches_ledger, "UPDATE meta SET value = value + 1 WHERE key = 'revision'"),
    ],
)
def test_damage_to_the_ledger_fails_a_check(filled, check, damage):
    assert evaluate(filled, check).passed
    with filled.ledger() as ledger:
        ledger.execute(damage)
    result = evaluate(filled, check)
    assert not result.passed and result.severity == dg.AssetCheckSeverity.ERROR and "found" in result.metadata


def test_a_missing_graph_fails_its_check(filled):
    filled.root.chronicle.unlink()
    assert not evaluate(filled, checks.graph_matches_ledger).passed


def test_signals_that_are_rightly_unused_are_not_orphans(filled):
    filled.journal(person("Cyd Marsh"), person("Dov Field"), links=[link("Cyd Marsh", "Dov Field")], role="challenger")
    filled.journal(
        person("Ada Quill"), person("Ada Quill") | {"name": "A. Quill"}, links=[link("Ada Quill", "A. Quill")]
    )
    filled.direct()
    filled.journal(person("Eve North"))
    filled.direct(stages=registry.EVERYTHING[:3])
    with filled.ledger() as ledger:
        assert (ledger.value("SELECT count(predicate) FROM signals"), ledger.count("facts")) == (3, 1)
    assert evaluate(filled, checks.no_signal_is_orphaned).passed


def test_the_invariants_hold_on_the_demo(world):
    write_demo(world.root.path, datetime.now(UTC))
    world.direct(Depth.DEEP)
    for check in (checks.each_fact_has_a_signal, checks.no_signal_is_orphaned, checks.graph_matches_ledger):
        assert evaluate(world, check).passed


def test_bad_input_and_missed_okrs_warn_and_the_run_succeeds(world):
    world.journal(person("Ada Quill", "low"), {"type": "Person"})
    world.direct()
    with world.ledger() as ledger:
        ledger.execute("UPDATE nodes SET queued_at = ?", clock.shifted(clock.now(), -2))
    world.journal().write_text('{"cut": ')
    found = {it.check_name: it for it in world.routine().get_asset_check_evaluations()}
    failed = {name: it.severity.value for name, it in found.items() if not it.passed}
    assert failed == dict.fromkeys(("all_input_was_read", "candidate_queue_age", "ingestion_coverage"), "WARN")
    assert found["ingestion_coverage"].metadata["ingestion_coverage"].value == 0.5
    shown = found["all_input_was_read"].metadata
    assert (shown["unreadable_files"].value, shown["skipped_items"].value) == (1, 1)
    assert "scout" in shown["unreadable_by_skill"].value and "scout" in shown["skipped_by_skill"].value
