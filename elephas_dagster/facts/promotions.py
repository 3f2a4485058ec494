"""The queue of what is not yet a fact, and decisions on it."""

import json
from dataclasses import dataclass
from typing import Literal

from elephas_dagster.common import clock
from elephas_dagster.errors import ElephasError
from elephas_dagster.lookup import search as lookup
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import FactView, NodeView, Page
from elephas_dagster.model.confidence import decode_tally
from elephas_dagster.model.decisions import Decision, Promotion, Rejection, Ruling
from elephas_dagster.model.ontology import TIER_NUMBERS, Status
from elephas_dagster.store import clusters, decisions, facts, listings, signals
from elephas_dagster.store.reader import Reader, Unchanged

Tier = Literal["high", "med", "low"]
Queue = Literal["pending", "conflict", "archived", "rejected", "ignored"]
SIGNALS_NOTED = 20
_NOT_PROMOTED: tuple[Status, ...] = ("pending", "archived", "rejected", "ignored")


@dataclass(frozen=True)
class Waiting:
    """A node or a fact. Its age counts from its first evidence, or for a fact from its last."""

    id: str
    text: str
    type: str
    status: str
    confidence: str
    age_hours: float
    reason: str
    node: NodeView | None = None
    fact: FactView | None = None


def list_candidates(
    reader: Reader, status: Queue | None = None, tier: Tier | None = None, limit: int = 100, offset: int = 0
) -> Page[Waiting]:
    """List candidates by tier, and then the longest waiting. By default, all that is pending or in conflict."""
    statuses = [status] if status else ["pending", "conflict"]
    ids, total = listings.waiting(reader.ledger, statuses, TIER_NUMBERS.get(tier or ""), limit, offset)

    def hours(since: str | None) -> float:
        return round(max(0, 24 * clock.days_between(since or reader.now, reader.now)), 1)

    found = {
        it.id: Waiting(it.id, it.name, it.type, it.status, it.confidence, hours(it.first_seen), it.reason, node=it)
        for it in views.node_views(reader, ids)
    } | {
        it.id: Waiting(it.id, it.text, "fact", it.status, it.confidence, hours(it.last_seen), it.reason, fact=it)
        for it in views.fact_views(reader, list(facts.by_id(reader.ledger, ids).values()))
    }
    return Page([found[key] for key in ids], total)


def rule(reader: Reader, kind: type[Ruling], target: str, reason: str) -> Decision | Unchanged:
    """Promote or reject a candidate or a fact. A fact is promoted with its ends."""
    if kind is Rejection and not reason.strip():
        raise ElephasError("A rejection needs a reason.")
    ledger, verb = reader.ledger, "Promoted" if kind is Promotion else "Rejected"
    if fact := facts.holding_evidence_of(ledger, target):
        subjects = json.loads(fact.evidence)
        if kind is Promotion:
            statuses = facts.statuses(ledger, [fact.subject, fact.object or ""])
            for end in clusters.by_id(ledger, [key for key in statuses if statuses[key] != "confirmed"]).values():
                lookup.refuse_rejected(reader, end)
                subjects.append(end.anchor)
        text = views.fact_views(reader, [fact])[0].text
        return kind(**reader.signature(reason), target=fact.id, description=f"{verb} {text}", subjects=subjects)
    cluster = lookup.find(reader, target, prefer=_NOT_PROMOTED if kind is Promotion else ())
    if kind is Promotion and not decode_tally(cluster.evidence).signals:
        raise ElephasError(f"{cluster.name} has no supporting signal that counts, so it cannot be promoted.")
    for last in [it for it in decisions.naming(ledger, [cluster.anchor]) if it.state == "standing"][:1]:
        if (type(last), last.actor, last.target) == (kind, reader.actor, cluster.id):
            return Unchanged(cluster.id, f"{cluster.name} was already {verb.lower()}")
    evidence = signals.ids_supporting(ledger, [cluster.anchor])[:SIGNALS_NOTED]
    text = f"{verb} {cluster.name}"
    return kind(
        **reader.signature(reason), target=cluster.id, description=text, subjects=[cluster.anchor], signals=evidence
    )
