"""How nodes, facts, signals and decisions look in a terminal."""

from collections.abc import Iterable

from elephas_dagster.cli.common import day, minute, say, table
from elephas_dagster.lookup.views import DecisionView, FactView, InferenceView, NodeView, SignalView
from elephas_dagster.pipeline.deciding import Outcome


def _attributes(node: NodeView) -> dict[str, str]:
    return {name: minute(value) if name == "event_time" else str(value) for name, value in node.attributes.items()}


def details(node: NodeView) -> str:
    return ", ".join([*[found.value for found in node.identifiers[:3]], *list(_attributes(node).values())[:3]])


def show_node(node: NodeView) -> None:
    say(f"{node.name}  ({node.type}, {node.id})", f"  {node.status}, {node.confidence} confidence: {node.reason}")
    lines = [("also", ", ".join(node.aliases))] if node.aliases else []
    lines += [(found.type, found.value) for found in node.identifiers] + list(_attributes(node).items())
    table(["", ""], [(f"  {name}", value) for name, value in lines])


def show_facts(facts: Iterable[FactView], empty: str | None = None) -> None:
    rows = [(it.text, day(it.valid_from), day(it.valid_until), _standing(it), it.signals, it.id) for it in facts]
    table(["fact", "from", "until", "confidence", "signals", "id"], rows, empty)


def _standing(fact: FactView) -> str:
    return ", ".join([fact.confidence, *[fact.status] * (fact.status != "confirmed"), *["stale"] * fact.stale])


def _weight(signal: SignalView) -> str:
    return signal.confidence if signal.counts else "withdrawn" if signal.withdrawn_at else "not counted"


def show_signals(signals: Iterable[SignalView]) -> None:
    rows = [(minute(it.timestamp), it.skill, _weight(it), it.run_id, it.id, it.place) for it in signals]
    table(["seen", "skill", "confidence", "run", "signal", "file"], rows)


def show_inferences(inferences: Iterable[InferenceView]) -> None:
    table(
        ["inference", "confidence", "id", "description"],
        [(i.type, i.confidence, i.id, i.description) for i in inferences],
    )


def show_decisions(decisions: Iterable[DecisionView], empty: str | None = None) -> None:
    rows = [
        (minute(it.at), it.by, it.state, it.id, ": ".join(filter(None, (it.description, it.reason))))
        for it in decisions
    ]
    table(["decided", "by", "state", "id", "decision"], rows, empty)


def show_outcome(outcome: Outcome) -> None:
    say(*[f"Replaced: {text}" for text in outcome.replaced])
    undo = f"To take it back: elephas decisions undo {outcome.decision_id}"
    if not outcome.decision_id:
        say(*outcome.notices, f"{outcome.description}, so nothing changed.")
    elif outcome.queued:
        say(f"Queued, since a pass is running. It takes effect when that ends: {outcome.description}.", undo)
    else:
        say(*outcome.notices, f"{outcome.description}. {undo}")
