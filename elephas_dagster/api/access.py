"""How an operation gets at the ledger: to read, to run a pass, or to make a decision."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from elephas_dagster import clock, config
from elephas_dagster.errors import ElephasError, LockedError
from elephas_dagster.layout import Root
from elephas_dagster.ontology import Actor, Depth
from elephas_dagster.passes.run import Progress, Run
from elephas_dagster.rows import Decision, DecisionKind
from elephas_dagster.store import decisions, facts, publisher
from elephas_dagster.store.inputs import Days
from elephas_dagster.store.ledger import Ledger, explained
from elephas_dagster.text import new_id

Time = str | datetime


@dataclass(frozen=True)
class Reader:
    root: Root
    config: config.Config
    ledger: Ledger
    now: str = field(default_factory=clock.now)
    source_root: Path | None = None  # where sources lie, if not where they did when they were cited

    def time(self, value: Time | None) -> str | None:
        return None if value is None else clock.require(value, self.config.zone)

    def day(self, time: str) -> str:
        return clock.local_day(time, self.config.zone)

    def minute(self, time: str) -> str:
        return clock.local_minute(time, self.config.zone)

    def decision(self, kind: DecisionKind, by: Actor, target: str, description: str, **more: Any) -> Decision:
        return Decision(new_id("dec"), kind, by, self.now, target, description, **more)


@dataclass(frozen=True)
class Report:
    """What a pass did."""

    run_id: str
    command: str
    summary: str
    counters: dict[str, int]
    notices: list[str]


@dataclass(frozen=True)
class Outcome:
    """A decision that was made. A queued one takes effect when the pass that holds the lock ends."""

    decision_id: str
    target: str
    description: str
    queued: bool
    notices: list[str] = field(default_factory=list)


@contextmanager
def reading(root: Root, source_root: Path | None = None) -> Iterator[Reader]:
    """One snapshot of the ledger. It neither waits for a pass nor holds one up."""
    with explained(root):
        root.create()
        settings = config.load(root)
        with Ledger(root.ledger) as ledger:
            if not publisher.is_ours(root, ledger):
                # The first use of a root, or of a graph that has to be adopted or mended.
                with suppress(LockedError):
                    for notice in perform(root, "elephas.init", ["chronicle"]).notices:
                        print(notice, file=sys.stderr)
            with ledger.transaction("DEFERRED"):
                yield Reader(root, settings, ledger, source_root=source_root)


def perform(
    root: Root,
    command: str,
    stages: Sequence[str],
    *,
    depth: Depth = Depth.IMMEDIATE,
    days: Days = None,
    rederive: bool = False,
    progress: Progress | None = None,
) -> Report:
    from elephas_dagster.passes import pipeline

    with pipeline.writing(root, command) as run:
        run.depth, run.days, run.rederive, run.progress = depth, days, rederive, progress or run.progress
        pipeline.complete(run, [stage for stage in pipeline.EVERY_STAGE if stage.__name__ in stages])
    return report(run)


def report(run: Run) -> Report:
    from elephas_dagster.passes import journaling

    return Report(run.id, run.command, journaling.summary(run), journaling.counted(run), run.notices)


def decide(root: Root, command: str, plan: Callable[[Reader], Decision], *, publish: bool = True) -> Outcome:
    """Make the decision that `plan` draws up, or queue it if a pass holds the lock.

    Without `publish`, the ledger shows it at once and the graph after the next pass.
    """
    from elephas_dagster.passes import deciding, pipeline

    try:
        with pipeline.writing(root, command) as run:
            stages = pipeline.CONSOLIDATE if publish else pipeline.UNPUBLISHED
            pipeline.perform(run, pipeline.DERIVE)
            try:
                decision = plan(Reader(root, run.config, run.ledger, run.now))
                deciding.enter(run, decision)
            except ElephasError:
                pipeline.complete(run, stages)
                raise
            pipeline.complete(run, stages)
            # An assertion may have joined a fact that was there.
            if fact := facts.holding_evidence_of(run.ledger, decision.target):
                decision.target = fact.id
    except LockedError:
        with reading(root) as reader:
            decision = plan(reader)
            deciding.overridden(reader.ledger, decision)
            decisions.enqueue(root, decision)
        return Outcome(decision.id, decision.target, decision.description, queued=True)
    return Outcome(decision.id, decision.target, decision.description, queued=False, notices=run.notices)
