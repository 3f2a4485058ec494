"""Commands that run a pass."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from elephas_dagster import api
from elephas_dagster.api.imports import Imported
from elephas_dagster.cli.common import Limit, Offset, command, group, progress_bar, say, table
from elephas_dagster.cli.import_commands import Watch, import_paths, show_import
from elephas_dagster.cli.status_commands import show_runs
from elephas_dagster.common.paths import Root
from elephas_dagster.ingest.imports import hosts
from elephas_dagster.lookup.views import Page, RunView
from elephas_dagster.pipeline.gauges import Stats
from elephas_dagster.pipeline.report import Report

Paths = Annotated[list[Path] | None, typer.Argument(help="By default, where the host keeps them.")]

app = group("")
ingest_app = group("Take in what the skills wrote.")
consolidate_app = group("Promote candidates, and keep the memory healthy.")
app.add_typer(ingest_app, name="ingest")
app.add_typer(consolidate_app, name="consolidate")


def show_report(report: Report) -> None:
    say(*report.notices, report.summary)
    if any(report.counters[name] for name in ("journals_failed", "intake_failed", "items_skipped")):
        say("`elephas status` gives the cause for each file or item that was not read.")


@command(app, show_report)
def run(root: Root) -> Report:
    """Ingest journals and intake, then promote what is sure."""
    with progress_bar() as progress:
        return api.run(root, progress)


@command(ingest_app, show_report)
def journals(root: Root) -> Report:
    """Turn new journals and intake files into signals and candidates."""
    with progress_bar() as progress:
        return api.ingest(root, progress)


@command(ingest_app, show_import)
def memory(root: Root, paths: Paths = None, watch: Watch = False) -> Imported:
    """Import the agent's MEMORY.md and daily notes."""
    return import_paths(root, paths or hosts.find(root, hosts.NOTES), watch)


@command(ingest_app, show_import)
def sessions(root: Root, paths: Paths = None, watch: Watch = False) -> Imported:
    """Import the agent's past conversations."""
    return import_paths(root, paths or hosts.find(root, hosts.HISTORY), watch)


def _consolidate(root: Root, depth: api.Depth) -> Report:
    with progress_bar() as progress:
        return api.consolidate(root, depth, progress)


@command(consolidate_app, show_report)
def immediate(root: Root) -> Report:
    """Drain intake, and promote high confidence."""
    return _consolidate(root, api.Depth.IMMEDIATE)


@command(consolidate_app, show_report)
def scheduled(root: Root) -> Report:
    """Also promote medium confidence that is a day old."""
    return _consolidate(root, api.Depth.SCHEDULED)


@command(consolidate_app, show_report)
def deep(root: Root) -> Report:
    """Also reconcile all identities, infer patterns and archive."""
    return _consolidate(root, api.Depth.DEEP)


def _show_stats(found: Stats) -> None:
    groups = {"Counts": found.counts, "Cycles": found.cycles, "Strength": found.strength_tiers}
    table(
        ["", ""],
        [(title, ", ".join(f"{name} {n:,}" for name, n in counts.items())) for title, counts in groups.items()],
    )
    say("")
    verdicts = {True: "ok", False: "OUTSIDE", None: "no data yet"}
    rows = [
        (it.name, it.value, f"{it.low:,} to {it.high:,}" if it.high else f"{it.low} or more", verdicts[it.healthy])
        for it in found.gauges
    ]
    table(["measure", "value", "healthy", ""], rows)


@command(consolidate_app, _show_stats)
def stats(root: Root) -> Stats:
    """Show counts and ratios against their healthy ranges."""
    return api.stats(root)


@command(consolidate_app, show_runs)
def log(root: Root, limit: Limit = 20, offset: Offset = 0) -> Page[RunView]:
    """Show what recent consolidations did."""
    return api.journal(root, limit, offset, consolidations=True)


@command(app, show_report)
def backfill(
    root: Root,
    first: Annotated[datetime | None, typer.Option("--from", formats=["%Y-%m-%d"], metavar="DAY")] = None,
    last: Annotated[datetime | None, typer.Option("--to", formats=["%Y-%m-%d"], metavar="DAY")] = None,
) -> Report:
    """Take in the journals of a range of days.

    Both ends are included, and doing it twice changes nothing.

    Example: elephas backfill --from 2026-01-01 --to 2026-03-31
    """
    with progress_bar() as progress:
        return api.backfill(root, first.date() if first else None, last.date() if last else None, progress)


@command(app, show_report)
def rebuild(root: Root) -> Report:
    """Derive everything again from signals and decisions."""
    with progress_bar() as progress:
        return api.rebuild(root, progress)


def _show_repairs(report: Report) -> None:
    say(*report.notices, "The ledger and the graph are sound.")


@command(app, _show_repairs)
def init(root: Root) -> Report:
    """Create what is missing, diagnose, and repair."""
    return api.init(root)
