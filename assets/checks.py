"""Asset checks. A broken invariant is an error; bad input and a missed OKR are warnings."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import dagster as dg

from elephas_dagster.common import clock
from elephas_dagster.deployment import log_redaction
from elephas_dagster.facts.truth import findings
from elephas_dagster.graph import publisher
from elephas_dagster.pipeline import invariants, okrs
from elephas_dagster.pipeline.reading import reader_of
from elephas_dagster.store import files as inputs
from elephas_dagster.store.context import Run

from . import markdown
from .stages import POOL

WARN = dg.AssetCheckSeverity.WARN
_OKRS = {
    "promotion_precision": "The share of promotions that still stand after 30 days. Target: at least {}.",
    "identity_merge_accuracy": "The share of automatic merges that no person reversed. Target: at least {}.",
    "candidate_queue_age": "The median age of pending candidates, in hours. Target: at most {}.",
    "ingestion_coverage": "The share of journals ingested within one cycle. Target: at least {}.",
}


@dg.asset_check(asset="signals", pool=POOL, description="No file is unreadable, and no item in one was skipped.")
def all_input_was_read(ladybug: dg.ResourceParam[Run]) -> dg.AssetCheckResult:
    unreadable, skipped = inputs.unreadable(ladybug.ledger), inputs.skipped(ladybug.ledger)
    metadata: dict[str, Any] = {"unreadable_files": len(unreadable), "skipped_items": sum(it.items for it in skipped)}
    by_skill = Counter(file.skill for file in unreadable).most_common()
    tables = {
        "unreadable_by_skill": [{"skill": skill, "files": files} for skill, files in by_skill],
        "unreadable": [file._asdict() for file in unreadable],
        "skipped_by_skill": [items._asdict() for items in skipped],
    }
    metadata |= markdown.tables(ladybug, **tables)
    return dg.AssetCheckResult(passed=not unreadable and not skipped, severity=WARN, metadata=metadata)


@dg.asset_check(asset="facts", pool=POOL, description="Every promoted node and relationship leads back to a signal.")
def each_fact_has_a_signal(ladybug: dg.ResourceParam[Run]) -> dg.AssetCheckResult:
    return _none_of("facts_without_signal", invariants.facts_without_signal(ladybug.ledger))


@dg.asset_check(asset="facts", pool=POOL, description="Every signal reached a cluster, and every link a fact.")
def no_signal_is_orphaned(ladybug: dg.ResourceParam[Run]) -> dg.AssetCheckResult:
    return _none_of("orphaned_signals", invariants.orphaned_signals(ladybug.ledger))


@dg.asset_check(asset="facts", pool=POOL, description="`elephas fact lint` finds nothing.")
def facts_pass_lint(ladybug: dg.ResourceParam[Run]) -> dg.AssetCheckResult:
    with log_redaction.failing(ladybug.discreet):
        found = findings(reader_of(ladybug))
    shown = markdown.tables(ladybug, found=[asdict(it) for it in found])
    return dg.AssetCheckResult(passed=not found, severity=WARN, metadata={"findings": len(found), **shown})


@dg.asset_check(asset="chronicle", pool=POOL, description="The graph is up to date, and has the rows of the ledger.")
def graph_matches_ledger(ladybug: dg.ResourceParam[Run]) -> dg.AssetCheckResult:
    root, ledger = ladybug.root, ladybug.ledger
    wrong = [] if publisher.is_current(root, ledger) else ["it was not built from the ledger as it stands"]
    try:
        wrong += publisher.mismatches(
            root.chronicle, publisher.published_counts(ledger) | invariants.graph_counts(ledger)
        )
    except RuntimeError as error:
        wrong.append(f"it cannot be read: {error}")
    return _none_of("mismatches", wrong)


@dg.multi_asset_check(
    specs=[
        dg.AssetCheckSpec(name, asset="chronicle", description=_OKRS[name].format(target))
        for name, target in okrs.TARGETS._asdict().items()
    ],
    can_subset=True,
    pool=POOL,
)
def okrs_are_met(
    context: dg.AssetCheckExecutionContext, ladybug: dg.ResourceParam[Run]
) -> Iterator[dg.AssetCheckResult]:
    measured = okrs.measured(ladybug.ledger, clock.now(), ladybug.counters)._asdict()
    for key in sorted(context.selected_asset_check_keys):
        value = measured[key.name]
        yield dg.AssetCheckResult(
            check_name=key.name,
            passed=okrs.is_met(key.name, value) is not False,
            severity=WARN,
            description="There is nothing to measure yet." if value is None else None,
            metadata={} if value is None else {key.name: float(value)},
        )


def _none_of(name: str, found: list[str]) -> dg.AssetCheckResult:
    shown = {"found": markdown.table([{name: it} for it in found])} if found else {}
    return dg.AssetCheckResult(passed=not found, metadata={name: len(found), **shown})


CHECKS = (
    all_input_was_read,
    each_fact_has_a_signal,
    no_signal_is_orphaned,
    facts_pass_lint,
    graph_matches_ledger,
    okrs_are_met,
)
