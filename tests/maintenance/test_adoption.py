import importlib.util  # noqa: F401
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from memory import link, person

from benchmarks.generators.history import write_history
from elephas_dagster import api
from elephas_dagster.graph import schema

THEN = "2026-01-05T10:00:00+00:00"
# The original's schema, less some columns, with its mangled payloads.
ORIGINAL = f"""
CREATE NODE TABLE Entity(id STRING PRIMARY KEY, name STRING, entity_type STRING, identifiers STRING,
                         merge_history STRING, identity_state STRING, record_time STRING);
CREATE NODE TABLE Place(id STRING PRIMARY KEY, name STRING, address STRING);
CREATE NODE TABLE Signal(id STRING PRIMARY KEY, source_skill STRING, payload STRING, timestamp STRING);
CREATE NODE TABLE Candidate(id STRING PRIMARY KEY, proposed_type STRING, proposed_data STRING, status STRING);
CREATE NODE TABLE Inference(id STRING PRIMARY KEY, inference_type STRING, description STRING, supporting_nodes STRING);
CREATE REL TABLE Supports(FROM Signal TO Candidate);
CREATE REL TABLE Promotes(FROM Candidate TO Entity);
CREATE REL TABLE Relates(FROM Entity TO Place, relationship_type STRING, record_time STRING);
CREATE (:Signal {{id: 'sig_a', source_skill: 'ocas-weave', timestamp: '{THEN}',
                  payload: '{{name: Quill, Ada, type: Entity/Person, confidence: low}}'}})
       -[:Supports]->(:Candidate {{id: 'cand_a', status: 'promoted'}})
       -[:Promotes]->(:Entity {{id: 'ent_a', name: 'Ada Quill', entity_type: 'Entity/Person', identifiers: '{{}}',
                                record_time: '{THEN}', merge_history: '[{{merged_id: ent_old, merged_by: manual}},
                                {{merged_id: ent_pen, merged_by: manual, reason: a pen name}}]'}})
       -[:Relates {{relationship_type: 'lives_in', record_time: '{THEN}'}}]->
       (:Place {{id: 'pla_l', name: 'Leeds', address: '1 Park Row'}}),
       (:Entity {{id: 'ent_pen', name: 'Ida Moss', identity_state: 'confirmed_same',
                  identifiers: '[{{type: email, value: ida@moss.example}}]'}}),
       (:Signal {{id: 'sig_s', source_skill: 'dispatch', payload: '{{"name": "Prize Desk", "confidence": "high"}}'}})
       -[:Supports]->(:Candidate {{id: 'cand_s', proposed_type: 'Entity/Person', status: 'rejected'}}),
       (:Signal {{id: 'sig_x', payload: 'nothing useful'}}),
       (:Inference {{id: 'inf_1', inference_type: 'habit_pattern', description: 'Walks', supporting_nodes: '[ent_a]'}})
"""


def original(memory, then=""):
    """Leaves the graph's log unmerged, as a crash would."""
    memory.root.home.mkdir(parents=True)
    script = f"""import importlib.util, os, sys, real_ladybug as lb
connection = lb.Connection(lb.Database(sys.argv[1], buffer_pool_size=1 << 27, max_db_size=1 << 30))
connection.execute(sys.argv[2]); print(flush=True); {then or "os._exit(0)"}"""
    command = [sys.executable, "-c", script, memory.root.chronicle, ORIGINAL]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    process.stdout.readline()
    return process


def test_the_original_graph_is_adopted_whole_and_its_journals_are_not_counted_twice(memory):
    original(memory).communicate()
    assert schema.side_files(memory.root.chronicle)[0].exists()
    before = memory.root.chronicle.read_bytes()
    memory.see(person("Quill, Ada", "low", email="ada@quill.example"), link("Quill, Ada", "owns", "Kayak"), at=400)
    assert "elephas:deep" in memory.run().notices[0]
    assert [copy.read_bytes() for copy in memory.root.adopted.glob("*/chronicle.lbug")] == [before]
    for _ in range(2):
        assert memory.people() == ["Ada Quill"]
        assert memory.links() == [("Ada Quill", "lives_in", "Leeds"), ("Ada Quill", "owns", "Kayak")]
        assert {memory.node(key).id for key in ("ent_a", "ent_old", "ent_pen", "cand_a", "ada@quill.example")} == {
            "ent_a"
        }
        assert (memory.node("ent_a").record_time, memory.node("ent_a").confidence) == (THEN, "low")
        assert memory.rows("MATCH (s:Signal) WHERE s.payload CONTAINS 'ada@quill' RETURN s.id") == ["sig_a"]
        assert memory.rows("MATCH (p:Place) RETURN p.id, p.address") == [("pla_l", "1 Park Row")]
        assert memory.rows("MATCH (i:Inference) RETURN i.id") == ["inf_1"]
        assert memory.node("cand_s").status == "rejected"
        assert api.why(memory.root, "sig_x").signals[0].payload == {"original_payload": "nothing useful"}
        for file in memory.root.journals.glob("ocas-weave/*/*"):
            file.write_text(file.read_text() + " ")
        memory.deep()
    api.unmerge(memory.root, "ent_pen")
    assert memory.people() == ["Ada Quill", "Ida Moss"]
    api.erase(memory.root, "Ida Moss", confirm=True)
    assert [
        path for path in memory.root.home.rglob("*") if path.is_file() and b"moss" in path.read_bytes().lower()
    ] == []
    assert "Ada Quill" in next(memory.root.adopted.glob("*/rows.json")).read_text()


def test_a_graph_in_use_or_unopenable_is_left_untouched(memory):
    writer = original(memory, then="input()")
    with pytest.raises(api.ElephasError, match="in use by a writer"):
        memory.run()
    writer.communicate(b"\n")
    memory.root.chronicle.write_bytes(b"not a graph" * 1000)
    for attempt in (memory.run, memory.names):
        with pytest.raises(api.ElephasError, match="cannot be opened"):
            attempt()
    assert memory.root.chronicle.read_bytes() == b"not a graph" * 1000


def test_a_lost_ledger_is_recovered_from_the_graph_without_the_journals(memory):
    write_history(memory.root.path, journals=200, seed=2, days=40, end=datetime(2025, 6, 1, tzinfo=UTC))
    memory.deep()
    a, b, c = (hit.node.id for hit in api.query(memory.root, type="person", limit=3, offset=1).nodes)
    api.merge(memory.root, a, b, publish=False)
    api.reject(memory.root, c, "spam", publish=False)
    memory.deep()

    def everything():
        nodes = [
            memory.rows(f"MATCH (n:{table}) RETURN n.*")
            for table in ("Entity", "Place", "Concept", "Signal", "Inference")
        ]
        return memory.knowledge().union(*nodes, memory.rows("MATCH (a)-[r:Relates]->(b) RETURN a.id, b.id, r.*"))

    before = everything()
    memory.root.ledger.unlink()
    memory.root.journals.rename(memory.root.path / "elsewhere")
    assert "Recovered" in memory.deep().notices[0]
    assert everything() == before
    api.unmerge(memory.root, b, publish=False)
    assert memory.node(b).id == b
