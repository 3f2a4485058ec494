import io
import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tarfile
from contextlib import closing
from pathlib import Path

import pytest
from memory import Memory, link, person
from typer.testing import CliRunner

from elephas_dagster import api
from elephas_dagster.cli import application
from elephas_dagster.maintenance import archive
from elephas_dagster.pipeline.reading import reading
from elephas_dagster.store import copies
from elephas_dagster.store.lock import write_lock

HOME = "db/ocas-elephas"


def drop(memory, name):
    memory.write(f"{HOME}/intake/{name.split()[0]}.signal.json", {"source_skill": "look", "payload": person(name)})


def members(path):
    with tarfile.open(path) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def packed(path, files):
    with tarfile.open(path, "w:gz") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, str):
                member.type, member.linkname, content = tarfile.SYMTYPE, content, b""
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return path


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("source"))
    memory.see(person("Ada Quill"), link("Ada Quill", "lives_in", "Lisbon"), person("Omar Vance", "low"))
    drop(memory, "Uma Rao")
    memory.run()
    api.promote(memory.root, "Omar Vance")
    drop(memory, "Wren Halloway")
    memory.write(f"{HOME}/adopted/old/notes.txt", "kept")
    memory.write(f"{HOME}/dagster/history.db", "passing")
    memory.write(f"{HOME}/staging/half", "passing")
    with closing(sqlite3.connect(memory.root.home / "more.sqlite", isolation_level=None)) as more:
        more.executescript("PRAGMA journal_mode = WAL; CREATE TABLE t AS SELECT 'only in the log' AS x")
        with write_lock(memory.root, "a pass"):
            memory.backup = Path(api.backup(memory.root).path)
    return memory


EVERYONE = ["Ada Quill", "Omar Vance", "Uma Rao", "Wren Halloway"]


def test_a_backup_is_private_listed_and_never_overwrites(source):
    assert source.backup.parent == source.root.path / "backups" and source.backup.stat().st_mode & 0o777 == 0o600
    assert json.loads(copies.register(source.root).read_text()) == str(source.backup)
    assert not [name for name in members(source.backup) if any(map(name.count, ("staging", "dagster", "lock", "lbug")))]
    for place, cause in ((source.backup, "not overwritten"), (source.root.intake / "b.json", "inside")):
        with pytest.raises(api.ElephasError, match=cause):
            api.backup(source.root, place)


def test_a_fresh_root_gets_everything_under_the_same_ids(source, memory):
    done = memory.cli("restore", str(source.backup), "--json")
    assert json.loads(done.stdout)["replaced"] is None, done.stderr
    assert (memory.people(), memory.links()) == (EVERYONE, source.links())
    ids = "MATCH (e:Entity) RETURN e.id, e.record_time"
    assert set(source.rows(ids)) < set(memory.rows(ids))
    assert memory.root.decisions.read_bytes().startswith(source.root.decisions.read_bytes())
    assert (memory.root.home / "adopted/old/notes.txt").read_text() == "kept"
    assert len(list(memory.root.own_journals.glob("*/*.json"))) == 3
    with closing(sqlite3.connect(memory.root.home / "more.sqlite")) as more:
        assert more.execute("SELECT x FROM t").fetchall() == [("only in the log",)]
    assert not [path for path in memory.root.home.rglob("*") if path.stat().st_mode & 0o077]


def test_restoring_undoes_decisions_keeps_what_it_replaces_and_reads_later_input_again(memory):
    memory.see(person("Ada Quill"))
    memory.run()
    made = api.backup(memory.root).path
    memory.see(person("Omar Vance"))
    drop(memory, "Uma Rao")
    memory.run()
    api.reject(memory.root, "Ada Quill", "a mistake")
    with pytest.raises(api.ElephasError, match="--yes"):
        api.restore(memory.root, made)
    with reading(memory.root) as reader:
        assert reader.ledger.count("decisions") == 1
        replaced = api.restore(memory.root, made, replace=True).replaced
        assert (reader.ledger.count("decisions"), reader.ledger.fault()) == (1, None)
    assert memory.people() == ["Ada Quill", "Uma Rao"]
    memory.run()
    assert memory.people() == ["Ada Quill", "Omar Vance", "Uma Rao"]
    api.restore(memory.root, replaced, replace=True)
    assert memory.people() == ["Omar Vance", "Uma Rao"]


def test_what_was_erased_does_not_come_back(source, memory):
    api.restore(memory.root, source.backup)
    assert CliRunner().invoke(application(), ["erase", "Uma Rao", "--yes"]).exit_code == 0
    stones = memory.root.tombstones.read_bytes()
    api.restore(memory.root, source.backup, replace=True)
    assert memory.root.tombstones.read_bytes() == stones
    assert memory.people() == [name for name in EVERYONE if name != "Uma Rao"]
    assert not [path for path in memory.root.home.rglob("*") if path.is_file() and b"Uma Rao" in path.read_bytes()]


def test_no_intake_is_lost_whenever_a_pass_moves_it(memory, tmp_path, monkeypatch):
    memory.run()
    waiting, add = ["Ada Quill", "Omar Vance"], archive._add
    for moment in ("Ada.signal.json", "ledger.sqlite"):
        for name in waiting:
            drop(memory, name)

        def add_and_run(tar, name, *rest, moment=moment):
            add(tar, name, *rest)
            if name.endswith(moment):
                memory.settle()

        monkeypatch.setattr(archive, "_add", add_and_run)
        copy = Memory(tmp_path / moment)
        api.restore(copy.root, api.backup(memory.root).path)
        assert not list(memory.root.intake.glob("*.json"))
        assert set(waiting) <= set(copy.people())
        waiting = ["Uma Rao"]


