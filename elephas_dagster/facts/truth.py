"""What is true, what was, and whether it can still be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elephas_dagster.api import passes
from elephas_dagster.common.paths import Root
from elephas_dagster.errors import ElephasError
from elephas_dagster.lookup import citations, views
from elephas_dagster.lookup import search as lookup
from elephas_dagster.lookup.views import FactView, Page, worded
from elephas_dagster.model.conversation import CLAIM
from elephas_dagster.model.ontology import LOW, TIERS
from elephas_dagster.pipeline.access import Reader, Report, Time, reading
from elephas_dagster.store import facts, listings
from elephas_dagster.store.listings import FactFilter


@dataclass(frozen=True)
class Finding:
    """`check` is dangling_source, stale_source, over_confident, interval_conflict or unknown_predicate."""

    check: str
    fact_id: str
    message: str


@dataclass(frozen=True)
class Lint:
    ok: bool
    findings: list[Finding]


def about(reader: Reader, subject: str | None, predicate: str | None = None) -> FactFilter:
    """The facts of a subject. One that is not known has none, which is no error."""
    known = subject is not None and lookup.matching(reader, subject)
    ends = None if subject is None else [lookup.find(reader, subject, prefer=["confirmed"]).id] if known else []
    symmetric = [name for name, it in reader.config.registry.items() if it.symmetric]
    return FactFilter(ends, [predicate] if predicate else None, as_subject=True, symmetric=symmetric)


def current(
    root: Root,
    subject: str | None = None,
    predicate: str | None = None,
    *,
    as_of: Time | None = None,
    known_at: Time | None = None,
    include_stale: bool = False,
    source_root: Path | None = None,
    limit: int = 200,
    offset: int = 0,
) -> Page[FactView]:
    """The facts that hold now, or `as_of` a time, as they are believed now or were `known_at` a time."""
    with reading(root, source_root) as reader:
        believed = reader.time(known_at)
        wanted = about(reader, subject, predicate)._replace(true_at=reader.time(as_of) or believed or reader.now)
        outdated = (
            [] if include_stale or (believed and believed < reader.now) else [it.id for it in _stale(reader, wanted)]
        )
        rows, total = listings.facts(reader.ledger, wanted._replace(known_at=believed, without=outdated), limit, offset)
        return Page(worded(reader, views.fact_views(reader, rows)), total)


def timeline(
    root: Root,
    subject: str,
    predicate: str | None = None,
    *,
    known_at: Time | None = None,
    source_root: Path | None = None,
    limit: int = 1000,
) -> Page[FactView]:
    """Every interval, with those held in conflict, from the earliest. Past the limit, the earliest are left out."""
    with reading(root, source_root) as reader:
        wanted = about(reader, subject, predicate)._replace(statuses=["confirmed", "conflict"])
        rows, total = listings.facts(reader.ledger, wanted._replace(known_at=reader.time(known_at)))
        rows.sort(key=lambda fact: (fact.valid_from or "", fact.valid_until or "~", fact.id))
        return Page(worded(reader, views.fact_views(reader, rows[-limit:])), total)


def stale(root: Root, subject: str | None = None, *, source_root: Path | None = None) -> list[FactView]:
    """The facts that have not ended, but whose sources changed or vanished."""
    with reading(root, source_root) as reader:
        return [it for it in _stale(reader, about(reader, subject)) if reader.now < (it.valid_until or "~")]


def _stale(reader: Reader, wanted: FactFilter) -> list[FactView]:
    rows, _ = listings.facts(reader.ledger, wanted._replace(asserted=True))
    return [it for it in views.fact_views(reader, rows) if it.stale]


def lint(root: Root, *, source_root: Path | None = None) -> Lint:
    with reading(root, source_root) as reader:
        found = findings(reader)
    return Lint(not found, found)


def findings(reader: Reader) -> list[Finding]:
    ledger, found = reader.ledger, []
    asserted = [
        it for it in listings.facts(ledger, FactFilter(asserted=True))[0] if reader.now < (it.valid_until or "~")
    ]
    backings = citations.backings(reader, asserted)
    for fact in asserted:
        backing = backings[fact.id]
        for source in backing.citations:
            if source.state != "ok":
                check, how = (
                    ("stale_source", "has changed")
                    if source.state == "changed"
                    else ("dangling_source", "does not resolve")
                )
                found.append(Finding(check, fact.id, f"{source.ref} {how}."))
        bears = max([LOW, *[source.bears for source in backing.citations]])
        if backing.citations and not backing.observed and fact.tier > bears:
            found.append(
                Finding("over_confident", fact.id, f"It is {TIERS[fact.tier]}, and its sources bear {TIERS[bears]}.")
            )
    for held in views.fact_views(reader, listings.facts(ledger, FactFilter(statuses=["conflict"]))[0]):
        found.append(Finding("interval_conflict", held.id, f"{held.dated_text(reader.config.zone)}: {held.reason}."))
    for predicate, count, example in facts.predicates_outside(ledger, [*reader.config.registry, CLAIM]):
        found.append(
            Finding("unknown_predicate", example, f"{predicate} is not in the settings. Facts with it: {count}.")
        )
    return found


def rebuild_facts(root: Root, *, source_root: Path | None = None, allow_dangling_source: bool = False) -> Report:
    """Like `rebuild`, but only if every source that is cited still resolves, unless that is allowed."""
    dangling = [it for it in lint(root, source_root=source_root).findings if it.check == "dangling_source"]
    if dangling and not allow_dangling_source:
        raise ElephasError(f"{_listed(dangling)} In a backfill, add --allow-dangling-source.")
    report = passes.rebuild(root)
    return replace(report, notices=[*report.notices, *[_listed([it]) for it in dangling]])


def _listed(found: Sequence[Finding]) -> str:
    return f"{found[0].fact_id}: {found[0].message}" + (f" Nor do {len(found) - 1} more." if found[1:] else "")
