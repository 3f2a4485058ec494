"""The write lock and the Action Journal of one Dagster run."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Protocol, Self

import dagster as dg

from elephas_dagster.common.paths import Root
from elephas_dagster.deployment import log_redaction, tags
from elephas_dagster.errors import ElephasError
from elephas_dagster.pipeline import passes, runner
from elephas_dagster.store.context import Run


class Writer:
    """Takes the lock when a step first needs it, and holds it until the run ends."""

    def __init__(self, root: Root, context: dg.InitResourceContext, *, record_names: bool) -> None:
        self._root, self._context, self._record_names = root, context, record_names
        self._held = ExitStack()
        self._run: Run | None = None
        self._refusal: ElephasError | None = None
        self._has_failed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._run:
            with log_redaction.failing(self._run.discreet):
                self._held.close()

    @contextmanager
    def step(self, log: dg.DagsterLogManager) -> Iterator[Run]:
        """Lend the pass to one step. Its new notices are logged as warnings, and a refusal becomes a failure."""
        instance, told = self._context.instance, len(self._run.notices) if self._run else 0
        assert instance, "a writer works only inside a run"
        discreet = not (self._record_names or log_redaction.is_erasable(instance, self._root))
        try:
            with log_redaction.failing(discreet):
                run = self._run or self._begin(discreet)
                yield run
        except BaseException as error:
            # Dagster keeps a step's error from its resources, but the Action Journal must tell of it.
            self._has_failed = True
            if isinstance(error, ElephasError):
                raise dg.Failure(str(error), allow_retries=False) from None
            raise
        finally:
            for notice in self._run.notices[told:] if self._run else ():
                log.warning(f"A notice. {log_redaction.WITHHELD}" if discreet else notice)

    def _begin(self, discreet: bool) -> Run:
        launched = self._context.run
        assert launched, "a writer works only inside a run"
        # A later step might get the lock that the first was refused, and make half a pass.
        if self._refusal:
            raise self._refusal
        depth, days = tags.depth_of(launched), tags.days_of(launched)
        command = "elephas.backfill" if days else passes.consolidation(depth)
        try:
            run = self._held.enter_context(runner.writing(self._root, command, f"Dagster run {launched.run_id}"))
        except ElephasError as refusal:
            self._refusal = refusal
            raise
        run.depth, run.days, run.discreet = depth, days, discreet
        run.has_failed = lambda: self._has_failed
        self._run = run
        return run


class HasWriter(Protocol):
    """What the stages and checks need of the `ladybug` resource."""

    @property
    def writer(self) -> Writer: ...
