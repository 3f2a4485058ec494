"""Finds and scores the results of each kind for a question: claims, events, the profile and the graph."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import tzinfo

from elephas_dagster.common import clock
from elephas_dagster.common.text import fold
from elephas_dagster.conversations import memories
from elephas_dagster.conversations import queries as stored_layers
from elephas_dagster.language import claim_support, grammar, questions, words
from elephas_dagster.language.fact_support import End, Told
from elephas_dagster.language.objections import Objection, Reason
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import FactView, NodeView
from elephas_dagster.model.conversation import Claim
from elephas_dagster.model.ontology import OWNER, TIER_NUMBERS, TIERS
from elephas_dagster.model.predicates import ITSELF
from elephas_dagster.model.rows import Fact
from elephas_dagster.model.validity import has_ended
from elephas_dagster.retrieval import (
    embedder,
    index_cache,
    neighbours,
    subject_packs,
    vectors,
    weights,
)
from elephas_dagster.retrieval.event_index import ALIKE, similarities
from elephas_dagster.retrieval.inquiry import Inquiry
from elephas_dagster.retrieval.results import Result
from elephas_dagster.store import attributes, events

MOST_FACTS, MOST_STEPS, MOST_INFERENCES, MOST_JUDGED = 30, 5, 5, 30
LONGEST_SHOWN = 2000
HALF = 0.5  # of the question's words, which a claim needs to count as related
_NEAR_MISSES = (Reason.REVERSED, Reason.OPPOSITE)
_ANSWERS = "it answers what is asked"


def claim_results(inquiry: Inquiry, claims: Sequence[Claim], *, listing: bool) -> list[Result]:
    """List the claims that bear on a question. With `listing`, every one is a result."""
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
        is_related = similarity >= ALIKE or covered > HALF or (covered == HALF and not meant)
        if listing or (is_related and not (others and others.isdisjoint(told))):
            fitting.append((min(1, (covered + similarity) / (weights.FULL_FIT_WITH_MEANING if meant else 1)), claim))
    fitting.sort(key=lambda pair: -pair[0])
    return [
        _claim_result(inquiry, claim, fit, is_judged=rank < MOST_JUDGED and bool(inquiry.text))
        for rank, (fit, claim) in enumerate(fitting)
    ]


def _claim_result(inquiry: Inquiry, claim: Claim, fit: float, *, is_judged: bool) -> Result:
    wording, ended = claim.wording, claim.status == "superseded"
    objection: Objection | None
    if claim.status in ("disputed", "forgotten"):
        objection = Objection(Reason.WITHDRAWN, claim.status)
    elif not is_judged:
        objection = Objection(Reason.LISTED)
    else:
        objection = claim_support.objection(inquiry.sentence, wording.text, wording.topic, inquiry.is_kind, ended=ended)
    if objection:
        score = (weights.RELATED_CLAIM + weights.RELATED_CLAIM_FIT * fit) * (weights.SUPERSEDED_CLAIM if ended else 1)
    else:
        score = weights.SUPPORTED_CLAIM + weights.SUPPORTED_CLAIM_FIT * fit + weights.CORRECTION * wording.corrects
    return Result(
        wording.id,
        "claim",
        wording.attributed,
        score,
        supported=not objection,
        why=objection.text if objection else _ANSWERS,
        status=claim.status,
        confidence="high",
        time=claim.valid_from,
        citations=[f"claim:{wording.id} by {'an' if wording.by == 'agent' else 'a'} {wording.by}"],
        topic=wording.topic,
        lens=wording.lens,
    )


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
            (weights.EVENT + weights.EVENT_FIT * best) * hit.score,
            False,
            Objection(Reason.EVENT).text,
            time=it.occurred_at,
            citations=[f"event:{it.id} from {memories.speaker(it)}"],
            meta=it.meta,
            memory_id=hit.conversation,
        )
        for hit in hits
        for it in [rows[hit.id]]
    ]


def profile_results(inquiry: Inquiry, anima: str, corrections: memories.Corrections) -> list[Result]:
    """List what the user said of themselves to this anima, which may not be a fact yet."""
    if not inquiry.sentence.is_personal or inquiry.as_of:
        return []
    return [
        Result(
            it.signal,
            "profile",
            it.text(inquiry.reader.config.zone),
            weights.PROFILE,
            False,
            Objection(Reason.SAID).text,
            time=it.said_at,
            citations=[f"event:{it.event}"],
        )
        for it in stored_layers.profile(inquiry.reader.ledger, anima, MOST_FACTS)
        if not it.author
        and it.predicate in inquiry.wanted
        and not corrections.overrule(it.predicate, it.object, it.said_at)
    ]


def graph_results(inquiry: Inquiry, corrections: memories.Corrections) -> list[Result]:
    """List the facts, fields of nodes and inferences that bear on a question."""
    reader, asked = inquiry.reader, inquiry.asked
    # What is known of others does not answer a question about a stranger.
    is_open = not inquiry.names and (asked.ids or not inquiry.strangers or not asked.sentence.asks)
    fits = dict.fromkeys(asked.ids, 1.0) | (inquiry.alike() if is_open else {})
    rows = _facts_around(inquiry, fits, by_literal=bool(is_open))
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
        found.append(_judged(inquiry, told, result, fits, overruled=overruled))
    for node in [nodes[key] for key in fits if key in nodes and nodes[key].status == "confirmed"]:
        for told in _fields(node, list(facts.values()), reader.config.zone):
            if node.id != OWNER if told.predicate == ITSELF else told.predicate in inquiry.wanted:
                text = f"{node.name or node.id} {told.predicate.replace('_', ' ')} {told.object.name}"
                cited = [f"node:{node.id} from {', '.join(node.skills) or 'an assertion'}"]
                weight = TIER_NUMBERS[node.confidence] / len(TIERS) * (1 if told.predicate == ITSELF else weights.FIELD)
                result = Result(
                    node.id, "node", text, weight, False, "", "active", node.confidence, node.last_seen, cited
                )
                overruled = node.id == OWNER and corrections.overrule(
                    told.predicate, told.object.name, node.last_seen or ""
                )
                found.append(_judged(inquiry, told, result, fits, overruled=overruled))
    return [*filter(None, found), *_inferences(inquiry, [key for key in fits if key != OWNER])]


def _facts_around(inquiry: Inquiry, fits: dict[str, float], *, by_literal: bool) -> list[Fact]:
    ledger, when, ids = inquiry.reader.ledger, (inquiry.at, inquiry.looks_back), list(fits)
    wanted, registry = inquiry.wanted, inquiry.registry
    rows = neighbours.facts(ledger, ids, *when, wanted, MOST_FACTS) if ids and wanted else []
    # "Where does Ada's manager live?" takes a second step.
    for first in rows[:MOST_STEPS] if len(inquiry.asked.concepts) > 1 else ():
        left = inquiry.asked.concepts - questions.cue_concepts(first.predicate, registry)
        onward = [name for name in wanted if questions.cue_concepts(name, registry) & left]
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
    """Yield what a node's own fields tell. Where a fact tells the same, it has the say, since it knows its time."""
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


