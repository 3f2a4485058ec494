"""Results as JSON that takes little of an agent's context."""

from dataclasses import fields, is_dataclass

import msgspec

from elephas_dagster.browse.traversal import Step
from elephas_dagster.facts.promotions import Waiting
from elephas_dagster.lookup.citations import Citation
from elephas_dagster.lookup.views import FactView, InferenceView, NodeView, RunView
from elephas_dagster.pipeline.report import Report

LONGEST_VALUE = 2000
# Bookkeeping, and what another field already says. The command line's --json has it all.
_OMITTED: dict[type, set[str]] = {
    Citation: {"bears"},
    FactView: {"record_time", "last_seen", "signals"},
    InferenceView: {"about", "supporting_nodes", "created_at"},
    NodeView: {"first_seen", "record_time"},
    RunView: {"counters", "okrs", "journal"},
    Report: {"counters"},
    Step: {"table"},
    Waiting: {"node", "fact"},
}
_USUAL = {"status": "confirmed", "stale": False, "counts": True, "corrected": False}
_KEPT_EMPTY = ("items", "results", "steps")


def compact(result: object) -> str:
    """Encode a result as short JSON. Text is given whole, since it was made to a budget."""
    return result if isinstance(result, str) else msgspec.json.encode(_pruned(result)).decode()


def _pruned(value: object) -> object:
    if is_dataclass(value):
        omitted = _OMITTED.get(type(value), set())
        found = {it.name: getattr(value, it.name) for it in fields(value) if it.name not in omitted}
        if found.get("status") == "confirmed":
            found.pop("reason", None)
        return {
            name: _pruned(it)
            for name, it in found.items()
            if it not in (None, "", [], {}, _USUAL.get(name)) or name in _KEPT_EMPTY
        }
    if isinstance(value, list):
        return [_pruned(it) for it in value]
    # A dict is mostly a producer's payload or an event's meta, so it is left as it was written, if it fits.
    text = msgspec.json.encode(value).decode() if isinstance(value, dict) else value
    if isinstance(text, str) and len(text) > LONGEST_VALUE:
        return f"{text[:LONGEST_VALUE]}… [{len(text) - LONGEST_VALUE} more characters]"
    return value
