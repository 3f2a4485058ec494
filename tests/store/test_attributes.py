import json

import pytest
from memory import link, person, thing

from elephas_dagster import api

BEN = "ben@ortiz.example"


def shown(memory, **options):
    return api.query(memory.root, BEN, **options).nodes[0].node.attributes


@pytest.mark.parametrize("how", ["reject", "invalidate"])
def test_a_job_that_is_over_leaves_recall_the_heading_and_the_graph(memory, how):
    card = person("Ben Ortiz", email=BEN, org="Acme Ltd")
    memory.see(card, link("Ben Ortiz", "works_at", "Acme"), at=30)
    memory.run()
    assert shown(memory) == {"org": "Acme Ltd"}
    [job] = api.current(memory.root, BEN).items
    ended = api.reject(memory.root, job.id, "no") if how == "reject" else api.invalidate(memory.root, job.id)
    memory.see(card, at=0)
    memory.run()
    assert shown(memory) == {} and memory.answers("Where does Ben Ortiz work?") == []
    assert "Acme" not in str(memory.answers("Who is Ben Ortiz?"))
    assert memory.rows("MATCH (e:Entity {name: 'Ben Ortiz'}) RETURN e.attributes") == ["{}"]
    api.undo(memory.root, ended.decision_id, publish=False)
    assert shown(memory) == {"org": "Acme Ltd"}


def test_a_city_and_its_address_hold_only_until_a_later_home(memory):
    memory.see(person("Ben Ortiz", email=BEN, city="Madrid", address="4 Calle Mayor"), at="2022-01-01T12:00:00Z")
    memory.see(person("Ben Ortiz", email=BEN), link("Ben Ortiz", "lives_in", "Bonn", since="2024", until="2025"))
    memory.settle()
    assert shown(memory) == shown(memory, as_of="2024-06-01") == shown(memory, as_of="2021-01-01") == {}
    assert shown(memory, as_of="2023-01-01") == {"city": "Madrid", "address": "4 Calle Mayor"}
    assert memory.answers("Where does Ben Ortiz live?") == []
    memory.see(person("Ben Ortiz", email=BEN, city="Lyon"))
    memory.settle()
    assert memory.answers("Where does Ben Ortiz live?") == ["Ben Ortiz lives in Lyon"]


def test_a_bare_mention_is_the_known_organization_or_place(memory):
    memory.see(thing("Acme Ltd", "Organization"), thing("Blue Door", "Place"))
    for predicate, name in (("works_at", "Acme Ltd"), ("visited", "Acme Ltd"), ("works_at", "Blue Door")):
        memory.see(link("Ben Ortiz", predicate, name))
    memory.see(link("Ada Quill", "works_at", "Oxbow"), link("Uma Rao", "works_at", "Ben Ortiz"))
    memory.settle()
    assert memory.names("organization") == ["Acme Ltd", "Ben Ortiz", "Oxbow"]
    assert (memory.names("place"), memory.names("person")) == (["Blue Door"], ["Ada Quill", "Ben Ortiz", "Uma Rao"])


@pytest.mark.parametrize("spelling", ["end_date", "until", "endDate", "ended_at", "valid_to"])
def test_an_end_is_read_under_its_usual_names(memory, spelling):
    memory.see(link("Ada Quill", "works_at", "Oxbow", start_date="2019-01-01", **{spelling: "2021-06-01"}))
    memory.settle()
    [job] = api.current(memory.root, as_of="2020-01-01").items
    assert job.valid_until.startswith("2021-0") and not api.current(memory.root).items


def test_having_attended_does_not_end_with_the_meeting(memory):
    memory.see(link("Ada Quill", "attended", "Retreat", start="2021-06-01", end="2021-06-03"))
    memory.settle()
    assert api.current(memory.root).total == 1


def test_days_are_told_in_the_configured_zone(memory):
    memory.configure(timezone="Pacific/Auckland")
    memory.see(link("Ada Quill", "lives_in", "Bonn", valid_from="2024-01-01"))
    memory.see(thing("Gala", "Event", event_time="2025-03-02T09:00:00"))
    memory.say("Paid the rent.", occurred_at="2025-05-06T08:00:00")
    memory.settle()
    assert memory.answers("Where does Ada Quill live?") == ["Ada Quill lives in Bonn, since 2024-01-01"]
    assert "2025-03-02 09:00" in memory.answers("When is the Gala?")[0]
    assert "2025-05-06, user: Paid" in api.inject(memory.root).bundle_text
    assert "2024-01-01" in memory.cli("fact", "current").stdout


def test_a_new_root_takes_the_machines_zone(memory, monkeypatch):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert memory.cli("status").returncode == 0
    assert json.loads(memory.root.config.read_text())["timezone"] == "Asia/Tokyo"


@pytest.mark.parametrize(
    "job",
    [
        link("Ben Ortiz", "employed_by", "Fjord Bank", end_date="2024-02-02"),
        link("Ben Ortiz", "worksFor", "Fjord Bank", end_date="2024-02-02"),
        link("Fjord Bank", "employs", "Ben Ortiz", end_date="2024-02-02"),
        link("Ben Ortiz", "worked_at", "Fjord Bank"),
        link("Ben Ortiz", "works_at", "Fjord Bank ASA", end_date="2024-02-02"),
        link("Ben Ortiz", "works_at", "FjordBank", end_date="2024-02-02"),
    ],
)
def test_an_ended_job_ends_the_employer_however_it_is_spelled(memory, job):
    memory.see(person("Ben Ortiz", email=BEN, org="Fjord Bank"), job)
    memory.settle()
    assert shown(memory) == {} and memory.answers("Where does Ben Ortiz work?") == []
    [answer] = memory.answers("Where did Ben Ortiz work?")
    assert answer.startswith("Ben Ortiz works at Fjord") and "until" in answer


def test_an_ended_job_elsewhere_leaves_the_employer(memory):
    ended = [link("Ben Ortiz", "worked_at", name) for name in ("Fjord Air", "Fjord Bankers")]
    memory.see(person("Ben Ortiz", email=BEN, org="Fjord Bank"), *ended)
    memory.settle()
    assert shown(memory) == {"org": "Fjord Bank"}


def test_a_past_tense_that_runs_to_the_present_ends_nothing(memory):
    memory.see(link("Ben Ortiz", "worked_at", "Oxbow", start_date="2019", end_date="present"))
    memory.settle()
    assert [(job.predicate, job.valid_until) for job in api.current(memory.root).items] == [("works_at", None)]


def test_a_former_home_is_one_fact_and_displaces_no_present_one(memory):
    memory.see(person("Ben Ortiz", email=BEN, city="Oslo"), at=9)
    for days in (5, 4, 3):
        former = [link(name, "lived_in", "Paris") for name in ("Ben Ortiz", "Ada Quill")]
        memory.see(person("Ben Ortiz", email=BEN), *former, link("Ada Quill", "lives_in", "Bonn"), at=days)
    memory.run()
    assert shown(memory) == {"city": "Oslo"}
    assert memory.links() == [("Ada Quill", "lives_in", "Bonn")]
    assert memory.links(past=True) == [("Ada Quill", "lives_in", "Paris"), ("Ben Ortiz", "lives_in", "Paris")]


def test_a_past_tense_in_a_journal_from_the_future_is_over_now(memory):
    memory.see(link("Ben Ortiz", "worked_at", "Oxbow"), at=-400)
    memory.settle()
    assert not api.current(memory.root).items and memory.answers("Where did Ben Ortiz work?")
