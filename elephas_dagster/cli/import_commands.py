"""Commands that import files."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from elephas_dagster import api
from elephas_dagster.api.imports import Imported
from elephas_dagster.cli.common import command, group, minute, progress_bar, say, table
from elephas_dagster.common.paths import Root
from elephas_dagster.ingest.imports.operations import UNKNOWN_KIND, ImportView

MOST_NAMED = 10
_ITEMS = {"calendars": "calendar entries", "mail": "mail messages", "chats": "chat messages"}
ImportId = Annotated[str, typer.Argument(metavar="ID", help="As `elephas imports list` shows it.")]
Watch = Annotated[bool, typer.Option("--watch", help="Keep the paths as sources: each pass reads what has changed.")]

app = group("")
imports_app = group("List imports, or take one back.")
app.add_typer(imports_app, name="imports")


def _found(made: ImportView) -> str:
    return ", ".join(f"{_ITEMS.get(kind, kind)}: {count:,}" for kind, count in made.found.items()) or "nothing yet"


def _show_troubles(made: ImportView) -> None:
    say(*[f"Skipped {it.count:,}: {it.cause} (as in {it.path})." for it in made.skipped])
    unread = [f"{it.path}: {it.cause}." for it in made.unreadable] + [
        f"{path}: {UNKNOWN_KIND}." for path in made.unknown
    ]
    say(*[f"Not read: {line}" for line in unread[:MOST_NAMED]])
    if unread[MOST_NAMED:]:
        say(f"Nor were {len(unread) - MOST_NAMED:,} more files read. --json lists them.")


def show_import(done: Imported) -> None:
    made = done.imported
    say(f"Found {_found(made)}." if made.id else "Nothing has changed since this was last imported.")
    _show_troubles(made)
    say(*done.report.notices, done.report.summary)
    if made.id:
        say(f"{'It is watched. ' * made.watched}To take it back: elephas imports undo {made.id}")


@command(app, show_import, "import")
def import_paths(
    root: Root,
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Files, folders or zips.", readable=False)],
    watch: Watch = False,
    anima_id: Annotated[str | None, typer.Option(help="Whose events the chats become.")] = None,
) -> Imported:
    """Import contacts, calendars, mail, notes or chats.

    Each file's format is told from its content, and importing it again adds nothing.

    Example: elephas import contacts.vcf ~/Downloads/takeout.zip
    """
    with progress_bar() as progress:
        return api.import_paths(root, paths, watch=watch, anima_id=anima_id, progress=progress)


def _show_list(found: list[ImportView]) -> None:
    rows = [(it.id, minute(it.at), "yes" if it.watched else "", _found(it), ", ".join(it.paths)) for it in found]
    table(["id", "when", "watched", "found", "paths"], rows, "Nothing is imported.")
    for made in found:
        _show_troubles(replace(made, unknown=[]))


@command(imports_app, _show_list, "list")
def list_imports(root: Root) -> list[ImportView]:
    """List the imports, the newest first, and what could not be read."""
    return api.list_imports(root)


def _show_undone(done: Imported) -> None:
    say(f"Took back {_found(done.imported)}.", done.report.summary)


@command(imports_app, _show_undone)
def undo(root: Root, import_id: ImportId) -> Imported:
    """Take an import back whole. What it had replaced stands again."""
    return api.take_back(root, import_id)


def _show_unwatched(made: ImportView) -> None:
    say(f"No longer watched: {', '.join(made.paths)}.")


@command(imports_app, _show_unwatched)
def unwatch(root: Root, import_id: ImportId) -> ImportView:
    """Stop watching an import's paths, and keep what it gave."""
    return api.unwatch(root, import_id)
