"""Commands that copy the memory out and back, and the one that upgrades Elephas."""

from pathlib import Path
from typing import Annotated

import typer

from elephas_dagster import api
from elephas_dagster.api.backups import Backup, Restored
from elephas_dagster.api.exports import Export, Format
from elephas_dagster.cli.common import command, group, say, table
from elephas_dagster.common.paths import Root
from elephas_dagster.maintenance.update import Update

app = group("")


def _show_backup(made: Backup) -> None:
    say(f"Backed up {made.files} files to {made.path}")


@command(app, _show_backup)
def backup(
    root: Root, file: Annotated[Path | None, typer.Argument(help="Default: a dated file in <root>/backups.")] = None
) -> Backup:
    """Write one consistent archive, while passes go on.

    Example: elephas backup ~/memory.tar.gz
    """
    return api.backup(root, file)


def _show_restored(restored: Restored) -> None:
    say(*restored.report.notices, f"Restored {restored.path}. The next run reads the journals that came after it.")
    if restored.replaced:
        say(f"What it replaced is in {restored.replaced}")


@command(app, _show_restored)
def restore(
    root: Root,
    file: Annotated[Path, typer.Argument(help="An archive that `elephas backup` wrote.")],
    yes: Annotated[bool, typer.Option("--yes", help="Replace a memory that is not empty.")] = False,
) -> Restored:
    """Go back to a backup. What it replaces is backed up first."""
    return api.restore(root, file, replace=yes)


def _show_export(made: Export) -> None:
    table(("table", "rows"), made.rows.items())
    say(f"Exported to {made.folder}")


@command(app, _show_export)
def export(
    root: Root,
    folder: Annotated[Path | None, typer.Argument(help="Default: a dated folder in <root>/exports.")] = None,
    format: Annotated[Format, typer.Option(help="GraphML is one file, and the others one for each table.")] = "jsonl",
) -> Export:
    """Write Chronicle as JSON Lines, Parquet or GraphML.

    Example: elephas export ~/chronicle --format parquet
    """
    return api.export(root, folder, format)


def _show_update(done: Update) -> None:
    if done.updated:
        say(done.message)


@command(app, _show_update)
def update(root: Root) -> Update:
    """Upgrade Elephas from where it was installed from.

    It prints nothing when nothing is new.
    """
    return api.update(root)
