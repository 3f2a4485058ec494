"""Makes sure that the chronicle.lbug in place is one that this ledger may replace."""

import shutil

import msgspec

from elephas_dagster.common.paths import write_whole
from elephas_dagster.common.text import digest
from elephas_dagster.decisions import log
from elephas_dagster.erasure.own_files import ROWS
from elephas_dagster.errors import ElephasError
from elephas_dagster.graph import inspection, publisher
from elephas_dagster.ingest import discovery, stage
from elephas_dagster.store.context import Run

_LOST = "Only a backup has the list of runs, and the history behind --known-at."
_CRON = (
    "Remove the original's three cron jobs, which can no longer write to it: elephas:ingest, elephas:deep and "
    "elephas:update. Remove them where they were added: with `openclaw cron`, or with `crontab -e`."
)


def ensure_ours(run: Run) -> bool:
    """Adopt or recover from a graph that is not this ledger's. Returns whether everything must be derived anew."""
    root, ledger = run.root, run.ledger
    imported = False
    if root.chronicle.exists() and not publisher.is_ours(root, ledger):
        try:
            imported = _take_over(run)
        finally:
            shutil.rmtree(root.staging / "found", ignore_errors=True)
    if not ledger.get("initialized"):
        if not imported:
            discovery.processed_intake(run)
        log.note(run, "initialization", f"Created the ledger in {root.home}.")
        ledger.set("initialized", run.now)
    return imported


def _take_over(run: Run) -> bool:
    root, ledger = run.root, run.ledger
    with inspection.held(root.chronicle) as copy:
        fingerprint, found = publisher.fingerprint(root.chronicle), None
        kept = root.adopted / digest(str(fingerprint))
        try:
            if root.chronicle.stat().st_size:
                found = inspection.contents(copy(root.staging / "found"), ledger.get("ledger_id"))
        except inspection.UnopenableError as cause:
            if not ledger.get("fingerprint") and not ledger.get("linked"):
                raise ElephasError(
                    f"{root.chronicle} cannot be opened ({cause}), so it is left untouched. If a newer LadybugDB wrote "
                    "it, export it there and import it with real_ladybug 0.15.3. If only its .wal file is damaged, "
                    "move that away. To start again from the journals, move both away."
                ) from None
            root.adopted.mkdir(0o700, exist_ok=True)
            log.tell(
                run, "repair", f"{root.chronicle} was damaged ({cause}). It is built again, and kept in {copy(kept)}."
            )
        if found and found.tables:
            root.adopted.mkdir(0o700, exist_ok=True)
            copy(kept)
            # Erasure cannot edit a graph file, so it falls back on this.
            write_whole(kept / ROWS, msgspec.json.encode(found.tables))
            _import(run, found, fingerprint)
            rows = (
                ", ".join(f"{table} {len(rows)}" for table, rows in sorted(found.tables.items()) if rows) or "no rows"
            )
            if found.builder:
                log.tell(
                    run, "recovery", f"Recovered the ledger from {root.chronicle}, of which {kept} has a copy. {_LOST}"
                )
            else:
                log.tell(run, "adoption", f"Adopted {root.chronicle} ({rows}). {kept} has a copy. {_CRON}")
            return True
    ledger.touch()
    return False


def _import(run: Run, found: inspection.Contents, fingerprint: str | None) -> None:
    from elephas_dagster.maintenance.adoption import Adoption
    from elephas_dagster.maintenance.recovery import recover

    ledger = run.ledger
    discovery.processed_intake(run)
    if not found.builder:
        discovery.journals(run)
        stage.signals(run)
    with ledger.transaction():
        recover(run, found.tables) if found.builder else Adoption(run, found.tables).enter()
        ledger.mark_everything()
        ledger.set("erasures", 0)
        ledger.set("fingerprint", fingerprint)
        ledger.touch()
