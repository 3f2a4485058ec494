"""Work in other processes: to use more cores, and to contain native code that may hang or crash.

multiprocessing does not fit. A fork would inherit the write lock and outlive a killed parent,
and a spawn would run the caller's main script again. These workers end when their pipe closes.
"""

import gc
import os
import pickle
import select
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from itertools import chain, islice
from queue import SimpleQueue
from typing import Any, Self, TypeVar, cast

from elephas_dagster.errors import ElephasError

A = TypeVar("A")
R = TypeVar("R")
MOST_WORKERS = 4


class WorkerDiedError(ElephasError):
    """The process crashed or was killed before it answered."""


class Worker:
    def __init__(self) -> None:
        command = [sys.executable, "-P", "-m", __name__]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.__exit__(None, None, None)

    def call(self, function: Callable[..., R], *arguments: Any, seconds: float | None = None) -> R:
        """Call the function in the worker. Raise what it raises, or TimeoutError after `seconds`."""
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers
        try:
            pickle.dump((function, arguments), requests)
            requests.flush()
            answering = select.poll()
            answering.register(answers, select.POLLIN)
            if not answering.poll(seconds and seconds * 1000):
                raise TimeoutError
            result, error = pickle.load(answers)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise WorkerDiedError(f"A helper process ended with code {self._process.wait()}.") from None
        if error:
            raise error
        return cast(R, result)


def in_parallel(function: Callable[[A], R], batches: Iterable[A]) -> Iterator[R]:
    """Map a function over batches, on several cores when there are enough to pay for starting them."""
    rest = iter(batches)
    first = list(islice(rest, 2 * min(os.cpu_count() or 1, MOST_WORKERS)))
    count, batches = len(first) // 2, chain(first, rest)
    if count < 2:
        yield from map(function, batches)
        return
    idle: SimpleQueue[Worker] = SimpleQueue()

    def call(batch: A) -> R:
        worker = idle.get()
        try:
            return worker.call(function, batch)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(count) as threads, ExitStack() as workers:
        for _ in range(count):
            idle.put(workers.enter_context(Worker()))
        ahead: deque[Future[R]] = deque()
        for batch in batches:
            ahead.append(threads.submit(call, batch))
            if len(ahead) > 2 * count:
                yield ahead.popleft().result()
        while ahead:
            yield ahead.popleft().result()


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    gc.set_threshold(100_000)
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments = pickle.load(sys.stdin.buffer)
        answer: tuple[Any, Exception | None]
        try:
            answer = function(*arguments), None
        except Exception as error:
            answer = None, error
        sys.stdout.buffer.write(pickle.dumps(answer))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
