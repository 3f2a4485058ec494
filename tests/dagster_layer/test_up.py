"""`elephas up`, with its real processes."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import dagster as dg
import httpx
import pytest
from dagster_layer.world import World, person, recorded_run
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from elephas_dagster.common.paths import Root
from elephas_dagster.demo import DEMO_OWNER, DEMO_PERSON
from elephas_dagster.demo import root as demo
from elephas_dagster.deployment import service
from elephas_dagster.errors import ElephasError

UP = [sys.executable, "-P", "-c", "from elephas_dagster.cli import main; main()", "up", "--json"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def eventually(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.3)


def graphql(port, query, token=None):
    return json.dumps(service.graphql(port, token, query))


def websocket_status(port, headers, host="127.0.0.1"):
    """`host` only fills the Host header."""
    address = f"ws://{host}:{port}/graphql"
    with socket.create_connection(("127.0.0.1", port)) as link:
        try:
            with connect(address, sock=link, subprotocols=["graphql-ws"], additional_headers=headers) as websocket:
                return websocket.response.status_code
        except InvalidStatus as refused:
            return refused.response.status_code


def refusal(root, port):
    ended = subprocess.run([*UP, "--root", root, "--port", str(port)], capture_output=True, text=True, timeout=120)
    assert ended.returncode == 1 and "Traceback" not in ended.stderr
    return ended.stderr


@contextmanager
def started(command):
    environment = {**os.environ, "ELEPHAS_TOKEN": ""}
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def test_the_daemon_turns_dropped_files_into_facts_and_stops_cleanly(tmp_path):
    root, port = demo.filled_root(tmp_path), free_port()
    for path in sorted(root.journals.glob("*/*/*.json"), key=lambda path: path.parent.name)[:-20]:
        path.unlink()  # every day costs the first pass some bookkeeping
    world = World(root)
    root.dagster.mkdir(0o700)
    with dg.DagsterInstance.local_temp(str(root.dagster)) as instance:
        orphan = recorded_run(instance, "deep_pass", status=dg.DagsterRunStatus.STARTED).run_id
        with started([*UP, "--demo", "--root", tmp_path, "--port", str(port)]) as up:
            said = json.loads(up.stdout.readline() or pytest.fail(up.stderr.read()))
            assert said["url"] == f"http://127.0.0.1:{port}" and str(root.path) in said["try_next"][0]
            world.journal(person("Wren Halloway"), ago=300)
            dropped = world.intake(person("Ozias Thorne"))
            assert instance.get_run_by_id(orphan).is_failure
            assert instance.get_latest_materialization_event(dg.AssetKey("inferences"))
            assert f'href="{said["url"]}"' in httpx.get(said["console_url"], trust_env=False, timeout=120).text
            assert f"({said['console_url']})" in graphql(port, "{ assetNodes { description } }")
            assert "token" not in said["sign_in_url"] and not root.token.exists()  # the demo is open
            assert (websocket_status(port, {}), websocket_status(port, {}, "evil.example")) == (101, 403)
            assert "already running" in refusal(root.path, free_port())

            eventually(lambda: {"Wren Halloway", "Ozias Thorne"} <= world.names())
            assert (root.processed / dropped.name).exists()

            root.config.write_text('{"consolidation": {"immediate_interval_minutes": 20}}')
            query = "{ repositoriesOrError { ... on RepositoryConnection { nodes { schedules { cronSchedule } } } } }"
            eventually(lambda: "*/20" in graphql(port, query))

            up.send_signal(signal.SIGTERM)
            # Every descendant holds this pipe, so it ends only when they all have.
            _, errors = up.communicate(timeout=120)
        assert up.returncode == 0 and "Warning:" not in errors
    assert not (root.dagster / "dagster.yaml").stat().st_mode & 0o077
    assert not list(root.dagster.glob("*logs*/*"))  # where telemetry would wait to be sent


def test_dagsters_ui_and_the_console_need_the_roots_token(tmp_path):
    root, port = Root(tmp_path), free_port()
    with started([*UP, "--root", tmp_path, "--port", str(port)]) as up:
        said = json.loads(up.stdout.readline() or pytest.fail(up.stderr.read()))
        token, query = root.token.read_text().strip(), {"query": "{ version }"}
        bearer = {"Authorization": f"Bearer {token}"}
        with httpx.Client(base_url=said["url"], trust_env=False, timeout=120) as client:
            for path in ("/runs", "/download_debug/1", "/favicon.png", said["console_url"]):
                assert client.get(path, follow_redirects=True).url.path == "/login"
            assert client.post("/graphql", json=query).status_code == 401
            assert (websocket_status(port, {}), websocket_status(port, bearer)) == (403, 101)
            assert dg.__version__ in graphql(port, "{ version }", token)
            for foreign in ({"Host": "evil.example"}, {"Origin": said["console_url"]}):
                assert client.post("/graphql", json=query, headers=bearer | foreign).status_code == 403
            assert websocket_status(port, bearer | {"Origin": said["console_url"]}) == 403
            assert websocket_status(port, bearer, "evil.example") == 403

            for link in ("sign_in_url", "console_sign_in_url"):
                client.cookies.clear()
                assert token not in str(client.get(said[link], follow_redirects=True).url)
                assert client.get(said["console_url"]).status_code == 200
                # The console's policy would block Dagster's scripts.
                assert "'nonce-" in client.get("/runs").headers["content-security-policy"]
        up.send_signal(signal.SIGTERM)
        _, errors = up.communicate(timeout=120)
    assert up.returncode == 0 and token not in errors
    assert not [path for path in root.dagster.rglob("*") if path.is_file() and token.encode() in path.read_bytes()]


def test_a_taken_port_is_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Choose another with --port" in refusal(tmp_path, taken.getsockname()[1])


def test_children_end_even_when_their_parent_is_killed(tmp_path):
    script = """if True:
        import os, sys, time
        from elephas_dagster.deployment.processes import Processes
        with Processes(sys.argv[1], {}) as processes:
            processes.start("A sleeper", "timeit", "import time; time.sleep(600)")
            print(flush=True)
            time.sleep(600)"""
    with started([sys.executable, "-P", "-c", script, tmp_path]) as parent:
        parent.stdout.readline()
        os.kill(parent.pid, signal.SIGKILL)
        assert parent.communicate(timeout=60) == ("", "")


def test_the_demo_has_a_root_of_its_own_and_is_written_once(tmp_path, monkeypatch):
    monkeypatch.setenv("ELEPHAS_ROOT", str(tmp_path / "real"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    root = demo.filled_root(None)
    files = {path: path.stat().st_mtime_ns for path in root.journals.rglob("*.json")}
    assert {path: path.stat().st_mtime_ns for path in demo.filled_root(None).journals.rglob("*.json")} == files
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]
    world = World(root)
    world.direct()
    assert {DEMO_OWNER.name, DEMO_PERSON} <= world.names()


def test_the_demo_refuses_a_folder_that_is_not_its_own(tmp_path):
    Root(tmp_path / "elephas-demo").create()
    with pytest.raises(ElephasError, match="is not a demo"):
        demo.filled_root(tmp_path)
