"""Finishes the work of decisions that were queued, or made without publishing."""

from typing import NamedTuple

from elephas_dagster.api.access import Report, reading, report
from elephas_dagster.layout import Root
from elephas_dagster.store import publisher, queue


class Arrears(NamedTuple):
    queued: bool
    unpublished: bool
    locked: bool


def arrears(root: Root) -> Arrears:
    from elephas_dagster.passes import due

    with reading(root) as reader:
        current = publisher.is_current(root, reader.ledger)
        return Arrears(bool(queue.files(root)), not current, bool(due.other_writer(root)))


def settle(root: Root, publish: bool = True) -> Report:
    """Apply what is queued and drain intake, once: going round again would keep a quick reviewer locked out."""
    from elephas_dagster.passes import pipeline

    with pipeline.writing(root, "elephas.consolidate.immediate") as run:
        pipeline.perform(run, pipeline.CONSOLIDATE if publish else pipeline.UNPUBLISHED)
    return report(run)
