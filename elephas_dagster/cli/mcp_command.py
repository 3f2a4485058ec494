"""`elephas mcp`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from elephas_dagster.cli import common
from elephas_dagster.common.paths import Root

app = common.group("")


# Not a `common.command`, since stdout is the protocol's.
@app.command()
def mcp(
    source_root: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="The folder whose files an agent may cite. Default: the root."),
    ] = None,
    root: common.RootOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Changes nothing: the protocol is JSON.")] = False,
) -> None:
    """Serve the memory to an agent, by MCP on stdio.

    With ELEPHAS_ANIMA_ID set, callers see the events of that anima alone.
    """
    from elephas_dagster.server.mcp.stdio import serve

    serve(Root(root or common.leading.get("root")), os.environ.get("ELEPHAS_ANIMA_ID") or None, source_root)
