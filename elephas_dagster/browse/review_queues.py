"""The queues as a reviewer meets them: without what is already decided, even if that has yet to take effect."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import queue
from elephas_dagster.facts.promotions import Waiting, list_candidates
from elephas_dagster.identity.merges import Pair, reviews
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import DecisionView, FactView, Page
from elephas_dagster.model.ontology import STANCES
from elephas_dagster.model.rows import Decision
from elephas_dagster.pipeline.access import Reader, reading
from elephas_dagster.store import clusters, decisions, listings

T = TypeVar("T")
MOST_RIVALS = 9


@dataclass(frozen=True)
class Desk:
    """What waits for a person, and which decisions wait for a pass."""

    matches: int
    candidates: int
    conflicts: int
    queued: list[DecisionView]
    timezone: str


@dataclass(frozen=True)
class Queue(Generic[T]):
    """`items` are keyed by their offsets. `total` also counts the `decided`, which are left out."""

    items: dict[int, T]
    total: int
    decided: int


def desk(root: Root) -> Desk:
    with reading(root) as reader:
        waiting = listings.count_waiting(reader.ledger)
        return Desk(
            clusters.count_open_reviews(reader.ledger, None),
            waiting["nodes"] + waiting["facts"],
            waiting["conflicts"],
            views.decision_views(queue.waiting(root), queued=True),
            reader.config.timezone,
        )


def find_decision(root: Root, decision_id: str) -> DecisionView | None:
    # The queue is read first, since a decision leaves it only once the ledger has it.
    if queued := [decision for decision in queue.waiting(root) if decision.id == decision_id]:
        return views.decision_views(queued, queued=True)[0]
    with reading(root) as reader:
        return next(iter(views.decision_views(filter(None, [decisions.by_id(reader.ledger, decision_id)]))), None)


def matches_to_review(root: Root, about: str | None = None, limit: int = 10, offset: int = 0) -> Queue[Pair]:
    decided = [it for it in _under_way(root) if it.kind in ("merge", "distinct")]
    with reading(root) as reader:
        pairs = {frozenset(clusters.of_candidates(reader.ledger, it.subjects + it.others).values()) for it in decided}
    found = reviews(root, about, limit + len(pairs), offset)
    return _without(found, lambda it: {it.a.id, it.b.id} in pairs, limit, offset)


def candidates_to_review(root: Root, limit: int = 10, offset: int = 0) -> Queue[Waiting]:
    targets = {it.target for it in _under_way(root) if it.kind in ("promote", "reject")}
    found = list_candidates(root, "pending", None, limit + len(targets), offset)
    return _without(found, lambda it: it.id in targets, limit, offset)


def conflicts_to_review(root: Root, limit: int = 10, offset: int = 0) -> Queue[list[FactView]]:
    """Each is a fact in conflict, followed by its rivals."""
    kinds = {it.target: it.kind for it in _under_way(root)}
    found = list_candidates(root, "conflict", None, limit + MOST_RIVALS * len(kinds), offset)
    with reading(root) as reader:
        groups = [[it.fact, *_rivals(reader, it.fact)] for it in found.items if it.fact]

    def settled(group: list[FactView]) -> bool:
        return kinds.get(group[0].id) == "reject" or any(kinds.get(it.id) == "promote" for it in group)

    left = _without(Page(groups, found.total), settled, limit, offset)
    # Each rival is in the queue too, but the question is asked once.
    firsts = {frozenset(it.id for it in group): place for place, group in reversed(left.items.items())}
    return replace(left, items={place: left.items[place] for place in sorted(firsts.values())})


def _rivals(reader: Reader, fact: FactView) -> list[FactView]:
    stance = fact.predicate in STANCES
    predicates, statuses = STANCES if stance else [fact.predicate], ["conflict", "confirmed"]
    wanted = listings.FactFilter([fact.subject_id], predicates, statuses, fact.valid_from, as_subject=True)
    rows = [
        it
        for it in listings.facts(reader.ledger, wanted)[0]
        if it.id != fact.id and (not stance or it.object == fact.object_id)
    ]
    return views.fact_views(reader, rows[: MOST_RIVALS - 1])


def _under_way(root: Root) -> list[Decision]:
    """Those that are queued, or entered by a run that has not ended, and not taken back."""
    found = queue.waiting(root)
    with reading(root) as reader:
        found += decisions.unlogged(reader.ledger)
    undone = {it.target for it in found if it.kind == "undo"}
    return [it for it in found if it.id not in undone and it.state == "standing"]


def _without(found: Page[T], is_decided: Callable[[T], bool], limit: int, offset: int) -> Queue[T]:
    left = [(place, it) for place, it in enumerate(found.items, offset) if not is_decided(it)]
    return Queue(dict(left[:limit]), found.total, len(found.items) - len(left))
