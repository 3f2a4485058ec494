"""The queues as a reviewer meets them: without what is already decided, even if that has yet to take effect."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Generic, TypeVar

from elephas_dagster.facts.promotions import Waiting, list_candidates
from elephas_dagster.identity.merges import Pair, reviews
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import DecisionView, FactView, Page
from elephas_dagster.model.decisions import Decision, Distinct, Merge, Promotion, Rejection, Ruling, Undo
from elephas_dagster.model.predicates import UNKNOWN_PREDICATE
from elephas_dagster.store import clusters, decisions, fact_queries, listings
from elephas_dagster.store.reader import Reader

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


def desk(reader: Reader, queued: Sequence[Decision]) -> Desk:
    waiting = listings.count_waiting(reader.ledger)
    return Desk(
        clusters.count_open_reviews(reader.ledger, None),
        waiting["nodes"] + waiting["facts"],
        waiting["conflicts"],
        views.decision_views(queued, queued=True),
        reader.config.timezone,
    )


def matches_to_review(
    reader: Reader, queued: Sequence[Decision], about: str | None = None, limit: int = 10, offset: int = 0
) -> Queue[Pair]:
    decided = [it for it in _under_way(reader, queued) if isinstance(it, Merge | Distinct)]
    pairs = {frozenset(clusters.of_candidates(reader.ledger, it.subjects + it.others).values()) for it in decided}
    found = reviews(reader, about, limit + len(pairs), offset)
    return _without(found, lambda it: {it.a.id, it.b.id} in pairs, limit, offset)


def candidates_to_review(
    reader: Reader, queued: Sequence[Decision], limit: int = 10, offset: int = 0
) -> Queue[Waiting]:
    targets = {it.target for it in _under_way(reader, queued) if isinstance(it, Ruling)}
    found = list_candidates(reader, "pending", None, limit + len(targets), offset)
    return _without(found, lambda it: it.id in targets, limit, offset)


def conflicts_to_review(
    reader: Reader, queued: Sequence[Decision], limit: int = 10, offset: int = 0
) -> Queue[list[FactView]]:
    """List the facts in conflict, each followed by its rivals."""
    kinds = {it.target: type(it) for it in _under_way(reader, queued)}
    found = list_candidates(reader, "conflict", None, limit + MOST_RIVALS * len(kinds), offset)
    groups = [[it.fact, *_rivals(reader, it.fact)] for it in found.items if it.fact]

    def settled(group: list[FactView]) -> bool:
        return kinds.get(group[0].id) is Rejection or any(kinds.get(it.id) is Promotion for it in group)

    left = _without(Page(groups, found.total), settled, limit, offset)
    # Each rival is in the queue too, but the question is asked once.
    firsts = {frozenset(it.id for it in group): place for place, group in reversed(left.items.items())}
    return replace(left, items={place: left.items[place] for place in sorted(firsts.values())})


def _rivals(reader: Reader, fact: FactView) -> list[FactView]:
    registry, statuses = reader.config.registry, ["conflict", "confirmed"]
    stance = registry.get(fact.predicate, UNKNOWN_PREDICATE).stance
    predicates = [name for name, kind in registry.items() if kind.stance == stance] if stance else [fact.predicate]
    wanted = fact_queries.FactFilter([fact.subject_id], predicates, statuses, fact.valid_from, as_subject=True)
    rows = [
        it
        for it in fact_queries.some(reader.ledger, wanted)
        if it.id != fact.id and (not stance or it.object == fact.object_id)
    ]
    return views.fact_views(reader, rows[: MOST_RIVALS - 1])


def _under_way(reader: Reader, queued: Sequence[Decision]) -> list[Decision]:
    """List the decisions that are queued, or entered by a run that has not ended, and not taken back."""
    found = [*queued, *decisions.unlogged(reader.ledger)]
    undone = {it.target for it in found if isinstance(it, Undo)}
    return [it for it in found if it.id not in undone and it.state == "standing"]


def _without(found: Page[T], is_decided: Callable[[T], bool], limit: int, offset: int) -> Queue[T]:
    left = [(place, it) for place, it in enumerate(found.items, offset) if not is_decided(it)]
    return Queue(dict(left[:limit]), found.total, len(found.items) - len(left))
