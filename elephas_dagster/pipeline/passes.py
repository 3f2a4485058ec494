"""The passes. Each fails at once if another writer holds the lock, and returns once the graph is published."""

from collections.abc import Sequence
from datetime import date

from elephas_dagster.common.paths import Root
from elephas_dagster.errors import ElephasError
from elephas_dagster.graph.stage import chronicle
from elephas_dagster.maintenance import repair
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline import registry, runner
from elephas_dagster.pipeline.report import Report, report
from elephas_dagster.store.context import Progress
from elephas_dagster.store.files import Days


def perform(
    root: Root,
    command: str,
    steps: Sequence[registry.Step],
    *,
    depth: Depth = Depth.IMMEDIATE,
    days: Days = None,
    rederive: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Take the lock, run some stages, and report."""
    with runner.writing(root, command) as started:
        started.depth, started.days, started.rederive = depth, days, rederive
        started.progress = progress or started.progress
        runner.complete(started, steps)
    return report(started)


def run(root: Root, progress: Progress | None = None) -> Report:
    """Ingest journals and intake, then consolidate at once what is sure."""
    return perform(root, "elephas.run", registry.EVERYTHING, progress=progress)


def run_at(root: Root, depth: Depth) -> Report:
    """Ingest journals and intake, then promote what the depth allows."""
    return perform(root, consolidation(depth), registry.EVERYTHING, depth=depth)


def ingest(root: Root, progress: Progress | None = None) -> Report:
    """Turn journals and intake into signals and candidates. Nothing is promoted."""
    return perform(root, "elephas.ingest.journals", registry.INGEST, progress=progress)


def consolidate(root: Root, depth: Depth = Depth.IMMEDIATE, progress: Progress | None = None) -> Report:
    """Drain intake, and promote what the depth allows."""
    return perform(root, consolidation(depth), registry.CONSOLIDATE, depth=depth, progress=progress)


def consolidation(depth: Depth) -> str:
    """Name the command under which a consolidation is recorded."""
    return f"elephas.consolidate.{depth.name.lower()}"


def backfill(
    root: Root, first: date | None = None, last: date | None = None, progress: Progress | None = None
) -> Report:
    """Like `run`, for the journals of a range of days, both ends included."""
    first, last = first or date.min, last or date.max
    if last < first:
        raise ElephasError(f"The range ends on {last}, before it starts on {first}.")
    days = first.isoformat(), last.isoformat()
    return perform(root, "elephas.backfill", registry.EVERYTHING, days=days, progress=progress)


def rebuild(root: Root, progress: Progress | None = None) -> Report:
    """Derive everything again from the signals and decisions. Ids and record times stay."""
    return perform(root, "elephas.rebuild", registry.CONSOLIDATE, rederive=True, progress=progress)


def publish(root: Root) -> Report:
    """Publish the ledger as it stands."""
    return perform(root, "elephas.init", [chronicle])


def init(root: Root) -> Report:
    """Create what is missing, check the ledger and the graph, and mend what can be mended."""
    made = root.create()
    with runner.writing(root, "elephas.init") as started:
        started.notices += [f"Created {folder}." for folder in made]
        runner.complete(started, [repair.repair, *registry.CONSOLIDATE])
    return report(started)
