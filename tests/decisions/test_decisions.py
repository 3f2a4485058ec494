import pytest
from memory import link, person

from elephas_dagster import api
from elephas_dagster.pipeline import registry, runner

SPAM = person("Prize Desk", "low", email="win@prize.example")


def test_a_persons_decisions_outlast_new_evidence_and_a_rebuild(memory):
    memory.see(person("Ada Quill", "low"), SPAM, at=90)
    memory.run()
    api.promote(memory.root, "Ada Quill")
    api.reject(memory.root, "Prize Desk", "spam")
    memory.see(SPAM, skill="dispatch")
    memory.deep()
    api.rebuild(memory.root)
    assert memory.people() == ["Ada Quill"]
    assert memory.node("win@prize.example").reason == "rejected by a person: spam"


def test_an_agent_cannot_override_a_person_but_a_person_can_an_agent(memory):
    memory.see(SPAM)
    memory.settle()
    api.promote(memory.root, "Prize Desk", by="agent", publish=False)
    rejection = api.reject(memory.root, "Prize Desk", "spam", publish=False)
    with pytest.raises(api.ElephasError, match="A person decided otherwise"):
        api.promote(memory.root, "Prize Desk", by="agent", publish=False)
    with pytest.raises(api.ElephasError, match="A person decided otherwise"):
        api.undo(memory.root, rejection.decision_id, by="agent", publish=False)
    assert memory.names() == []
    api.undo(memory.root, rejection.decision_id, publish=False)
    assert memory.names() == ["Prize Desk"]


def test_promotion_needs_a_signal_that_counts(memory):
    memory.see(person("Ada Quill"), role="challenger")
    memory.settle()
    with pytest.raises(api.ElephasError, match="no supporting signal"):
        api.promote(memory.root, "Ada Quill", publish=False)


def test_promoting_a_fact_promotes_its_ends_and_rejecting_an_end_takes_it_away(memory):
    memory.see(link("Ada Quill", "knows", "Omar Vance", "low"))
    memory.settle()
    [fact] = [it for it in api.list_candidates(memory.root).items if it.fact]
    api.promote(memory.root, fact.id)
    assert len(memory.links()) == 1
    api.reject(memory.root, "Omar Vance", "made up")
    assert (memory.people(), memory.links()) == (["Ada Quill"], [])


def test_an_ambiguous_name_lists_the_choices(memory):
    memory.see(person("Maria Lopez", email="maria@north.example"), person("Maria Lopez", email="ml77@south.example"))
    memory.settle()
    with pytest.raises(api.AmbiguousError, match=r"(?s)maria@north.*|ml77@south") as refusal:
        api.reject(memory.root, "maria lopez", "x", publish=False)
    assert str(refusal.value).count("ent_") == 2


def test_a_second_writer_is_told_who_holds_the_lock_and_a_decision_waits_in_the_queue(memory):
    memory.see(SPAM)
    memory.run()
    with runner.writing(memory.root, "elephas.consolidate.deep") as run:
        refused = memory.cli("run")
        assert (refused.returncode, "elephas.consolidate.deep (process" in refused.stderr) == (1, True)
        assert api.promote(memory.root, "Prize Desk").queued
        assert api.status(memory.root).queued_decisions == 1
        runner.complete(run, registry.CONSOLIDATE)
    assert memory.people() == ["Prize Desk"]
    assert [it.state for it in api.list_decisions(memory.root).items] == ["standing"]


def test_a_queued_decision_that_a_person_has_since_contradicted_is_logged_as_refused(memory):
    memory.see(SPAM)
    memory.settle()
    with runner.writing(memory.root, "test"):
        api.promote(memory.root, "Prize Desk", by="agent")
        [waiting] = memory.root.queue.iterdir()
        aside = waiting.rename(memory.root.staging / "aside")
    api.reject(memory.root, "Prize Desk", "spam", publish=False)
    aside.rename(waiting)
    assert "refused" in memory.settle().notices[0]
    assert [it.state for it in api.list_decisions(memory.root).items] == ["refused", "standing"]


def test_promoting_a_fact_does_not_revive_a_rejected_person(memory):
    memory.see(link("Ada Quill", "knows", "Omar Vance", "low"))
    memory.settle()
    [fact] = [it for it in api.list_candidates(memory.root).items if it.fact]
    api.reject(memory.root, "Omar Vance", "made up", publish=False)
    with pytest.raises(api.ElephasError, match="Omar Vance was rejected"):
        api.promote(memory.root, fact.id, publish=False)
    assert memory.names() == []


def test_a_merge_that_was_undone_is_not_made_again_by_a_pass_or_an_agent(memory):
    memory.see(person("Ada Quill", email="ada@quill.example"), person("Ada Quill", phone="503-555-0123"))
    memory.settle()
    merge = api.merge(memory.root, "ada@quill.example", "503-555-0123", publish=False)
    memory.see(person("Ada Quill", email="ada@quill.example", phone="503-555-0123"))
    memory.settle()
    api.undo(memory.root, merge.decision_id, publish=False)
    memory.settle(api.Depth.DEEP)
    [pair] = api.reviews(memory.root).items
    assert memory.names() == ["Ada Quill", "Ada Quill"]
    with pytest.raises(api.ElephasError, match="A person decided otherwise"):
        api.merge(memory.root, pair.a.id, pair.b.id, by="agent", publish=False)
    api.merge(memory.root, pair.a.id, pair.b.id, publish=False)
    memory.settle(api.Depth.DEEP)
    assert memory.names() == ["Ada Quill"]


def test_a_rejection_does_not_take_down_the_node_that_its_record_is_later_joined_to(memory):
    memory.see(person("Ada Quill", email="ada@quill.example"), person("Ada Q", "low", phone="503-555-0123"))
    memory.see(person("Uma Rao", "low"), person("Ida Moss"))
    memory.settle()
    for name in ("Ada Q", "Uma Rao", "Ida Moss"):
        api.reject(memory.root, name, "junk", publish=False)
    memory.see(person("Ada Quill", email="ada@quill.example", phone="503-555-0123"), person("Uma Rao", handle="uma"))
    memory.settle(api.Depth.DEEP)
    with pytest.raises(api.ElephasError, match="A person decided otherwise"):
        api.merge(memory.root, "Ida Moss", "Ada Quill", by="agent", publish=False)
    api.merge(memory.root, "Ada Quill", "Ida Moss", publish=False)
    assert memory.names() == ["Ada Quill", "Uma Rao"]
