"""Orders the MCP server's writes: decisions one at a time, and passes in the background."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self

from elephas_dagster import api
from elephas_dagster.api.passes import STAGES
from elephas_dagster.common.workers import Worker
from elephas_dagster.pipeline import arrears as settling
from elephas_dagster.pipeline.access import Outcome, Report, perform

POLL_SECONDS = 0.1
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pass:
    state: Literal["running", "done", "failed"]
    mode: str
    note: str = ""
    report: Report | None = None


class Writer:
    def __init__(self, root: api.Root) -> None:
        self.root = root
        self._turn, self._starting, self._closing = threading.Lock(), threading.Lock(), threading.Event()
        self._passes, self._follower = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._latest: tuple[api.Depth, Future[Report]] | None = None

    def __enter__(self) -> Self:
        # A root that cannot be used is reported by each tool, where the agent will see it.
        with suppress(api.ElephasError):
            if settling.arrears(self.root).queued:
                self._follower.submit(self._follow)
        return self

    def __exit__(self, *_: object) -> None:
        self._passes.shutdown()
        with self._turn:
            self._closing.set()
        self._follower.shutdown()

    def decide(self, operation: Callable[[], Outcome]) -> Outcome:
        """Taking turns keeps one decision from being queued behind another."""
        with self._turn:
            outcome = operation()
            if outcome.queued:
                self._follower.submit(self._follow)
        return outcome

    def run(self, depth: api.Depth, seconds: float) -> Pass:
        """Start a pass, or join the one of this depth that is running, and wait a while for it."""
        with self._starting:
            if not self._latest or self._latest[1].done():
                work = partial(perform, self.root, f"elephas.consolidate.{depth.name.lower()}", STAGES, depth=depth)
                self._latest = depth, self._passes.submit(self._apart, work)
            running, future = self._latest
        if running != depth:
            raise api.LockedError(f"The {running.name.lower()} pass is still running. Try again when it ends.")
        wait([future], seconds)
        if (state := _state(depth, future)).state == "failed":
            raise api.ElephasError(state.note)
        return state

    def latest(self) -> Pass | None:
        return _state(*self._latest) if self._latest else None

    def _apart(self, work: Callable[[], Report]) -> Report:
        """In a process of its own, so that other calls stay quick and its memory is given back."""
        with ExitStack() as stack:
            # Until the pass has the lock, a decision of ours could take that and turn it away.
            with self._turn:
                worker = stack.enter_context(Worker())
                call = stack.enter_context(ThreadPoolExecutor(1)).submit(worker.call, work)
                while wait([call], POLL_SECONDS).not_done and not settling.arrears(self.root).locked:
                    pass
            return call.result()

    def _follow(self) -> None:
        """A pass applies what is queued, but not if it dies, or had looked at the queue for the last time."""
        try:
            while (arrears := settling.arrears(self.root)).queued:
                if not arrears.locked:
                    with self._turn, suppress(api.LockedError):
                        settling.settle(self.root)
                elif self._closing.wait(POLL_SECONDS):
                    return
        except Exception as error:
            log.warning("Queued decisions wait for the next pass: %s", error)


def _state(depth: api.Depth, future: Future[Report]) -> Pass:
    mode = depth.name.lower()
    if not future.done():
        return Pass("running", mode, "The pass keeps running. Reads work and writes are queued; stats shows its end.")
    if error := future.exception():
        return Pass("failed", mode, str(error) or repr(error))
    return Pass("done", mode, report=future.result())
