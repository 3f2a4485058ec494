"""`elephas fact`."""

from pathlib import Path
from typing import Annotated

import typer

from elephas_dagster import api
from elephas_dagster.cli.common import AsOf, KnownAt, Limit, Offset, Reason, Who, command, group, more, say, table
from elephas_dagster.cli.display import show_facts, show_outcome
from elephas_dagster.cli.pass_commands import show_report
from elephas_dagster.common.paths import Root
from elephas_dagster.extraction.drafts import Measurement, Proposal
from elephas_dagster.facts.promotions import Tier
from elephas_dagster.facts.truth import Lint
from elephas_dagster.lookup.views import FactView, Page
from elephas_dagster.pipeline.deciding import Outcome
from elephas_dagster.pipeline.report import Report
from elephas_dagster.retrieval.packs import ContextPack
from elephas_dagster.retrieval.subject_packs import Routed

app = group("")
fact_app = group("Assert facts, and ask what holds or held.")
app.add_typer(fact_app, name="fact")

_SUBJECT = typer.Option(metavar="entity:NAME", help="A name, id or identifier.")
Subject = Annotated[str, _SUBJECT]
AnySubject = Annotated[str | None, _SUBJECT]
AnyPredicate = Annotated[str | None, typer.Option(help="Only this relationship type.")]
Sources = Annotated[
    list[str] | None, typer.Option(metavar="KIND:REF#LOCATOR", help="Such as doc:notes.md#L3. Repeatable.")
]
SourceRoot = Annotated[Path | None, typer.Option(help="Where sources lie. Default: where they lay when asserted.")]
IncludeStale = Annotated[bool, typer.Option("--include-stale", help="Also facts whose sources changed.")]
AllowDangling = Annotated[bool, typer.Option("--allow-dangling-source", help="For backfills only.")]
Budget = Annotated[int, typer.Option(help="The most tokens that the text may take.")]
When = Annotated[str | None, typer.Option(metavar="TIME", help="Default: now.")]


def _show_asserted(outcome: Outcome) -> None:
    show_outcome(outcome)
    say(f"Its id is {outcome.target}.")


@command(fact_app, _show_asserted, "assert")
def assert_(
    root: Root,
    subject: Subject,
    predicate: Annotated[str, typer.Option(help="A known relationship type.")],
    object: Annotated[str, typer.Option(help="A value, or entity:NAME.")],
    source_ref: Sources = None,
    valid_from: When = None,
    valid_until: Annotated[str | None, typer.Option(metavar="TIME")] = None,
    confidence: Annotated[Tier | None, typer.Option(help="At most, and by default, what the sources bear.")] = None,
    assertion_ref: Annotated[str | None, typer.Option(help="Your own reference to this assertion.")] = None,
    source_root: Annotated[Path, typer.Option(help="Where sources lie.")] = Path(),
    supersedes: Annotated[
        list[str] | None, typer.Option(metavar="FACT_ID", help="End that fact where this begins.")
    ] = None,
    allow_dangling_source: AllowDangling = False,
    by: Who = "person",
) -> Outcome:
    """State a fact, on the word of its sources.

    \b
    elephas fact assert --subject entity:atlas --predicate status --object beta \\
        --source-ref doc:notes.md#L3
    """
    return api.assert_fact(
        root,
        subject,
        predicate,
        object,
        source_ref or [],
        valid_from=valid_from,
        valid_until=valid_until,
        confidence=confidence,
        assertion_ref=assertion_ref,
        source_root=source_root,
        supersedes=supersedes or [],
        allow_dangling_source=allow_dangling_source,
        by=by,
    )


@command(fact_app, show_outcome)
def invalidate(
    root: Root,
    fact_id: Annotated[str, typer.Option(help="From `fact current`.")],
    invalidated_at: When = None,
    reason: Reason = "",
    assertion_ref: Annotated[str, typer.Option(help="Your own reference to this decision.")] = "",
    source_root: Annotated[Path | None, typer.Option(hidden=True)] = None,
    by: Who = "person",
) -> Outcome:
    """End a fact. It stays in the timeline."""
    return api.invalidate(root, fact_id, invalidated_at, " ".join(filter(None, (reason, assertion_ref))), by=by)


def _show_page(page: Page[FactView]) -> None:
    show_facts(page.items, "No facts.")
    more(len(page.items), page.total)


