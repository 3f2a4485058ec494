"""The identifiers of an observed entity."""

import re
from collections.abc import Iterator
from typing import Any

from elephas_dagster.ingest.journals import spellings
from elephas_dagster.ingest.journals.fields import MAX_NAME, MAX_WORD, first_value, is_stated, listed, snake_case, text
from elephas_dagster.model.ontology import Identifier, Json

KEYS = frozenset((*spellings.IDENTIFIER_LISTS, *spellings.IDENTIFIERS))
_EMAIL = re.compile(r"[^@\s<>]++@[^@\s<>]+\.\w++")
_ADDRESSED = re.compile(rf"([^<>]*+)<({_EMAIL.pattern})>")
_PHONE = re.compile(r"\+[\d ().-]{7,20}")
_VALUE = ("value", "id", "address", "number", "handle", "username", "url")
_NOT_IDENTIFIERS = frozenset((*spellings.NOT_IDENTIFIERS, *spellings.ATTRIBUTES))


def identifiers(fields: Json) -> Iterator[Identifier]:
    for key in filter(KEYS.__contains__, fields):
        if key in spellings.IDENTIFIERS:
            yield from _typed(key, fields[key])
        else:
            for entry in listed(fields[key]):
                if type(entry) is not dict:
                    yield from _typed("", entry, "external_id" if key == "identifiers" else "handle")
                elif "value" in entry and "platform" not in entry:
                    yield from _typed(text(entry.get("type")), entry["value"])
                elif ("type" in entry or "platform" in entry) and first_value(entry, _VALUE):
                    kind, platform = text(entry.get("type")), text(entry.get("platform"))
                    yield from _typed(platform if platform and kind in ("", "handle") else kind, entry)
                else:
                    for kind, value in entry.items():
                        yield from _typed(text(kind), value)


def addressed(name: str) -> tuple[str, str]:
    """Read the name and the email address in `Ada <ada@quill.example>`, or in an address alone."""
    if both := _ADDRESSED.fullmatch(name):
        return both[1].strip('" ') or both[2], both[2]
    return name, name if _EMAIL.fullmatch(name) else ""


def _typed(kind: str, found: Any, untyped: str = "external_id") -> Iterator[Identifier]:
    """Read an identifier of a stated type. An unknown type is the platform in which the value identifies."""
    system = snake_case(kind[:MAX_WORD])
    if system in _NOT_IDENTIFIERS:
        return
    known = kind[:MAX_WORD] if ":" in kind else "domain" if system == "domain" else spellings.IDENTIFIERS.get(system)
    for entry in found if type(found) is list else (found,):
        value = text(first_value(entry, _VALUE) if type(entry) is dict else entry)
        if len(value) > MAX_NAME or not is_stated(value):
            continue
        if known:
            yield known, value
        elif "://" in value:
            yield "url", value
        elif _EMAIL.fullmatch(value):
            yield "email", value
        elif _PHONE.fullmatch(value):
            yield "phone", value
        elif not system:
            yield untyped, value
        else:
            is_id = system.endswith(("id", "number", "ssn"))
            yield ("external_id", f"{system}:{value}") if is_id else ("handle", f"{system.replace('_', '')}:{value}")
