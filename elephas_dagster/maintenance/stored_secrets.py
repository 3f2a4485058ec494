"""Masks the secrets that format 1 stored in events and claims, and drops what was made from them."""

from contextlib import suppress

import msgspec
from msgspec.structs import replace

from elephas_dagster import secrets
from elephas_dagster.common.paths import Root, write_whole
from elephas_dagster.conversations import queries
from elephas_dagster.conversations.capture import masked_event
from elephas_dagster.decisions import queue
from elephas_dagster.erasure import removal
from elephas_dagster.model.conversation import Event
from elephas_dagster.model.decisions import Assertion
from elephas_dagster.store import events
from elephas_dagster.store.ledger import Ledger


def mask(root: Root, ledger: Ledger) -> int:
    """Mask the events and claims that are stored or waiting, and return how many held a secret."""
    changed = [*_mask_events(ledger), *_mask_claims(ledger)]
    if changed:
        ledger.delete("embeddings", "id", changed)
        events.start_over(ledger)
    return len(changed) + _mask_waiting_events(root) + _mask_queued_claims(root)


def _mask_events(ledger: Ledger) -> list[str]:
    stored = events.between(ledger, 0, events.newest(ledger))
    changed = {event.id: masked for event in stored if (masked := masked_event(event)) != event}
    for event in changed.values():
        events.rewrite(ledger, events.terms_of(event), event)
    if changed:
        _drop_statements(ledger, changed)
        ledger.delete("memories", "id", None)
    return list(changed)


def _drop_statements(ledger: Ledger, masked: dict[str, Event]) -> None:
    """Remove the statements whose words were masked in their events."""
    gone = [
        known.signal
        for known in queries.knowledge(ledger)
        if known.event in masked and known.object not in masked[known.event].content
    ]
    for table in ("knowledge", "profile"):
        ledger.delete(table, "signal", gone)
    if gone:
        removal.remove(ledger, gone, ())


def _mask_claims(ledger: Ledger) -> list[str]:
    stored = ledger.execute("SELECT id, text FROM claims")
    changed = {key: masked for key, text in stored if (masked := secrets.masked(text)) != text}
    ledger.many("UPDATE claims SET text = ?2 WHERE id = ?1", changed.items())
    return list(changed)


def _mask_waiting_events(root: Root) -> int:
    count = 0
    for path in events.waiting(root):
        # The `events` stage reports a file that is no event.
        with suppress(ValueError, RecursionError):
            event = msgspec.json.decode(path.read_bytes(), type=Event)
            if (masked := masked_event(event)) != event:
                write_whole(path, msgspec.json.encode(masked))
                count += 1
    return count


def _mask_queued_claims(root: Root) -> int:
    count = 0
    for path in queue.files(root):
        decision = queue.read(path)
        if isinstance(decision, Assertion) and decision.statement and (claim := decision.statement.claim):
            if (masked := secrets.masked(claim.text)) != claim.text:
                decision.statement.claim = replace(claim, text=masked)
                write_whole(path, msgspec.json.encode(decision))
                count += 1
    return count
