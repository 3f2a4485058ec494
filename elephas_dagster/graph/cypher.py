"""Users' Cypher: one read statement, checked, in a process that can be killed."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from elephas_dagster.common.workers import Worker, WorkerDiedError
from elephas_dagster.errors import ElephasError
from elephas_dagster.graph import schema

SECONDS = 30
MOST_ROWS = 1_000_000
LONGEST = 100_000
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|(`[^`]*`)|//[^\n\r]*|/\*.*?\*/""", re.DOTALL)
_STARTS = ("MATCH", "OPTIONAL", "UNWIND", "WITH", "RETURN", "CALL")
# A read-only connection refuses changes to the graph, but not statements that reach the disk.
# Only these two can stand inside a query; the others cannot start as a query does.
_REACHING = re.compile(r"(?<![a-z_])LOAD\W+(FROM|WITH)\b", re.IGNORECASE)
_CALL = re.compile(r"(?<![a-z_])CALL\b\s*(\S?\w*)", re.IGNORECASE)
_PROCEDURES = ("show_tables", "show_warnings", "show_connection", "table_info", "db_version")


class Table(NamedTuple):
    columns: list[str]
    rows: list[list[Any]]


def checked(cypher: str) -> str:
    """Return the statement to run, or refuse one that does more than read."""
    if len(cypher) > LONGEST:
        raise ElephasError(f"The query is longer than the limit of {LONGEST} characters.")
    bare = _QUOTED.sub(lambda found: " ` " if found[1] else " ", cypher).strip().rstrip("; \n")
    first = re.match(r"\w*", bare)
    if ";" in bare:
        raise ElephasError("Give one Cypher statement at a time.")
    if not first or first[0].upper() not in _STARTS or _REACHING.search(bare):
        raise ElephasError(f"Cypher can only read here: start with one of {', '.join(_STARTS)}, and load no files.")
    if refused := [name for name in _CALL.findall(bare) if name.lower() not in _PROCEDURES]:
        raise ElephasError(f"CALL {refused[0]} is not allowed. These are: {', '.join(_PROCEDURES)}.")
    if first[0].upper() == "CALL" and not re.search(r"\bRETURN\b", bare, re.IGNORECASE):
        return cypher.strip().rstrip("; \n") + "\nRETURN *"
    return cypher


def read(path: Path, cypher: str, seconds: float = SECONDS, parameters: Mapping[str, Any] | None = None) -> Table:
    """Run one statement that only reads. A text parameter is written as `decode($name)`."""
    statement = checked(cypher)
    try:
        with Worker() as worker:
            return worker.call(_run, path, statement, parameters or {}, seconds=seconds)
    except TimeoutError:
        raise ElephasError(f"The query was stopped after {seconds:g} seconds.") from None
    except WorkerDiedError:
        raise ElephasError("The query crashed LadybugDB. Chronicle is unharmed.") from None


def _run(path: Path, statement: str, parameters: Mapping[str, Any]) -> Table:
    try:
        with schema.opened(path) as chronicle:
            result = chronicle.execute(statement, **parameters)
            if result.get_num_tuples() > MOST_ROWS:
                raise ElephasError(f"The result has more than {MOST_ROWS} rows. Add a LIMIT, or use `elephas export`.")
            return Table(result.get_column_names(), msgspec.to_builtins(result.get_all(), enc_hook=str, str_keys=True))
    except RuntimeError as error:
        cause = "Cypher can only read here." if "read-only" in str(error) else str(error)
        raise ElephasError(cause) from None
