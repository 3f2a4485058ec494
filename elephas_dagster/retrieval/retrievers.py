"""The results of each kind for a question. What is supported scores from 0.8, and what is only related below that."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo

from elephas_dagster.common import clock
from elephas_dagster.common.text import fold
from elephas_dagster.conversations import memories
from elephas_dagster.conversations import queries as stored_layers
from elephas_dagster.language import claim_support, fact_support, grammar, words
from elephas_dagster.language.fact_support import ITSELF, End, Told
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import FactView, NodeView
from elephas_dagster.model.conversation import Claim
from elephas_dagster.model.ontology import OWNER, TIER_NUMBERS, TIERS, UNKNOWN_PREDICATE
from elephas_dagster.model.rows import Fact
from elephas_dagster.model.validity import has_ended
from elephas_dagster.retrieval import (
    embedder,
    index_cache,
    neighbours,
    subject_packs,
    vectors,
)
from elephas_dagster.retrieval.event_index import ALIKE, similarities
from elephas_dagster.retrieval.inquiry import Inquiry
from elephas_dagster.retrieval.results import Result
from elephas_dagster.store import attributes, events

SUPPORTED, RELATED, NEARBY = 0.8, 0.5, 0.2
MOST_FACTS, MOST_STEPS, MOST_INFERENCES, MOST_JUDGED = 30, 5, 5, 30
LONGEST_SHOWN = 2000
_ANSWERS = "it answers what is asked"


def claim_results(inquiry: Inquiry, claims: Sequence[Claim], *, listing: bool) -> list[Result]:
    """With `listing`, every one of them is a result."""
    if not claims:
        return []
    asked, others, meant = inquiry.sentence, inquiry.third_party, dict[str, float]()
    if inquiry.vector is not None and (stored := vectors.of_claims(inquiry.reader.ledger)):
        found_alike = similarities(embedder.unpacked(list(stored.values())), inquiry.vector)
        meant.update(zip(stored, found_alike.tolist(), strict=True))
    slips = {it: words.typos(it) | {it} for it in sorted(asked.concepts)[:MOST_JUDGED]}
    fitting = []
    for claim in claims:
        told = grammar.findable_by(f"{claim.wording.topic} {claim.wording.text}")
        covered = sum(not told.isdisjoint(it) for it in slips.values()) / max(1, len(slips))
        similarity = meant.get(claim.wording.id, 0)
        is_related = similarity >= ALIKE or covered > 0.5 or (covered == 0.5 and not meant)
        if listing or (is_related and not (others and others.isdisjoint(told))):
            fitting.append((min(1, (covered + similarity) / (1.5 if meant else 1)), claim))
    found = []
    for rank, (fit, claim) in enumerate(sorted(fitting, key=lambda it: -it[0])):
        it, ended = claim.wording, claim.status == "superseded"
        why = f"it is {claim.status}" if claim.status in ("disputed", "forgotten") else None
        if rank >= MOST_JUDGED or not inquiry.text:
            why = why or "it is listed"
        why = why or claim_support.objection(asked, it.text, it.topic, inquiry.is_kind, ended=ended)
        score = (0.35 + 0.4 * fit) * (0.8 if ended else 1) if why else SUPPORTED + 0.1 + 0.05 * fit + 0.05 * it.corrects
        cited = [f"claim:{it.id} by {'an' if it.by == 'agent' else 'a'} {it.by}"]
        about = claim.status, "high", claim.valid_from, cited, it.topic, it.lens
        found.append(Result(it.id, "claim", it.text, score, not why, why or _ANSWERS, *about))
    return found


def event_results(inquiry: Inquiry, anima: str, limit: int) -> list[Result]:
    ledger, others = inquiry.reader.ledger, inquiry.third_party
    with index_cache.of_events(ledger, anima) as index:
        if not index.rows or (others and not any(map(index.has, others))):
            return []
        hits = index.search(inquiry.terms, inquiry.vector, inquiry.spans, inquiry.as_of, limit)
    rows = events.by_id(ledger, anima, [hit.id for hit in hits])
    best = max([max(hit.covered, hit.similarity) for hit in hits], default=0)
    return [
        Result(
            it.id,
            "event",
            it.content[:LONGEST_SHOWN],
            (0.35 + 0.35 * best) * hit.score,
            False,
            "an event alone confirms nothing",
            time=it.occurred_at,
            citations=[f"event:{it.id} from {memories.speaker(it)}"],
            meta=it.meta,
            memory_id=hit.conversation,
        )
        for hit in hits
        for it in [rows[hit.id]]
    ]


def profile_results(inquiry: Inquiry, anima: str, corrections: memories.Corrections) -> list[Result]:
    """What the user said of themselves to this anima, which may not be a fact yet."""
    if not inquiry.sentence.is_personal or inquiry.as_of:
        return []
    wanted, why = fact_support.wanted(inquiry.asked, ()), "the user said so, which alone confirms nothing"
    return [
        Result(
            it.signal,
            "profile",
            it.text(inquiry.reader.config.zone),
            SUPPORTED - 0.05,
            False,
            why,
            time=it.said_at,
            citations=[f"event:{it.event}"],
        )
        for it in stored_layers.profile(inquiry.reader.ledger, anima, MOST_FACTS)
        if not it.author and it.predicate in wanted and not corrections.overrule(it.predicate, it.object, it.said_at)
    ]


def graph_results(inquiry: Inquiry, corrections: memories.Corrections) -> list[Result]:
    """Facts, the fields of nodes, and inferences."""
    reader, asked = inquiry.reader, inquiry.asked
    # What is known of others does not answer a question about a stranger.
    is_open = not inquiry.names and (asked.ids or not inquiry.strangers or not asked.sentence.asks)
    fits = dict.fromkeys(asked.ids, 1.0) | (inquiry.alike() if is_open else {})
    wanted = fact_support.wanted(asked, reader.config.registry)
    rows = _facts_around(inquiry, fits, wanted, by_literal=bool(is_open))
    facts = {it.id: it for it in views.fact_views(reader, rows) if not it.stale}
    ids = {*fits, *[end for it in facts.values() for end in (it.subject_id, it.object_id) if end]}
    nodes = {it.id: it for it in views.node_views(reader, sorted(ids), inquiry.at)}
    items = subject_packs.fact_items(reader, list(facts.values()))
    found = []
    for item in items:
        fact = facts[item.recordRef]
        other = _end(nodes[fact.object_id]) if fact.object_id else End(None, fact.object)
        told = Told(
            _end(nodes[fact.subject_id]), fact.predicate, other, fact.event_time, fact.valid_from, fact.valid_until
        )
        status = "past" if has_ended(fact, inquiry.at) else "active"
        about = status, fact.confidence, fact.event_time or fact.valid_from, item.citations
        result = Result(fact.id, "fact", item.text, item.importance, False, "", *about)
        overruled = fact.subject_id == OWNER and corrections.overrule(fact.predicate, fact.object, fact.last_seen)
        found.append(_judged(inquiry, told, result, fits, wanted, overruled=overruled))
    for node in [nodes[key] for key in fits if key in nodes and nodes[key].status == "confirmed"]:
        for told in _fields(node, list(facts.values()), reader.config.zone):
            if node.id != OWNER if told.predicate == ITSELF else told.predicate in wanted:
                text = f"{node.name or node.id} {told.predicate.replace('_', ' ')} {told.object.name}"
                cited = [f"node:{node.id} from {', '.join(node.skills) or 'an assertion'}"]
                weight = TIER_NUMBERS[node.confidence] / len(TIERS) * (1 if told.predicate == ITSELF else 0.5)
                result = Result(
                    node.id, "node", text, weight, False, "", "active", node.confidence, node.last_seen, cited
                )
                overruled = node.id == OWNER and corrections.overrule(
                    told.predicate, told.object.name, node.last_seen or ""
                )
                found.append(_judged(inquiry, told, result, fits, wanted, overruled=overruled))
    return [*filter(None, found), *_inferences(inquiry, [key for key in fits if key != OWNER])]


def _facts_around(inquiry: Inquiry, fits: dict[str, float], wanted: list[str], *, by_literal: bool) -> list[Fact]:
    ledger, when, ids = inquiry.reader.ledger, (inquiry.at, inquiry.looks_back), list(fits)
    rows = neighbours.facts(ledger, ids, *when, wanted, MOST_FACTS) if ids and wanted else []
    # "Where does Ada's manager live?" takes a second step.
    for first in rows[:MOST_STEPS] if len(inquiry.asked.concepts) > 1 else ():
        onward = [
            it for it in wanted if fact_support.cues(it) & inquiry.asked.concepts - fact_support.cues(first.predicate)
        ]
        if onward and (far := {first.subject, first.object or first.subject} - fits.keys()):
            rows = rows + neighbours.facts(ledger, far, *when, onward, MOST_STEPS)
    if ids[1:]:
        rows += neighbours.between(ledger, ids, *when, MOST_FACTS)
    if ids:
        rows += neighbours.facts(ledger, ids, *when, None, MOST_FACTS // 2)
    if by_literal and inquiry.keywords:
        rows += neighbours.with_literal(ledger, inquiry.keywords, *when, MOST_STEPS)
    return list({it.id: it for it in rows}.values())


def _end(node: NodeView) -> End:
    kind = node.attributes.get("subtype") or (node.type == "Idea" and node.attributes.get("description")) or ""
    return End(node.id, node.name, node.type, kind)


def _fields(node: NodeView, facts: Sequence[FactView], zone: tzinfo) -> Iterator[Told]:
    """What a node's own fields tell. Where a fact tells the same, it has the say, since it knows its time."""
    has, end, happened = node.attributes, _end(node), node.attributes.get("event_time")
    if happened:
        has = has | {"event_time": clock.local_minute(happened, zone)}
    values = [(it.type, it.value, "") for it in node.identifiers] + [("alias", it, "") for it in node.aliases]
    values += [(key, has.get(key, ""), "") for key in ("occupation", "address", "birth_date", "event_time")]
    values += [(it.predicate, has.get(it.field, ""), it.type) for it in attributes.changing(node.type)]
    details = [has.get(key) for key in ("subtype", "occupation", "org", "description", "event_time")]
    values.append((ITSELF, ", ".join(filter(None, [f"a{'n' * (node.type[0] in 'AEIO')} {node.type}", *details])), ""))
    told = {(it.predicate, fold(it.object)) for it in facts if it.subject_id == node.id}
    for predicate, value, kind in values:
        if value and (predicate, fold(value)) not in told:
            yield Told(end, predicate, End(None, value, kind), happened if predicate == "event_time" else None)


