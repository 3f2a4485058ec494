"""From anything that is known, back to its evidence."""

import json
from dataclasses import dataclass, field

from elephas_dagster.lookup import search as lookup
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import DecisionView, FactView, InferenceView, NodeView, SignalView
from elephas_dagster.model import ontology
from elephas_dagster.store import clusters, decisions, fact_queries, facts, inferences, signals
from elephas_dagster.store.reader import Reader


@dataclass(frozen=True)
class Merge:
    merged_id: str
    name: str
    merged_at: str
    merged_by: str
    reason: str


@dataclass(frozen=True)
class Trail:
    """The evidence for a node, a fact, an inference or one signal. Signals are the newest first."""

    signals: list[SignalView]
    signals_total: int
    node: NodeView | None = None
    fact: FactView | None = None
    inference: InferenceView | None = None
    merges: list[Merge] = field(default_factory=list)
    decisions: list[DecisionView] = field(default_factory=list)
    facts: list[FactView] = field(default_factory=list)
    supporting_nodes: list[NodeView] = field(default_factory=list)


def why(reader: Reader, target: str, limit: int = 50) -> Trail:
    ledger = reader.ledger
    if fact := facts.holding_evidence_of(ledger, target) or facts.by_id(ledger, [target]).get(target):
        evidence = json.loads(fact.evidence)[::-1]
        return Trail(
            views.signal_views(reader, evidence[:limit]),
            len(evidence),
            fact=views.worded(reader, views.fact_views(reader, [fact]))[0],
            decisions=_decisions(reader, set(evidence)),
        )
    if alone := views.signal_views(reader, [target]):
        return Trail(alone, 1)
    if inferred := views.inference_views(inferences.by_id(ledger, target)):
        support = inferred[0].supporting_nodes
        evidence = signals.ids_supporting(ledger, [it.candidate for it in clusters.members(ledger, support)])
        evidence = evidence or support
        shown, nodes = views.signal_views(reader, evidence[:limit]), views.node_views(reader, support[:limit])
        return Trail(shown, len(evidence), inference=inferred[0], supporting_nodes=nodes)
    cluster = lookup.find(reader, target, prefer=["confirmed"])
    members = {member.candidate for member in clusters.members(ledger, [cluster.id])}
    evidence = signals.ids_supporting(ledger, members)
    held = fact_queries.some(ledger, fact_queries.FactFilter([cluster.id]), limit)
    return Trail(
        views.signal_views(reader, evidence[:limit]),
        len(evidence),
        node=views.node_view(reader, cluster),
        merges=merges(reader, cluster.id),
        decisions=_decisions(reader, members),
        facts=views.worded(reader, views.fact_views(reader, held)),
    )


def merges(reader: Reader, cluster: str) -> list[Merge]:
    history = clusters.merge_histories(reader.ledger, [cluster]).get(cluster, [])
    ids = [merge["merged_id"] for merge in history]
    names = {key: ontology.decode_record(body).name for key, body in signals.records(reader.ledger, ids).items()}
    names |= clusters.names(reader.ledger, ids)
    return [Merge(name=names.get(merge["merged_id"], ""), **merge) for merge in history]


def _decisions(reader: Reader, ids: set[str]) -> list[DecisionView]:
    return views.decision_views(decisions.naming(reader.ledger, ids))
