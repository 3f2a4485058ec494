"""Redaction of JSON: others' documents, whose keys may hold a name, and our own logs, whose keys never do."""

from collections.abc import Collection, Iterator
from typing import Any, get_args

import msgspec

from elephas_dagster.erasure.tombstones import ERASED, Tombstones
from elephas_dagster.ingest.journals.envelope import FIELDS
from elephas_dagster.model.conversation import Event
from elephas_dagster.model.decisions import AnyDecision
from elephas_dagster.model.ontology import Record, Signal

# Erasing a thing called "Event Time" must not change what a field means.
_OUR_FIELDS = FIELDS.union(Signal._fields, *[it.__struct_fields__ for it in (Record, Event, *get_args(AnyDecision))])
_TOLD = ("description", "reason", "reasoning_summary", "entity_name")
_SHORTEST_NUMBER = 100_000


def redact_value(stones: Tombstones, value: Any, field: str = "", spared: Collection[str] = ()) -> Any:
    if isinstance(value, dict):
        found = {}
        for key, inner in value.items():
            name = key if key in _OUR_FIELDS else stones.redact(key, spared=spared)
            while name != key and (name in found or name in value):
                name += "_"
            found[name] = redact_value(stones, inner, key, spared)
        return found
    if isinstance(value, list | tuple):
        return [redact_value(stones, inner, field, spared) for inner in value]
    if isinstance(value, str) or (type(value) is int and value >= _SHORTEST_NUMBER):
        redacted = stones.redact(str(value), field, spared)
        return value if redacted == str(value) else redacted
    return value


def redact_log(stones: Tombstones, value: Any, field: str = "") -> Any:
    """Redact one of our own records. What is said of the erased goes along with its name and its ids."""
    if isinstance(value, list | tuple):
        return [redact_log(stones, inner, field) for inner in value]
    if not isinstance(value, dict):
        return ERASED if isinstance(value, str) and stones.covers(value) else redact_value(stones, value, field)
    found = {key: redact_log(stones, inner, key) for key, inner in value.items()}
    changed = [key for key, inner in found.items() if inner != value[key]]
    # A pass's record cites all that it decided, and says nothing of any one of them.
    is_cited = "evidence_refs" in changed and found.get("decided_by") != "auto"
    concerned = is_cited or any(isinstance(found[key], str) for key in changed)
    return found | {key: ERASED for key in _TOLD if concerned and found.get(key)}


def redact_json(stones: Tombstones, text: str, spared: Collection[str] = (), *, is_log: bool = False) -> str:
    if not is_log and not stones.may_be_in(text):
        return text
    value = msgspec.json.decode(text)
    redacted = redact_log(stones, value) if is_log else redact_value(stones, value, spared=spared)
    return text if redacted == value else msgspec.json.encode(redacted).decode()


def differences(before: Any, after: Any) -> Iterator[tuple[str, str | None]]:
    """List each text in a value, or in the JSON that it holds, that a redaction changed or dropped."""
    if before == after:
        return
    if isinstance(before, str) and isinstance(after, str) and before.startswith(("{", "[")):
        try:
            before, after = msgspec.json.decode(before), msgspec.json.decode(after)
        except (ValueError, RecursionError):
            yield before, after
            return
    if isinstance(before, dict) and isinstance(after, dict):
        renamed = dict(zip(before, after, strict=True)) if len(before) == len(after) else {}
        for key, inner in before.items():
            yield from differences(key, renamed.get(key, key))
            yield from differences(inner, after.get(renamed.get(key, key)))
    elif isinstance(before, list) and isinstance(after, list) and len(before) == len(after):
        for pair in zip(before, after, strict=True):
            yield from differences(*pair)
    elif isinstance(before, list):
        yield from ((_shown(it), None) for it in before if it not in (after or ()))
    else:
        yield _shown(before), after


def _shown(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value).decode()
