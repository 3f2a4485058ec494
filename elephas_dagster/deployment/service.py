"""Dagster's code server, UI and daemon, and the console, running on one root."""

import fcntl
import json
import logging
import os
import socket
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import dagster as dg

from elephas_dagster import config
from elephas_dagster.common import clock
from elephas_dagster.common.paths import Root, private, write_whole
from elephas_dagster.deployment import CONSOLE_URL, TOKEN, run_history, tags
from elephas_dagster.deployment.processes import Processes
from elephas_dagster.errors import ElephasError
from elephas_dagster.model.ontology import Depth
from elephas_dagster.store.ledger import explained

HOST = "127.0.0.1"
LOCATION = "elephas"
CODE_SERVER = "Dagster's code server"
QUIET = "--log-level", "warning"
PRUNE_EVERY_SECONDS = 3600
log = logging.getLogger(__name__)


def graphql(port: int, token: str | None, query: str, **variables: Any) -> Any:
    """Send a query to Dagster's UI, and return the data of its answer."""
    # DagsterGraphQLClient would follow the environment's proxy settings, and send the token there.
    headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
    with closing(HTTPConnection(HOST, port, timeout=120)) as connection:
        connection.request("POST", "/graphql", json.dumps({"query": query, "variables": variables}), headers)
        return json.load(connection.getresponse())["data"]


@dataclass
class Service:
    root: Root
    port: int
    console_url: str
    token: str | None = field(repr=False)
    code_socket: str
    settings: config.Config
    instance: dg.DagsterInstance
    processes: Processes
    generation: int = 0  # of the code server

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def submit(self, depth: Depth) -> str:
        """Queue a routine pass, and return the id of its run."""
        wanted = {**tags.ROUTINE, tags.PARTITION: clock.local_day(clock.now(), self.settings.zone)}
        answer = graphql(
            self.port,
            self.token,
            """mutation($job: ExecutionParams!) { launchRun(executionParams: $job) {
                   ... on LaunchRunSuccess { run { id } } ... on Error { message } } }""",
            job={
                "selector": {
                    "repositoryLocationName": LOCATION,
                    "repositoryName": "__repository__",
                    "jobName": tags.job_name(depth),
                },
                "executionMetadata": {"tags": [{"key": key, "value": value} for key, value in wanted.items()]},
            },
        )["launchRun"]
        if "run" not in answer:
            raise ElephasError(f"Dagster refused the {depth.name.lower()} pass: {answer.get('message')}")
        return str(answer["run"]["id"])

    def finish(self, run_id: str) -> None:
        self.processes.wait_until(lambda: not (run := self.instance.get_run_by_id(run_id)) or run.is_finished)
        if not (run := self.instance.get_run_by_id(run_id)) or not run.is_success:
            log.warning("The first pass did not succeed. See %s/runs/%s", self.url, run_id)

    def start_code_server(self) -> None:
        """Start one code server for both the UI and the daemon, which would else start a new one every minute."""
        target = "--module-name", "elephas_dagster.definitions", "--location-name", LOCATION
        old, self.generation = self.generation, self.generation + 1
        own, link = f"{self.code_socket}{self.generation}", f"{self.code_socket}.next"
        name = f"{CODE_SERVER} {self.generation}"
        self.processes.start(name, "dagster", "api", "grpc", "--socket", own, *target, *QUIET)
        self.processes.wait_until(lambda: _listens(socket.AF_UNIX, own))
        # The address is a link, moved once the new server listens, so that nobody meets a gap.
        os.symlink(own, link)
        os.replace(link, self.code_socket)
        # A run that began meanwhile is the old server's child, and would end with it.
        if old:
            self.processes.wait_until(lambda: not run_history.with_status(self.instance, run_history.UNDER_WAY))
            self.processes.stop(f"{CODE_SERVER} {old}")

    def supervise(self) -> None:
        """Prune the history and follow config.json, until a process ends or an interrupt comes."""
        prune_at, complaint = 0.0, ""
        while True:
            if time.monotonic() >= prune_at:
                run_history.prune(self.instance)
                prune_at = time.monotonic() + PRUNE_EVERY_SECONDS
            try:
                with explained(self.root):
                    settings, complaint = config.load(self.root), ""
            except ElephasError as refusal:
                if complaint != (complaint := str(refusal)):
                    log.warning("No pass can run until this is mended: %s", complaint)
            else:
                self._follow(settings)
            self.processes.check()
            time.sleep(2)

    def _follow(self, settings: config.Config) -> None:
        """Reload the schedules and partitions if their settings changed. Each run reads the rest for itself."""
        same = (settings.timezone, settings.consolidation) == (self.settings.timezone, self.settings.consolidation)
        if not same and not run_history.with_status(self.instance, run_history.ACTIVE):
            self.settings = settings
            self.start_code_server()


