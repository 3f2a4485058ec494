"""Whether a pass has anything to do. Each question is answered with a reason, or None, and without the lock."""

import os
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from elephas_dagster import config
from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root
from elephas_dagster.conversations import queries
from elephas_dagster.conversations.memories import ARCHIVE_DAYS
from elephas_dagster.decisions import queue
from elephas_dagster.erasure import scrub
from elephas_dagster.errors import LockedError
from elephas_dagster.graph import publisher
from elephas_dagster.ingest import discovery, scan
from elephas_dagster.ingest.journals.reader import CLOSED
from elephas_dagster.ingest.journals.spellings import READER_VERSION
from elephas_dagster.ingest.stage import PATIENCE_NS
from elephas_dagster.model.confidence import Policy
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import invariants
from elephas_dagster.retrieval import vectors
from elephas_dagster.store import events, facts, files, signals
from elephas_dagster.store.ledger import Ledger
from elephas_dagster.store.lock import write_lock


def new_journals(root: Root, ledger: Ledger) -> str | None:
    """Quick enough to ask every few seconds, since settled folders are not opened."""
    if files.count_waiting(ledger):
        return "files wait to be read"
    return "new journals" if any(discovery.unlisted_journals(root, ledger)) else None


def new_intake(root: Root, ledger: Ledger) -> str | None:
    if discovery.unlisted_intake(root, ledger):
        return "new intake files"
    if events.waiting(root):
        return "new events"
    return "queued decisions" if queue.files(root) else None


def work(root: Root, ledger: Ledger, depth: Depth, now: str) -> str | None:
    """What a pass of this depth would do that a shallower one would not."""
    reasons = {Depth.IMMEDIATE: _immediate, Depth.SCHEDULED: _scheduled, Depth.DEEP: _deep}[depth]
    return next(filter(None, reasons(root, ledger, now)), None)


def last_pass(ledger: Ledger, depth: Depth) -> str | None:
    """When a pass of this depth or a greater one last began."""
    return max(ledger.get(f"last_{it.name.lower()}", "") for it in Depth if it >= depth) or None


def other_writer(root: Root) -> str | None:
    """The refusal that a run would meet now."""
    # Trying a free lock could turn a writer away, so it is tried only while it bears a holder's name.
    # That name is stale after a crash, and the try then wipes it.
    if root.lock.exists() and root.lock.stat().st_size:
        try:
            with write_lock(root, "a check for a crashed writer"):
                pass
        except LockedError as refusal:
            return str(refusal)
    return None


def _immediate(root: Root, ledger: Ledger, now: str) -> Iterator[str | None]:
    cursors = {signals.newest(ledger), *[ledger.get(name, 0) for name in ("scored", "clustered", "linked")]}
    if len(cursors) > 1 or ledger.count("todo") or files.count_waiting(ledger):
        yield "a stage has work left"
    if len({events.newest(ledger), ledger.get("summarised", 0), ledger.get("learned", 0)}) > 1:
        yield "events wait for their memories"
    if vectors.waiting(ledger, 1) and config.load(root).recall.model_name:
        yield "events or claims wait for their embeddings"
    if scrub.is_unfinished(root, ledger):
        yield "an erasure is not finished"
    if not publisher.is_current(root, ledger):
        yield "Chronicle is out of date"
    if _modified(root.config, last_pass(ledger, Depth.IMMEDIATE), now):
        yield "the settings changed"
    if ledger.get("reader") != READER_VERSION:
        yield "the reader changed"
    yield new_intake(root, ledger)
    if _worth_another_try(root, ledger):
        yield "an unreadable file is worth another try"
    if any(discovery.unlisted_journals(root, ledger, thorough=True)):
        yield "new or changed journals"


def _scheduled(root: Root, ledger: Ledger, now: str) -> Iterator[str]:
    before = Policy.at(Depth.SCHEDULED, now).ripe_before
    if facts.ripe_nodes(ledger, before) or facts.ripe_subjects(ledger, before):
        yield "evidence of medium confidence is a day old"


def _deep(root: Root, ledger: Ledger, now: str) -> Iterator[str | None]:
    if not (last := last_pass(ledger, Depth.DEEP)):
        yield (
            "no deep pass has run yet"
            if signals.newest(ledger) or events.newest(ledger)
            else new_journals(root, ledger)
        )
        return
    if invariants.changed_since(ledger, last):
        yield "the ledger changed since the last deep pass"
    if any(_modified(path, last, now) for path in (root.config, root.weave, Path(f"{root.weave}-wal"))):
        yield "the settings or Weave changed"
    if invariants.any_fading(ledger, *[Policy.at(Depth.DEEP, time).faded_before for time in (last, now)]):
        yield "weak candidates are old enough to archive"
    if queries.any_memory_fading(ledger, *[clock.shifted(time, -ARCHIVE_DAYS) for time in (last, now)]):
        yield "memories are old enough to archive"
    if ledger.get("names_left"):
        yield "names wait for their embeddings"
    if invariants.any_turning(ledger, last, now):
        yield "a fact began or ceased to hold"
    yield new_journals(root, ledger) or new_intake(root, ledger)


def _modified(path: Path, after: str | None, now: str) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    # Merely reading a SQLite file can leave an empty log beside it.
    return status.st_size > 0 and (after or "") < clock.stamp(datetime.fromtimestamp(status.st_mtime, UTC)) <= now


def _worth_another_try(root: Root, ledger: Ledger) -> bool:
    """A file that can be opened by now, or one in intake whose writer has had time enough."""
    closed = [root.path / file.path for file in files.unreadable(ledger) if file.cause.startswith(CLOSED)]
    before = time.time_ns() - PATIENCE_NS
    abandoned = [root.intake / name for name, _, changed in scan.intake_folder(root).files if changed < before]
    return any(os.access(path, os.R_OK) for path in closed + abandoned)
