"""All that is known of one thing, and what each run learned. Both read the ledger, so a decision shows at once."""

from dataclasses import dataclass, field
from typing import Literal

from elephas_dagster.browse import provenance, selections
from elephas_dagster.browse.selections import Lesson
from elephas_dagster.errors import NotFoundError
from elephas_dagster.lookup import search as lookup
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import DecisionView, FactView, InferenceView, NodeView, Page, RunView, run_view
from elephas_dagster.model.decisions import Merge
from elephas_dagster.store import clusters, decisions, fact_queries, facts, inferences
from elephas_dagster.store.reader import Reader

Shelf = Literal["current", "past", "waiting"]
MOST_NEIGHBOURS, MOST_SPANS, MOST_OCCASIONS, MOST_NAMED = 12, 10, 60, 8


@dataclass(frozen=True)
class Neighbour:
    id: str
    name: str
    type: str
    predicate: str


@dataclass(frozen=True)
class Dossier:
    """`history` and `neighbours` are a selection. `ties` join neighbours to each other."""

    node: NodeView
    facts: Page[FactView]
    history: list[FactView]
    neighbours: list[Neighbour]
    ties: list[tuple[str, str]]
    inferences: list[InferenceView]
    merges: list[provenance.Merge]
    merging_decisions: dict[str, str]  # by the id that each absorbed
    decisions: list[DecisionView]
    open_reviews: int


@dataclass(frozen=True)
class Entry:
    """A run, with some of what it added."""

    run: RunView
    total: int = 0
    nodes: list[NodeView] = field(default_factory=list)
    facts: list[FactView] = field(default_factory=list)
    inferences: list[InferenceView] = field(default_factory=list)


def dossier(reader: Reader, target: str, shelf: Shelf = "current", limit: int = 20, offset: int = 0) -> Dossier:
    ledger, cluster = reader.ledger, lookup.find(reader, target, prefer=["confirmed"])
    changing = [name for name, kind in reader.config.registry.items() if kind.stance or kind.one_at_a_time]
    history = selections.turning_points(ledger, cluster.id, changing, MOST_SPANS)
    history += selections.occasions(ledger, cluster.id, MOST_OCCASIONS)
    near = dict(selections.neighbours(ledger, cluster.id, reader.now, MOST_NEIGHBOURS))
    decided = decisions.naming(ledger, [member.candidate for member in clusters.members(ledger, [cluster.id])])
    return Dossier(
        views.node_view(reader, cluster),
        _shelved(reader, cluster.id, shelf, limit, offset),
        views.fact_views(reader, history),
        [Neighbour(it.id, it.name, it.type, near[it.id]) for it in clusters.by_id(ledger, near).values()],
        selections.ties(ledger, near, reader.now),
        views.inference_views(inferences.about(ledger, [cluster.id])),
        provenance.merges(reader, cluster.id)[::-1],
        {it.other: it.id for it in decided if isinstance(it, Merge) and it.state == "standing"},
        views.decision_views(decided),
        clusters.count_open_reviews(ledger, [cluster.id]),
    )


def _shelved(reader: Reader, node: str, shelf: Shelf, limit: int, offset: int) -> Page[FactView]:
    if shelf == "past":
        rows, total = fact_queries.page(
            reader.ledger,
            fact_queries.FactFilter([node], false_at=reader.now),
            limit,
            offset,
            fact_queries.LATEST_FIRST,
        )
    elif shelf == "waiting":
        rows, total = fact_queries.page(
            reader.ledger, fact_queries.FactFilter([node], None, ["pending", "conflict"]), limit, offset
        )
    else:
        rows, total = fact_queries.page(
            reader.ledger, fact_queries.FactFilter([node], true_at=reader.now), limit, offset
        )
    return Page(views.fact_views(reader, rows), total)


def diary(reader: Reader, limit: int = 10, offset: int = 0) -> Page[Entry]:
    """List the passes, the newest first, each with a few of its new nodes and inferences."""

    def few(run: RunView, lesson: Lesson, counter: str, most: int) -> list[str]:
        return selections.added(reader.ledger, lesson, run.started_at, min(most, run.counters.get(counter, 0)))

    passes, total = selections.passes(reader.ledger, limit, offset)
    entries = [
        Entry(
            run,
            nodes=views.node_views(reader, few(run, "nodes", "candidates_promoted", MOST_NAMED)),
            inferences=_inferences(reader, few(run, "inferences", "inferences_generated", 3)),
        )
        for run in map(run_view, passes)
    ]
    return Page(entries, total)


def learned(reader: Reader, run_id: str, lesson: Lesson = "nodes", limit: int = 50, offset: int = 0) -> Entry:
    """List what one run added of one kind that still stands. For `merges`, the nodes that took records in."""
    if not (row := selections.run_by_id(reader.ledger, run_id)):
        raise NotFoundError(f"There is no run {run_id}. `elephas journal` shows them.")
    run, (ids, total) = run_view(row), selections.all_added(reader.ledger, lesson, row.started_at, limit, offset)
    if lesson == "facts":
        return Entry(run, total, facts=views.fact_views(reader, list(facts.by_id(reader.ledger, ids).values())))
    if lesson == "inferences":
        return Entry(run, total, inferences=_inferences(reader, ids))
    return Entry(run, total, nodes=views.node_views(reader, ids))


def _inferences(reader: Reader, ids: list[str]) -> list[InferenceView]:
    return views.inference_views(row for key in ids for row in inferences.by_id(reader.ledger, key))
