"""Finds the observations in a journal or an intake signal, wherever its producer put them."""

from collections import Counter
from collections.abc import Iterator
from datetime import tzinfo
from typing import Any

from msgspec import Struct

from elephas_dagster.common.lenient_json import MAX_DEPTH, MAX_ITEMS, TOO_DEEP, TOO_MANY, UnreadableError, embedded
from elephas_dagster.ingest.journals import spellings
from elephas_dagster.ingest.journals.envelope import Envelope
from elephas_dagster.ingest.journals.fields import MAX_NAME, MAX_WORD, first_value, is_stated, text, unwrapped
from elephas_dagster.ingest.journals.kinds import entity_type, is_plainly_entity, kind_of, type_words
from elephas_dagster.model.ontology import Json

MOST_WORDS_IN_A_BARE_NAME = 6
_CONTAINERS = frozenset((*spellings.CONTAINERS, *spellings.SIGNALS, *spellings.ACTIONS))
_IGNORED = frozenset((*spellings.IGNORED, *spellings.HEADERS))
_LISTS = frozenset(spellings.LISTS)
_HOLDERS = _LISTS | _CONTAINERS
_OF_OTHERS = _HOLDERS - {*spellings.OWN_LISTS, "action", "content", "result", "data"}
# These names are never anything else, so they are read under any key.
_UNMISTAKABLE = frozenset(key for key in _LISTS if key.endswith("_observed"))
_FIELDS = {
    "entity": frozenset((*spellings.NAME, *spellings.TYPE, *spellings.BODIES, *spellings.BOOKING, *_LISTS, "email")),
    "relationship": frozenset((*spellings.SUBJECT, *spellings.OBJECT, *spellings.PREDICATE, *spellings.BODIES)),
    "preference": frozenset((*spellings.PREFERENCE, *spellings.PREFERENCE_DOMAIN, *spellings.BODIES)),
}
_NESTING = (dict, list)
_BROKEN = "broken JSON in a string"


class Observation(Struct, frozen=True, eq=False, gc=False):
    kind: str
    item: Json  # with its wrappers flattened
    body: Json  # without them
    envelope: Envelope
    holder: "Observation | None" = None  # the entity inside which it is written


