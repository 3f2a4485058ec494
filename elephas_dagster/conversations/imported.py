"""Brings the ledger's events into step with the imported chats."""

from collections.abc import Callable, Iterable
from itertools import islice

from msgspec.json import decode
from msgspec.structs import replace

from elephas_dagster.conversations import queries
from elephas_dagster.erasure import removal
from elephas_dagster.model.conversation import Event
from elephas_dagster.model.imported import Said
from elephas_dagster.store import events, imports, spare_copies
from elephas_dagster.store.context import Run
from elephas_dagster.store.imports import ChangedPart

POSITION = "imported_events"
PARTS_AT_ONCE = 5000


def take_in(run: Run, store: Callable[[Run, Iterable[Event]], int]) -> int:
    """Add the messages that now stand, delete those that no longer do, and return how many were added."""
    ledger, added, gone, has_losses = run.ledger, 0, list[str](), False
    with imports.opened(run.root) as opened:
        if not opened or imports.position(opened) == ledger.get(POSITION):
            return 0
        changed = imports.changed_parts(opened, "event", ledger.get(POSITION))
        with ledger.transaction():
            while some := list(islice(changed, PARTS_AT_ONCE)):
                added += store(run, [_event(run, part) for part in some if part.stands])
                has_losses |= not all(part.stands for part in some)
                gone += [part.id for part in some if not part.stands and events.exists(ledger, part.id)]
            if gone:
                _forget(run, set(gone))
        # Before the position moves, so that a crash cannot leave a deleted message in the spare copy.
        if has_losses:
            spare_copies.rewrite(run.root, ledger)
        spare_copies.update(run.root, ledger)
        ledger.set(POSITION, imports.position(opened))
    return added


def _event(run: Run, part: ChangedPart) -> Event:
    event = decode(part.body or "", type=Said).event
    time = event.occurred_at or part.file_time(run.now)
    return replace(event, occurred_at=time, meta={**(event.meta or {}), "file": part.path})


def _forget(run: Run, gone: set[str]) -> None:
    ledger = run.ledger
    removal.remove(ledger, [known.signal for known in queries.knowledge(ledger) if known.event in gone], ())
    events.forget(ledger, gone, ())
    events.start_over(ledger)
    ledger.mark_everything()
    ledger.touch()
    run.counters["events_taken_back"] += len(gone)
