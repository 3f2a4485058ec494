"""Where things are under a root, and how our own files are written."""

import os
import tempfile
import uuid
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from elephas_dagster.errors import ElephasError


class Root:
    """The folder that an agent's skills share: `path`, else ELEPHAS_ROOT, else ~/openclaw."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(path or os.environ.get("ELEPHAS_ROOT") or "~/openclaw").expanduser().resolve()
        self.journals = self.path / "journals"
        self.own_journals = self.journals / SKILL
        self.weave = self.path / "db" / "ocas-weave" / "weave.sqlite"
        self.home = self.path / "db" / SKILL
        self.chronicle = self.home / "chronicle.lbug"
        self.ledger = self.home / "ledger.sqlite"
        self.config = self.home / "config.json"
        self.decisions = self.home / "decisions.jsonl"
        self.lock = self.home / "writer.lock"
        self.token = self.home / "token"
        self.adopted = self.home / "adopted"
        self.tombstones = self.home / "tombstones.jsonl"
        self.imports = self.home / "imports.sqlite"
        self.usage = self.home / "usage.sqlite"
        self.spare = self.home / "spare"
        self.queue = self.home / "queue"
        self.staging = self.home / "staging"
        self.dagster = self.home / "dagster"
        self.intake = self.home / "intake"
        self.processed = self.intake / "processed"
        self.errors = self.intake / "errors"
        self.events = self.intake / "events"

    def __repr__(self) -> str:
        return f"Root({str(self.path)!r})"

    @property
    def is_read_only(self) -> bool:
        """Tell whether it holds a ledger that this process may read but not change, as on a mounted snapshot."""
        return self.ledger.exists() and not (os.access(self.home, os.W_OK) and os.access(self.ledger, os.W_OK))

    def create(self) -> list[Path]:
        """Make the folders that are missing, private to the user, and return them."""
        ours = self.own_journals, self.home, self.spare, self.queue, self.staging, self.intake, self.processed
        missing = [folder for folder in (*ours, self.errors, self.events) if not folder.is_dir()]
        for folder in missing:
            folder.mkdir(0o700, parents=True, exist_ok=True)
        return missing


def private(path: str, flags: int) -> int:
    """Open a file that only its owner may read. This is an opener for `open`."""
    return os.open(path, flags, 0o600)


def sync(path: Path) -> None:
    """Flush a file, or a folder's list of names, to the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def write_whole(path: Path, content: bytes) -> None:
    """Write a private file durably, so that a reader sees all of it or none."""
    temporary = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with open(temporary, "wb", opener=private) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
    sync(path.parent)


def append_lines(path: Path, lines: bytes) -> int:
    """Add lines to a private file durably, and return how many bytes it grew by."""
    with open(path, "a+b", opener=private) as file:
        # A crash can leave half a line, which must not swallow the next.
        if file.tell() and os.pread(file.fileno(), 1, file.tell() - 1) != b"\n":
            lines = b"\n" + lines
        file.write(lines)
        file.flush()
        os.fsync(file.fileno())
    return len(lines)


def free_name(folder: Path, name: str, taken: Container[Path] = ()) -> Path:
    """Find a path in `folder` that no file has: `name`, or that with a number before its endings."""
    stem, dot, endings = name.partition(".")
    path, number = folder / name, 1
    while path in taken or os.path.lexists(path):
        number += 1
        path = folder / f"{stem}-{number}{dot}{endings}"
    return path


SKILL = "ocas-elephas"


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """Open a private file that gets its name once it is whole, and never takes the place of another."""
    if os.path.lexists(path):
        raise ElephasError(f"{path} exists, and is not overwritten. Choose another place.")
    try:
        with tempfile.TemporaryDirectory(".tmp", ".elephas-", path.parent) as folder:
            with open(partial := Path(folder, path.name), "wb", opener=private) as file:
                yield file
            sync(partial)
            os.close(private(str(path), os.O_CREAT | os.O_EXCL))
            partial.replace(path)
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
    sync(path.parent)
