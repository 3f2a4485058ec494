"""The queue of what is not yet a fact, and decisions on it."""

import json
from dataclasses import dataclass
from typing import Literal

from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import queue
from elephas_dagster.errors import ElephasError, NotFoundError
from elephas_dagster.lookup import search as lookup
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import DecisionView, FactView, NodeView, Page
from elephas_dagster.model.confidence import decode_tally
from elephas_dagster.model.ontology import TIER_NUMBERS, Actor, Status
from elephas_dagster.model.rows import Decision
from elephas_dagster.pipeline.access import Outcome, Reader, Unchanged, decide, reading
from elephas_dagster.store import clusters, decisions, facts, listings, signals

Tier = Literal["high", "med", "low"]
Queue = Literal["pending", "conflict", "archived", "rejected", "ignored"]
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
    root: Root, status: Queue | None = None, tier: Tier | None = None, limit: int = 100, offset: int = 0
) -> Page[Waiting]:
    """By tier, and then the longest waiting. By default, all that is pending or in conflict."""
    with reading(root) as reader:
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


def promote(root: Root, target: str, reason: str = "", *, by: Actor = "person", publish: bool = True) -> Outcome:
    """Make a candidate a node, or a pending or conflicting fact a fact, with its ends."""
    return decide(
        root, "elephas.candidates.promote", lambda r: _ruling(r, "promote", target, reason, by), publish=publish
    )


def reject(root: Root, target: str, reason: str, *, by: Actor = "person", publish: bool = True) -> Outcome:
    """Keep a candidate or a fact out of Chronicle, whatever evidence follows."""
    if not reason.strip():
        raise ElephasError("A rejection needs a reason.")
    return decide(
        root, "elephas.candidates.reject", lambda r: _ruling(r, "reject", target, reason, by), publish=publish
    )


def _ruling(
    reader: Reader, kind: Literal["promote", "reject"], target: str, reason: str, by: Actor
) -> Decision | Unchanged:
    ledger, verb = reader.ledger, "Promoted" if kind == "promote" else "Rejected"
    if fact := facts.holding_evidence_of(ledger, target):
        subjects = json.loads(fact.evidence)
        if kind == "promote":
            statuses = facts.statuses(ledger, [fact.subject, fact.object or ""])
            for end in clusters.by_id(ledger, [key for key in statuses if statuses[key] != "confirmed"]).values():
                lookup.refuse_rejected(reader, end)
                subjects.append(end.anchor)
        text = views.fact_views(reader, [fact])[0].text
        return reader.decision(kind, by, fact.id, f"{verb} {text}", reason=reason, subjects=subjects)
    cluster = lookup.find(reader, target, prefer=_NOT_PROMOTED if kind == "promote" else ())
    if kind == "promote" and not decode_tally(cluster.evidence).signals:
        raise ElephasError(f"{cluster.name} has no supporting signal that counts, so it cannot be promoted.")
    for last in [it for it in decisions.naming(ledger, [cluster.anchor]) if it.state == "standing"][:1]:
        if (last.kind, last.actor, last.target) == (kind, by, cluster.id):
            return Unchanged(cluster.id, f"{cluster.name} was already {verb.lower()}")
    evidence = {"signals": signals.ids_supporting(ledger, [cluster.anchor])[:20]}
    text = f"{verb} {cluster.name}"
    return reader.decision(kind, by, cluster.id, text, reason=reason, subjects=[cluster.anchor], details=evidence)


def undo(root: Root, decision_id: str, *, by: Actor = "person", publish: bool = True) -> Outcome:
    """Take a decision back, as if it had not been made."""

    def plan(reader: Reader) -> Decision:
        if not (old := decisions.by_id(reader.ledger, decision_id)):
            raise NotFoundError(f"There is no decision {decision_id}. `elephas decisions list` shows them.")
        return reader.decision("undo", by, old.id, f"Undid: {old.description}")

    return decide(root, "elephas.decisions.undo", plan, publish=publish)


def list_decisions(root: Root, limit: int = 50, offset: int = 0) -> Page[DecisionView]:
    """The newest first, beginning with any that wait in the queue."""
    with reading(root) as reader:
        queued = views.decision_views(queue.waiting(root)[::-1], queued=True)
        made = views.decision_views(decisions.recent(reader.ledger, limit, max(0, offset - len(queued))))
        return Page((queued[offset:] + made)[:limit], len(queued) + reader.ledger.count("decisions"))
