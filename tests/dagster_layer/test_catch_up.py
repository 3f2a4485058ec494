"""`ledger_sensor` shows in Dagster what was done outside it."""

import dagster as dg
import pytest
from dagster_layer.world import day, person

from elephas_dagster.assets import catch_up, checks, partitions
from elephas_dagster.deployment import FIRST_DAY
from elephas_dagster.pipeline import registry
from elephas_dagster.store.lock import write_lock

DAYS = 6
STAGES = {stage.name for stage in registry.STAGES}


@pytest.fixture(autouse=True)
def few_days(monkeypatch):
    monkeypatch.setenv(FIRST_DAY, day(DAYS - 1))


@pytest.fixture
def tick(world):
    """Evaluate the sensor as the daemon does, and return the events that it recorded."""
    cursor = None

    def evaluate():
        nonlocal cursor
        context = dg.build_sensor_context(world.instance, cursor=cursor)
        result = world.defs.resolve_sensor_def("ledger_sensor").evaluate_tick(context)
        assert not result.run_requests
        cursor = result.cursor
        for event in result.asset_events:
            world.instance.report_runless_asset_event(event)
        return result.asset_events

    return evaluate


def names(events):
    return {event.asset_key.to_user_string() for event in events}


def day_counts(world, asset="signals"):
    recorded = partitions.recorded_days(world.instance, dg.AssetKey(asset))
    return {key: partitions.figure(made, partitions.DAY_ROW_COUNT) for key, made in recorded.items()}


def test_a_pass_outside_dagster_is_shown_once_with_its_days_and_checks(world, tick):
    assert not tick()
    world.journal(person("Ada Quill"), person("Bea Stone"), ago=3)
    world.direct()
    with write_lock(world.root, "elephas.rebuild"):
        assert not tick()
    events = tick()
    assert names(events) == STAGES
    passed = {event.check_name for event in events if isinstance(event, dg.AssetCheckEvaluation) and event.passed}
    assert passed == {check.name for check in checks.CHECKS}
    assert day_counts(world) == {day(3): 2, day(): 0}
    assert names(tick()) == {"journals", "signals"}
    assert day_counts(world) == {day(ago): 0 for ago in range(DAYS)} | {day(3): 2}
    assert not tick()

    world.journal(person("Cyd Marsh"), ago=3)
    world.direct()
    assert names(tick()) == STAGES
    assert day_counts(world)[day(3)] == 3


def test_dagsters_own_pass_is_not_repeated_and_keeps_its_previews(world, tick):
    world.journal(person("Ada Quill"))
    world.routine()
    assert names(tick()) == {"journals", "signals"}
    assert len(day_counts(world)) == DAYS
    assert "preview" in partitions.recorded_days(world.instance, dg.AssetKey("signals"))[day()].metadata
    world.journal(person("Bea Stone"), ago=1)
    world.routine()
    assert not tick()


def test_a_stage_that_has_work_left_is_not_shown_as_done(world, tick):
    world.journal(person("Ada Quill"))
    world.direct(stages=registry.INGEST)
    shown = names(tick())
    assert "identity_clusters" in shown and not shown & {"facts", "chronicle"}


def test_many_days_are_marked_over_several_ticks(world, tick, monkeypatch):
    monkeypatch.setattr(catch_up, "DAYS_A_REPORT", DAYS // 2)
    monkeypatch.setattr(partitions, "RECORDS_A_PAGE", 2)
    world.direct()
    for marked in (1, 1 + DAYS // 2, DAYS):
        assert tick() and len(day_counts(world, "journals")) == marked
    assert not tick()


def test_the_events_hold_no_names(world, tick):
    world.journal(person("Ada Quill")).with_name("bea-stone.json").write_text("nonsense")
    world.direct()
    said = repr(tick())
    assert "unreadable_by_skill" in said and "Quill" not in said and "bea-stone" not in said
