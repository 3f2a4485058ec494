"""Enters decisions in the ledger, and marks what they change for the stages."""

from collections.abc import Sequence

from msgspec.structs import replace

from elephas_dagster.decisions.rulings import AUTHORITY, Rulings
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.decisions import (
    Assertion,
    Decision,
    Distinct,
    Ending,
    Flag,
    Invalidation,
    Merge,
    Promotion,
    Rejection,
    Split,
    Undo,
    Unmerge,
)
from elephas_dagster.store import claims, clusters, decisions, signals
from elephas_dagster.store.context import Run
from elephas_dagster.store.ledger import Ledger


def enter(run: Run, decision: Decision) -> None:
    ledger = run.ledger
    with ledger.transaction():
        if decisions.by_id(ledger, decision.id):
            return
        outdated = overridden(ledger, decision)
        decisions.add(ledger, unloaded(decision))
        run.counters["signals_created"] += add_statement(ledger, decision)
        decisions.revoke(ledger, [old.id for old in outdated], decision.id)
        # Undoing a decision brings back those that it had overridden.
        restored = decisions.revoked_by(ledger, decision.target) if isinstance(decision, Undo) else []
        decisions.revoke(ledger, [old.id for old in restored], None)
        for each in outdated if isinstance(decision, Undo) else [decision]:
            _mark(ledger, each, undone=each is not decision)
        ledger.set("clock", max(decision.at, ledger.get("clock", "")))
    run.decisions.append(decision)


def unloaded(decision: Decision) -> Decision:
    """Return a decision as the ledger keeps it, without what goes to other tables."""
    return replace(decision, statement=None) if isinstance(decision, Assertion) else decision


def add_statement(ledger: Ledger, decision: Decision) -> int:
    """Store the signal and the claim that an assertion carries, and return how many signals were new."""
    if not isinstance(decision, Assertion) or not (statement := decision.statement):
        return 0
    if statement.claim:
        claims.add(ledger, statement.claim)
    return signals.add(ledger, [(None, *statement.signal)], statement.records)


def overridden(ledger: Ledger, decision: Decision) -> list[Decision]:
    """List the standing decisions that this one contradicts. An agent may not contradict a person."""
    if isinstance(decision, Undo):
        found = [old for old in [decisions.by_id(ledger, decision.target)] if old]
        if any(isinstance(old, Undo) for old in found):
            raise ElephasError("An undo cannot be undone. Make the decision again.")
        if any(old.revoked_by for old in found):
            raise ElephasError(f"{decision.target} no longer stands, so there is nothing to undo.")
    elif isinstance(decision, Flag):
        found = []
    elif isinstance(decision, Merge):
        ours, theirs = clusters.companions(ledger, decision.subjects), clusters.companions(ledger, decision.others)
        splits = [*decisions.standing(ledger, Unmerge, Distinct), *decisions.undone_merges(ledger)]
        found = [old for old in splits if _spans(old, ours, theirs)]
        rejections = Rulings(decisions.standing(ledger, Promotion, Rejection)).rejections()
        _check_authority(decision, [old for old in rejections if not (ours | theirs).isdisjoint(old.subjects)])
    elif isinstance(decision, Split):
        leaving = set(decision.subjects)
        staying = clusters.companions(ledger, decision.others) - leaving
        found = [old for old in decisions.standing(ledger, Merge) if _spans(old, leaving, staying)]
    else:
        subjects = clusters.companions(
            ledger, decision.subjects + (decision.ends if isinstance(decision, Ending) else [])
        )
        rivals = (Rejection,) if isinstance(decision, Promotion) else (Promotion, Assertion, Invalidation)
        found = [old for old in decisions.standing(ledger, *rivals) if not subjects.isdisjoint(old.subjects)]
    _check_authority(decision, found)
    # Decisions on facts and candidates stay, since each may name more than this one does. The latest counts.
    return found if isinstance(decision, Undo | Merge | Split) else []


def _check_authority(decision: Decision, contradicted: list[Decision]) -> None:
    for old in contradicted:
        if AUTHORITY[old.actor] > AUTHORITY[decision.actor]:
            raise ElephasError(f"A person decided otherwise ({old.description}), and an agent cannot override that.")


def _spans(decision: Decision, a: set[str], b: set[str]) -> bool:
    return any(not x.isdisjoint(decision.subjects) and not y.isdisjoint(decision.others) for x, y in ((a, b), (b, a)))


def _mark(ledger: Ledger, decision: Decision, undone: bool) -> None:
    if not decision.others:
        ledger.mark("nodes", clusters.of_candidates(ledger, decision.subjects).values())
        ended = decision.ends + decision.outranks if isinstance(decision, Ending) else []
        named = [signal for signal, _ in signals.sourced(ledger, decision.subjects + ended)]
        ledger.mark("links", {signal.subject for signal in named})
        if undone and isinstance(decision, Assertion):
            signals.discount(ledger, decision.subjects)
            ledger.mark("candidates", {end for it in named for end in (it.subject, it.object) if end})
        return
    # Members are regrouped as the decision says, not matched afresh, so that undoing it restores what was.
    cluster_of = clusters.of_candidates(ledger, clusters.companions(ledger, decision.subjects + decision.others))
    sides: Sequence[Sequence[str]] | None = None
    if undone:
        sides = decision.sides if isinstance(decision, Merge) else ()
    elif isinstance(decision, Split) and len(set(cluster_of.values())) == 1:
        sides = decision.subjects, decision.others
    groups = (
        cluster_of if sides is None else {key: side[0] + "'s" for side in sides for key in side if key in cluster_of}
    )
    ledger.mark("regroup", [f"{key} {group}" for key, group in groups.items()])
    ledger.mark("release", cluster_of.keys() - groups.keys())
