"""Tombstones on disk, and the removal of rows for good."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

import msgspec

from elephas_dagster.common.paths import Root, write_whole
from elephas_dagster.common.text import digest
from elephas_dagster.config import Config
from elephas_dagster.erasure.columns import LEDGER
from elephas_dagster.erasure.documents import redact_json
from elephas_dagster.erasure.tombstones import ERASED, Bearers, Tombstone, Tombstones
from elephas_dagster.errors import ElephasError
from elephas_dagster.facts.links import fact_id
from elephas_dagster.model.ontology import TABLES, Record, Signal
from elephas_dagster.model.predicates import PREDICATES
from elephas_dagster.store.files import PATH
from elephas_dagster.store.ledger import Ledger, among


class Cell(NamedTuple):
    """One value in the ledger that an erasure changes."""

    table: str
    key: str | int
    column: str
    before: str
    after: str


def tombstones(root: Root) -> list[Tombstone]:
    try:
        return msgspec.json.Decoder(Tombstone).decode_lines(root.tombstones.read_bytes())
    except FileNotFoundError:
        return []
    except msgspec.DecodeError as error:
        raise ElephasError(f"{root.tombstones} is damaged ({error}). Take it from a backup.") from None


def add_tombstone(root: Root, stone: Tombstone) -> None:
    write_whole(root.tombstones, msgspec.json.Encoder().encode_lines([*tombstones(root), stone]))


def salt(root: Root, ledger: Ledger) -> str:
    """Return the salt that all erasures and previews share, so that each word is hashed only once."""
    return next((stone.salt for stone in tombstones(root)), digest(ledger.get("ledger_id")))


def load(root: Root, ledger: Ledger) -> Tombstones:
    return Tombstones(tombstones(root), bearers(ledger))


def with_masked_animas(config: Config, mask: Callable[[str], str]) -> Config:
    """Have a shared anima that is named after someone erased stay shared under its mask."""
    animas = {*config.shared_animas, *map(mask, config.shared_animas)}
    return msgspec.structs.replace(config, shared_animas=tuple(sorted(animas)))


def bearers(ledger: Ledger) -> Bearers:
    """Make a function that finds the people and organizations whose records hold a text."""

    def holding(text: str) -> list[tuple[str, Record]]:
        rows = ledger.execute("SELECT id, body FROM records WHERE body LIKE ?", f"%{text}%")
        found = [(key, msgspec.json.decode(body, type=Record)) for key, body in rows]
        return [(key, record) for key, record in found if TABLES[record.type] == "Entity"]

    return holding


def unmasker(base: Path, stones: Tombstones) -> Callable[[str], str]:
    """Make a function from a path as it is stored, under `base`, to the path that it has on the disk."""

    @cache
    def masked_in(folder: Path) -> dict[str, str]:
        try:
            return {stones.mask(name): name for name in os.listdir(folder)}
        except OSError:
            return {}

    def unmask(path: str) -> str:
        if ERASED not in path:
            return path
        found = Path()
        for part in Path(path).parts:
            found /= masked_in(base / found).get(part, part) if ERASED in part else part
        return str(found)

    return unmask


def every_signal(ledger: Ledger) -> Iterator[Signal]:
    return starmap(Signal, ledger.execute(f"SELECT {', '.join(Signal._fields)} FROM signals"))


def touching(ledger: Ledger, candidates: Collection[str]) -> list[str]:
    """List the signals that have one of the candidates at either end, under each id that they go by."""
    sql = f"SELECT id FROM signals WHERE {among('subject', candidates)} OR {among('object', candidates)}"
    return ledger.column(sql, candidates)


def former_ids(ledger: Ledger, targets: Collection[str]) -> list[str]:
    return ledger.column(f"SELECT id FROM former WHERE {among('target', targets)}", targets)


def files_of(ledger: Ledger, signals: Collection[str]) -> set[str]:
    sql = f"SELECT {PATH} FROM files WHERE n IN (SELECT file FROM signals WHERE {among('id', signals)})"
    return set(ledger.column(sql, signals))


def signals_in(ledger: Ledger, paths: Collection[str]) -> list[str]:
    sql = f"SELECT id FROM signals WHERE file IN (SELECT n FROM files WHERE {among(PATH, paths)})"
    return ledger.column(sql, paths) if paths else []


def claim_texts(ledger: Ledger, signals: Collection[str]) -> dict[str, str]:
    """Find the words of the claims that rest on these signals, by id."""
    ids = list(map(fact_id, signals))
    return dict(ledger.execute(f"SELECT id, text FROM claims WHERE {among('id', ids)}", ids))


def decisions_only_about(ledger: Ledger, ids: Collection[str]) -> dict[str, str]:
    """Describe the decisions that have no subject but these candidates and signals, by id."""
    left = f"SELECT 1 FROM json_each(body, '$.subjects') AS it WHERE NOT {among('it.value', ids)}"
    sql = f"""SELECT id, json_extract(body, '$.description') FROM decisions
              WHERE json_array_length(body, '$.subjects') AND NOT EXISTS ({left})"""
    return dict(ledger.execute(sql, ids))


def changed_cells(ledger: Ledger, stones: Tombstones) -> Iterator[Cell]:
    """Find each stored text that names the erased, apart from signals, records and events."""

    def redact(column: str, text: str) -> str:
        if column == "predicate" and text in PREDICATES:
            return text
        after = stones.redact(text, column)
        # A summary tells what was decided of the erased, which goes along with the name.
        return ERASED if column == "summary" and after != text else after

    for table, declared in LEDGER.items():
        ways: dict[str, Callable[[str], str]] = {column: partial(redact, column) for column in declared.text.split()}
        ways |= dict.fromkeys(declared.json.split(), partial(redact_json, stones))
        ways |= dict.fromkeys(declared.labels.split(), stones.mask_path)
        for column, way in ways.items():
            changed = cache(way)
            for row, before in ledger.execute(f"SELECT {declared.key}, {column} FROM {table} WHERE {column} <> ''"):
                if (after := changed(before)) != before:
                    yield Cell(table, row, column, before, after)


def rewrite(
    ledger: Ledger, signals: Sequence[Signal], records: Iterable[tuple[str, str]], cells: Iterable[Cell]
) -> None:
    columns = ", ".join(f"{field} = ?{number}" for number, field in enumerate(Signal._fields, 1))
    ledger.many(f"UPDATE signals SET {columns} WHERE id = ?1", signals)
    ledger.many("UPDATE records SET body = ?2 WHERE id = ?1", records)
    for table, key, column, _, after in cells:
        ledger.execute(f"UPDATE OR REPLACE {table} SET {column} = ? WHERE {LEDGER[table].key} = ?", after, key)


def remove(ledger: Ledger, signals: Collection[str], candidates: Collection[str]) -> None:
    """Delete signals, and then whatever is left without one."""
    ledger.delete("signals", "id", signals)
    ledger.delete("set_back", "signal", signals)
    named = "SELECT subject FROM signals UNION SELECT object FROM signals WHERE object IS NOT NULL"
    gone = {*candidates, *ledger.column(f"DELETE FROM records WHERE id NOT IN ({named}) RETURNING id")}
    for table, column in (("candidates", "id"), ("members", "candidate"), ("former", "target")):
        ledger.delete(table, column, gone)
    ledger.delete("former", "target", signals)
    ledger.execute(
        f"""UPDATE clusters SET anchor = coalesce((SELECT min(candidate) FROM members WHERE cluster = id), anchor)
            WHERE {among("anchor", gone)} AND id <> 'owner'""",
        gone,
    )
    empty = "SELECT id FROM clusters WHERE coalesce(merged_into, id) NOT IN (SELECT cluster FROM members)"
    clusters = ledger.column(f"{empty} OR (merged_into NOT NULL AND {among('anchor', gone)})", gone)
    for table, columns in (("clusters", "id"), ("nodes", "id"), ("reviews", "a b"), ("keys", "cluster")):
        for column in columns.split():
            ledger.delete(table, column, clusters)
    for table in ("facts", "beliefs"):
        ledger.delete(table, "subject", clusters)
        ledger.delete(table, "object", clusters)
        ledger.delete(table, "id", list(map(fact_id, signals)))
    for column in ("about", "support"):
        naming = f"SELECT 1 FROM json_each({column}) AS it WHERE {among('it.value', clusters)}"
        ledger.execute(f"DELETE FROM inferences WHERE EXISTS ({naming})", clusters)
    ledger.delete("decisions", "id", decisions_only_about(ledger, {*gone, *signals}))
    ledger.delete("claims", "id", claim_texts(ledger, signals))
