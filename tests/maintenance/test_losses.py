"""What was acknowledged outlasts a lost ledger, a restore, a move and a full disk."""

import errno
import fcntl
import shutil

import pytest
from memory import Memory, link, person

from elephas_dagster import api
from elephas_dagster.common import paths
from elephas_dagster.graph import publisher
from elephas_dagster.retrieval import embedder

QUIET = {"publish": False}


def found(memory, question):
    return [it.text for it in api.recall(memory.root, question).results][:1]


@pytest.mark.parametrize("loss", ["ledger", "emptied", "ledger and graph"])
def test_claims_events_and_decisions_outlast_the_ledger(memory, loss):
    memory.see(person("Ada Quill"))
    memory.write("db/ocas-elephas/intake/a.signal.json", {"source_skill": "look", "payload": person("Uma Rao")})
    memory.say("The spare key is in the blue folder.")
    memory.run()
    mistake = api.remember(memory.root, "I like liver", "food")
    api.undo(memory.root, mistake.decision_id, **QUIET)
    for editor in ("Vim", "Helix"):
        api.correct(memory.root, "editor", f"My editor is {editor}", **QUIET)
    api.remember(memory.root, "I see a therapist", "health", **QUIET)
    api.forget(memory.root, "health", **QUIET)
    api.reject(memory.root, "Ada Quill", "made up", **QUIET)
    memory.root.ledger.write_bytes(b"") if loss == "emptied" else memory.root.ledger.unlink()
    if "graph" in loss:
        memory.root.chronicle.unlink()
    assert "events: 1, claims: 4" in " ".join(memory.run().notices)
    assert (memory.claims(), memory.claims(status="forgotten")) == (["My editor is Helix"], ["I see a therapist"])
    assert found(memory, "spare key") == ["The spare key is in the blue folder."]
    assert memory.people() == ["Owner", "Uma Rao"]
    assert memory.run().notices == []


def test_what_cannot_be_recovered_is_named(memory):
    api.remember(memory.root, "I like tea", "drink")
    memory.root.ledger.unlink()
    shutil.rmtree(memory.root.spare)
    notices = " ".join(memory.run().notices)
    assert "the words of a claim (Remembered a claim about drink)" in notices and "--known-at" in notices


@pytest.mark.parametrize("is_damaged", [False, True])
def test_a_restore_keeps_later_events_and_names_the_decisions_that_it_takes_back(memory, is_damaged):
    memory.run()
    made = api.backup(memory.root).path
    memory.say("The spare key is in the blue folder.")
    api.remember(memory.root, "I like tea", "drink")
    if is_damaged:
        memory.root.ledger.write_bytes(b"x" * 9999)
    notices = " ".join(api.restore(memory.root, made, replace=True).report.notices)
    assert found(memory, "spare key") == ["The spare key is in the blue folder."]
    assert memory.claims() == (["I like tea"] if is_damaged else [])
    assert ("no longer holds: Remembered a claim about drink" in notices) != is_damaged


def test_assertions_stay_fresh_when_the_root_moves(tmp_path):
    memory = Memory(tmp_path / "home" / "commons")
    for folder in (memory.root.path / "notes", memory.root.path.parent):
        memory.write(folder / "n.md", f"in {folder.name}")
        api.assert_fact(memory.root, f"entity:{folder.name}", "status", "live", ["doc:n.md"], source_root=folder)
    moved = Memory(shutil.move(tmp_path / "home", tmp_path / "elsewhere") / "commons")
    assert api.current(moved.root).total == 2
    moved.write("notes/n.md", "changed")
    assert [it.subject for it in api.stale(moved.root)] == ["notes"]


def test_a_claim_that_is_stored_is_not_reported_as_failed(memory, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    memory.run()
    with monkeypatch.context() as patch:
        patch.setattr(publisher, "publish", full)
        made = api.remember(memory.root, "I like tea", "drink")
    assert "It is stored" in made.notices[0] and "No space" in made.notices[0]
    assert memory.claims() == ["I like tea"]


def test_a_read_only_root_is_read_and_left_as_it_is(memory, monkeypatch, tmp_path):
    memory.see(link("Ada Quill", "lives_in", "Lisbon"))
    memory.run()
    copy = Memory(shutil.copytree(memory.root.path, tmp_path / "snapshot"))
    copy.root.staging.rmdir()
    before = {path: path.stat().st_mtime_ns for path in copy.root.path.rglob("*")}
    # Permissions do not bind the superuser, so the system's answer is given here.
    monkeypatch.setattr(paths.os, "access", lambda *_: False)
    assert "Lisbon" in copy.answers("Where does Ada Quill live?")[0]
    assert api.traverse(copy.root, "Ada Quill").steps and api.status(copy.root).tables["Entity"] == 1
    assert {path: path.stat().st_mtime_ns for path in copy.root.path.rglob("*")} == before


def test_the_model_is_loaded_and_run_without_the_write_lock(memory, monkeypatch):
    def load_if_free(*arguments):
        with open(memory.root.lock) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        loads.append(arguments)
        return load(*arguments)

    load, loads = embedder.load, []
    monkeypatch.setattr(embedder, "load", load_if_free)
    memory.see(link("Ada Quill", "lives_in", "Lisbon"))
    assert api.remember(memory.root, "I like tea", "drink").notices == []
    memory.deep()
    assert len(loads) == 2
