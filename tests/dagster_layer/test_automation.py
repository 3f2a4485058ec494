import fcntl
import json
import os
import time
from datetime import UTC, datetime, timedelta
from itertools import islice, pairwise

import dagster as dg
import pytest

# The ticks of a cron string, as the scheduler finds them, have no public name.
from dagster._utils.schedules import cron_string_iterator
from dagster_layer.world import day, person, recorded_run

from elephas_dagster import api
from elephas_dagster.common import clock
from elephas_dagster.decisions import queue
from elephas_dagster.definitions import build_definitions
from elephas_dagster.deployment import tags
from elephas_dagster.deployment.cadence import Cadence
from elephas_dagster.ingest import discovery
from elephas_dagster.model.decisions import Promotion
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import due, registry
from elephas_dagster.sensors import launching
from elephas_dagster.store import lock
from elephas_dagster.store.lock import write_lock

SENSORS = "journals_sensor", "intake_sensor"
SCHEDULES = "immediate_schedule", "scheduled_schedule", "deep_schedule"


@pytest.fixture
def world(world, tmp_path_factory):
    """Schedules are evaluated only against an instance on disk."""
    with dg.DagsterInstance.local_temp(str(tmp_path_factory.mktemp("dagster"))) as world.instance:
        yield world


def tick(world, name):
    repository = world.defs.get_repository_def()
    if name.endswith("_sensor"):
        context = dg.build_sensor_context(world.instance, repository_def=repository)
        return repository.get_sensor_def(name).evaluate_tick(context)
    with dg.build_schedule_context(world.instance, datetime.now(UTC), repository_def=repository) as context:
        return repository.get_schedule_def(name).evaluate_tick(context)


def launching_now(world):
    return {name for name in SENSORS + SCHEDULES if tick(world, name).run_requests}


def work(world, depth, in_days=0):
    with world.ledger() as ledger:
        return due.work(world.root, ledger, depth, clock.shifted(clock.now(), in_days))


def test_all_but_the_update_is_on_from_the_start_and_follows_the_settings(world):
    def timetable(defs):
        return [(it.cron_schedule, it.execution_timezone) for it in defs.schedules if it.name in SCHEDULES]

    automation = *world.defs.sensors, *world.defs.schedules
    assert [it.name for it in automation if it.default_status.value != "RUNNING"] == ["update_schedule"]
    assert timetable(world.defs) == [(it, clock.machine_zone()) for it in ("*/15 * * * *", "0 * * * *", "0 4 * * *")]
    intervals = {"immediate_interval_minutes": 5, "deep_interval_hours": 12}
    world.root.config.write_text(json.dumps({"timezone": "Asia/Tokyo", "consolidation": intervals}))
    expected = [(cron, "Asia/Tokyo") for cron in ("*/5 * * * *", "0 * * * *", "0 4,16 * * *")]
    assert timetable(build_definitions(world.root)) == expected


