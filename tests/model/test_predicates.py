"""A relationship type from the settings can do what a built-in one does."""

from memory import link, person

from elephas_dagster import api


def test_its_own_name_gives_its_cues(memory):
    memory.configure(predicates={"mentor_of": {}})
    memory.see(person("Ada Quill"), person("Dan Reyes"), link("Dan Reyes", "mentor_of", "Ada Quill"))
    memory.settle()
    [answer] = memory.answers("Who is Ada's mentor?")
    assert answer.startswith("Dan Reyes mentor of Ada Quill") and memory.answers("Who is Dan's mentor?") == []


def test_it_can_state_its_ends_cues_verbs_and_spellings(memory):
    studies_at = {
        "subject": "Person",
        "object": "Organization",
        "cues": {"verbs": ["study"], "roles": ["school"]},
        "verbs": ["is enrolled at"],
        "inverse_spellings": ["has_student"],
        "past_spellings": ["studied_at"],
    }
    memory.configure(predicates={"studies_at": studies_at})
    memory.see(link("Elm College", "has_student", "Ada Quill"), link("Ada Quill", "studied_at", "Oak Academy"))
    memory.settle()
    assert (memory.names("person"), memory.names("organization")) == (["Ada Quill"], ["Elm College", "Oak Academy"])
    [answer] = memory.answers("What is Ada Quill's school?")
    assert answer.startswith("Ada Quill studies at Elm College")
    [draft] = api.propose(memory.root, "Ben is enrolled at Elm College.").drafts
    assert (draft.predicate, draft.object) == ("studies_at", "Elm College")


def test_it_can_share_a_stance(memory):
    memory.configure(predicates={"avoids": {"subject": "Person", "object": "Idea", "stance": "prefers"}})
    memory.see(link("Ada Quill", "prefers", "coffee"), at=9)
    memory.see(link("Ada Quill", "avoids", "coffee"))
    memory.settle()
    assert [fact.predicate for fact in api.current(memory.root).items] == ["avoids"]


def test_it_keeps_its_name_though_that_is_a_spelling_of_a_built_in_type(memory):
    memory.configure(predicates={"works_for": {}})
    memory.see(link("Ada Quill", "works_for", "Dan Reyes"))
    memory.settle()
    assert [fact.predicate for fact in api.current(memory.root).items] == ["works_for"]
