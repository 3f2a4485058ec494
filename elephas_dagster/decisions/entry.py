"""Enters decisions in the ledger, and marks what they change for the stages."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import convert
from msgspec.structs import replace

from elephas_dagster.common import clock
from elephas_dagster.common.paths import free_name
from elephas_dagster.decisions import queue
from elephas_dagster.decisions.rulings import AUTHORITY, Rulings
from elephas_dagster.errors import ElephasError
from elephas_dagster.facts.stage import facts
from elephas_dagster.identity.candidates import candidates
from elephas_dagster.identity.stage import identity_clusters
from elephas_dagster.model.conversation import CLAIM, Wording
from elephas_dagster.model.ontology import SKILL, Signal
from elephas_dagster.model.rows import Decision
from elephas_dagster.store import claims, clusters, decisions, files, signals, spare_copies
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import Ledger

# What an assertion carries until it is entered.
_CARRIED = ("signal", "records", CLAIM, "replaced")
_SPLITS = ("unmerge", "distinct")


def enter(run: Run, decision: Decision) -> None:
    ledger = run.ledger
    with ledger.transaction():
        if decisions.by_id(ledger, decision.id):
            return
        outdated = overridden(ledger, decision)
        decisions.add(ledger, _unloaded(decision))
        if CLAIM in decision.details:
            claims.add(ledger, convert(decision.details[CLAIM], Wording))
        if "signal" in decision.details:
            added = signals.add(ledger, [(None, *Signal(*decision.details["signal"]))], decision.details["records"])
            run.counters["signals_created"] += added
        decisions.revoke(ledger, [old.id for old in outdated], decision.id)
        # Undoing a decision brings back those that it had overridden.
        restored = decisions.revoked_by(ledger, decision.target) if decision.kind == "undo" else []
        decisions.revoke(ledger, [old.id for old in restored], None)
        for each in outdated if decision.kind == "undo" else [decision]:
            _mark(ledger, each, undone=each is not decision)
        ledger.set("clock", max(decision.at, ledger.get("clock", "")))
    run.decisions.append(decision)


def _unloaded(decision: Decision) -> Decision:
    return replace(decision, details={key: it for key, it in decision.details.items() if key not in _CARRIED})


def drain(run: Run) -> int:
    """Apply the decisions that were made while the lock was held, and return how many files that took."""
    paths = queue.files(run.root)
    for path in paths:
        if isinstance(found := queue.read(path), Decision):
            apply(run, found)
            spare_copies.update(run.root, run.ledger)
            path.unlink()
        else:
            _set_aside(run, path, found)
    return len(paths)


def apply(run: Run, decision: Decision) -> None:
    """Enter a queued decision and derive what follows, so that the next one meets that. A refusal is logged."""
    try:
        enter(run, decision)
    except ElephasError as refusal:
        with run.ledger.transaction():
            decisions.add(run.ledger, replace(_unloaded(decision), revoked_by=f"refused: {refusal}"))
        run.notices.append(f"A queued decision was refused ({decision.description}): {refusal}")
    for stage in (candidates, identity_clusters, facts):
        stage(run)


def _set_aside(run: Run, path: Path, cause: str) -> None:
    aside = path.rename(free_name(run.root.errors, f"{path.name[:200]}.error"))
    run.notices.append(f"{path} holds no decision ({cause}), and is now {aside}.")
    day = clock.local_day(run.now, run.config.zone)
    files.note_trouble(run.ledger, str(aside.relative_to(run.root.path)), day, SKILL, "a damaged file in the queue")


def overridden(ledger: Ledger, decision: Decision) -> list[Decision]:
    """The standing decisions that this one contradicts. An agent may not contradict a person."""
    if decision.kind == "undo":
        found = [old for old in [decisions.by_id(ledger, decision.target)] if old]
        if any(old.kind == "undo" for old in found):
            raise ElephasError("An undo cannot be undone. Make the decision again.")
        if any(old.revoked_by for old in found):
            raise ElephasError(f"{decision.target} no longer stands, so there is nothing to undo.")
    elif decision.kind == "flag":
        found = []
    elif decision.kind == "merge":
        ours, theirs = clusters.companions(ledger, decision.subjects), clusters.companions(ledger, decision.others)
        splits = decisions.standing(ledger, *_SPLITS) + decisions.undone_merges(ledger)
        found = [old for old in splits if _spans(old, ours, theirs)]
        rejections = Rulings(decisions.standing(ledger, "promote", "reject")).rejections()
        _check_authority(decision, [old for old in rejections if not (ours | theirs).isdisjoint(old.subjects)])
    elif decision.kind in _SPLITS:
        leaving = set(decision.subjects)
        staying = clusters.companions(ledger, decision.others) - leaving
        found = [old for old in decisions.standing(ledger, "merge") if _spans(old, leaving, staying)]
    else:
        subjects = clusters.companions(ledger, decision.subjects + decision.details.get("ends", []))
        rivals = ("reject",) if decision.kind == "promote" else ("promote", "assert", "invalidate")
        found = [old for old in decisions.standing(ledger, *rivals) if not subjects.isdisjoint(old.subjects)]
    _check_authority(decision, found)
    # Decisions on facts and candidates stay, since each may name more than this one does. The latest counts.
    return found if decision.kind in ("undo", "merge", *_SPLITS) else []


def _check_authority(decision: Decision, contradicted: list[Decision]) -> None:
    for old in contradicted:
        if AUTHORITY[old.actor] > AUTHORITY[decision.actor]:
            raise ElephasError(f"A person decided otherwise ({old.description}), and an agent cannot override that.")


def _spans(decision: Decision, a: set[str], b: set[str]) -> bool:
    return any(not x.isdisjoint(decision.subjects) and not y.isdisjoint(decision.others) for x, y in ((a, b), (b, a)))


def _mark(ledger: Ledger, decision: Decision, undone: bool) -> None:
    if not decision.others:
        ledger.mark("nodes", clusters.of_candidates(ledger, decision.subjects).values())
        ended = decision.details.get("ends", []) + decision.details.get("outranks", [])
        named = [signal for signal, _ in signals.sourced(ledger, decision.subjects + ended)]
        ledger.mark("links", {signal.subject for signal in named})
        if undone and decision.kind == "assert":
            signals.discount(ledger, decision.subjects)
            ledger.mark("candidates", {end for it in named for end in (it.subject, it.object) if end})
        return
    # Members are regrouped as the decision says, not matched afresh, so that undoing it restores what was.
    cluster_of = clusters.of_candidates(ledger, clusters.companions(ledger, decision.subjects + decision.others))
    sides: Sequence[Sequence[str]] | None = None
    if undone:
        sides = decision.details.get("sides", ())
    elif decision.kind in _SPLITS and len(set(cluster_of.values())) == 1:
        sides = decision.subjects, decision.others
    groups = (
        cluster_of if sides is None else {key: side[0] + "'s" for side in sides for key in side if key in cluster_of}
    )
    ledger.mark("regroup", [f"{key} {group}" for key, group in groups.items()])
    ledger.mark("release", cluster_of.keys() - groups.keys())
