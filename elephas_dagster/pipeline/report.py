"""What a pass tells its caller."""

from dataclasses import dataclass

from elephas_dagster.pipeline import action_journal
from elephas_dagster.store.context import Run


@dataclass(frozen=True)
class Report:
    """What a pass did."""

    run_id: str
    command: str
    summary: str
    counters: dict[str, int]
    notices: list[str]


def report(run: Run) -> Report:
    return Report(run.id, run.command, action_journal.summary(run), action_journal.counted(run), run.notices)