@command(fact_app, _show_page)
def current(
    root: Root,
    subject: AnySubject = None,
    predicate: AnyPredicate = None,
    as_of: AsOf = None,
    known_at: KnownAt = None,
    include_stale: IncludeStale = False,
    source_root: SourceRoot = None,
    limit: Limit = 200,
    offset: Offset = 0,
) -> Page[FactView]:
    """Show what holds now, or held at a time.

    Example: elephas fact current --subject "Ada Quill" --as-of 2025-07-01
    """
    return api.current(
        root,
        subject,
        predicate,
        as_of=as_of,
        known_at=known_at,
        include_stale=include_stale,
        source_root=source_root,
        limit=limit,
        offset=offset,
    )


@command(fact_app, _show_page)
def timeline(
    root: Root,
    subject: Subject,
    predicate: AnyPredicate = None,
    known_at: KnownAt = None,
    source_root: SourceRoot = None,
    limit: Limit = 1000,
) -> Page[FactView]:
    """Show how a subject's facts changed."""
    return api.timeline(root, subject, predicate, known_at=known_at, source_root=source_root, limit=limit)


def _show_stale(found: list[FactView]) -> None:
    rows = [(it.text, it.id, source.ref, source.state) for it in found for source in it.sources if source.state != "ok"]
    table(["fact", "id", "source", "state"], rows, "No fact is stale.")


@command(fact_app, _show_stale)
def stale(root: Root, subject: AnySubject = None, source_root: SourceRoot = None) -> list[FactView]:
    """List facts whose sources changed or vanished."""
    return api.stale(root, subject, source_root=source_root)


def _show_lint(found: Lint) -> None:
    table(["check", "fact", "finding"], [(it.check, it.fact_id, it.message) for it in found.findings], "No findings.")


@command(fact_app, _show_lint)
def lint(root: Root, source_root: SourceRoot = None) -> Lint:
    """Check sources, predicates, intervals and confidence."""
    return api.lint(root, source_root=source_root)


def _show_pack(found: ContextPack) -> None:
    say(
        found.bundle_text or "No facts.",
        *["Left out: {left_out}. --json says why.".format(**found.meta)] * bool(found.trace),
    )


@command(fact_app, _show_pack)
def pack(
    root: Root,
    subject: Subject,
    budget_tokens: Budget = 1200,
    as_of: AsOf = None,
    include_stale: IncludeStale = False,
    source_root: SourceRoot = None,
) -> ContextPack:
    """Give a subject's facts as cited text within a budget."""
    return api.pack(root, subject, budget_tokens, as_of=as_of, include_stale=include_stale, source_root=source_root)


def _show_routed(found: Routed) -> None:
    if found.pack:
        say(f"About {found.receipt.subject} ({found.receipt.subject_id}):")
        _show_pack(found.pack)
    else:
        say(found.receipt.reason, *found.receipt.alternatives)


@command(fact_app, _show_routed)
def route(root: Root, text: str, budget_tokens: Budget = 1200, source_root: SourceRoot = None) -> Routed:
    """Find the subject of a question, and give its pack."""
    return api.route(root, text, budget_tokens, source_root=source_root)


def _show_proposal(found: Proposal) -> None:
    rows = [(it.subject, it.predicate, it.object, it.sentence) for it in found.drafts]
    table(["subject", "predicate", "object", "from"], rows, "No clear statement found.")
    say("Nothing was written. `elephas fact assert` makes a draft a fact.")


@command(fact_app, _show_proposal)
def propose(
    root: Root,
    text: Annotated[str, typer.Option(help="Plain statements.")],
    source_ref: Sources = None,
    source_root: Annotated[Path | None, typer.Option(hidden=True)] = None,
) -> Proposal:
    """Draft facts from text, for review. Writes nothing."""
    return api.propose(root, text, source_ref or [])


def _show_measurement(found: Measurement) -> None:
    say(f"Precision {found.precision} of {found.drafts} drafts. Recall {found.recall} of {found.golden} golden facts.")
    table([""] * 4, [("wrong", *it) for it in found.wrong] + [("missed", *it) for it in found.missed])


@command(fact_app, _show_measurement)
def measure_extraction(
    root: Root,
    corpus: Annotated[Path, typer.Option(help='Plain text, or JSON Lines with "text".')],
    golden: Annotated[Path, typer.Option(help="JSON Lines with subject, predicate and object.")],
) -> Measurement:
    """Measure the precision and recall of `propose`."""
    return api.measure_extraction(root, corpus, golden)


@command(fact_app, show_report)
def rebuild(root: Root, source_root: SourceRoot = None, allow_dangling_source: AllowDangling = False) -> Report:
    """Derive all facts again, if their sources still resolve."""
    return api.rebuild_facts(root, source_root=source_root, allow_dangling_source=allow_dangling_source)
