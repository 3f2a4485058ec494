"""Claims: what the owner says of themselves, in their own words."""

from functools import partial

from elephas_dagster.common.paths import Root
from elephas_dagster.conversations import claim_decisions
from elephas_dagster.model.conversation import Lens
from elephas_dagster.model.ontology import Actor
from elephas_dagster.pipeline.deciding import Outcome, decide
from elephas_dagster.pipeline.reading import on_root

list_claims = on_root(claim_decisions.list_claims)


def remember(
    root: Root,
    text: str,
    topic: str,
    lens: Lens | None = None,
    *,
    by: Actor = "person",
    publish: bool = True,
    anima_id: str | None = None,
) -> Outcome:
    """Add a claim to a topic. The lens is by default the topic's, or else `identity`."""
    plan = partial(claim_decisions.claim, topic=topic, text=text, lens=lens, corrects=False)
    return decide(root, "elephas.remember", plan, by, publish, anima_id)


def correct(
    root: Root,
    topic: str,
    text: str,
    lens: Lens | None = None,
    *,
    by: Actor = "person",
    publish: bool = True,
    anima_id: str | None = None,
) -> Outcome:
    """Replace a topic's claims, or the one of that id, with a claim that outranks all older evidence."""
    plan = partial(claim_decisions.claim, topic=topic, text=text, lens=lens, corrects=True)
    return decide(root, "elephas.correct", plan, by, publish, anima_id)


def forget(
    root: Root, topic: str, reason: str = "", *, by: Actor = "person", publish: bool = True, anima_id: str | None = None
) -> Outcome:
    """Keep a topic's claims, or the one of that id, out of recall, even as things of the past."""
    plan = partial(claim_decisions.forget, topic=topic, reason=reason)
    return decide(root, "elephas.forget", plan, by, publish, anima_id)


def dispute(
    root: Root, topic: str, reason: str = "", *, by: Actor = "person", publish: bool = True, anima_id: str | None = None
) -> Outcome:
    """Mark a topic's claims, or the one of that id, as doubted. They are still recalled, but never as strong."""
    plan = partial(claim_decisions.dispute, topic=topic, reason=reason)
    return decide(root, "elephas.dispute", plan, by, publish, anima_id)
