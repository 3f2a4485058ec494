"""`elephas serve`: the console and the HTTP API, until it is stopped."""

import os
import signal
import sys
from contextlib import suppress
from typing import Annotated

import msgspec
import typer

from elephas_dagster.cli import common
from elephas_dagster.common.paths import Root
from elephas_dagster.deployment import TOKEN
from elephas_dagster.errors import ElephasError
from elephas_dagster.server import tokens

app = common.group("")

TokenOption = Annotated[
    str | None,
    typer.Option(envvar=TOKEN, help="Default: the root's own, made on first use. Prefer the variable, which ps hides."),
]
QuietOption = Annotated[bool, typer.Option("--quiet", help="Print no sign-in link, as when the output goes to a log.")]


def writes_to_system_log() -> bool:
    """Tell whether systemd keeps what is printed. A sign-in link must not go there."""
    # A terminal may inherit the variable, so it is compared with the real output.
    if not (stream := os.environ.get("JOURNAL_STREAM")):
        return False
    output = os.fstat(sys.stdout.fileno())
    return stream == f"{output.st_dev}:{output.st_ino}"


# Not a `common.command`, since it has to print long before it returns.
@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 3001,
    host: Annotated[str, typer.Option(help="The address to bind.")] = "127.0.0.1",
    token: TokenOption = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another host name to answer to.")
    ] = None,
    dagster_url: Annotated[str | None, typer.Option(metavar="URL", help="Dagster's UI, for a link to it.")] = None,
    quiet: QuietOption = False,
    # For the console of `up --demo`.
    is_open: Annotated[bool, typer.Option("--open", hidden=True)] = False,
    root: common.RootOption = None,
    as_json: common.JsonOption = False,
) -> None:
    """Serve the console and the HTTP API. Ctrl-C stops it.

    Example: elephas serve --port 8080
    """
    os.umask(0o077)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if dagster_url and not dagster_url.startswith(("http://", "https://")):
        raise ElephasError(f"--dagster-url must start with http:// or https://, and {dagster_url!r} does not.")
    where = Root(root or common.leading.get("root"))
    with suppress(KeyboardInterrupt):
        from elephas_dagster.server import app as server
        from elephas_dagster.server.admission import Access

        access = Access(tokens.choose(where, token, is_open), host, tuple(allow_host or ()))

        def started(url: str) -> None:
            link = access.link(f"{url}/")
            if as_json or common.leading.get("as_json"):
                said = {"url": url, "sign_in_url": link, "root": str(where.path)}
                print(msgspec.json.encode(said).decode(), flush=True)
            elif not (quiet or writes_to_system_log()):
                print(common.plain(f"The console for {where.path} is at {link}\nCtrl-C stops it."), flush=True)

        server.serve(where, access, port, dagster_url, started)