@contextmanager
def running(
    root: Root, port: int, console_port: int | None, token: str | None, first_pass: Depth | None = None
) -> Iterator[Service]:
    """Start everything, and stop it on the way out. `first_pass` has ended by the time this yields.

    The UI and the console ask for `token`. With None, they are open.
    """
    with ExitStack() as stack:
        with explained(root):
            settings = config.load(root)
            root.dagster.mkdir(0o700, exist_ok=True)
            stack.enter_context(_only_one(root, port))
            console_port = _free_console_port(port, console_port)
            # A socket's path must be short, which one under the root may not be.
            code = f"{stack.enter_context(tempfile.TemporaryDirectory(prefix='elephas-'))}/code"
            workspace = {"load_from": [{"grpc_server": {"socket": code, "location_name": LOCATION}}]}
            write_whole(root.dagster / "workspace.yaml", json.dumps(workspace).encode())
            write_whole(root.dagster / "dagster.yaml", Path(__file__).with_name("dagster.yaml").read_bytes())
        instance = stack.enter_context(dg.DagsterInstance.from_config(str(root.dagster)))
        run_history.fail_orphans(instance)
        stack.callback(run_history.fail_orphans, instance)
        console = f"http://{HOST}:{console_port}"
        environment = {"DAGSTER_HOME": str(root.dagster), "ELEPHAS_ROOT": str(root.path), CONSOLE_URL: console}
        processes = stack.enter_context(Processes(root.dagster, environment | {TOKEN: token or ""}))
        service = Service(root, port, console, token, code, settings, instance, processes)
        openness = () if token else ("--open",)
        # It opens the root before it listens, so it never takes the lock from the first pass.
        serve = "serve", "--port", str(console_port), "--dagster-url", service.url, "--quiet"
        processes.start("The console", "elephas_dagster", *serve, *openness)
        service.start_code_server()
        processes.start("Dagster's UI", "elephas_dagster.server.dagster_ui", "--port", str(port), *openness)
        processes.wait_until(lambda: _listens(socket.AF_INET, (HOST, port)))
        processes.wait_until(lambda: _listens(socket.AF_INET, (HOST, console_port)))
        # Queued before the daemon starts, so that no sensor gets ahead of it.
        run_id = first_pass and service.submit(first_pass)
        processes.start("Dagster's daemon", "elephas_dagster.deployment.daemon", "run", *QUIET)
        if run_id:
            service.finish(run_id)
        yield service


@contextmanager
def _only_one(root: Root, port: int) -> Iterator[None]:
    with open(root.dagster / "up.lock", "a+", encoding="utf-8", opener=private) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            file.seek(0)
            raise ElephasError(f"`elephas up` is already running on {root.path}, at {file.read()}.") from None
        file.truncate(0)
        file.write(f"http://{HOST}:{port} (process {os.getpid()})")
        file.flush()
        yield


def _free_console_port(port: int, wanted: int | None) -> int:
    """Check both ports. Unless one is `wanted`, the console takes the one after Dagster's, or else any."""
    with _taken(port, "--port"):
        if wanted is None:
            with suppress(ElephasError, OverflowError), _taken(port + 1, "--console-port"):
                return port + 1
        with _taken(wanted or 0, "--console-port") as probe:
            return int(probe.getsockname()[1])


def _taken(port: int, option: str) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno or 0).lower()
        raise ElephasError(f"Port {port} cannot be used: {cause}. Choose another with {option}.") from None


def _listens(family: socket.AddressFamily, address: str | tuple[str, int]) -> bool:
    with socket.socket(family) as probe:
        return probe.connect_ex(address) == 0
