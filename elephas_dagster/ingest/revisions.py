"""Keeps evidence counted once when a journal is moved, copied, or corrected in place."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from elephas_dagster.store import legacy_ids
from elephas_dagster.store.files import File
from elephas_dagster.store.ledger import Ledger, among
from elephas_dagster.store.legacy_ids import Former


class Stored(NamedTuple):
    """A signal of one file."""

    id: str
    run_id: str | None
    seen_at: str
    day: str
    counts: int
    withdrawn_at: str | None


def of_file(ledger: Ledger, file: int) -> list[Stored]:
    return ledger.rows(Stored, f"SELECT {', '.join(Stored._fields)} FROM signals WHERE file = ?", file)


def set_withdrawn(ledger: Ledger, ids: Collection[str], at: str | None) -> None:
    """Have signals stop counting, or with no time count again. They stay, as history."""
    if ids:
        sql = f"UPDATE signals SET counts = ?2 IS NULL, withdrawn_at = ?2 WHERE {among('id', ids)}"
        ends = ledger.execute(f"{sql} RETURNING subject, object", ids, at).fetchall()
        candidates = {end for both in ends for end in both if end}
        ledger.mark("candidates", candidates)
        ledger.mark("links", candidates)
        ledger.touch()


def drop_repeats(ledger: Ledger, file: File, scored: int, now: str) -> None:
    """Take out the signals of a file that it already gave where it lay before, or where it was copied from.

    One that is numbered up to `scored` has had its effect, so it is withdrawn and not deleted.
    """
    for other, is_gone in _earlier_places(ledger, file):
        ours, theirs = _by_content(ledger, file.n), _by_content(ledger, other)
        repeats = {
            repeat: first
            for said in ours.keys() & theirs.keys()
            # Two skills may well write the same bare list. Only a run's own id shows that a file is a copy.
            if is_gone or said.run_id
            for repeat, first in zip(ours[said], theirs[said], strict=False)
        }
        legacy_ids.add(ledger, [Former(repeat, "signal", first) for repeat, first in repeats.items()])
        ledger.execute(f"DELETE FROM signals WHERE {among('id', repeats)} AND n > ?2", repeats, scored)
        set_withdrawn(ledger, repeats, now)
        follow_moves(ledger, file.n, repeats.values())


def follow_moves(ledger: Ledger, file: int, ids: Collection[str]) -> None:
    """Have those of a file's signals that lead to a file which is gone lead to this one."""
    gone = "(SELECT moved_to NOT NULL AND source_type <> 'intake' FROM files WHERE files.n = file)"
    ledger.execute(f"UPDATE signals SET file = ?2 WHERE {among('id', ids)} AND +file <> ?2 AND {gone}", ids, file)


def _earlier_places(ledger: Ledger, file: File) -> list[tuple[int, int]]:
    """The files that it may have been, each with whether that one is gone."""
    same_name = "name = ?2" if file.name.lower().endswith(".jsonl") else "name = ?2 AND day = ?3"
    sql = f"""SELECT n, moved_to NOT NULL FROM files
              WHERE {same_name} AND +n < ?1 AND source_type <> 'intake' AND (moved_to NOT NULL OR size = ?4)
              UNION SELECT n, 1 FROM files
              WHERE modified_ns = ?5 AND size = ?4 AND +n < ?1 AND source_type <> 'intake' AND moved_to NOT NULL"""
    return ledger.execute(sql, file.n, file.name, file.day, file.size, file.modified_ns).fetchall()


class _Said(NamedTuple):
    """All of a signal that does not depend on where its file lies."""

    run_id: str | None
    kind: str
    confidence: int
    counts: int
    payload: str


def _by_content(ledger: Ledger, file: int) -> dict[_Said, list[str]]:
    found = defaultdict(list)
    sql = f"SELECT id, {', '.join(_Said._fields)} FROM signals WHERE file = ? AND withdrawn_at IS NULL ORDER BY n"
    for key, *said in ledger.execute(sql, file):
        found[_Said(*said)].append(key)
    return found
