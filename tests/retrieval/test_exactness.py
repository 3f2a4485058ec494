"""A strong match has the question's numbers, and its roles the right way round."""

import pytest
from memory import link, person

from elephas_dagster import api
from elephas_dagster.language import claim_support, grammar


@pytest.mark.parametrize(
    ("claim", "same", "other"),
    [
        ("I take 2.5 mg of ramipril", "Do I take 2.5 mg of ramipril?", "Do I take 5 mg of ramipril?"),
        ("I take .5 mg of ramipril", "Do I take .5 mg of ramipril?", "Do I take 5 mg of ramipril?"),
        ("I take ½ tablet", "Do I take 1/2 tablet?", "Do I take 2 tablets?"),
        ("My freezer is at -18 degrees", "Is my freezer at −18 degrees?", "Is my freezer at 18 degrees?"),
        ("My pressure is 120/80", "Is my pressure 120/80?", "Is my pressure 80/120?"),
        ("I work from 9 to 5", "Do I work from 9 to 5?", "Do I work from 5 to 9?"),
        ("I have 2 cats and 3 dogs", "Do I have 3 dogs?", "Do I have 2 dogs?"),
        ("I have two cats and three dogs", "Do I have two cats?", "Do I have three cats?"),
        ("I take 10 mg of zinc and 20 mg of iron", "Do I take 20 mg of iron?", "Do I take 20 mg of zinc?"),
        ("I take 10 mg of zinc and 20 mg of iron", "Do I take 10 mg of zinc?", "Do I take 10 mg of iron?"),
        ("I take zinc 10 mg, iron 20 mg", "Do I take iron 20 mg?", "Do I take zinc 20 mg?"),
        ("I take 10 mg of zinc with 20 mg of iron", "Do I take 20 mg of iron?", "Do I take 20 mg of zinc?"),
        ("I take 10 mg of zinc and some iron", "Do I take 10 mg of zinc?", "Do I take 10 mg of iron?"),
        ("I run 5 km on Monday and 9 km on Friday", "Do I run 9 km on Friday?", "Do I run 9 km on Monday?"),
        ("I pay 5 for tea and 9 for cake", "Do I pay 5 for tea and 9 for cake?", "Do I pay 5 for cake and 9 for tea?"),
        ("I take 2 tablets of 500 mg aspirin", "Do I take 2 tablets of aspirin?", "Do I take 500 tablets?"),
        ("My rent is $1,200", "Is my rent $1200?", "Is my rent €1,200?"),
        ("I use Python 3.11", "Do I use Python 3.11?", "Do I use Python 11.3?"),
    ],
)
def test_a_number_keeps_its_dots_signs_and_order(claim, same, other):
    def objection(asked):
        return claim_support.objection(grammar.read(asked), claim, "topic", lambda *_: False)

    assert objection(same) is None and objection(other)


@pytest.mark.parametrize(
    ("elder", "predicate", "younger", "role"),
    [(0, "parent_of", 1, "parent"), (0, "mentors", 1, "mentor"), (1, "has_coach", 0, "coach")],
)
def test_a_role_belongs_to_the_end_that_the_predicate_gives_it_to(memory, elder, predicate, younger, role):
    line = ["Dan Reyes", "Ada Quill", "Cora Lund"]
    memory.see(*map(person, line), *[link(line[at + elder], predicate, line[at + younger]) for at in (0, 1)])
    memory.settle()
    for asked, meant in (
        (f"Who is Ada Quill's {role}?", "Dan Reyes"),
        (f"Who is the {role} of Ada Quill?", "Dan Reyes"),
    ):
        [answer] = memory.answers(asked)
        assert meant in answer
    assert memory.answers(f"Is Cora Lund Ada Quill's {role}?") == []
    assert api.recall(memory.root, f"Is Dan Reyes Ada Quill's {role}?").status == "strong_match"


def test_whose_parent_asks_for_the_child(memory):
    memory.see(
        person("Dan Reyes"),
        person("Ada Quill"),
        person("Cora Lund"),
        link("Dan Reyes", "parent_of", "Ada Quill"),
        link("Ada Quill", "parent_of", "Cora Lund"),
    )
    memory.settle()
    for asked in ("Whose parent is Ada Quill?", "Who is Ada Quill the parent of?"):
        [answer] = memory.answers(asked)
        assert "Cora Lund" in answer
