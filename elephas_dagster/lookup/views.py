"""What operations return: the ledger's rows as users see them."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any, Generic, TypeVar

from elephas_dagster.common import clock
from elephas_dagster.lookup.citations import Citation, backings
from elephas_dagster.model.confidence import decode_tally
from elephas_dagster.model.conversation import CLAIM
from elephas_dagster.model.decisions import Decision
from elephas_dagster.model.imported import IMPORT_RUN
from elephas_dagster.model.ontology import TIERS
from elephas_dagster.model.rows import Cluster, Fact, Inference
from elephas_dagster.store import clusters, facts, profiles_at, runs, signals
from elephas_dagster.store.reader import Reader

T = TypeVar("T")
_ATTRIBUTES = "subtype org occupation city address coordinates birth_date event_time description metadata".split()


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    total: int


@dataclass(frozen=True)
class IdentifierView:
    type: str
    value: str


@dataclass(frozen=True)
class NodeView:
    """A cluster. It is in Chronicle if its status is `confirmed`."""

    id: str
    name: str
    type: str
    status: str
    reason: str
    confidence: str
    aliases: list[str]
    identifiers: list[IdentifierView]
    attributes: dict[str, Any]
    signals: int
    skills: list[str]
    first_seen: str | None
    last_seen: str | None
    record_time: str | None


@dataclass(frozen=True)
class FactView:
    """`object_id` is None when the object is a literal."""

    id: str
    subject_id: str
    subject: str
    predicate: str
    object_id: str | None
    object: str
    status: str
    reason: str
    confidence: str
    event_time: str | None
    valid_from: str | None
    valid_until: str | None
    record_time: str | None
    last_seen: str
    signals: int
    sources: list[Citation]
    stale: bool

    @property
    def text(self) -> str:
        return f"{self.subject} {self.predicate.replace('_', ' ')} {self.object}"

    def dated_text(self, zone: tzinfo) -> str:
        span = {"on": self.event_time} if self.event_time else {"since": self.valid_from, "until": self.valid_until}
        return self.text + "".join(f", {word} {clock.local_day(time, zone)}" for word, time in span.items() if time)


@dataclass(frozen=True)
class SignalView:
    id: str
    skill: str
    run_id: str | None
    file: str | None
    timestamp: str
    confidence: str
    counts: bool
    payload: dict[str, Any]
    withdrawn_at: str | None

    @property
    def place(self) -> str | None:
        """The file, and for an import the card, event or message in it."""
        return f"{self.file}: {self.payload.get('item')}" if self.run_id == IMPORT_RUN and self.file else self.file


@dataclass(frozen=True)
class InferenceView:
    id: str
    type: str
    confidence: str
    description: str
    about: list[str]
    supporting_nodes: list[str]
    details: dict[str, Any]
    created_at: str


@dataclass(frozen=True)
class DecisionView:
    id: str
    kind: str
    by: str
    at: str
    target: str
    description: str
    reason: str
    state: str  # standing, queued, revoked or refused


def node_views(reader: Reader, ids: Sequence[str], at: str | None = None) -> list[NodeView]:
    """Show clusters, with the attributes that hold at a time, by default now."""
    found, judged = clusters.by_id(reader.ledger, ids), facts.nodes(reader.ledger, ids)
    records = profiles_at.at(reader.ledger, {key: cluster.profile for key, cluster in found.items()}, at or reader.now)
    views = []
    for cluster in [found[key] for key in ids if key in found]:
        it, evidence, node = records[cluster.id], decode_tally(cluster.evidence), judged.get(cluster.id)
        views.append(
            NodeView(
                cluster.id,
                cluster.name,
                cluster.type,
                node.status if node else "pending",
                node.reason if node else "waits for a pass",
                TIERS[evidence.tier],
                list(it.aliases),
                [IdentifierView(*identifier) for identifier in it.identifiers],
                {key: value for key in _ATTRIBUTES if (value := getattr(it, key))},
                evidence.signals,
                evidence.skills,
                evidence.first_seen or None,
                evidence.last_seen or None,
                node.record_time if node else None,
            )
        )
    return views


def node_view(reader: Reader, cluster: Cluster) -> NodeView:
    return node_views(reader, [cluster.id])[0]


def fact_views(reader: Reader, rows: Sequence[Fact]) -> list[FactView]:
    names = clusters.names(reader.ledger, {end for fact in rows for end in (fact.subject, fact.object) if end})
    backed = backings(reader, rows)
    return [
        FactView(
            fact.id,
            fact.subject,
            names[fact.subject],
            fact.predicate,
            fact.object,
            names[fact.object] if fact.object else fact.literal or "",
            fact.status,
            fact.reason,
            TIERS[fact.tier],
            fact.event_time,
            fact.valid_from,
            fact.valid_until,
            fact.record_time,
            fact.last_seen,
            fact.evidence.count(",") + 1,
            backed[fact.id].citations if fact.id in backed else [],
            fact.id in backed and backed[fact.id].stale,
        )
        for fact in rows
    ]


def worded(reader: Reader, found: Sequence[FactView]) -> list[FactView]:
    """Put each claim's wording in place of its token. The result is for showing, and must reach no decision."""
    held = reader.claims() if any(it.predicate == CLAIM for it in found) else []
    texts = {
        it.wording.id: f"(disputed) {it.wording.attributed}" if it.status == "disputed" else it.wording.attributed
        for it in held
        if it.status != "forgotten"
    }
    return [replace(it, object=texts[it.id]) if it.id in texts else it for it in found]


def signal_views(reader: Reader, ids: Sequence[str]) -> list[SignalView]:
    """Show signals, the newest first."""
    return [
        SignalView(
            it.id,
            it.skill,
            it.run_id,
            file,
            it.seen_at,
            TIERS[it.confidence],
            bool(it.counts),
            json.loads(it.payload),
            it.withdrawn_at,
        )
        for it, file in signals.sourced(reader.ledger, ids)
    ]


def inference_views(rows: Iterable[Inference]) -> list[InferenceView]:
    return [
        InferenceView(it.id, it.type, TIERS[it.tier], it.description, about, support, details, it.created_at)
        for it in rows
        for about, support, details in [map(json.loads, (it.about, it.support, it.details))]
    ]


def decision_views(rows: Iterable[Decision], *, queued: bool = False) -> list[DecisionView]:
    return [
        DecisionView(
            it.id, it.kind, it.actor, it.at, it.target, it.description, it.reason, "queued" if queued else it.state
        )
        for it in rows
    ]


@dataclass(frozen=True)
class RunView:
    run_id: str
    command: str
    started_at: str
    ended_at: str
    summary: str
    counters: dict[str, int]
    okrs: dict[str, float | None]
    journal: str


def run_view(run: runs.RunRow) -> RunView:
    return RunView(*run[:5], json.loads(run.counters), json.loads(run.okrs), run.journal)
