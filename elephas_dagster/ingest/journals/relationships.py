"""What an observed relationship or preference says, before its ends are looked up."""

import re
from collections.abc import Mapping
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
from elephas_dagster.model.ontology import OCCASIONS, PREDICATES, UNKNOWN_PREDICATE, Json, Predicate

MISSING_END = "a relationship with a missing end"
_PAIRS = tuple(zip(spellings.SUBJECT, spellings.OBJECT, strict=True))
NEUTRAL = "neutral_about"
_PERIOD = re.compile(r"([12]\d{3})(-\d\d)?")
_VALIDITY = frozenset((*spellings.VALID_FROM, *spellings.VALID_UNTIL))
_END_TYPES = frozenset((*spellings.SUBJECT_TYPE, *spellings.OBJECT_TYPE))


class Link(Struct, gc=False):
    source: Any  # None if it is left to the entity around it, or to the owner
    predicate: str
    target: Any
    types: Predicate
    topic: str = ""
    event_time: str | None = None
    valid_from: str | None = None
    valid_until: str | None = None
    misdated: bool = False  # a time was stated, but cannot be read


def relationship(item: Json, zone: tzinfo, registry: Mapping[str, Predicate]) -> Link:
    source, target = _ends(item)
    if target is None:
        raise SkipError(MISSING_END)
    stated = first_text(item, spellings.PREDICATE)
    if len(stated) > MAX_WORD or not (predicate := snake_case(stated)):
        raise SkipError("a relationship with no type")
    types = registry.get(predicate, UNKNOWN_PREDICATE)
    if not _END_TYPES.isdisjoint(item):
        ends = [first_text(item, keys)[:MAX_WORD] for keys in (spellings.SUBJECT_TYPE, spellings.OBJECT_TYPE)]
        subject, other = [entity_type((word,))[0] for word in ends]
        types = types._replace(subject=subject or types.subject, object=other or types.object)
    return _timed(Link(source, predicate, target, types), item, zone)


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
    return _timed(Link(holder, _stance(valence), liked, PREDICATES["prefers"], topic), item, zone)


def _ends(item: Json) -> tuple[Any, Any]:
    """Beside `subject` and `object`, a `source` says where the relationship was learnt."""
    for first, second in _PAIRS:
        if (source := item.get(first)) and (target := item.get(second)):
            return source, target
    return first_value(item, spellings.SUBJECT), first_value(item, spellings.OBJECT)


def _stance(valence: Any) -> str:
    stated = str(valence).strip().lower()[:MAX_WORD]
    words = set(snake_case(stated).split("_"))
    if stated.startswith(("-", "−")) or not words.isdisjoint(spellings.NEGATIVE):
        return "dislikes"
    return NEUTRAL if words == {"0"} or not words.isdisjoint(spellings.NEUTRAL) else "prefers"


def _timed(link: Link, item: Json, zone: tzinfo) -> Link:
    if (when := first_value(item, spellings.EVENT_TIME)) and is_stated(when):
        link.event_time = clock.parse(when, zone) or (_period(when, zone) if link.types.one_at_a_time else None)
        if not link.event_time and link.types.one_at_a_time:
            # Taken as current, an old value would close the true one.
            raise SkipError("a change whose time cannot be read")
        link.misdated = not link.event_time
    if _VALIDITY.isdisjoint(item):
        return link
    if link.predicate in OCCASIONS:
        item = {key: value for key, value in item.items() if key not in spellings.OCCASION_TIMES}
    if is_stated(start := first_value(item, spellings.VALID_FROM)):
        link.valid_from = clock.parse(start, zone) or _period(start, zone)
        link.misdated |= not link.valid_from
    end = first_value(item, spellings.VALID_UNTIL)
    if is_stated(end) and str(end).strip().lower() not in spellings.NO_END and not text(end).startswith("9999-"):
        link.valid_until = clock.parse(end, zone) or _period(end, zone)
        if not link.valid_until:
            raise SkipError("a relationship whose end cannot be read")
        if link.valid_from and link.valid_until < link.valid_from:
            raise SkipError("a relationship that ends before it starts")
    return link


def _period(value: Any, zone: tzinfo) -> str | None:
    """A year or a month stands for its start, as a date alone does."""
    period = _PERIOD.fullmatch(text(value))
    return clock.parse(f"{period[1]}{period[2] or '-01'}-01", zone) if period else None
