"""Facts and candidates: what holds, and the decisions that change it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from elephas_dagster.common.clock import Time
from elephas_dagster.common.paths import Root
from elephas_dagster.errors import ElephasError
from elephas_dagster.facts import assertions, promotions, truth
from elephas_dagster.model.decisions import Promotion, Rejection
from elephas_dagster.model.ontology import Actor
from elephas_dagster.pipeline.deciding import Outcome, decide
from elephas_dagster.pipeline.reading import on_root
from elephas_dagster.pipeline.report import Report

current = on_root(truth.current)
timeline = on_root(truth.timeline)
stale = on_root(truth.stale)
lint = on_root(truth.lint)
list_candidates = on_root(promotions.list_candidates)


def promote(root: Root, target: str, reason: str = "", *, by: Actor = "person", publish: bool = True) -> Outcome:
    """Make a candidate a node, or a pending or conflicting fact a fact, with its ends."""
    plan = partial(promotions.rule, kind=Promotion, target=target, reason=reason)
    return decide(root, "elephas.candidates.promote", plan, by, publish)


def reject(root: Root, target: str, reason: str, *, by: Actor = "person", publish: bool = True) -> Outcome:
    """Keep a candidate or a fact out of Chronicle, whatever evidence follows."""
    plan = partial(promotions.rule, kind=Rejection, target=target, reason=reason)
    return decide(root, "elephas.candidates.reject", plan, by, publish)


def assert_fact(
    root: Root,
    subject: str,
    predicate: str,
    object: str,
    source_refs: Sequence[str],
    *,
    valid_from: Time | None = None,
    valid_until: Time | None = None,
    confidence: promotions.Tier | None = None,
    assertion_ref: str | None = None,
    source_root: Path | None = None,
    supersedes: Sequence[str] = (),
    allow_dangling_source: bool = False,
    by: Actor = "person",
    publish: bool = True,
    anima_id: str | None = None,
) -> Outcome:
    """State a fact, on the word of its sources. Files are sought under `source_root`, by default the root."""
    plan = partial(
        assertions.assert_fact,
        subject=subject,
        predicate=predicate,
        object=object,
        source_refs=source_refs,
        valid_from=valid_from,
        valid_until=valid_until,
        confidence=confidence,
        assertion_ref=assertion_ref,
        source_root=source_root,
        supersedes=supersedes,
        allow_dangling_source=allow_dangling_source,
    )
    return decide(root, "elephas.fact.assert", plan, by, publish, anima_id)


def invalidate(
    root: Root, fact: str, at: Time | None = None, reason: str = "", *, by: Actor = "person", publish: bool = True
) -> Outcome:
    """End a fact at a time, by default now. It stays in the timeline."""
    plan = partial(assertions.invalidate, fact=fact, at=at, reason=reason)
    return decide(root, "elephas.fact.invalidate", plan, by, publish)


def rebuild_facts(root: Root, *, source_root: Path | None = None, allow_dangling_source: bool = False) -> Report:
    """Like `rebuild`, but only if every source that is cited still resolves, unless that is allowed."""
    from elephas_dagster.pipeline.passes import rebuild

    dangling = [it for it in lint(root, source_root=source_root).findings if it.check == "dangling_source"]
    if dangling and not allow_dangling_source:
        raise ElephasError(f"{_listed(dangling)} In a backfill, add --allow-dangling-source.")
    report = rebuild(root)
    return replace(report, notices=[*report.notices, *[_listed([it]) for it in dangling]])


def _listed(found: Sequence[truth.Finding]) -> str:
    return f"{found[0].fact_id}: {found[0].message}" + (f" Nor do {len(found) - 1} more." if found[1:] else "")
