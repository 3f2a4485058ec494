"""The root that `elephas up --demo` runs on."""

import os
import tempfile
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from elephas_dagster import api
from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root, write_whole
from elephas_dagster.config import Config, Owner, OwnerIdentifier
from elephas_dagster.demo import DEMO_OWNER, DEMO_PERSON, write_demo
from elephas_dagster.errors import ElephasError
from elephas_dagster.store.ledger import explained

MARK = ".demo"
_CLAIMS = {"home": "I live in Portland", "allergy": "I am allergic to shellfish", "editor": "My editor is Helix"}
TRY_NEXT = (
    ("status",),
    ("query", DEMO_PERSON),
    ("why", DEMO_PERSON),
    ("recall", f"Where does {DEMO_PERSON} live?"),
    ("identity", "reviews"),
)


def filled_root(inside: Path | None) -> Root:
    """Find or write the demo's own root, in `inside` or else in the user's cache. It is never a real root."""
    root = Root(Path(inside or os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "elephas-demo")
    with explained(root):
        if not root.path.exists():
            _fill(root)
    if not (root.path / MARK).exists():
        raise ElephasError(f"{root.path} exists and is not a demo. Move it away, or choose another folder with --root.")
    return root


def first_day(root: Root) -> str:
    """Give the day on which the story begins."""
    return min((folder.name for folder in root.journals.glob("*/????-??-??")), default="")


def _fill(root: Root) -> None:
    root.path.parent.mkdir(parents=True, exist_ok=True)
    # Written aside and renamed, so that an interrupt cannot leave half a story.
    with tempfile.TemporaryDirectory(dir=root.path.parent, prefix=".elephas-") as aside:
        draft, now = Root(Path(aside, "root")), clock.now()
        draft.create()
        write_demo(draft.path, datetime.now(UTC))
        owner = Owner(DEMO_OWNER.name, (OwnerIdentifier("email", DEMO_OWNER.email),))
        settings = Config(created_at=now, updated_at=now, owner=owner)
        write_whole(draft.config, msgspec.json.format(msgspec.json.encode(settings)))
        for topic, text in _CLAIMS.items():
            api.remember(draft, text, topic, publish=False)
        (draft.path / MARK).touch()
        draft.path.rename(root.path)
