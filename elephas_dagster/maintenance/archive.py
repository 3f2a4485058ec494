"""A backup: a gzipped tar of a manifest and our lasting files, each under its path from the root."""

import gzip
import io
import os
import shutil
import sqlite3
import tarfile
import tempfile
import time
import zlib
from collections.abc import Container, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

import msgspec

from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root, new_file, private
from elephas_dagster.errors import ElephasError
from elephas_dagster.graph import schema
from elephas_dagster.store.copies import note
from elephas_dagster.store.ledger import read_only_uri

FORMAT = 1
MANIFEST = "elephas-backup.json"
SQLITE_SIDES = "-wal", "-shm", "-journal"


class Manifest(msgspec.Struct):
    format: int
    created_at: str = ""


def unfinished(root: Root) -> Path:
    """Name the folder that holds a checked backup from when a restore is decided until all of it is in place."""
    return root.home / "restoring"


def graph_files(root: Root) -> list[Path]:
    return [root.chronicle, *schema.side_files(root.chronicle)]


def _passing(root: Root) -> set[Path]:
    return {root.staging, root.dagster, root.lock, unfinished(root)}


def lasting(root: Root) -> Iterator[Path]:
    """List the files of a backup, in an order that needs no lock.

    A pass commits to the ledger before it moves an intake file or drops a queued decision, and writes its logs
    before the ledger says so. Thus whatever has left one of these places is in a later one.
    """
    first = root.queue, root.intake, root.ledger
    for place in (*first, root.home, root.own_journals):
        yield from files_in(place, {*first, *_passing(root), *graph_files(root), root.spare, root.token})


def files_in(place: Path, but: Container[Path] = ()) -> Iterator[Path]:
    """List the files under a place, a folder's own before those of its inner folders."""
    if place.is_file():
        yield place
    elif place.is_dir():
        for path in sorted(place.iterdir(), key=lambda path: (path.is_dir(), path.name)):
            passing = path.match(".*.tmp") or path.name.endswith(tuple(f".sqlite{side}" for side in SQLITE_SIDES))
            if not passing and path not in but:
                yield from files_in(path, but)


def is_database(root: Root, path: Path) -> bool:
    return path.suffix == ".sqlite" and path.is_relative_to(root.home) and not path.is_relative_to(root.intake)


def is_damage(error: sqlite3.Error) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB"))


def _opened(database: Path, is_read_only: bool = False) -> closing[sqlite3.Connection]:
    return closing(
        sqlite3.connect(read_only_uri(database) if is_read_only else database.as_uri(), timeout=30, uri=True)
    )


def copy_database(source: Path, target: Path, *, is_read_only: bool = False) -> None:
    """Copy one snapshot of the source in one transaction, whoever else has either open."""
    if not target.exists():
        os.close(private(str(target), os.O_CREAT))
    with _opened(source, is_read_only) as old, _opened(target) as new:
        old.backup(new)


def fault(database: Path, *, is_read_only: bool = False) -> str | None:
    with _opened(database, is_read_only) as connection:
        try:
            found = str(connection.execute("PRAGMA quick_check(1)").fetchone()[0])
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise
            found = str(error)
    return None if found == "ok" else " ".join(found.split())


def make_folder(path: Path) -> None:
    """Make a folder and its parents, all private. With `parents=True`, only the innermost would be."""
    if not path.is_dir():
        make_folder(path.parent)
        path.mkdir(0o700, exist_ok=True)


def write(root: Root, path: Path, *, salvage: bool = False) -> int:
    """Write a backup, and count its files. To `salvage` is to keep the graph, spare/ and damaged databases too."""
    with (
        new_file(path) as file,
        tarfile.open(fileobj=file, mode="w:gz", compresslevel=1) as tar,
        tempfile.TemporaryDirectory(
            prefix="backup-", dir=path.parent if root.is_read_only else root.staging
        ) as scratch,
    ):
        _add(tar, MANIFEST, io.BytesIO(msgspec.json.encode(Manifest(FORMAT, clock.now()))), time.time())
        for original, source in _sources(root, Path(scratch), salvage):
            # A tar needs the size first, which a file that is being written would not keep to.
            with tempfile.SpooledTemporaryFile(1 << 24, dir=scratch) as copy:
                try:
                    with open(source, "rb") as content:
                        shutil.copyfileobj(content, copy)
                        modified = os.fstat(content.fileno()).st_mtime
                except FileNotFoundError:
                    if source != original:
                        raise
                    continue
                _add(tar, str(original.relative_to(root.path)), copy, modified)
        count = len(tar.getmembers()) - 1
    if not root.is_read_only:
        note(root, path)
    return count


def _sources(root: Root, scratch: Path, salvage: bool) -> Iterator[tuple[Path, Path]]:
    """List each file, and where to read it from."""
    for path in lasting(root):
        if not is_database(root, path):
            yield path, path
        elif salvage:
            yield from ((part, part) for part in (path, Path(f"{path}-wal")))
        elif problem := fault(path, is_read_only=root.is_read_only):
            raise ElephasError(f"{path} is damaged ({problem}), so no backup is made of it.")
        else:
            copy_database(path, snapshot := scratch / path.name, is_read_only=root.is_read_only)
            yield path, snapshot
            snapshot.unlink()
    if salvage:
        yield from ((path, path) for path in (*graph_files(root), *files_in(root.spare)))


def _add(tar: tarfile.TarFile, name: str, content: IO[bytes], modified: float) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mtime, member.mode = content.seek(0, os.SEEK_END), int(modified), 0o600
    content.seek(0)
    tar.addfile(member, content)


def unpack(path: Path, into: Root) -> Manifest:
    """Unpack a backup, and refuse anything but a whole one in a format that we know."""
    try:
        with gzip.open(path) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            manifest = _manifest(tar, path)
            into.create()
            while member := tar.next():
                target = _place(member, into, path)
                make_folder(target.parent)
                with open(target, "xb", opener=private) as file:
                    shutil.copyfileobj(tar.extractfile(member) or io.BytesIO(), file)
                with suppress(OverflowError, ValueError):
                    os.utime(target, (member.mtime, member.mtime))
            # The checksum comes last.
            while stream.read(1 << 20):
                pass
    except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError, FileExistsError, IsADirectoryError) as error:
        cause = getattr(error, "strerror", None) or error
        raise ElephasError(f"{path} is damaged, cut short or not an Elephas backup: {cause}.") from None
    return manifest


def _manifest(tar: tarfile.TarFile, path: Path) -> Manifest:
    first = tar.next()
    content = tar.extractfile(first) if first and first.name == MANIFEST and first.isreg() else None
    try:
        manifest = msgspec.json.decode(content.read(1 << 16) if content else b"", type=Manifest)
    except ValueError:
        raise ElephasError(f"{path} is not an Elephas backup: it does not start with a valid {MANIFEST}.") from None
    if manifest.format > FORMAT:
        raise ElephasError(
            f"{path} has format {manifest.format}, and this Elephas reads up to {FORMAT}. Run `elephas update`."
        )
    return manifest


def _place(member: tarfile.TarInfo, into: Root, path: Path) -> Path:
    target = into.path / member.name
    ours = into.home in target.parents or into.own_journals in target.parents
    climbs = ".." in target.parts or member.name.startswith("/") or "\0" in member.name
    if not member.isreg() or climbs or not ours or _passing(into) & {target, *target.parents}:
        raise ElephasError(f"{path} holds {member.name!r}, which is no file of a backup.")
    return target
