"""One stage for each kind of import. It reads again the watched files of that kind which have changed."""

import json
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from elephas_dagster.common.paths import Root
from elephas_dagster.erasure import removal
from elephas_dagster.erasure.tombstones import ERASED
from elephas_dagster.ingest.imports import operations
from elephas_dagster.ingest.imports.files import InputFile
from elephas_dagster.model.imported import Kind
from elephas_dagster.store import imports as stored
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.imports import ImportRow, Imports
from elephas_dagster.store.ledger import Ledger
from elephas_dagster.store.reader import Reader


class Watcher:
    """The stage of one kind. Calling it runs it."""

    def __init__(self, kind: Kind) -> None:
        self.kind = kind
        # `journals` is the stage that lists the root's own.
        self.__name__ = "outside_journals" if kind == Kind.JOURNALS else kind.value

    def __call__(self, run: Run) -> Change:
        changed = 0
        for imports, row in _watched(run.root):
            if deleted := self._deleted(imports, row):
                with imports.transaction():
                    changed += stored.drop_sources(imports, deleted)
            files = _changed(run.root, run.ledger, imports, row)
            if first := next(files, None):
                from elephas_dagster.ingest.imports import reading

                with imports.transaction():
                    changed += reading.read(run, imports, row, chain([first], files), self.kind)
        run.counters["imported_parts"] += changed
        return Change(changed)

    def news(self, root: Root, ledger: Ledger) -> str | None:
        """Say whether a watched file of this kind has changed."""
        for imports, row in _watched(root):
            if self._deleted(imports, row):
                return "a watched note was deleted"
            for file in _changed(root, ledger, imports, row):
                from elephas_dagster.ingest.imports import reading

                if (importer := reading.importer_of(file)[0]) and importer.kind == self.kind:
                    return f"watched {self.kind} changed"
        return None

    def _deleted(self, imports: Imports, row: ImportRow) -> list[int]:
        """List the notes that were deleted or renamed in a watched folder. An empty one may be a disk that is away."""
        if self.kind != Kind.NOTES:
            return []
        folders = [path for path in map(Path, json.loads(row.paths)) if path.is_dir() and any(path.iterdir())]
        return [
            source.n
            for source in stored.sources(imports, row.id)
            if source.kind == self.kind and ERASED not in source.path and ".zip/" not in source.path
            if any(map(Path(source.path).is_relative_to, folders)) and not Path(source.path).exists()
        ]

    def due(self, reader: Reader) -> Iterator[str]:
        yield from filter(None, [self.news(reader.root, reader.ledger)])

    def count(self, ledger: Ledger) -> int:
        with stored.opened_beside(ledger) as imports:
            return stored.count_items(imports, self.kind) if imports else 0


WATCHERS = {kind: Watcher(kind) for kind in Kind}


def _watched(root: Root) -> Iterator[tuple[Imports, ImportRow]]:
    """Yield each import that is watched, with the open database."""
    with stored.opened(root) as imports:
        if imports:
            yield from ((imports, row) for row in stored.every_import(imports) if row.watched)


def _changed(root: Root, ledger: Ledger, imports: Imports, row: ImportRow) -> Iterator[InputFile]:
    stones = removal.load(root, ledger)
    unmask = removal.unmasker(Path("/"), stones)
    paths = [Path(unmask(path)) for path in json.loads(row.paths)]
    # A disk that is not mounted now is no fault.
    return operations.unread(root, filter(Path.exists, paths), stored.sources(imports, row.id), stones)
