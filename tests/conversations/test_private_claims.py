"""What an anima keeps to itself leaves no trace that another can see or undo."""

import pytest

from elephas_dagster import api


def test_another_anima_can_neither_list_nor_undo_a_private_claim(memory):
    told = api.remember(memory.root, "I keep bees", "hobby", by="agent", anima_id="aria")
    assert api.list_decisions(memory.root, by="agent", anima_id="bob").total == 0
    with pytest.raises(api.NotFoundError):
        api.undo(memory.root, told.decision_id, by="agent", anima_id="bob")
    assert [it.id for it in api.list_decisions(memory.root, by="agent", anima_id="aria").items] == [told.decision_id]
    assert api.list_decisions(memory.root).total == 1
    api.undo(memory.root, told.decision_id, by="agent", anima_id="aria")
    assert api.list_decisions(memory.root, by="agent", anima_id="bob").items == []


def test_a_private_claim_is_not_in_the_graph_even_as_a_token(memory):
    api.remember(memory.root, "I keep bees", "hobby", anima_id="aria")
    for pattern in ("(n:Fact)", "(n:Signal)", "(n:Lasting {kind: 'decision'})"):
        assert api.cypher(memory.root, f"MATCH {pattern} RETURN n.id") == []
    assert api.current(memory.root).total == 0
    memory.root.ledger.unlink()
    assert [it.text for it in api.list_claims(memory.root, anima_id="aria").items] == ["I keep bees"]
