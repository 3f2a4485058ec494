"""Takes back from the spare copies whatever the ledger lacks, after it was lost, emptied or restored."""

from msgspec.json import Decoder

from elephas_dagster.conversations import stage
from elephas_dagster.decisions import entry, log
from elephas_dagster.model.conversation import Event
from elephas_dagster.model.decisions import Assertion, Decision, of_any_format
from elephas_dagster.store import claims, decisions, signals, spare_copies
from elephas_dagster.store.context import Change, Run

MOST_NAMED = 20


def ensure_in_step(run: Run) -> bool:
    """Bring the ledger and the spare copies into step, and return whether the ledger gained anything."""
    root, ledger, damaged = run.root, run.ledger, list[str]()
    if spare_copies.is_in_step(root, ledger):
        spare_copies.update(root, ledger)
        return False
    with ledger.transaction():
        events = stage.store(run, spare_copies.read(spare_copies.events_file(root), Decoder(Event).decode, damaged))
        kept = {it.id: it for it in spare_copies.read(spare_copies.decisions_file(root), of_any_format, damaged)}
        decided, worded = _take_decisions(run, list(kept.values()))
        if gained := bool(events or decided or worded):
            ledger.set("erasures", 0)
    if gained:
        counts = f"events: {events}, claims: {worded}, decisions: {decided}"
        log.tell(run, "recovery", f"Took back from {root.spare} what the ledger lacked ({counts}).")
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
        log.tell(run, "loss", f"Only a backup can bring these back: {'; '.join(lost[:MOST_NAMED])}{more}.")


def _take_decisions(run: Run, kept: list[Decision]) -> tuple[int, int]:
    """Enter the decisions and the claims that are missing, and return how many there were of each."""
    ledger = run.ledger
    statements = [it.statement for it in kept if isinstance(it, Assertion) and it.statement]
    unworded = [it.claim for it in statements if it.claim and not claims.wording(ledger, it.claim.id)]
    for wording in unworded:
        claims.add(ledger, wording)
    if missing := [it for it in kept if not decisions.by_id(ledger, it.id)]:
        for decision in missing:
            decisions.add(ledger, entry.unloaded(decision))
            entry.add_statement(ledger, decision)
        # The copies are ahead of the ledger, so they also know which of its decisions were revoked since.
        for decision in kept:
            decisions.revoke(ledger, [decision.id], decision.revoked_by)
            if isinstance(decision, Assertion) and decision.revoked_by:
                signals.discount(ledger, decision.subjects)
        decisions.mark_logged(ledger)
        ledger.mark_everything()
    return len(missing), len(unworded)
