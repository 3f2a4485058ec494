"""Reads files into imports.sqlite, on several cores and in bounded memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from elephas_dagster.common.text import digest
from elephas_dagster.common.workers import in_parallel
from elephas_dagster.erasure import removal
from elephas_dagster.ingest.imports import erasing, formats
from elephas_dagster.ingest.imports.files import InputFile, UnreadableError
from elephas_dagster.ingest.imports.importer import Context, Importer, SkippedError
from elephas_dagster.model.imported import Item, Kind, Part, id_of
from elephas_dagster.store import imports as stored
from elephas_dagster.store.context import Run
from elephas_dagster.store.imports import ImportRow, Imports, StoredPart
from elephas_dagster.store.ledger import encode

PIECES_A_BATCH, BYTES_A_BATCH = 1000, 4 << 20
# What leaves a watched file of these kinds has been deleted. Mail and chats are only tidied away.
_MIRRORED = (Kind.CONTACTS, Kind.CALENDARS, Kind.NOTES)


class Piece(NamedTuple):
    source: int
    read: Callable[[Any, Context], Iterable[Item]]
    content: Any
    context: Context


class Batch(NamedTuple):
    items: list[tuple[int, Item]]  # each after its file's number
    skipped: list[tuple[int, str]]


@dataclass
class Outcome:
    """How the reading of one file went."""

    kind: Kind | None = None
    found: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    error: str | None = None
    keys: Counter[str] = field(default_factory=Counter)  # how often each key that comes from content was met


def read(run: Run, imports: Imports, row: ImportRow, files: Iterable[InputFile], only: Kind | None = None) -> int:
    """Store the items of some files as part of an import, and return how many parts came or went.

    With `only`, files of the other kinds are left for their own stages.
    """
    stones, before = removal.load(run.root, run.ledger), stored.last_item(imports)
    outcomes: dict[int, Outcome] = {}

    def pieces() -> Iterator[Piece]:
        for file in files:
            importer, error = importer_of(file)
            if only and importer and importer.kind != only:
                continue
            kind = importer.kind if importer else None
            source = stored.put_source(imports, row.id, stones.mask_path(file.path), file.size, file.modified_ns, kind)
            outcomes[source] = outcome = Outcome(kind, error=error)
            context = Context(run.config, run.now, row.anima, file.path, file.place)
            try:
                if importer:
                    yield from (Piece(source, importer.read, content, context) for content in importer.split(file))
            except Exception as failure:
                # Each parser has errors of its own, and none of them may cost the other files.
                outcome.error = _cause(failure)

    done = 0
    for batch in in_parallel(_read_batch, _batches(pieces())):
        sift = erasing.sifter(run.config, stones, [part for _, item in batch.items for part in item.parts])
        for source, item in batch.items:
            _store(imports, source, item, outcomes[source], sift)
        for source, cause in batch.skipped:
            outcomes[source].skipped[cause] += 1
        run.progress("importing", done := done + len(batch.items), 0)
    for source, outcome in outcomes.items():
        error = outcome.error and stones.redact(outcome.error)
        stored.put_outcome(imports, source, outcome.found, encode(outcome.skipped), error)
    mirrored = [source for source, outcome in outcomes.items() if outcome.kind in _MIRRORED and not outcome.error]
    return stored.settle(imports, before, stored.items_of(imports, mirrored, before) + stored.repeated(imports, before))


def importer_of(file: InputFile) -> tuple[Importer | None, str | None]:
    """Find a file's importer, or else the cause why it cannot be read, if that is not its kind."""
    try:
        return formats.importer_of(file), None
    except Exception as failure:
        return None, _cause(failure)


def _cause(failure: Exception) -> str:
    if isinstance(failure, OSError) and failure.strerror:
        return f"cannot be opened: {failure.strerror}"
    return str(failure) if isinstance(failure, UnreadableError) else f"damaged: {failure}"


def _batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    batch, size = list[Piece](), 0
    for piece in pieces:
        batch.append(piece)
        # A whole conversation is the only large piece that is not text.
        size += len(piece.content) if isinstance(piece.content, str | bytes) else 1000 * len(piece.content)
        if len(batch) == PIECES_A_BATCH or size > BYTES_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _read_batch(pieces: Sequence[Piece]) -> Batch:
    batch = Batch([], [])
    for source, read_piece, content, context in pieces:
        try:
            for item in read_piece(content, context):
                batch.items.append((source, item))
        except SkippedError as cause:
            batch.skipped.append((source, str(cause)))
        except Exception as failure:
            # Its message might quote the item.
            batch.skipped.append((source, f"a damaged item ({type(failure).__name__})"))
    return batch


def _store(imports: Imports, source: int, item: Item, outcome: Outcome, sift: Callable[[Part], Part | None]) -> None:
    keys = [digest(key.encode(errors="replace")) for key in item.keys]
    key = keys[0]
    if item.is_keyed_by_content:
        earlier = [digest(item.earlier_key)] if item.earlier_key else []
        key = stored.known_key(imports, keys) or stored.known_key(imports, earlier) or key
        stored.add_other_keys(imports, key, keys)
        outcome.keys[key] += 1
        key += f" {outcome.keys[key]}" if outcome.keys[key] > 1 else ""
    kept = filter(None, map(sift, item.parts))
    parts = [StoredPart(id_of(part), str(part.__struct_config__.tag), encode(part)) for part in kept]
    stored.add_item(imports, source, key, item.revision, parts)
    outcome.found += 1
    outcome.skipped.update(item.losses)
