"""Appends DecisionRecords to decisions.jsonl, which other skills read."""

import msgspec

from elephas_dagster.common.paths import SKILL, append_lines
from elephas_dagster.common.text import new_id
from elephas_dagster.model.ontology import Json
from elephas_dagster.store.context import Run


def note(run: Run, kind: str, description: str) -> None:
    """Log something that Elephas did to its own files."""
    append(run, [{"decision_type": kind, "description": description}])


def tell(run: Run, kind: str, text: str) -> None:
    """Log something that Elephas did to its own files, and give the caller notice of it."""
    run.notices.append(text)
    note(run, kind, text)


def append(run: Run, records: list[Json]) -> None:
    common = {"timestamp": run.now, "skill_id": SKILL, "skill_version": run.config.skill_version, "evidence_refs": []}
    common |= {"outcome": "applied", "confidence": "high", "side_effects": "chronicle_write", "decided_by": "auto"}
    lines = msgspec.json.Encoder().encode_lines([{"decision_id": new_id("dec"), **common, **it} for it in records])
    append_lines(run.root.decisions, lines)
