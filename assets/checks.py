"""Asset checks. A broken invariant is an error; bad input, a missing model and a missed OKR are warnings."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import dagster as dg
import pandas as pd

from elephas_dagster.deployment.writer import HasWriter
from elephas_dagster.facts.truth import findings
from elephas_dagster.graph import publisher
from elephas_dagster.ingest.imports.stage import WATCHERS
from elephas_dagster.model.imported import Kind
from elephas_dagster.pipeline import invariants, okrs
from elephas_dagster.pipeline.reading import reader_of
from elephas_dagster.retrieval.stage import model_fault
from elephas_dagster.store import files, imports
from elephas_dagster.store.reader import Reader

from . import markdown
from .stages import POOL

WARN, ERROR = dg.AssetCheckSeverity.WARN, dg.AssetCheckSeverity.ERROR
_OKRS = {
    "promotion_precision": "The share of promoted facts that still stand after 30 days. Target: at least {}.",
    "identity_merge_accuracy": "The share of automatic merges that no person reversed. Target: at least {}.",
    "candidate_queue_age": "The median age of pending candidates, in hours. Target: at most {}.",
    "ingestion_coverage": "The share of journals ingested within one cycle. Target: at least {}.",
}


@dataclass
class Subject:
    """What the checks look at."""

    reader: Reader
    discreet: bool = False  # names are left out
    counters: Counter[str] | None = None  # of a pass that is not yet recorded

    @cached_property
    def measured(self) -> okrs.Okrs:
        return okrs.measured(self.reader.ledger, self.reader.now, self.counters)


class Verdict(NamedTuple):
    passed: bool
    metadata: dict[str, Any]
    description: str | None = None


class Check(NamedTuple):
    name: str
    asset: str
    severity: dg.AssetCheckSeverity
    description: str
    judge: Callable[[Subject], Verdict]


CHECKS: list[Check] = []
Judge = Callable[[Subject], Verdict]


def _check(asset: str, severity: dg.AssetCheckSeverity) -> Callable[[Judge], Judge]:
    """List a function as a check, under its own name. The UI shows its docstring."""

    def listed(judge: Judge) -> Judge:
        CHECKS.append(Check(judge.__name__, asset, severity, judge.__doc__ or "", judge))
        return judge

    return listed


@_check("signals", WARN)
def all_input_was_read(subject: Subject) -> Verdict:
    """No file is unreadable, and no item in one was skipped."""
    ledger = subject.reader.ledger
    unreadable = pd.DataFrame(files.unreadable(ledger), columns=files.Unreadable._fields, dtype=object)
    skipped = pd.DataFrame(files.skipped(ledger), columns=files.Skipped._fields, dtype=object)
    figures = {"unreadable_files": len(unreadable), "skipped_items": int(skipped["items"].sum())}
    if unreadable.empty and skipped.empty:
        return Verdict(True, figures)
    tables = markdown.tables(
        discreet=subject.discreet,
        unreadable_by_skill=unreadable["skill"].value_counts(dropna=False).reset_index(name="files"),
        unreadable=unreadable,
        skipped_by_skill=skipped,
    )
    return Verdict(False, figures | tables, "`elephas status` names each file and its fault.")


def _imports_were_read(kind: Kind, subject: Subject) -> Verdict:
    with imports.opened(subject.reader.root) as opened:
        latest = {source.path: source for source in imports.sources(opened) if source.kind == kind} if opened else {}
    unreadable = pd.DataFrame([(it.path, it.error) for it in latest.values() if it.error], columns=["path", "cause"])
    skipped = sum((Counter(json.loads(source.skipped)) for source in latest.values()), Counter[str]())
    figures = {"files": len(latest), "unreadable_files": len(unreadable), "skipped_items": skipped.total()}
    causes = pd.DataFrame(skipped.most_common(), columns=["cause", "items"])
    tables = markdown.tables(discreet=subject.discreet, unreadable=unreadable, skipped=causes)
    return Verdict(
        unreadable.empty, figures | tables, None if unreadable.empty else "`elephas imports list` names each."
    )


CHECKS += [
    Check(
        "files_were_read",
        it.__name__,
        WARN,
        "Each imported file was read to its end.",
        partial(_imports_were_read, kind),
    )
    for kind, it in WATCHERS.items()
]


@_check("facts", ERROR)
def each_fact_has_a_signal(subject: Subject) -> Verdict:
    """Every promoted node and relationship leads back to a signal."""
    return _none_of("facts_without_signal", invariants.facts_without_signal(subject.reader.ledger))


@_check("facts", ERROR)
def no_signal_is_orphaned(subject: Subject) -> Verdict:
    """Every signal reached a cluster, and every link a fact."""
    return _none_of("orphaned_signals", invariants.orphaned_signals(subject.reader.ledger))


@_check("facts", WARN)
def facts_pass_lint(subject: Subject) -> Verdict:
    """`elephas fact lint` finds nothing but conflicts, which are held for review as they should be."""
    found = findings(subject.reader)
    faults = markdown.frame(finding for finding in found if finding.check != "interval_conflict")
    figures = {"findings": len(faults), "conflicts_awaiting_review": len(found) - len(faults)}
    return Verdict(faults.empty, figures | markdown.tables(discreet=subject.discreet, found=faults))


@_check("chronicle", ERROR)
def graph_matches_ledger(subject: Subject) -> Verdict:
    """The graph is up to date, and has the rows of the ledger."""
    root, ledger = subject.reader.root, subject.reader.ledger
    wrong = [] if publisher.is_current(root, ledger) else ["it was not built from the ledger as it stands"]
    try:
        expected = publisher.published_counts(ledger) | invariants.graph_counts(ledger)
        wrong += publisher.mismatches(root.chronicle, expected)
    except RuntimeError as error:
        wrong.append(f"it cannot be read: {error}")
    return _none_of("mismatches", wrong)


@_check("embeddings", WARN)
def embedding_model_loads(subject: Subject) -> Verdict:
    """The model in `recall.model` can be loaded."""
    if not (cause := model_fault(subject.reader)):
        return Verdict(True, {})
    advice = "Recall searches text only. Mend `recall.model`, then materialize `embeddings`."
    return Verdict(False, {}, f"The model cannot be loaded: {cause}. {advice}")


def _okr_is_met(name: str, subject: Subject) -> Verdict:
    value = getattr(subject.measured, name)
    if value is None:
        return Verdict(True, {}, "There is nothing to measure yet.")
    if okrs.is_met(name, value):
        return Verdict(True, {name: float(value)})
    reason = f"{value:g} misses the target of {getattr(okrs.TARGETS, name):g}."
    if name == "ingestion_coverage":
        on_time, late, unreadable = okrs.coverage(subject.reader.ledger, subject.counters)
        reason += (
            f" Journals in the last {okrs.RUNS} passes that changed something: {on_time} read in time,"
            f" {late} read late, as when Elephas was stopped, and {unreadable} still unreadable."
        )
    return Verdict(False, {name: float(value)}, reason)


CHECKS += [
    Check(name, "chronicle", WARN, _OKRS[name].format(target), partial(_okr_is_met, name))
    for name, target in okrs.TARGETS._asdict().items()
]


def _none_of(name: str, found: list[str]) -> Verdict:
    return Verdict(not found, {name: len(found), **markdown.tables(discreet=False, found=pd.DataFrame({name: found}))})


def check_steps() -> list[dg.AssetChecksDefinition]:
    """Define one step for each asset that has checks."""
    return [_check_step(asset) for asset in dict.fromkeys(check.asset for check in CHECKS)]


def _check_step(asset: str) -> dg.AssetChecksDefinition:
    own = [check for check in CHECKS if check.asset == asset]
    specs = [dg.AssetCheckSpec(check.name, asset=asset, description=check.description) for check in own]

    @dg.multi_asset_check(name=f"{asset}_checks", specs=specs, can_subset=True, pool=POOL)
    def evaluate(
        context: dg.AssetCheckExecutionContext, ladybug: dg.ResourceParam[HasWriter]
    ) -> Iterator[dg.AssetCheckResult]:
        selected = {key.name for key in context.selected_asset_check_keys}
        with ladybug.writer.step(context.log) as run:
            subject = Subject(reader_of(run), run.discreet, run.counters)
            verdicts = [(check, check.judge(subject)) for check in own if check.name in selected]
        for check, verdict in verdicts:
            yield dg.AssetCheckResult(check_name=check.name, severity=check.severity, **verdict._asdict())

    return evaluate


def evaluations(subject: Subject, assets: Collection[str]) -> list[dg.AssetCheckEvaluation]:
    """Evaluate the checks of some assets outside a run."""
    return [
        dg.AssetCheckEvaluation(
            dg.AssetKey(check.asset), check.name, severity=check.severity, **check.judge(subject)._asdict()
        )
        for check in CHECKS
        if check.asset in assets
    ]
