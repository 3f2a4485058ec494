"""Makes an import, lists the imports, and takes one back."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from elephas_dagster.common.paths import Root
from elephas_dagster.common.text import new_id
from elephas_dagster.erasure import removal
from elephas_dagster.erasure.tombstones import Tombstones
from elephas_dagster.errors import ElephasError, NotFoundError
from elephas_dagster.ingest.imports import files
from elephas_dagster.ingest.imports.files import InputFile
from elephas_dagster.store import imports as stored
from elephas_dagster.store.context import Run
from elephas_dagster.store.imports import ImportRow, Imports, Source
from elephas_dagster.store.ledger import encode

UNKNOWN_KIND = "not contacts, a calendar, mail, a Markdown note, a chat history or a journal"


@dataclass(frozen=True)
class Trouble:
    """Why a file was not read to its end, or why some of its items were not."""

    path: str  # one of the files that it concerns
    cause: str
    count: int = 1


@dataclass(frozen=True)
class ImportView:
    id: str | None  # None if every file had been imported before
    paths: list[str]
    at: str
    watched: bool
    found: dict[str, int]  # items, by kind
    skipped: list[Trouble]
    unreadable: list[Trouble]
    unknown: list[str]  # files of no known kind


def view(row: ImportRow, sources: Sequence[Source]) -> ImportView:
    found, skipped, examples = Counter[str](), Counter[str](), dict[str, str]()
    for source in sources:
        found.update({source.kind: source.found} if source.kind else {})
        for cause, count in json.loads(source.skipped).items():
            skipped[cause] += count
            examples.setdefault(cause, source.path)
    return ImportView(
        row.id,
        json.loads(row.paths),
        row.at,
        bool(row.watched),
        dict(found),
        [Trouble(examples[cause], cause, count) for cause, count in skipped.most_common()],
        [Trouble(source.path, source.error) for source in sources if source.error],
        [source.path for source in sources if not source.kind and not source.error],
    )


def list_imports(root: Root) -> list[ImportView]:
    """List the imports, the newest first."""
    with stored.opened(root) as imports:
        return [view(row, stored.sources(imports, row.id)) for row in stored.every_import(imports)] if imports else []


def unread(root: Root, paths: Iterable[Path], known: Iterable[Source], stones: Tombstones) -> Iterator[InputFile]:
    """List the files under some paths, but for those that were read as they now are."""
    seen = {(source.path, source.size, source.modified_ns) for source in known}
    for path in paths:
        for file in files.under(path, but=root.home):
            if (state := (stones.mask_path(file.path), file.size, file.modified_ns)) not in seen:
                seen.add(state)
                yield file


def make(run: Run, paths: Sequence[Path], anima: str, *, watch: bool) -> ImportView:
    """Read files into a new import, all of them or none. Refuses if there is nothing that it can read."""
    from elephas_dagster.ingest.imports import reading

    stones = removal.load(run.root, run.ledger)
    named = encode([stones.mask_path(str(path)) for path in paths])
    with Imports(run.root.imports) as imports, imports.transaction():
        row = ImportRow(new_id("imp"), named, run.now, watch, stones.mask(anima))
        # Watching a path again goes on with the import that it had.
        row = next((old for old in stored.every_import(imports) if old.watched and old.paths == named), row)
        same = {old.id for old in stored.every_import(imports) if old.anima == row.anima and (old.watched or not watch)}
        known = [it for it in stored.sources(imports) if it.import_id in same and it.kind and not it.error]
        reading.read(run, imports, row, unread(run.root, paths, known, stones))
        made = view(row, stored.sources(imports, row.id))
        if made.found or (watch and not any(map(Path.is_file, paths))):
            if not any(made.found.values()) and made.unreadable:
                raise _refusal(made)
            stored.add_import(imports, row)
            return made
        if not any(Path(source.path).is_relative_to(path) for source in known for path in json.loads(named)):
            raise _refusal(made)
        imports.execute("DELETE FROM sources WHERE import = ?", row.id)
        return replace(made, id=None)


def _refusal(made: ImportView) -> ElephasError:
    causes = [f"{it.path}: {it.cause}" for it in made.unreadable] + [f"{path}: {UNKNOWN_KIND}" for path in made.unknown]
    more = f" Nor can {len(causes) - 1:,} more be read." if causes[1:] else ""
    return ElephasError(f"{causes[0]}.{more}" if causes else f"{', '.join(made.paths)}: there is no file to import.")


def take_back(run: Run, import_id: str) -> ImportView:
    """Delete what only this import gave. The stages then take its signals and events out of the ledger."""
    with Imports(run.root.imports) as imports:
        with imports.transaction():
            taken = view(_row(imports, import_id), stored.sources(imports, import_id))
            stored.take_back(imports, import_id)
        stored.compact(imports)
    return taken


def unwatch(run: Run, import_id: str) -> ImportView:
    with Imports(run.root.imports) as imports:
        stored.add_import(imports, row := _row(imports, import_id)._replace(watched=0))
        return view(row, stored.sources(imports, import_id))


def _row(imports: Imports, import_id: str) -> ImportRow:
    if not (row := next((row for row in stored.every_import(imports) if row.id == import_id), None)):
        raise NotFoundError(f"There is no import {import_id}. `elephas imports list` shows them.")
    return row
