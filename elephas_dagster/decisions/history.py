"""Lists past decisions, and takes one back. An agent sees none that concerns another anima's private claims."""

from collections.abc import Sequence

from elephas_dagster.errors import NotFoundError
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import DecisionView, Page
from elephas_dagster.model.decisions import Assertion, Decision, Undo
from elephas_dagster.model.ontology import Actor
from elephas_dagster.store import decisions
from elephas_dagster.store.reader import Reader


def undo(reader: Reader, decision_id: str) -> Undo:
    if not (old := decisions.by_id(reader.ledger, decision_id)) or old.id in _hidden(reader):
        raise NotFoundError(f"There is no decision {decision_id}. `elephas decisions list` shows them.")
    return Undo(**reader.signature(), target=old.id, description=f"Undid: {old.description}")


def list_decisions(
    reader: Reader,
    queued: Sequence[Decision],
    limit: int = 50,
    offset: int = 0,
    *,
    by: Actor = "person",
    anima_id: str | None = None,
) -> Page[DecisionView]:
    """List the decisions, the newest first, beginning with any that wait in the queue."""
    reader = reader.asked_by(anima_id, by)
    hidden = _hidden(reader)
    waiting = views.decision_views([it for it in reversed(queued) if _may_see(reader, it)], queued=True)
    made = views.decision_views(decisions.recent(reader.ledger, limit, max(0, offset - len(waiting)), hidden))
    return Page((waiting[offset:] + made)[:limit], len(waiting) + reader.ledger.count("decisions") - len(hidden))


def find_decision(reader: Reader, queued: Sequence[Decision], decision_id: str) -> DecisionView | None:
    if waiting := [decision for decision in queued if decision.id == decision_id]:
        return views.decision_views(waiting, queued=True)[0]
    made = decisions.by_id(reader.ledger, decision_id)
    return views.decision_views([made])[0] if made else None


def _hidden(reader: Reader) -> set[str]:
    private = decisions.private(reader.ledger) if reader.actor == "agent" else {}
    return {key for key, anima in private.items() if not reader.may_know(anima)}


def _may_see(reader: Reader, queued: Decision) -> bool:
    claim = queued.statement.claim if isinstance(queued, Assertion) and queued.statement else None
    return reader.actor != "agent" or not claim or reader.may_know(claim.anima)
