"""Imports of contacts, calendars, mail, notes and chats."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import log
from elephas_dagster.errors import ElephasError
from elephas_dagster.ingest.imports import operations
from elephas_dagster.ingest.imports.operations import ImportView, list_imports
from elephas_dagster.model.conversation import anima_of
from elephas_dagster.pipeline import registry, runner
from elephas_dagster.pipeline.report import Report, report
from elephas_dagster.store.context import Progress

__all__ = ["Imported", "import_paths", "list_imports", "take_back", "unwatch"]


@dataclass(frozen=True)
class Imported:
    """An import, and the pass that followed it."""

    imported: ImportView
    report: Report


def import_paths(
    root: Root,
    paths: Sequence[str | os.PathLike[str]],
    *,
    watch: bool = False,
    anima_id: str | None = None,
    progress: Progress | None = None,
) -> Imported:
    """Import files, folders and zips, and run a pass. With `watch`, every later pass reads what has changed in them.

    Chats become the events of `anima_id`.
    """
    found = [Path(path).expanduser().resolve() for path in ([paths] if isinstance(paths, str | Path) else paths)]
    for path in found:
        if not os.path.exists(path):
            raise ElephasError(f"{path}: there is no such file or folder.")
    with runner.writing(root, "elephas.import") as run:
        run.progress = progress or run.progress
        made = operations.make(run, found, anima_of(anima_id), watch=watch)
        if made.id:
            log.note(run, "import", f"Made the import {made.id}.")
        runner.complete(run, registry.EVERYTHING)
    return Imported(made, report(run))


def take_back(root: Root, import_id: str) -> Imported:
    """Remove all that only this import gave. What it had replaced stands again."""
    with runner.writing(root, "elephas.imports.undo") as run:
        taken = operations.take_back(run, import_id)
        log.note(run, "import", f"Took back the import {import_id}.")
        runner.perform(run, registry.PUBLISH)
        run.ledger.compact()
        runner.complete(run, registry.CONSOLIDATE)
    return Imported(taken, report(run))


def unwatch(root: Root, import_id: str) -> ImportView:
    """Stop reading an import's paths again. What it gave stays."""
    with runner.writing(root, "elephas.imports.unwatch") as run:
        return operations.unwatch(run, import_id)
