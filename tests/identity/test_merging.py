"""Merges, reviews and their undoing, through whole passes."""

import json
import random
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from memory import Memory, link, person

from benchmarks.generators.history import write_history
from elephas_dagster import api
from elephas_dagster.facts import stage as facts_stage
from elephas_dagster.identity import stage as identity_stage

ADA, IDA = person("Ada Quill", email="ada@quill.example"), person("Ida Moss", email="ida@moss.example")
NORTH, SOUTH = person("Maria Lopez", email="maria@north.example"), person("Maria Lopez", email="ml77@south.example")


def test_an_unmerge_gives_each_their_own_back_later_evidence_too_and_lasts(memory):
    memory.see(ADA, IDA, link("Ida Moss", "owns", "Kayak"))
    memory.run()
    ada, ida = memory.node("Ada Quill").id, memory.node("Ida Moss").id
    api.merge(memory.root, "Ada Quill", "Ida Moss", "a pen name")
    assert memory.links() == [("Ada Quill", "owns", "Kayak")]
    assert memory.rows(f"MATCH (e:Entity {{id: '{ida}'}}) RETURN e.identity_state, e.merged_into") == [
        ("confirmed_same", ada)
    ]
    assert memory.node(ida).id == ada
    assert [(it.merged_id, it.merged_by, it.reason) for it in api.why(memory.root, ada).merges] == [
        (ida, "person", "a pen name")
    ]
    memory.see(IDA | {"name": "I. Moss", "phone": "503-555-0199"}, link("I. Moss", "uses", "Loom"))
    memory.settle()
    assert memory.node("Ada Quill").signals == 3
    api.unmerge(memory.root, "Ida Moss", publish=False)
    memory.deep()
    assert memory.links() == [("Ida Moss", "owns", "Kayak"), ("Ida Moss", "uses", "Loom")]
    assert (memory.node("ida@moss.example").id, memory.node(ida).aliases, memory.node(ada).aliases) == (
        ida,
        ["I. Moss"],
        [],
    )


@pytest.mark.parametrize("by_id", [False, True])
def test_an_automatic_merge_can_be_undone_and_counts_against_the_okr(memory, by_id):
    memory.see(person("Robert Hale", phone="415-555-0134"), person("Bob Hale", phone="415-555-0134"))
    memory.settle()
    [merge] = api.why(memory.root, "Robert Hale").merges
    api.unmerge(memory.root, merge.merged_id if by_id else "Bob Hale", publish=False)
    memory.see(person("Bob Hale", phone="+14155550134", location="Reno"))
    memory.settle(api.Depth.DEEP)
    assert [memory.node(name).signals for name in ("Robert Hale", "Bob Hale")] == [1, 2]
    assert api.reviews(memory.root).total == 0
    assert {it.name: it.value for it in api.status(memory.root).okrs}["identity_merge_accuracy"] == 0.5


def test_namesakes_are_promoted_while_flagged_and_distinct_closes_the_review(memory):
    memory.see(NORTH, SOUTH)
    memory.run()
    [pair] = api.reviews(memory.root).items
    assert [it.evidence for it in pair.evidence] == ["same name", "different emails"]
    assert memory.rows("MATCH (e:Entity) RETURN e.identity_state") == ["possible_match"] * 2
    assert sorted(memory.rows("MATCH (c:Candidate) RETURN c.possible_matches")) == sorted(
        json.dumps([it.id]) for it in (pair.a, pair.b)
    )
    assert api.resolve(memory.root, pair.a.id, pair.b.id).result == "flagged"
    decision = api.distinct(memory.root, pair.a.id, pair.b.id)
    assert memory.rows("MATCH (e:Entity) RETURN e.identity_state") == ["distinct"] * 2
    assert api.resolve(memory.root, pair.a.id, pair.b.id).result == "apart"
    with pytest.raises(api.ElephasError, match="an agent cannot"):
        api.merge(memory.root, pair.a.id, pair.b.id, by="agent", publish=False)
    api.undo(memory.root, decision.decision_id, publish=False)
    assert api.reviews(memory.root).total == 1


def test_a_mention_is_decided_again_when_a_namesake_turns_up_and_the_id_stays_with_the_person(memory):
    memory.see(person("Maria Lopez"), link("Maria Lopez", "owns", "Kayak"))
    memory.settle()
    first = memory.node("Maria Lopez").id
    memory.see(NORTH)
    memory.settle()
    assert "clearly means" in api.why(memory.root, first).merges[0].reason
    memory.see(SOUTH)
    memory.settle(api.Depth.DEEP)
    assert memory.names("person") == ["Maria Lopez"] * 3
    assert (memory.node("maria@north.example").id, api.why(memory.root, first).facts) == (first, [])


