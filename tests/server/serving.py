"""A real `elephas serve`, on a free port."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace

TOKEN = "a-token-for-these-tests"


@contextmanager
def served(memory, *options, stop=signal.SIGKILL):
    """Yields what it printed. Killing it saves the time of a last publish."""
    command = [sys.executable, "-m", "elephas_dagster", "serve", "--json", "--port", "0", "--root", memory.root.path]
    environment = {key: value for key, value in os.environ.items() if not key.startswith("ELEPHAS_")}
    with subprocess.Popen([*command, *options], stdout=subprocess.PIPE, env=environment) as server:
        try:
            yield SimpleNamespace(**json.loads(server.stdout.readline()))
        finally:
            server.send_signal(stop)
    assert server.returncode == (-stop if stop == signal.SIGKILL else 0)


def eventually(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)
