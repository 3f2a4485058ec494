"""The `elephas` command: arguments in, tables or JSON out. The work is done in `api`."""

import io
import sys
from collections.abc import Collection
from importlib import import_module
from itertools import pairwise, takewhile
from typing import Annotated

import typer

from elephas_dagster.cli import common
from elephas_dagster.errors import ElephasError

# Each command's module and summary. Only the module of the command that is called is imported.
COMMANDS = {
    "up": ("up_command", "Run Dagster with its automation, and the console."),
    "serve": ("serve_command", "Serve the console and the HTTP API."),
    "mcp": ("mcp_command", "Serve the memory to an agent, by MCP on stdio."),
    "import": ("import_commands", "Import contacts, calendars, mail, notes or chats."),
    "imports": ("import_commands", "List imports, or take one back."),
    "run": ("pass_commands", "Ingest journals and intake, then promote what is sure."),
    "ingest": ("pass_commands", "Take in what the skills wrote."),
    "consolidate": ("pass_commands", "Promote candidates, and keep the memory healthy."),
    "backfill": ("pass_commands", "Take in the journals of a range of days."),
    "query": ("query_commands", "Search by name, or run read-only Cypher."),
    "recall": ("recall_commands", "Answer a question, or say that nothing does."),
    "why": ("query_commands", "Trace a node, fact or inference back to its signals."),
    "traverse": ("query_commands", "Follow the facts around a node."),
    "fact": ("fact_commands", "Assert facts, and ask what holds or held."),
    "remember": ("recall_commands", "Keep a claim about the owner."),
    "correct": ("recall_commands", "Replace a topic's claims."),
    "forget": ("recall_commands", "Keep a topic's claims out of recall."),
    "dispute": ("recall_commands", "Mark a topic's claims as doubted."),
    "claims": ("recall_commands", "List claims, the newest first."),
    "candidates": ("candidate_commands", "List, promote or reject what is not yet a fact."),
    "identity": ("identity_commands", "Review possible matches, merge and unmerge."),
    "decisions": ("candidate_commands", "List or undo what people and agents decided."),
    "status": ("status_commands", "Show counts, queues, unreadable files and the last passes."),
    "journal": ("status_commands", "Show the recent runs that changed something."),
    "init": ("pass_commands", "Create what is missing, diagnose, and repair."),
    "rebuild": ("pass_commands", "Derive everything again from signals and decisions."),
    "backup": ("data_commands", "Write one consistent archive, while passes go on."),
    "restore": ("data_commands", "Go back to a backup."),
    "export": ("data_commands", "Write Chronicle as JSON Lines, Parquet or GraphML."),
    "erase": ("erase_command", "Remove one entity from all that Elephas stores."),
    "update": ("data_commands", "Upgrade Elephas from where it was installed from."),
}


def application(commands: Collection[str] = COMMANDS) -> typer.Typer:
    """Build the application with these commands, and whatever shares their modules. With none, it only lists all."""
    app = common.group("Long-term memory for an AI agent: journals in, a graph of traceable facts out.")

    @app.callback(invoke_without_command=True)
    def before(
        context: typer.Context,
        root: common.RootOption = None,
        as_json: common.JsonOption = False,
        version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
    ) -> None:
        common.leading.update(root=root, as_json=as_json)
        if version:
            print(import_module("importlib.metadata").version("elephas-dagster"))
            raise typer.Exit
        if not context.invoked_subcommand:
            context.fail("Give a command.")

    for module in {COMMANDS[name][0] for name in commands}:
        app.add_typer(import_module(f"{__name__}.{module}").app)
    for name, (_, summary) in () if commands else COMMANDS.items():
        app.command(name, help=summary)(lambda: None)
    return app


def _called(arguments: list[str]) -> list[str]:
    """Find the first word that names a command, and is neither the root nor after a request for the main help."""
    words = pairwise(["", *takewhile("--help".__ne__, arguments)])
    return [word for before, word in words if word in COMMANDS and before != "--root"][:1]


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # Bytes that are not text in this locale would reach the ledger as half characters.
    arguments = [word.encode(errors="surrogateescape").decode(errors="replace") for word in sys.argv[1:]]
    try:
        application(_called(arguments))(arguments, prog_name="elephas")
    except ElephasError as refusal:
        sys.exit(common.plain(f"elephas: {refusal}"))
