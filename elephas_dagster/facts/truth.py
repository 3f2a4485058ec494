"""What is true, what was, and whether it can still be trusted."""

from dataclasses import dataclass
from pathlib import Path

from elephas_dagster.common.clock import Time
from elephas_dagster.lookup import citations, views
from elephas_dagster.lookup import search as lookup
from elephas_dagster.lookup.views import FactView, Page, worded
from elephas_dagster.model.conversation import CLAIM
from elephas_dagster.model.ontology import LOW, TIERS
from elephas_dagster.model.validity import has_ended
from elephas_dagster.store import fact_queries, facts
from elephas_dagster.store.fact_queries import FactFilter
from elephas_dagster.store.reader import Reader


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
    """Make a filter for the facts of a subject. One that is not known has none, which is no error."""
    known = subject is not None and lookup.matching(reader, subject)
    ends = None if subject is None else [lookup.find(reader, subject, prefer=["confirmed"]).id] if known else []
    symmetric = [name for name, it in reader.config.registry.items() if it.symmetric]
    return FactFilter(ends, [predicate] if predicate else None, as_subject=True, symmetric=symmetric)


def current(
    reader: Reader,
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
    """List the facts that hold now, or `as_of` a time, as they are believed now or were `known_at` a time."""
    reader = reader.with_sources_in(source_root)
    believed = reader.time(known_at)
    wanted = about(reader, subject, predicate)._replace(true_at=reader.time(as_of) or believed or reader.now)
    outdated = [] if include_stale or (believed and believed < reader.now) else [it.id for it in _stale(reader, wanted)]
    rows, total = fact_queries.page(reader.ledger, wanted._replace(known_at=believed, without=outdated), limit, offset)
    return Page(worded(reader, views.fact_views(reader, rows)), total)


def timeline(
    reader: Reader,
    subject: str,
    predicate: str | None = None,
    *,
    known_at: Time | None = None,
    source_root: Path | None = None,
    limit: int = 1000,
) -> Page[FactView]:
    """List every interval, with those in conflict, from the earliest. Past the limit, the earliest are left out."""
    reader = reader.with_sources_in(source_root)
    wanted = about(reader, subject, predicate)._replace(statuses=["confirmed", "conflict"])
    rows = fact_queries.some(reader.ledger, wanted._replace(known_at=reader.time(known_at)))
    rows.sort(key=lambda fact: (fact.valid_from or "", fact.valid_until or "~", fact.id))
    return Page(worded(reader, views.fact_views(reader, rows[-limit:])), len(rows))


def stale(reader: Reader, subject: str | None = None, *, source_root: Path | None = None) -> list[FactView]:
    """List the facts that have not ended, but whose sources changed or vanished."""
    reader = reader.with_sources_in(source_root)
    return [it for it in _stale(reader, about(reader, subject)) if not has_ended(it, reader.now)]


def _stale(reader: Reader, wanted: FactFilter) -> list[FactView]:
    rows = fact_queries.some(reader.ledger, wanted._replace(asserted=True))
    return [it for it in views.fact_views(reader, rows) if it.stale]


def lint(reader: Reader, *, source_root: Path | None = None) -> Lint:
    reader = reader.with_sources_in(source_root)
    found = findings(reader)
    return Lint(not found, found)


def findings(reader: Reader) -> list[Finding]:
    ledger, found = reader.ledger, []
    asserted = [it for it in fact_queries.some(ledger, FactFilter(asserted=True)) if not has_ended(it, reader.now)]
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
    for held in views.fact_views(reader, fact_queries.some(ledger, FactFilter(statuses=["conflict"]))):
        found.append(Finding("interval_conflict", held.id, f"{held.dated_text(reader.config.zone)}: {held.reason}."))
    for predicate, count, example in facts.predicates_outside(ledger, [*reader.config.registry, CLAIM]):
        found.append(
            Finding("unknown_predicate", example, f"{predicate} is not in the settings. Facts with it: {count}.")
        )
    return found
