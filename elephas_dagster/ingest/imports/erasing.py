"""Keeps the erased out of imports: out of what is being read, and out of what is stored."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from elephas_dagster.config import Config
from elephas_dagster.erasure import removal
from elephas_dagster.erasure.erasure_filter import Sieve, sift_event
from elephas_dagster.erasure.scrub import TextChange
from elephas_dagster.erasure.tombstones import Tombstone, Tombstones
from elephas_dagster.model.imported import Observed, Part, Passage, Said
from elephas_dagster.model.ontology import decode_record
from elephas_dagster.store import imports as stored
from elephas_dagster.store import passages
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.imports import Imports
from elephas_dagster.store.ledger import encode
from elephas_dagster.store.reader import Reader

PARTS_AT_ONCE = 5000


class Edit(NamedTuple):
    number: int
    stands: int
    path: str | None
    before: Part
    after: Part | None


def sifter(config: Config, stones: Tombstones, parts: Sequence[Part]) -> Callable[[Part], Part | None]:
    """Make a function that redacts one of these parts, or gives None if it is of or by someone erased."""
    if not stones:
        return lambda part: part
    records = {key: body for part in parts if isinstance(part, Observed) for key, body in part.records.items()}
    records.update(part.author.stored() for part in parts if isinstance(part, Passage) and part.author)
    sieve = Sieve(stones, config.identity.phone_region, records)

    def sift(part: Part) -> Part | None:
        if isinstance(part, Observed):
            signal = sieve.sift(part.signal)
            return Observed(signal, {key: sieve.records[key] for key in part.records}) if signal else None
        if isinstance(part, Said):
            event = sift_event(stones, part.event, config)
            return Said(event) if event else None
        author = part.author.stored()[0] if part.author else None
        if author in sieve.erased:
            return None
        spared = sieve.namesakes.get(author or "", [])
        heading, text = (stones.redact(text, spared=spared) for text in (part.heading, part.text))
        return replace(
            part, heading=heading, text=text, author=decode_record(sieve.records[author]) if author else None
        )

    return sift


def _edits(config: Config, imports: Imports, stones: Tombstones) -> Iterator[Edit]:
    sql = """SELECT parts.n, stands, path, body FROM parts LEFT JOIN sources ON sources.n = source
             WHERE parts.n > ? AND body NOT NULL ORDER BY parts.n LIMIT ?"""
    after = 0
    while rows := imports.execute(sql, after, PARTS_AT_ONCE).fetchall():
        parts = [stored.decode_part(body) for *_, body in rows]
        sift, after = sifter(config, stones, parts), rows[-1][0]
        for (number, stands, path, _), part in zip(rows, parts, strict=True):
            if (kept := sift(part)) != part:
                yield Edit(number, stands, path, part, kept)


def preview(reader: Reader, stone: Tombstone) -> tuple[list[TextChange], set[str]]:
    """List the passages that would change, and the imported files that mention the erased."""
    stones = Tombstones([stone], removal.bearers(reader.ledger))
    with stored.opened(reader.root) as imports:
        edits = list(_edits(reader.config, imports, stones)) if imports else []
    texts = [
        TextChange(f"passage {edit.before.id}", _shown(edit.before), _shown(edit.after) if edit.after else None)
        for edit in edits
        if isinstance(edit.before, Passage) and isinstance(edit.after, Passage | None)
    ]
    return texts, {edit.path for edit in edits if edit.path}


def _shown(passage: Passage) -> str:
    return f"{passage.heading}: {passage.text}"


def scrub_imports(run: Run) -> Change:
    """Apply the tombstones to imports.sqlite, and write it anew so that no free page keeps the text."""
    stones, count = removal.load(run.root, run.ledger), 0
    with stored.opened(run.root) as imports:
        if imports:
            with imports.transaction():
                for edit in _edits(run.config, imports, stones):
                    _apply(imports, edit)
                    count += 1
                _mask_names(imports, stones)
            stored.compact(imports)
    return Change(count)


def _apply(imports: Imports, edit: Edit) -> None:
    for passage, add in ((edit.before, False), (edit.after, True)):
        if edit.stands and isinstance(passage, Passage):
            passages.index(imports, edit.number, passage, add=add)
    if edit.after:
        imports.execute("UPDATE parts SET body = ? WHERE n = ?", encode(edit.after), edit.number)
    else:
        imports.execute("DELETE FROM item_parts WHERE part = ?", edit.number)
        imports.execute("DELETE FROM parts WHERE n = ?", edit.number)


def _mask_names(imports: Imports, stones: Tombstones) -> None:
    for source in stored.sources(imports):
        path, error = stones.mask_path(source.path), source.error and stones.redact(source.error)
        imports.execute("UPDATE sources SET path = ?, error = ? WHERE n = ?", path, error, source.n)
    for row in stored.every_import(imports):
        paths = encode(list(map(stones.mask_path, json.loads(row.paths))))
        stored.add_import(imports, row._replace(paths=paths, anima=stones.mask(row.anima)))
