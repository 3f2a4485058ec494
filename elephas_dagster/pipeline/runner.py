"""A run from start to end: the lock, the stages in their order, and the journal."""

import gc
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress

from elephas_dagster import config
from elephas_dagster.common.paths import Root
from elephas_dagster.erasure import removal, scrub
from elephas_dagster.graph.stage import chronicle, head_start
from elephas_dagster.identity.candidates import candidates
from elephas_dagster.ingest.imports.erasing import scrub_imports
from elephas_dagster.maintenance import restore, retention, safekeeping, takeover, timestamps, upgrade, wrong_clocks
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import action_journal, queued, rehearsal
from elephas_dagster.pipeline.registry import DERIVE, PUBLISH, UNLOCKED, Step
from elephas_dagster.store import claims
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.ledger import Ledger, explained
from elephas_dagster.store.lock import write_lock

ERASE: tuple[Step, ...] = *DERIVE, scrub_imports, scrub.scrub, *PUBLISH, safekeeping.renew, scrub.finish


@contextmanager
def writing(root: Root, command: str, holder: str | None = None) -> Iterator[Run]:
    """Hold the lock for one run, until it ends or calls `release`. `holder` is what another writer is told of it."""
    with explained(root), ExitStack() as opened, ExitStack() as locked:
        root.create()
        locked.enter_context(write_lock(root, holder or command))
        restore.finish(root)
        ledger = opened.enter_context(Ledger(root.ledger))
        run = Run(root, config.load(root), ledger, command, now=timestamps.present(ledger), release=locked.close)
        locked.enter_context(_recorded(run))
        _prepare(run)
        yield run


@contextmanager
def _recorded(run: Run) -> Iterator[None]:
    try:
        yield
        retention.clear_old(run)
    except Exception:
        # Whatever stopped the run may stop this too, and is the error worth showing.
        with suppress(OSError, sqlite3.Error):
            action_journal.record(run, succeeded=False)
        raise
    action_journal.record(run, succeeded=not run.has_failed())


def _prepare(run: Run) -> None:
    """Put right whatever an older release, a loss, a crash or a wrong clock has left, and apply the queue."""
    ledger = run.ledger
    run.config = removal.with_masked_animas(run.config, removal.load(run.root, ledger).mask)
    if is_upgraded := upgrade.is_due(ledger):
        upgrade.upgrade(run)
    is_taken_over = takeover.ensure_ours(run)
    is_recovered = safekeeping.ensure_in_step(run)
    if is_taken_over:
        safekeeping.name_losses(run, [f"the words of a claim ({it})" for it in claims.without_wording(ledger)])
    drain(run)
    is_set_back = wrong_clocks.ensure_sound(run)
    if scrub.is_unfinished(run.root, ledger):
        perform(run, ERASE)
    elif is_upgraded or is_taken_over or is_recovered or is_set_back:
        perform(run, PUBLISH)


def drain(run: Run) -> int:
    """Apply the queued decisions, each as an immediate pass would."""
    depth, rederive = run.depth, run.rederive
    run.depth, run.rederive = Depth.IMMEDIATE, False
    count = queued.drain(run)
    run.depth, run.rederive = depth, rederive
    rehearsal.discard(run.root)
    return count


def complete(run: Run, stages: Sequence[Step]) -> None:
    """Run stages, and then again for any decisions that were queued meanwhile."""
    perform(run, [stage for stage in stages if stage not in UNLOCKED])
    depth = run.depth
    while drain(run):
        run.depth, run.rederive = Depth.IMMEDIATE, False
        perform(run, PUBLISH if chronicle in stages else DERIVE)
    run.depth = depth
    perform(run, [stage for stage in stages if stage in UNLOCKED])


def perform(run: Run, stages: Sequence[Step]) -> Change:
    """Run stages in order, and return what the last one did."""
    change = Change()
    # The stages build millions of objects that live until they end, which the collector would keep walking.
    collecting = gc.isenabled()
    gc.disable()
    try:
        with ExitStack() as ahead:
            for number, stage in enumerate(stages, 1):
                run.progress(stage.__name__, 0, 0)
                if stage in UNLOCKED:
                    run.release()
                change = stage(run)
                if stage is candidates and candidates not in stages[number:] and chronicle in stages[number:]:
                    ahead.enter_context(head_start(run))
    finally:
        if collecting:
            gc.enable()
    return change
