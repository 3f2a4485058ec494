"""Evidence counts once, however its journal is moved, copied or corrected."""

import os
import shutil

import pytest
from memory import link, person

from elephas_dagster import api

RUMOUR = {"entities_observed": [person("Ada Quill", "low", email="ada@quill.example")]}
OLD = "journals/ocas-weave/2026-06-01/r1.json"


def evidence(memory):
    return [(it.skill, it.file) for it in api.why(memory.root, "Ada Quill").signals]


@pytest.mark.parametrize("stated", [{}, {"run_id": "r1"}, {"timestamp": "2026-06-01T12:00:00Z"}, {"skill": "weave"}])
@pytest.mark.parametrize("new", ["journals/archive/2026-06-01/r1.json", "journals/old/renamed.json"])
def test_a_moved_journal_is_the_same_witness(memory, stated, new):
    path = memory.write(OLD, RUMOUR | stated)
    memory.settle()
    for place in (new, "journals/attic/2026-06-01/r1.json"):
        (memory.root.path / place).parent.mkdir(parents=True)
        path = path.rename(memory.root.path / place)
        memory.settle()
        assert evidence(memory) == [("ocas-weave", place)]
    path.write_text(path.read_text() + "\n")
    memory.settle()
    assert (len(evidence(memory)), memory.names()) == (1, [])


def test_a_copied_folder_is_no_witness_but_another_skill_is(memory):
    memory.write(OLD, RUMOUR | {"run_id": "r1"})
    shutil.copytree(memory.root.journals / "ocas-weave", memory.root.journals / "weave-copy")
    memory.settle()
    assert (len(evidence(memory)), memory.names()) == (1, [])
    memory.write("journals/ocas-scout/2026-06-01/r1.json", RUMOUR)
    memory.settle()
    assert memory.names() == ["Ada Quill"]


def test_a_log_that_is_renamed_and_grows_counts_each_entry_once(memory):
    entry = '{"timestamp": "2026-06-0%dT12:00:00Z", "entities": [{"name": "%s", "type": "Person"}]}\n'
    memory.write("journals/ocas-weave/action.jsonl", entry % (1, "Ada Quill"))
    memory.settle()
    (memory.root.journals / "ocas-weave").rename(memory.root.journals / "contacts")
    memory.write("journals/contacts/action.jsonl", entry % (1, "Ada Quill") + entry % (2, "Uma Rao"))
    memory.settle()
    assert (len(evidence(memory)), memory.names(include_candidates=True)) == (1, ["Ada Quill", "Uma Rao"])


def job(employer, email="ada@quill.example", **stated):
    found = {"entities_observed": [person("Ada Quill", email=email)]}
    return found | {"relationships_observed": [link("Ada Quill", "works_at", employer)]} | stated


@pytest.mark.parametrize("stated", [{}, {"run_id": "r1"}])
def test_what_a_corrected_journal_no_longer_says_stops_counting_and_stays_as_history(memory, stated):
    memory.write(OLD, job("Wrong Corp", "ada@wrong.example", **stated))
    memory.settle()
    [wrong] = api.current(memory.root).items
    memory.write(OLD, job("Right Labs", **stated))
    assert memory.settle().counters["signals_withdrawn"] == 2
    for depth in api.Depth:
        memory.settle(depth)
        assert [it.text for it in api.current(memory.root).items] == ["Ada Quill works at Right Labs"]
        assert [it.value for it in memory.node(wrong.subject_id).identifiers] == ["ada@quill.example"]
        assert memory.names() == ["Ada Quill", "Right Labs"]
    [signal] = api.why(memory.root, wrong.id).signals
    assert signal.withdrawn_at and not signal.counts and signal.payload["target"] == "Wrong Corp"
    assert [it.id for it in api.current(memory.root, known_at=wrong.record_time).items] == [wrong.id]
    memory.write(OLD, job("Wrong Corp", "ada@wrong.example", **stated))
    memory.settle()
    assert [it.id for it in api.current(memory.root).items] == [wrong.id]


