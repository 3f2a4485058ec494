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
from elephas_dagster.common.text import digest, fold
from elephas_dagster.conversations import memories as layers
from elephas_dagster.conversations import queries as stored
from elephas_dagster.erasure import own_files, removal
from elephas_dagster.erasure.erasure_filter import Sieve, sift_event
from elephas_dagster.erasure.tombstones import ERASED, Tombstones
from elephas_dagster.ingest.journals.spellings import OWNER_NAMES
from elephas_dagster.model.conversation import Event, Knowledge
from elephas_dagster.model.ontology import CONVERSATION_SKILL, LOW, OBJECT, OWNER_RECORD, SUBJECT, Depth, Record, Signal
from elephas_dagster.store import decisions, files, signals, spare_copies, usage
from elephas_dagster.store import events as captured
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.ledger import encode

BATCH = 1000


def events(run: Run) -> Change:
    """A file goes only once its event is committed, and has its spare copy."""
    ledger, paths, added = run.ledger, captured.waiting(run.root), 0
    for start in range(0, len(paths), BATCH):
        stones = removal.load(run.root, ledger)
        read = {path: event for path in paths[start : start + BATCH] if (event := _read(run, path))}
        with ledger.transaction():
            added += store(run, filter(None, [sifted(run, event, stones) for event in read.values()]))
        spare_copies.update(run.root, ledger)
        for path in read:
            path.unlink()
        run.progress("events", start + len(read), len(paths))
    run.counters["events_captured"] += added
    return Change(added)


def store(run: Run, found: Iterable[Event]) -> int:
    """Add events to the ledger, and return how many were new."""
    zone = run.config.zone
    return captured.add(run.ledger, [(layers.conversation_of(it, zone), layers.terms_of(it), it) for it in found])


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
    """An event cannot have happened after it was captured, nor have been captured before Elephas was made."""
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


def sifted(run: Run, event: Event, stones: Tombstones) -> Event | None:
    """None if its author was erased, and else with any mention of the erased taken out."""
    return sift_event(stones, event, _author(run, event)[0], run.config.identity.phone_region) if stones else event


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
    """Read what authors say of themselves. It becomes a signal only if its anima is one that feeds Chronicle."""
    ledger, newest, added = run.ledger, captured.newest(run.ledger), 0
    _follow_sharing(run)
    for after in range(ledger.get("learned", 0), newest, BATCH):
        last, records = min(after + BATCH, newest), dict[str, str]()
        found = [it for event in captured.between(ledger, after, last) for it in _learned(run, event, records)]
        if stones := removal.load(run.root, ledger):
            sieve = Sieve(stones, run.config.identity.phone_region, records)
            found = [(known, signal) for known, signal in found if sieve.sift(signal) == signal]
        shared = [signal for known, signal in found if run.config.shares(known.anima_id)]
        named = {end: records[end] for it in shared for end in (it.subject, it.object) if end}
        with ledger.transaction():
            added += signals.add(ledger, [(None, *signal) for signal in shared], named)
            stored.add_knowledge(ledger, [known for known, _ in found])
            ledger.set("learned", last)
            if found:
                ledger.set("profiled", None)
    run.counters["signals_created"] += added
    return Change(added)


def _follow_sharing(run: Run) -> None:
    """When the list of shared animas changes, take out what the others gave, and read the events again."""
    ledger = run.ledger
    with ledger.transaction():
        if not ledger.changed("shared_animas", encode(sorted(run.config.shared_animas))):
            return
        private = {it.signal for it in stored.knowledge(ledger) if not run.config.shares(it.anima_id)}
        if gone := {it.id for it, _ in signals.sourced(ledger, private)} - decisions.decided(ledger, private):
            removal.remove(ledger, gone, ())
            ledger.mark_everything()
            run.notices.append(
                f"Took {len(gone)} statements out of Chronicle, since their animas are not in `shared_animas`. "
                "Those animas still recall them, and listing one brings its statements back."
            )
        ledger.set("learned", 0)


def _author(run: Run, event: Event) -> tuple[str, str]:
    """As a candidate's id and record. One with no name is the owner."""
    name = " ".join((event.author or "").split())
    is_owner = fold(name) in ("", *OWNER_NAMES, fold(run.config.owner.name))
    return (OWNER_RECORD if is_owner else Record("Person", name, guessed=True)).stored()


def is_owners(run: Run, event: Event) -> bool:
    return _author(run, event) == OWNER_RECORD.stored()


def _learned(run: Run, event: Event, records: dict[str, str]) -> Iterator[tuple[Knowledge, Signal]]:
    """A signal is published, so it tells the relationship and the time, and nothing else of its event."""
    registry, zone, at = run.config.registry, run.config.zone, event.occurred_at
    for said in layers.own_statements(event.content, registry) if event.is_from_user else ():
        if not said.object or ERASED in said.object:
            continue
        author = "" if is_owners(run, event) else event.author or ""
        ends = _author(run, event), Record(registry[said.predicate].object or "", said.object, guessed=True).stored()
        records.update(ends)
        payload = encode({"source": author or "owner", "type": said.predicate, "target": said.object})
        key = f"sig_{digest(event.id + payload)}"
        seen = CONVERSATION_SKILL, None, "intake", "Observation", at, clock.local_day(at, zone), LOW, "user", 1
        link = ends[0][0], SUBJECT | OBJECT, said.predicate, ends[1][0]
        known = Knowledge(key, event.id, event.anima_id, author, said.predicate, said.object, at)
        yield known, Signal(key, "relationship", *seen, payload, *link)


def profile(run: Run) -> Change:
    ledger = run.ledger
    if not stored.knows_anything(ledger):
        return Change()
    with ledger.transaction():
        if not ledger.changed("profiled", ledger.get("revision", 0)) and not run.everything:
            return Change()
        found = layers.profile(stored.knowledge(ledger), stored.fallen(ledger, run.now), run.config.registry)
        return Change(stored.put_profiles(ledger, found))
