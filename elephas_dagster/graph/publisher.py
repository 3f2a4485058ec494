"""Builds a new chronicle.lbug and swaps it in. A filled file is never changed: LadybugDB would corrupt it."""

import json
import os
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from elephas_dagster.common.paths import Root, sync
from elephas_dagster.common.workers import Worker
from elephas_dagster.errors import ElephasError
from elephas_dagster.graph import projection, schema
from elephas_dagster.store.context import HeadStart
from elephas_dagster.store.ledger import Ledger, encode

# What LadybugDB may use. It holds all the edges of one load, and all the keys of a table.
LEAST_MEMORY, MEMORY_AN_EDGE, MEMORY_A_KEY = 1 << 30, 1200, 320
LEAST_ROOM = 1 << 30  # of address space, for its libraries and threads
LARGE = 256 << 20  # the next table is not read while one of this many bytes is in memory


class Needs(NamedTuple):
    """Upper estimates for a build, in bytes."""

    memory: int
    file: int


def fingerprint(path: Path) -> str | None:
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns}"


def is_ours(root: Root, ledger: Ledger) -> bool:
    """Tell whether the file is the very one that this ledger last published."""
    return bool(ledger.get("fingerprint", "") == fingerprint(root.chronicle))


def is_current(root: Root, ledger: Ledger) -> bool:
    current = ledger.get("published") == ledger.get("revision", 0) and is_ours(root, ledger)
    return current and not any(path.exists() for path in schema.side_files(root.chronicle))


def published_counts(ledger: Ledger) -> dict[str, int]:
    return dict.fromkeys((*schema.NODE_TABLES, *schema.EDGE_TABLES), 0) | dict(json.loads(ledger.get("counts", "{}")))


@contextmanager
def head_start(root: Root) -> Iterator[HeadStart]:
    """Begin a graph with the signals, in another process. They must not change until it is published."""
    staged = _new_file(root)
    try:
        with ThreadPoolExecutor(1) as waiter, Worker() as worker:
            yield staged, waiter.submit(worker.call, _load_signals, staged, root.ledger)
    finally:
        shutil.rmtree(staged.parent, ignore_errors=True)


def _load_signals(staged: Path, path: Path) -> dict[str, int]:
    with Ledger(path) as ledger:
        return _build(staged, islice(projection.batches(ledger), 1), _needs(ledger), None)


def _needs(ledger: Ledger) -> Needs:
    edges, keys = ledger.count("facts WHERE status = 'confirmed'"), ledger.count("signals")
    memory = max(MEMORY_AN_EDGE * edges, MEMORY_A_KEY * keys)
    # The graph holds a part of what the ledger does.
    file = int(ledger.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))
    # LadybugDB crashes if it runs out of address space, so a build that cannot fit is not begun.
    if (room := schema.room_to_map()) is not None and room < (needed := LEAST_ROOM + 2 * memory + file):
        raise ElephasError(
            f"Building the graph takes about {needed >> 20} MB of address space, and only {room >> 20} MB is left"
            " under this process's limit. Raise it with `ulimit -v`."
        )
    return Needs(max(LEAST_MEMORY, memory), file)


def _new_file(root: Root) -> Path:
    # The name is new each time, since a killed run's helper may still be writing to the last.
    for leftover in root.staging.glob("build*"):
        shutil.rmtree(leftover, ignore_errors=True)
    return Path(tempfile.mkdtemp(prefix="build", dir=root.staging), root.chronicle.name)


