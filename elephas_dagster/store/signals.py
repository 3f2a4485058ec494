"""Signals, the records that they name, and the candidates that they support."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import starmap
from typing import Any, NamedTuple

from msgspec import Struct

from elephas_dagster.model.ontology import Signal
from elephas_dagster.model.rows import Candidate
from elephas_dagster.store.files import PATH
from elephas_dagster.store.ledger import Ids, Ledger, among

_COLUMNS = ", ".join(Signal._fields)


class Support(Struct, gc=False):
    """A signal as evidence for a candidate."""

    candidate: str
    kind: str
    skill: str
    run_id: str | None
    seen_at: str
    day: str
    confidence: int
    relevance: str
    counts: int


class Sourced(NamedTuple):
    signal: Signal
    file: str | None


def add(ledger: Ledger, rows: Iterable[Sequence[Any]], records: Mapping[str, str]) -> int:
    """Store signals, each after its file's number, and return how many were new."""
    marks = ", ".join("?" * len(Signal._fields))
    ledger.many("INSERT OR IGNORE INTO records VALUES (?, ?)", sorted(records.items()))
    if added := ledger.many(f"INSERT OR IGNORE INTO signals (file, {_COLUMNS}) VALUES (?, {marks})", rows):
        ledger.touch()
    return added


def discount(ledger: Ledger, ids: Collection[str]) -> None:
    """Have signals count for nothing. They stay."""
    ledger.execute(f"UPDATE signals SET counts = 0 WHERE {among('id', ids)}", ids)


def newest(ledger: Ledger) -> int:
    return int(ledger.value("SELECT coalesce(max(n), 0) FROM signals"))


def count_after(ledger: Ledger, n: int) -> int:
    return int(ledger.value("SELECT count(*) FROM signals WHERE n > ?", n))


def named_after(ledger: Ledger, n: int) -> set[str]:
    """List the candidates at either end of newer signals."""
    ends = ledger.execute("SELECT subject, object FROM signals WHERE n > ?", n)
    return {end for both in ends for end in both if end}


def supports(ledger: Ledger, ids: Ids) -> Iterator[Support]:
    """List the signals that support some candidates, in order of candidate."""
    columns = ", ".join(Support.__struct_fields__)
    if ids is None:
        return starmap(Support, ledger.execute(f"SELECT {columns} FROM supports ORDER BY +candidate"))
    return starmap(Support, ledger.execute(f"SELECT {columns} FROM ({_supports_of('?1')}) ORDER BY 1", ids))


def _supports_of(parameter: str) -> str:
    # SQLite does not push a subquery into the arms of a view, but it does flatten a join, as long
    # as the result is ordered only by its own columns.
    return f"SELECT supports.* FROM json_each({parameter}) CROSS JOIN supports ON candidate = value"


def ids_supporting(ledger: Ledger, ids: Collection[str]) -> list[str]:
    """List the ids of the signals that support some candidates, the newest first."""
    rows = ledger.execute(f"SELECT id, seen_at FROM ({_supports_of('?1')}) ORDER BY seen_at DESC, id", ids)
    return [key for key, _ in rows]


def candidates(ledger: Ledger, ids: Ids) -> dict[str, Candidate]:
    return {row.id: row for row in ledger.rows(Candidate, f"SELECT * FROM candidates WHERE {among('id', ids)}", ids)}


def records(ledger: Ledger, ids: Ids) -> dict[str, str]:
    return dict(ledger.execute(f"SELECT id, body FROM records WHERE {among('id', ids)}", ids))


def sourced(ledger: Ledger, ids: Collection[str]) -> list[Sourced]:
    """List signals with their files, the newest first."""
    return _sourced(ledger, f"{among('id', ids)} ORDER BY seen_at DESC, id", ids)


def _sourced(ledger: Ledger, condition: str, *parameters: Any) -> list[Sourced]:
    sql = f"SELECT (SELECT {PATH} FROM files WHERE files.n = file), {_COLUMNS} FROM signals WHERE {condition}"
    return [Sourced(Signal(*signal), file) for file, *signal in ledger.execute(sql, *parameters)]


def withdrawn_candidates(ledger: Ledger) -> set[str]:
    """List the candidates that a withdrawn signal named."""
    ends = ledger.execute("SELECT subject, object FROM signals WHERE withdrawn_at IS NOT NULL")
    return {end for both in ends for end in both if end}
