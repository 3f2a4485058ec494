"""Orders a server's writes: decisions one at a time, and passes and publishing in the background."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Concatenate, Literal, ParamSpec, Self, TypeVar

from elephas_dagster.common.paths import Root
from elephas_dagster.common.workers import Worker
from elephas_dagster.errors import ElephasError, LockedError
from elephas_dagster.model.ontology import Depth
from elephas_dagster.pipeline.arrears import arrears, settle
from elephas_dagster.pipeline.report import Report

P = ParamSpec("P")
T = TypeVar("T")
TICK_SECONDS = 0.1
SHORTEST_LULL_SECONDS = 2.0
BYTES_A_SECOND = 16 << 20  # of graph, for each further second of lull
LONGEST_WAIT_SECONDS = 120.0
RETRY_SECONDS = 30.0
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pass:
    """How a pass that was started in the background is going."""

    state: Literal["running", "done", "failed"]
    mode: str
    note: str = ""
    report: Report | None = None


class BackgroundWriter:
    """Applies what a pass left in the queue, and publishes once decisions pause.

    A publish holds the lock, so the larger the graph, the longer the lull that it waits for.
    """

    def __init__(self, root: Root) -> None:
        self.root = root
        self._turn, self._starting, self._closing = threading.Lock(), threading.Lock(), threading.Event()
        self._publishing = threading.Lock()
        self._follower, self._passes = threading.Thread(target=self._follow, daemon=True), ThreadPoolExecutor(1)
        self._pass: tuple[Depth, Future[Report]] | None = None
        self._last_write = 0.0
        self._owed_since: float | None = None

    def __enter__(self) -> Self:
        self._follower.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._passes.shutdown()
        self._closing.set()
        self._follower.join()

    def decide(self, operation: Callable[Concatenate[Root, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        """Make a decision in its turn, so that it is not queued behind another of ours."""
        with self._turn:
            self.owe()
            try:
                return operation(self.root, *args, **kwargs)
            finally:
                self.owe()

    def owe(self) -> None:
        """Note that there may be something to apply or to publish."""
        self._last_write = time.monotonic()
        self._owed_since = self._owed_since or self._last_write

    def run(self, depth: Depth, seconds: float) -> Pass:
        """Start a pass, or join the one of this depth that is running, and wait a while for it."""
        with self._starting:
            if not self._pass or self._pass[1].done():
                self._pass = depth, self._passes.submit(self._run_apart, depth)
            running, future = self._pass
        if running != depth:
            raise LockedError(f"The {running.name.lower()} pass is still running. Try again when it ends.")
        wait([future], seconds)
        if (state := _state(depth, future)).state == "failed":
            raise ElephasError(state.note)
        return state

    def latest_pass(self) -> Pass | None:
        return _state(*self._pass) if self._pass else None

    def _run_apart(self, depth: Depth) -> Report:
        """Run a pass in a process of its own, so that other calls stay quick and its memory is given back."""
        from elephas_dagster.pipeline.passes import run_at

        with ExitStack() as stack:
            # Until the pass has the lock, a decision of ours could take that and turn it away.
            with self._publishing, self._turn:
                worker = stack.enter_context(Worker())
                call = stack.enter_context(ThreadPoolExecutor(1)).submit(worker.call, run_at, self.root, depth)
                while wait([call], TICK_SECONDS).not_done and not arrears(self.root).locked:
                    pass
            return call.result()

    def _follow(self) -> None:
        pause = TICK_SECONDS
        while not self._closing.wait(pause):
            pause = TICK_SECONDS
            try:
                with self._publishing:
                    self._catch_up()
            except LockedError:
                pause = 4 * TICK_SECONDS
            except Exception as error:
                # Whatever it was, the decisions are safe, and this thread must live to try again.
                log.warning("Chronicle is not published yet: %s", error)
                pause = RETRY_SECONDS
        with suppress(ElephasError):
            if self._owed_since and ((left := arrears(self.root)).queued or left.unpublished):
                settle(self.root)

    def _catch_up(self) -> None:
        if not (since := self._owed_since):
            return
        last_write = self._last_write
        if (left := arrears(self.root)).locked:
            raise LockedError
        if left.queued:
            with self._turn:
                settle(self.root, publish=False)
        if left.queued or left.unpublished:
            lull = SHORTEST_LULL_SECONDS + self.root.chronicle.stat().st_size / BYTES_A_SECOND
            if time.monotonic() < min(last_write + lull, since + LONGEST_WAIT_SECONDS):
                return
            with Worker() as worker:
                worker.call(settle, self.root)
        with self._turn:
            self._owed_since = None if self._last_write == last_write else self._last_write


def _state(depth: Depth, future: Future[Report]) -> Pass:
    mode = depth.name.lower()
    if not future.done():
        return Pass("running", mode, "The pass keeps running. Reads work and writes are queued; stats shows its end.")
    if error := future.exception():
        return Pass("failed", mode, str(error) or repr(error))
    return Pass("done", mode, report=future.result())
