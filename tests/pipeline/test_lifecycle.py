import json
import os
from datetime import date

import pytest
from memory import link, person, thing

from elephas_dagster import api

ADA = {"email": "ada@quill.example"}
SPA = {"source_skill": "ocas-look", "confidence": "high", "payload": {"type": "Place", "data": {"name": "Elm Spa"}}}


def test_a_sure_observation_becomes_a_fact_that_leads_back_to_its_file(memory):
    file = memory.see(person("Ada Quill", **ADA, hat="green"), link("Ada Quill", "owns", "Kayak"), run_id="r_1")
    memory.run()
    assert memory.people() == ["Ada Quill"]
    trail = api.why(memory.root, "ada@quill.example")
    [signal] = trail.signals
    assert (signal.skill, signal.run_id, memory.root.path / signal.file) == ("ocas-weave", "r_1", file)
    assert signal.payload["hat"] == "green"
    [evidence] = api.why(memory.root, trail.facts[0].id).signals
    assert memory.rows("MATCH ()-[r:Relates]->() RETURN r.evidence_refs") == [json.dumps([evidence.id])]
    assert memory.rows("MATCH (s:Signal)-[:Supports]->(:Candidate)-[:Promotes]->(e:Entity) RETURN s.id") == [signal.id]


def test_an_unrated_observation_waits_until_a_second_skill_agrees(memory):
    memory.see(person("Ada Quill", None, **ADA), skill="dispatch")
    memory.settle()
    assert memory.names() == []
    assert memory.names(include_candidates=True) == ["Ada Quill"]
    memory.see(person("Ada Quill", None, email="ADA@quill.example"), skill="sands")
    memory.settle()
    assert memory.node("Ada Quill").reason == "2 skills agree"


def test_medium_confidence_is_promoted_by_a_scheduled_pass_after_a_day(memory):
    memory.see(person("Omar Vance", None), link("Omar Vance", "works_at", "Kiln", None), kind="research", at=2)
    memory.see(person("Lena Frost", None), kind="research")
    memory.settle()
    assert memory.names() == []
    api.consolidate(memory.root, api.Depth.SCHEDULED)
    assert memory.links() == [("Omar Vance", "works_at", "Kiln")]
    api.rebuild(memory.root)
    assert memory.people() == ["Omar Vance"]


@pytest.mark.parametrize(
    ("sightings", "confidence"),
    [
        ([{"at": 9}, {"at": 6}], "low"),
        ([{"at": 9}, {"at": 6}, {"at": 3}], "med"),
        ([{"at": day} for day in range(2, 12)], "med"),
        ([{"at": 9, "run_id": "r"}, {"at": 6, "run_id": "r"}, {"at": 3}], "low"),
        ([{"at": 9}, {"at": 6, "skill": "look", "role": "challenger"}], "low"),
    ],
)
def test_one_skill_reaches_medium_on_the_third_day_and_copies_add_nothing(memory, sightings, confidence):
    for sighting in sightings:
        memory.see(thing("Juniper Cafe", "Place", None), **sighting)
    memory.settle(api.Depth.SCHEDULED)
    cafe = memory.node("Juniper Cafe")
    assert (cafe.confidence, cafe.status == "confirmed") == (confidence, confidence == "med")


def test_what_concerns_only_the_agent_is_not_queued_until_something_relevant_joins_it(memory):
    memory.see(person("Omar Vance", user_relevance="agent_only"))
    memory.settle()
    assert (memory.names(), api.list_candidates(memory.root).total) == ([], 0)
    memory.see(person("Omar Vance", "low"))
    memory.settle()
    assert memory.names() == ["Omar Vance"]


def test_running_again_writes_nothing_and_a_late_file_in_an_old_day_is_found(memory):
    memory.see(person("Ada Quill"), at="2025-02-03T10:00:00Z")
    memory.run()
    written = memory.root.chronicle.stat().st_mtime_ns, memory.root.decisions.read_bytes()
    assert memory.run().summary == "Nothing new."
    assert (memory.root.chronicle.stat().st_mtime_ns, memory.root.decisions.read_bytes()) == written
    assert len(list(memory.root.own_journals.rglob("*.json"))) == 1
    memory.see(person("Omar Vance"), at="2025-02-03T11:00:00Z")
    memory.run()
    assert memory.people() == ["Ada Quill", "Omar Vance"]


def test_a_backfill_takes_only_its_days_and_can_be_repeated(memory):
    for day, name in ((1, "Ada Quill"), (2, "Omar Vance"), (3, "Uma Rao")):
        memory.see(person(name), at=f"2025-02-0{day}T10:00:00Z")
    memory.write("journals/ocas-sift/2025-02-03.json", {"entities_observed": [person("Nora Pike")]})
    api.backfill(memory.root, date(2025, 2, 1), date(2025, 2, 2))
    assert memory.people() == ["Ada Quill", "Omar Vance"]
    assert api.backfill(memory.root, date(2025, 2, 1), date(2025, 2, 2)).summary == "Nothing new."
    memory.run()
    assert len(memory.people()) == 4


