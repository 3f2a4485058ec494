"""The MCP tools that only read. Their docstrings and annotations are what an agent is told."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from pydantic import Field

from elephas_dagster import api
from elephas_dagster.browse.query import FACTS_EACH
from elephas_dagster.common import limits
from elephas_dagster.lookup.views import Page
from elephas_dagster.model.conversation import Lens
from elephas_dagster.server.fields import Budget, Limit, Offset, Question, Results, Text, Time, Variants

Visible = Literal["active", "disputed", "superseded"]
Anima = Annotated[Text | None, Field(description="Whose conversations and claims. Leave it out for your own.")]


def need(value: str | None, name: str, purpose: str) -> str:
    """An argument that only some uses of a tool require."""
    if not value or not value.strip():
        raise api.ElephasError(f"{purpose} needs `{name}`.")
    return value


@dataclass(frozen=True)
class Reading:
    root: api.Root
    bound_anima: str | None

    def anima(self, asked: str | None) -> str | None:
        if self.bound_anima and asked and asked != self.bound_anima:
            raise api.ElephasError(f"This server is bound to the anima {self.bound_anima!r}, and can see no other.")
        return self.bound_anima or asked

    def recall(
        self,
        query: Annotated[Question, Field(description="A question in plain words.")] = "",
        limit: Results = 5,
        query_variants: Annotated[Variants, Field(description="Other wordings of it.")] = (),
        topic: Annotated[Text | None, Field(description="Only claims on this topic.")] = None,
        status: Visible | None = None,
        mode: Annotated[Literal["search", "inventory"], Field(description="inventory lists the topics.")] = "search",
        as_of: Time | None = None,
        diagnostics: Annotated[bool, Field(description="Explain the match or the miss.")] = False,
        anima_id: Anima = None,
    ) -> object:
        """Answer a question from facts, the owner's claims, inferences and past conversations, with citations.
        strong_match: the results answer it. weak_match: they are only related, so do not present them as the answer.
        no_match: memory has nothing, so say so or ask."""
        return api.recall(
            self.root,
            need(query, "query", "A search") if mode == "search" else query,
            anima_id=self.anima(anima_id),
            limit=limit,
            query_variants=query_variants,
            topic=topic,
            status=status,
            mode=mode,
            as_of=as_of,
            diagnostics=diagnostics,
            by="agent",
        )

    def inject(
        self,
        query: Annotated[str | None, Field(description="What the task is about, if known.")] = None,
        budget_tokens: Budget = 1500,
        anima_id: Anima = None,
    ) -> object:
        """Get the memories most worth having in mind, as cited text within a budget. Use it when a task begins."""
        pack = api.inject(self.root, anima_id=self.anima(anima_id), query=query, budget_tokens=budget_tokens)
        return pack.as_prompt() if pack else "Memory has nothing for this."

    def query(
        self,
        text: Annotated[Text, Field(description="Part of a name, or an id, email or other identifier.")] = "",
        type: Annotated[
            Text | None, Field(description="Such as person, organization, place, event, relationship or inference.")
        ] = None,
        depth: Annotated[int, Field(ge=0, le=limits.DEPTH.most, description="Above 0, traverse this many steps.")] = 0,
        relationship: Annotated[Text | None, Field(description="Traverse only this type, such as knows.")] = None,
        include_candidates: Annotated[bool, Field(description="Also find what is not yet confirmed.")] = False,
        as_of: Time | None = None,
        limit: Annotated[Limit | None, Field(description="By default 5 matches, or 30 steps.")] = None,
        offset: Offset = 0,
    ) -> object:
        """Look up people, places, events and things by name, each with some of its `facts_total` facts.
        With `depth` or `relationship`, walk the graph from the one thing that `text` names instead."""
        if depth or relationship:
            start = need(text, "text", "A traversal")
            return api.traverse(self.root, start, depth or 1, relationship, as_of=as_of, limit=limit or 30)
        found = api.query(
            self.root, text, type, include_candidates=include_candidates, as_of=as_of, limit=limit or 5, offset=offset
        )
        each = FACTS_EACH // max(1, len(found.nodes))
        return replace(found, nodes=[replace(hit, facts=hit.facts[:each]) for hit in found.nodes])

    def why(self, target: Annotated[Text, Field(description="An id or a name.")], limit: Limit = 5) -> object:
        """Show the evidence for a node, fact or inference: which skill saw it, in which run and file, and any merges
        and decisions. Use it before relying on something surprising, or changing it."""
        return api.why(self.root, target, limit)

    def facts(
        self,
        subject: Text | None = None,
        predicate: Annotated[Text | None, Field(description="Such as lives_in, works_at or status.")] = None,
        view: Literal["current", "timeline", "stale"] = "current",
        as_of: Time | None = None,
        known_at: Time | None = None,
        limit: Limit = 20,
        offset: Offset = 0,
    ) -> object:
        """List a subject's facts exactly. current: what holds now, or held `as_of` a time. timeline: every interval,
        from the earliest. stale: those whose sources changed. `known_at` asks what was believed at a time."""
        if view == "current":
            return api.current(
                self.root, subject, predicate, as_of=as_of, known_at=known_at, limit=limit, offset=offset
            )
        if view == "timeline":
            return api.timeline(self.root, need(subject, "subject", view), predicate, known_at=known_at, limit=limit)
        stale = [it for it in api.stale(self.root, subject) if predicate in (None, it.predicate)]
        return Page(stale[offset : offset + limit], len(stale))

    def claims(
        self,
        lens: Lens | None = None,
        status: Visible | None = None,
        limit: Limit = 20,
        offset: Offset = 0,
        anima_id: Anima = None,
    ) -> object:
        """List what the owner has said of themselves, the newest first. By default, the active and disputed claims."""
        return api.list_claims(self.root, lens, status, limit, offset, by="agent", anima_id=self.anima(anima_id))

    def reviews(
        self,
        queue: Literal["candidates", "identity", "decisions"] = "candidates",
        limit: Limit = 5,
        offset: Offset = 0,
    ) -> object:
        """List what `decide` can settle. candidates: things and facts that are pending or in conflict.
        identity: pairs that may be the same, with the evidence in bits for and against.
        decisions: those already made, the newest first, each standing, queued, revoked or refused."""
        if queue == "candidates":
            return api.list_candidates(self.root, limit=limit, offset=offset)
        if queue == "identity":
            return api.reviews(self.root, limit=limit, offset=offset)
        return api.list_decisions(self.root, limit, offset, by="agent")

    def log(self) -> object:
        """What the latest consolidations did, the newest first."""
        return api.journal(self.root, consolidations=True)
