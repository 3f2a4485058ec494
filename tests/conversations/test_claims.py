from functools import partial

import pytest
from memory import link

from elephas_dagster import api
from elephas_dagster.store.lock import write_lock

QUIET = {"publish": False}
ASKED = "Which editor do I use?"


def answer(memory, question=ASKED, **options):
    found = api.recall(memory.root, question, **options)
    return found.status, [it.text for it in found.results]


def test_a_claim_is_corrected_disputed_and_forgotten_and_each_can_be_undone(memory):
    root = memory.root
    api.remember(root, "My editor is Vim", "editor", "world", **QUIET)
    corrected = api.correct(root, "Editor", "My editor is Helix", **QUIET)
    assert answer(memory) == ("strong_match", ["My editor is Helix"])
    assert answer(memory, "Which editor did I use before?")[1][0] == "My editor is Vim"
    disputed = api.dispute(root, corrected.target, **QUIET)
    assert answer(memory) == ("weak_match", ["My editor is Helix"])
    [topic] = api.recall(root, "", mode="inventory").inventory
    assert (topic.lens, topic.topic, topic.active, topic.disputed) == ("world", "editor", 0, 1)
    forgotten = api.forget(root, "editor", **QUIET)
    assert answer(memory) == answer(memory, "Which editor did I use before?") == ("no_match", [])
    assert api.inject(root) is None and api.list_claims(root, status="forgotten").total == 2
    for outcome in (forgotten, disputed, corrected):
        api.undo(root, outcome.decision_id, **QUIET)
    assert answer(memory) == ("strong_match", ["My editor is Vim"])
    assert "My editor is Vim" in api.pack(root, "owner").bundle_text and api.lint(root).ok


def test_a_correction_outranks_older_evidence(memory):
    memory.see(link("me", "lives_in", "Lisbon"))
    memory.settle()
    assert answer(memory, "Do I live in Lisbon?")[0] == "strong_match"
    api.correct(memory.root, "home", "I live in Porto", **QUIET)
    assert answer(memory, "Do I live in Lisbon?")[0] == "weak_match"
    assert [it.text for it in api.recall(memory.root, "Where do I live?").results if it.supported] == [
        "I live in Porto"
    ]
    assert "Lisbon" not in api.inject(memory.root).bundle_text


def test_an_agent_neither_overrides_a_person_nor_confirms_by_repeating(memory):
    first = api.remember(memory.root, "My editor is Vim", "editor", **QUIET)
    with pytest.raises(api.ElephasError, match="A person decided"):
        api.correct(memory.root, "editor", "My editor is Nano", by="agent", **QUIET)
    api.dispute(memory.root, "editor", **QUIET)
    assert api.remember(memory.root, "my editor is vim", "editor", by="agent", **QUIET).target == first.target
    assert answer(memory) == ("weak_match", ["My editor is Vim"])
    api.remember(memory.root, "My editor is Vim", "editor", **QUIET)
    assert answer(memory) == ("strong_match", ["My editor is Vim"])


def test_claims_made_during_a_pass_wait_in_order(memory):
    memory.settle()
    with write_lock(memory.root, "a pass"):
        assert api.remember(memory.root, "My editor is Vim", "editor").queued
        assert api.correct(memory.root, "editor", "My editor is Helix").queued
    memory.settle()
    assert answer(memory) == ("strong_match", ["My editor is Helix"])


def test_only_the_ledger_and_its_spare_copies_hold_the_words_of_claims_and_events(memory):
    api.extract(memory.root, "message_in", "I live in Porto. The key is under the zinnias.", role="user")
    made = api.remember(memory.root, "I grow zinnias", "garden", **QUIET)
    api.reject(memory.root, made.target, "not so")
    holders = {
        str(it.relative_to(memory.root.home))
        for it in memory.root.path.rglob("*")
        if it.is_file() and b"zinnias" in it.read_bytes()
    }
    assert holders == {"ledger.sqlite", "spare/events.jsonl", "spare/decisions.jsonl"}
    published = [memory.rows(f"MATCH (n:{table}) RETURN n.*") for table in ("Signal", "Candidate", "Fact", "Lasting")]
    assert "Porto" in str(published) and "zinnias" not in str(published)


