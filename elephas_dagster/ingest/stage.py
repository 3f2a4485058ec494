"""The `signals` stage: it reads the files that wait, and only then marks or moves them. It also takes in knowledge."""

import os
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from elephas_dagster.common.paths import Root, free_name
from elephas_dagster.common.workers import in_parallel
from elephas_dagster.conversations import statements
from elephas_dagster.erasure import own_files, removal
from elephas_dagster.erasure.documents import redact_value
from elephas_dagster.erasure.erasure_filter import Sieve
from elephas_dagster.erasure.tombstones import Tombstones
from elephas_dagster.ingest import revisions, scan
from elephas_dagster.ingest.imports import take_in
from elephas_dagster.ingest.journals.envelope import Doubt
from elephas_dagster.ingest.journals.reader import Source, not_after, read_file
from elephas_dagster.ingest.journals.spellings import READER_VERSION
from elephas_dagster.model.ontology import Signal
from elephas_dagster.model.predicates import Predicate
from elephas_dagster.store import decisions, imports, legacy_ids
from elephas_dagster.store import files as inputs
from elephas_dagster.store import signals as stored
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.files import Fault, File, Outcome
from elephas_dagster.store.ledger import Ledger, encode
from elephas_dagster.store.reader import Reader

FILES_A_BATCH = 1000
FILES_A_ROUND = 200_000
# An intake file that is cut short may still be being written, so it is not set aside at once.
PATIENCE_NS = 3600 * 10**9


class Result(NamedTuple):
    """How the reading of one file went."""

    skill: str
    skipped: dict[str, int]
    items_skipped: int  # without those that were kept in spite of a doubt
    times_corrected: int
    error: str | None
    fault: Fault | None
    runs: Collection[str]
    leans_on_path: bool


class Harvest(NamedTuple):
    signals: list[tuple[Any, ...]]  # each after its file's number
    records: dict[str, str]
    results: list[Result]


def signals(run: Run) -> Change:
    ledger, days = run.ledger, Counter[str]()
    moves: dict[Path, File] = {}
    stones, withheld = removal.load(run.root, ledger), set[int]()
    with ledger.transaction():
        if ledger.changed("reader", READER_VERSION):
            inputs.read_again(ledger)
        inputs.retry(ledger, Fault.CLOSED)
        inputs.left_in_intake(ledger, str(run.root.intake.relative_to(run.root.path)), time.time_ns() - PATIENCE_NS)
        before, total, done = stored.newest(ledger), inputs.count_waiting(ledger), 0
        for files, harvest in _harvests(run, stones):
            withheld |= _sift(run, harvest, stones) if stones else set()
            _store(run, files, harvest, before)
            inputs.put_outcomes(ledger, _outcomes(run, files, harvest, moves))
            days.update(dict.fromkeys({file.day for file in files if file.source_type == "journal"}, 0))
            run.progress("signals", done := done + len(files), total)
        statements.take_in(run)
        take_in.take_in(run)
        days.update(inputs.signals_by_day(ledger, before))
        run.counters["signals_created"] += (added := stored.count_after(ledger, before))
    own_files.move_intake(run, stones, moves, withheld)
    return Change(added, days=days)


def _harvests(run: Run, stones: Tombstones) -> Iterator[tuple[list[File], Harvest]]:
    read, after = partial(_read, str(run.root.path), run.config.zone, run.config.registry, run.now), 0
    while files := inputs.waiting(run.ledger, run.days, after, FILES_A_ROUND):
        batches = [files[start : start + FILES_A_BATCH] for start in range(0, len(files), FILES_A_BATCH)]
        yield from zip(batches, in_parallel(read, own_files.on_disk(run.root, stones, batches)), strict=True)
        after = files[-1].n


def _read(root: str, zone: tzinfo, registry: Mapping[str, Predicate], now: str, files: list[File]) -> Harvest:
    harvest = Harvest([], {}, [])
    for file in files:
        source = _source(file)
        reading = not_after(read_file(root, source, zone, registry), source, zone, now)
        harvest.signals.extend([(file.n, *signal) for signal in reading.signals])
        harvest.records.update(reading.records)
        harvest.results.append(
            Result(
                skill=reading.skill,
                skipped=reading.skipped,
                items_skipped=sum(count for reason, count in reading.skipped.items() if not isinstance(reason, Doubt)),
                times_corrected=reading.skipped.get(Doubt.FUTURE_TIME, 0),
                error=reading.error,
                fault=reading.fault,
                runs=reading.runs,
                leans_on_path=reading.leans_on_path,
            )
        )
    return harvest


def _source(file: File) -> Source:
    path = f"{file.folder}/{file.name}"
    return Source(
        path, file.source_type, file.size, file.modified_ns, file.moved_to, bool(file.read_before), file.first_day
    )


def _store(run: Run, files: list[File], harvest: Harvest, before: int) -> None:
    """Add the signals that are new, and then see to the journals that were moved or corrected."""
    ledger, rows = run.ledger, harvest.signals
    aliases = revisions.known_as(ledger, [row[1] for row in rows]) if legacy_ids.any_exist(ledger) else {}
    added = stored.add(ledger, [row for row in rows if row[1] not in aliases] if aliases else rows, harvest.records)
    said, are_all_new = defaultdict(set), added == len(rows)
    for row in rows:
        said[row[0]].add(aliases.get(row[1], row[1]))
    for file, result in zip(files, harvest.results, strict=True):
        if file.source_type != "journal":
            continue
        if not are_all_new:
            revisions.follow_moves(ledger, file, said[file.n])
        if file.read_before and not result.error:
            _withdraw(run, file, said[file.n], result.runs)
        if result.leans_on_path:
            revisions.drop_repeats(ledger, file, before, run.now)


