"""Dagster's UI behind the guard. `elephas up` runs this module in DAGSTER_HOME, in place of dagster-webserver."""

import argparse
import os
from contextlib import suppress

import dagster as dg
import uvicorn

# The UI's only public form is its command, which cannot be put behind a login.
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster._utils.log import configure_loggers
from dagster_webserver import cli
from dagster_webserver.app import create_app_from_workspace_process_context

from elephas_dagster.deployment import TOKEN
from elephas_dagster.server.admission import Access
from elephas_dagster.server.guard import Guard

API_PATHS = "/graphql", "/server_info", "/report_asset_"


def serve(access: Access, port: int) -> None:
    configure_loggers(log_level="WARNING")
    with dg.DagsterInstance.get() as instance:
        instance.optimize_for_webserver(
            cli.DEFAULT_DB_STATEMENT_TIMEOUT, cli.DEFAULT_POOL_RECYCLE, cli.DEFAULT_POOL_MAX_OVERFLOW
        )
        with WorkspaceProcessContext(instance, WorkspaceFileTarget(["workspace.yaml"]), dg.__version__) as workspace:
            app = Guard(create_app_from_workspace_process_context(workspace), access, API_PATHS)
            # At "info", each address would be logged, and a sign-in link holds the token.
            uvicorn.run(app, host=access.host, port=port, log_level="warning")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--open", action="store_true", help="ask for no token")
    options = parser.parse_args()
    with suppress(KeyboardInterrupt):
        serve(Access(None if options.open else os.environ[TOKEN]), options.port)
