"""Takes back from the spare copies whatever the ledger lacks, after it was lost, emptied or restored."""

from elephas_dagster.conversations import stage
from elephas_dagster.model.conversation import Event
from elephas_dagster.pipeline import action_journal
from elephas_dagster.store import claims, decisions, signals, spare_copies
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.spare_copies import KeptDecision

MOST_NAMED = 20


def ensure_in_step(run: Run) -> bool:
    """Bring the ledger and the spare copies into step, and return whether the ledger gained anything."""
    root, ledger, damaged = run.root, run.ledger, list[str]()
    if spare_copies.is_in_step(root, ledger):
        spare_copies.update(root, ledger)
        return False
    with ledger.transaction():
        events = stage.store(run, spare_copies.read(spare_copies.events_file(root), Event, damaged))
        kept = {
            it.decision.id: it for it in spare_copies.read(spare_copies.decisions_file(root), KeptDecision, damaged)
        }
        decided, worded = _take_decisions(run, list(kept.values()))
        if gained := bool(events or decided or worded):
            ledger.set("erasures", 0)
    if gained:
        counts = f"events: {events}, claims: {worded}, decisions: {decided}"
        action_journal.tell(run, "recovery", f"Took back from {root.spare} what the ledger lacked ({counts}).")
        name_losses(run, damaged)
    spare_copies.rewrite(root, ledger)
    return gained


def renew(run: Run) -> Change:
    """Write the spare copies anew, without what an erasure has taken out of the ledger."""
    spare_copies.rewrite(run.root, run.ledger)
    return Change()


def name_losses(run: Run, lost: list[str]) -> None:
    if lost:
        more = f"; and {len(lost) - MOST_NAMED} more" if len(lost) > MOST_NAMED else ""
        action_journal.tell(run, "loss", f"Only a backup can bring these back: {'; '.join(lost[:MOST_NAMED])}{more}.")


def _take_decisions(run: Run, kept: list[KeptDecision]) -> tuple[int, int]:
    """Returns how many decisions and how many claims were missing."""
    ledger = run.ledger
    unworded = [it.claim for it in kept if it.claim and not claims.wording(ledger, it.claim.id)]
    for wording in unworded:
        claims.add(ledger, wording)
    if missing := [it for it in kept if not decisions.by_id(ledger, it.decision.id)]:
        for it in missing:
            decisions.add(ledger, it.decision)
            signals.add(ledger, [(None, *it.signal)] if it.signal else [], it.records)
        # The copies are ahead of the ledger, so they also know which of its decisions were revoked since.
        for decision in [it.decision for it in kept]:
            decisions.revoke(ledger, [decision.id], decision.revoked_by)
            if decision.kind == "assert" and decision.revoked_by:
                signals.discount(ledger, decision.subjects)
        decisions.mark_logged(ledger)
        ledger.mark_everything()
    return len(missing), len(unworded)
