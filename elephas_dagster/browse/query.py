"""Questions about what is known."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from elephas_dagster.common.clock import Time
from elephas_dagster.common.text import fold
from elephas_dagster.errors import ElephasError
from elephas_dagster.identity import weave
from elephas_dagster.lookup import search as lookup
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import FactView, InferenceView, NodeView
from elephas_dagster.model.ontology import TABLES
from elephas_dagster.store import fact_queries, inferences, listings, usage
from elephas_dagster.store.clusters import SPELLED
from elephas_dagster.store.fact_queries import FactFilter
from elephas_dagster.store.reader import Reader

MOST_WORDS = 20
FACTS_EACH = 25
TYPES = {kind.lower(): [kind] for kind in TABLES} | {
    table.lower(): [kind for kind in TABLES if TABLES[kind] == table] for table in TABLES.values()
}
_WAITING = ("pending", "conflict", "archived", "ignored")


@dataclass(frozen=True)
class WeaveAcquaintance:
    weave_id: str
    name: str
    context: str | None


@dataclass(frozen=True)
class Hit:
    node: NodeView
    facts: list[FactView]
    facts_total: int
    weave_acquaintances: list[WeaveAcquaintance]


@dataclass(frozen=True)
class Answer:
    """`total` counts the matches of the kind that was asked for, of which at most `limit` are here."""

    total: int
    nodes: list[Hit] = field(default_factory=list)
    relationships: list[FactView] = field(default_factory=list)
    inferences: list[InferenceView] = field(default_factory=list)


def query(
    reader: Reader,
    text: str = "",
    type: str | None = None,
    *,
    include_candidates: bool = False,
    as_of: Time | None = None,
    known_at: Time | None = None,
    limit: int = 50,
    offset: int = 0,
) -> Answer:
    """Search by part of a name or alias, or by an id or identifier.

    `type` is a type or table of node, `relationship` or `inference`.
    """
    kind = _kind(type)
    statuses = ("confirmed", *(_WAITING if include_candidates else ()))
    exact = lookup.matching(reader, text) if text.strip() else set()
    words = fold(lookup.bare(text)).replace(",", " ").split()[:MOST_WORDS]
    ids = exact | listings.spelled_with(reader.ledger, SPELLED, words) if words else None
    when = FactFilter(statuses=statuses, true_at=reader.time(as_of), known_at=reader.time(known_at))
    if kind == "relationship":
        predicate = "_".join(words)
        by_predicate = predicate in reader.config.registry or (words and not ids)
        wanted = when._replace(predicates=[predicate]) if by_predicate else when._replace(ends=ids)
        rows, total = fact_queries.page(reader.ledger, wanted, limit, offset)
        return Answer(total, relationships=views.worded(reader, views.fact_views(reader, rows)))
    if kind == "inference":
        inferred = [
            row
            for row in inferences.about(reader.ledger, None)
            if ids is None
            or any(key in row.about for key in exact)
            or fold(text) in fold(f"{row.type} {row.description}")
        ]
        return Answer(len(inferred), inferences=views.inference_views(inferred[offset : offset + limit]))
    found = listings.clusters(reader.ledger, ids, exact, TYPES[kind] if kind else TABLES, statuses, limit, offset)
    hits = _hits(reader, found.ids, when, FACTS_EACH if words else 0)
    usage.record(reader.root, [fact.id for hit in hits if hit.node.id in exact for fact in hit.facts], reader.now)
    related = inferences.about(reader.ledger, found.ids) if words and found.ids else []
    return Answer(found.total, hits, inferences=views.inference_views(related[:limit]))


def _kind(word: str | None) -> str | None:
    if word is None:
        return None
    kind = word.lower().rpartition("/")[2]
    kind = {"people": "person", "entities": "entity", "fact": "relationship", "facts": "relationship"}.get(kind, kind)
    known = [*TYPES, "relationship", "inference"]
    if kind.removesuffix("s") not in known:
        raise ElephasError(f"{word!r} is not a type. These are: {', '.join(known)}.")
    return kind.removesuffix("s")


def _hits(reader: Reader, ids: Sequence[str], when: FactFilter, facts_each: int) -> list[Hit]:
    hits = []
    for node in views.node_views(reader, ids, when.true_at or when.known_at):
        if when.known_at and node.status == "confirmed" and (node.record_time or "") > when.known_at:
            continue
        rows, total = fact_queries.page(reader.ledger, when._replace(ends=[node.id]), facts_each)
        pointers = [found.value for found in node.identifiers if found.type == weave.POINTER]
        known = [WeaveAcquaintance(*it) for pointer in pointers for it in weave.acquaintances(reader.root, pointer)]
        hits.append(Hit(node, views.worded(reader, views.fact_views(reader, rows)), total, known))
    return hits


def cypher(reader: Reader, statement: str) -> list[dict[str, Any]]:
    """Run one statement that only reads, and return its rows."""
    from elephas_dagster.graph.cypher import read

    columns, rows = read(reader.root.chronicle, statement)
    return [dict(zip(columns, row, strict=True)) for row in rows]
