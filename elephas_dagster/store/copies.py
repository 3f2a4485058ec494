"""The list of backups and exports, so that an erasure can name them."""

import json
from pathlib import Path

from elephas_dagster.common.paths import Root, private


def register(root: Root) -> Path:
    """Lists every backup and export, a JSON string a line, so that an erasure can name them."""
    return root.home / "backups.jsonl"


def note(root: Root, path: Path) -> None:
    line = f"{json.dumps(str(path))}\n".encode()
    with open(register(root), "a+b", opener=private) as file:
        file.seek(0)
        if line not in (listed := file.read()):
            file.write(line if listed[-1:] in (b"", b"\n") else b"\n" + line)
