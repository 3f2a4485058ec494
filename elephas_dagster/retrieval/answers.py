"""Recalls the few things that bear on a question, and says whether they answer it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, get_args

from elephas_dagster.common import limits
from elephas_dagster.common.clock import Time
from elephas_dagster.common.text import encodable, fold
from elephas_dagster.conversations.claim_decisions import STANDING, check_choice, check_status
from elephas_dagster.decisions import authority
from elephas_dagster.errors import ElephasError
from elephas_dagster.language import gists
from elephas_dagster.language.objections import Objection, Reason
from elephas_dagster.model.conversation import RECALL, Claim, ClaimStatus
from elephas_dagster.model.ontology import Actor
from elephas_dagster.retrieval import weights
from elephas_dagster.retrieval.results import Diagnostics, Recalled, Result, Topic, Verdict
from elephas_dagster.store import events, facts, usage
from elephas_dagster.store.reader import Reader

if TYPE_CHECKING:
    from elephas_dagster.retrieval.inquiry import Inquiry

Mode = Literal["search", "inventory"]


def recall(
    reader: Reader,
    query: str,
    *,
    anima_id: str | None = None,
    limit: int = 10,
    query_variants: Sequence[str] = (),
    topic: str | None = None,
    status: ClaimStatus | None = None,
    mode: Mode = "search",
    as_of: Time | None = None,
    diagnostics: bool = False,
    by: Actor = "person",
) -> Recalled:
    """Search claims, facts, inferences and one anima's events. With `topic` or `status`, only those claims."""
    check_choice(mode, get_args(Mode), "mode")
    check_status(status, by)
    limits.RESULTS.check(limit)
    if isinstance(query_variants, str):
        raise ElephasError("The variants must be a list of questions.")
    limits.VARIANTS.check(query_variants, "variants")
    for question in (query, *query_variants):
        limits.QUESTION.check(question, "question")
    reader = reader.asked_by(anima_id, by)
    if mode == "inventory":
        topics = _inventory(reader, topic)
        return Recalled("weak_match" if topics else "no_match", [], inventory=topics)
    if not (query.strip() or topic or status):
        raise ElephasError("Give a question, a topic or a status.")
    wordings = [query, *filter(str.strip, query_variants)]
    found = search(reader, wordings, limit, topic, status, reader.time(as_of))
    return found if diagnostics else replace(found, diagnostics=None)


def search(
    reader: Reader,
    wordings: Sequence[str],
    limit: int,
    topic: str | None = None,
    status: ClaimStatus | None = None,
    as_of: str | None = None,
) -> Recalled:
    from elephas_dagster.conversations.memories import Corrections
    from elephas_dagster.retrieval import imported_text, retrievers
    from elephas_dagster.retrieval.inquiry import Inquiry

    inquiries = [Inquiry(reader, encodable(it.strip()), as_of) for it in wordings]
    first, anima = inquiries[0], reader.anima
    held = authority.weighed(reader, [it for it in reader.claims(first.at) if it.valid_from <= first.at])
    corrections, found = Corrections(held, reader.config.registry), []
    for inquiry in inquiries:
        statuses = [status] if status else [*STANDING, *["superseded"] * first.looks_back]
        wanted = [
            it for it in held if it.status in statuses and fold(topic or it.wording.topic) == fold(it.wording.topic)
        ]
        results = retrievers.claim_results(inquiry, wanted, listing=bool(topic) or not inquiry.text)
        if not topic and not status:
            results += retrievers.graph_results(inquiry, corrections) + retrievers.event_results(inquiry, anima, limit)
            results += retrievers.profile_results(inquiry, anima, corrections)
            results += imported_text.passage_results(inquiry, limit)
        # A variant may put the question in other words, but a bare keyword or its opposite would answer another one.
        if inquiry is not first and (not inquiry.sentence.asks or inquiry.sentence.negated != first.sentence.negated):
            results = [_demoted(it, Reason.VARIANT) for it in results]
        found += results
    ranked = _ranked(_under_persons(reader, found, held), held)
    shown = [replace(it, score=round(it.score, 3)) for it in ranked[:limit]]
    verdict: Verdict = "no_match" if not shown else "strong_match" if shown[0].supported else "weak_match"
    used = dict.fromkeys([*[it.memory_id or it.id for it in shown], RECALL])
    usage.record(reader.root, list(used), reader.now)
    notes = first.notes + [f"Several things go by the name {it.text!r}." for it in first.names if len(it.ids) > 1]
    if events.waiting(reader.root, anima):
        notes.append("Some events wait for the next pass, and were not searched.")
    return Recalled(verdict, shown, notes, _diagnostics(first, ranked))


