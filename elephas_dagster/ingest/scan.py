"""Lists the input files under a root."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from elephas_dagster.common.paths import SKILL, Root
from elephas_dagster.common.text import digest
from elephas_dagster.ingest.journals.fields import skill_name

_ENDINGS = (".json", ".jsonl")
# These are listed too, so that `status` can say what to do with them.
IMPORTABLE = (".vcf", ".ics", ".mbox", ".eml", "contacts.csv", "connections.csv")


class Folder(NamedTuple):
    path: str  # from the root
    modified_ns: int
    files: list[tuple[str, int, int]]  # name, size, time of the last change
    inner: list[str]
    error: str | None = None

    @property
    def digest(self) -> int:
        """Sum the files up in one number, which changes when any of them comes, goes or changes."""
        return int(digest(msgspec.json.encode(sorted(self.files))), 16) >> 1


def journal_folders(root: Root, skip: Callable[[str, int], bool]) -> Iterator[Folder]:
    """List every folder of journals, but for those that `skip` declines by their path and time of change."""
    waiting, visited = ["journals"], set()
    while waiting:
        path = waiting.pop()
        try:
            status = os.stat(f"{root.path}/{path}")
        except OSError:
            continue
        # Links are followed, but a folder is listed once.
        if (place := (status.st_dev, status.st_ino)) in visited or skip(path, status.st_mtime_ns):
            continue
        visited.add(place)
        folder = _listing(root, path, status.st_mtime_ns)
        inner = sorted(folder.inner, reverse=True)
        waiting += [f"{path}/{name}" for name in inner if path != "journals" or skill_name(name) != SKILL]
        yield folder


def intake_folder(root: Root, folder: Path | None = None) -> Folder:
    return _listing(root, str((folder or root.intake).relative_to(root.path)), 0)


def _listing(root: Root, path: str, modified_ns: int) -> Folder:
    files, folders, error = [], [], None
    endings = _ENDINGS + IMPORTABLE if path.startswith("journals") else _ENDINGS
    try:
        descriptor = os.open(f"{root.path}/{path}", os.O_RDONLY)
    except OSError as cause:
        return Folder(path, modified_ns, [], [], f"folder cannot be opened: {cause.strerror}")
    try:
        # Through the folder's descriptor, the kernel need not walk the whole path for each file.
        for entry in os.scandir(descriptor):
            name = entry.name
            try:
                if name[0] == ".":
                    continue
                if not name.isascii():
                    name.encode()
                if entry.is_dir():
                    folders.append(name)
                elif name.lower().endswith(endings) and entry.is_file():
                    status = entry.stat()
                    files.append((name, status.st_size, status.st_mtime_ns))
            except FileNotFoundError:
                continue
            except (OSError, UnicodeError) as cause:
                error = f"{name!a} cannot be read: {getattr(cause, 'strerror', 'its name is not UTF-8')}"
    except OSError as cause:
        error = f"folder cannot be listed: {cause.strerror}"
    finally:
        os.close(descriptor)
    return Folder(path, modified_ns, files, folders, error)
