"""Commands that ask what is known, and why."""

from typing import Annotated, Any

import typer

from elephas_dagster import api
from elephas_dagster.browse.provenance import Trail
from elephas_dagster.browse.query import Answer
from elephas_dagster.browse.traversal import Neighbourhood, Step
from elephas_dagster.cli import display
from elephas_dagster.cli.common import (
    AsOf,
    KnownAt,
    Limit,
    Name,
    Offset,
    command,
    group,
    minute,
    more,
    say,
    table,
    within_limit,
)
from elephas_dagster.common.paths import Root

app = group("")
MOST_IN_FULL = 3


def _show_answer(answer: Answer | list[dict[str, Any]]) -> None:
    if isinstance(answer, list):
        table(list(answer[0]) if answer else [], [list(row.values()) for row in answer], "No rows.")
        return
    if len(answer.nodes) > MOST_IN_FULL:
        nodes = [hit.node for hit in answer.nodes]
        rows = [(it.name, it.type, it.status, it.id, display.details(it)) for it in nodes]
        table(["name", "type", "status", "id", "details"], rows)
    for hit in answer.nodes if len(answer.nodes) <= MOST_IN_FULL else ():
        display.show_node(hit.node)
        if hit.weave_acquaintances:
            known = [f"{it.name} ({it.context})" if it.context else it.name for it in hit.weave_acquaintances]
            say(f"  knows, in Weave: {', '.join(known)}")
        if hit.facts:
            say("")
            display.show_facts(hit.facts)
            if hit.facts_total > len(hit.facts):
                say(f"All {hit.facts_total} facts: elephas query {hit.node.id} --type relationship")
        say("")
    display.show_facts(answer.relationships)
    display.show_inferences(answer.inferences)
    more(len(answer.nodes or answer.relationships or answer.inferences), answer.total)
    if not answer.total:
        say("Nothing found.")


@command(app, _show_answer)
def query(
    root: Root,
    text: Annotated[
        str, typer.Argument(callback=within_limit, help="Part of a name or alias, or an id or identifier.")
    ] = "",
    type: Annotated[
        str | None, typer.Option(help="person, organization, place, event, idea, thing, relationship, inference...")
    ] = None,
    include_candidates: Annotated[
        bool, typer.Option("--include-candidates", help="Also what is not promoted.")
    ] = False,
    cypher: Annotated[str | None, typer.Option(help="One Cypher statement that only reads.")] = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Answer | list[dict[str, Any]]:
    """Search the memory, or run read-only Cypher.

    \b
    elephas query "Ada Quill"
    elephas query lives_in --type relationship --as-of 2025-07-01
    elephas query --cypher "MATCH (e:Entity) RETURN e.name LIMIT 5"
    """
    if cypher is None:
        return api.query(
            root,
            text,
            type,
            include_candidates=include_candidates,
            as_of=as_of,
            known_at=known_at,
            limit=limit,
            offset=offset,
        )
    if text or type or as_of or known_at or include_candidates:
        raise api.ElephasError("--cypher takes the place of a search, so give it no text or filter.")
    return api.cypher(root, cypher)


def _show_trail(trail: Trail) -> None:
    if trail.node:
        display.show_node(trail.node)
    if trail.fact:
        display.show_facts([trail.fact])
        say(f"{trail.fact.status}: {trail.fact.reason}")
    if trail.inference:
        say(trail.inference.description, "")
        table(["rests on", "id"], [(node.name, node.id) for node in trail.supporting_nodes])
    say("")
    display.show_signals(trail.signals)
    more(len(trail.signals), trail.signals_total)
    if not (trail.node or trail.fact or trail.inference):
        table(["", ""], trail.signals[0].payload.items())
    if trail.merges:
        say("")
        rows = [(it.name, it.merged_id, minute(it.merged_at), it.merged_by, it.reason) for it in trail.merges]
        table(["merged", "id", "when", "by", "because"], rows)
    if trail.decisions:
        say("")
        display.show_decisions(trail.decisions)
    if trail.facts:
        say("")
        display.show_facts(trail.facts)


@command(app, _show_trail)
def why(root: Root, target: Name, limit: Limit = 50) -> Trail:
    """Trace a node, fact or inference back to its signals.

    Example: elephas why ada@quill.example
    """
    return api.why(root, target, limit)


def _show_neighbourhood(found: Neighbourhood) -> None:
    leaving: dict[str, list[Step]] = {}
    for step in found.steps:
        leaving.setdefault(step.from_id, []).append(step)

    def branch(node: str, depth: int) -> None:
        for step in leaving.pop(node) if node in leaving and leaving[node][0].depth == depth else ():
            arrow = f"{step.predicate} ->" if step.outward else f"<- {step.predicate}"
            say(f"{'  ' * depth}{arrow} {step.name}  ({step.to_id})")
            branch(step.to_id, depth + 1)

    say(f"{found.start.name}  ({found.start.id})")
    branch(found.start.id, 1)
    if not found.complete:
        say("There is more. Use --limit, --depth or --relationship.")


@command(app, _show_neighbourhood)
def traverse(
    root: Root,
    start: Name,
    depth: Annotated[int, typer.Option(help="How many steps to take.")] = 2,
    relationship: Annotated[str | None, typer.Option(help="Follow only this type.")] = None,
    as_of: AsOf = None,
    limit: Limit = 200,
) -> Neighbourhood:
    """Follow the facts around a node.

    Example: elephas traverse "Ada Quill" --depth 2 --relationship knows
    """
    return api.traverse(root, start, depth, relationship, as_of=as_of, limit=limit)
