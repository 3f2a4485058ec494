"""The passes. Each fails at once if another writer holds the lock, and returns once the graph is published."""

from datetime import date

from elephas_dagster.common.paths import Root
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline.access import Report, perform, report
from elephas_dagster.store.context import Progress

_CONSOLIDATE = """intake signals events memories knowledge candidates identity_clusters facts profile inferences
    chronicle embeddings fact_embeddings""".split()
STAGES = ("journals", *_CONSOLIDATE)


def run(root: Root, progress: Progress | None = None) -> Report:
    """Ingest journals and intake, then consolidate at once what is sure."""
    return perform(root, "elephas.run", STAGES, progress=progress)


def ingest(root: Root, progress: Progress | None = None) -> Report:
    """Turn journals and intake into signals and candidates. Nothing is promoted."""
    stages = [stage for stage in STAGES if stage not in ("facts", "inferences")]
    return perform(root, "elephas.ingest.journals", stages, progress=progress)


def consolidate(root: Root, depth: Depth = Depth.IMMEDIATE, progress: Progress | None = None) -> Report:
    """Drain intake, and promote what the depth allows."""
    return perform(root, f"elephas.consolidate.{depth.name.lower()}", _CONSOLIDATE, depth=depth, progress=progress)


def backfill(
    root: Root, first: date | None = None, last: date | None = None, progress: Progress | None = None
) -> Report:
    """Like `run`, for the journals of a range of days, both ends included."""
    first, last = first or date.min, last or date.max
    if last < first:
        raise ElephasError(f"The range ends on {last}, before it starts on {first}.")
    return perform(root, "elephas.backfill", STAGES, days=(first.isoformat(), last.isoformat()), progress=progress)


def rebuild(root: Root, progress: Progress | None = None) -> Report:
    """Derive everything again from the signals and decisions. Ids and record times stay."""
    return perform(root, "elephas.rebuild", _CONSOLIDATE, rederive=True, progress=progress)


def init(root: Root) -> Report:
    """Create what is missing, check the ledger and the graph, and mend what can be mended."""
    from elephas_dagster.maintenance import repair
    from elephas_dagster.pipeline import runner

    made = root.create()
    with runner.writing(root, "elephas.init") as started:
        started.notices += [f"Created {folder}." for folder in made]
        runner.complete(started, [repair.repair, *runner.CONSOLIDATE])
    return report(started)
