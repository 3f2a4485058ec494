"""Walks from a node along the facts that hold at a time."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from elephas_dagster.common import limits
from elephas_dagster.common.clock import Time
from elephas_dagster.lookup import search, views
from elephas_dagster.lookup.views import NodeView
from elephas_dagster.model.ontology import TABLES
from elephas_dagster.store import clusters, fact_queries
from elephas_dagster.store.fact_queries import FactFilter
from elephas_dagster.store.ledger import Ledger
from elephas_dagster.store.reader import Reader


@dataclass(frozen=True)
class Step:
    depth: int
    fact_id: str
    predicate: str
    outward: bool
    from_id: str
    to_id: str
    name: str
    table: str


@dataclass(frozen=True)
class Neighbourhood:
    start: NodeView
    steps: list[Step]
    complete: bool


def traverse(
    reader: Reader,
    start: str,
    depth: int = 2,
    relationship: str | None = None,
    *,
    as_of: Time | None = None,
    limit: int = 200,
) -> Neighbourhood:
    """Follow the facts that hold from a node, in either direction and breadth first, with one step for each fact."""
    limits.DEPTH.check(depth)
    cluster = search.find(reader, start, prefer=["confirmed"])
    asserted = views.fact_views(reader, fact_queries.some(reader.ledger, FactFilter(asserted=True, claims=False)))
    stale = [fact.id for fact in asserted if fact.stale]
    wanted = FactFilter(predicates=[relationship] if relationship else None, true_at=reader.time(as_of) or reader.now)
    steps, seen, frontier = list[Step](), {cluster.id}, {cluster.id}
    for level in range(1, depth + 1):
        unwalked = wanted._replace(without=[*stale, *[step.fact_id for step in steps]])
        found = _steps(reader.ledger, unwalked, frontier, level, limit + 1 - len(steps))
        steps += sorted(found, key=lambda step: (step.predicate, step.name, step.fact_id))
        frontier = {step.to_id for step in steps} - seen
        seen |= frontier
        if len(steps) > limit:
            break
    return Neighbourhood(views.node_view(reader, cluster), steps[:limit], len(steps) <= limit)


def _steps(ledger: Ledger, wanted: FactFilter, frontier: Collection[str], level: int, most: int) -> Iterator[Step]:
    facts, parameters = fact_queries.select(wanted._replace(ends=frontier))
    sql = f"SELECT id, predicate, subject, object FROM ({facts}) WHERE +object IS NOT NULL LIMIT ?"
    edges = ledger.execute(sql, *parameters, most).fetchall()
    nodes = clusters.by_id(ledger, {end for edge in edges for end in edge[2:]})
    for fact, predicate, subject, target in edges:
        outward = subject in frontier
        origin, reached = (subject, nodes[target]) if outward else (target, nodes[subject])
        yield Step(level, fact, predicate, outward, origin, reached.id, reached.name, TABLES[reached.type])
