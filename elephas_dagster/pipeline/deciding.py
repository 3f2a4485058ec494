"""Makes a decision under the lock, or queues it while a pass holds that."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from elephas_dagster.common.paths import Root
from elephas_dagster.decisions import queue
from elephas_dagster.errors import ElephasError, LockedError
from elephas_dagster.maintenance import timestamps
from elephas_dagster.model.decisions import Assertion, Decision
from elephas_dagster.model.ontology import Actor
from elephas_dagster.pipeline.reading import reader_of, reading
from elephas_dagster.store import facts, spare_copies
from elephas_dagster.store.ledger import explained
from elephas_dagster.store.reader import Reader, Unchanged


@dataclass(frozen=True)
class Outcome:
    """A decision that was made. A queued one takes effect when the pass that holds the lock ends.

    `decision_id` is None if all was already as asked, so that there is nothing to undo.
    `replaced` has the words of the claims that a correction took the place of.
    """

    decision_id: str | None
    target: str
    description: str
    queued: bool
    notices: list[str] = field(default_factory=list)
    replaced: list[str] = field(default_factory=list)


Plan = Callable[[Reader], Decision | Unchanged]


def decide(
    root: Root, command: str, plan: Plan, by: Actor, publish: bool = True, anima_id: str | None = None
) -> Outcome:
    """Make the decision that `plan` draws up, or queue it if a pass holds the lock.

    Without `publish`, the ledger shows it at once and the graph after the next pass.
    """
    from elephas_dagster.decisions import entry
    from elephas_dagster.pipeline import registry, runner

    stages, outcome = registry.CONSOLIDATE if publish else registry.UNPUBLISHED, None
    try:
        with runner.writing(root, command) as run:
            runner.perform(run, registry.DERIVE)
            try:
                planned = plan(reader_of(run).asked_by(anima_id, by))
                if isinstance(planned, Decision):
                    entry.enter(run, planned)
            except ElephasError:
                runner.complete(run, stages)
                raise
            outcome = _outcome(planned, queued=False)
            spare_copies.update(root, run.ledger)
            runner.complete(run, stages)
            # An assertion may have joined a fact that was there.
            fact = facts.holding_evidence_of(run.ledger, outcome.target)
    except LockedError:
        return _enqueue(root, plan, by, anima_id)
    except ElephasError as failure:
        if not outcome:
            raise
        return replace(
            outcome, notices=[f"It is stored, and the next pass will finish the work. This one stopped: {failure}"]
        )
    return replace(outcome, target=fact.id if fact else outcome.target, notices=run.notices)


def _enqueue(root: Root, plan: Plan, by: Actor, anima_id: str | None) -> Outcome:
    from elephas_dagster.decisions import entry
    from elephas_dagster.pipeline import rehearsal

    with explained(root), queue.turn(root):
        # The queue is read first, since a decision leaves it only once the ledger has it.
        queued = queue.waiting(root)
        with (
            reading(root) as reader,
            rehearsal.after(root, reader.config, reader.ledger, queued) as ledger,
        ):
            planned = plan(replace(reader, ledger=ledger, now=timestamps.present(ledger)).asked_by(anima_id, by))
            if isinstance(planned, Decision):
                entry.overridden(ledger, planned)
        if isinstance(planned, Decision):
            queue.add(root, planned)
    return _outcome(planned, queued=True)


def _outcome(planned: Decision | Unchanged, *, queued: bool) -> Outcome:
    if isinstance(planned, Unchanged):
        return Outcome(None, planned.target, planned.description, queued=False)
    replaced = planned.statement.replaced if isinstance(planned, Assertion) and planned.statement else []
    return Outcome(planned.id, planned.target, planned.description, queued, replaced=replaced)
