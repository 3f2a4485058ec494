"""The three calls of an agent's loop, on the root in ELEPHAS_ROOT. The anima is by default ELEPHAS_ANIMA_ID."""

from datetime import datetime
from typing import Any

from elephas_dagster import api
from elephas_dagster.conversations import capture
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.conversation import Event, EventType
from elephas_dagster.retrieval.packs import ContextPack
from elephas_dagster.retrieval.results import Recalled

__all__ = ["ElephasError", "EventType", "extract", "inject", "recall"]


def extract(
    event_type: EventType | str,
    content: str,
    anima_id: str | None = None,
    session_id: str | None = None,
    role: str | None = None,
    author: str | None = None,
    occurred_at: datetime | str | None = None,
    meta: dict[str, Any] | None = None,
    importance_score: float | None = None,
) -> Event:
    """Capture an event. It is on disk when this returns, and the next pass makes it searchable."""
    return capture.extract(
        api.Root(), event_type, content, anima_id, session_id, role, author, occurred_at, meta, importance_score
    )


def recall(query: str, anima_id: str | None = None, limit: int = 10, **options: Any) -> Recalled:
    """Find what bears on a question, and whether it answers it. The options are those of `api.recall`."""
    return api.recall(api.Root(), query, anima_id=anima_id, limit=limit, by="agent", **options)


def inject(anima_id: str | None = None, query: str | None = None, budget_tokens: int = 4000) -> ContextPack | None:
    """Make a pack for the next turn, or return None if there is nothing to put in one."""
    return api.inject(api.Root(), anima_id, query, budget_tokens)