def newer_ledger(files, folder):
    (path := folder / "newer").write_bytes(files[f"{HOME}/ledger.sqlite"])
    with closing(sqlite3.connect(path)) as ledger:
        ledger.execute("PRAGMA user_version = 99")
    return path.read_bytes()


def test_a_bad_archive_is_refused_and_changes_nothing(source, memory, tmp_path):
    def state():
        return {
            path: path.read_bytes() for path in memory.root.path.rglob("*") if path.is_file() and path.stat().st_size
        }

    memory.see(person("Lena Brandt"))
    memory.run()
    before, bad, whole, files = state(), tmp_path / "bad", source.backup.read_bytes(), members(source.backup)
    ledger, chance = f"{HOME}/ledger.sqlite", random.Random(1)

    def refused(cause):
        with pytest.raises(api.ElephasError, match=f"^{bad}.*({cause})"):
            api.restore(memory.root, bad, replace=True)

    for end in (0, len(whole) - 1, *chance.sample(range(len(whole)), 5)):
        bad.write_bytes(whole[:end])
        refused("cut short")
    for at in chance.sample(range(100, len(whole)), 5):
        bad.write_bytes(whole[:at] + bytes([whole[at] ^ 255]) + whole[at + 1 :])
        refused("damaged|not an Elephas backup")
    for cause, content in [
        ("not an Elephas backup", {"notes.txt": b"hello"}),
        ("format 2", files | {archive.MANIFEST: b'{"format": 2}'}),
        ("format 99", files | {ledger: newer_ledger(files, tmp_path)}),
        ("damaged", files | {ledger: b"garbage" * 999}),
        ("no ledger", {name: content for name, content in files.items() if name != ledger}),
        ("no file of a backup", files | {f"{HOME}/../../../escaped": b"x"}),
        ("no file of a backup", files | {str(tmp_path / "escaped"): b"x"}),
        ("no file of a backup", files | {"journals/ocas-weave/r.json": b"x"}),
        ("no file of a backup", files | {f"{HOME}/writer.lock": b"x"}),
        ("no file of a backup", files | {f"{HOME}/link": str(tmp_path)}),
    ]:
        packed(bad, content)
        refused(cause)
    assert state() == before and not (tmp_path / "escaped").exists()


@pytest.mark.parametrize("start", [0, 40_000])
def test_a_damaged_ledger_is_kept_and_does_not_block_a_restore(source, memory, start):
    memory.see(person("Lena Brandt"))
    memory.run()
    damaged, graph = memory.root.ledger.read_bytes()[:start] + b"x" * 99_999, memory.root.chronicle.read_bytes()
    memory.root.ledger.write_bytes(damaged)
    with pytest.raises(api.ElephasError, match="damaged"):
        api.backup(memory.root)
    kept = members(api.restore(memory.root, source.backup, replace=True).replaced)
    assert (kept[f"{HOME}/ledger.sqlite"], kept[f"{HOME}/chronicle.lbug"]) == (damaged, graph)
    assert memory.people() == EVERYONE


_DYING = """
import os, sys
from elephas_dagster import api
from elephas_dagster.pipeline.reading import reading
root, backup, event, name = sys.argv[1:]
def watch(happening, arguments):
    if happening == event and any(str(argument).endswith(name) for argument in arguments):
        os.kill(os.getpid(), 9)
sys.addaudithook(watch)
api.restore(api.Root(root), backup, replace=True)
"""


@pytest.mark.parametrize(
    ("event", "name", "people"),
    [
        ("os.rename", "/restoring", ["Lena Brandt"]),
        ("os.rename", "/notes.txt", EVERYONE),
        ("os.rename", "/restored", EVERYONE),
    ],
)
def test_a_killed_restore_has_happened_wholly_or_not_at_all(source, memory, event, name, people):
    memory.see(person("Lena Brandt"))
    memory.run()
    killed = subprocess.run([sys.executable, "-c", _DYING, memory.root.path, source.backup, event, name], check=False)
    assert (killed.returncode, memory.people()) == (-signal.SIGKILL, ["Lena Brandt"])
    api.consolidate(memory.root)
    assert (memory.people(), os.path.exists(memory.root.home / "adopted/old/notes.txt")) == (people, people == EVERYONE)


def test_a_restore_in_a_copy_of_a_root_goes_back_too(memory, tmp_path):
    api.remember(memory.root, "I own a kayak", "boat")
    made = api.backup(memory.root)
    api.remember(memory.root, "I own a drum", "drum")
    copy = api.Root(shutil.copytree(memory.root.path, tmp_path.with_name(f"{tmp_path.name}-copy")))
    api.restore(copy, made.path, replace=True)
    assert [it.text for it in api.list_claims(copy).items] == ["I own a kayak"]


def test_a_read_only_root_is_backed_up_elsewhere_and_left_as_it_is(memory, monkeypatch, tmp_path):
    memory.see(person("Ada Quill"))
    memory.run()
    before = {path: path.stat().st_mtime_ns for path in memory.root.path.rglob("*")}
    with monkeypatch.context() as patch:
        # Permissions do not bind the superuser, so the system's answer is given here.
        patch.setattr(os, "access", lambda *_: False)
        api.backup(memory.root, tmp_path / "safe" / "all.tar.gz")
    assert {path: path.stat().st_mtime_ns for path in memory.root.path.rglob("*")} == before
    assert os.listdir(tmp_path / "safe") == ["all.tar.gz"]
    api.restore((other := Memory(tmp_path / "other")).root, tmp_path / "safe" / "all.tar.gz")
    assert other.people() == ["Ada Quill"]
