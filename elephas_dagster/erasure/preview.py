"""Shows what an erasure would remove, and what it cannot."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from elephas_dagster.common.paths import Root
from elephas_dagster.erasure import copies as mentions
from elephas_dagster.erasure import own_files, plan, removal, scrub
from elephas_dagster.erasure.scrub import TextChange
from elephas_dagster.erasure.spelling import squeezed
from elephas_dagster.erasure.tombstones import Tombstone, Tombstones
from elephas_dagster.graph import export
from elephas_dagster.ingest import scan
from elephas_dagster.lookup import search as lookup
from elephas_dagster.lookup import views
from elephas_dagster.lookup.views import NodeView
from elephas_dagster.store import clusters, fact_queries
from elephas_dagster.store.context import Run
from elephas_dagster.store.reader import Reader


@dataclass(frozen=True)
class Erasure:
    """What goes, and what Elephas cannot or will not remove."""

    node: NodeView
    signals: int
    facts: int
    namesakes: list[NodeView]  # other records with one of its names or identifiers, which they keep
    also_going: list[NodeView]  # known only through its signals
    redacted: list[NodeView]  # records that have its name in their own, or in their details
    texts: list[TextChange]
    other_files: list[str]
    exports: list[str]  # folders
    backups: list[str]
    done: bool = False


def preview(reader: Reader, name: str) -> tuple[Erasure, Tombstone]:
    """Find all that erasing an entity would change, and make the tombstone that would do it."""
    root, ledger = reader.root, reader.ledger
    run = Run(root, reader.config, ledger, "elephas.erase", now=reader.now)
    cluster = lookup.find(reader, name)
    target, stone, edits = plan.draw_up(run, cluster)
    namesakes = target.namesakes.union(clusters.of_candidates(ledger, edits.sieve.namesakes).values())
    going = target.going.union(clusters.of_candidates(ledger, edits.sieve.erased).values())
    redacted = set(clusters.of_candidates(ledger, edits.records).values())

    keys = {squeezed(form.text) for form in target.forms}
    sought = mentions.Search(
        Tombstones([stone], removal.bearers(ledger)), keys, target.ids.intersection(target.members)
    )
    unmask = removal.unmasker(root.path, removal.load(root, ledger))
    sources = [root.path / unmask(it) for it in removal.files_of(ledger, target.evidence) if it.startswith("journals/")]
    copies = {Path(unmask(path)) for path in own_files.registered(root)}
    copies.update(root.path.glob("exports/*"), root.path.glob("backups/*"))
    found = Erasure(
        node=views.node_view(reader, cluster),
        signals=len(target.evidence),
        facts=fact_queries.count(ledger, fact_queries.FactFilter([cluster.id])),
        namesakes=views.node_views(reader, sorted(namesakes - going - {cluster.id})),
        also_going=views.node_views(reader, sorted(going - {cluster.id})),
        redacted=views.node_views(reader, sorted(redacted - going)),
        texts=scrub.texts(run, edits),
        other_files=sorted(map(str, {*filter(Path.exists, sources), *filter(sought.finds, _others_files(root))})),
        exports=sorted(str(path) for path in copies if path.is_dir() and any(map(sought.finds, export.files_in(path)))),
        backups=sorted(str(path) for path in copies if path.is_file() and sought.finds(path)),
    )
    return found, stone


def _others_files(root: Root) -> Iterator[Path]:
    for folder in scan.journal_folders(root, lambda *_: False):
        yield from (root.path / folder.path / name for name, _, _ in folder.files)
    yield root.config
    yield from (path for path in root.home.parent.glob("*/*") if path.parent != root.home and path.is_file())
