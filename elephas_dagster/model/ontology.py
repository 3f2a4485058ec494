"""The kinds of things that Elephas knows, and the records and signals that tell of them."""

from enum import IntEnum
from typing import Any, Literal, NamedTuple

import msgspec

from elephas_dagster.common.text import digest

OWNER = "owner"
DEFAULT_ANIMA = "default"
CONVERSATION_SKILL = "ocas-conversation"  # under this name, what is read from conversations becomes signals

Json = dict[str, Any]
Identifier = tuple[str, str]
Actor = Literal["person", "agent", "adoption"]
# `ignored` has no relevant evidence; `conflict` is a fact held for review.
Status = Literal["pending", "confirmed", "rejected", "merged", "archived", "ignored", "conflict"]

# The graph table of each type.
TABLES = {
    "Person": "Entity",
    "AI": "Entity",
    "Organization": "Entity",
    "Place": "Place",
    "Event": "Concept",
    "Action": "Concept",
    "Idea": "Concept",
    "Thing": "Thing",
}

LOW, MED, HIGH = 1, 2, 3
TIERS = {LOW: "low", MED: "med", HIGH: "high"}
TIER_NUMBERS = {name: number for number, name in TIERS.items()}

# Bits of `Signal.supports`: the ends for whose existence a signal is evidence.
SUBJECT, OBJECT = 1, 2


class Depth(IntEnum):
    """How much a pass does. Each includes the ones before it."""

    IMMEDIATE = 1
    SCHEDULED = 2
    DEEP = 3


class Record(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """What one observation says a thing is. Equal records are one candidate."""

    type: str
    name: str
    subtype: str = ""
    identifiers: tuple[Identifier, ...] = ()
    aliases: tuple[str, ...] = ()
    org: str = ""
    occupation: str = ""
    city: str = ""
    address: str = ""
    coordinates: tuple[float, float] | None = None
    birth_date: str = ""
    event_time: str = ""
    description: str = ""
    metadata: str = ""
    guessed: bool = False  # nobody stated the type
    owner: bool = False

    def stored(self) -> tuple[str, str]:
        """Return the candidate's id, and the record as JSON."""
        body = msgspec.json.encode(self)
        return "cand_" + digest(body), body.decode()


OWNER_RECORD = Record("Person", "", owner=True)


class Signal(NamedTuple):
    """One observation. It has a predicate if it relates its subject to an object or a literal."""

    id: str
    kind: str  # entity, relationship, preference, action or assertion
    skill: str
    run_id: str | None
    source_type: str
    journal_type: str
    seen_at: str
    day: str  # of seen_at, in the configured zone
    confidence: int
    relevance: str
    counts: int  # 0 for a challenger's run, an assertion that was undone, and what was withdrawn
    payload: str
    subject: str
    supports: int = SUBJECT
    predicate: str | None = None
    object: str | None = None
    literal: str | None = None
    event_time: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    withdrawn_at: str | None = None  # when it was found that its journal no longer says it


def new_signal(
    *,
    id: str,
    kind: str,
    skill: str,
    seen_at: str,
    day: str,
    confidence: int,
    payload: str,
    subject: str,
    predicate: str | None = None,
    object: str | None = None,
    literal: str | None = None,
    supports: int | None = None,
    run_id: str | None = None,
    source_type: str = "intake",
    journal_type: str = "Observation",
    relevance: str = "user",
    counts: bool = True,
    event_time: str | None = None,
    valid_from: str | None = None,
    valid_until: str | None = None,
    withdrawn_at: str | None = None,
) -> Signal:
    """Make a signal. Unless `supports` says otherwise, it is evidence for both of its ends."""
    if supports is None:
        supports = SUBJECT | OBJECT if object else SUBJECT
    seen = skill, run_id, source_type, journal_type, seen_at, day, confidence, relevance, int(counts)
    link = predicate, object, literal, event_time, valid_from, valid_until
    return Signal(id, kind, *seen, payload, subject, supports, *link, withdrawn_at)


decode_record = msgspec.json.Decoder(Record).decode

OWNER_NAMES = ("owner", "user", "the user", "me", "self")
