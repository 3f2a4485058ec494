"""What a run writes for others: its Action Journal and its DecisionRecords."""

import hashlib
import platform
from collections.abc import Iterator

import msgspec

from elephas_dagster.common import clock
from elephas_dagster.common.paths import SKILL, write_whole
from elephas_dagster.common.text import digest
from elephas_dagster.decisions.log import append
from elephas_dagster.model.decisions import Decision, Merge, Ruling
from elephas_dagster.model.ontology import Json
from elephas_dagster.pipeline import okrs
from elephas_dagster.store import decisions, runs
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import encode
from elephas_dagster.store.runs import NEWS

_COUNTERS = dict.fromkeys(("journals_scanned", "candidates_evaluated", *NEWS), 0)
_WRITTEN = ("signals_created", "candidates_created", "candidates_promoted", "facts_updated", "inferences_generated")
# The automatic decisions: the list that holds them, and the field that names each.
_AUTOMATIC = {
    "promotion": ("promotions", "candidate_id"),
    "identity_merge": ("merges", "merged_entity_b"),
    "identity_flag": ("flags", "a"),
    "inference": ("inferences", "id"),
}


def summary(run: Run) -> str:
    told = [decision.description for decision in run.decisions]
    told += [f"{words}: {run.counters[name]}" for name, words in NEWS.items() if run.counters[name]]
    text = "; ".join(told) or ("Chronicle published" if run.counters["graphs_published"] else "nothing new")
    return f"{text[0].upper()}{text[1:]}."


def counted(run: Run) -> dict[str, int]:
    """Return a run's counters, with the usual ones even when they are zero."""
    return {**_COUNTERS, **run.counters}


def record(run: Run, *, succeeded: bool) -> None:
    """Nothing is written for a run that changed nothing."""
    ledger, counters = run.ledger, run.counters
    unlogged = decisions.unlogged(ledger)
    if not unlogged and not any(counters[name] for name in (*NEWS, *_WRITTEN, "graphs_published")):
        return
    ended, measured = clock.now(), okrs.measured(ledger, run.now, counters)
    path = run.root.own_journals / clock.local_day(run.now, run.config.zone) / f"{run.id}.json"
    path.parent.mkdir(0o700, exist_ok=True)
    write_whole(path, msgspec.json.encode(_journal(run, ended, measured, succeeded)))
    append(run, [*map(_manual, unlogged), *_automatic(run)])
    facts = summary(run), encode(+counters), encode(measured._asdict()), str(path.relative_to(run.root.path))
    with ledger.transaction():
        decisions.mark_logged(ledger)
        runs.add(ledger, runs.RunRow(run.id, run.command, run.now, ended, *facts))


def _journal(run: Run, ended: str, measured: okrs.Okrs, succeeded: bool) -> Json:
    counters, given = run.counters, "sha256:" + hashlib.sha256(encode((run.command, run.days)).encode()).hexdigest()
    payload: Json = {**counted(run), "promotions": [], "rejections": [], **run.events}
    for decision in run.decisions:
        payload |= _manual_payload(decision)
    read = counters["journals_ingested"] + counters["intake_consumed"]
    failed = counters["journals_failed"] + counters["intake_failed"]
    return {
        "run_identity": {
            "comparison_group_id": f"cg_{digest(run.id)}",
            "run_id": run.id,
            "role": "champion",
            "skill_name": SKILL,
            "skill_version": run.config.skill_version,
            "timestamp_start": run.now,
            "timestamp_end": ended,
            "normalized_input_hash": given,
            "journal_spec_version": "1.3",
            "journal_type": "action",
        },
        "runtime": {"node": platform.node(), "model": None, "provider": None},
        "input": {"normalized_input_hash": given, "input_schema_version": "1.0", "command": run.command},
        "decision": {
            "decision_type": run.command.removeprefix("elephas.").replace(".", "_"),
            "payload": payload,
            "confidence": 1.0,
            "reasoning_summary": summary(run),
        },
        "action": {
            "side_effect_intent": "chronicle_write",
            "side_effect_executed": bool(counters["graphs_published"]),
            "external_reference": str(run.root.chronicle),
        },
        "metrics": {
            "latency_ms": round(clock.days_between(run.now, ended) * 86_400_000),
            "retry_count": 0,
            "validation_failures": failed + counters["items_skipped"],
            "records_written": sum(counters[name] for name in _WRITTEN) + len(run.decisions),
            "records_skipped": counters["items_skipped"],
            "records_failed": failed,
        },
        "okr_evaluation": {
            "success_rate": round(read / (read + failed), 4) if succeeded and failed else float(succeeded),
            **measured._asdict(),
        },
    }


def _manual_payload(decision: Decision) -> Json:
    if isinstance(decision, Merge):
        keep, other, reason = decision.target, decision.other, decision.reason or decision.description
        return {"merged_entity_a": keep, "merged_entity_b": other, "surviving_entity": keep, "reason": reason}
    by = {"promote": {"promoted_by": "manual"}, "reject": {"rejected_by": "manual"}}.get(decision.kind, {})
    return {"candidate_id": decision.target, "reason": decision.reason, "decided_by": decision.actor, **by}


def _manual(decision: Decision) -> Json:
    signals = decision.signals if isinstance(decision, Ruling) else []
    return {
        "decision_id": decision.id,
        "timestamp": decision.at,
        "decision_type": decision.kind,
        "description": ": ".join(filter(None, (decision.description, decision.reason))),
        "evidence_refs": [decision.target, *decision.subjects, *decision.others, *signals],
        "outcome": f"refused: {decision.refusal}" if decision.refusal else "applied",
        "decided_by": decision.actor,
    }


def _automatic(run: Run) -> Iterator[Json]:
    for kind, (listed, field) in _AUTOMATIC.items():
        if found := [it for it in run.events.get(listed, ()) if it.get("by", "auto") == "auto"]:
            description = f"{listed.capitalize()} in run {run.id}: {len(found)}. `elephas why` gives each reason."
            yield {"decision_type": kind, "description": description, "evidence_refs": [it[field] for it in found]}
    if created := run.counters["signals_created"]:
        yield {"decision_type": "ingestion", "description": f"New signals: {created}.", "evidence_refs": [run.id]}
