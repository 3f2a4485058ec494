"""Where agent hosts keep their notes and their history."""

import os
from pathlib import Path

from elephas_dagster.common.paths import Root
from elephas_dagster.errors import ElephasError

NOTES = ("MEMORY.md", "USER.md", "memory", "memories", "workspace/MEMORY.md", "workspace/USER.md", "workspace/memory")
HISTORY = ("state.db", "agents/*/sessions")


def find(root: Root, places: tuple[str, ...]) -> list[Path]:
    """Look in the root and in its host's home. For a root that has no host, look in OpenClaw's and Hermes's."""
    usual = [Path("~/.openclaw").expanduser(), Path(os.environ.get("HERMES_HOME") or "~/.hermes").expanduser()]
    homes = [root.path, *([root.path.parent] if root.path.name == "commons" else usual)]
    if not (found := [path for home in homes for place in places for path in sorted(home.glob(place))]):
        raise ElephasError(f"None of {', '.join(places)} is in {', '.join(map(str, homes))}. Give a path.")
    return found
