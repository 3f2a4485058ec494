"""Reads what an observed relationship or preference says, before its ends are looked up."""

import re
from datetime import tzinfo
from typing import Any

from msgspec import Struct

from elephas_dagster.common import clock
from elephas_dagster.ingest.journals import spellings
from elephas_dagster.ingest.journals.fields import (
    MAX_WORD,
    SkipError,
    first_text,
    first_value,
    is_stated,
    snake_case,
    text,
)
from elephas_dagster.ingest.journals.kinds import entity_type
from elephas_dagster.model.ontology import OBJECT, SUBJECT, Json, Signal
from elephas_dagster.model.predicates import (
    DISLIKES,
    NEUTRAL_ABOUT,
    PREDICATES,
    PREFERS,
    UNKNOWN_PREDICATE,
    Predicate,
    Registry,
    meaning,
)

MISSING_END = "a relationship with a missing end"
_PAIRS = tuple(zip(spellings.SUBJECT, spellings.OBJECT, strict=True))
_PERIOD = re.compile(r"([12]\d{3})(-\d\d)?")
_VALIDITY = frozenset((*spellings.VALID_FROM, *spellings.VALID_UNTIL))
_END_TYPES = frozenset((*spellings.SUBJECT_TYPE, *spellings.OBJECT_TYPE))


class Link(Struct, gc=False):
    source: Any  # None if it is left to the entity around it, or to the owner
    predicate: str  # as the journal spells it
    target: Any
    types: Predicate
    topic: str = ""
    event_time: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    misdated: bool = False  # a time was stated, but cannot be read
    ongoing: bool = False  # it is said to have no end
    # Set if the predicate is another spelling of a known one: the types of its ends, as far as the item states them.
    stated_types: tuple[str | None, str | None] | None = None


def relationship(item: Json, zone: tzinfo, registry: Registry) -> Link:
    source, target = _ends(item)
    if target is None:
        raise SkipError(MISSING_END)
    stated = first_text(item, spellings.PREDICATE)
    if len(stated) > MAX_WORD or not (predicate := snake_case(stated)):
        raise SkipError("a relationship with no type")
    meant = meaning(predicate, registry)
    types = registry.get(meant.name, UNKNOWN_PREDICATE)
    if meant.inverse:
        types = types._replace(subject=types.object, object=types.subject, value="node")
    subject = other = None
    if not _END_TYPES.isdisjoint(item):
        ends = [first_text(item, keys)[:MAX_WORD] for keys in (spellings.SUBJECT_TYPE, spellings.OBJECT_TYPE)]
        subject, other = [entity_type((word,))[0] for word in ends]
        types = types._replace(subject=subject or types.subject, object=other or types.object)
    link = Link(source, predicate, target, types, stated_types=None if meant.name == predicate else (subject, other))
    return _timed(link, item, zone)


def respelled(signal: Signal, registry: Registry, *, ongoing: bool = False) -> Signal:
    """Put a signal under the type that its predicate is a spelling of, with the ends in that type's order.

    A past tense with no stated end says that it was over when it was seen, unless it is said to be `ongoing`.
    """
    if not signal.predicate or (meant := meaning(signal.predicate, registry)).name == signal.predicate:
        return signal
    if meant.inverse:
        if not signal.object:
            return signal
        supports = (OBJECT if signal.supports & SUBJECT else 0) | (SUBJECT if signal.supports & OBJECT else 0)
        signal = signal._replace(subject=signal.object, object=signal.subject, supports=supports)
    if meant.past and not signal.valid_until and not ongoing:
        signal = signal._replace(valid_until=max(signal.seen_at, signal.valid_from or ""))
    return signal._replace(predicate=meant.name)


def preference(item: Json, zone: tzinfo) -> Link:
    liked, topic = first_text(item, spellings.PREFERENCE), first_text(item, spellings.PREFERENCE_DOMAIN)
    valence, value = first_value(item, spellings.VALENCE), item.get("value")
    if type(value) is bool:
        # A switch, such as {"preference": "dark mode", "value": false}.
        liked, valence = liked or topic, value if valence is None else valence
    elif liked and text(value) not in ("", liked):
        liked = f"{liked}: {text(value)}"
    if not is_stated(liked):
        raise SkipError("a preference with no value")
    holder = first_value(item, spellings.PREFERENCE_HOLDER)
    return _timed(Link(holder, _stance(valence), liked, PREDICATES[PREFERS], topic), item, zone)


def _ends(item: Json) -> tuple[Any, Any]:
    """Return the two ends. Beside `subject` and `object`, a `source` says where the relationship was learnt."""
    for first, second in _PAIRS:
        if (source := item.get(first)) and (target := item.get(second)):
            return source, target
    return first_value(item, spellings.SUBJECT), first_value(item, spellings.OBJECT)


def _stance(valence: Any) -> str:
    stated = str(valence).strip().lower()[:MAX_WORD]
    words = set(snake_case(stated).split("_"))
    if stated.startswith(("-", "−")) or not words.isdisjoint(spellings.NEGATIVE):
        return DISLIKES
    return NEUTRAL_ABOUT if words == {"0"} or not words.isdisjoint(spellings.NEUTRAL) else PREFERS


def _timed(link: Link, item: Json, zone: tzinfo) -> Link:
    if (when := first_value(item, spellings.EVENT_TIME)) and is_stated(when):
        link.event_time = clock.parse(when, zone) or (_period(when, zone) if link.types.one_at_a_time else None)
        if not link.event_time and link.types.one_at_a_time:
            # Taken as current, an old value would close the true one.
            raise SkipError("a change whose time cannot be read")
        link.misdated = not link.event_time
    if _VALIDITY.isdisjoint(item):
        return link
    if link.types.occasion:
        item = {key: value for key, value in item.items() if key not in spellings.OCCASION_TIMES}
    if is_stated(start := first_value(item, spellings.VALID_FROM)):
        link.valid_from = clock.parse(start, zone) or _period(start, zone)
        link.misdated |= not link.valid_from
    end = first_value(item, spellings.VALID_UNTIL)
    link.ongoing = str(end).strip().lower() in spellings.NO_END or text(end).startswith("9999-")
    if is_stated(end) and not link.ongoing:
        link.valid_until = clock.parse(end, zone) or _period(end, zone)
        if not link.valid_until:
            raise SkipError("a relationship whose end cannot be read")
        if link.valid_from and link.valid_until < link.valid_from:
            raise SkipError("a relationship that ends before it starts")
    return link


def _period(value: Any, zone: tzinfo) -> str | None:
    """Read a year or a month as its start, as a date alone is read."""
    period = _PERIOD.fullmatch(text(value))
    return clock.parse(f"{period[1]}{period[2] or '-01'}-01", zone) if period else None
