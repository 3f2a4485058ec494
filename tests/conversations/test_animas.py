import pytest
from memory import person

from elephas_dagster import api

PRIVATE = {"anima_id": "counsellor"}


def heard(memory, anima):
    found = api.recall(memory.root, "Where do I live?", anima_id=anima), api.inject(memory.root, anima)
    return "Dundee" in repr(found)


def graph_rows(memory):
    return str([memory.rows(f"MATCH (n:{table}) RETURN n.*") for table in ("Signal", "Candidate", "Lasting", "Place")])


def test_what_a_named_anima_hears_feeds_chronicle_only_while_it_is_listed(memory):
    memory.say("I live in Dundee.", **PRIVATE)
    for listed in ([], ["counsellor"], []):
        memory.configure(shared_animas=listed)
        memory.deep()
        assert ("Dundee" in graph_rows(memory)) == bool(listed)
        assert heard(memory, "counsellor") and not heard(memory, "shopper")


def test_a_named_anima_keeps_its_claims_and_asserts_nothing(memory):
    api.remember(memory.root, "I live in Perth", "home", publish=False)
    made = api.correct(memory.root, "home", "I live in Dundee", **PRIVATE)
    api.remember(memory.root, "I take methadone", "addiction", **PRIVATE)
    assert made.replaced == [] and heard(memory, "counsellor")
    assert not heard(memory, "shopper") and memory.claims() == ["I live in Perth"]
    assert "methadone" not in repr([api.query(memory.root, "owner"), api.pack(memory.root, "owner")])
    assert "addiction" not in graph_rows(memory) + memory.root.decisions.read_text()
    with pytest.raises(api.ElephasError, match="shared_animas"):
        api.assert_fact(memory.root, "owner", "lives_in", "Dundee", ["doc:x"], by="agent", **PRIVATE)
    memory.configure(shared_animas=["counsellor"])
    assert heard(memory, "shopper")


def test_an_anima_named_after_someone_erased_keeps_its_own_memory(memory):
    named = {"anima_id": "wilma-zorgblat"}
    memory.see(person("Wilma Zorgblat"))
    memory.say("I live in Dundee.", **named)
    memory.settle()
    api.remember(memory.root, "I like tea", "drink", publish=False, **named)
    api.erase(memory.root, "Wilma Zorgblat", confirm=True)
    assert heard(memory, named["anima_id"]) and memory.claims(**named) == ["I like tea"]
    api.forget(memory.root, "drink", "Wilma Zorgblat said so", **named)
    assert not [it for it in memory.root.home.rglob("*") if it.is_file() and b"zorgblat" in it.read_bytes().lower()]