def test_a_corrected_identifier_parts_the_people_whom_it_joined(memory):
    memory.see(person("Ada Quill", email="ada@north.example"), person("Ada Quill", phone="503-555-0123"))
    for phone, people in (("503-555-0123", 1), ("503-555-0199", 2)):
        memory.write(OLD, {"run_id": "r1", "entities": [person("Ada Quill", email="ada@north.example", phone=phone)]})
        memory.settle()
        assert len(memory.names()) == people


@pytest.mark.parametrize(
    ("path", "first", "second"),
    [
        ("journals/weave/latest.json", {"run_id": "r1"}, {"run_id": "r2"}),
        (
            "journals/weave/latest.json",
            {"run_id": "daily", "ts": "2026-06-01"},
            {"run_id": "daily", "ts": "2026-06-02"},
        ),
        ("journals/weave/2026-06-01.json", {}, {}),
        ("journals/weave/2026-06-01/action.jsonl", {}, {}),
    ],
)
def test_a_later_run_that_writes_over_a_file_takes_nothing_back(memory, path, first, second):
    for employer, stated in (("Oxbow", first), ("Fernhill Mills", second)):
        memory.write(path, job(employer, **stated))
        memory.settle()
    assert api.current(memory.root).total == 2


def test_a_journal_that_is_broken_or_decided_on_takes_nothing_back(memory):
    memory.write(OLD, job("Oxbow", run_id="r1"))
    memory.settle()
    memory.write(OLD, '{"run_id": "r1", ')
    memory.settle()
    [fact] = api.current(memory.root).items
    api.promote(memory.root, fact.id, publish=False)
    memory.write(OLD, job("Fernhill Mills", run_id="r1"))
    memory.settle()
    assert api.current(memory.root).total == 2


def test_a_folder_that_is_copied_with_its_times_is_no_witness(memory):
    memory.write(OLD, RUMOUR)
    memory.settle()
    shutil.copytree(memory.root.journals / "ocas-weave", memory.root.journals / "archive")
    memory.settle()
    assert (evidence(memory), memory.names()) == ([("ocas-weave", OLD)], [])
    shutil.rmtree(memory.root.journals / "ocas-weave")
    memory.settle()
    assert evidence(memory) == [("ocas-weave", "journals/archive/2026-06-01/r1.json")]


@pytest.mark.parametrize("copies", [["archive"], ["weave-old"], ["archive", "weave-old"]])
@pytest.mark.parametrize("is_read_first", [True, False])
def test_a_copy_counts_once_when_the_others_are_deleted(memory, copies, is_read_first):
    journals = memory.root.journals
    os.utime(memory.write(OLD, RUMOUR), (1_780_000_000, 1_780_000_000))
    if is_read_first:
        memory.settle()
    for name in copies:
        shutil.copytree(journals / "ocas-weave", journals / name, copy_function=shutil.copy)
    memory.settle()
    for name in ("ocas-weave", *copies[1:]):
        shutil.rmtree(journals / name)
    for _ in range(2):
        memory.settle()
        assert (sum(it.counts for it in api.why(memory.root, "Ada Quill").signals), memory.names()) == (1, [])
        kept = journals / copies[0] / "2026-06-01/r1.json"
        kept.write_text(kept.read_text() + "\n")


@pytest.mark.parametrize("stated", [{}, {"run_id": "r1"}])
@pytest.mark.parametrize("folders", [["archive"], ["2026-06-09"], ["archive", "attic"]])
def test_a_journal_can_be_corrected_after_its_day_folder_was_renamed(memory, stated, folders):
    folder = memory.write(OLD, job("Wrong Corp", **stated)).parent
    memory.settle()
    for name in folders:
        folder = folder.rename(folder.with_name(name))
        memory.settle()
    memory.write(folder / "r1.json", job("Right Labs", **stated))
    memory.settle()
    assert [(it.object, it.valid_from[:7]) for it in api.current(memory.root).items] in (
        [("Right Labs", "2026-06")],
        [("Right Labs", "2026-05")],  # in a zone east of UTC
    )
