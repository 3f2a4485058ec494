"""Packs what an anima should have in mind for its next turn."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from elephas_dagster import secrets
from elephas_dagster.common import clock, limits
from elephas_dagster.conversations import memories
from elephas_dagster.conversations import queries as stored
from elephas_dagster.conversations.claim_decisions import STANDING
from elephas_dagster.decisions import authority
from elephas_dagster.facts.strength import ASSERTED_AS, strength
from elephas_dagster.lookup import views
from elephas_dagster.model.conversation import Claim
from elephas_dagster.model.ontology import OWNER
from elephas_dagster.retrieval import answers, neighbours, packs, subject_packs
from elephas_dagster.retrieval.packs import ContextPack, Item
from elephas_dagster.retrieval.results import Result
from elephas_dagster.store import events, usage
from elephas_dagster.store.reader import Reader
from elephas_dagster.store.usage import Use

MOST_EACH, MOST_RECALLED, LATEST_EVENTS = 50, 30, 20
LONGEST_EVENT = 600
PROFILE_SHARE = 0.4
# An item's weight is the sum of these, each times a measure from 0 to 1.
RELEVANCE, IMPORTANCE, CONFIDENCE, RECENCY, DECAY = 0.6, 0.2, 0.1, 0.05, 0.05
RECENT_DAYS = 30
_CONFIDENCE, OTHER_CONFIDENCE = {"high": 1, "med": 0.6}, 0.3
CORRECTION_IMPORTANCE, CLAIM_IMPORTANCE, RECALLED_IMPORTANCE = 1, 0.8, 0.5
CONVERSATION_RELEVANCE = 0.5  # a memory's share of the score of an event in it
LASTING_SIGHTINGS, MEMORY_SIGHTINGS = 8, 2  # a memory fades as a fact that was seen so often


class Offer(NamedTuple):
    """An item that has only its own importance so far."""

    item: Item
    time: str
    sightings: int = 1


def inject(
    reader: Reader, anima_id: str | None = None, query: str | None = None, budget_tokens: int = 4000
) -> ContextPack | None:
    """Pack the profile, then what matters most. All of `as_prompt()` fits the budget. None if nothing does."""
    limits.BUDGET.check(budget_tokens)
    query = (query or "").strip()[: limits.QUESTION.most]
    reader = reader.asked_by(anima_id)
    anima = reader.anima
    recalled = answers.search(reader, [query], MOST_RECALLED) if query else None
    results = recalled.results if recalled else []
    held = [it for it in authority.weighed(reader, reader.claims()) if it.status in STANDING]
    corrections = memories.Corrections(held, reader.config.registry)
    offers = [*_owners(reader, held, corrections), *_conversations(reader, anima, results), *_others(results)]
    ranked = _ranked(reader, offers, results)
    head = list(_profile(reader, anima, corrections))
    head = packs.pack(head, int(PROFILE_SHARE * budget_tokens), {}).items
    meta = {"anima_id": anima, "query": query or None, "recall": recalled and recalled.status}
    packed = packs.pack(head + ranked, budget_tokens, meta, reserved=packs.tokens(packs.quoted("")))
    return replace(packed, notes=packed.notes + (recalled.notes if recalled else [])) if packed.items else None


def _profile(reader: Reader, anima: str, corrections: memories.Corrections) -> Iterator[Item]:
    for it in stored.profile(reader.ledger, anima, MOST_EACH):
        if it.author or not corrections.overrule(it.predicate, it.object, it.said_at):
            yield Item(it.signal, "profile", it.predicate, 1, "low", it.text(reader.config.zone), [f"event:{it.event}"])


def _owners(reader: Reader, held: Sequence[Claim], corrections: memories.Corrections) -> Iterator[Offer]:
    for claim in held:
        it, disputed = claim.wording, claim.status == "disputed"
        text = f"{'Disputed: ' * disputed}{it.attributed}"
        importance = CORRECTION_IMPORTANCE if it.corrects else CLAIM_IMPORTANCE
        item = Item(it.id, "claims", it.lens, importance, "disputed" if disputed else "high", text, [])
        yield Offer(replace(item, citations=[f"claim about {it.topic}"]), claim.valid_from, ASSERTED_AS)
    rows = neighbours.facts(reader.ledger, [OWNER], reader.now, False, None, MOST_EACH)
    facts = {
        it.id: it
        for it in views.fact_views(reader, rows)
        if not it.stale and not corrections.overrule(it.predicate, it.object, it.last_seen)
    }
    for item in subject_packs.fact_items(reader, list(facts.values())):
        yield Offer(item, facts[item.recordRef].last_seen, facts[item.recordRef].signals)


def _conversations(reader: Reader, anima: str, results: Sequence[Result]) -> Iterator[Offer]:
    """Offer recent and recalled events, and their memories. A tool's output comes only when the query finds it."""
    ledger, found = reader.ledger, [it for it in results if it.kind == "event"]
    latest = [it for it in events.latest(ledger, anima, LATEST_EVENTS) if it.event_type in memories.MESSAGES]
    shown = {it.id: it for it in latest} | events.by_id(ledger, anima, [it.id for it in found])
    for it in shown.values():
        text = f"{reader.day(it.occurred_at)}, {memories.speaker(it)}: {secrets.masked(it.content)[:LONGEST_EVENT]}"
        yield Offer(
            Item(it.id, "events", it.event_type.value, memories.importance(it), "raw", text, []), it.occurred_at
        )
    for memory in stored.memories(ledger, anima, {it.memory_id or "" for it in found}, MOST_EACH):
        if not shown.keys() >= set(json.loads(memory.events)):
            text = f"{reader.day(memory.ended_at)}, {memory.summary}"
            sightings = LASTING_SIGHTINGS if memory.state == "lasting" else MEMORY_SIGHTINGS
            item = Item(memory.id, "memories", memory.state, memory.importance, "med", text, [])
            yield Offer(item, memory.ended_at, sightings)


def _others(results: Sequence[Result]) -> Iterator[Offer]:
    for it in results:
        if it.kind != "event":
            text = f"{'No longer so: ' * (it.status == 'superseded')}{it.text}"
            yield Offer(
                Item(it.id, f"{it.kind}s", it.kind, RECALLED_IMPORTANCE, it.confidence or "low", text, it.citations),
                it.time or "",
            )


def _ranked(reader: Reader, offers: Sequence[Offer], results: Sequence[Result]) -> list[Item]:
    """Sort offers by weight. Time is counted in whole hours, so that asking again gives the same pack."""
    now, relevance = usage.hour_of(reader.now), dict[str, float]()
    for result in reversed(results):
        relevance |= {result.memory_id or "": result.score * CONVERSATION_RELEVANCE, result.id: result.score}
    unique = {it.item.recordRef: it for it in reversed(offers)}
    used, ranked = usage.uses(reader.root, unique, now), []
    for key, (item, time, sightings) in unique.items():
        weight = (
            RELEVANCE * relevance.get(key, 0)
            + IMPORTANCE * item.importance
            + CONFIDENCE * _CONFIDENCE.get(item.trust, OTHER_CONFIDENCE)
            + RECENCY * 0.5 ** (max(0, clock.days_between(time or now, now)) / RECENT_DAYS)
            + DECAY * strength(sightings, time or now, used.get((key, ""), Use()), now).value
        )
        ranked.append((round(weight, 4), time, key))
    told: dict[str, Item] = {}
    for weight, _, key in sorted(ranked, reverse=True):
        told.setdefault(unique[key].item.text, replace(unique[key].item, importance=weight))
    return list(told.values())