def _demoted(result: Result, reason: Reason) -> Result:
    if not result.supported:
        return result
    return replace(result, supported=False, why=Objection(reason).text, score=result.score * weights.DEMOTED)


def _under_persons(reader: Reader, found: Sequence[Result], held: Sequence[Claim]) -> Sequence[Result]:
    """Take the support from an agent's claim that would replace a person's answer."""
    supported = {it.id for it in found if it.supported}
    claims = [it.wording for it in held if it.wording.id in supported]
    rivals = {it.id for it in claims if it.by == "agent" and (it.corrects or gists.is_equation(it.text))}
    if not rivals:
        return found
    word = authority.PersonsWord(reader, held)
    if not any(map(word.upholds, facts.by_id(reader.ledger, supported - rivals).values())):
        return found
    return [_demoted(it, Reason.OUTRANKED) if it.id in rivals else it for it in found]


def _ranked(found: Sequence[Result], held: Sequence[Claim]) -> list[Result]:
    """Sort results, the best first. A correction comes before all older evidence, and takes its support."""
    corrected = {it.wording.id for it in held if it.wording.corrects and it.status == "active"}
    if leader := max([it for it in found if it.id in corrected], key=lambda it: it.score, default=None):
        older = {
            it.id
            for it in found
            if it is not leader and it.id not in corrected and (it.time or "") < (leader.time or "")
        }
        if leader.supported:
            found = [_demoted(it, Reason.CORRECTED) if it.id in older else it for it in found]
        found = [
            replace(it, score=min(it.score, weights.BEHIND_CORRECTION * leader.score))
            if it.id in older and not it.supported
            else it
            for it in found
        ]
    best: dict[tuple[str, str], Result] = {}
    for result in sorted(found, key=lambda it: (not it.supported, -it.score)):
        best.setdefault((result.id, result.text), result)
    return list(best.values())


def _diagnostics(inquiry: "Inquiry", ranked: Sequence[Result]) -> Diagnostics:
    if ranked:
        reason = f"The best result is {ranked[0].id}: {ranked[0].why}."
    elif inquiry.strangers:
        reason = f"Nothing is known of {inquiry.strangers[0]}."
    else:
        reason = f"Nothing has its words{' or its meaning' if inquiry.model else ''}."
    return Diagnostics(
        inquiry.terms,
        [it.text for it in inquiry.names],
        inquiry.strangers,
        inquiry.wanted,
        inquiry.sentence.negated,
        inquiry.looks_back,
        inquiry.reader.config.recall.model_name if inquiry.model else None,
        dict(Counter(it.kind for it in ranked)),
        reason,
    )


def _inventory(reader: Reader, topic: str | None) -> list[Topic]:
    groups = defaultdict(list)
    for it in authority.weighed(reader, reader.claims()):
        if it.status in STANDING and fold(topic or it.wording.topic) == fold(it.wording.topic):
            groups[it.wording.lens, it.wording.topic].append(it)
    return [
        Topic(lens, name, counts["active"], counts["disputed"], found[0].valid_from)
        for (lens, name), found in sorted(groups.items())
        for counts in [Counter(it.status for it in found)]
    ]