def _judged(inquiry: Inquiry, told: Told, result: Result, fits: dict[str, float], *, overruled: bool) -> Result | None:
    """Judge and score a result, which comes with its importance as its score. None if it is not even related."""
    asked, importance = inquiry.asked, result.score
    objection = Objection(Reason.CORRECTED) if overruled else inquiry.judge.objection(told)
    if not objection:
        score = weights.SUPPORTED + weights.SUPPORTED_IMPORTANCE * importance
        return replace(result, score=score, supported=True, why=_ANSWERS)
    ends = [it for it in (told.subject, told.object) if it.id in fits and it.id != OWNER]
    shared = asked.concepts & grammar.concepts(f"{told.subject.name} {told.object.name} {told.object.kind}")
    is_asked = told.predicate in inquiry.wanted or 2 * len(shared) >= len(asked.concepts) > 0
    if not is_asked and not ends:
        return None
    fit = max([fits[end.id or ""] for end in ends], default=weights.UNNAMED_ENDS)
    fit += weights.BOTH_ENDS * (len(ends) > 1) + weights.SHARED_WORDS * bool(shared)
    score = (weights.ASKED_FACT if is_asked and not overruled else weights.NEARBY_FACT) * fit
    score += weights.RELATED_IMPORTANCE * importance
    if objection.reason in _NEAR_MISSES:
        score += weights.NEAR_MISS
    return replace(result, score=score, why=objection.text)


def _inferences(inquiry: Inquiry, ids: Sequence[str]) -> Iterator[Result]:
    types = questions.inference_types(inquiry.keywords)
    rows = [] if inquiry.as_of else neighbours.inferences(inquiry.reader.ledger, ids, types, MOST_INFERENCES)
    for it in rows:
        shared = len(inquiry.asked.concepts & grammar.concepts(f"{it.type} {it.description}"))
        is_asked = shared or inquiry.asked.is_about_frequency
        score = weights.ASKED_INFERENCE if is_asked else weights.NEARBY_INFERENCE
        cited = [f"inference:{it.id} from {len(json.loads(it.support))} nodes"]
        about = "active", TIERS[it.tier], it.created_at, cited
        yield Result(it.id, "inference", it.description, score, False, Objection(Reason.INFERRED).text, *about)
