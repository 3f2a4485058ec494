"""Captures what happens in a conversation. It never opens the ledger, so it never waits for a pass."""

from typing import Any

import msgspec
from msgspec.structs import replace

from elephas_dagster import config, secrets
from elephas_dagster.common import clock, limits
from elephas_dagster.common.clock import Time
from elephas_dagster.common.paths import Root
from elephas_dagster.common.text import encodable, new_id
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.conversation import Event, EventType, anima_of
from elephas_dagster.store import events
from elephas_dagster.store.ledger import explained


def extract(
    root: Root,
    event_type: EventType | str,
    content: str,
    anima_id: str | None = None,
    session_id: str | None = None,
    role: str | None = None,
    author: str | None = None,
    occurred_at: Time | None = None,
    meta: dict[str, Any] | None = None,
    importance_score: float | None = None,
) -> Event:
    """Write an event to disk, with its secrets masked. The next pass takes it in."""
    if (kind := str(event_type).lower()) not in list(EventType):
        raise ElephasError(f"{event_type!r} is not a type of event. These are: {', '.join(EventType)}.")
    if isinstance(content, str):
        # Tool output that was cut short may end in half a character.
        content = encodable(content[: limits.EVENT.most + 1])
        if not content.strip():
            raise ElephasError("An event needs some content.")
    with explained(root):
        time = clock.now() if occurred_at is None else clock.require(occurred_at, config.load(root).zone)
        who = anima_of(anima_id), session_id or None, EventType(kind), role or None, author or None
        try:
            encoded = msgspec.json.encode(Event(new_id("evt"), *who, time, importance_score, content, meta))
            if len(encoded) > limits.EVENT.most:
                raise ElephasError(f"An event may take at most {limits.EVENT.most >> 20} MB, with its meta.")
            event = masked_event(msgspec.json.decode(encoded, type=Event))
        except (TypeError, ValueError, RecursionError) as error:
            raise ElephasError(f"The event is refused: {str(error).replace('`$.', '`')}.") from None
        events.drop(root, event.anima_id, msgspec.json.encode(event))
    return event


def masked_event(event: Event) -> Event:
    return replace(event, content=secrets.masked(event.content), meta=secrets.masked_json(event.meta))
