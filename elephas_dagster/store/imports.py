"""imports.sqlite: which files were imported, the items in them, and which parts of those stand."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root
from elephas_dagster.model.imported import Part, Passage
from elephas_dagster.store import passages
from elephas_dagster.store.ledger import Ledger, among

decode_part = msgspec.json.Decoder(Part).decode


class Imports(Ledger):
    """It lies beside the ledger, so that a large mailbox does not slow that, and a lost ledger loses no import."""

    SCHEMA = Path(__file__).with_name("imports.sql")
    MIGRATIONS = ()


class ImportRow(NamedTuple):
    id: str
    paths: str  # JSON
    at: str
    watched: int
    anima: str


class Source(NamedTuple):
    """An imported file. One of no known kind has none."""

    n: int
    import_id: str
    path: str
    size: int
    modified_ns: int
    kind: str | None
    found: int
    skipped: str  # JSON: how many items, by cause
    error: str | None


class StoredPart(NamedTuple):
    id: str
    form: str
    body: str


class ChangedPart(NamedTuple):
    id: str
    body: str | None  # None if it was taken back
    stands: int
    path: str | None
    modified_ns: int | None

    def file_time(self, now: str) -> str:
        """Give the time for a part that states none: when its file was written, but no later than now."""
        return min(clock.of_file(self.modified_ns or 0), now)


@contextmanager
def opened(root: Root) -> Iterator[Imports | None]:
    """Open the database, or give None if nothing was ever imported."""
    if not root.imports.exists():
        yield None
        return
    with Imports(root.imports, read_only=root.is_read_only) as imports:
        yield imports


def opened_beside(ledger: Ledger) -> AbstractContextManager[Imports | None]:
    return opened(Root(ledger.path.parents[2]))


def add_import(imports: Imports, row: ImportRow) -> None:
    imports.execute("REPLACE INTO imports VALUES (?, ?, ?, ?, ?)", *row)


def every_import(imports: Imports) -> list[ImportRow]:
    return imports.rows(ImportRow, "SELECT * FROM imports ORDER BY at DESC, rowid DESC")


def sources(imports: Imports, import_id: str | None = None) -> list[Source]:
    return imports.rows(Source, "SELECT * FROM sources WHERE coalesce(import = ?, 1) ORDER BY n", import_id)


def put_source(imports: Imports, import_id: str, path: str, size: int, modified_ns: int, kind: str | None) -> int:
    """Note that an import is reading a file, for the first time or again, and return the file's number."""
    known = imports.value("SELECT n FROM sources WHERE path = ? AND import = ?", path, import_id)
    sql = "REPLACE INTO sources (n, import, path, size, modified_ns, kind) VALUES (?, ?, ?, ?, ?, ?) RETURNING n"
    return int(imports.column(sql, known, import_id, path, size, modified_ns, kind)[0])


def put_outcome(imports: Imports, source: int, found: int, skipped: str, error: str | None) -> None:
    imports.execute("UPDATE sources SET found = ?, skipped = ?, error = ? WHERE n = ?", found, skipped, error, source)


def count_items(imports: Imports, kind: str) -> int:
    return int(
        imports.value("SELECT count(*) FROM items JOIN sources ON sources.n = source WHERE current AND kind = ?", kind)
    )


def known_key(imports: Imports, keys: Collection[str]) -> str | None:
    """Find the key of an earlier item that went by any of these."""
    found: str | None = imports.value(f"SELECT min(key) FROM other_keys WHERE {among('other', keys)}", keys)
    return found


def add_other_keys(imports: Imports, key: str, others: Iterable[str]) -> None:
    imports.many("INSERT OR IGNORE INTO other_keys VALUES (?, ?)", [(other, key) for other in others])


def add_item(imports: Imports, source: int, key: str, revision: str, parts: Collection[StoredPart]) -> None:
    """Store an item. It takes effect with `settle`."""
    item = imports.execute(
        "INSERT INTO items (source, key, revision) VALUES (?, ?, ?)", source, key, revision
    ).lastrowid
    sql = "INSERT INTO parts (id, form, body) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET body = ?3 WHERE body IS NULL"
    imports.many(sql, parts)
    sql = "INSERT OR IGNORE INTO item_parts SELECT ?, n FROM parts WHERE id = ?"
    imports.many(sql, [(item, part.id) for part in parts])


def last_item(imports: Imports) -> int:
    return int(imports.value("SELECT coalesce(max(n), 0) FROM items"))


def items_of(imports: Imports, numbers: Collection[int], last: int) -> list[int]:
    """List the items of some files, up to a number."""
    return imports.column(f"SELECT n FROM items WHERE {among('source', numbers)} AND +n <= ?2", numbers, last)


def repeated(imports: Imports, last: int) -> list[int]:
    """List the items up to a number that their own file has given again since."""
    sql = """SELECT old.n FROM items AS new CROSS JOIN items AS old ON old.key = new.key AND +old.source = new.source
             WHERE new.n > ?1 AND +old.n <= ?1"""
    return imports.column(sql, last) if last else []


