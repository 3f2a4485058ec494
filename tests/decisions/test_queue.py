"""Decisions end the same whether or not a pass holds the lock."""

import re
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from memory import Memory, link, person

from elephas_dagster import api
from elephas_dagster.graph import publisher
from elephas_dagster.store.ledger import Ledger
from elephas_dagster.store.lock import write_lock

PEOPLE = ["ada@a.example", "bea@b.example", "cy@c.example", "dee@d.example"]
TEXTS = ["I like tea", "I like jazz", "I live in Oslo", "I live in Rome"]
QUIET = {"publish": False}

people, by, topics = st.sampled_from(PEOPLE), st.sampled_from(["person", "person", "agent"]), st.sampled_from("xy")
steps = st.tuples(
    st.one_of(
        st.tuples(st.sampled_from(["remember", "correct"]), topics, st.sampled_from(TEXTS)),
        st.tuples(st.sampled_from(["forget", "dispute"]), topics),
        st.tuples(st.sampled_from(["merge", "distinct"]), people, people),
        st.tuples(st.sampled_from(["unmerge", "promote", "reject"]), people),
        st.tuples(st.just("assert"), people, st.sampled_from(["Oslo", "Rome"])),
        st.tuples(st.sampled_from(["undo", "invalidate"]), st.integers(1, 3)),
    ),
    by,
)


@pytest.fixture(scope="module")
def start(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("start"))
    memory.configure(recall={"model": "none"})
    memory.write("notes.md", "x")
    names = ["Ada Quill", "Bea Stone", "Cy Marsh", "Dee Okoro"]
    memory.see(
        *[person(name, "low" if "Dee" in name else "high", email=it) for name, it in zip(names, PEOPLE, strict=True)]
    )
    memory.see(link("Ada Quill", "knows", "Bea Stone"))
    memory.settle()
    return memory.root.path


def take(root, step, by, made):
    kind, first, *rest = step
    options = {"by": by, **QUIET}
    if kind in ("undo", "invalidate"):
        earlier = made[-min(first, len(made))] if made else None
        key = earlier and (earlier.decision_id if kind == "undo" else earlier.target)
        return getattr(api, kind)(root, key or "nothing", **options)
    if kind == "assert":
        return api.assert_fact(root, first, "lives_in", f"place:{rest[0]}", ["doc:notes.md"], **options)
    if kind in ("remember", "correct"):
        return getattr(api, kind)(root, topic=first, text=rest[0], **options)
    return getattr(api, kind)(root, first, *(["no"] if kind == "reject" else rest), **options)


def without_tokens(text):
    return re.sub(r"private_\w+", "", text)


def outcome(start, sequence, locked_from):
    """What each step answered, and all that stands at the end."""
    with tempfile.TemporaryDirectory() as folder, ExitStack() as lock:
        memory, made, answers = Memory(shutil.copytree(start, Path(folder, "root"))), [], []
        with Ledger(memory.root.ledger) as ledger:
            # Spares each example the building of a graph that it never reads.
            ledger.set("fingerprint", publisher.fingerprint(memory.root.chronicle))
        for number, (step, by) in enumerate(sequence):
            if number == locked_from:
                lock.enter_context(write_lock(memory.root, "a pass"))
            try:
                made.append(take(memory.root, step, by, made))
                answers.append((without_tokens(made[-1].description), made[-1].replaced))
            except api.ElephasError as refusal:
                answers.append(type(refusal))
        lock.close()
        memory.settle()
        nodes = [hit.node for hit in api.query(memory.root).nodes]
        facts = api.query(memory.root, type="relationship").relationships
        return (
            answers,
            sorted((it.name, sorted(found.value for found in it.identifiers)) for it in nodes),
            sorted((it.text, bool(it.valid_until)) for it in facts if it.predicate != "claim"),
            {status: memory.claims(status=status) for status in ("active", "disputed", "superseded", "forgotten")},
            [(without_tokens(it.description), it.state) for it in api.list_decisions(memory.root).items],
        )


def by_a_person(*sequence):
    return [(step, "person") for step in sequence]


@settings(max_examples=12)
@given(st.lists(steps, min_size=4, max_size=9), st.integers(0, 2))
@example(by_a_person(("remember", "x", TEXTS[0]), ("forget", "x"), ("remember", "x", TEXTS[0])), 1)
@example(by_a_person(("correct", "x", TEXTS[0]), ("correct", "x", TEXTS[1]), ("dispute", "x"), ("undo", 2)), 0)
@example(by_a_person(("distinct", *PEOPLE[::2]), ("merge", *PEOPLE[:2]), ("merge", *PEOPLE[1:3])), 0)
@example(by_a_person(("assert", PEOPLE[0], "Oslo"), ("assert", PEOPLE[0], "Rome"), ("invalidate", 1)), 0)
def test_any_sequence_of_decisions_ends_the_same_during_a_pass(start, sequence, locked_from):
    assert outcome(start, sequence, locked_from) == outcome(start, sequence, None)


@pytest.mark.parametrize("content", ["", "{", "[]", '{"id": "dec_1"}'])
def test_a_damaged_file_in_the_queue_is_set_aside_and_named(memory, content):
    api.remember(memory.root, "I like tea", "drink")
    memory.write("db/ocas-elephas/queue/0.json", content)
    assert api.status(memory.root).queued_decisions == 0 and api.list_decisions(memory.root).total == 1
    assert "queue/0.json holds no decision" in memory.settle().notices[0]
    assert (memory.root.errors / "0.json.error").read_text() == content
    assert [it.example for it in api.status(memory.root).skipped] == ["db/ocas-elephas/intake/errors/0.json.error"]
