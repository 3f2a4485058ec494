"""The stages of conversations: `events`, `memories`, `knowledge` and `profile`.

None gives a preview or notes any text on the run, since those are shown to whoever looks.
"""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter
from pathlib import Path

import msgspec
from msgspec.structs import replace

from elephas_dagster.common import clock
from elephas_dagster.common.paths import free_name
from elephas_dagster.conversations import imported, statements
from elephas_dagster.conversations import memories as layers
from elephas_dagster.conversations import queries as stored
from elephas_dagster.erasure import own_files, removal
from elephas_dagster.erasure.erasure_filter import sift_event
from elephas_dagster.model.conversation import Event
from elephas_dagster.model.ontology import (
    CONVERSATION_SKILL,
    Depth,
)
from elephas_dagster.store import events as captured
from elephas_dagster.store import files, imports, spare_copies, usage
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.reader import Reader

BATCH = 1000


def events(run: Run) -> Change:
    """Take in captured and imported events. A file goes only once its event is committed and has its spare copy."""
    ledger, paths, added = run.ledger, captured.waiting(run.root), 0
    for start in range(0, len(paths), BATCH):
        stones = removal.load(run.root, ledger)
        read = {path: event for path in paths[start : start + BATCH] if (event := _read(run, path))}
        with ledger.transaction():
            added += store(run, filter(None, [sift_event(stones, event, run.config) for event in read.values()]))
        spare_copies.update(run.root, ledger)
        for path in read:
            path.unlink()
        run.progress("events", start + len(read), len(paths))
    added += imported.take_in(run, store)
    run.counters["events_captured"] += added
    return Change(added)


def store(run: Run, found: Iterable[Event]) -> int:
    """Add events to the ledger, and return how many were new."""
    zone = run.config.zone
    return captured.add(run.ledger, [(layers.conversation_of(it, zone), captured.terms_of(it), it) for it in found])


def _read(run: Run, path: Path) -> Event | None:
    try:
        event = msgspec.json.decode(path.read_bytes(), type=Event)
        if time := clock.parse(event.occurred_at, run.config.zone):
            return replace(event, occurred_at=_believable(run, path, time))
        raise ValueError("occurred_at is not a time")
    except (OSError, ValueError, RecursionError) as error:
        aside = path.rename(free_name(run.root.errors, f"{path.name[:200]}.error"))
        own_files.redact_in_place(removal.load(run.root, run.ledger), aside)
        run.notices.append(f"{aside} is not an event: {error}.")
        run.counters["intake_failed"] += 1
        return None


def _believable(run: Run, path: Path, time: str) -> str:
    """Correct an event's time if that is after its capture, or before Elephas was made."""
    written, now = clock.of_file(path.stat().st_mtime_ns), max(run.now, clock.now())
    is_reset = max(time, written) < clock.EARLIEST <= now
    if not is_reset and not clock.is_ahead(time, min(written, now)):
        return time
    believed = now if is_reset else min(written, now)
    reason = "a time that no sound clock gave (the event is kept, as of when it was captured)"
    day = clock.local_day(believed, run.config.zone)
    files.note_trouble(run.ledger, str(path.relative_to(run.root.path)), day, CONVERSATION_SKILL, reason)
    run.counters["times_corrected"] += 1
    return believed


def memories(run: Run) -> Change:
    ledger, newest = run.ledger, captured.newest(run.ledger)
    after = 0 if run.rederive else ledger.get("summarised", 0)
    deep = run.depth == Depth.DEEP or (run.rederive and ledger.get("last_deep"))
    if not newest or (newest == after and not deep):
        return Change()
    with ledger.transaction():
        touched = captured.conversations_after(ledger, after)
        changed = [found for key in touched if (found := layers.memory(key, captured.of_conversation(ledger, key)))]
        stored.put_memories(ledger, changed)
        ledger.set("summarised", newest)
        old = {it.id: it for it in stored.every_memory(ledger)} if deep else {}
        uses = {key: use for (key, other), use in usage.uses(run.root, old, run.now).items() if not other}
        for _, own in groupby(old.values(), attrgetter("anima_id")):
            moved = [it for it in layers.consolidated(own, uses, run.now) if it != old[it.id]]
            stored.put_memories(ledger, moved)
            run.counters.update(f"memories_{it.state}" for it in moved)
            changed += moved
    return Change(len({it.id for it in changed}))


def knowledge(run: Run) -> Change:
    """Read what authors say of themselves. The `signals` stage takes in those of it that feed Chronicle."""
    ledger, newest, added = run.ledger, captured.newest(run.ledger), 0
    for after in range(ledger.get("learned", 0), newest, BATCH):
        last = min(after + BATCH, newest)
        found = [known for event in captured.between(ledger, after, last) for known in statements.made_in(run, event)]
        if stones := removal.load(run.root, ledger):
            found = statements.without_erased(run, found, stones)
        with ledger.transaction():
            stored.add_knowledge(ledger, found)
            ledger.set("learned", last)
            if found:
                ledger.set("profiled", None)
        added += len(found)
    return Change(added)


def profile(run: Run) -> Change:
    ledger = run.ledger
    if not stored.knows_anything(ledger):
        return Change()
    with ledger.transaction():
        if not ledger.changed("profiled", ledger.get("revision", 0)) and not run.everything:
            return Change()
        found = layers.profile(stored.knowledge(ledger), stored.fallen(ledger, run.now), run.config.registry)
        return Change(stored.put_profiles(ledger, found))


def events_due(reader: Reader) -> Iterator[str]:
    if captured.waiting(reader.root):
        yield "new events"
    if imports.has_news(reader.root, reader.ledger.get(imported.POSITION)):
        yield "imports changed"


def memories_due(reader: Reader) -> Iterator[str]:
    if reader.ledger.get("summarised", 0) != captured.newest(reader.ledger):
        yield "events wait for their memories"


def fading_memories(reader: Reader) -> Iterator[str]:
    if last := reader.ledger.get("last_deep"):
        span = [clock.shifted(time, -layers.ARCHIVE_DAYS) for time in (last, reader.now)]
        if stored.any_memory_fading(reader.ledger, *span):
            yield "memories are old enough to archive"


def knowledge_due(reader: Reader) -> Iterator[str]:
    if reader.ledger.get("learned", 0) != captured.newest(reader.ledger):
        yield "events wait to be read for statements"
