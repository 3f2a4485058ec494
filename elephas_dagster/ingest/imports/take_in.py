"""Brings the ledger's signals into step with the imports."""

from itertools import islice

from msgspec.json import decode

from elephas_dagster.common import clock
from elephas_dagster.erasure import removal
from elephas_dagster.ingest import revisions
from elephas_dagster.model.imported import Observed
from elephas_dagster.store import files, signals
from elephas_dagster.store import imports as stored
from elephas_dagster.store.context import Run
from elephas_dagster.store.imports import ChangedPart
from elephas_dagster.store.ledger import among

POSITION = "imported_signals"
PARTS_AT_ONCE = 20_000
_IMPORTED = "(SELECT source_type FROM files WHERE files.n = file) = ''"


def take_in(run: Run) -> None:
    """Add the signals that now stand, withdraw those that were replaced, and remove those that were taken back."""
    ledger, numbers, gone = run.ledger, dict[str, int](), list[str]()
    with stored.opened(run.root) as imports:
        if not imports or stored.position(imports) == ledger.get(POSITION):
            return
        changed = stored.changed_parts(imports, "signal", ledger.get(POSITION))
        while some := list(islice(changed, PARTS_AT_ONCE)):
            # A journal under the root may have given the same signal, which is then not ours to change.
            ids = [part.id for part in some]
            sql = f"SELECT id, withdrawn_at FROM signals WHERE {among('id', ids)} AND {_IMPORTED}"
            known = dict(ledger.execute(sql, ids))
            standing = [part for part in some if part.stands]
            _add(run, standing, numbers, known)
            revisions.set_withdrawn(ledger, [part.id for part in standing if known.get(part.id)], None)
            replaced = [part.id for part in some if part.body and not part.stands and part.id in known]
            revisions.set_withdrawn(ledger, replaced, run.now)
            run.counters["signals_withdrawn"] += len(replaced)
            gone += [part.id for part in some if not part.body and part.id in known]
        ledger.set(POSITION, stored.position(imports))
    if gone:
        removal.remove(ledger, gone, ())
        ledger.mark_everything()
        ledger.touch()
        run.counters["signals_taken_back"] += len(gone)


def _add(run: Run, parts: list[ChangedPart], numbers: dict[str, int], known: dict[str, str | None]) -> None:
    """Store signals, or lead those that are known to the file that now holds them."""
    ledger, rows, records = run.ledger, [], dict[str, str]()
    for part in parts:
        observed = decode(part.body or "", type=Observed)
        time = observed.signal.seen_at or part.file_time(run.now)
        day, path = clock.local_day(time, run.config.zone), part.path or ""
        if path not in numbers:
            numbers[path] = files.remember(ledger, path, clock.local_day(run.now, run.config.zone))
        rows.append((numbers[path], *observed.signal._replace(seen_at=time, day=day)))
        records |= observed.records
    signals.add(ledger, rows, records)
    ledger.many("UPDATE signals SET file = ? WHERE id = ?", [row[:2] for row in rows if row[1] in known])
