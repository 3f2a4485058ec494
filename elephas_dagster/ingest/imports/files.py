"""Finds the files under the paths that a user names, in folders and in zips."""

import io
import json
import os
import re
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO, NoReturn

from charset_normalizer import from_bytes

HEAD = 1 << 16  # how much of a file is looked at to tell its format
LARGEST_WHOLE = 256 << 20  # of a file that cannot be read in pieces
LARGEST_PIECE = 256 << 20
MOST_EXPANSION, HARMLESS_SIZE = 200, 1 << 30  # a zip may unpack to so many times its size, or to this size
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{4}")
_OTHER_SCRIPTS = ["cp1251", "cp932", "gb18030", "cp949"]
_MAILDIR_FOLDER = re.compile(r"(?<![^/])\.[^/]+/(?=(?:cur|new)/)")
_NOT_THE_USERS = ("__MACOSX", "node_modules")


class UnreadableError(Exception):
    """A file cannot be read, or not to its end."""


def decoded(data: bytes) -> str:
    """Turn bytes of an unknown encoding into text."""
    # The detector is asked last, since it takes a short Western name, even in UTF-8, for Russian or Japanese.
    with suppress(UnicodeError):
        return data.decode(json.detect_encoding(data))
    found = from_bytes(data, cp_isolation=_OTHER_SCRIPTS).best() if _NOT_WESTERN.search(data) else None
    return str(found) if found else data.decode("cp1252", errors="replace")


@dataclass(frozen=True)
class InputFile:
    path: str  # for one in a zip, the zip's path and then its own
    place: str  # the path from the one that the user named, with that one's own name
    size: int
    modified_ns: int
    open: Callable[[], IO[bytes]]

    @cached_property
    def head(self) -> str:
        """The start of the file, well enough decoded to tell its format."""
        with self.open() as file:
            start = file.read(HEAD)
        return start.decode(json.detect_encoding(start), errors="replace")

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    def whole(self) -> bytes:
        if self.size > LARGEST_WHOLE:
            raise UnreadableError(f"larger than the limit of {LARGEST_WHOLE >> 20} MB")
        with self.open() as file:
            return file.read()

    def lines(self) -> Iterator[str]:
        """Stream the lines. Bytes that are not Unicode are kept, for `mended` to decode item by item."""
        with self.open() as file:
            encoding = json.detect_encoding(file.read(4))
        with io.TextIOWrapper(self.open(), encoding, errors="surrogateescape") as text:
            yield from iter(partial(text.readline, LARGEST_PIECE), "")


def mended(text: str) -> str:
    """Decode the raw bytes that a text still holds."""
    return text if text.isascii() else decoded(text.encode(errors="surrogateescape"))


def under(path: Path, but: Path) -> Iterator[InputFile]:
    """List a file, or the files in a folder or a zip. What is hidden is left out, and so is the folder `but`."""
    if not path.is_dir():
        yield from _unpacked(path, path.name)
        return
    for folder, inner, names in os.walk(path, onerror=(errors := list[OSError]()).append):
        is_maildir = {"cur", "new"} <= set(inner)
        inner[:] = sorted(name for name in inner if _is_wanted(Path(folder, name), is_maildir, but))
        for name in sorted(names) if not is_maildir else ():
            # SQLite's side files are read with their database.
            if not name.startswith(".") and not name.endswith(("-wal", "-shm")):
                yield from _unpacked(file := Path(folder, name), str(file.relative_to(path.parent)))
    for error in errors:
        yield _unreadable(error.filename, f"cannot be listed: {error.strerror}")


def _is_wanted(folder: Path, in_maildir: bool, but: Path) -> bool:
    if in_maildir:
        # A Maildir's own folders are hidden ones.
        return folder.name != "tmp"
    return not folder.name.startswith(".") and folder.name not in _NOT_THE_USERS and folder != but


def _unpacked(path: Path, place: str) -> Iterator[InputFile]:
    try:
        status, log = path.stat(), Path(f"{path}-wal")
        if not path.is_file():
            yield _unreadable(str(path), "not a regular file")
        elif path.suffix.lower() == ".zip" or (not path.suffix and zipfile.is_zipfile(path)):
            yield from _members(path, place, status.st_size)
        else:
            has_log = path.suffix == ".db" and log.exists() and log.stat().st_size
            modified_ns = max(status.st_mtime_ns, log.stat().st_mtime_ns if has_log else 0)
            yield InputFile(_printable(path), _printable(place), status.st_size, modified_ns, lambda: path.open("rb"))
    except OSError as error:
        yield _unreadable(str(path), f"cannot be opened: {error.strerror}")
    except zipfile.BadZipFile as error:
        yield _unreadable(str(path), f"a damaged zip: {error}")


def _members(path: Path, place: str, size: int) -> Iterator[InputFile]:
    with zipfile.ZipFile(path) as archive:
        # zipfile never gives more than a member's stated size.
        if sum(member.file_size for member in archive.infolist()) > max(HARMLESS_SIZE, MOST_EXPANSION * size):
            yield _unreadable(str(path), f"unpacks to more than the limit of {MOST_EXPANSION} times its size")
            return
        for member in archive.infolist():
            parts = PurePosixPath(_MAILDIR_FOLDER.sub("", member.filename)).parts
            if not member.is_dir() and not any(part.startswith(".") or part in _NOT_THE_USERS for part in parts):
                modified_ns = int(time.mktime((*member.date_time, 0, 0, -1))) * 10**9
                names = [f"{_printable(outer)}/{member.filename}" for outer in (path, place)]
                yield InputFile(names[0], names[1], member.file_size, modified_ns, partial(archive.open, member))


def _printable(path: str | Path) -> str:
    return os.fsencode(path).decode(errors="replace")


def _unreadable(path: str, cause: str) -> InputFile:
    def refuse() -> NoReturn:
        raise UnreadableError(cause)

    return InputFile(_printable(path), _printable(path), 0, 0, refuse)
