"""Applies the tombstones to all that we store. It runs until it has finished once, so a crash only delays it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import msgspec

from elephas_dagster.common.paths import Root
from elephas_dagster.erasure import dagster_events, own_files, removal, survivors
from elephas_dagster.erasure.documents import differences, redact_log
from elephas_dagster.erasure.erasure_filter import Sieve, sift_event
from elephas_dagster.erasure.tombstones import Tombstones
from elephas_dagster.model.conversation import Event, author_record
from elephas_dagster.model.ontology import OWNER, Signal
from elephas_dagster.store import events, signals
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.ledger import Ledger

# The other tables repeat what these hold.
_SHOWN = {"claims": "claim", "decisions": "decision", "files": "path", "folders": "path"}


@dataclass(frozen=True)
class TextChange:
    where: str  # such as "claim fact_…" or "event evt_…"
    before: str
    after: str | None  # None if it goes whole


@dataclass(frozen=True)
class Edits:
    """All that the tombstones would change. A preview shows it, and `scrub` carries it out."""

    sieve: Sieve
    gone: list[str]  # signals
    unnamed: set[str]  # records that no signal will name
    signals: list[tuple[Signal, Signal]]
    records: dict[str, tuple[str, str]]
    events: list[tuple[Event, Event | None]]
    cells: list[removal.Cell]
    files: dict[Path, own_files.Lines]


def is_unfinished(root: Root, ledger: Ledger) -> bool:
    return bool(_due(root) != ledger.get("erasures", 0))


def _due(root: Root) -> int:
    """Count the scrubs called for. A tombstone of the first format gets a second, as its first left file names."""
    return sum(2 if stone.phrases else 1 for stone in removal.tombstones(root))


def survey(run: Run, stones: Tombstones) -> Edits:
    """Find what must change, and change nothing."""
    records = signals.records(run.ledger, None)
    sieve = Sieve(stones, run.config.identity.phone_region, records)
    gone, redacted, named = [], [], set[str | None]()
    for signal in removal.every_signal(run.ledger):
        if (kept := sieve.sift(signal)) is None:
            gone.append(signal.id)
            continue
        named.update((signal.subject, signal.object))
        if kept != signal:
            redacted.append((signal, kept))
    return Edits(
        sieve=sieve,
        gone=gone,
        unnamed={key for key in records if key not in named},
        signals=redacted,
        records={
            key: (records[key], body) for key, body in sieve.records.items() if body != records[key] and key in named
        },
        events=list(_changed_events(run, stones)),
        cells=list(removal.changed_cells(run.ledger, stones)),
        files=own_files.edits(run.root, stones),
    )


def _changed_events(run: Run, stones: Tombstones) -> Iterator[tuple[Event, Event | None]]:
    """List the events that change. What the erased said goes, and what others said is redacted."""
    # There will be an owner again, whose words stay.
    owner_until = stones.erased_at(OWNER)
    for event in events.between(run.ledger, 0, events.newest(run.ledger)):
        is_owners = event.is_from_user and author_record(event.author, run.config.owner.name).owner
        if is_owners and event.occurred_at <= owner_until:
            yield event, None
        elif (kept := sift_event(stones, event, run.config)) != event:
            yield event, kept


def texts(run: Run, edits: Edits) -> list[TextChange]:
    """List each text that the edits change, once for each place where it stands."""
    found = [
        TextChange(where, before, after)
        for where, old, new in _places(run, edits)
        for before, after in differences(old, new)
        if not edits.sieve.stones.covers(before)
    ]
    return list(dict.fromkeys(found))


def _places(run: Run, edits: Edits) -> Iterator[tuple[str, object, object]]:
    claims = removal.claim_texts(run.ledger, edits.gone)
    decisions = removal.decisions_only_about(run.ledger, {*edits.gone, *edits.unnamed})
    yield from ((f"claim {key}", text, None) for key, text in claims.items())
    for table, key, _, before, after in edits.cells:
        if table in _SHOWN and key not in claims and key not in decisions:
            yield f"{_SHOWN[table]} {key}" if table in ("claims", "decisions") else _SHOWN[table], before, after
    yield from ((f"decision {key}", text, None) for key, text in decisions.items())
    for event, kept in edits.events:
        yield f"event {event.id}", msgspec.to_builtins(event) if kept else event.content, msgspec.to_builtins(kept)
    yield from ((f"record {key}", *bodies) for key, bodies in edits.records.items())
    yield from ((f"signal {old.id}", list(old), list(new)) for old, new in edits.signals)
    for path, lines in edits.files.items():
        where = f"file {path.relative_to(run.root.path)}"
        if path.parent == run.root.processed:
            yield where, path.name, None
        elif run.root.intake in path.parents:
            yield from ((where, before.strip(), after.strip()) for before, after in lines)
        else:
            # Our logs also lose the remarks beside a name, which mean nothing when shown without it.
            changes = [change for before, after in lines for change in differences(before.strip(), after.strip())]
            yield from ((where, old, new) for old, new in changes if edits.sieve.stones.redact(old) != old)


def scrub(run: Run) -> Change:
    """Take the erased out of the ledger and our files. The stages must then derive everything anew, and `finish`."""
    root, ledger, stones = run.root, run.ledger, removal.load(run.root, run.ledger)
    run.config = removal.with_masked_animas(run.config, stones.mask)
    with ledger.transaction():
        survivors.enter(root, ledger)
        edits = survey(run, stones)
        sources = removal.files_of(ledger, [*edits.gone, *[signal.id for signal, _ in edits.signals]])
        deleted = own_files.consumed(root, [*edits.files, *[root.path / path for path in sources]])
        bereft = removal.signals_in(ledger, deleted)
        records = [(key, body) for key, (_, body) in edits.records.items()]
        removal.rewrite(ledger, [kept for _, kept in edits.signals], records, edits.cells)
        removal.remove(ledger, edits.gone, edits.sieve.erased)
        _rewrite_events(ledger, edits)
        survivors.refresh(root, ledger, bereft)
        own_files.apply(root, stones, edits.files, deleted)
        ledger.mark_everything()
        ledger.touch()
    dagster_events.drop_previews(root.dagster, stones.redact)
    run.counters.update(signals_erased=len(edits.gone), signals_redacted=len(edits.signals))
    # What this run has noted so far goes into its journal.
    run.events.update({name: redact_log(stones, found) for name, found in run.events.items()})
    return Change(len(edits.gone) + len(edits.signals))


def _rewrite_events(ledger: Ledger, edits: Edits) -> None:
    """Redact and drop events. The stages then make memories and vectors anew."""
    redacted = [kept for _, kept in edits.events if kept]
    for event in redacted:
        events.rewrite(ledger, events.terms_of(event), event)
    changed = [event.id for event in redacted] + [str(cell.key) for cell in edits.cells if cell.table == "claims"]
    events.forget(ledger, [event.id for event, kept in edits.events if not kept], changed)
    events.start_over(ledger)


def finish(run: Run) -> Change:
    run.ledger.compact()
    run.ledger.set("erasures", _due(run.root))
    return Change()
