"""What the HTTP API and the console's forms take. Each field is a parameter of a function in `api`."""

from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from elephas_dagster import api
from elephas_dagster.facts.promotions import Tier
from elephas_dagster.model.conversation import ClaimStatus, EventType, Lens
from elephas_dagster.pipeline.deciding import Outcome
from elephas_dagster.server.fields import (
    Budget,
    Label,
    Name,
    Question,
    References,
    Results,
    Text,
    Time,
    Topic,
    Variants,
)


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Recall(Body):
    query: Question = ""
    anima_id: Name | None = None
    limit: Results = 10
    query_variants: Variants = ()
    topic: Name | None = None
    status: ClaimStatus | None = None
    mode: Literal["search", "inventory"] = "search"
    as_of: Time | None = None
    diagnostics: bool = False


class Extract(Body):
    event_type: EventType
    content: str
    anima_id: Label | None = None
    session_id: Label | None = None
    role: Label | None = None
    author: Label | None = None
    occurred_at: Time | None = None
    meta: dict[str, Any] | None = None
    importance_score: Annotated[float, Field(ge=0, le=1)] | None = None


class Inject(Body):
    anima_id: Name | None = None
    query: str | None = None
    budget_tokens: Budget = 4000


class Decision(Body):
    by: Literal["agent", "person"] = Field("agent", description="An agent's decision never overrides a person's.")


class Reasoned(Decision):
    reason: Text = ""


class Assertion(Decision):
    subject: Name
    predicate: Name
    object: Text
    source_refs: References = Field(description="Such as `signal:ID`, or `doc:FILE` under the root.")
    valid_from: Time | None = None
    valid_until: Time | None = None
    confidence: Tier | None = None
    supersedes: References = ()
    anima_id: Name | None = None


class Invalidation(Reasoned):
    fact: Name
    at: Time | None = None


class Claim(Decision):
    topic: Topic
    text: Text
    lens: Lens | None = None
    anima_id: Name | None = None


class Withdrawal(Reasoned):
    topic: Name = Field(description="A topic, or the id of one claim.")
    anima_id: Name | None = None


class Promotion(Reasoned):
    target: Name


class Rejection(Decision):
    target: Name
    reason: Name


class Merge(Reasoned):
    keep: Name
    other: Name


class Unmerge(Reasoned):
    other: Name


class Distinction(Reasoned):
    a: Name
    b: Name


class Undo(Decision):
    decision_id: Name


class Offered(NamedTuple):
    path: str
    operation: Callable[..., Outcome]
    body: type[Decision]
    description: str


DECISIONS = (
    Offered("/facts/assert", api.assert_fact, Assertion, "State a fact, on the word of its sources."),
    Offered("/facts/invalidate", api.invalidate, Invalidation, "End a fact. It stays in the timeline."),
    Offered("/claims/remember", api.remember, Claim, "Add a claim about the owner."),
    Offered("/claims/correct", api.correct, Claim, "Replace a topic's claims, or the one of that id."),
    Offered("/claims/dispute", api.dispute, Withdrawal, "Mark claims as doubted."),
    Offered("/claims/forget", api.forget, Withdrawal, "Keep claims out of recall."),
    Offered("/reviews/merge", api.merge, Merge, "Make two records one."),
    Offered("/reviews/unmerge", api.unmerge, Unmerge, "Take a record back out of a merge."),
    Offered("/reviews/distinct", api.distinct, Distinction, "Keep two records apart."),
    Offered("/candidates/promote", api.promote, Promotion, "Promote a candidate or a fact, or settle a conflict."),
    Offered("/candidates/reject", api.reject, Rejection, "Keep a candidate or a fact out."),
    Offered("/decisions/undo", api.undo, Undo, "Take a decision back."),
)
