"""Contacts in vCard 2.1, 3 and 4."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import vobject

from elephas_dagster.common import clock
from elephas_dagster.ingest.imports import cards
from elephas_dagster.ingest.imports.cards import Card
from elephas_dagster.ingest.imports.files import InputFile, mended
from elephas_dagster.ingest.imports.importer import Context, Importer, SkippedError
from elephas_dagster.model.imported import Item, Kind

_START = re.compile(r"\s*BEGIN:VCARD", re.IGNORECASE)
_PROPERTY = re.compile(r"(?:[\w-]+\.)?([\w-]+)[;:]")
_RELATED = {"X-ABRELATEDNAMES": "", "RELATED": "", "X-SPOUSE": "spouse", "X-MS-SPOUSE": "spouse"}
_RELATED |= {"X-EVOLUTION-SPOUSE": "spouse", "X-MANAGER": "manager", "X-MS-MANAGER": "manager"}
# Only these are parsed, so that a damaged photo or key costs nothing.
_WANTED = {
    *_RELATED,
    *"""VERSION PRODID UID REV FN N NICKNAME KIND X-ADDRESSBOOKSERVER-KIND X-ABSHOWAS X-ABLABEL EMAIL TEL
    URL ORG TITLE ADR BDAY NOTE X-ANDROID-CUSTOM""".split(),
}
# Android numbers its relations from 1.
_ANDROID_ROLES = """assistant brother child domestic father friend manager mother parent partner referrer relative
    sister spouse""".split()
_ANDROID_RELATION = re.compile(r"vnd\.android\.cursor\.item/relation;([^;]+);(\d+)")
_BETWEEN = "\0"  # two properties of a card
_BIRTHDAY = re.compile(r"(\d{4}|-)-?(\d\d)-?(\d\d)")


def _split(file: InputFile) -> Iterator[str]:
    """Yield the wanted lines of each card."""
    card: list[str] | None = None
    is_wanted = is_quoted = is_continued = False
    for line in file.lines():
        if _START.match(line.lstrip("\ufeff")):
            if card:
                yield "".join(card)
            card, is_wanted, is_continued = [], False, False
            continue
        if not is_continued and not line.startswith((" ", "\t")):
            is_wanted = bool((name := _PROPERTY.match(line)) and name[1].upper() in _WANTED)
            is_quoted = "QUOTED-PRINTABLE" in line.partition(":")[0].upper()
            if is_wanted and card:
                card.append(_BETWEEN)
        is_continued = is_quoted and line.rstrip().endswith("=")
        if is_wanted and card is not None:
            card.append(line.rstrip("\n") + "\n")
    if card:
        yield "".join(card)


def _parsed(properties: Iterable[str]) -> Any:
    with suppress(ValueError, LookupError, vobject.base.VObjectError):
        return vobject.readOne(f"BEGIN:VCARD\n{''.join(properties)}END:VCARD\n", allowQP=True)
    return None


def _read(text: str, context: Context) -> Iterator[Item]:
    properties = mended(text).split(_BETWEEN)
    parsed, losses = _parsed(properties), []
    if parsed is None:
        parsed, losses = _parsed(it for it in properties if _parsed([it]) is not None), ["a damaged field of a contact"]
    lines = defaultdict(list, {name.upper(): found for name, found in parsed.contents.items()})

    def values(name: str) -> list[str]:
        return [_flat(line.value) for line in lines[name]]

    def value(name: str) -> str:
        return next(iter(values(name)), "")

    kind = (value("KIND") or value("X-ADDRESSBOOKSERVER-KIND")).lower()
    if kind in ("group", "location"):
        raise SkippedError("a group of contacts")
    labels = {line.group.lower(): _flat(line.value).strip("_$!<>") for line in lines["X-ABLABEL"] if line.group}

    def label(line: Any) -> str:
        types = [*line.params.get("TYPE", ()), *line.singletonparams]
        return (labels.get((line.group or "").lower()) or " ".join(types)).lower()

    card = Card(
        book=re.sub(r"[^a-z]", "", value("PRODID").lower())[:5],
        uid=value("UID"),
        revision=clock.parse(value("REV"), context.config.zone) or "",
        name=value("FN").strip() or value("N"),
        is_company=kind == "org" or value("X-ABSHOWAS").upper() == "COMPANY",
        nicknames=values("NICKNAME"),
        emails=values("EMAIL"),
        phones=[_flat(line.value) for line in lines["TEL"] if "fax" not in label(line)],
        urls=values("URL"),
        org=next((_flat(line.value[:1]) for line in lines["ORG"]), ""),
        title=value("TITLE"),
        note="\n\n".join(values("NOTE")),
        losses=losses,
    )
    for name, role in _RELATED.items():
        # A relative may also be given as the address of another card, which names nobody.
        card.relatives += [(role or label(line), line.value) for line in lines[name] if ":" not in line.value]
    for relation in filter(None, map(_ANDROID_RELATION.match, values("X-ANDROID-CUSTOM"))):
        card.relatives.append((dict(enumerate(_ANDROID_ROLES, 1)).get(int(relation[2]), ""), relation[1]))
    # A person does not live at work.
    for line in [line for line in lines["ADR"] if card.is_company or "work" not in label(line)][:1]:
        place = line.value
        card.city = _flat(place.city)
        card.address = ", ".join(filter(None, map(_flat, (place.street, place.city, place.code, place.country))))
        card.address = card.address if place.street else ""
    for line in lines["BDAY"][:1]:
        _set_birthday(card, line)
    yield cards.item(card, context.path)


def _set_birthday(card: Card, line: Any) -> None:
    try:
        year, month, day = re.findall(_BIRTHDAY, line.value)[0]
        has_year = year != "-" and "X-APPLE-OMIT-YEAR" not in line.params
        card.birthday = cards.birthday(int(year) if has_year else None, int(month), int(day))
    except (IndexError, ValueError):
        card.losses += ["a birthday that is not a date"] if line.value.strip() else []


def _flat(value: Any) -> str:
    if isinstance(value, vobject.vcard.Name):
        value = [value.given, value.additional, value.family]
    return " ".join(filter(None, map(_flat, value))) if isinstance(value, list) else str(value)


IMPORTER = Importer(Kind.CONTACTS, lambda file: bool(_START.match(file.head)), _split, _read)
