"""Checks that are too slow for every pass, and what mends each fault."""

import shutil
import stat

from elephas_dagster.errors import ElephasError
from elephas_dagster.graph import inspection, publisher
from elephas_dagster.store.context import Change, Run


def repair(run: Run) -> Change:
    root, ledger, before = run.root, run.ledger, len(run.notices)
    if fault := ledger.fault():
        raise ElephasError(
            f"{root.ledger} is damaged ({fault}). "
            "Restore a backup, or move the file away and run `elephas init` to recover from the graph."
        )
    for leftover in root.staging.iterdir():
        shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()
        run.notices.append(f"Removed {leftover}, which an interrupted run had left.")
    for path in (root.home, root.own_journals, root.ledger, root.decisions, root.chronicle):
        if path.exists() and (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & 0o700)
            run.notices.append(f"Made {path} private.")
    if publisher.is_current(root, ledger) and (
        fault := inspection.fault(root.chronicle, publisher.published_counts(ledger))
    ):
        ledger.touch()
        run.notices.append(f"{root.chronicle} was damaged ({fault}), and is built again.")
    return Change(len(run.notices) - before)
