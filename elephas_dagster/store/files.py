"""The ledger's list of input files: which were found, which are read, and what was wrong with them."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from elephas_dagster.store.ledger import Ledger

Days = tuple[str, str] | None  # the first and the last


class Fault(StrEnum):
    """The kinds of error that time may mend."""

    CLOSED = "closed"  # the file cannot be opened
    CUT_SHORT = "cut_short"  # its writer may not be done


class FolderState(NamedTuple):
    path: str
    modified_ns: int
    digest: int | None  # None while only some of its files are listed
    settled: int  # 1 if any news in it would change its time
    error: str | None


class File(NamedTuple):
    n: int
    folder: str
    name: str
    source_type: str
    day: str
    size: int
    modified_ns: int
    moved_to: str | None
    error: str | None
    read_before: int
    first_day: str | None


class Outcome(NamedTuple):
    read_at: str
    skill: str
    skipped: str | None
    error: str | None
    fault: Fault | None
    moved_to: str | None
    n: int


class Unreadable(NamedTuple):
    path: str
    skill: str | None
    cause: str


class Skipped(NamedTuple):
    skill: str
    reason: str
    items: int
    last_day: str
    example: str


PATH = "coalesce(moved_to, folder || '/' || name)"
TROUBLED = "(error IS NOT NULL OR skipped IS NOT NULL)"


def folders(ledger: Ledger) -> dict[str, FolderState]:
    return {state.path: state for state in ledger.rows(FolderState, "SELECT * FROM folders")}


def put_folders(ledger: Ledger, states: Iterable[FolderState]) -> None:
    ledger.many("REPLACE INTO folders VALUES (?, ?, ?, ?, ?)", states)


def listed(ledger: Ledger, folder: str) -> dict[str, tuple[int, int]]:
    sql = "SELECT name, size, modified_ns FROM files WHERE folder = ? AND moved_to IS NULL"
    return {name: (size, time) for name, size, time in ledger.execute(sql, folder)}


def register(ledger: Ledger, files: Iterable[tuple[str, str, str, str, int, int]]) -> None:
    """Have new or changed files wait to be read. Each is a folder, name, source type, day, size and time."""
    ledger.many(
        """INSERT INTO files (folder, name, source_type, day, size, modified_ns) VALUES (?, ?, ?, ?, ?, ?)
           ON CONFLICT (folder, name) WHERE moved_to IS NULL
           DO UPDATE SET size = excluded.size, modified_ns = excluded.modified_ns, read_at = NULL""",
        files,
    )


def mark_gone(ledger: Ledger, folder: str, names: Collection[str]) -> None:
    """Note that files are gone. Their rows stay as provenance, but their errors are no longer a problem."""
    _read_copies_again(ledger, folder, names)
    ledger.execute(
        """UPDATE files SET moved_to = folder || '/' || name, error = NULL, fault = NULL, skipped = NULL,
                            read_at = coalesce(read_at, '')
           WHERE folder = ? AND moved_to IS NULL AND name IN (SELECT value FROM json_each(?))""",
        folder,
        names,
    )


def _read_copies_again(ledger: Ledger, folder: str, names: Collection[str]) -> None:
    """Have the likely copies of some journals read again, since copying and then deleting is a move."""
    ledger.execute(
        """WITH gone AS (
               SELECT name, size, day, modified_ns FROM files
               WHERE folder = ? AND moved_to IS NULL AND name IN (SELECT value FROM json_each(?))
               AND source_type = 'journal'
           )
           UPDATE files SET read_at = NULL WHERE folder <> ?1 AND moved_to IS NULL AND source_type = 'journal'
           AND n IN (
               SELECT n FROM gone CROSS JOIN files USING (name, day, size)
               UNION SELECT n FROM gone CROSS JOIN files USING (modified_ns, size, name)
           )""",
        folder,
        names,
    )


def drop_folder(ledger: Ledger, folder: str) -> None:
    mark_gone(ledger, folder, listed(ledger, folder))
    ledger.execute("DELETE FROM folders WHERE path = ?", folder)


def read_again(ledger: Ledger) -> None:
    """Have all the files read again from which a newer reader might get more."""
    ledger.execute(f"UPDATE files SET read_at = NULL WHERE source_type <> '' AND (moved_to IS NULL OR {TROUBLED})")


def retry(ledger: Ledger, fault: Fault) -> None:
    ledger.execute(f"UPDATE files SET read_at = NULL WHERE {TROUBLED} AND fault = ?", fault)


def paths_with(ledger: Ledger, fault: Fault) -> list[str]:
    return ledger.column(f"SELECT {PATH} FROM files WHERE {TROUBLED} AND fault = ?", fault)


def waiting(ledger: Ledger, days: Days, after: int, limit: int) -> list[File]:
    return ledger.rows(
        File,
        """SELECT n, folder, name, source_type, day, size, modified_ns, moved_to, error, skill NOT NULL, first_day
           FROM files WHERE read_at IS NULL AND n > ? AND (source_type = 'intake' OR day BETWEEN ? AND ?)
           ORDER BY n LIMIT ?""",
        after,
        *(days or ("", "~")),
        limit,
    )


def count_waiting(ledger: Ledger) -> int:
    return int(ledger.value("SELECT count(*) FROM files WHERE read_at IS NULL"))


def put_outcomes(ledger: Ledger, outcomes: Iterable[Outcome]) -> None:
    sql = "UPDATE files SET read_at = ?, skill = ?, skipped = ?, error = ?, fault = ?, moved_to = ? WHERE n = ?"
    ledger.many(sql, outcomes)


def count_files(ledger: Ledger, source_type: str) -> int:
    return int(ledger.value("SELECT count(*) FROM files WHERE source_type = ?", source_type))


def journals_by_day(ledger: Ledger) -> dict[str, int]:
    return dict(ledger.execute("SELECT day, count(*) FROM files WHERE source_type = 'journal' GROUP BY day"))


def signals_by_day(ledger: Ledger, after: int = 0) -> dict[str, int]:
    """Count signals by the day of their file, which is its partition."""
    sql = """SELECT day, sum(found) FROM (SELECT file, count(*) AS found FROM signals WHERE n > ? GROUP BY file)
             JOIN files ON n = file GROUP BY day"""
    return dict(ledger.execute(sql, after))


def unreadable(ledger: Ledger) -> list[Unreadable]:
    """List the folders and files that cannot be read, the newest files first."""
    files = f"SELECT {PATH}, skill, error FROM files WHERE {TROUBLED} AND error IS NOT NULL ORDER BY n DESC"
    closed = "SELECT path, NULL, error FROM folders WHERE error IS NOT NULL"
    return ledger.rows(Unreadable, closed) + ledger.rows(Unreadable, files)


def count_unreadable_journals(ledger: Ledger) -> int:
    sql = f"SELECT count(*) FROM files WHERE {TROUBLED} AND error IS NOT NULL AND source_type = 'journal'"
    return int(ledger.value(sql))


def set_aside(ledger: Ledger, folder: str) -> list[tuple[int, str, str]]:
    """List the number, first name and present path of each faulty file that was moved to a folder."""
    sql = f"SELECT n, name, moved_to FROM files WHERE {TROUBLED} AND instr(moved_to, ? || '/') = 1"
    return ledger.execute(sql, folder).fetchall()


def forget_faults(ledger: Ledger, numbers: Collection[int]) -> None:
    sql = """UPDATE files SET error = NULL, skipped = NULL, read_at = coalesce(read_at, '')
             WHERE n IN (SELECT value FROM json_each(?))"""
    ledger.execute(sql, numbers)


def skipped(ledger: Ledger) -> list[Skipped]:
    return ledger.rows(
        Skipped,
        f"""SELECT skill, key, sum(value), max(day), {PATH} FROM files, json_each(skipped)
            WHERE {TROUBLED} GROUP BY skill, key ORDER BY 4 DESC, 3 DESC""",
    )


def folders_with_errors(ledger: Ledger) -> set[str]:
    return set(ledger.column(f"SELECT folder FROM files WHERE {TROUBLED} AND error IS NOT NULL"))


def left_in_intake(ledger: Ledger, folder: str, changed_before_ns: int) -> None:
    """Read again the files that were left for their writers to finish, once those have had time enough."""
    sql = "UPDATE files SET read_at = NULL WHERE folder = ? AND moved_to IS NULL AND modified_ns < ?"
    ledger.execute(sql, folder, changed_before_ns)


def note_trouble(ledger: Ledger, path: str, day: str, skill: str, reason: str) -> None:
    """List, beside what was skipped in input, something amiss with a file that is not watched."""
    number = remember(ledger, path, day)
    ledger.execute("UPDATE files SET skill = ?, skipped = json_object(?, 1) WHERE n = ?", skill, reason, number)


def remember(ledger: Ledger, path: str, day: str, source_type: str = "", size: int = 0, modified_ns: int = 0) -> int:
    """Note a file that is not watched. It is only named as a source or, given a source type, waits to be read."""
    folder, _, name = path.rpartition("/")
    sql = """INSERT INTO files (folder, name, source_type, day, size, modified_ns, moved_to, read_at)
             VALUES (?, ?, ?3, ?, ?, ?, ?, iif(?3 = '', '', NULL)) RETURNING n"""
    return int(ledger.column(sql, folder, name, source_type, day, size, modified_ns, path)[0])
