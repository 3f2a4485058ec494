"""The `embeddings` and `fact_embeddings` stages. They run without the write lock, so that nobody waits for them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from elephas_dagster.model.conversation import RECALL
from elephas_dagster.model.ontology import Depth
from elephas_dagster.retrieval import vectors as stored
from elephas_dagster.store import usage
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.reader import Reader

if TYPE_CHECKING:
    from elephas_dagster.retrieval.embedder import Model

BATCH = 256
NAMES_A_PASS = 2000


def embeddings(run: Run) -> Change:
    ledger, done = run.ledger, 0
    with _unless_busy():
        if not stored.any_private_text(ledger) or not _choose_model(run):
            return Change()
        epoch = ledger.get("search_epoch")
        while (found := stored.waiting(ledger, BATCH)) and (model := _model(run)):
            vectors = model.packed([text for _, _, text in found])
            with ledger.transaction():
                # An erasure or a restore may have come in between.
                if ledger.get("search_epoch") != epoch:
                    break
                stored.add(ledger, zip([key for _, key, _ in found], vectors, strict=True))
                ledger.set("embedded", max(found[-1][0], ledger.get("embedded", 0)))
            run.progress("embeddings", done := done + len(found), 0)
    return Change(done)


def fact_embeddings(run: Run) -> Change:
    """Embed the names in facts, once recall is in use. Until then the root never needs the model."""
    ledger = run.ledger
    if run.depth < Depth.DEEP or not (stored.any_private_text(ledger) or usage.uses(run.root, [RECALL], "~")):
        return Change()
    with _unless_busy():
        is_chosen, epoch = _choose_model(run), ledger.get("search_epoch")
        names = stored.names_waiting(ledger, NAMES_A_PASS) if is_chosen else []
        ledger.set("names_left", int(len(names) == NAMES_A_PASS))
        if names and (model := _model(run)):
            vectors = model.packed(names)
            with ledger.transaction():
                if ledger.get("search_epoch") == epoch:
                    stored.add_names(ledger, zip(names, vectors, strict=True))
                    return Change(len(names))
    return Change()


@contextmanager
def _unless_busy() -> Iterator[None]:
    """Leave the rest to a pass that has begun meanwhile, and keeps the ledger busy. It ends with these stages too."""
    try:
        yield
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
            raise


def _choose_model(run: Run) -> bool:
    if (name := run.config.recall.model_name) and name != run.ledger.get("model"):
        with run.ledger.transaction():
            stored.use_model(run.ledger, name)
    return bool(name)


def _model(run: Run) -> "Model | None":
    from elephas_dagster.retrieval import embedder as model

    found = model.load(run.config.recall.model_name, run.root.path)
    run.ledger.changed("model_failed", int(isinstance(found, str)))
    if not isinstance(found, str):
        return found
    if found not in run.notices:
        run.notices.append(found)
    return None


def model_fault(reader: Reader) -> str | None:
    """Say why the model is known not to load, without loading or downloading it."""
    from elephas_dagster.retrieval import model_files

    name = reader.config.recall.model_name
    if name and (folder := reader.root.path / Path(name).expanduser()).is_dir():
        try:
            model_files.in_folder(folder)
        except (OSError, ValueError) as error:
            return str(error).rstrip(".")
    return "the last try failed, and the log of that pass says why" if _has_failed(reader) else None


def _has_failed(reader: Reader) -> bool:
    return bool(reader.ledger.get("model_failed")) and reader.ledger.get("model") == reader.config.recall.model_name


def embeddings_due(reader: Reader) -> Iterator[str]:
    # Every pass tries a model that failed again, but only the deep pass starts for that alone.
    if stored.waiting(reader.ledger, 1) and reader.config.recall.model_name and not _has_failed(reader):
        yield "events or claims wait for their embeddings"


def model_retry_due(reader: Reader) -> Iterator[str]:
    if _has_failed(reader) and stored.waiting(reader.ledger, 1):
        yield "the embedding model is worth another try"


def fact_embeddings_due(reader: Reader) -> Iterator[str]:
    if reader.ledger.get("names_left"):
        yield "names wait for their embeddings"
