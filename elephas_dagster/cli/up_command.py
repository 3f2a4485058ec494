"""`elephas up`: Dagster's UI and daemon, and the console, until it is stopped."""

import os
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
import typer

from elephas_dagster.cli import common
from elephas_dagster.cli.serve_command import QuietOption, TokenOption, writes_to_system_log
from elephas_dagster.common.paths import Root
from elephas_dagster.model.ontology import Depth
from elephas_dagster.server import tokens

app = common.group("")


class Started(msgspec.Struct):
    url: str
    console_url: str
    sign_in_url: str
    console_sign_in_url: str
    root: str
    try_next: list[str]


# Not a `common.command`, since it has to print long before it returns.
@app.command()
def up(
    demo: Annotated[bool, typer.Option("--demo", help="Use a separate root, filled with an invented history.")] = False,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The UI's port, on 127.0.0.1.")] = 3000,
    console_port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The console's port. Default: the next, or any that is free.")
    ] = None,
    token: TokenOption = None,
    quiet: QuietOption = False,
    root: common.RootOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Start Dagster's UI and daemon, with sensors and schedules on, and the console. Ctrl-C stops them.

    Example: elephas up --demo --port 4000
    """
    os.umask(0o077)
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # nohup's choice to ignore a hangup stands.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        from elephas_dagster.demo import root as story
        from elephas_dagster.deployment import FIRST_DAY, service
        from elephas_dagster.server.admission import Access

        given: Path | None = root or common.leading.get("root")
        where = story.filled_root(given) if demo else Root(given)
        if demo:
            os.environ.setdefault(FIRST_DAY, story.first_day(where))
        access = Access(tokens.choose(where, token, is_open=demo))
        print(f"Starting Dagster{' and reading the demo' if demo else ''}…", file=sys.stderr)
        with service.running(where, port, console_port, access.token, Depth.DEEP if demo else None) as running:
            commands = [["elephas", *words, "--root", str(where.path)] for words in story.TRY_NEXT if demo]
            started = Started(
                url=running.url,
                console_url=running.console_url,
                sign_in_url=access.link(f"{running.url}/asset-groups"),
                console_sign_in_url=access.link(f"{running.console_url}/"),
                root=str(where.path),
                try_next=[shlex.join(words) for words in commands],
            )
            if as_json or common.leading.get("as_json"):
                print(msgspec.json.encode(started).decode())
            elif not (quiet or writes_to_system_log()):
                _show(started)
            sys.stdout.flush()
            running.supervise()


def _show(started: Started) -> None:
    common.say(f"Elephas is watching {started.root}", f"The asset graph is at {started.sign_in_url}")
    common.say(f"The console is at {started.console_sign_in_url}")
    if started.try_next:
        common.say("", "Try these in another terminal:", *[f"  {command}" for command in started.try_next], "")
    common.say("Ctrl-C stops it.")
