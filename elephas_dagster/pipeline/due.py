"""Whether a pass has anything to do. Each question is answered with a reason, or None, and without the lock."""

from collections.abc import Iterator, Mapping

from elephas_dagster import config
from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import queue
from elephas_dagster.erasure import scrub
from elephas_dagster.ingest import discovery
from elephas_dagster.maintenance import timestamps
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline.registry import STAGES, Reasons, Stage, Step
from elephas_dagster.store import events, files, runs, signals
from elephas_dagster.store.ledger import Ledger
from elephas_dagster.store.reader import Reader


def new_journals(root: Root, ledger: Ledger) -> str | None:
    """Quick enough to ask every few seconds, since settled folders are not opened."""
    if files.count_waiting(ledger):
        return "files wait to be read"
    return "new journals" if any(discovery.unlisted_journals(root, ledger)) else None


def new_intake(root: Root, ledger: Ledger) -> str | None:
    if news := discovery.intake_news(root, ledger):
        return news
    if events.waiting(root):
        return "new events"
    return "queued decisions" if queue.files(root) else None


def work(root: Root, ledger: Ledger, depth: Depth, now: str) -> str | None:
    """Give one reason for a pass of this depth.

    A scheduled pass leaves news to the immediate one. A deep pass, which comes once a day, does not wait for that.
    """
    reader = Reader(root, config.load(root), ledger, now, erased=lambda: None)
    for each in (Depth.DEEP, Depth.IMMEDIATE) if depth == Depth.DEEP else (depth,):
        # The last stages are asked first, since listing the journals takes longest.
        for due in [_OF_THE_WHOLE, *[stage.due for stage in reversed(STAGES)]]:
            for reason in due[each](reader) if each in due else ():
                return reason
    return None


def last_pass(ledger: Ledger, depth: Depth) -> str | None:
    """Say when a pass of this depth or a greater one last began."""
    return max(ledger.get(f"last_{it.name.lower()}", "") for it in Depth if it >= depth) or None


def last_work(ledger: Ledger) -> str | None:
    """Give the time at which journals were last listed or facts last judged, by any writer."""
    return max(ledger.get("last_ingest", ""), last_pass(ledger, Depth.IMMEDIATE) or "") or None


def finished_stages(reader: Reader) -> list[Stage]:
    """List the stages that have nothing to do, and whose inputs have nothing to do."""
    finished: dict[Step, Stage] = {}
    for stage in STAGES:
        reasons = stage.due.get(Depth.IMMEDIATE)
        if all(step in finished for step in stage.inputs) and not (reasons and any(reasons(reader))):
            finished[stage.step] = stage
    return list(finished.values())


def _unfinished(reader: Reader) -> Iterator[str]:
    root, ledger = reader.root, reader.ledger
    if queue.files(root):
        yield "queued decisions"
    if ledger.count("todo"):
        yield "a stage has work left"
    if scrub.is_unfinished(root, ledger):
        yield "an erasure is not finished"
    if timestamps.was_ahead(ledger, reader.now):
        yield "the clock was ahead"
    if clock.was_modified(root.config, last_pass(ledger, Depth.IMMEDIATE), reader.now):
        yield "the settings changed"


def _changed_since_deep(reader: Reader) -> Iterator[str]:
    ledger = reader.ledger
    if not (last := last_pass(ledger, Depth.DEEP)):
        if signals.newest(ledger) or events.newest(ledger):
            yield "no deep pass has run yet"
    elif runs.changed_since(ledger, last):
        yield "the ledger changed since the last deep pass"
    elif clock.was_modified(reader.root.config, last, reader.now):
        yield "the settings changed"


# The reasons that belong to no one stage.
_OF_THE_WHOLE: Mapping[Depth, Reasons] = {Depth.IMMEDIATE: _unfinished, Depth.DEEP: _changed_since_deep}
