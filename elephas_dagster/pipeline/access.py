"""How an operation gets at the ledger: to read, to run a pass, or to make a decision."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from elephas_dagster import config
from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root
from elephas_dagster.common.text import new_id
from elephas_dagster.decisions import queue
from elephas_dagster.errors import ElephasError, LockedError
from elephas_dagster.graph import publisher
from elephas_dagster.maintenance import timestamps
from elephas_dagster.model.conversation import Claim
from elephas_dagster.model.ontology import DEFAULT_ANIMA, Actor, Depth
from elephas_dagster.model.rows import Decision, DecisionKind
from elephas_dagster.store import claims, facts, spare_copies
from elephas_dagster.store.context import Progress, Run
from elephas_dagster.store.files import Days
from elephas_dagster.store.ledger import Ledger, explained

if TYPE_CHECKING:
    from elephas_dagster.erasure.tombstones import Tombstones

Time = str | datetime


def anima_of(anima_id: str | None) -> str:
    return str(anima_id or os.environ.get("ELEPHAS_ANIMA_ID") or DEFAULT_ANIMA)


def _tombstones(root: Root, ledger: Ledger) -> "Tombstones":
    from elephas_dagster.erasure import removal

    return removal.load(root, ledger)


def _stored_anima(root: Root, ledger: Ledger, anima_id: str | None) -> str:
    """An anima that is named after someone erased is stored under a mask."""
    anima = anima_of(anima_id)
    return _tombstones(root, ledger).mask(anima) if root.tombstones.exists() else anima


@dataclass(frozen=True)
class Reader:
    root: Root
    config: config.Config
    ledger: Ledger
    now: str = field(default_factory=clock.now)
    source_root: Path | None = None  # where sources lie, if not where they did when they were cited
    anima: str = field(default_factory=lambda: anima_of(None))  # who asks

    def claims(self, at: str | None = None) -> list[Claim]:
        """The claims that the asker may know of, as they stood at a time. The newest first."""
        found = claims.every(self.ledger, at or self.now)
        return [it for it in found if it.wording.anima == self.anima or self.config.shares(it.wording.anima)]

    def time(self, value: Time | None) -> str | None:
        return None if value is None else clock.require(value, self.config.zone)

    def day(self, time: str) -> str:
        return clock.local_day(time, self.config.zone)

    def minute(self, time: str) -> str:
        return clock.local_minute(time, self.config.zone)

    def redacted(self, text: str) -> str:
        """A text without the names of the erased."""
        return _tombstones(self.root, self.ledger).redact(text) if self.root.tombstones.exists() else text

    def decision(
        self, kind: DecisionKind, by: Actor, target: str, description: str, reason: str = "", **more: Any
    ) -> Decision:
        return Decision(new_id("dec"), kind, by, self.now, target, description, self.redacted(reason), **more)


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
    """A decision that was made. A queued one takes effect when the pass that holds the lock ends.

    `decision_id` is None if all was already as asked, so that there is nothing to undo.
    `replaced` has the words of the claims that a correction took the place of.
    """

    decision_id: str | None
    target: str
    description: str
    queued: bool
    notices: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)


class Unchanged(NamedTuple):
    """What a plan gives in place of a decision, when all is already as asked."""

    target: str
    description: str


Plan = Callable[[Reader], Decision | Unchanged]


@contextmanager
def reading(root: Root, source_root: Path | None = None, anima_id: str | None = None) -> Iterator[Reader]:
    """One snapshot of the ledger. It neither waits for a pass nor holds one up."""
    with explained(root):
        if not (read_only := root.is_read_only):
            root.create()
        with Ledger(root.ledger, read_only=read_only) as ledger:
            if not read_only and _needs_mending(root, ledger):
                with suppress(LockedError):
                    for notice in perform(root, "elephas.init", ["chronicle"]).notices:
                        print(notice, file=sys.stderr)
            settings = config.load(root)
            with ledger.transaction("DEFERRED"):
                anima = _stored_anima(root, ledger, anima_id)
                yield Reader(root, settings, ledger, timestamps.present(ledger), source_root, anima)


def _needs_mending(root: Root, ledger: Ledger) -> bool:
    """Whether this is the first use of a root, or the first after an upgrade, a loss or a wrong clock."""
    is_ours = publisher.is_ours(root, ledger)
    return not is_ours or bool(ledger.get("upgrading_from")) or timestamps.was_ahead(ledger, timestamps.present(ledger))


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
    from elephas_dagster.pipeline import runner

    with runner.writing(root, command) as run:
        run.depth, run.days, run.rederive, run.progress = depth, days, rederive, progress or run.progress
        runner.complete(run, [stage for stage in runner.EVERY_STAGE if stage.__name__ in stages])
    return report(run)


def report(run: Run) -> Report:
    from elephas_dagster.pipeline import action_journal

    return Report(run.id, run.command, action_journal.summary(run), action_journal.counted(run), run.notices)


def decide(root: Root, command: str, plan: Plan, *, publish: bool = True, anima_id: str | None = None) -> Outcome:
    """Make the decision that `plan` draws up, or queue it if a pass holds the lock.

    Without `publish`, the ledger shows it at once and the graph after the next pass.
    """
    from elephas_dagster.decisions import entry
    from elephas_dagster.pipeline import runner

    stages, outcome = runner.CONSOLIDATE if publish else runner.UNPUBLISHED, None
    try:
        with runner.writing(root, command) as run:
            runner.perform(run, runner.DERIVE)
            try:
                anima = _stored_anima(root, run.ledger, anima_id)
                planned = plan(Reader(root, run.config, run.ledger, run.now, anima=anima))
                if isinstance(planned, Decision):
                    entry.enter(run, planned)
            except ElephasError:
                runner.complete(run, stages)
                raise
            outcome = _outcome(planned, queued=False)
            spare_copies.update(root, run.ledger)
            runner.complete(run, stages)
            # An assertion may have joined a fact that was there.
            fact = facts.holding_evidence_of(run.ledger, outcome.target)
    except LockedError:
        return _enqueue(root, plan, anima_id)
    except ElephasError as failure:
        if not outcome:
            raise
        return replace(
            outcome, notices=[f"It is stored, and the next pass will finish the work. This one stopped: {failure}"]
        )
    return replace(outcome, target=fact.id if fact else outcome.target, notices=run.notices)


def _enqueue(root: Root, plan: Plan, anima_id: str | None) -> Outcome:
    from elephas_dagster.decisions import entry
    from elephas_dagster.pipeline import rehearsal

    with explained(root), queue.turn(root):
        # The queue is read first, since a decision leaves it only once the ledger has it.
        queued = queue.waiting(root)
        with (
            reading(root, anima_id=anima_id) as reader,
            rehearsal.after(root, reader.config, reader.ledger, queued) as ledger,
        ):
            planned = plan(replace(reader, ledger=ledger, now=timestamps.present(ledger)))
            if isinstance(planned, Decision):
                entry.overridden(ledger, planned)
        if isinstance(planned, Decision):
            queue.add(root, planned)
    return _outcome(planned, queued=True)


def _outcome(planned: Decision | Unchanged, *, queued: bool) -> Outcome:
    if isinstance(planned, Unchanged):
        return Outcome(None, planned.target, planned.description, queued=False)
    replaced = planned.details.get("replaced", [])
    return Outcome(planned.id, planned.target, planned.description, queued, replaced=replaced)
