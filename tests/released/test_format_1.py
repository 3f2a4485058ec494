"""A root and a backup that the released version wrote open whole."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from memory import Memory, link, person

from elephas_dagster import api
from elephas_dagster.common import paths
from elephas_dagster.store.ledger import Ledger


@pytest.fixture
def released(tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("format_1.tar.gz"), tmp_path / "released")
    return Memory(tmp_path / "released" / "root")


def schema(memory):
    with Ledger(memory.root.ledger) as ledger:
        columns = "SELECT it.name, info.name FROM sqlite_schema AS it, pragma_table_info(it.name) AS info"
        return sorted(ledger.column("SELECT name FROM sqlite_schema")), sorted(
            ledger.execute(columns), key=lambda it: it[0]
        )


@pytest.mark.parametrize("source", ["root", "backup"])
def test_all_that_was_stored_is_there_under_todays_rules(released, memory, source, tmp_path):
    published = json.loads((released.root.path / "published.json").read_text())
    if source == "backup":
        shutil.copytree(released.root.journals / "old", memory.root.journals / "old")
        shutil.copy(released.root.path / "notes.md", memory.root.path)
        api.restore(memory.root, released.root.path / "backup.tar.gz")
    else:
        memory = released
    memory.deep()

    kept = {key: [name, time] for key, (name, time) in published.items() if name != "Dundee"}
    assert {key: [(it := memory.node(key)).name, it.record_time] for key in kept} == kept
    assert memory.people() == ["Ada Quill", "Ben Ortiz", "Owner"]
    assert (memory.names("organization"), memory.names("place")) == (["Fernhill", "Oxbow"], ["Elm Spa", "Lisbon"])
    assert memory.links() == [("Ada Quill", "lives_in", "Lisbon"), ("Ada Quill", "works_at", "Fernhill")]
    assert memory.links(past=True) == [("Ben Ortiz", "works_at", "Oxbow")]
    assert memory.node("benny@home.example").name == "Ben Ortiz"
    assert [it.object for it in api.current(memory.root, "Atlas").items] == ["beta"]
    assert memory.claims() == [
        "I am allergic to shellfish",
        "My bank password is [masked]",
        "My editor is Helix",
        "My mail password is [masked]",
    ]
    assert api.recall(memory.root, "2.5").results[0].text.startswith("My dose is 2.5 mg")
    assert "Dundee" in repr(api.recall(memory.root, "Where do I live?", anima_id="counsellor"))
    assert "Dundee" not in str(memory.rows("MATCH (n:Signal) RETURN n.payload"))
    settings = json.loads(memory.root.config.read_text())
    assert (settings["mine"], settings["timezone"]) == (1, "America/Los_Angeles")

    memory.see(person("Wilma Oakhurst", email="wilma@oak.example"))
    memory.see(person("Ada Quill", email="ada@quill.example"), link("Ada Quill", "lives_in", "Porto"))
    memory.root.ledger.unlink()
    memory.run()
    assert ("Ada Quill", "lives_in", "Porto") in memory.links() and "Wilma Oakhurst" not in memory.people()
    assert len(memory.claims()) == 4


def test_a_lifted_ledger_has_the_tables_of_a_new_one(released, memory):
    memory.root.create()
    assert schema(released) == schema(memory)


def test_a_released_root_that_is_read_only_is_read_as_it_is(released, monkeypatch):
    before = released.root.ledger.read_bytes()
    monkeypatch.setattr(paths.os, "access", lambda *_: False)
    assert "Ada Quill" in released.names() and released.root.ledger.read_bytes() == before


def test_signals_under_another_spelling_follow_it(released):
    # Format 1 stored an unknown type as it was spelled, with a thing at each bare end.
    with closing(sqlite3.connect(released.root.ledger)) as ledger, ledger:
        ledger.execute("UPDATE signals SET predicate = 'lived_in' WHERE predicate = 'lives_in'")
        turned = "predicate = 'employs', subject = object, object = subject, supports = 1"
        assert ledger.execute(f"UPDATE signals SET {turned} WHERE payload LIKE '%Fernhill%'").rowcount == 1
        ledger.execute("UPDATE records SET body = json_set(body, '$.type', 'Thing') WHERE body LIKE '%Fernhill%'")
    released.deep()
    assert released.links() == [("Ada Quill", "works_at", "Fernhill")]
    assert ("Ada Quill", "lives_in", "Lisbon") in released.links(past=True)
    assert "Fernhill" in released.names("organization")


def secrets_in(memory):
    pattern = re.compile(rb"zebra991x|lemur552x|heron314x|otter77x|bison808x|gecko246x")
    files = [path for path in memory.root.home.rglob("*") if path.is_file()]
    return {(path.name, found) for path in files for found in pattern.findall(path.read_bytes().lower())}


def test_the_upgrade_masks_the_secrets_in_events_and_claims_and_says_so(released):
    assert len({secret for _, secret in secrets_in(released)}) == 6
    notices = released.run().notices
    assert secrets_in(released) == set()
    assert any("passwords in 4 of the events and claims" in notice for notice in notices)
    assert "My wifi password is [masked]" in repr(api.recall(released.root, "wifi password"))
