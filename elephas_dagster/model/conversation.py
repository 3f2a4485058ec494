"""Events, claims and the layers above them. Fields are in the order of their table's columns in store/schema.sql."""

import os
from datetime import tzinfo
from enum import StrEnum
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from elephas_dagster.common import clock, limits
from elephas_dagster.common.text import fold
from elephas_dagster.model.ontology import DEFAULT_ANIMA, OWNER_NAMES, OWNER_RECORD, Record

CLAIM = "claim"  # the predicate of a claim's fact
RECALL = "recall"  # under this id, the record of use tells that recall was asked
Lens = Literal["identity", "world", "pulse", "journey"]
ClaimStatus = Literal["active", "disputed", "superseded", "forgotten"]
MemoryState = Literal["active", "lasting", "merged", "archived"]
Label = Annotated[str, Meta(min_length=1, max_length=limits.NAME.most)]


class EventType(StrEnum):
    MESSAGE_IN = "message_in"
    MESSAGE_OUT = "message_out"
    TOOL_CALL = "tool_call"
    TOOL_RESULT = "tool_result"
    SYSTEM = "system"


class Event(Struct, frozen=True):
    """One thing that happened in an anima's conversation."""

    id: Label
    anima_id: Label
    session_id: Label | None
    event_type: EventType
    role: Label | None
    author: Label | None
    occurred_at: str
    importance_score: Annotated[float, Meta(ge=0, le=1)] | None
    content: Annotated[str, Meta(pattern=r"\S")]
    meta: dict[str, Any] | None

    @property
    def is_from_user(self) -> bool:
        return self.event_type == EventType.MESSAGE_IN and (self.role or "").lower() == "user"


class Indexed(NamedTuple):
    """What search needs of an event."""

    id: str
    conversation: str
    author: str | None
    occurred_at: str
    terms: str
    asks: int  # whether it holds a question


class Wording(Struct, frozen=True):
    """The private part of a claim. Its fact, which is published, holds none of it."""

    id: str  # its fact's
    topic: str
    lens: Lens
    text: str
    by: str
    corrects: bool
    anima: str = DEFAULT_ANIMA  # to which it was told

    @property
    def attributed(self) -> str:
        """Return its text, marked if it is an agent's, so that no reader takes it for the owner's own words."""
        return f"Noted by an agent: {self.text}" if self.by == "agent" else self.text


class Claim(Struct, frozen=True):
    wording: Wording
    status: ClaimStatus
    valid_from: str
    valid_until: str | None

    @property
    def signal(self) -> str:
        return "sig_" + self.wording.id.removeprefix("fact_")


class Memory(Struct):
    """A conversation, in a few of its own sentences."""

    id: str
    anima_id: str
    summary: str
    events: str  # their ids
    ended_at: str
    importance: float
    state: MemoryState = "active"
    merged_into: str | None = None


class Knowledge(Struct, frozen=True):
    """What an author said of themselves in an event."""

    signal: str
    event: str
    anima_id: str
    author: str  # empty for the owner
    predicate: str
    object: str
    said_at: str

    def text(self, zone: tzinfo) -> str:
        day = clock.local_day(self.said_at, zone)
        return f"{self.author or 'The user'} {self.predicate.replace('_', ' ')} {self.object}, said on {day}"


def anima_of(anima_id: str | None) -> str:
    """Name the anima that is given, or else the one in the environment, or else the default."""
    return str(anima_id or os.environ.get("ELEPHAS_ANIMA_ID") or DEFAULT_ANIMA)


def author_record(author: str | None, owner_name: str) -> Record:
    """Make the record of an event's author. One with no name is the owner."""
    name = " ".join((author or "").split())
    return OWNER_RECORD if fold(name) in ("", *OWNER_NAMES, fold(owner_name)) else Record("Person", name, guessed=True)