def publish(root: Root, ledger: Ledger, begun: HeadStart | None = None) -> None:
    # If the head start failed, so will the plain way, and that says why.
    staged, loaded = (begun[0], begun[1].result()) if begun and not begun[1].exception() else (_new_file(root), None)
    folder = staged.parent
    try:
        with ledger.transaction("DEFERRED"):
            revision = ledger.get("revision", 0)
            counts = _build(
                staged, islice(projection.batches(ledger), 1 if loaded else 0, None), _needs(ledger), loaded
            )
        if wrong := mismatches(staged, counts):
            raise ElephasError(f"The new graph is not as built, so {root.chronicle} stays as it was: {wrong[0]}.")
        # Without write permission, no newer LadybugDB can upgrade the file past its other readers.
        staged.chmod(0o400)
        sync(staged)
        for stale in schema.side_files(root.chronicle):
            stale.unlink(missing_ok=True)
        os.replace(staged, root.chronicle)
        sync(root.home)
    except RuntimeError as error:
        # LadybugDB does not always say that the disk is full.
        cause = f"{str(error).rstrip('.')}. Its disk had {shutil.disk_usage(folder).free >> 20} MB free."
        if schema.room_to_map() is not None:
            cause += " The process has a limit on address space, which `ulimit -v` may raise."
        # The abandoned database keeps its files open, and would keep their space.
        for path in filter(Path.is_file, folder.iterdir()):
            path.chmod(0o600)
            os.truncate(path, 0)
        raise ElephasError(f"The new graph could not be built, so {root.chronicle} stays as it was: {cause}") from None
    finally:
        shutil.rmtree(folder, ignore_errors=True)
    with ledger.transaction():
        ledger.set("published", revision)
        ledger.set("fingerprint", fingerprint(root.chronicle))
        ledger.set("counts", encode(counts))


def mismatches(path: Path, counts: dict[str, int]) -> list[str]:
    with schema.opened(path) as chronicle:
        found = {table: chronicle.count(table) for table in counts}
    return [f"{table} has {found[table]} rows, not {count}" for table, count in counts.items() if found[table] != count]


def _build(
    path: Path, batches: Iterable[projection.Batch], needs: Needs, loaded: dict[str, int] | None
) -> dict[str, int]:
    """Fill a graph file, each table once. `loaded` has the counts of a file that is begun."""
    if schema.room_to_map() is not None:
        # Arrow's own allocator maps a gigabyte when it is first used.
        os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    import pyarrow

    counts = Counter(loaded or dict.fromkeys((*schema.NODE_TABLES, *schema.EDGE_TABLES), 0))
    with (
        schema.opened(path, read_only=False, memory=needs.memory, growth=needs.file) as chronicle,
        ThreadPoolExecutor(1) as loader,
    ):
        # LadybugDB loads one table while Python reads the next from the ledger.
        loading = loader.submit(chronicle.execute, "RETURN 1" if loaded else ";".join(schema.definitions()))
        for table, together in groupby(batches, key=lambda batch: batch.table):
            found: dict[tuple[str, str] | None, list[Any]] = defaultdict(list)
            for batch in together:
                found[batch.ends] += _arrow(batch.rows)
            for ends in [ends for ends, parts in found.items() if parts]:
                data = pyarrow.Table.from_batches(found.pop(ends))
                counts[table] += len(data)
                pair = " (from='{}', to='{}')".format(*ends) if ends else ""
                loading = loader.submit(_after, loading, chronicle, f"COPY {table} FROM $rows{pair}", data)
                is_large = data.nbytes > LARGE
                del data
                if is_large:
                    loading.result()
                    pyarrow.system_memory_pool().release_unused()
        loading.result()
    return dict(counts)


def _after(before: Future[Any], chronicle: schema.Graph, cypher: str, rows: Any) -> Any:
    """Wait for the previous write, since a statement that follows a failed one crashes the process."""
    before.result()
    return chronicle.execute(cypher, rows=rows)


def _arrow(rows: Iterable[projection.Row]) -> Iterator[Any]:
    import pyarrow

    # Arrow's own pool would keep a table's memory after it is loaded.
    remaining, pool = iter(rows), pyarrow.system_memory_pool()
    while some := list(islice(remaining, projection.ROWS_AT_ONCE)):
        shape = pyarrow.struct([(f"c{number}", pyarrow.string()) for number in range(len(some[0]))])
        yield pyarrow.RecordBatch.from_struct_array(pyarrow.array(some, shape, memory_pool=pool))
