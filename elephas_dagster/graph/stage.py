"""The `chronicle` stage."""

from collections.abc import Iterator
from contextlib import contextmanager

from elephas_dagster.graph import publisher
from elephas_dagster.store import signals
from elephas_dagster.store.context import Change, Run
from elephas_dagster.store.reader import Reader

HEAD_START_FROM = 50_000  # signals; for fewer, starting a process costs more than it saves


@contextmanager
def head_start(run: Run) -> Iterator[None]:
    """While one core matches everything, let another load the signals, which are final by then."""
    is_long = run.everything or not run.ledger.get("clustered")
    if not is_long or signals.newest(run.ledger) < HEAD_START_FROM:
        yield
        return
    try:
        with publisher.head_start(run.root) as run.head_start:
            yield
    finally:
        run.head_start = None


def chronicle(run: Run) -> Change:
    if not run.rederive and publisher.is_current(run.root, run.ledger):
        return Change()
    before = publisher.published_counts(run.ledger)
    publisher.publish(run.root, run.ledger, run.head_start)
    run.counters["graphs_published"] += 1
    after = publisher.published_counts(run.ledger)
    preview = [{"table": table, "rows": count, "change": count - before[table]} for table, count in after.items()]
    return Change(sum(abs(count - before[table]) for table, count in after.items()), preview)


def chronicle_due(reader: Reader) -> Iterator[str]:
    if not publisher.is_current(reader.root, reader.ledger):
        yield "Chronicle is out of date"
