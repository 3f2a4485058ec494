"""What recall returns."""

from dataclasses import dataclass, field
from typing import Any, Literal

Verdict = Literal["strong_match", "weak_match", "no_match"]
Kind = Literal["claim", "fact", "node", "inference", "profile", "event", "passage"]


@dataclass(frozen=True)
class Result:
    """One thing recalled. It is `supported` if it answers what was asked, and else only related, as `why` says."""

    id: str
    kind: Kind
    text: str
    score: float
    supported: bool
    why: str
    status: str = "active"  # or disputed, superseded, forgotten, past
    confidence: str | None = None
    time: str | None = None
    citations: list[str] = field(default_factory=list)
    topic: str | None = None
    lens: str | None = None
    meta: dict[str, Any] | None = None  # of an event
    memory_id: str | None = None  # of an event's conversation


@dataclass(frozen=True)
class Topic:
    lens: str
    topic: str
    active: int
    disputed: int
    updated_at: str


@dataclass(frozen=True)
class Diagnostics:
    """How the question was read, and what was looked at."""

    terms: list[str]
    names: list[str]
    unknown_names: list[str]
    relations: list[str]
    negated: bool
    about_the_past: bool
    model: str | None
    candidates: dict[str, int]
    reason: str


@dataclass(frozen=True)
class Recalled:
    status: Verdict
    results: list[Result]
    notes: list[str] = field(default_factory=list)
    diagnostics: Diagnostics | None = None
    inventory: list[Topic] | None = None
