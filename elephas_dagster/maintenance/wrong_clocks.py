"""Notices that the machine's clock was wrong, or is, so that no time which it gave outranks what comes later."""

from elephas_dagster.common import clock
from elephas_dagster.decisions import log
from elephas_dagster.maintenance import timestamps
from elephas_dagster.store import spare_copies
from elephas_dagster.store.context import Run


def ensure_sound(run: Run) -> bool:
    """Put right the times that a wrong clock gave, and return whether there were any."""
    ledger, zone, now = run.ledger, run.config.zone, max(run.now, clock.now())
    if clock.is_ahead(run.now, clock.now()):
        shown, latest = (clock.local_minute(time, zone) for time in (clock.now(), run.now))
        run.notices.append(f"The clock shows {shown}, but the ledger was written at {latest}. That time is used.")
    if was_ahead := timestamps.was_ahead(ledger, now):
        latest = clock.local_minute(ledger.get("clock"), zone)
        with ledger.transaction():
            timestamps.set_back(ledger, run.now, zone)
        spare_copies.rewrite(run.root, ledger)
        log.tell(run, "clock", f"The clock once showed {latest}. The times that it gave are set back.")
    with ledger.transaction():
        if was_behind := timestamps.undo_set_back(ledger, run.now, zone):
            log.tell(run, "clock", "The clock was behind for a while. Journals have their own times again.")
    ledger.set("clock", max(run.now, ledger.get("clock", "")))
    return was_ahead or was_behind
