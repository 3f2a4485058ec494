import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from memory import Memory, link, person

from elephas_dagster import api
from elephas_dagster.common import clock
from elephas_dagster.decisions.rulings import Rulings
from elephas_dagster.facts.links import FactMaker
from elephas_dagster.model.confidence import Policy
from elephas_dagster.model.predicates import PREDICATES
from elephas_dagster.model.rows import Link


def moved(memory, city, year, confidence="high", **more):
    memory.see(person("Ada Quill"), link("Ada Quill", "lives_in", city, confidence, **more), at=f"{year}-01-01T00:00Z")


def homes(memory, **options):
    found = api.timeline(memory.root, "Ada Quill", "lives_in", **options).items
    return [(it.object, (it.valid_from or "")[:4], (it.valid_until or "")[:4], it.status) for it in found]


def current(memory, subject="Ada Quill", **options):
    return sorted(it.object for it in api.current(memory.root, subject, **options).items)


def test_a_later_home_closes_the_earlier_by_when_it_happened_and_a_return_opens_a_new_interval(memory):
    for city, year in (("Leeds", 2024), ("Leeds", 2020), ("Lisbon", 2022), ("Leeds", 2021)):
        moved(memory, city, year)
        memory.settle()
    assert [it[:3] for it in homes(memory)] == [
        ("Leeds", "2020", "2022"),
        ("Lisbon", "2022", "2024"),
        ("Leeds", "2024", ""),
    ]
    assert [current(memory, as_of=time) for time in ("2019-06-01", "2022-01-01T00:00Z", None)] == [
        [],
        ["Lisbon"],
        ["Leeds"],
    ]


def test_weak_evidence_closes_nothing(memory):
    moved(memory, "Leeds", 2020)
    moved(memory, "Lisbon", 2021, "low")
    moved(memory, "Leeds", 2022, "low", valid_until="2023-01-01")
    memory.settle(api.Depth.DEEP)
    assert homes(memory) == [("Leeds", "2020", "", "confirmed")]


def test_known_at_gives_what_was_believed_then(memory):
    moved(memory, "Leeds", 2020)
    memory.settle()
    then = clock.now()
    moved(memory, "Lisbon", 2022)
    memory.settle()
    assert [current(memory, as_of="2023-01-01", known_at=time) for time in ("2020-01-01", then, None)] == [
        [],
        ["Leeds"],
        ["Lisbon"],
    ]
    assert homes(memory, known_at=then) == [("Leeds", "2020", "", "confirmed")]


def test_two_values_for_one_time_are_held_until_a_person_chooses(memory):
    moved(memory, "Leeds", 2020)
    memory.settle()
    moved(memory, "Lisbon", 2020)
    memory.settle()
    assert (current(memory), {it.check for it in api.lint(memory.root).findings}) == ([], {"interval_conflict"})
    [lisbon] = [it for it in api.list_candidates(memory.root).items if "Lisbon" in it.text]
    api.promote(memory.root, lisbon.id, publish=False)
    assert (current(memory), api.lint(memory.root).ok) == (["Lisbon"], True)


def test_a_dislike_ends_a_preference_and_a_stated_end_ends_a_fact(memory):
    memory.see(
        {"preference": "Coffee", "confidence": "high"}, link("me", "owns", "Kayak"), link("me", "owns", "Loom"), at=90
    )
    memory.see({"preference": "Coffee", "valence": "negative", "confidence": "high"}, at=9)
    memory.see(link("me", "owns", "Kayak", valid_until=clock.shifted(clock.now(), -20)), at=5)
    memory.run()
    assert memory.links() == [("Owner", "dislikes", "Coffee"), ("Owner", "owns", "Loom")]
    assert memory.links(past=True) == [("Owner", "owns", "Kayak"), ("Owner", "prefers", "Coffee")]


@pytest.mark.parametrize("seed", range(3))
def test_timelines_do_not_depend_on_arrival_order(tmp_path, seed):
    chance = random.Random(seed)
    seen = [
        (
            chance.choice(["Leeds", "Lisbon", "Oslo"]),
            chance.randrange(2010, 2020),
            chance.choice(["low", "med", "high"]),
        )
        for _ in range(14)
    ]
    results = []
    for name in "ab":
        memory = Memory(tmp_path / name)
        for number, (city, year, confidence) in chance.sample(list(enumerate(seen)), len(seen)):
            memory.see(link("Ada Quill", "lives_in", city, confidence), at=f"{year}-01-01T00:00Z", run_id=f"r{number}")
            memory.settle(chance.choice(list(api.Depth)))
        memory.settle(api.Depth.DEEP)
        results.append(memory.knowledge())
    assert results[0] == results[1]


YEARS = st.none() | st.integers(2010, 2016)


@given(
    st.lists(st.tuples(st.sampled_from("ABC"), st.integers(2010, 2016), YEARS, YEARS, st.integers(1, 3)), max_size=9)
)
def test_one_value_holds_at_a_time_and_every_signal_is_in_one_fact(rows):
    def time(year):
        return year and f"{year}-01-01T00:00:00+00:00"

    links = [
        Link(
            f"sig_{n}",
            "relationship",
            "s",
            None,
            time(seen),
            str(seen),
            tier,
            "user",
            "ada",
            "status",
            None,
            value,
            None,
            time(start),
            time(end),
        )
        for n, (value, seen, start, end, tier) in enumerate(rows)
        if not (start and end and end < start)
    ]
    policy = Policy.at(api.Depth.DEEP, time(2020))
    facts = list(FactMaker(PREDICATES, policy, Rulings([]), {"ada": "confirmed"}, {}).facts(links))
    assert sum(fact.evidence.count("sig_") for fact in facts) == len(links)
    for year in range(2009, 2018):
        assert (
            sum(
                it.status == "confirmed" and (it.valid_from or "") <= time(year) < (it.valid_until or "~")
                for it in facts
            )
            <= 1
        )
