"""`elephas recall`, and the commands for claims."""

from typing import Annotated

import typer

from elephas_dagster import api
from elephas_dagster.cli.common import AsOf, Limit, Offset, Reason, Who, command, group, minute, more, say, table
from elephas_dagster.cli.display import show_outcome
from elephas_dagster.common.paths import Root
from elephas_dagster.conversations.claim_decisions import ClaimView
from elephas_dagster.lookup.views import Page
from elephas_dagster.model.conversation import ClaimStatus, Lens
from elephas_dagster.pipeline.deciding import Outcome
from elephas_dagster.retrieval.answers import Mode
from elephas_dagster.retrieval.results import Recalled

app = group("")

Text = Annotated[str, typer.Argument(help="In the owner's words.")]
Topic = Annotated[str, typer.Argument(help="A topic, or one claim's id.")]
AnyLens = Annotated[Lens | None, typer.Option(help="Default: the topic's, else identity.")]
Anima = Annotated[str | None, typer.Option(help="Whose events and private claims. Default: $ELEPHAS_ANIMA_ID.")]
AnyStatus = Annotated[ClaimStatus | None, typer.Option(help="Only the claims with this status.")]


def _show_recalled(found: Recalled) -> None:
    if found.inventory is not None:
        rows = [(it.lens, it.topic, it.active, it.disputed, minute(it.updated_at)) for it in found.inventory]
        table(["lens", "topic", "active", "disputed", "updated"], rows, "No claims.")
        return
    say(found.status)
    table(
        ["", "kind", "id", "text"],
        [
            ("answers" if it.supported else "related" if it.status == "active" else it.status, it.kind, it.id, it.text)
            for it in found.results
        ],
    )
    say(*found.notes)
    if found.diagnostics:
        table(["", ""], vars(found.diagnostics).items())


@command(app, _show_recalled)
def recall(
    root: Root,
    text: Annotated[str, typer.Argument(help="A question, or a few words.")] = "",
    anima_id: Anima = None,
    limit: Limit = 10,
    variant: Annotated[list[str] | None, typer.Option(help="The question in other words. Repeatable.")] = None,
    topic: Annotated[str | None, typer.Option(help="Only the claims of this topic.")] = None,
    status: AnyStatus = None,
    mode: Annotated[Mode, typer.Option(help="inventory gives the map of lenses and topics.")] = "search",
    as_of: AsOf = None,
    diagnostics: Annotated[bool, typer.Option("--diagnostics", help="Explain the match or the miss.")] = False,
    by: Who = "person",
) -> Recalled:
    """Find what bears on a question, and say whether it answers it.

    Example: elephas recall "Where does Ada Quill live?"
    """
    return api.recall(
        root,
        text,
        anima_id=anima_id,
        limit=limit,
        query_variants=variant or (),
        topic=topic,
        status=status,
        mode=mode,
        as_of=as_of,
        diagnostics=diagnostics,
        by=by,
    )


@command(app, show_outcome)
def remember(
    root: Root,
    text: Text,
    topic: Annotated[str, typer.Option(help="A word or two to file it under.")],
    lens: AnyLens = None,
    by: Who = "person",
    anima_id: Anima = None,
) -> Outcome:
    """Keep a claim about the owner.

    Example: elephas remember "I am allergic to shellfish" --topic allergy
    """
    return api.remember(root, text, topic, lens, by=by, anima_id=anima_id)


@command(app, show_outcome)
def correct(
    root: Root, topic: Topic, text: Text, lens: AnyLens = None, by: Who = "person", anima_id: Anima = None
) -> Outcome:
    """Replace a topic's claims with one that outranks all older evidence."""
    return api.correct(root, topic, text, lens, by=by, anima_id=anima_id)


@command(app, show_outcome)
def forget(root: Root, topic: Topic, reason: Reason = "", by: Who = "person", anima_id: Anima = None) -> Outcome:
    """Keep a topic's claims out of recall."""
    return api.forget(root, topic, reason, by=by, anima_id=anima_id)


@command(app, show_outcome)
def dispute(root: Root, topic: Topic, reason: Reason = "", by: Who = "person", anima_id: Anima = None) -> Outcome:
    """Mark a topic's claims as doubted."""
    return api.dispute(root, topic, reason, by=by, anima_id=anima_id)


def _show_claims(page: Page[ClaimView]) -> None:
    rows = [(it.lens, it.topic, it.status, it.id, it.text) for it in page.items]
    table(["lens", "topic", "status", "id", "claim"], rows, "No claims.")
    more(len(page.items), page.total)


@command(app, _show_claims)
def claims(
    root: Root,
    lens: Annotated[Lens | None, typer.Option(help="Only this lens.")] = None,
    status: AnyStatus = None,
    limit: Limit = 100,
    offset: Offset = 0,
    by: Who = "person",
    anima_id: Anima = None,
) -> Page[ClaimView]:
    """List claims, the newest first."""
    return api.list_claims(root, lens, status, limit, offset, by=by, anima_id=anima_id)