def _judged(
    inquiry: Inquiry, told: Told, result: Result, fits: dict[str, float], wanted: list[str], *, overruled: bool
) -> Result | None:
    """`result` comes with its importance as its score. None if it is not even related."""
    asked, kind = inquiry.asked, inquiry.reader.config.registry.get(told.predicate, UNKNOWN_PREDICATE)
    why = "a later correction outranks it" if overruled else None
    why = why or fact_support.objection(
        asked, told, inquiry.spans, inquiry.at, inquiry.is_kind, symmetric=kind.symmetric, any_tense=bool(inquiry.as_of)
    )
    if not why:
        return replace(result, score=SUPPORTED + 0.1 * result.score, supported=True, why=_ANSWERS)
    ends = [it for it in (told.subject, told.object) if it.id in fits and it.id != OWNER]
    shared = asked.concepts & grammar.concepts(f"{told.subject.name} {told.object.name} {told.object.kind}")
    is_asked = told.predicate in wanted or 2 * len(shared) >= len(asked.concepts) > 0
    if not is_asked and not ends:
        return None
    fit = max([fits[it.id or ""] for it in ends], default=0.8) + 0.2 * (len(ends) > 1) + 0.2 * bool(shared)
    score = (RELATED if is_asked and not overruled else NEARBY) * fit + 0.05 * result.score
    # A near miss says more than what is silent on the question.
    return replace(result, score=score + 0.15 * ("other way round" in why or "opposite" in why), why=why)


def _inferences(inquiry: Inquiry, ids: Sequence[str]) -> Iterator[Result]:
    types = [it[:5] for it in inquiry.keywords if it.startswith(("habit", "recur", "opportunit"))]
    rows = [] if inquiry.as_of else neighbours.inferences(inquiry.reader.ledger, ids, types, MOST_INFERENCES)
    for it in rows:
        shared = len(inquiry.asked.concepts & grammar.concepts(f"{it.type} {it.description}"))
        is_asked = shared or "often" in inquiry.sentence.words
        cited = [f"inference:{it.id} from {len(json.loads(it.support))} nodes"]
        about = "active", TIERS[it.tier], it.created_at, cited
        yield Result(
            it.id, "inference", it.description, 0.6 if is_asked else NEARBY, False, "it is only inferred", *about
        )
