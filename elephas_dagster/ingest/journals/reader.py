"""Reads one input file."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from datetime import UTC, date, datetime, tzinfo
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from elephas_dagster.common import clock, json_logs, lenient_json
from elephas_dagster.common.lenient_json import UnreadableError
from elephas_dagster.common.paths import SKILL
from elephas_dagster.ingest.journals.envelope import Doubt, Envelope
from elephas_dagster.ingest.journals.fields import skill_name
from elephas_dagster.ingest.journals.finder import Finder
from elephas_dagster.ingest.journals.signal_maker import SignalMaker
from elephas_dagster.ingest.scan import IMPORTABLE
from elephas_dagster.model.ontology import Json, Signal
from elephas_dagster.model.predicates import Predicate
from elephas_dagster.store.files import Fault

MAX_BYTES = 32 << 20
MAX_LOG_BYTES = 256 << 20
_DAY = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d(?!\d)", re.ASCII)


class Source(NamedTuple):
    path: str  # from the root
    source_type: str  # journal or intake
    size: int
    modified_ns: int
    moved_to: str | None = None
    read_before: bool = False
    first_day: str | None = None  # the day that its path gave before it was moved

    @property
    def day(self) -> str | None:
        """Find the day in the path, or in the one that the file was moved from."""
        return self.first_day or day_in(self.path)

    @property
    def is_log(self) -> bool:
        return self.path.lower().endswith(".jsonl")

    @property
    def skill(self) -> str:
        """Find the skill in the path."""
        parts = self.path.split("/")
        named = self.source_type == "journal" and len(parts) > 2 and not _DAY.fullmatch(parts[1])
        return skill_name(parts[1] if named else "")

    def run_of(self, run_id: str | None, seen_at: str, day: str) -> str | None:
        """Tell the runs apart that may have written this file. None where nothing does so surely."""
        if run_id:
            # A skill may give all its runs one id, and write each over the last.
            return run_id if self.day else f"{run_id} {day}"
        is_shared = self.is_log or _DAY.fullmatch(PurePosixPath(self.path).stem)
        return None if is_shared else seen_at


class Reading(NamedTuple):
    skill: str
    signals: list[Signal]
    records: dict[str, str]
    skipped: dict[str, int]
    error: str | None = None  # why the file, or a line of a log, is unreadable
    runs: Collection[str] = ()  # those that it tells of, each as `Source.run_of` gives it
    leans_on_path: bool = False  # whether the same file in another place would give its signals other ids
    fault: Fault | None = None  # the kind of error, if time may mend it


def day_in(path: str) -> str | None:
    found = _DAY.search(path)
    return found[0] if found and _is_day(found[0]) else None


def read_file(root: str, source: Source, zone: tzinfo, registry: Mapping[str, Predicate]) -> Reading:
    if source.path.lower().endswith(IMPORTABLE):
        return Reading(source.skill, [], {}, {}, "not a journal. Move it elsewhere, and give it to `elephas import`")
    limit = MAX_LOG_BYTES if source.is_log else MAX_BYTES
    if source.size > limit:
        return Reading(source.skill, [], {}, {}, f"larger than the limit of {limit >> 20} MB")
    try:
        with open(f"{root}/{source.moved_to or source.path}", "rb", buffering=0) as file:
            data = file.read()
    except FileNotFoundError:
        return Reading(source.skill, [], {}, {})
    except OSError as error:
        return Reading(source.skill, [], {}, {}, f"cannot be opened: {error.strerror}", fault=Fault.CLOSED)
    return read(data, source, zone, registry)


def not_after(reading: Reading, source: Source, zone: tzinfo, now: str) -> Reading:
    """Give a signal from the future the time of its file, so that it cannot outrank all that comes later."""
    for place, signal in enumerate(reading.signals):
        if clock.is_ahead(signal.seen_at, now):
            written = min(clock.of_file(source.modified_ns), now)
            # A past tense ends a fact when it is seen.
            until = written if signal.valid_until == signal.seen_at else signal.valid_until
            reading.signals[place] = signal._replace(
                seen_at=written, day=clock.local_day(written, zone), valid_until=until
            )
            reading.skipped[Doubt.FUTURE_TIME] = reading.skipped.get(Doubt.FUTURE_TIME, 0) + 1
    return reading


def read(data: bytes, source: Source, zone: tzinfo, registry: Mapping[str, Predicate]) -> Reading:
    maker = SignalMaker(zone, registry, source.source_type, source.path)
    finder, outer, is_intake = Finder(zone, maker.skipped), _envelope(source, zone), source.source_type == "intake"
    errors: list[UnreadableError] = []
    first: Json = {}
    silent: list[Envelope] = []  # of the documents that observe nothing
    try:
        for document in _flattened(json_logs.entries(data, errors) if source.is_log else lenient_json.documents(data)):
            if type(document) is not dict:
                maker.skipped["a value in place of a journal"] += 1
                continue
            first = first or document
            found = finder.document(document, outer, is_signal=is_intake)
            if not found:
                silent.append(outer.within(document, zone))
            # Our own Action Journals are not input, wherever they lie.
            maker.add(found if is_intake else [seen for seen in found if seen.envelope.skill != SKILL])
    except UnreadableError as cause:
        errors.insert(0, cause)
    signals = list(maker.signals.values())
    if is_intake and not signals and not errors:
        errors.append(UnreadableError(next(iter(maker.skipped), "no signal in the file")))
    error = f"{errors[0]} (and {len(errors) - 1:,} more)" if len(errors) > 1 else str(errors[0]) if errors else None
    fault = Fault.CUT_SHORT if errors and errors[0].is_cut_short else None
    skill = signals[0].skill if signals else outer.within(first, zone).skill
    told: list[Signal | Envelope] = [*signals, *silent] if source.read_before else []
    runs = {run for it in told if (run := source.run_of(it.run_id, it.seen_at, it.day))}
    return Reading(skill, signals, maker.records, dict(maker.skipped), error, runs, maker.leans_on_path, fault)


def _flattened(values: Iterable[Any]) -> Iterator[Any]:
    waiting = [iter(values)]
    while waiting:
        if len(waiting) > lenient_json.MAX_DEPTH:
            raise UnreadableError(lenient_json.TOO_DEEP)
        for value in map(lenient_json.embedded, waiting[-1]):
            if type(value) is list:
                if len(value) > lenient_json.MAX_ITEMS:
                    raise UnreadableError(lenient_json.TOO_MANY)
                waiting.append(iter(value))
                break
            yield value
        else:
            waiting.pop()


def _envelope(source: Source, zone: tzinfo) -> Envelope:
    folder, _, name = source.path.rpartition("/")
    skill, counts = source.skill, name.lower() != "challenger.json"
    if dated := _dated(source.first_day or folder, zone) or _dated(name, zone):
        return Envelope(skill, *dated, counts)
    written = clock.stamp(datetime.fromtimestamp(source.modified_ns // 10**9, UTC))
    return Envelope(skill, written, clock.local_day(written, zone), counts)


@lru_cache(256)
def _dated(path: str, zone: tzinfo) -> tuple[str, str] | None:
    """Find the start of the day in a path, and the day."""
    return (midnight, day) if (day := day_in(path)) and (midnight := clock.parse(day, zone)) else None


@lru_cache(4096)
def _is_day(day: str) -> bool:
    try:
        return bool(date.fromisoformat(day))
    except ValueError:
        return False