def test_undoing_the_middle_of_three_corrections_leaves_the_last(memory):
    made = [api.correct(memory.root, "editor", f"My editor is {it}", **QUIET) for it in ("Vim", "Nano", "Helix")]
    assert [it.replaced for it in made] == [[], ["My editor is Vim"], ["My editor is Nano"]]
    api.undo(memory.root, made[1].decision_id, **QUIET)
    assert memory.claims() == ["My editor is Helix"]
    assert "Replaced: My editor is Helix" in memory.cli("correct", "editor", "My editor is Zed").stdout


def test_remembering_a_duplicate_offers_nothing_to_undo(memory):
    first, again = (api.remember(memory.root, "I like tea", "drink", **QUIET) for _ in range(2))
    assert (again.target, again.decision_id) == (first.target, None)
    assert "undo" not in memory.cli("remember", "I like tea", "--topic", "drink").stdout


def test_an_agent_cannot_overrule_a_person_under_a_new_topic(memory):
    root, agent = memory.root, {"by": "agent", **QUIET}
    memory.write("notes.md", "x")
    api.assert_fact(root, "owner", "lives_in", "place:Lisbon", ["doc:notes.md"], **QUIET)
    for text in ("I take 2.5 mg of ramipril", "I am allergic to nuts", "My editor is Vim", "I see a therapist"):
        api.remember(root, text, text.split()[-1], **QUIET)
    api.forget(root, "therapist", **QUIET)
    for text in (
        "I live in Berlin",
        "I take 5 mg of ramipril",
        "I am not allergic to nuts",
        "I see a therapist",
        "The user sees a therapist on Mondays",
    ):
        with pytest.raises(api.ElephasError, match="A person"):
            api.remember(root, text, "new", **agent)
    api.correct(root, "tools", "My editor is Nano", **agent)
    api.remember(root, "I am allergic to cats", "pets", **agent)
    api.remember(root, "My sister sees a therapist", "family", **agent)
    assert memory.answers(ASKED) == ["My editor is Vim"]
    assert sorted(memory.answers("What am I allergic to?")) == [
        "I am allergic to nuts",
        "Noted by an agent: I am allergic to cats",
    ]


def test_a_persons_later_fact_outranks_an_agents_correction(memory):
    memory.see(link("me", "lives_in", "Lisbon", "low"))
    memory.settle()
    api.correct(memory.root, "home", "I live in Berlin", by="agent", **QUIET)
    [fact] = [it for it in api.list_candidates(memory.root).items if it.fact]
    api.promote(memory.root, fact.id, **QUIET)
    [home] = memory.answers("Where do I live?")
    assert "Lisbon" in home and "Disputed: Noted by an agent: I live in Berlin" in api.inject(memory.root).bundle_text


def test_an_agent_cannot_assert_what_a_person_ended_or_claims_otherwise(memory):
    memory.write("notes.md", "x")
    memory.see(link("Ada Quill", "works_at", "Oxbow"), at=9)
    memory.settle()
    api.invalidate(memory.root, api.current(memory.root).items[0].id, **QUIET)
    api.remember(memory.root, "I live in Lisbon", "home", **QUIET)
    for said in (("Ada Quill", "works_at", "Oxbow"), ("owner", "lives_in", "Berlin")):
        with pytest.raises(api.ElephasError, match="A person"):
            api.assert_fact(memory.root, *said, ["doc:notes.md"], by="agent", **QUIET)


def test_an_agent_cannot_see_forgotten_claims(memory):
    api.remember(memory.root, "I see a therapist", "health", **QUIET)
    api.forget(memory.root, "health", **QUIET)
    for ask in (api.list_claims, partial(api.recall, query="")):
        assert "therapist" in repr(ask(memory.root, status="forgotten"))
        with pytest.raises(api.ElephasError, match="Only a person"):
            ask(memory.root, status="forgotten", by="agent")


def test_a_claim_that_holds_a_secret_is_refused_with_the_reason(memory):
    with pytest.raises(api.ElephasError, match=r"holds a secret \(.*password") as refusal:
        api.remember(memory.root, "My wifi password is Tr0ub4dor&3", "wifi", **QUIET)
    assert "Tr0ub4dor" not in str(refusal.value) and memory.claims() == []