def test_late_evidence_can_take_a_facts_support_and_it_keeps_its_id(memory):
    memory.see(person("Nora Pike", "low", phone="503-555-0111"))
    memory.see(person("N. Pike", "low", phone="503-555-0111"), skill="sands")
    memory.settle()
    nora = memory.node("Nora Pike")
    assert nora.status == "confirmed"
    memory.see(person("Neil Pike", "low", phone="503-555-0111"))
    memory.settle(api.Depth.DEEP)
    again = memory.node("Nora Pike")
    assert (again.id, again.status, again.record_time) == (nora.id, "pending", nora.record_time)


def test_weave_bridges_records_and_is_only_read(memory):
    memory.root.weave.parent.mkdir(parents=True)
    with closing(sqlite3.connect(memory.root.weave)) as weave:
        weave.executescript(
            """CREATE TABLE persons (id, name, email, phone);
            CREATE TABLE edges (source_id, target_id, rel_type, context);
            INSERT INTO persons VALUES ('p1', 'Ada Quill', 'ada@quill.example', '503-555-0123');
            INSERT INTO persons VALUES ('p2', 'Uma Rao', NULL, NULL);
            INSERT INTO edges VALUES ('p2', 'p1', 'Knows', 'spouse'), ('p1', 'p2', 'HasFact', NULL)"""
        )
    before = memory.root.weave.read_bytes()
    memory.see(ADA)
    memory.settle()
    memory.see(person("A. Quill", phone="+15035550123"))
    memory.settle()
    [hit] = api.query(memory.root, "Quill").nodes
    assert ("weave:person_id", "p1") in [(it.type, it.value) for it in hit.node.identifiers]
    assert [(it.name, it.context) for it in hit.weave_acquaintances] == [("Uma Rao", "spouse")]
    assert (memory.names(), memory.root.weave.read_bytes()) == (["Ada Quill"], before)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("history"))
    write_history(memory.root.path, journals=500, seed=4, days=60, end=datetime(2025, 6, 1, tzinfo=UTC))
    memory.settle(api.Depth.DEEP)
    return memory


@pytest.mark.parametrize("seed", range(4))
def test_any_order_and_batching_of_files_ends_in_the_same_knowledge(history, memory, seed):
    chance = random.Random(seed)
    files = sorted(file for file in history.root.journals.rglob("*.json") if "ocas-elephas" not in file.parts)
    chance.shuffle(files)
    for file in files:
        memory.write(file.relative_to(history.root.path), file.read_text(encoding="utf-8"))
        if chance.random() < 0.02:
            memory.settle(chance.choice(list(api.Depth)))
    memory.settle(api.Depth.DEEP)
    assert memory.knowledge() == history.knowledge()


@pytest.mark.parametrize("seed", range(3))
def test_a_merge_and_its_unmerge_restore_the_knowledge_and_its_ids(history, memory, seed):
    shutil.copytree(history.root.path, memory.root.path)
    chance = random.Random(seed)

    def published():
        people = [(hit.node.id, hit.node.name, hit.node.aliases) for hit in api.query(memory.root, limit=9999).nodes]
        facts = api.query(memory.root, type="relationship", limit=9999).relationships
        return {*map(str, people), *[it.id for it in facts]}

    before = published()
    people = sorted(
        hit.node.id for hit in api.query(memory.root, type="person", limit=999).nodes if hit.node.id != "owner"
    )
    for _ in range(5):
        keep, other = chance.sample(people, 2)
        api.merge(memory.root, keep, other, publish=False)
        assert memory.node(other).id == keep
        api.unmerge(memory.root, other, publish=False)
        assert published() == before
    memory.settle(api.Depth.DEEP)
    assert (published(), memory.knowledge()) == (before, history.knowledge())


def test_working_in_batches_changes_nothing(history, memory, monkeypatch):
    monkeypatch.setattr(identity_stage, "GROUPS_AT_ONCE", 7)
    monkeypatch.setattr(facts_stage, "CLUSTERS_AT_ONCE", 11)
    shutil.copytree(history.root.journals, memory.root.journals)
    memory.settle(api.Depth.DEEP)
    assert memory.knowledge() == history.knowledge()
    assert memory.settle(api.Depth.DEEP).summary == "Nothing new."
