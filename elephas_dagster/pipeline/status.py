"""The health and history of the memory."""

from collections import Counter
from dataclasses import dataclass

from elephas_dagster.decisions import queue
from elephas_dagster.graph import publisher
from elephas_dagster.ingest import scan
from elephas_dagster.lookup.views import Page, RunView, run_view
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import okrs
from elephas_dagster.store import clusters, files, listings, runs, signals
from elephas_dagster.store.reader import Reader


@dataclass(frozen=True)
class Unreadable:
    path: str
    skill: str | None
    cause: str


@dataclass(frozen=True)
class Skipped:
    """Items that could not become signals. `example` is a file that has one."""

    skill: str
    reason: str
    items: int
    last_day: str
    example: str


@dataclass(frozen=True)
class Okr:
    name: str
    value: float | None
    target: float
    met: bool | None


@dataclass(frozen=True)
class Status:
    root: str
    tables: dict[str, int]
    graph_is_current: bool
    pending_signals: int
    pending_candidates: int
    pending_facts: int
    conflicts: int
    open_reviews: int
    inferences: int
    intake_depth: int
    queued_decisions: int
    unreadable_files: Page[Unreadable]
    unreadable_by_skill: dict[str, int]
    skipped: list[Skipped]
    last_passes: dict[str, str | None]
    okrs: list[Okr]


def status(reader: Reader, limit: int = 50) -> Status:
    """Report counts, queues and troubles. `limit` bounds the list of unreadable files."""
    ledger = reader.ledger
    waiting, unreadable = listings.count_waiting(ledger), files.unreadable(ledger)
    measured = okrs.measured(ledger, reader.now)._asdict()
    passes = ("ingest", *[depth.name.lower() for depth in Depth])
    return Status(
        str(reader.root.path),
        {table: count for table, count in publisher.published_counts(ledger).items() if table != "Lasting"},
        publisher.is_current(reader.root, ledger),
        signals.count_after(ledger, ledger.get("linked", 0)),
        waiting["nodes"],
        waiting["facts"],
        waiting["conflicts"],
        clusters.count_open_reviews(ledger, None),
        ledger.count("inferences"),
        len(scan.intake_folder(reader.root).files),
        len(queue.waiting(reader.root)),
        Page([Unreadable(*file) for file in unreadable[:limit]], len(unreadable)),
        dict(Counter(file.skill or "folders" for file in unreadable)),
        [Skipped(*found) for found in files.skipped(ledger)],
        {name: ledger.get(f"last_{name}") for name in passes},
        [Okr(name, it, getattr(okrs.TARGETS, name), okrs.is_met(name, it)) for name, it in measured.items()],
    )


def journal(reader: Reader, limit: int = 20, offset: int = 0, *, consolidations: bool = False) -> Page[RunView]:
    """List the runs that changed something, the newest first. With `consolidations`, only those that judged."""
    found = [run_view(run) for run in runs.recent(reader.ledger, limit, offset, consolidations=consolidations)]
    return Page(found, runs.count(reader.ledger, consolidations=consolidations))
