"""Erasure: the one exception to the rule that signals never change."""

from dataclasses import replace

from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import log
from elephas_dagster.erasure import removal
from elephas_dagster.erasure.preview import Erasure, preview
from elephas_dagster.erasure.tombstones import Tombstone
from elephas_dagster.ingest.imports import erasing
from elephas_dagster.pipeline import registry, runner
from elephas_dagster.pipeline.reading import reader_of, reading
from elephas_dagster.store.reader import Reader


def erase(root: Root, target: str, *, confirm: bool = False) -> Erasure:
    """Remove one entity from all that Elephas stores. Without `confirm`, only say what would go."""
    if not confirm:
        with reading(root) as reader:
            return _preview(reader, target)[0]
    with runner.writing(root, "elephas.erase") as run:
        runner.perform(run, registry.DERIVE)
        found, stone = _preview(reader_of(run), target)
        removal.add_tombstone(root, stone)
        runner.complete(run, runner.ERASE)
        log.note(run, "erasure", f"Erased one entity, with {found.signals} signals, at a person's request.")
    return replace(found, done=True)


def _preview(reader: Reader, target: str) -> tuple[Erasure, Tombstone]:
    found, stone = preview(reader, target)
    texts, files = erasing.preview(reader, stone)
    return replace(found, texts=found.texts + texts, other_files=sorted({*found.other_files, *files})), stone
