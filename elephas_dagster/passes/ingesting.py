"""The `signals` stage: it reads the files that wait, and only then marks or moves them."""

import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from elephas_dagster import lenient
from elephas_dagster.erasure.documents import redact_value
from elephas_dagster.erasure.sieve import Sieve
from elephas_dagster.erasure.tombstones import Tombstones
from elephas_dagster.layout import free_name
from elephas_dagster.ontology import Predicate, Signal
from elephas_dagster.passes import file_erasure
from elephas_dagster.passes.run import PREVIEW, Change, Run
from elephas_dagster.reading.files import CLOSED, Source, read_file
from elephas_dagster.reading.spellings import READER_VERSION
from elephas_dagster.store import erasure, former, inputs
from elephas_dagster.store import signals as stored
from elephas_dagster.store.inputs import File, Outcome
from elephas_dagster.store.ledger import encode
from elephas_dagster.workers import in_parallel

FILES_A_BATCH = 1000
FILES_A_ROUND = 200_000
# An intake file that is cut short may still be being written, so it is not set aside at once.
PATIENCE_NS = 3600 * 10**9


class Harvest(NamedTuple):
    signals: list[tuple[Any, ...]]  # each after its file's number
    records: dict[str, str]
    results: list[tuple[str, dict[str, int], str | None]]  # the skill, what was skipped, and any error


def signals(run: Run) -> Change:
    ledger, days = run.ledger, Counter[str]()
    moves: dict[Path, File] = {}
    stones, adopted, withheld = erasure.load(run.root, ledger), former.any_exist(ledger), set[int]()
    with ledger.transaction():
        if ledger.changed("reader", READER_VERSION):
            inputs.read_again(ledger)
        inputs.read_again(ledger, CLOSED)
        inputs.left_in_intake(ledger, str(run.root.intake.relative_to(run.root.path)), time.time_ns() - PATIENCE_NS)
        before, total, done = stored.newest(ledger), inputs.count_waiting(ledger), 0
        for files, harvest in _harvests(run, stones):
            withheld |= _sift(run, harvest, stones) if stones else set()
            known = former.known(ledger, [row[1] for row in harvest.signals]) if adopted else ()
            rows = [row for row in harvest.signals if row[1] not in known] if known else harvest.signals
            run.counters["signals_created"] += stored.add(ledger, rows, harvest.records)
            inputs.put_outcomes(ledger, _outcomes(run, files, harvest, moves))
            days.update(dict.fromkeys({file.day for file in files if file.source_type == "journal"}, 0))
            run.progress("signals", done := done + len(files), total)
        days.update(inputs.signals_by_day(ledger, before))
    file_erasure.move_intake(run, stones, moves, withheld)
    preview = [
        {"id": signal.id, "skill": signal.skill, "kind": signal.kind, "payload": signal.payload[:120]}
        for signal, _ in stored.first_after(ledger, before, PREVIEW)
    ]
    return Change(stored.count_after(ledger, before), preview, days)


def _harvests(run: Run, stones: Tombstones) -> Iterator[tuple[list[File], Harvest]]:
    read, after = partial(_read, str(run.root.path), run.config.zone, run.config.registry), 0
    while files := inputs.waiting(run.ledger, run.days, after, FILES_A_ROUND):
        batches = [files[start : start + FILES_A_BATCH] for start in range(0, len(files), FILES_A_BATCH)]
        yield from zip(batches, in_parallel(read, file_erasure.on_disk(run.root, stones, batches)), strict=True)
        after = files[-1].n


def _read(root: str, zone: tzinfo, registry: Mapping[str, Predicate], files: list[File]) -> Harvest:
    harvest = Harvest([], {}, [])
    for file in files:
        source = Source(f"{file.folder}/{file.name}", file.source_type, file.size, file.modified_ns, file.moved_to)
        reading = read_file(root, source, zone, registry)
        harvest.signals.extend([(file.n, *signal) for signal in reading.signals])
        harvest.records.update(reading.records)
        harvest.results.append((reading.skill, reading.skipped, reading.error))
    return harvest


def _sift(run: Run, harvest: Harvest, stones: Tombstones) -> set[int]:
    """Take what was erased out of a harvest, and return the files that had any of it."""
    sieve = Sieve(stones, run.config.identity.phone_region, harvest.records)
    sifted = [(n, signal, sieve.sift(signal)) for n, *fields in harvest.signals for signal in [Signal(*fields)]]
    harvest.signals[:] = [(n, *kept) for n, _, kept in sifted if kept]
    named = {end for _, _, kept in sifted if kept for end in (kept.subject, kept.object) if end}
    harvest.records.clear()
    harvest.records.update({key: sieve.records[key] for key in named})
    harvest.results[:] = [
        (stones.mask(skill), redact_value(stones, skipped), error and stones.redact(error))
        for skill, skipped, error in harvest.results
    ]
    return {n for n, signal, kept in sifted if kept != signal}


def _outcomes(run: Run, files: list[File], harvest: Harvest, moves: dict[Path, File]) -> list[Outcome]:
    outcomes, counters = [], run.counters
    cycle_ns = run.config.consolidation.immediate_interval_minutes * 60 * 10**9
    now_ns, installed_ns = (
        datetime.fromisoformat(at).timestamp() * 1e9 for at in (run.now, run.ledger.get("created_at"))
    )
    for file, (skill, skipped, error) in zip(files, harvest.results, strict=True):
        moved_to = file.moved_to
        if file.source_type == "intake" and not moved_to and (place := _destination(run, file, error, moves)):
            moves[place] = file
            moved_to = str(place.relative_to(run.root.path))
        outcomes.append(Outcome(run.now, skill, encode(skipped) if skipped else None, error, moved_to, file.n))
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
            counters["items_skipped"] += sum(count for reason, count in skipped.items() if "is kept" not in reason)
    return outcomes


def _destination(run: Run, file: File, error: str | None, taken: Mapping[Path, File]) -> Path | None:
    """Where an intake file goes, unless its writer may not be done with it."""
    try:
        status = os.stat(run.root.intake / file.name)
    except OSError:
        return None
    if (status.st_size, status.st_mtime_ns) != (file.size, file.modified_ns) or (error or "").startswith(CLOSED):
        return None
    if not error:
        return free_name(run.root.processed, file.name, taken)
    if lenient.CUT_SHORT in error and time.time_ns() - file.modified_ns < PATIENCE_NS:
        return None
    return free_name(run.root.errors, f"{file.name[:200]}.error", taken)