class Finder:
    """Walks the documents of one file."""

    def __init__(self, zone: tzinfo, skipped: Counter[str]) -> None:
        self.zone, self.skipped = zone, skipped
        self.found: list[Observation] = []
        self._items = self._lists = self._depth = 0

    def document(self, document: Json, envelope: Envelope, *, is_signal: bool) -> list[Observation]:
        self.found = []
        if is_signal or "signal_id" in document or ("source_skill" in document and "payload" in document):
            self._signal(document, envelope)
        else:
            self._container(document, envelope.within(document, self.zone))
        return self.found

    def _signal(self, block: Json, envelope: Envelope) -> None:
        if not self._item(block, envelope, "", None):
            inner = envelope.within(block, self.zone, wraps=True)
            self._open(block, inner, "a signal with no entity, relationship or preference")

    def _open(self, block: Json, envelope: Envelope, reason: str) -> None:
        """Look inside what is no observation itself, and count it if it holds none either."""
        before = self._lists, len(self.found)
        self._container(block, envelope, in_signal=True)
        if before == (self._lists, len(self.found)):
            self.skipped[reason] += 1

    def _container(self, block: Json, envelope: Envelope, *, in_signal: bool = False) -> None:
        # The limit on a document's depth starts afresh in each string that holds JSON. This one does not.
        if self._depth >= MAX_DEPTH:
            raise UnreadableError(TOO_DEEP)
        self._depth += 1
        if is_plainly_entity(block) and _OF_OTHERS.isdisjoint(block):
            self._item(block, envelope, "entity", None)
        else:
            for key, value in block.items():
                if key in spellings.LISTS:
                    self._list(key, value, envelope, None)
                elif key in _CONTAINERS:
                    self._descend(key, embedded(value), envelope, in_signal=in_signal)
                elif value and key not in _IGNORED and isinstance(value, _NESTING):
                    self._unknown(key, value, envelope)
        self._depth -= 1

    def _descend(self, key: str, value: Any, envelope: Envelope, *, in_signal: bool = False) -> None:
        signals = key in spellings.SIGNALS or (in_signal and key in spellings.BODIES and type(value) is list)
        for block in map(embedded, self._counted(value)) if type(value) is list else (value,):
            if type(block) is not dict or not block:
                if _is_broken(block):
                    self.skipped[_BROKEN] += 1
            elif signals:
                self._signal(block, envelope)
            else:
                # A decision's confidence is in the decision, not in what was seen on the way.
                inner = envelope.within(block, self.zone, rated=not key.startswith("decision"))
                if key in spellings.ACTIONS and _is_executed(block.get("side_effect_executed")):
                    self.found.append(Observation("action", block, block, inner))
                self._container(block, inner, in_signal=in_signal)

    def _unknown(self, key: str, value: Any, envelope: Envelope) -> None:
        blocks = [block for block in (value if type(value) is list else (value,)) if type(block) is dict]
        if any(type(block.get(name)) is list for block in blocks for name in _UNMISTAKABLE):
            self._descend(key, value, envelope)
        elif alike := sum(map(_looks_observed, blocks)):
            self.skipped[f"items under the unknown key {key[:40]!r}"] += alike

    def _list(self, key: str, value: Any, envelope: Envelope, holder: Observation | None) -> None:
        self._lists += 1
        if not value:
            return
        kind, remarks = spellings.LISTS[key], key in spellings.REMARKS
        if type(value) is not list and type(value := embedded(value)) is not list:
            remarks = remarks or type(value) is str
            is_map = type(value) is dict and _FIELDS[kind].isdisjoint(value)
            value = list(_from_map(value, kind)) if is_map else [value]
        for entry in self._counted(value):
            if type(entry) is not dict and not (entry := self._bare(embedded(entry), kind, remarks=remarks)):
                continue
            if entry and not self._item(entry, envelope, kind, holder):
                self._open(entry, envelope.within(entry, self.zone), "an entity with no name")

    def _item(self, entry: Json, envelope: Envelope, listed_as: str, holder: Observation | None) -> bool:
        """Take an entry as one observation, unless it only holds others."""
        item, body = unwrapped(entry)
        kind = listed_as
        if listed_as in ("", "entity"):
            kind = ("entity" if item.get("name") else kind_of(item)) or ""
            if not _OF_OTHERS.isdisjoint(item) and _only_holds(item, kind):
                return False
            if not (kind := kind or listed_as):
                return False
        envelope = envelope.around(body, self.zone)
        if not listed_as or (item is not entry and "source_skill" in entry):
            envelope = envelope.within(entry, self.zone, wraps=item is not entry or "source_skill" in entry)
        elif item is not entry:
            envelope = envelope.around(entry, self.zone)
        self.found.append(seen := Observation(kind, item, body, envelope, holder))
        if kind == "entity" and not _HOLDERS.isdisjoint(item):
            self._inside(seen)
        return True

    def _inside(self, seen: Observation) -> None:
        envelope = seen.envelope.over(seen.item)
        for key in spellings.OWN_LISTS:
            if key in seen.item:
                self._list(key, seen.item[key], envelope, seen)
        if others := {key: value for key, value in seen.item.items() if key in _OF_OTHERS and _is_full(value)}:
            self._container(others, envelope)

    def _bare(self, entry: Any, kind: str, *, remarks: bool) -> Json | None:
        if type(entry) is dict:
            return entry
        if type(entry) is list and len(entry) == 3 and kind == "relationship":
            return dict(zip(("source", "type", "target"), entry, strict=True))
        if not entry or entry is True or entry == "0" or not is_stated(entry):
            return None
        name = text(entry)
        words = name.split(maxsplit=MOST_WORDS_IN_A_BARE_NAME)
        is_remark = remarks and len(words) > 1 and not (name.istitle() and "," not in name)
        if not words:
            reason = "an item that is not an object"
        elif _is_broken(entry):
            reason = _BROKEN
        elif type(entry) is not str or name.isdigit():
            reason = "a count in place of a list"
        elif kind == "relationship" or (kind == "entity" and (is_remark or len(words) > MOST_WORDS_IN_A_BARE_NAME)):
            reason = "a sentence in place of an object"
        else:
            return {"name" if kind == "entity" else "preference": entry}
        self.skipped[reason] += 1
        return None

    def _counted(self, entries: list[Any]) -> list[Any]:
        self._items += len(entries)
        if self._items > MAX_ITEMS:
            raise UnreadableError(TOO_MANY)
        return entries


def _from_map(mapping: Json, kind: str) -> Iterator[Any]:
    """Read lists written as maps: {"Person": [...]}, {"Ada": {...}}, {"cuisine": "Thai"} or {"knows": "Omar"}."""
    for key, value in mapping.items():
        key = key[: MAX_NAME + 1]
        for entry in value if type(value) is list else (value,):
            if type(entry) is dict:
                yield {"type" if type(value) is list else "name": key} | entry if kind == "entity" else entry
            elif type(entry) is not str or not is_stated(entry):
                yield entry
            elif kind != "entity":
                yield {"category": key, "value": entry} if kind == "preference" else {"type": key, "target": entry}
            elif type(value) is list or entity_type((key,))[0]:
                yield {"type": key, "name": entry}
            else:
                yield {"name": key, "type": entry} if entity_type((entry[:MAX_WORD],))[0] else {key: entry}


def _only_holds(item: Json, kind: str) -> bool:
    """Tell whether an object only holds a list. A summary beside a list of entities is no entity itself."""
    if kind and (kind != "entity" or item.get("name") or entity_type(type_words(item))[0]):
        return False
    return any(_is_full(item.get(key)) for key in (_OF_OTHERS & _LISTS if kind else _OF_OTHERS))


def _is_full(value: Any) -> bool:
    return bool(value) and isinstance(embedded(value), _NESTING)


def _is_broken(value: Any) -> bool:
    return type(value) is str and value.lstrip("[{ \t\r\n").startswith(('"', "'")) and value.lstrip()[0] in "[{"


def _is_executed(value: Any) -> bool:
    return value if type(value) is bool else text(value).lower() in spellings.EXECUTED


def _looks_observed(block: Json) -> bool:
    if any(type(block.get(key)) is list and block[key] for key in _LISTS):
        return True
    return is_plainly_entity(block) or (
        kind_of(block) == "relationship" and bool(first_value(block, spellings.PREDICATE))
    )
