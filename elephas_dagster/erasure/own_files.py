"""Takes the erased out of our own files and their names."""

import json
import re
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from elephas_dagster.common import json_logs
from elephas_dagster.common.paths import Root, free_name, write_whole
from elephas_dagster.erasure import removal, survivors
from elephas_dagster.erasure.documents import redact_json, redact_value
from elephas_dagster.erasure.tombstones import Tombstones
from elephas_dagster.store import copies
from elephas_dagster.store.context import Run
from elephas_dagster.store.files import File

ROWS = "rows.json"  # an adopted graph's rows, beside its copy
Lines = list[tuple[str, str]]  # each line of a file, before and after


def edits(root: Root, stones: Tombstones) -> dict[Path, Lines]:
    """Find the files of ours that mention the erased, in their text or their name."""
    paths = [root.decisions, root.home / "ingestion_log.jsonl"]
    paths += [path for folder in (root.intake, root.queue, root.own_journals) for path in sorted(folder.rglob("*"))]
    found = {}
    for path in filter(Path.is_file, paths):
        # A preview holds no lock, so a pass may move a file meanwhile.
        with suppress(FileNotFoundError):
            lines = _redacted(stones, path, is_log=root.intake not in path.parents)
            if lines or (root.intake in path.parents and stones.mask(path.name) != path.name):
                found[path] = lines
    return found


def consumed(root: Root, paths: Iterable[Path]) -> set[str]:
    """List the files whose signals are all in the ledger, so that they can go whole, as paths from the root."""
    return {str(path.relative_to(root.path)) for path in paths if path.parent == root.processed}


def apply(root: Root, stones: Tombstones, found: Mapping[Path, Lines], deleted: Collection[str]) -> None:
    shutil.rmtree(root.staging)
    root.staging.mkdir(0o700)
    for copy in root.adopted.iterdir() if root.adopted.is_dir() else ():
        _adoption_copy(copy, stones)
    for name in deleted:
        (root.path / name).unlink(missing_ok=True)
    for path, lines in found.items():
        if path.parent != root.processed:
            _write(path, lines)
    mask_names(stones, [path for path in found if root.intake in path.parents])
    if listed := dict.fromkeys(map(stones.mask_path, registered(root))):
        write_whole(copies.register(root), "".join(f"{json.dumps(path)}\n" for path in listed).encode())


def registered(root: Root) -> list[str]:
    """List the paths of backups and exports, as they are stored."""
    register = copies.register(root)
    return list(json_logs.entries(register.read_bytes(), [])) if register.exists() else []


def mask_names(stones: Tombstones, paths: Iterable[Path]) -> None:
    for path in list(paths):
        # A hidden or temporary file is still its writer's, who is about to rename it.
        is_temporary = path.name.startswith(".") or path.suffix == ".tmp"
        if not is_temporary and (name := stones.mask(path.name)) != path.name and path.is_file():
            path.rename(free_name(path.parent, name))


def on_disk(root: Root, stones: Tombstones, batches: list[list[File]]) -> list[list[File]]:
    """Give journals their own paths, where the ledger has a mask. Intake files bear their masks as names."""
    if not stones:
        return batches
    unmask = removal.unmasker(root.path, stones)

    def found(file: File) -> File:
        folder, _, name = unmask(f"{file.folder}/{file.name}").rpartition("/")
        return file._replace(folder=folder, name=name)

    return [[found(file) if file.source_type == "journal" else file for file in batch] for batch in batches]


def move_intake(run: Run, stones: Tombstones, moves: Mapping[Path, File], sifted: Collection[int]) -> None:
    """Move intake files that were read to their places. One that mentions the erased leaves only its other signals."""
    root = run.root
    lines = {place: _redacted(stones, root.intake / file.name) for place, file in moves.items()} if stones else {}
    mentioning = {place for place, found in lines.items() if found or moves[place].n in sifted}
    paths = {str(place.relative_to(root.path)) for place in mentioning}
    survivors.save(root, run.ledger, removal.signals_in(run.ledger, paths))
    for place, file in moves.items():
        source = root.intake / file.name
        if place in mentioning and (place.parent == root.processed or not lines[place]):
            source.unlink()
        else:
            _write(source, lines.get(place, []))
            source.rename(place)


def redact_in_place(stones: Tombstones, path: Path) -> None:
    with suppress(OSError):
        _write(path, _redacted(stones, path))


def _write(path: Path, lines: Lines) -> None:
    if lines:
        write_whole(path, "".join(after for _, after in lines).encode(errors="surrogateescape"))


def _redacted(stones: Tombstones, path: Path, *, is_log: bool = False) -> Lines:
    """List a file's lines before and after redaction, or none if nothing changes."""
    content = path.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content), errors="surrogateescape")
    except UnicodeError:
        text = content.decode(errors="surrogateescape")
    lines = list(_lines(stones, text, is_log)) if is_log or stones.may_be_in(text) else []
    return lines if any(before != after for before, after in lines) else []


def _lines(stones: Tombstones, text: str, is_log: bool) -> Iterator[tuple[str, str]]:
    for line in re.findall(r".*\n|.+", text):
        body = line.rstrip("\r\n")
        try:
            after = redact_json(stones, body, is_log=is_log) if body.startswith("{") else stones.redact(body)
        except (ValueError, RecursionError):
            after = stones.redact(body)
        yield line, after + line[len(body) :]


def _adoption_copy(folder: Path, stones: Tombstones) -> None:
    """Replace a graph file that may hold the erased with its rows without them, since it cannot be edited."""
    rows = folder / ROWS
    if rows.exists():
        tables = msgspec.json.decode(rows.read_bytes())
        kept = {
            table: [
                redact_value(stones, row)
                for row in found
                if not any(stones.covers(row.get(key)) for key in ("id", "from", "to"))
            ]
            for table, found in tables.items()
        }
        if kept == tables:
            return
    for path in folder.iterdir():
        if path != rows:
            path.unlink()
    if rows.exists():
        write_whole(rows, msgspec.json.encode(kept))
