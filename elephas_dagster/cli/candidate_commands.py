"""Commands for the queue of candidates, and for past decisions."""

from typing import Annotated

import typer

from elephas_dagster import api
from elephas_dagster.cli.common import Limit, Name, Offset, Reason, Who, command, group, more, table
from elephas_dagster.cli.display import show_decisions, show_outcome
from elephas_dagster.common.paths import Root
from elephas_dagster.facts.promotions import Queue, Tier, Waiting
from elephas_dagster.lookup.views import DecisionView, Page
from elephas_dagster.pipeline.deciding import Outcome

app = group("")
candidates_app = group("List, promote or reject what is not yet a fact.")
decisions_app = group("List or undo what people and agents decided.")
app.add_typer(candidates_app, name="candidates")
app.add_typer(decisions_app, name="decisions")


def _show_waiting(page: Page[Waiting]) -> None:
    rows = [
        (
            it.text,
            it.type,
            it.confidence,
            f"{it.age_hours:.0f} h" if it.age_hours < 48 else f"{it.age_hours / 24:.0f} d",
            it.id,
            it.reason,
        )
        for it in page.items
    ]
    table(["candidate", "type", "confidence", "age", "id", "why"], rows, "Nothing is waiting.")
    more(len(rows), page.total)


@command(candidates_app, _show_waiting, "list")
def list_candidates(
    root: Root,
    status: Annotated[Queue | None, typer.Option(help="Default: pending and conflict.")] = None,
    tier: Annotated[Tier | None, typer.Option(help="Only this confidence.")] = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Page[Waiting]:
    """Show what waits, by tier and age."""
    return api.list_candidates(root, status, tier, limit, offset)


@command(candidates_app, show_outcome)
def promote(root: Root, target: Name, reason: Reason = "", by: Who = "person") -> Outcome:
    """Promote a candidate, or settle a conflict in a fact's favour."""
    return api.promote(root, target, reason, by=by)


@command(candidates_app, show_outcome)
def reject(root: Root, target: Name, reason: Reason, by: Who = "person") -> Outcome:
    """Keep a candidate or fact out, whatever evidence follows.

    Example: elephas candidates reject "Prize Desk" --reason spam
    """
    return api.reject(root, target, reason, by=by)


def _show_decisions(page: Page[DecisionView]) -> None:
    show_decisions(page.items, "Nobody has made a decision yet.")
    more(len(page.items), page.total)


@command(decisions_app, _show_decisions, "list")
def list_decisions(root: Root, limit: Limit = 50, offset: Offset = 0) -> Page[DecisionView]:
    """Show decisions, the newest first."""
    return api.list_decisions(root, limit, offset)


@command(decisions_app, show_outcome)
def undo(root: Root, decision_id: str, by: Who = "person") -> Outcome:
    """Take a decision back, as if it had not been made."""
    return api.undo(root, decision_id, by=by)
