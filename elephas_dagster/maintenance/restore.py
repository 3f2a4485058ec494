"""Puts a backup in place, under the write lock. One rename decides it, and any later writer finishes it."""

import filecmp
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from elephas_dagster.common.paths import Root, free_name, sync, write_whole
from elephas_dagster.common.text import new_id
from elephas_dagster.errors import ElephasError
from elephas_dagster.graph import inspection, publisher
from elephas_dagster.maintenance import archive
from elephas_dagster.store import copies, decisions, imports, spare_copies
from elephas_dagster.store.ledger import Ledger


def is_sound(root: Root) -> bool:
    """Tell whether an ordinary backup would hold all that there is: nothing is damaged, and the graph adds nothing."""
    if any(map(archive.fault, _databases(root))):
        return False
    if not root.ledger.exists():
        return not root.chronicle.exists()
    try:
        with Ledger(root.ledger) as ledger:
            return not root.chronicle.exists() or publisher.is_ours(root, ledger) or _adds_nothing(root, ledger)
    except (ElephasError, inspection.UnopenableError):
        return False


def _adds_nothing(root: Root, ledger: Ledger) -> bool:
    """Tell whether the graph was built from this ledger, as it is in a copy of a whole root."""
    with inspection.held(root.chronicle) as copy, tempfile.TemporaryDirectory(dir=root.staging) as folder:
        found = inspection.contents(copy(Path(folder, "found")), ledger.get("ledger_id"))
    return found.builder == ledger.get("ledger_id") and not found.tables


def is_empty(root: Root) -> bool:
    """Tell whether a sound root holds no memory."""
    if not root.ledger.exists():
        return True
    with Ledger(root.ledger) as ledger:
        return not any(ledger.count(table) for table in ("signals", "decisions", "clusters", "events"))


@contextmanager
def unpacked(root: Root, path: Path) -> Iterator[tuple[Root, archive.Manifest]]:
    """Unpack a backup as a root of its own in staging, and check it from end to end."""
    staged = Root(root.staging / "restore")
    shutil.rmtree(staged.path, ignore_errors=True)
    try:
        staged.path.mkdir(0o700)
        manifest = archive.unpack(path, staged)
        if not staged.ledger.is_file() or not staged.ledger.stat().st_size:
            raise ElephasError(f"{path} holds no ledger. `tar -xzf` unpacks what it does hold.")
        for database in _databases(staged):
            if problem := archive.fault(database):
                raise ElephasError(f"{path}: its {database.name} is damaged ({problem}).")
        try:
            with Ledger(staged.ledger) as ledger:
                ledger.get("ledger_id")
        except (ElephasError, sqlite3.OperationalError) as error:
            raise ElephasError(f"{path}: {str(error).replace(str(staged.ledger), 'its ledger')}") from None
        yield staged, manifest
    finally:
        shutil.rmtree(staged.path, ignore_errors=True)


def later_decisions(root: Root, staged: Root) -> list[str]:
    """Describe the standing decisions of a sound root that a backup lacks."""
    if not root.ledger.exists():
        return []
    with Ledger(root.ledger) as ledger, Ledger(staged.ledger) as earlier:
        later = [it for it in decisions.recent(ledger) if not decisions.by_id(earlier, it.id)]
    return [it.description for it in reversed(later) if it.state == "standing"]


def commit(root: Root, staged: Root, *, is_sound: bool) -> None:
    """Settle on a restore. It takes back later decisions if the ledger was sound, and not if it was damaged."""
    shutil.rmtree(staged.spare)
    staged.spare.mkdir(0o700)
    if is_sound and root.ledger.exists():
        with Ledger(root.ledger) as ledger:
            spare_copies.update(root, ledger)
        write_whole(spare_copies.decisions_file(staged), b"")
    # Intake that came after the backup is read again, as journals are. Should we stop here, that does no harm.
    for path in list(archive.files_in(root.processed)):
        if not (staged.processed / path.relative_to(root.processed)).exists():
            path.rename(free_name(root.intake, path.name))
    os.sync()
    staged.path.rename(archive.unfinished(root))
    sync(root.home)


def finish(root: Root) -> None:
    """Put a committed backup in place. Every step may be repeated, so this can be cut short at any point."""
    if not archive.unfinished(root).exists():
        return
    staged = Root(archive.unfinished(root))
    for log in (root.tombstones, copies.register(root), root.decisions):
        _append_missing(staged.home / log.name, log)
    for path in [*archive.lasting(staged), *archive.files_in(staged.spare)]:
        if not archive.is_database(staged, path):
            _move(path, root.path / path.relative_to(staged.path), root)
    with Ledger(staged.ledger) as ledger, ledger.transaction():
        # The graph serves its readers until the next is built, and is not taken for another's or recovered from.
        ledger.set("fingerprint", publisher.fingerprint(root.chronicle))
        ledger.set("published", None)
        # A backup made during an erasure may hold files from before it beside a ledger from after it.
        ledger.set("erasures", 0)
        # The next run then takes in the events that came after the backup.
        spare_copies.put_out_of_step(root, ledger)
        ledger.set("search_epoch", new_id("epoch"))
    wanted = {root.path / path.relative_to(staged.path): path for path in _databases(staged)}
    for path in _databases(root):
        if path == root.imports and _continues(root, staged):
            wanted.pop(path, None)
        elif path not in wanted:
            _remove_database(path)
    for path, source in wanted.items():
        _replace_database(source, path)
    os.sync()
    done = staged.path.rename(free_name(root.staging, "restored"))
    sync(root.home)
    shutil.rmtree(done)


def _continues(root: Root, staged: Root) -> bool:
    """Tell whether the root's imports are the backup's with later ones, which stay as later journals do."""
    if archive.fault(root.imports):
        return False
    with imports.opened(root) as ours, imports.opened(staged) as theirs:
        if not ours or not theirs:
            return True
        return bool(ours.get("ledger_id") == theirs.get("ledger_id"))


def _databases(root: Root) -> list[Path]:
    return [path for path in archive.lasting(root) if archive.is_database(root, path)]


def _append_missing(source: Path, target: Path) -> None:
    if source.exists():
        lines = target.read_bytes().splitlines() if target.exists() else []
        known = set(map(_identity, lines))
        lines += [line for line in source.read_bytes().splitlines() if _identity(line) not in known]
        write_whole(target, b"".join(line + b"\n" for line in lines))
        source.unlink()


def _identity(line: bytes) -> str | bytes:
    """Identify a DecisionRecord, even after an erasure has changed its text."""
    try:
        return str(msgspec.json.decode(line)["decision_id"])
    except (ValueError, LookupError, TypeError):
        return line


def _move(source: Path, target: Path, root: Root) -> None:
    if target.parent == root.intake and target.exists() and not filecmp.cmp(source, target, shallow=False):
        target = free_name(root.intake, target.name)
    archive.make_folder(target.parent)
    shutil.move(source, target)


def _replace_database(source: Path, target: Path) -> None:
    """Replace a database through SQLite, since a file swapped under its readers would share their log."""
    archive.make_folder(target.parent)
    try:
        archive.copy_database(source, target)
    except sqlite3.DatabaseError as error:
        # READONLY is also how SQLite says that the sizes of the pages differ.
        if not archive.is_damage(error) and error.sqlite_errorname != "SQLITE_READONLY":
            raise
        _remove_database(target)
        archive.copy_database(source, target)


def _remove_database(path: Path) -> None:
    for ending in (*archive.SQLITE_SIDES, ""):
        Path(f"{path}{ending}").unlink(missing_ok=True)
