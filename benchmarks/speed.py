"""Times each feature through each interface, on generated histories: python -m benchmarks.speed --help."""

import argparse
import json
import os
import random
import secrets
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from urllib.parse import quote

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from benchmarks.generators.history import Skew, write_history
from elephas_dagster import api

HERE = Path(__file__).parent
ELEPHAS = [sys.executable, "-m", "elephas_dagster"]
CALLS = 40
TOKEN = secrets.token_hex(24)
SKEWS = {
    "none": Skew(),
    "hub": Skew(hub_share=0.5),
    "namesakes": Skew(namesakes=5000),
    "address": Skew(shared_address=2000),
}


def process(root: Path, *command: str | Path) -> tuple[float, int]:
    """Seconds, and the peak memory in MB of the largest process."""
    start = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=environment(root))
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"This failed on {root}: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)


def environment(root: Path) -> dict[str, str]:
    return os.environ | {"ELEPHAS_ROOT": str(root), "ELEPHAS_TOKEN": TOKEN}


def whole_processes(root: Path, seed: int, with_dagster: bool) -> Iterator[tuple[str, float, int]]:
    def more_journals(number: int) -> None:
        write_history(root, journals=20, seed=seed + number, days=1, end=datetime.now(UTC))

    dagster = partial(process, root, sys.executable, HERE / "through_dagster.py")
    yield "baseline", *min(process(root, sys.executable, HERE / "baseline.py", root) for _ in range(2))
    if with_dagster:
        yield "Dagster: a year's backfill", *dagster("backfill")
        shutil.rmtree(root / "db")
    yield "`run`, the first", *process(root, *ELEPHAS, "run")
    yield "`run`, nothing new", *process(root, *ELEPHAS, "run")
    more_journals(1)
    yield "`run`, 20 new journals", *process(root, *ELEPHAS, "run")
    yield "`consolidate deep`", *process(root, *ELEPHAS, "consolidate", "deep")
    if with_dagster:
        more_journals(2)
        yield "Dagster: immediate pass, 20 new journals", *dagster("immediate")
    best_known, second = (hit.node.id for hit in api.query(api.Root(root), type="person", limit=2, offset=1).nodes)
    yield "`identity merge`", *process(root, *ELEPHAS, "identity", "merge", best_known, second)
    yield "`identity unmerge`", *process(root, *ELEPHAS, "identity", "unmerge", second)
    yield "`backup`", *process(root, *ELEPHAS, "backup")
    yield "`export`", *process(root, *ELEPHAS, "export", str(root / "exported"))
    name = api.why(api.Root(root), best_known).node.name
    questions = {
        "--help": ["--help"],
        "status": ["status"],
        "query NAME": ["query", name],
        "why": ["why", best_known],
        "traverse": ["traverse", best_known],
        "query --cypher": ["query", "--cypher", "MATCH (e:Entity) RETURN count(e)"],
        "recall": ["recall", f"Where does {name} live?"],
    }
    for title, arguments in questions.items():
        yield f"`{title}`", *sorted(process(root, *ELEPHAS, *arguments) for _ in range(3))[1]


def milliseconds(call: Callable[[str, str], object], people: list[tuple[str, str]]) -> str:
    """The median and 95th percentile over different people, after one call to warm up."""
    times = []
    for key, name in people:
        start = time.perf_counter()
        call(key, name)
        times.append(1000 * (time.perf_counter() - start))
    return f"{statistics.median(times[1:]):.1f} / {statistics.quantiles(times[1:], n=20)[-1]:.1f}"


def warm_calls(path: Path) -> Iterator[tuple[str, ...]]:
    root = api.Root(path)
    known = [(hit.node.id, hit.node.name) for hit in api.query(root, type="person", limit=2000).nodes]
    people = known[:5] + random.Random(1).choices(known, k=CALLS - 4)
    server = subprocess.Popen(
        [*ELEPHAS, "serve", "--port", "0", "--json"], stdout=subprocess.PIPE, env=environment(path)
    )
    stdio = StdioServerParameters(command=ELEPHAS[0], args=[*ELEPHAS[1:], "mcp"], env=environment(path))
    try:
        url = json.loads(server.stdout.readline())["url"].rstrip("/")
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(stdio)) as client:

            def tool(name: str, **arguments: str) -> None:
                if (result := portal.call(client.call_tool, name, arguments)).is_error:
                    sys.exit(f"The tool {name} failed: {result.content}")

            def http(address: str, **body: str) -> None:
                data = json.dumps(body).encode() if body else None
                headers = {"Content-Type": "application/json", "Authorization": f"Bearer {TOKEN}"}
                direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
                direct.open(urllib.request.Request(url + address, data, headers)).read()

            features = {
                "query": (
                    lambda key, name: api.query(root, name),
                    lambda key, name: tool("query", text=name),
                    lambda key, name: http(f"/api/query?text={quote(name)}"),
                ),
                "why": (
                    lambda key, name: api.why(root, key),
                    lambda key, name: tool("why", target=key),
                    lambda key, name: http(f"/api/why?target={key}"),
                ),
                "current facts": (
                    lambda key, name: api.current(root, key),
                    lambda key, name: tool("facts", subject=key),
                    lambda key, name: http(f"/api/facts?subject={key}"),
                ),
                "recall": (
                    lambda key, name: api.recall(root, f"Where does {name} live?"),
                    lambda key, name: tool("recall", query=f"Where does {name} live?"),
                    lambda key, name: http("/api/recall", query=f"Where does {name} live?"),
                ),
                "inject": (
                    lambda key, name: api.inject(root, query=name),
                    lambda key, name: tool("inject", query=name),
                    lambda key, name: http("/api/inject", query=name),
                ),
                "reviews": (
                    lambda key, name: api.reviews(root, limit=20),
                    lambda key, name: tool("reviews"),
                    lambda key, name: http("/api/reviews?limit=20"),
                ),
                "console: an entity's page": (None, None, lambda key, name: http(f"/entity/{key}")),
                "console: overview": (None, None, lambda key, name: http("/")),
                "extract": (
                    lambda key, name: api.extract(root, "message_in", f"I met {name}."),
                    None,
                    lambda key, name: http("/api/extract", event_type="message_in", content=f"I met {name}."),
                ),
            }
            for feature, calls in features.items():
                yield feature, *[milliseconds(call, people) if call else "" for call in calls]
    finally:
        server.terminate()
        server.wait()


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--journals", type=int, nargs="+", default=[2000, 100_000], help="the sizes to measure")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--skew", choices=SKEWS, default="none")
    parser.add_argument("--passes-only", action="store_true", help="leave out Dagster, MCP and HTTP")
    options = parser.parse_args()
    for size in options.journals:
        with tempfile.TemporaryDirectory() as folder:
            write_history(Path(folder), journals=size, seed=options.seed, skew=SKEWS[options.skew])
            print(f"\n{size:,} journals\n")
            row("Whole process", "Seconds", "× baseline", "Peak MB")
            row(*["---"] * 4)
            baseline = 0.0
            for title, seconds, memory in whole_processes(Path(folder), options.seed, not options.passes_only):
                baseline = baseline or seconds
                row(title, f"{seconds:.2f}", f"{seconds / baseline:.2f}", memory)
            if not options.passes_only:
                print()
                row("Warm call, ms (median / 95th percentile)", "Python", "MCP", "HTTP")
                row(*["---"] * 4)
                for cells in warm_calls(Path(folder)):
                    row(*cells)


if __name__ == "__main__":
    main()
