import json
import sqlite3
import stat

import pytest
from memory import link, person, thing

from elephas_dagster import api
from elephas_dagster.graph import cypher, publisher, schema, stage
from elephas_dagster.store import ledger

ODD = ['["a", "b"]', "[]", "{k: 1}) DETACH DELETE n //", "NULL", "back\\slash 'q'", "名前 🐘"]


def test_odd_text_stays_text(memory):
    memory.see(person("Zoë O'Hara"), *map(thing, ODD), *[link("Zoë O'Hara", "owns", name) for name in ODD])
    memory.run()
    assert sorted(name for _, _, name in memory.links()) == sorted(ODD)
    assert sorted(step.name for step in api.traverse(memory.root, "Zoë O'Hara").steps) == sorted(ODD)
    for name in ODD:
        assert memory.node(name).name == name


def test_lists_are_json_and_files_are_private(memory):
    memory.see(person("Robert Hale", phone="415-555-0134"), person("Bob Hale", phone="+1 415 555 0134"))
    memory.run()
    [row] = memory.rows("MATCH (e:Entity) RETURN e.aliases, e.identifiers, e.possible_matches, e.merge_history")
    aliases, identifiers, matches, [merge] = map(json.loads, row)
    assert (aliases, identifiers, matches) == (["Bob Hale"], [{"type": "phone", "value": "+1 415 555 0134"}], [])
    assert (merge["merged_by"], merge["reason"]) == ("auto", "same phone")
    assert stat.S_IMODE(memory.root.chronicle.stat().st_mode) == 0o400
    ours = [*memory.root.home.rglob("*"), *memory.root.own_journals.rglob("*")]
    assert [path for path in ours if path.stat().st_mode & 0o077] == []


def test_an_open_reader_neither_blocks_a_pass_nor_sees_it_half_done(memory):
    memory.see(person("Ada Quill"))
    memory.run()
    with schema.opened(memory.root.chronicle) as before:
        memory.see(person("Omar Vance"))
        assert memory.cli("run").returncode == 0
        assert before.count("Entity") == 1
    assert len(memory.people()) == 2


def test_a_missing_graph_or_a_stale_side_file_is_mended_by_the_next_pass(memory):
    memory.see(person("Ada Quill"))
    memory.run()
    memory.root.chronicle.unlink()
    schema.side_files(memory.root.chronicle)[0].write_bytes(b"junk" * 100)
    memory.run()
    assert memory.people() == ["Ada Quill"]


def test_a_ledger_is_migrated_and_a_newer_one_is_refused(memory, monkeypatch, tmp_path):
    memory.see(person("Ada Quill"))
    memory.settle()
    with monkeypatch.context() as patch:
        script = tmp_path / "next.sql"
        patch.setattr(ledger.Ledger, "MIGRATIONS", (*ledger.Ledger.MIGRATIONS, script))
        script.write_text("CREATE TABLE added (x);\nNOT SQL;\n")
        with pytest.raises(sqlite3.OperationalError):
            memory.names()
        script.write_text("CREATE TABLE added (x);\nINSERT INTO added VALUES (1);\n")
        assert memory.names() == ["Ada Quill"]
    with pytest.raises(api.ElephasError, match=f"has format {len(ledger.Ledger.MIGRATIONS) + 2}"):
        memory.run()


@pytest.mark.parametrize(
    "statement",
    [
        "CHECKPOINT",
        "/* read */ export database 'x'",
        "COPY (MATCH (e:Entity) RETURN e.name) TO 'out.csv'",
        "MATCH (e:Entity) RETURN e; CHECKPOINT",
        "WITH 1 AS x LOAD/**/FROM 'x.csv' RETURN *",
        "UNWIND [1] AS x LOAD WITH HEADERS (a STRING) FROM 'x.csv' RETURN *",
        "ATTACH 'x' AS y (dbtype lbug)",
        "CALL threads=1",
        "CALL `read_csv_serial`('x.csv') RETURN *",
        "",
    ],
)
def test_cypher_that_could_reach_the_disk_is_refused_unrun(statement):
    with pytest.raises(api.ElephasError):
        cypher.checked(statement)


def test_cypher_reads_and_nothing_else(memory):
    memory.see(person("Ada; LOAD FROM"))
    memory.run()
    found = api.cypher(
        memory.root, "MATCH (e:Entity {name: 'Ada; LOAD FROM'}) RETURN e.name AS name, date('2026-01-01') AS day;"
    )
    assert found == [{"name": "Ada; LOAD FROM", "day": "2026-01-01"}]
    assert "Relates" in [row["name"] for row in api.cypher(memory.root, "CALL show_tables()")]
    with pytest.raises(api.ElephasError, match="only read"):
        api.cypher(memory.root, "MATCH (e:Entity) DETACH DELETE e")
    endless = "UNWIND range(1, 99999) AS a UNWIND range(1, 99999) AS b RETURN sum(a * b % 7)"
    with pytest.raises(api.ElephasError, match="stopped"):
        cypher.read(memory.root.chronicle, endless, seconds=0.5)
    assert memory.people() == ["Ada; LOAD FROM"]


def test_a_graph_that_was_begun_in_another_process_is_the_same(memory, monkeypatch):
    def everything():
        return [memory.rows(f"MATCH {it} RETURN x.*") for it in ("(x:Signal)", "(x:Thing)", "()-[x:Relates]->()")]

    memory.see(*map(thing, ODD), *[link("Ada Quill", "owns", name) for name in ODD])
    memory.run()
    plain, begun, build = everything(), [], publisher._build
    monkeypatch.setattr(stage, "HEAD_START_FROM", 0)
    monkeypatch.setattr(publisher, "_build", lambda *given: begun.append(given[3]) or build(*given))
    api.rebuild(memory.root)
    assert (everything(), begun[0]["Signal"], list(memory.root.staging.iterdir())) == (plain, 2 * len(ODD), [])
