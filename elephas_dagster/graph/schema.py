"""Chronicle's schema, and how its file is opened."""

import importlib.util  # noqa: F401  real_ladybug uses it without importing it
import os
import resource
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from real_ladybug import Connection, QueryResult

SMALLEST_MAP, LARGEST_MAP = 1 << 26, 1 << 38  # in bytes of address space
KNOWLEDGE = ("Entity", "Place", "Concept", "Thing")
_TIMED = "relationship_type evidence_refs confidence event_time record_time valid_from valid_until"
# Every column is a STRING, and the first of a node table is its key.
NODE_TABLES = {
    "Entity": "id name entity_type aliases identifiers possible_matches merge_history identity_state source_skill"
    " record_time merged_into attributes",
    "Place": "id name place_type coordinates address source_skill record_time attributes",
    "Concept": "id name description concept_type event_time source_skill record_time attributes",
    "Thing": "id name thing_type metadata source_skill record_time attributes",
    "Signal": "id source_skill source_type source_journal_type payload user_relevance timestamp status provenance",
    "Candidate": "id proposed_type proposed_data supporting_signals confidence user_relevance status created_at"
    " resolved_at resolved_reason cluster_id possible_matches",
    "Inference": "id inference_type confidence supporting_nodes description created_at details",
    "Fact": f"id subject_id object {_TIMED}",
    "Lasting": "id kind body",
}
# The pairs of ends, and the columns.
EDGE_TABLES = {
    "Relates": ([(a, b) for a in KNOWLEDGE for b in KNOWLEDGE], f"{_TIMED} id"),
    "Supports": ([("Signal", "Candidate")], ""),
    "Promotes": ([("Candidate", table) for table in KNOWLEDGE], ""),
    "Infers": ([("Inference", table) for table in KNOWLEDGE], ""),
}


def definitions() -> Iterator[str]:
    for table, columns in NODE_TABLES.items():
        yield f"CREATE NODE TABLE {table}({', '.join(_typed(columns))}, PRIMARY KEY (id))"
    for table, (pairs, columns) in EDGE_TABLES.items():
        yield f"CREATE REL TABLE {table}({', '.join([f'FROM {a} TO {b}' for a, b in pairs] + _typed(columns))})"


def _typed(columns: str) -> list[str]:
    return [f"`{column}` STRING" for column in columns.split()]


class Graph:
    def __init__(self, connection: "Connection") -> None:
        self.connection = connection

    def execute(self, cypher: str, /, **parameters: Any) -> "QueryResult":
        """Bound text that looks like JSON is mangled, so it goes as bytes: write `decode($name)`."""
        bound = {key: value.encode() if isinstance(value, str) else value for key, value in parameters.items()}
        return cast("QueryResult", self.connection.execute(cypher, bound))

    def rows(self, cypher: str, **parameters: Any) -> list[list[Any]]:
        return cast(list[list[Any]], self.execute(cypher, **parameters).get_all())

    def count(self, table: str) -> int:
        pattern = f"()-[x:{table}]->()" if table in EDGE_TABLES else f"(x:{table})"
        return int(self.rows(f"MATCH {pattern} RETURN count(x)")[0][0])


@contextmanager
def opened(path: Path, *, read_only: bool = True, memory: int = 2 << 30, growth: int = 0) -> Iterator[Graph]:
    """Open a graph, with at most `memory` bytes for its pool. A writer says by how many bytes the file may grow."""
    import real_ladybug

    size = growth + sum(file.stat().st_size for file in (path, *side_files(path)) if file.exists())
    database = real_ladybug.Database(str(path), read_only=read_only, **_reservations(size, memory))
    with ExitStack() as closing:
        closing.callback(database.close)
        connection = real_ladybug.Connection(database)
        closing.callback(connection.close)
        try:
            yield Graph(connection)
        except RuntimeError:
            if not read_only:
                # After a failed write, as on a full disk, closing aborts the process. So they are never freed.
                import ctypes

                ctypes.pythonapi.Py_IncRef(ctypes.py_object(closing.pop_all()))
            raise


def _reservations(size: int, memory: int) -> dict[str, Any]:
    """Choose what LadybugDB maps for a file that may reach a size. Its defaults are 8 TB and most of the RAM."""
    room = room_to_map()
    if room is None:
        return {"buffer_pool_size": memory, "max_db_size": LARGEST_MAP}
    file = max(SMALLEST_MAP, 1 << size.bit_length())  # it must be a power of two
    # The heap grows about as much as the pool does, and each thread maps a stack and a heap of its own.
    pool = max(SMALLEST_MAP, min(memory, (room - file) * 2 // 5))
    threads = min(os.cpu_count() or 1, 1 + (pool >> 29))
    return {"buffer_pool_size": pool, "max_db_size": file, "max_num_threads": threads}


def room_to_map() -> int | None:
    """Give the bytes of address space that this process has left, if `ulimit -v` or the like limits it."""
    limit, _ = resource.getrlimit(resource.RLIMIT_AS)
    if limit == resource.RLIM_INFINITY:
        return None
    with suppress(OSError):  # only Linux tells what is in use
        limit -= int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    return limit


def side_files(path: Path) -> list[Path]:
    """LadybugDB replays these onto whatever file has the name."""
    return [path.with_name(path.name + ending) for ending in (".wal", ".shadow", ".wal.checkpoint", ".tmp")]
