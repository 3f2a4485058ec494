"""Commands that review, join and part records."""

from typing import Annotated

import typer

from elephas_dagster import api
from elephas_dagster.api.identity import Resolution
from elephas_dagster.cli.common import Limit, Name, Offset, Reason, Who, command, group, more, say, table
from elephas_dagster.cli.display import details, show_outcome
from elephas_dagster.common.paths import Root
from elephas_dagster.identity.merges import Pair
from elephas_dagster.lookup.views import Page
from elephas_dagster.pipeline.deciding import Outcome

app = group("")
identity_app = group("Review possible matches, merge and unmerge.")
app.add_typer(identity_app, name="identity")


def _show_pair(pair: Pair) -> None:
    weights = ", ".join(f"{weight.evidence} {weight.bits:+.1f}" for weight in pair.evidence)
    say(f"{pair.score:.2f}  {weights or 'no evidence either way'}")
    table([""] * 4, [(f"  {it.id}", it.name, f"signals: {it.signals}", details(it)) for it in (pair.a, pair.b)])


def _show_reviews(page: Page[Pair]) -> None:
    for pair in page.items:
        _show_pair(pair)
        say("")
    more(len(page.items), page.total)
    say(
        "Answer with `elephas identity merge A B` or `elephas identity distinct A B`."
        if page.items
        else "Nothing to review."
    )


@command(identity_app, _show_reviews)
def reviews(
    root: Root,
    about: Annotated[str | None, typer.Argument(help="Only the pairs of this record.")] = None,
    limit: Limit = 100,
    offset: Offset = 0,
) -> Page[Pair]:
    """List the open pairs, the most useful first."""
    return api.reviews(root, about, limit, offset)


def _show_resolution(found: Resolution) -> None:
    _show_pair(found.pair)
    verdict = {"merged": "A match.", "flagged": "Up for review.", "apart": "No match.", "same": "A match."}
    say(f"{verdict[found.result]} {found.reason}")
    if found.outcome:
        show_outcome(found.outcome)


@command(identity_app, _show_resolution)
def resolve(root: Root, a: Name, b: Name, by: Who = "person") -> Resolution:
    """Show a pair's evidence and score, and apply the thresholds."""
    return api.resolve(root, a, b, by=by)


@command(identity_app, show_outcome)
def merge(root: Root, keep: Name, other: Name, reason: Reason = "", by: Who = "person") -> Outcome:
    """Make OTHER part of KEEP. Both ids stay valid.

    Example: elephas identity merge ada@quill.example ada@work.example
    """
    return api.merge(root, keep, other, reason, by=by)


@command(identity_app, show_outcome)
def unmerge(root: Root, other: Name, reason: Reason = "", by: Who = "person") -> Outcome:
    """Take a merged record back out, with all that is its own.

    `elephas why` lists the records that were merged into a node.
    """
    return api.unmerge(root, other, reason, by=by)


@command(identity_app, show_outcome)
def distinct(root: Root, a: Name, b: Name, reason: Reason = "", by: Who = "person") -> Outcome:
    """Keep two records apart for good."""
    return api.distinct(root, a, b, reason, by=by)
