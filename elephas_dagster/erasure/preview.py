"""Erasure: the one exception to the rule that signals never change."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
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
from elephas_dagster.pipeline import action_journal, runner
from elephas_dagster.pipeline.access import Reader, reading
from elephas_dagster.store import clusters, listings
from elephas_dagster.store.context import Run

_COMMAND = "elephas.erase"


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


def erase(root: Root, target: str, *, confirm: bool = False) -> Erasure:
    """Remove one entity from all that Elephas stores. Without `confirm`, only say what would go."""
    if not confirm:
        with reading(root) as reader:
            return _plan(Run(root, reader.config, reader.ledger, _COMMAND), target)[0]
    with runner.writing(root, _COMMAND) as run:
        runner.perform(run, runner.DERIVE)
        found, stone = _plan(run, target)
        removal.add_tombstone(root, stone)
        runner.complete(run, runner.ERASE)
        action_journal.note(run, "erasure", f"Erased one entity, with {found.signals} signals, at a person's request.")
    return replace(found, done=True)


def _plan(run: Run, name: str) -> tuple[Erasure, Tombstone]:
    root, ledger, reader = run.root, run.ledger, Reader(run.root, run.config, run.ledger, run.now)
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
        facts=listings.facts(ledger, listings.FactFilter([cluster.id]), 0)[1],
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
