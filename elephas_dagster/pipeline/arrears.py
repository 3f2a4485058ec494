"""Finishes the work of decisions that were queued, or made without publishing."""

from typing import NamedTuple

from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import queue
from elephas_dagster.graph import publisher
from elephas_dagster.pipeline.access import Report, reading, report


class Arrears(NamedTuple):
    queued: bool
    unpublished: bool
    locked: bool


def arrears(root: Root) -> Arrears:
    from elephas_dagster.pipeline import due

    with reading(root) as reader:
        current = publisher.is_current(root, reader.ledger)
        return Arrears(bool(queue.files(root)), not current, bool(due.other_writer(root)))


def settle(root: Root, publish: bool = True) -> Report:
    """Apply what is queued and drain intake, once: going round again would keep a quick reviewer locked out."""
    from elephas_dagster.pipeline import runner

    with runner.writing(root, "elephas.consolidate.immediate") as run:
        runner.perform(run, runner.CONSOLIDATE if publish else runner.UNPUBLISHED)
    return report(run)
