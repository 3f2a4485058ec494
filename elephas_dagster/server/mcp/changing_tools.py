"""The MCP tools that change the memory. Their docstrings and annotations are what an agent is told."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from elephas_dagster import api
from elephas_dagster.facts.promotions import Tier
from elephas_dagster.model.conversation import Lens
from elephas_dagster.pipeline.background_writer import BackgroundWriter, Pass
from elephas_dagster.pipeline.deciding import Outcome
from elephas_dagster.pipeline.gauges import Stats
from elephas_dagster.server.fields import Depth, Limit, References, Text, Time, Topic, Wait
from elephas_dagster.server.mcp.reading_tools import Anima, Reading, need

QUEUED = "Queued: a pass is running, and this takes effect when it ends. Do not send it again."
_SOURCES = "Each is kind:ref, such as doc:notes.md#L3, signal:ID, memory:FACT_ID or episodic:EVENT_ID."


@dataclass(frozen=True)
class Health:
    stats: Stats
    latest_pass: Pass | None


@dataclass(frozen=True)
class Changing:
    writer: BackgroundWriter
    reading: Reading
    source_root: Path | None

    def _as_agent(self, operation: Callable[..., Outcome], *arguments: Any, **options: Any) -> Outcome:
        outcome = self.writer.decide(operation, *arguments, **options, by="agent")
        return replace(outcome, notices=[*outcome.notices, QUEUED]) if outcome.queued else outcome

    def change_fact(
        self,
        action: Literal["assert", "invalidate"],
        subject: Annotated[Text | None, Field(description="A name. Prefix a new one: person:, place:, …")] = None,
        predicate: Annotated[Text | None, Field(description="Such as lives_in, works_at or status.")] = None,
        object: Annotated[Text | None, Field(description="A name or a value.")] = None,
        sources: Annotated[References, Field(description=_SOURCES)] = (),
        valid_from: Time | None = None,
        valid_until: Time | None = None,
        confidence: Tier | None = None,
        supersedes: Annotated[References, Field(description="Ids of facts to replace.")] = (),
        fact_id: Text | None = None,
        reason: Text = "",
    ) -> Outcome:
        """assert: state that subject, predicate and object hold, on the word of `sources`, which must resolve.
        invalidate: end `fact_id` at `valid_until`, by default now, with a `reason`. It stays in the timeline."""
        if action == "invalidate":
            return self._as_agent(api.invalidate, need(fact_id, "fact_id", action), valid_until, reason)
        return self._as_agent(
            api.assert_fact,
            need(subject, "subject", action),
            need(predicate, "predicate", action),
            need(object, "object", action),
            sources,
            valid_from=valid_from,
            valid_until=valid_until,
            confidence=confidence,
            supersedes=supersedes,
            source_root=self.source_root,
            anima_id=self.reading.bound_anima,
        )

    def change_claim(
        self,
        action: Literal["remember", "correct", "forget", "dispute"],
        topic: Annotated[Topic, Field(description="A short label such as diet, or the id of one claim.")],
        text: Annotated[Text | None, Field(description="The claim, as one sentence that stands alone.")] = None,
        lens: Annotated[
            Lens | None,
            Field(description="identity: who they are. world: what is around them. pulse: now. journey: their past."),
        ] = None,
        reason: Text = "",
        anima_id: Anima = None,
    ) -> Outcome:
        """Keep what the owner says of themselves. remember: add `text` to a topic. correct: replace the topic's claims
        with `text`. forget: keep them out of recall. dispute: mark them as doubted.
        Never store what you only recalled or guessed."""
        # The graph holds no wording of a claim, so there is no need to wait for a new one.
        options = {"publish": False, "anima_id": self.reading.anima(anima_id)}
        if action in ("remember", "correct"):
            state = api.remember if action == "remember" else api.correct
            return self._as_agent(state, topic=topic, text=need(text, "text", action), lens=lens, **options)
        return self._as_agent(api.forget if action == "forget" else api.dispute, topic, reason, **options)

    def decide(
        self,
        action: Literal["promote", "reject", "merge", "unmerge", "distinct", "undo"],
        target: Annotated[Text, Field(description="An id or a name.")],
        other: Text | None = None,
        reason: Text = "",
    ) -> Outcome:
        """Settle a review. promote or reject (with a `reason`): a candidate or a fact. merge: `other` into `target`.
        distinct: keep those two apart. unmerge: take `target` back out of a merge. undo: take back a decision's id."""
        if action == "undo":
            return self._as_agent(api.undo, target)
        if action in ("merge", "distinct"):
            pair = target, need(other, "other", action)
            return self._as_agent(api.merge if action == "merge" else api.distinct, *pair, reason)
        operations: dict[str, Callable[..., Outcome]]
        operations = {"promote": api.promote, "reject": api.reject, "unmerge": api.unmerge}
        return self._as_agent(operations[action], target, reason)

    def consolidate(
        self,
        action: Literal["run", "stats", "query", "traverse"] = "run",
        mode: Annotated[
            Literal["immediate", "scheduled", "deep"],
            Field(description="immediate promotes what is sure, scheduled also what is likely, deep also infers."),
        ] = "immediate",
        wait_ms: Wait = 10_000,
        text: Text = "",
        depth: Depth = 2,
        relationship: Text | None = None,
        limit: Limit | None = None,
    ) -> object:
        """run: take in new journals and events, and consolidate them. A pass that outlasts `wait_ms` keeps running.
        stats: counts against their healthy ranges, and how the latest run stands.
        query and traverse: see what was consolidated about `text`, as the `query` tool does."""
        if action == "run":
            return self.writer.run(api.Depth[mode.upper()], wait_ms / 1000)
        if action == "stats":
            return self.stats()
        if action == "query":
            return self.reading.query(text, limit=limit)
        return self.reading.query(text, depth=depth, relationship=relationship, limit=limit)

    def stats(self) -> Health:
        """Counts and ratios against their healthy ranges, and the latest pass that this server started."""
        latest = self.writer.latest_pass()
        return Health(api.stats(self.writer.root), latest)
