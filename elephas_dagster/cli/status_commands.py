"""Commands that show how the memory is doing."""

from elephas_dagster import api
from elephas_dagster.cli.common import Limit, Offset, command, group, minute, more, say, table
from elephas_dagster.common.paths import Root
from elephas_dagster.lookup.views import Page, RunView
from elephas_dagster.pipeline.status import Status

app = group("")


def _show_status(found: Status) -> None:
    waiting = {
        "signals": found.pending_signals,
        "candidates": found.pending_candidates,
        "facts": found.pending_facts,
        "conflicts": found.conflicts,
        "identity reviews": found.open_reviews,
        "intake files": found.intake_depth,
        "queued decisions": found.queued_decisions,
    }
    lines = {
        "Root": found.root,
        "Chronicle": ", ".join(f"{name} {count:,}" for name, count in found.tables.items()),
        "Published": "up to date" if found.graph_is_current else "behind the ledger until the next pass",
        "Waiting": ", ".join(f"{name} {count:,}" for name, count in waiting.items()),
        "Last passes": ", ".join(f"{name} {minute(time) or 'never'}" for name, time in found.last_passes.items()),
        "Unreadable": ", ".join(f"{skill} {count:,}" for skill, count in found.unreadable_by_skill.items()) or "none",
    }
    table(["", ""], lines.items())
    say("")
    verdicts = {True: "met", False: "MISSED", None: "no data yet"}
    table(["okr", "value", "target", ""], [(it.name, it.value, it.target, verdicts[it.met]) for it in found.okrs])
    if files := found.unreadable_files.items:
        say("")
        table(["unreadable file", "cause"], [(file.path, file.cause) for file in files])
        more(len(files), found.unreadable_files.total)
    if found.skipped:
        say("")
        rows = [(it.skill, it.items, it.reason, it.last_day, it.example) for it in found.skipped]
        table(["skill", "skipped", "reason", "last day", "example"], rows)


@command(app, _show_status)
def status(root: Root, limit: Limit = 50) -> Status:
    """Show counts, queues, unreadable files and the last passes."""
    return api.status(root, limit)


def show_runs(page: Page[RunView]) -> None:
    rows = [(minute(run.started_at), run.command, run.run_id, run.summary) for run in page.items]
    table(["started", "command", "run", "summary"], rows, "No run has changed anything yet.")
    more(len(rows), page.total)


@command(app, show_runs)
def journal(root: Root, limit: Limit = 20, offset: Offset = 0) -> Page[RunView]:
    """Show the recent runs that changed something."""
    return api.journal(root, limit, offset)
