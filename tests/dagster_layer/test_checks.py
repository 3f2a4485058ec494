from datetime import UTC, datetime

import dagster as dg
import pytest
from dagster_layer.world import link, person

from elephas_dagster import api
from elephas_dagster.assets import checks
from elephas_dagster.common import clock
from elephas_dagster.demo import write_demo
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import due, registry, runner
from elephas_dagster.pipeline.reading import reader_of
from elephas_dagster.retrieval import embedder


def evaluate(world, check):
    with runner.writing(world.root, "elephas.check") as run:
        subject = checks.Subject(reader_of(run))
        found = checks.evaluations(subject, [stage.name for stage in registry.STAGES])
    return next(result for result in found if result.check_name == check.__name__)


def failed_checks(result):
    return {check.check_name: check for check in result.get_asset_check_evaluations() if not check.passed}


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


def test_every_check_passes_on_the_demo_though_a_conflict_awaits_review(world):
    write_demo(world.root.path, datetime.now(UTC))
    world.direct(Depth.DEEP)
    with runner.writing(world.root, "elephas.check") as run:
        verdicts = {check.name: check.judge(checks.Subject(reader_of(run))) for check in checks.CHECKS}
    assert [name for name, verdict in verdicts.items() if not verdict.passed] == []
    assert verdicts["facts_pass_lint"].metadata["conflicts_awaiting_review"] == 2


def test_any_other_finding_fails_the_lint(filled):
    with filled.ledger() as ledger:
        ledger.execute("UPDATE facts SET predicate = 'haunts'")
    result = evaluate(filled, checks.facts_pass_lint)
    assert not result.passed and "haunts" in result.metadata["found"].value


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
    assert "1 read in time, 0 read late" in found["ingestion_coverage"].description
    assert "1 still unreadable" in found["ingestion_coverage"].description


def test_repaired_files_clear_their_checks(world):
    paths = world.intake(person("Ada Quill")), world.journal(person("Bea Stone"))
    good = {path: path.read_text() for path in paths}
    for path in paths:
        path.write_text("nonsense")
    assert set(failed_checks(world.routine())) == {"all_input_was_read", "ingestion_coverage"}
    for path, text in good.items():
        path.write_text(text)
    assert failed_checks(world.routine()) == {}


def test_a_broken_intake_file_is_named_until_it_is_removed(world):
    world.intake({}).write_text("nonsense")
    world.direct()
    world.intake(person("Ada Quill"))
    world.direct()
    assert not evaluate(world, checks.all_input_was_read).passed
    [aside] = world.root.errors.iterdir()
    aside.unlink()
    with world.ledger() as ledger:
        assert due.new_intake(world.root, ledger)
        world.direct()
        assert not due.new_intake(world.root, ledger)
    assert evaluate(world, checks.all_input_was_read).passed


@pytest.mark.parametrize(("is_folder", "cause"), [(True, "it needs tokenizer.json"), (False, "the last try failed")])
def test_a_model_that_cannot_be_loaded_warns_and_starts_no_more_runs(world, monkeypatch, is_folder, cause):
    monkeypatch.setattr(embedder, "load", lambda name, base: f"{name} is broken.")
    if is_folder:
        (world.root.path / "model").mkdir()
    world.root.config.write_text('{"recall": {"model": "model"}}')
    api.extract(world.root, "message_in", "I live in Porto.", role="user")
    result = world.routine(Depth.DEEP)
    [warning] = failed_checks(result).values()
    assert (warning.check_name, warning.severity.value) == ("embedding_model_loads", "WARN")
    assert cause in warning.description
    assert "model is broken." in [entry.user_message for entry in world.instance.all_logs(result.run_id)]
    with world.ledger() as ledger:
        assert not due.work(world.root, ledger, Depth.IMMEDIATE, clock.now())
        assert "another try" in due.work(world.root, ledger, Depth.DEEP, clock.now())

    world.root.config.write_text('{"recall": {"model": "none"}}')
    assert evaluate(world, checks.embedding_model_loads).passed
