"""An observed entity as a record."""

import re
from datetime import tzinfo
from itertools import chain, islice
from typing import Any

import msgspec

from elephas_dagster.common.lenient_json import embedded
from elephas_dagster.ingest.journals import identifiers, spellings
from elephas_dagster.ingest.journals.fields import (
    MAX_NAME,
    MAX_WORD,
    SkipError,
    first_text,
    first_time,
    is_stated,
    listed,
    text,
)
from elephas_dagster.ingest.journals.kinds import entity_type, type_words
from elephas_dagster.model import ontology
from elephas_dagster.model.ontology import OWNER_RECORD, TABLES, Identifier, Json, Record

MAX_IDENTIFIERS = 1000  # and as many aliases
_TYPED_PATH = re.compile(r"(Entity|Concept|Place|Thing)/(?:(\w+)/)?(.+)", re.IGNORECASE)
_JOURNAL_PATH = re.compile(r"\bjournals[/\\]|(^|[/\\])\d{4}-\d\d-\d\d([/\\]|\.jsonl?$)")
_EVENT_TIME = (*spellings.EVENT_TIME, *spellings.EVENT_START)
_PERSONAL = ("email", "handle", "phone")
_DETAILS = frozenset((*spellings.ATTRIBUTES, *spellings.COORDINATES, *spellings.LATITUDE, "aliases"))


def record(item: Json, zone: tzinfo, default_type: str | None = None) -> Record:
    """Make the record of an item, with `default_type` if it states no type."""
    metadata = embedded(item["metadata"]) if "metadata" in item else None
    fields, found = item, set[Identifier]()
    if type(metadata) is dict:
        fields = metadata | {key: value for key, value in item.items() if value not in (None, "", [], {})}
        found.update(islice(chain(identifiers.identifiers(item), identifiers.identifiers(metadata)), MAX_IDENTIFIERS))
    elif not identifiers.KEYS.isdisjoint(item):
        found.update(islice(identifiers.identifiers(item), MAX_IDENTIFIERS))

    name, stated = _name(item, type_words(item))
    if not name and (name := " at ".join(filter(None, [_flat(item.get(key)) for key in spellings.BOOKING]))):
        default_type = "Event"
    name = name or min((value for kind, value in found if kind in _PERSONAL), default="")
    kind, subtype = entity_type(stated)
    if not name:
        raise SkipError("an entity with no name")
    if "count" in item and not kind and not found:
        raise SkipError("a counter in place of an entity")
    bare_name, email = identifiers.addressed(name) if "@" in name else (name, "")
    guessed = False
    if not kind:
        personal = email or any(key in _PERSONAL for key, _ in found)
        kind, guessed = default_type or ("Person" if personal and not subtype else "Thing"), not (personal or subtype)

    details = {} if _DETAILS.isdisjoint(fields) else _details(fields)
    if kind == "Person":
        if email:
            name = bare_name
            found.add(("email", email))
        if not found and name.lower() in ontology.OWNER_NAMES:
            return OWNER_RECORD
    elif TABLES[kind] == "Concept":
        details["description"] = text(fields.get("description"))
        if kind != "Idea":
            details["event_time"] = first_time(fields, _EVENT_TIME, zone) or ""
    elif kind == "Place":
        subtype = subtype or text(fields.get("category"))[:MAX_WORD]
    elif kind == "Thing" and metadata:
        whole = metadata if type(metadata) is dict else {"value": metadata}
        details["metadata"] = msgspec.json.encode(whole, order="sorted").decode()
    elif kind == "Organization" and "." in (domain := _flat(fields.get("domain"))):
        found.add(("domain", domain))
    return Record(kind, name, subtype, tuple(sorted(found)) if found else (), guessed=guessed, **details)


def _name(item: Json, stated: tuple[str, ...]) -> tuple[str, tuple[str, ...]]:
    """Read the name, and the type words with any that a path such as Entity/AI/some-model adds."""
    for key in spellings.NAME:
        if key not in item or not (name := text(item[key])):
            continue
        if key != "name" and (parts := _name_from_parts(item)):
            name = parts
        if len(name) > MAX_NAME:
            raise SkipError(f"a name longer than {MAX_NAME} characters")
        if ".json" in name and name.endswith((".json", ".jsonl")) and _JOURNAL_PATH.search(name):
            raise SkipError("a journal's path in place of a name")
        if "/" not in name or not (path := _TYPED_PATH.fullmatch(name)):
            return name, stated
        if path[2] or path[3].title() not in (*TABLES, "Ai"):
            return path[3].strip(), (*stated, path[1], path[2] or "")
        stated = (*stated, name)
    return _name_from_parts(item), stated


def _name_from_parts(item: Json) -> str:
    return " ".join([first_text(item, keys)[:MAX_WORD] for keys in spellings.NAME_PARTS]).strip()


def _details(fields: Json) -> Json:
    details: Json = {}
    for key, attribute in spellings.ATTRIBUTES.items():
        if key in fields and attribute not in details and is_stated(value := _flat(fields[key], attribute)):
            details[attribute] = value
    if "aliases" in fields:
        aliases = map(text, listed(fields["aliases"])[:MAX_IDENTIFIERS])
        details["aliases"] = tuple(sorted({alias for alias in aliases if len(alias) <= MAX_NAME and is_stated(alias)}))
    for place in (*[embedded(fields[key]) for key in spellings.COORDINATES if key in fields], fields):
        if coordinates := _coordinates(place):
            details["coordinates"] = coordinates
            break
    return details


def _flat(value: Any, attribute: str = "name") -> str:
    if type(value) is str:
        return text(value)[:MAX_NAME]
    if type(value) is dict:
        words = [part for key, part in value.items() if key not in spellings.LATITUDE + spellings.LONGITUDE]
        value = first_text(value, (attribute, "name")) or words
    return (", ".join(filter(None, map(text, value))) if type(value) is list else text(value))[:MAX_NAME]


def _coordinates(value: Any) -> tuple[float, float] | None:
    if type(value) is dict:
        if not (first := first_text(value, spellings.LATITUDE)):
            return None
        value = [part.replace(",", ".") for part in (first, first_text(value, spellings.LONGITUDE))]
    try:
        latitude, longitude = map(float, value.split(",", 2) if type(value) is str else value)
    except (TypeError, ValueError, OverflowError):
        return None
    return (latitude, longitude) if abs(latitude) <= 90 and abs(longitude) <= 180 else None
