"""Packs the cited facts of one subject, for an agent's context."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elephas_dagster.common import limits
from elephas_dagster.common.clock import Time
from elephas_dagster.facts.strength import ASSERTED_AS, bond, strength
from elephas_dagster.facts.truth import about
from elephas_dagster.language import words
from elephas_dagster.lookup import search as lookup
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import FactView, worded
from elephas_dagster.model.ontology import HIGH, TIER_NUMBERS
from elephas_dagster.model.predicates import UNKNOWN_PREDICATE
from elephas_dagster.model.validity import holds
from elephas_dagster.retrieval import packs
from elephas_dagster.retrieval.packs import ContextPack, Item, LeftOut
from elephas_dagster.store import clusters, fact_queries, facts, signals, usage
from elephas_dagster.store.reader import Reader
from elephas_dagster.store.usage import Use

MOST_CONSIDERED = 500
MOST_EXPLAINED = 50
# A fact's importance is the sum of these, each times a measure from 0 to 1.
CONFIDENCE, STRENGTH, DEFINING, REPEATED, BOND = 0.35, 0.3, 0.15, 0.1, 0.1
BONDED_WITH = 3  # the number of leading facts with which a bond counts


@dataclass(frozen=True)
class Receipt:
    """How a question was routed. With several subjects that fit equally, none is chosen."""

    question: str
    matched: str | None
    subject_id: str | None
    subject: str | None
    alternatives: list[str]
    reason: str
    writes_performed: bool = False


@dataclass(frozen=True)
class Routed:
    receipt: Receipt
    pack: ContextPack | None


def pack(
    reader: Reader,
    subject: str,
    budget_tokens: int = 1200,
    *,
    as_of: Time | None = None,
    include_stale: bool = False,
    source_root: Path | None = None,
) -> ContextPack:
    """Pack what holds of a subject, the most important first, as cited text within a budget."""
    reader = reader.with_sources_in(source_root)
    return _pack(reader, subject, budget_tokens, reader.time(as_of), include_stale, ())


def route(reader: Reader, question: str, budget_tokens: int = 1200, *, source_root: Path | None = None) -> Routed:
    """Find the subject of a question, and pack its facts."""
    reader = reader.with_sources_in(source_root)
    spotted = lookup.named_in(reader, question)
    if not spotted:
        return Routed(Receipt(question, None, None, None, [], "It names nothing that is known."), None)
    best, *others = spotted
    if len(best.ids) > 1:
        return Routed(Receipt(question, best.text, None, None, best.ids, "Several things go by that name."), None)
    [subject], passed_over = best.ids, [key for it in others for key in it.ids]
    name = clusters.names(reader.ledger, [subject])[subject]
    receipt = Receipt(question, best.text, subject, name, passed_over, f"The question names it: {best.how}.")
    return Routed(receipt, _pack(reader, subject, budget_tokens, None, False, words.terms(question)))


def _pack(
    reader: Reader, subject: str, budget: int, as_of: str | None, include_stale: bool, asked: Sequence[str]
) -> ContextPack:
    limits.BUDGET.check(budget)
    wanted, at = about(reader, subject)._replace(as_subject=False), as_of or reader.now
    rows, total = fact_queries.page(reader.ledger, wanted._replace(true_at=at), MOST_CONSIDERED)
    holding = worded(reader, views.fact_views(reader, rows))
    withheld = [
        LeftOut(it.id, "stale: a source changed or vanished") for it in holding if it.stale and not include_stale
    ]
    others = fact_queries.some(
        reader.ledger,
        wanted._replace(statuses=["confirmed", "conflict"], without=[it.id for it in rows]),
        MOST_EXPLAINED,
    )
    for fact in others:
        ended = None if holds(fact, at) else "did not hold at that time"
        withheld.append(
            LeftOut(fact.id, "held in a conflict" if fact.status == "conflict" else ended or "ranked too low")
        )
    items = fact_items(reader, [it for it in holding if include_stale or not it.stale])
    predicates = {it.id: words.terms(it.predicate.replace("_", " ")) for it in holding}
    items.sort(key=lambda item: set(predicates[item.recordRef]).isdisjoint(asked))
    meta = {"subject": next(iter(wanted.ends or ()), None), "as_of": as_of, "facts": total}
    packed = packs.pack(items, budget, meta, withheld)
    usage.record(reader.root, [item.recordRef for item in packed.items], reader.now)
    return packed


def fact_items(reader: Reader, found: Sequence[FactView]) -> list[Item]:
    """List facts as items, the most important first. This hour's use is not counted, so the order is stable."""
    now = usage.hour_of(reader.now)
    used = usage.uses(reader.root, [fact.id for fact in found], now)
    weights = {}
    for fact in found:
        sightings = fact.signals + ASSERTED_AS * bool(fact.sources)
        present = strength(sightings, fact.last_seen, used.get((fact.id, ""), Use()), now).value
        defining = reader.config.registry.get(fact.predicate, UNKNOWN_PREDICATE).one_at_a_time or not fact.event_time
        weights[fact.id] = (
            CONFIDENCE * TIER_NUMBERS[fact.confidence] / HIGH
            + STRENGTH * present
            + DEFINING * defining
            + REPEATED * (1 - 1 / sightings)
        )
    leaders = sorted(weights, key=lambda key: (-weights[key], key))[:BONDED_WITH]
    for key in weights:
        weights[key] += BOND * max([bond(used.get((key, other), Use()), now) for other in leaders], default=0)
    rows = facts.by_id(reader.ledger, weights)
    latest = {key: json.loads(fact.evidence)[-1] for key, fact in rows.items()}
    skills = {it.id: it.skill for it, _ in signals.sourced(reader.ledger, latest.values())}
    items = []
    for fact in sorted(found, key=lambda it: (-round(weights[it.id], 4), it.id)):
        cited = [source.ref for source in fact.sources] or [f"signal:{latest[fact.id]} from {skills[latest[fact.id]]}"]
        trust = "stale" if fact.stale else fact.confidence
        text = fact.dated_text(reader.config.zone)
        items.append(Item(fact.id, "facts", fact.predicate, round(weights[fact.id], 4), trust, text, cited))
    return items
