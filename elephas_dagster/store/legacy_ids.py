"""Ids that an adopted graph gave to things, or that a signal would have had, were it not known already."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from elephas_dagster.store.files import PATH
from elephas_dagster.store.ledger import Ledger, among


class Former(NamedTuple):
    """A `signal` leads to the adopted signal that it is. A `candidate` or a `merge` leads to a candidate."""

    id: str
    kind: Literal["signal", "candidate", "merge"]
    target: str
    body: str = "{}"


class Read(NamedTuple):
    """A signal, by what the original would have kept of it."""

    id: str
    file: str | None
    skill: str
    seen_at: str
    predicate: str | None
    subject: str
    subject_name: str
    object_name: str


def add(ledger: Ledger, rows: Iterable[Former]) -> None:
    ledger.many("INSERT OR IGNORE INTO former VALUES (?, ?, ?, ?)", rows)


def targets(ledger: Ledger, ids: Collection[str]) -> dict[str, str]:
    return dict(ledger.execute(f"SELECT id, target FROM former WHERE {among('id', ids)}", ids))


def any_exist(ledger: Ledger) -> bool:
    return bool(ledger.value("SELECT 1 FROM former"))


def signals_read(ledger: Ledger) -> list[Read]:
    """List the signals that were read from files, the earliest first."""
    name = "(SELECT json_extract(body, '$.name') FROM records WHERE records.id = {})"
    return ledger.rows(
        Read,
        f"""SELECT id, (SELECT {PATH} FROM files WHERE files.n = file), skill, seen_at, predicate, subject,
                   {name.format("subject")}, coalesce({name.format("object")}, literal, '')
            FROM signals ORDER BY seen_at, id""",
    )


def rename_signals(ledger: Ledger, renames: Collection[tuple[str, str]]) -> None:
    """Give signals their adopted ids. Ours is remembered, so that reading its file again adds nothing."""
    ledger.many("UPDATE signals SET id = ?2 WHERE id = ?1", renames)
    add(ledger, [Former(ours, "signal", theirs) for ours, theirs in renames])
