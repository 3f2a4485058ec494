"""The first stages: they list new and changed files, for `signals` to read."""

import os
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from datetime import datetime, tzinfo

from elephas_dagster.common.paths import Root
from elephas_dagster.erasure import own_files, removal
from elephas_dagster.erasure.tombstones import Tombstones
from elephas_dagster.ingest import scan
from elephas_dagster.ingest.journals.reader import day_in
from elephas_dagster.store import files as inputs
from elephas_dagster.store.context import PREVIEW, Change, Run
from elephas_dagster.store.files import FolderState
from elephas_dagster.store.ledger import Ledger
from elephas_dagster.store.reader import Reader

# A file that is changed in place leaves its folder's time alone, so a folder's files are each
# looked at for this long after the last of them changed.
SETTLING_NS = 60 * 10**9
Listed = tuple[str, str, str, str, int, int]


def journals(run: Run) -> Change:
    ledger, seen = run.ledger, set()
    first, last = run.days or ("", "~")
    stones = removal.load(run.root, ledger)

    def outside(path: str, _: int) -> bool:
        seen.add(path)
        return not first <= (day_in(path) or first) <= last

    with ledger.transaction():
        known, states, found = inputs.folders(ledger), [], []
        for folder in _journal_folders(run.root, stones, outside):
            old, digest = known.get(folder.path), folder.digest
            fresh = [] if old and old.digest == digest else _news(run, stones, folder, "journal", listed=bool(old))
            wanted = [file for file in fresh if first <= file[3] <= last]
            found += wanted
            whole = len(wanted) == len(fresh)
            settled = whole and _is_settled(folder)
            states.append(
                FolderState(folder.path, folder.modified_ns, digest if whole else None, settled, folder.error)
            )
            run.counters["journals_scanned"] += len(folder.files)
        inputs.put_folders(ledger, [state for state in states if state != known.get(state.path)])
        if not run.days:
            closed = tuple(f"{state.path}/" for state in states if state.error)
            for path in known.keys() - seen:
                if not path.startswith(closed):
                    inputs.drop_folder(ledger, path)
        inputs.register(ledger, found)
        ledger.set("last_ingest", run.now)
    return _change(found)


def _journal_folders(root: Root, stones: Tombstones, skip: Callable[[str, int], bool]) -> Iterator[scan.Folder]:
    """List the folders under the paths that the ledger knows them by, which name nobody who was erased."""
    for folder in scan.journal_folders(root, lambda path, modified_ns: skip(stones.mask_path(path), modified_ns)):
        yield folder._replace(path=stones.mask_path(folder.path), error=folder.error and stones.redact(folder.error))


def intake(run: Run) -> Change:
    if stones := removal.load(run.root, run.ledger):
        own_files.mask_names(stones, run.root.intake.iterdir())
    with run.ledger.transaction():
        found = _news(run, stones, scan.intake_folder(run.root), "intake", listed=True)
        inputs.register(run.ledger, found)
        dropped_again = {name for _, name, *_ in found}
        inputs.forget_faults(run.ledger, mended_intake(run.root, run.ledger, dropped_again))
    return _change(found)


def processed_intake(run: Run) -> None:
    """Have what an earlier Elephas consumed read again, where it lies."""
    folder = scan.intake_folder(run.root, run.root.processed)
    stones = removal.load(run.root, run.ledger)
    with run.ledger.transaction():
        for path, name, source_type, day, size, changed in _news(run, stones, folder, "intake", listed=False):
            inputs.remember(run.ledger, f"{path}/{name}", day, source_type, size, changed)


def _news(run: Run, stones: Tombstones, folder: scan.Folder, source_type: str, *, listed: bool) -> list[Listed]:
    known = inputs.listed(run.ledger, folder.path) if listed else {}
    files = [(stones.mask(name), size, changed) for name, size, changed in folder.files] if stones else folder.files
    if not folder.error and (gone := known.keys() - {name for name, _, _ in files}):
        inputs.mark_gone(run.ledger, folder.path, gone)
    day, zone = day_in(folder.path), run.config.zone
    return [
        (folder.path, name, source_type, day or day_in(name) or _day(changed, zone), size, changed)
        for name, size, changed in sorted(files)
        if known.get(name) != (size, changed)
    ]


def _day(modified_ns: int, zone: tzinfo) -> str:
    return datetime.fromtimestamp(modified_ns // 10**9, zone).date().isoformat()


def _is_settled(folder: scan.Folder) -> bool:
    if folder.inner or folder.error or any(name.lower().endswith(".jsonl") for name, _, _ in folder.files):
        return False
    return max([folder.modified_ns, *[changed for _, _, changed in folder.files]]) < time.time_ns() - SETTLING_NS


def _change(found: list[Listed]) -> Change:
    preview = [{"file": f"{folder}/{name}", "bytes": size} for folder, name, _, _, size, _ in found[:PREVIEW]]
    return Change(len(found), preview, Counter([file[3] for file in found]))


def unlisted_journals(root: Root, ledger: Ledger, *, thorough: bool = False) -> Iterator[str]:
    """List the folders that hold news. Unless `thorough`, settled ones that keep their time are not opened."""
    known: Mapping[str, FolderState] = inputs.folders(ledger)
    troubled = inputs.folders_with_errors(ledger)

    def unchanged(path: str, modified_ns: int) -> bool:
        old = known.get(path)
        return bool(not thorough and old and old.settled and old.modified_ns == modified_ns and path not in troubled)

    for folder in _journal_folders(root, removal.load(root, ledger), unchanged):
        old = known.get(folder.path)
        if ((old.digest, old.error) != (folder.digest, folder.error)) if old else folder.files or folder.error:
            yield folder.path


def unlisted_intake(root: Root, ledger: Ledger) -> list[str]:
    folder = scan.intake_folder(root)
    known = inputs.listed(ledger, folder.path)
    return [name for name, size, changed in folder.files if known.get(name) != (size, changed)]


def mended_intake(root: Root, ledger: Ledger, dropped_again: Collection[str] = ()) -> list[int]:
    """List the files set aside in errors/ that were since removed, or dropped in again under their own name."""
    aside = inputs.set_aside(ledger, str(root.errors.relative_to(root.path)))
    return [number for number, name, path in aside if name in dropped_again or not os.path.lexists(root.path / path)]


def journals_due(reader: Reader) -> Iterator[str]:
    if any(unlisted_journals(reader.root, reader.ledger, thorough=True)):
        yield "new or changed journals"


def intake_news(root: Root, ledger: Ledger) -> str | None:
    """Say what has changed in the intake folder, if anything has."""
    if unlisted_intake(root, ledger):
        return "new intake files"
    return "an unreadable intake file was removed" if mended_intake(root, ledger) else None


def intake_due(reader: Reader) -> Iterator[str]:
    if news := intake_news(reader.root, reader.ledger):
        yield news
