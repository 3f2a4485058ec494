import random
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from memory import link, thing

from elephas_dagster import api, demo
from elephas_dagster.common import clock
from elephas_dagster.facts.strength import bond, strength
from elephas_dagster.inference import habits, social
from elephas_dagster.store import usage
from elephas_dagster.store.usage import Use

DEEP = api.Depth.DEEP
START = datetime(2026, 1, 5, 18, tzinfo=UTC)


def inferred(memory, kind):
    return [it for it in api.query(memory.root, type="inference").inferences if it.type == kind]


def beat(days, titles="Choir"):
    held = [
        habits.Event(clock.stamp(START + timedelta(days=day)), f"e{day}", titles.format(n))
        for n, day in enumerate(days)
    ]
    found = habits.rhythm(held, 3, ZoneInfo("America/Los_Angeles"))
    return found and found.interval.days


@pytest.mark.parametrize(
    ("days", "interval"),
    [
        ([0, 7, 14], 7),
        ([0, 7.1, 13.9, 21, 35, 42], 7),
        ([0, 8, 14, 21, 27, 35], 7),
        ([0, 31, 59, 90, 120], 30),
        ([0, 1, 2, 3, 4, 7, 8, 9, 10, 11], 1),
        ([-90, -41, -33, 0, 14, 28, 42, 56], 14),
        ([0, 7], None),
        ([0, 2, 11, 14, 30, 33, 52], None),
        ([0, 0.05, 0.1, 0.15], None),
    ],
)
def test_a_habit_is_a_regular_interval(days, interval):
    assert beat(days) == interval


def test_busy_calendars_are_not_habits():
    chance = random.Random(1)
    calendars = [sorted(chance.uniform(0, 365) for _ in range(chance.choice([3, 4, 6, 30, 300]))) for _ in range(1000)]
    assert [days for days in calendars if beat(days, "Lunch {}")] == []


def test_a_habit_keeps_its_id_as_it_grows_and_is_withdrawn_with_its_support(memory):
    def attend(week):
        time = (START + timedelta(weeks=week)).isoformat()
        memory.see(thing("Choir", "Event", event_time=time), link("Ada Quill", "attended", "Choir"), at=time)

    for week in range(3):
        attend(week)
    memory.settle()
    assert inferred(memory, "habit_pattern") == []
    memory.settle(DEEP)
    [first] = inferred(memory, "habit_pattern")
    attend(3)
    memory.deep()
    [habit] = inferred(memory, "habit_pattern")
    assert (habit.id, habit.details["next_expected"], len(habit.supporting_nodes)) == (
        first.id,
        "2026-02-02T18:00:00+00:00",
        4,
    )
    assert memory.rows("MATCH (:Inference)-[:Infers]->(e:Entity) RETURN e.name") == ["Ada Quill"]
    for event in habit.supporting_nodes[:2]:
        api.reject(memory.root, event, "cancelled", publish=False)
    memory.settle(DEEP)
    assert api.query(memory.root, type="inference").total == 0


def test_repeated_actions_and_similar_events_are_summed_up_unless_inference_is_off(memory):
    for day, guest in ((40, "Ada"), (37, "Omar"), (11, "Uma")):
        memory.see(
            thing(f"Lunch with {guest}", "Event", event_time=clock.shifted(clock.now(), -day)),
            at=day,
            action="send_digest",
        )
    memory.settle(DEEP)
    [action], [lunches] = inferred(memory, "recurring_behavior"), inferred(memory, "abstraction")
    assert ("3 times" in action.description, api.why(memory.root, action.id).signals_total) == (True, 3)
    assert lunches.description.startswith('3 events of the kind "lunch"')
    for settings in ({"min_supporting_nodes": 4}, {"enabled": False}):
        memory.configure(inference=settings)
        memory.settle(DEEP)
        assert api.query(memory.root, type="inference").total == 0


def test_a_hub_does_not_flood_the_opportunities():
    names = {key: key for key in [*"xyz", *map(str, range(60))]}
    found = list(social.opportunities([(hub, str(n)) for hub in "xyz" for n in range(60)], {("x", "y")}, names, 3))
    assert "x and z" in found[0].description
    assert not any("x and y have" in it.description for it in found)
    assert 3 < len(found) <= len(names) * social.MOST_EACH / 2


def test_weak_candidates_and_edges_are_archived_and_revived_and_facts_never_are(memory):
    memory.see(link("Ada Quill", "owns", "Kayak"), link("Ada Quill", "knows", "Omar Vance", "low"), at=900)
    memory.settle(DEEP)
    memory.settle()
    assert (api.list_candidates(memory.root).total, api.stats(memory.root).counts["archived"]) == (0, 2)
    memory.see(link("Omar Vance", "knows", "Ada Quill", "low"), skill="sands")
    memory.settle()
    assert len(api.current(memory.root, "Ada Quill").items) == 2


def test_use_slows_decay_and_bonds_what_is_retrieved_together(memory):
    now = "2026-03-10T12:30:00+00:00"
    memory.root.create()
    for day in (-3, -2, -2, -1):
        usage.record(memory.root, ["a", "b"], clock.shifted(now, day))
    used = usage.uses(memory.root, ["a", "c"], now)
    idle, busy = (strength(1, "2026-03-01T00:00:00+00:00", use, now) for use in (Use(), used["a", ""]))
    assert (idle.tier, busy.tier, idle.value < 0.01 < 0.9 < busy.value) == ("fast", "slow", True)
    assert bond(used["a", "b"], now) > 0.5


def test_the_demo_shows_a_move_a_habit_and_an_opportunity(memory):
    demo.write_demo(memory.root.path, datetime.now(UTC))
    memory.settle(DEEP)
    assert len(api.timeline(memory.root, demo.DEMO_PERSON, "lives_in").items) == 2
    assert all(inferred(memory, kind) for kind in ("habit_pattern", "social_opportunity", "recurring_behavior"))