def test_ingesting_queues_candidates_and_promotes_nothing(memory):
    memory.see(person("Ada Quill"))
    assert api.ingest(memory.root).counters["candidates_created"] == 1
    assert memory.people() == []
    assert [it.text for it in api.list_candidates(memory.root).items] == ["Ada Quill"]
    api.consolidate(memory.root)
    assert memory.people() == ["Ada Quill"]


def test_intake_is_moved_once_committed_and_no_move_overwrites(memory):
    for name in ("Elm Spa", "Oak Spa"):
        memory.write("db/ocas-elephas/intake/s.signal.json", json.dumps(SPA).replace("Elm Spa", name))
        memory.write("db/ocas-elephas/intake/bad.signal.json", f"not json {name}")
        memory.settle()
    assert memory.names() == ["Elm Spa", "Oak Spa"]
    assert sorted(os.listdir(memory.root.processed)) == ["s-2.signal.json", "s.signal.json"]
    assert sorted(os.listdir(memory.root.errors)) == ["bad-2.signal.json.error", "bad.signal.json.error"]
    assert api.why(memory.root, "Oak Spa").signals[0].file.endswith("processed/s-2.signal.json")


def test_a_half_written_intake_file_stays_until_it_is_whole_or_long_abandoned(memory):
    slow = memory.write("db/ocas-elephas/intake/slow.signal.json", json.dumps(SPA)[:40])
    dead = memory.write("db/ocas-elephas/intake/dead.signal.json", json.dumps(SPA)[:40])
    memory.settle()
    assert slow.exists()
    slow.write_text(json.dumps(SPA))
    os.utime(dead, (0, 0))
    memory.settle()
    assert memory.names() == ["Elm Spa"]
    assert os.listdir(memory.root.errors) == ["dead.signal.json.error"]


def test_an_unreadable_file_is_listed_with_its_cause_until_it_is_mended_or_gone(memory):
    cut = memory.write("journals/ocas-weave/2026-04-01/cut.json", '{"entities_observed": [{"name": "Ad')
    memory.see(person("Ada Quill"))
    assert memory.settle().counters["journals_failed"] == 1
    [file] = api.status(memory.root).unreadable_files.items
    assert (file.path.endswith("cut.json"), file.skill, "cut short" in file.cause) == (True, "ocas-weave", True)
    assert memory.names() == ["Ada Quill"]
    cut.unlink()
    memory.settle()
    assert api.status(memory.root).unreadable_files.total == 0


def test_a_newer_reader_reads_old_files_again_without_doubling(memory, monkeypatch):
    from elephas_dagster.ingest import stage
    from elephas_dagster.ingest.journals import spellings

    memory.write("journals/ocas-x/2026-04-01/a.json", {"entities": [person("Ada Quill")], "folk": [person("Uma Rao")]})
    memory.settle()
    assert memory.names() == ["Ada Quill"]
    monkeypatch.setitem(spellings.LISTS, "folk", "entity")
    monkeypatch.setattr(stage, "READER_VERSION", spellings.READER_VERSION + 1)
    assert memory.settle().counters["signals_created"] == 1
    assert memory.names() == ["Ada Quill", "Uma Rao"]


def test_the_owner_is_made_on_first_need_and_known_by_the_settings(memory):
    memory.configure(owner={"name": "Robin Ashby", "identifiers": [{"type": "email", "value": "robin@ashby.example"}]})
    memory.see(person("Ada Quill"))
    memory.settle()
    assert memory.names() == ["Ada Quill"]
    memory.see({"preference": "Oolong", "domain": "tea", "confidence": "high"})
    memory.settle()
    memory.see(person("R. Ashby", email="robin@ashby.example"), link("R. Ashby", "knows", "Ada Quill"))
    memory.run()
    assert memory.rows("MATCH (:Entity {id: 'owner', name: 'Robin Ashby'})-[r:Relates]-(b) RETURN b.name") == [
        "Ada Quill",
        "Oolong",
    ]


def test_the_action_journal_has_true_counters_and_is_never_ingested(memory):
    memory.see(person("Ada Quill"), person("Omar Vance", "low"), {"name": "", "type": "Person"})
    report = memory.run()
    [path] = memory.root.own_journals.rglob("*.json")
    journal = json.loads(path.read_text())
    payload = journal["decision"]["payload"]
    assert (journal["run_identity"]["run_id"], journal["input"]["command"]) == (report.run_id, "elephas.run")
    assert [payload[key] for key in ("journals_scanned", "signals_created", "candidates_promoted")] == [1, 2, 1]
    assert [it["entity_name"] for it in payload["promotions"]] == ["Ada Quill"]
    assert journal["metrics"]["records_skipped"] == 1
    assert journal["okr_evaluation"]["promotion_precision"] is None
    records = [json.loads(line) for line in memory.root.decisions.read_text().splitlines()]
    assert [it["decision_type"] for it in records] == ["initialization", "promotion", "ingestion"]
    assert memory.run().counters["journals_scanned"] == 1
