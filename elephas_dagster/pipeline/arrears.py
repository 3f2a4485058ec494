"""Finishes the work of decisions that were queued, or made without publishing."""

from typing import NamedTuple

from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import queue
from elephas_dagster.graph import publisher
from elephas_dagster.pipeline.reading import reading
from elephas_dagster.pipeline.report import Report, report
from elephas_dagster.store import events, lock


class Arrears(NamedTuple):
    queued: bool
    unpublished: bool  # the graph is behind the ledger, or events wait to be taken in
    locked: bool


def arrears(root: Root) -> Arrears:
    with reading(root) as reader:
        is_behind = not publisher.is_current(root, reader.ledger) or bool(events.waiting(root))
        return Arrears(bool(queue.files(root)), is_behind, bool(lock.other_writer(root)))


def settle(root: Root, publish: bool = True) -> Report:
    """Apply what is queued and drain intake, once: going round again would keep a quick reviewer locked out."""
    from elephas_dagster.pipeline import registry, runner

    with runner.writing(root, "elephas.consolidate.immediate") as run:
        runner.perform(run, registry.CONSOLIDATE if publish else registry.UNPUBLISHED)
    return report(run)
