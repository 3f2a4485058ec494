"""`elephas erase`."""

from typing import Annotated

import typer

from elephas_dagster import api
from elephas_dagster.cli.common import Name, command, group, say
from elephas_dagster.cli.display import details, show_node
from elephas_dagster.common.paths import Root
from elephas_dagster.erasure.preview import Erasure

app = group("")


def _show(found: Erasure) -> None:
    show_node(found.node)
    going = f"{found.signals} signals and {found.facts} facts, and its names wherever else they stand"
    say("", f"Erased, with {going}." if found.done else f"This would erase it for good, with {going}.")
    remaining = {
        "Going with it, since they are known only through it": [f"{it.id}  {it.name}" for it in found.also_going],
        "Texts that changed" if found.done else "Texts that would change": [
            f"{it.where}\n    - {it.before}\n    + {'(removed)' if it.after is None else it.after}"
            for it in found.texts
        ],
        "Records from which its name is taken out": [f"{it.id}  {it.name}" for it in found.redacted],
        "Other records with one of its names or identifiers, which they keep": [
            f"{it.id}  {it.name}  {details(it)}" for it in found.namesakes
        ],
        "Files that are not Elephas's to change, and mention it": found.other_files,
        "Exports that hold it, which are yours to delete": found.exports,
        "Backups that mention it, though restoring one does not bring it back": found.backups,
    }
    for title, lines in remaining.items():
        if lines:
            say("", f"{title}:", *[f"  {line}" for line in lines])
    if not found.done:
        say("", "Nothing was erased. Add --yes to do it.")


@command(app, _show)
def erase(
    root: Root, target: Name, yes: Annotated[bool, typer.Option("--yes", help="Do it. It cannot be undone.")] = False
) -> Erasure:
    """Remove one entity from all that Elephas stores.

    Without --yes, show what would go.
    """
    return api.erase(root, target, confirm=yes)
