"""Keeps evidence counted once when a journal is moved, copied, or corrected in place."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from elephas_dagster.ingest.journals.reader import day_in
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


def known_as(ledger: Ledger, ids: Collection[str]) -> dict[str, str]:
    """Map those ids that are another signal's to that signal, which may itself have turned out to be a repeat."""
    found = onward = legacy_ids.targets(ledger, ids)
    followed = set[str]()
    while onward := legacy_ids.targets(ledger, set(onward.values()) - followed):
        followed |= onward.keys()
        found = {key: onward.get(target, target) for key, target in found.items()}
    return found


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
    for other, is_same_file in _earlier_places(ledger, file, now):
        ours, theirs = _by_content(ledger, file.n), _by_content(ledger, other)
        repeats = {
            repeat: first
            for said in ours.keys() & theirs.keys()
            # Two skills may well write the same bare list. Then only a run's own id shows that one is a copy.
            if is_same_file or said.run_id
            for repeat, first in zip(ours[said], theirs[said], strict=False)
        }
        legacy_ids.add(ledger, [Former(repeat, "signal", first) for repeat, first in repeats.items()])
        ledger.execute(f"DELETE FROM signals WHERE {among('id', repeats)} AND n > ?2", repeats, scored)
        set_withdrawn(ledger, repeats, now)
        follow_moves(ledger, file, repeats.values())


def follow_moves(ledger: Ledger, file: File, ids: Collection[str]) -> None:
    """Have those of a file's signals that lead to a file which is gone lead to this one."""
    gone = "(SELECT moved_to NOT NULL AND source_type <> 'intake' FROM files WHERE files.n = file)"
    left_behind = f"{among('id', ids)} AND +file <> ?2 AND {gone}"
    if places := ledger.column(f"SELECT DISTINCT file FROM signals WHERE {left_behind}", ids, file.n):
        ledger.execute(f"UPDATE signals SET file = ?2 WHERE {left_behind}", ids, file.n)
        if not _is_log(file):
            _keep_first_day(ledger, file, places)


def _keep_first_day(ledger: Ledger, file: File, places: Collection[str]) -> None:
    """Note the day that a moved file's path gave. Its run is known by that day, so a correction must be too."""
    sql = f"""SELECT first_day, moved_to FROM files
              WHERE {among("n", places)} AND size = ?2 AND (name = ?3 OR modified_ns = ?4) ORDER BY n LIMIT 1"""
    for first_day, path in ledger.execute(sql, places, file.size, file.name, file.modified_ns).fetchall():
        ledger.execute("UPDATE files SET first_day = ? WHERE n = ?", first_day or day_in(path), file.n)


def _is_log(file: File) -> bool:
    return file.name.lower().endswith(".jsonl")


def _earlier_places(ledger: Ledger, file: File, now: str) -> list[tuple[int, int]]:
    """List the files that a file may have been, each with whether it was plainly moved or copied from there."""
    same_name = "name = ?2" if _is_log(file) else "name = ?2 AND day = ?3"
    # An original that was listed in the same pass as its copy may have the later number.
    related = "iif(+n < ?1, moved_to NOT NULL OR size = ?4, moved_to NOT NULL AND size = ?4)"
    # A new file with the name and the very time of one that an earlier pass read was copied with its time.
    copied = "NOT ?6 AND name = ?2 AND read_at < ?7"
    sql = f"""SELECT n, moved_to NOT NULL FROM files WHERE {same_name} AND source_type <> 'intake' AND {related}
              UNION SELECT n, 1 FROM files WHERE modified_ns = ?5 AND size = ?4 AND +n <> ?1
              AND source_type <> 'intake' AND (moved_to NOT NULL OR {copied})"""
    found = ledger.execute(sql, file.n, file.name, file.day, file.size, file.modified_ns, file.read_before, now)
    return found.fetchall()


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
