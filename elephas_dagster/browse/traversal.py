"""Walks the published graph."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from elephas_dagster.graph import schema


class Step(NamedTuple):
    depth: int
    fact: str
    predicate: str
    outward: bool  # whether `origin` is the fact's subject
    origin: str
    reached: str
    name: str
    table: str


def walk(
    path: Path, start: str, table: str, depth: int, predicate: str | None, at: str, most: int, without: Collection[str]
) -> list[Step]:
    """Breadth first along the facts that hold at a time, with one step for each fact."""
    steps: dict[str, Step] = {}
    seen, frontier = {start}, {table: [start]}
    with schema.opened(path, memory=1 << 30) as chronicle:
        for level in range(1, depth + 1):
            found = [
                Step(level, *row)
                for label, ids in frontier.items()
                for row in _neighbours(chronicle, label, ids, predicate, at, most + len(steps))
            ]
            frontier = {}
            for step in sorted(found, key=lambda step: (step.predicate, step.name, step.fact)):
                if step.fact not in steps and step.fact not in without and len(steps) < most:
                    steps[step.fact] = step
                    if step.reached not in seen:
                        seen.add(step.reached)
                        frontier.setdefault(step.table, []).append(step.reached)
            if len(steps) >= most:
                break
    return list(steps.values())


def _neighbours(
    chronicle: schema.Graph, table: str, ids: Collection[str], predicate: str | None, at: str, most: int
) -> list[list[Any]]:
    rows = []
    for outward, pattern in ((True, "-[r:Relates]->"), (False, "<-[r:Relates]-")):
        rows += chronicle.rows(
            f"""MATCH (a:{table}){pattern}(b:{":".join(schema.KNOWLEDGE)}) WHERE a.id IN $ids
                AND (decode($predicate) = '*' OR r.relationship_type = decode($predicate))
                AND coalesce(r.valid_from, '') <= decode($at) AND decode($at) < coalesce(r.valid_until, '~')
                RETURN r.id, r.relationship_type, {outward}, a.id, b.id, b.name, label(b) LIMIT {most:d}""",
            ids=list(ids),
            predicate=predicate or "*",
            at=at,
        )
    return rows
