"""Real processes in trouble. ELEPHAS_KILLS and ELEPHAS_KILL_JOURNALS make the first test longer."""

import json
import os
import random
import resource
import select
import shutil
import signal
import subprocess
import sys
import time
from itertools import count

import pytest
from memory import Memory, link, person

from benchmarks.generators.history import write_history
from elephas_dagster import api
from elephas_dagster.graph import publisher, schema
from elephas_dagster.store.ledger import Ledger

KILLS = int(os.environ.get("ELEPHAS_KILLS", "3"))
JOURNALS = int(os.environ.get("ELEPHAS_KILL_JOURNALS", "40"))
STEPS = [["run"], ["candidates", "reject", "ada@quill.example", "--reason", "a test"], ["consolidate", "deep"]]
TIMES = {"record_time", "created_at", "resolved_at"}


def contents(memory):
    """Every row of the graph, but for the times of the passes."""
    found = {}
    with schema.opened(memory.root.chronicle) as chronicle:
        for table, columns in (schema.NODE_TABLES | {name: it[1] for name, it in schema.EDGE_TABLES.items()}).items():
            names = [name for name in columns.split() if name not in TIMES]
            pattern, ends = (
                (f"(a)-[x:{table}]->(b)", ["a.id", "b.id"]) if table in schema.EDGE_TABLES else (f"(x:{table})", [])
            )
            rows = chronicle.rows(f"MATCH {pattern} RETURN {', '.join([f'x.`{name}`' for name in names] + ends)}")
            if table == "Entity":
                at = names.index("merge_history")
                for row in rows:
                    row[at] = sorted((merge["merged_id"], merge["reason"]) for merge in json.loads(row[at]))
            if table != "Lasting":
                found[table] = sorted(rows, key=str)
    return found


def command(memory, *words):
    return [sys.executable, "-m", "elephas_dagster", *words, "--root", str(memory.root.path)]


def killed(memory, words, seconds):
    """Whether the kill came in time. Only the one process is killed, and its workers must end by themselves."""
    with subprocess.Popen(command(memory, *words), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        time.sleep(seconds)
        process.kill()
        # Workers inherit this pipe, so it ends only when they all have.
        while select.select([process.stderr], [], [], 60)[0] or pytest.fail("a worker outlived its parent"):
            if not os.read(process.stderr.fileno(), 4096):
                break
    assert process.returncode in (0, -signal.SIGKILL)
    return bool(process.returncode)


def test_after_a_kill_the_graph_is_whole_and_the_next_pass_ends_where_a_clean_one_would(memory, tmp_path):
    memory.see(person("Ada Quill", email="ada@quill.example"), link("Ada Quill", "lives_in", "Lisbon"))
    memory.run()
    write_history(memory.root.path, journals=JOURNALS, days=60)
    for number in range(10):
        content = {"payload": person(f"Guest {number}", email=f"{number}@guests.example")}
        memory.write(f"db/ocas-elephas/intake/{number}.signal.json", content)
    graphs, seconds = [contents(memory)], []
    for step, words in enumerate(STEPS):
        shutil.copytree(memory.root.home, tmp_path / f"before {step}")
        started = time.monotonic()
        subprocess.run(command(memory, *words), check=True, capture_output=True)
        seconds.append(time.monotonic() - started)
        graphs.append(contents(memory))
    assert all(graphs[step] != graphs[step + 1] for step in range(len(STEPS)))
    chance, kills = random.Random(1), 0
    for attempt in count():
        if kills == KILLS:
            break
        step = attempt % len(STEPS)
        shutil.rmtree(memory.root.home)
        shutil.copytree(tmp_path / f"before {step}", memory.root.home)
        with Ledger(memory.root.ledger) as ledger:
            # Or the copy would be taken for another's graph.
            ledger.set("fingerprint", publisher.fingerprint(memory.root.chronicle))
        kills += killed(memory, STEPS[step], chance.uniform(0.1, 1) * seconds[step])
        assert contents(memory) in graphs[step : step + 2]
        if step == 1 and not api.list_decisions(memory.root).total:
            api.reject(memory.root, "ada@quill.example", "a test")
        memory.deep() if step == 2 else memory.run()
        assert contents(memory) == graphs[step + 1]
        assert [len(list(folder.glob("*.json"))) for folder in (memory.root.intake, memory.root.processed)] == [0, 10]


@pytest.fixture
def begun(memory):
    memory.see(person("Ada Quill"))
    memory.run()
    return memory


def test_a_full_disk_is_one_clear_refusal_and_loses_nothing(begun, tmp_path):
    clean = Memory(tmp_path / "clean")
    write_history(begun.root.path, journals=20, days=10)
    shutil.copytree(begun.root.journals, clean.root.journals)
    clean.run()
    before = begun.root.chronicle.read_bytes()
    limits = ("backup", 50_000), ("run", 50_000), ("run", 3_000_000)
    for word, limit in limits:
        done = begun.cli(word, preexec_fn=lambda most=limit: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)))
        assert (done.returncode, done.stderr.count("\n"), done.stderr[:9]) == (1, 1, "elephas: "), done.stderr
        assert begun.root.chronicle.read_bytes() == before
    assert not [*begun.root.path.glob("backups/*"), *begun.root.staging.iterdir()]
    begun.run()
    assert contents(begun) == contents(clean)


def test_an_unreadable_folder_is_reported_costs_nothing_else_and_is_read_later(begun):
    # The superuser reads anything, unless it gives up the right to.
    bound = [] if os.geteuid() else ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    if bound and (not shutil.which("setpriv") or subprocess.run([*bound, "true"], check=False).returncode):
        pytest.skip("the superuser cannot give up its rights here")
    folder = begun.see(person("Omar Vance"), skill="scout").parent
    begun.see(person("Uma Rao"))
    folder.chmod(0)
    subprocess.run([*bound, *command(begun, "run")], check=True, capture_output=True)
    folder.chmod(0o700)
    assert begun.people() == ["Ada Quill", "Uma Rao"]
    assert "Permission denied" in repr(api.status(begun.root))
    begun.run()
    assert begun.people() == ["Ada Quill", "Omar Vance", "Uma Rao"]
    assert "Permission denied" not in repr(api.status(begun.root))


def test_files_that_another_process_is_still_writing_are_read_once_whole(begun):
    paths = begun.see(), begun.root.intake / "slow.signal.json"
    content = json.dumps({"run_id": "r", "entities_observed": [person("Omar Vance")]}).encode()
    with subprocess.Popen(["tee", *paths, "/dev/stdout"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        writer.stdin.write(content[:50])
        writer.stdin.flush()
        # The second copy on its output comes after the files have theirs.
        writer.stdout.read(100)
        begun.run()
        assert (begun.people(), paths[1].read_bytes()) == (["Ada Quill"], content[:50])
        writer.communicate(content[50:])
    counters = begun.run().counters
    assert (counters["journals_ingested"], counters["intake_consumed"]) == (1, 1)
    assert begun.people() == ["Ada Quill", "Omar Vance"]


@pytest.mark.parametrize("damage", [lambda whole: b"garbage" * 9999, lambda whole: whole[: len(whole) // 3]])
def test_a_damaged_graph_is_built_again(begun, damage):
    before, path = contents(begun), begun.root.chronicle
    path.chmod(0o600)
    path.write_bytes(damage(path.read_bytes()))
    assert "damaged" in begun.run().notices[0]
    assert contents(begun) == before
