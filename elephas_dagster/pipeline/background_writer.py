"""Makes decisions one at a time, and publishes the graph behind them."""

import logging
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Concatenate, ParamSpec, Self, TypeVar

from elephas_dagster import api
from elephas_dagster.common.workers import Worker

P = ParamSpec("P")
T = TypeVar("T")
TICK_SECONDS = 0.25
SHORTEST_LULL_SECONDS = 2.0
BYTES_A_SECOND = 16 << 20  # of graph, for each further second of lull
LONGEST_WAIT_SECONDS = 120.0
RETRY_SECONDS = 30.0
log = logging.getLogger(__name__)


class Scribe:
    """A publish holds the lock, so it waits for a lull: the larger the graph, the longer the lull."""

    def __init__(self, root: api.Root) -> None:
        self.root = root
        self._turn, self._closing = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._follow, daemon=True)
        self._latest = 0.0
        self._owed_since: float | None = None

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._thread.join()

    def decide(self, operation: Callable[Concatenate[api.Root, P], T], /, *args: P.args, **kwargs: P.kwargs) -> T:
        with self._turn:
            self.owe()
            try:
                return operation(self.root, *args, **kwargs)
            finally:
                self.owe()

    def owe(self) -> None:
        """Note that there is something to publish."""
        self._latest = time.monotonic()
        self._owed_since = self._owed_since or self._latest

    def _follow(self) -> None:
        pause = TICK_SECONDS
        while not self._closing.wait(pause):
            pause = TICK_SECONDS
            try:
                self._catch_up()
            except api.LockedError:
                pause = 4 * TICK_SECONDS
            except Exception as error:
                # Whatever it was, the decisions are safe, and this thread must live to try again.
                log.warning("Chronicle is not published yet: %s", error)
                pause = RETRY_SECONDS
        if self._owed_since:
            with suppress(api.ElephasError):
                api.settle(self.root)

    def _catch_up(self) -> None:
        if not (since := self._owed_since):
            return
        if (arrears := api.arrears(self.root)).locked:
            raise api.LockedError
        if arrears.queued:
            with self._turn:
                api.settle(self.root, publish=False)
        latest, lull = self._latest, SHORTEST_LULL_SECONDS + self.root.chronicle.stat().st_size / BYTES_A_SECOND
        if time.monotonic() < min(latest + lull, since + LONGEST_WAIT_SECONDS):
            return
        # In a process of its own, so that pages stay quick and its memory is given back.
        with Worker() as worker:
            worker.call(api.settle, self.root)
        with self._turn:
            self._owed_since = None
            if self._latest != latest:
                self.owe()