@pytest.mark.parametrize("minutes", [1, 7, 15, 45, 60, 90, 5 * 60, 1440, 36 * 60, 7 * 1440, 8760 * 60])
def test_any_interval_is_kept(minutes):
    cadence, started, last = Cadence(minutes, 4), [], None
    ticks = cron_string_iterator(datetime(2026, 1, 1, tzinfo=UTC).timestamp(), cadence.cron, "UTC")
    for moment in islice(ticks, 2 * minutes // cadence.tick + 1):
        if cadence.has_elapsed(last, clock.stamp(moment)):
            started.append(moment)
            last = clock.stamp(moment + timedelta(seconds=10))
    assert [later - earlier for earlier, later in pairwise(started)] == [timedelta(minutes=minutes)] * 2


def test_news_launches_a_run_and_an_idle_root_launches_none(world):
    world.journal(person("Ada Quill"))
    world.direct(Depth.DEEP)
    assert launching_now(world) == set()
    world.journal(person("Bea Stone"), ago=200)
    assert launching_now(world) == {"journals_sensor", "immediate_schedule", "deep_schedule"}
    [request] = tick(world, "journals_sensor").run_requests
    assert request.partition_key == day() and tags.ROUTINE.items() <= request.tags.items()
    world.direct()
    assert launching_now(world) == {"deep_schedule"}
    world.intake(person("Cyd Marsh"))
    assert "intake_sensor" in launching_now(world)


def test_a_queued_decision_launches_a_run(world):
    queue.add(
        world.root, Promotion(id="dec_1", actor="person", at=clock.now(), target="someone", description="Promoted")
    )
    assert tick(world, "intake_sensor").run_requests


def test_unreadable_files_launch_one_run_and_no_more(world):
    world.journal().write_text('{"cut": ')
    half = world.intake({})
    half.write_text('{"cut": ')
    world.direct(Depth.DEEP)
    assert launching_now(world) == set()
    os.utime(half, (0, 0))
    assert work(world, Depth.IMMEDIATE)
    world.direct()
    assert not work(world, Depth.IMMEDIATE) and not half.exists()


def test_only_a_deeper_pass_queues_behind_an_active_run(world):
    world.journal(person("Ada Quill"))
    recorded_run(world.instance, "immediate_pass", status=dg.DagsterRunStatus.STARTED)
    with write_lock(world.root, "that run"):
        assert launching_now(world) == {"deep_schedule"}
    recorded_run(world.instance, "deep_pass", status=dg.DagsterRunStatus.STARTING)
    assert launching_now(world) == set()


def test_a_run_that_keeps_failing_is_launched_ever_more_slowly(world, monkeypatch):
    world.journal(person("Ada Quill"))
    real = time.time
    for pause in launching.PAUSES:
        world.instance.report_run_failed(recorded_run(world.instance, "immediate_pass"))
        for seconds, launched in ((0, False), (pause - 10, False), (pause + 1, True)):
            with monkeypatch.context() as patch:
                patch.setattr(time, "time", lambda later=seconds: real() + later)
                assert bool(tick(world, "journals_sensor").run_requests) == launched


def test_nothing_is_launched_while_another_writer_holds_the_lock(world):
    world.journal(person("Ada Quill"))
    with write_lock(world.root, "elephas.backfill"):
        assert launching_now(world) == set()
        assert "locked by elephas.backfill" in tick(world, "journals_sensor").skip_message


def test_a_free_lock_is_never_tried_and_a_crashed_writers_only_once(world, monkeypatch):
    world.root.lock.write_text("a writer that was killed")
    assert lock.other_writer(world.root) is None
    monkeypatch.delattr(fcntl, "flock")
    assert lock.other_writer(world.root) is None


def test_wrong_settings_are_named_and_launch_nothing(world):
    world.journal(person("Ada Quill"))
    assert tick(world, "journals_sensor").run_requests
    world.root.config.write_text('{"retention": {"days": -1}}')
    assert "retention.days" in tick(world, "journals_sensor").skip_message


def test_work_that_any_stage_left_is_due(world):
    world.direct()
    world.journal(person("Ada Quill"))
    api.extract(world.root, "message_in", "I live in Porto.", role="user")
    # The last stage has work only in a deep pass.
    for stage in registry.EVERYTHING[:-1]:
        assert work(world, Depth.IMMEDIATE)
        world.direct(stages=[stage])
    assert not work(world, Depth.IMMEDIATE)


def test_an_old_file_that_changes_in_place_is_due(world, monkeypatch):
    monkeypatch.setattr(discovery, "SETTLING_NS", 0)
    path = world.journal(person("Ada Quill"), ago=30)
    world.direct()
    path.write_text(path.read_text().replace("Ada", "Adeline"))
    assert work(world, Depth.IMMEDIATE)


def test_time_alone_makes_deeper_passes_due(world):
    world.journal(person("Ada Quill", "med"), person("Bea Stone", "low"))
    world.direct(Depth.DEEP)
    assert not work(world, Depth.SCHEDULED, 0.5) and work(world, Depth.SCHEDULED, 1.1)
    assert not work(world, Depth.DEEP, 2) and work(world, Depth.DEEP, 400)


def test_a_watched_file_starts_a_run_through_the_sensor_of_its_kind(world, tmp_path_factory):
    folder = tmp_path_factory.mktemp("watched")
    api.import_paths(world.root, [folder], watch=True)
    (folder / "a.vcf").write_text("BEGIN:VCARD\nFN:Ada Quill\nEND:VCARD\n")
    assert tick(world, "contacts_sensor").run_requests and not tick(world, "mail_sensor").run_requests
    world.direct()
    assert not tick(world, "contacts_sensor").run_requests
    assert api.query(world.root, "Ada").total == 1
