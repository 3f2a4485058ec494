"""Upgrades Elephas from the source that it was installed from."""

import time
from dataclasses import dataclass

from elephas_dagster.common.paths import Root
from elephas_dagster.errors import ElephasError
from elephas_dagster.store.ledger import explained
from elephas_dagster.store.lock import write_lock

PAUSE_SECONDS = 1


@dataclass(frozen=True)
class Update:
    updated: bool
    old: str
    new: str
    message: str  # empty when nothing was new


def update(root: Root) -> Update:
    """Install what is new, if anything is. No data is touched, and no pass runs on `root` meanwhile."""
    from elephas_dagster.maintenance import installation

    old = installation.installed()

    def attempt() -> None:
        with explained(root):
            if upgrade := installation.pending(old):
                root.create()
                with write_lock(root, "elephas.update"):
                    upgrade()

    try:
        attempt()
    except ElephasError:
        time.sleep(PAUSE_SECONDS)
        attempt()
    new = installation.installed()
    before, after = old.version, new.version
    if before == after and old.commit != new.commit:
        before, after = f"{before}+{old.commit[:7]}", f"{after}+{new.commit[:7]}"
    message = f"I updated Elephas from version {before} to {after}" if before != after else ""
    return Update(bool(message), before, after, message)