def settle(imports: Imports, after: int, dropped: Collection[int] = ()) -> int:
    """Let the items after a number take effect, delete others, and return how many parts came or went."""
    touched = f"SELECT key FROM items WHERE n > ?2 UNION SELECT key FROM items WHERE {among('n', dropped)}"
    for statement in ("DROP TABLE IF EXISTS temp.touched", "DROP TABLE IF EXISTS temp.states"):
        imports.execute(statement)
    imports.execute(f"CREATE TEMP TABLE touched AS {touched}", dropped, after)
    imports.execute(
        """CREATE TEMP TABLE states AS SELECT DISTINCT part, NULL AS holder
           FROM touched JOIN items USING (key) JOIN item_parts ON item = n"""
    )
    imports.delete("item_parts", "item", dropped)
    imports.delete("items", "n", dropped)
    imports.execute(
        """UPDATE items SET current = n = (
               SELECT rival.n FROM items AS rival JOIN sources ON sources.n = rival.source WHERE rival.key = items.key
               ORDER BY revision DESC, modified_ns DESC, rival.n DESC LIMIT 1
           ) WHERE key IN touched"""
    )
    imports.execute(
        """UPDATE states SET holder = (
               SELECT source FROM item_parts CROSS JOIN items ON n = item
               WHERE item_parts.part = states.part AND current
           )"""
    )
    turned = "FROM states CROSS JOIN parts ON n = part WHERE stands <> (holder NOT NULL)"
    count = int(imports.value(f"SELECT count(*) {turned}"))
    for number, body, is_standing in imports.execute(f"SELECT n, body, holder NOT NULL {turned} AND form = 'passage'"):
        passages.index(imports, number, msgspec.json.decode(body, type=Passage), add=is_standing)
    imports.execute(
        """UPDATE parts SET stands = holder NOT NULL, source = coalesce(holder, source), change = ? FROM states
           WHERE n = part AND (stands <> (holder NOT NULL) OR source <> holder)""",
        _next_change(imports),
    )
    # A signal that was replaced stays as history. Text that was replaced is of no more use.
    imports.execute(f"DELETE FROM parts WHERE n IN (SELECT part FROM states) AND form = 'passage' AND {_UNHELD}")
    return count


_UNHELD = "NOT EXISTS (SELECT 1 FROM item_parts WHERE part = parts.n)"


def drop_sources(imports: Imports, numbers: list[int]) -> int:
    """Delete some files and their items, and return how many parts came or went."""
    last = last_item(imports)
    count = settle(imports, last, items_of(imports, numbers, last))
    imports.delete("sources", "n", numbers)
    return count


def take_back(imports: Imports, import_id: str) -> None:
    """Delete all that only this import gave. What it had replaced stands again."""
    numbers = [source.n for source in sources(imports, import_id)]
    drop_sources(imports, numbers)
    ours = f"(source IS NULL OR {among('source', numbers)}) AND body NOT NULL AND {_UNHELD}"
    imports.execute(f"UPDATE parts SET body = NULL, change = ?2 WHERE {ours}", numbers, _next_change(imports))
    imports.execute(
        f"""UPDATE parts SET source = (SELECT source FROM item_parts JOIN items ON items.n = item WHERE part = parts.n)
            WHERE {among("source", numbers)}""",
        numbers,
    )
    imports.execute("DELETE FROM other_keys WHERE key NOT IN (SELECT key FROM items)")
    imports.execute("DELETE FROM imports WHERE id = ?", import_id)


def compact(imports: Imports) -> None:
    """Write the index and the file anew, since deleted text stays in both until then."""
    imports.execute("INSERT INTO words (words) VALUES ('optimize')")
    imports.compact()


def _next_change(imports: Imports) -> int:
    imports.set("change", change := imports.get("change", 0) + 1)
    return int(change)


def position(imports: Imports) -> str:
    """Name the database and its latest change, for a reader to remember how far it got."""
    return f"{imports.get('ledger_id')} {imports.get('change', 0)}"


def changed_parts(imports: Imports, form: str, since: str | None) -> Iterator[ChangedPart]:
    """List the parts of one form that changed after a position. One of another database stands for the start."""
    database, _, change = (since or "").partition(" ")
    is_ours = database == imports.get("ledger_id") and int(change) <= imports.get("change", 0)
    sql = """SELECT id, body, stands, path, modified_ns FROM parts LEFT JOIN sources ON sources.n = source
             WHERE form = ? AND change > ? ORDER BY change, parts.n"""
    return map(ChangedPart._make, imports.execute(sql, form, int(change) if is_ours else 0))


def has_news(root: Root, since: str | None) -> bool:
    with opened(root) as imports:
        return imports is not None and position(imports) != since
