"""Past decisions."""

from functools import partial

from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import history
from elephas_dagster.model.ontology import Actor
from elephas_dagster.pipeline.deciding import Outcome, decide
from elephas_dagster.pipeline.reading import on_root_and_queue

list_decisions = on_root_and_queue(history.list_decisions)
find_decision = on_root_and_queue(history.find_decision)


def undo(
    root: Root, decision_id: str, *, by: Actor = "person", publish: bool = True, anima_id: str | None = None
) -> Outcome:
    """Take a decision back, as if it had not been made."""
    plan = partial(history.undo, decision_id=decision_id)
    return decide(root, "elephas.decisions.undo", plan, by, publish, anima_id)
