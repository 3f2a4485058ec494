"""Backups, and restoring one."""

import os
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from elephas_dagster.common.paths import Root, free_name
from elephas_dagster.decisions import log
from elephas_dagster.errors import ElephasError, LockedError
from elephas_dagster.pipeline.reading import reading
from elephas_dagster.pipeline.report import Report, report
from elephas_dagster.store import copies
from elephas_dagster.store.ledger import explained
from elephas_dagster.store.lock import write_lock

Place = str | os.PathLike[str]


@dataclass(frozen=True)
class Backup:
    path: str
    files: int
    bytes: int


@dataclass(frozen=True)
class Restored:
    path: str
    made_at: str
    replaced: str | None  # the backup of what was there before
    report: Report


def backup(root: Root, file: Place | None = None) -> Backup:
    """Write one private archive, while passes go on. A folder gets a dated file; the default is `<root>/backups`."""
    from elephas_dagster.maintenance import archive

    if archive.unfinished(root).exists():
        raise ElephasError("A restore is under way or was cut short. `elephas init` finishes it.")
    # On first use this makes the ledger.
    with reading(root):
        pass
    with explained(root):
        path = outside(root, file) if file else _dated(root.path / "backups", "elephas")
        path = _dated(path, "elephas") if path.is_dir() else path
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        return Backup(str(path), archive.write(root, path), path.stat().st_size)


def restore(root: Root, file: Place, *, replace: bool = False) -> Restored:
    """Go back to a backup, and publish it. A memory that is not empty needs `replace`, and is backed up first."""
    from elephas_dagster.maintenance import archive
    from elephas_dagster.maintenance import restore as restoring

    path, replaced = Path(file).expanduser().resolve(), None
    with explained(root):
        if not path.is_file():
            raise ElephasError(f"{path} is not a file.")
        root.create()
        with write_lock(root, "elephas.restore"):
            restoring.finish(root)
            with restoring.unpacked(root, path) as (staged, manifest):
                sound = restoring.is_sound(root)
                if not replace and not (sound and restoring.is_empty(root)):
                    raise ElephasError(f"{root.home} holds a memory. Add --yes to back it up and replace it.")
                if not sound or any(archive.lasting(root)):
                    replaced = _dated(root.path / "backups", "before-restore")
                    archive.write(root, replaced, salvage=not sound)
                copies.note(root, path)
                undone = restoring.later_decisions(root, staged) if sound else []
                restoring.commit(root, staged, is_sound=sound)
            restoring.finish(root)
    told = _publish(root, f"Restored {path}, which was made at {manifest.created_at}.")
    told.notices.extend(f"This came after the backup, and no longer holds: {text}." for text in undone)
    return Restored(str(path), manifest.created_at, str(replaced) if replaced else None, told)


def _publish(root: Root, description: str) -> Report:
    from elephas_dagster.pipeline import registry, runner

    while True:
        try:
            with runner.writing(root, "elephas.restore") as run:
                log.note(run, "restore", description)
                runner.complete(run, registry.CONSOLIDATE)
            return report(run)
        except LockedError:
            # A writer got in between, and it is too late to refuse.
            time.sleep(0.5)


def outside(root: Root, place: Place) -> Path:
    """Refuse a place among our own files or the journals, where a copy would be read, cleared or copied again."""
    path = Path(place).expanduser().resolve()
    for folder in (root.home, root.journals):
        if path.is_relative_to(folder.resolve()):
            raise ElephasError(f"{path} is inside {folder}. Choose a place outside it.")
    return path


def stamped(name: str) -> str:
    return f"{name}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}"


def _dated(folder: Path, name: str) -> Path:
    folder.mkdir(0o700, exist_ok=True)
    return free_name(folder, f"{stamped(name)}.tar.gz")
