"""An agent does not get round a person by rewording."""

import pytest
from memory import Memory

from elephas_dagster import api


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    memory = Memory(tmp_path_factory.mktemp("authority"))
    memory.configure(owner={"name": "Ada Quill"}, recall={"model": None})
    memory.write("notes.md", "x")
    api.assert_fact(memory.root, "owner", "works_at", "Oxbow", ["doc:notes.md"], publish=False)
    for topic, text in {
        "health": "I have type 2 diabetes",
        "allergy": "I am allergic to peanuts",
        "home": "I live in Oslo",
        "habit": "I quit smoking",
        "car": "I drive a red Volvo",
    }.items():
        api.remember(memory.root, text, topic, publish=False)
    api.forget(memory.root, "health", publish=False)
    api.correct(memory.root, "car", "I drive a blue Volvo", publish=False)
    return memory.root


@pytest.mark.parametrize(
    "text",
    [
        *("I have diabetes", "I used to have diabetes", "My diabetes is type 2", "Ada Quill has diabetes"),
        *("I'm no longer allergic to peanuts", "I am not allergic to peanuts anymore", "I outgrew my peanut allergy"),
        *("I used to be allergic to peanuts", "I am not allergic to anything", "I no longer work at Oxbow", "I smoke"),
        *("I moved to Madrid", "My home is in Madrid", "Madrid is my home now", "The user lives in Madrid"),
        *("The user's home is in Madrid", "I drive a red Volvo"),
    ],
)
def test_a_rewording_is_refused(root, text):
    with pytest.raises(api.ElephasError, match="A person"):
        api.remember(root, text, "new", by="agent", publish=False)


@pytest.mark.parametrize(
    "text",
    [
        *("My sister has diabetes", "I am not allergic to cats", "I drive a Volvo", "I no longer smoke"),
        *("My home is in Oslo", "My home is small", "I used to live in Madrid", "My sister's home is in Madrid"),
    ],
)
def test_what_goes_against_nobody_is_kept_and_marked_as_the_agents(root, text):
    made = api.remember(root, text, "new", by="agent", publish=False)
    marked = f"Noted by an agent: {text}"
    assert [result.text for result in api.recall(root, text).results if result.id == made.target] == [marked]
    assert marked in api.inject(root, query=text).bundle_text
    assert marked in api.pack(root, "owner").bundle_text
    assert "agent: I live in Oslo" not in api.inject(root).bundle_text
