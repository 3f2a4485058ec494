"""A time in the future, or a clock that was wrong, pins nothing and is reported."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

import pytest
from memory import link

from elephas_dagster import api
from elephas_dagster.common import clock

QUIET = {"publish": False}


@contextmanager
def clock_off_by(years):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clock, "now", lambda: clock.stamp(datetime.now(UTC) + timedelta(days=365 * years)))
        yield


def homes(memory):
    return [(it.object, it.valid_until) for it in api.current(memory.root, predicate="lives_in").items]


def test_a_journal_or_a_message_from_the_future_is_taken_as_of_its_writing(memory):
    memory.see(link("Ada Quill", "lives_in", "Lisbon"), at=-3000)
    memory.say("I live in Lisbon.", occurred_at="2099-01-01")
    assert memory.settle().counters["times_corrected"] == 2
    memory.see(link("Ada Quill", "lives_in", "Porto"), at=0)
    memory.say("I moved to Porto.")
    memory.settle()
    assert homes(memory) == [("Porto", None)]
    assert "Porto" in api.recall(memory.root, "Where do I live?").results[0].text
    assert sorted(it.skill for it in api.status(memory.root).skipped) == ["ocas-conversation", "ocas-weave"]


def test_what_a_clock_that_was_ahead_stamped_is_set_back_in_its_order(memory, capsys):
    memory.settle()
    with clock_off_by(9):
        memory.see(link("Ada Quill", "lives_in", "Lisbon"), at=-9 * 365)
        memory.settle(api.Depth.DEEP)
        for editor in ("Vim", "Nano"):
            api.correct(memory.root, "editor", f"My editor is {editor}", **QUIET)
    assert memory.answers("Which editor do I use?") == ["My editor is Nano"]
    assert "which the clock has not reached" in capsys.readouterr().err
    assert "The clock once showed" in api.correct(memory.root, "editor", "My editor is Helix", **QUIET).notices[0]
    memory.see(link("Ada Quill", "lives_in", "Porto"), at=0)
    memory.settle()
    assert (memory.claims(), homes(memory)) == (["My editor is Helix"], [("Porto", None)])
    assert api.status(memory.root).last_passes["deep"] < clock.now()


def test_a_clock_that_was_reset_changes_no_stored_time(memory):
    memory.see(link("Ada Quill", "lives_in", "Lisbon"))
    memory.settle()
    api.remember(memory.root, "My editor is Vim", "editor", **QUIET)
    before = api.current(memory.root, "Ada Quill")
    with clock_off_by(-40):
        assert "The clock shows 19" in api.correct(memory.root, "editor", "My editor is Nano", **QUIET).notices[0]
        assert memory.claims() == ["My editor is Nano"]
    assert (api.current(memory.root, "Ada Quill"), memory.claims()) == (before, ["My editor is Nano"])


@pytest.mark.parametrize("command", [api.status, api.run])
def test_a_clock_that_was_behind_for_a_moment_rewrites_no_history(memory, command):
    memory.see(link("Ada Quill", "lives_in", "Lisbon", valid_from=clock.shifted(clock.now(), -10)), at=10)
    memory.see(link("Ada Quill", "lives_in", "Porto"), at=2)
    memory.settle()
    before = homes(memory)
    with clock_off_by(-20 / 365):
        command(memory.root)
    memory.settle()
    assert homes(memory) == before == [("Porto", None)]


def test_two_wrong_times_far_apart_pin_nothing(memory):
    memory.settle()
    for years, thing in ((1, "harp"), (1.2, "flute")):
        with clock_off_by(years):
            api.remember(memory.root, f"I own a {thing}", thing, **QUIET)
    memory.see(link("Ada Quill", "lives_in", "Rome", valid_from=clock.shifted(clock.now(), 180)), at=0)
    memory.settle()
    assert homes(memory) == []
