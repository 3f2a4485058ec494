"""Applies the decisions that were queued while a pass held the lock."""

from pathlib import Path

from msgspec.structs import replace

from elephas_dagster.common import clock
from elephas_dagster.common.paths import SKILL, free_name
from elephas_dagster.decisions import queue
from elephas_dagster.decisions.entry import enter, unloaded
from elephas_dagster.errors import ElephasError
from elephas_dagster.facts.stage import facts
from elephas_dagster.identity.candidates import candidates
from elephas_dagster.identity.stage import identity_clusters
from elephas_dagster.model.decisions import Decision
from elephas_dagster.store import decisions, files, spare_copies
from elephas_dagster.store.context import Run


def drain(run: Run) -> int:
    """Apply the decisions that were made while the lock was held, and return how many files that took."""
    paths = queue.files(run.root)
    for path in paths:
        if isinstance(found := queue.read(path), Decision):
            apply(run, found)
            spare_copies.update(run.root, run.ledger)
            path.unlink()
        else:
            _set_aside(run, path, found)
    return len(paths)


def apply(run: Run, decision: Decision) -> None:
    """Enter a queued decision and derive what follows, so that the next one meets that. A refusal is logged."""
    try:
        enter(run, decision)
    except ElephasError as refusal:
        with run.ledger.transaction():
            decisions.add(run.ledger, replace(unloaded(decision), revoked_by=decision.id, refusal=str(refusal)))
        run.notices.append(f"A queued decision was refused ({decision.description}): {refusal}")
    for stage in (candidates, identity_clusters, facts):
        stage(run)


def _set_aside(run: Run, path: Path, cause: str) -> None:
    aside = path.rename(free_name(run.root.errors, f"{path.name[:200]}.error"))
    run.notices.append(f"{path} holds no decision ({cause}), and is now {aside}.")
    day = clock.local_day(run.now, run.config.zone)
    files.note_trouble(run.ledger, str(aside.relative_to(run.root.path)), day, SKILL, "a damaged file in the queue")