def _withdraw(run: Run, file: File, said: set[str], runs: Collection[str]) -> None:
    """Stop counting what a run no longer says. A later run that writes over the file takes nothing back."""
    ledger, source, old = run.ledger, _source(file), revisions.of_file(run.ledger, file.n)
    revisions.set_withdrawn(ledger, [it.id for it in old if it.withdrawn_at and it.id in said], None)
    unsaid = {
        it.id for it in old if it.counts and it.id not in said and source.run_of(it.run_id, it.seen_at, it.day) in runs
    }
    if unsaid:
        # A decision rests on the signals that it names, and outranks every pass.
        unsaid -= decisions.decided(ledger, unsaid)
        revisions.set_withdrawn(ledger, unsaid, run.now)
        run.counters["signals_withdrawn"] += len(unsaid)


def _sift(run: Run, harvest: Harvest, stones: Tombstones) -> set[int]:
    """Take what was erased out of a harvest, and return the files that had any of it."""
    sieve = Sieve(stones, run.config.identity.phone_region, harvest.records)
    sifted = [(n, signal, sieve.sift(signal)) for n, *fields in harvest.signals for signal in [Signal(*fields)]]
    harvest.signals[:] = [(n, *kept) for n, _, kept in sifted if kept]
    named = {end for _, _, kept in sifted if kept for end in (kept.subject, kept.object) if end}
    harvest.records.clear()
    harvest.records.update({key: sieve.records[key] for key in named})
    harvest.results[:] = [
        it._replace(
            skill=stones.mask(it.skill),
            skipped=redact_value(stones, it.skipped),
            error=it.error and stones.redact(it.error),
        )
        for it in harvest.results
    ]
    return {n for n, signal, kept in sifted if kept != signal}


def _outcomes(run: Run, files: list[File], harvest: Harvest, moves: dict[Path, File]) -> list[Outcome]:
    outcomes, counters = [], run.counters
    cycle_ns = run.config.consolidation.immediate_interval_minutes * 60 * 10**9
    now_ns, installed_ns = (
        datetime.fromisoformat(at).timestamp() * 1e9 for at in (run.now, run.ledger.get("created_at"))
    )
    for file, result in zip(files, harvest.results, strict=True):
        moved_to, error = file.moved_to, result.error
        if file.source_type == "intake" and not moved_to and (place := _destination(run, file, result, moves)):
            moves[place] = file
            moved_to = str(place.relative_to(run.root.path))
        skipped = encode(result.skipped) if result.skipped else None
        outcomes.append(Outcome(run.now, result.skill, skipped, error, result.fault, moved_to, file.n))
        if error:
            # The same failure again is no news.
            counters["journals_failed" if file.source_type == "journal" else "intake_failed"] += error != file.error
        elif file.source_type == "journal":
            counters["journals_ingested"] += 1
            counters["journals_late"] += (
                now_ns - max(file.modified_ns, installed_ns) > cycle_ns and not file.read_before
            )
        else:
            counters["intake_consumed"] += 1
        if skipped:
            counters["times_corrected"] += 0 if file.read_before else result.times_corrected
            counters["items_skipped"] += result.items_skipped
    return outcomes


def _destination(run: Run, file: File, result: Result, taken: Mapping[Path, File]) -> Path | None:
    """Choose where an intake file goes, unless its writer may not be done with it."""
    try:
        status = os.stat(run.root.intake / file.name)
    except OSError:
        return None
    if (status.st_size, status.st_mtime_ns) != (file.size, file.modified_ns) or result.fault is Fault.CLOSED:
        return None
    if not result.error:
        return free_name(run.root.processed, file.name, taken)
    if result.fault is Fault.CUT_SHORT and time.time_ns() - file.modified_ns < PATIENCE_NS:
        return None
    return free_name(run.root.errors, f"{file.name[:200]}.error", taken)


def signals_due(reader: Reader) -> Iterator[str]:
    ledger = reader.ledger
    if inputs.count_waiting(ledger):
        yield "files wait to be read"
    if ledger.get("stated", 0) != ledger.get("learned", 0):
        yield "statements wait to become signals"
    if imports.has_news(reader.root, ledger.get(take_in.POSITION)):
        yield "imports changed"
    if ledger.get("reader") != READER_VERSION:
        yield "the reader changed"
    if _worth_another_try(reader.root, ledger):
        yield "an unreadable file is worth another try"


def _worth_another_try(root: Root, ledger: Ledger) -> bool:
    """Tell whether a file can be opened by now, or the writer of one in intake has had time enough."""
    closed = [root.path / path for path in inputs.paths_with(ledger, Fault.CLOSED)]
    before = time.time_ns() - PATIENCE_NS
    abandoned = [root.intake / name for name, _, changed in scan.intake_folder(root).files if changed < before]
    return any(os.access(path, os.R_OK) for path in closed + abandoned)
