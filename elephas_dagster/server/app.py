"""The console and the HTTP API as one application, and the server that runs it."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from importlib.metadata import version

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from elephas_dagster import api
from elephas_dagster.pipeline.background_writer import BackgroundWriter
from elephas_dagster.server.admission import Access
from elephas_dagster.server.console import actions, pages
from elephas_dagster.server.guard import Guard
from elephas_dagster.server.http import endpoints
from elephas_dagster.server.request_limits import API_PATHS, Limits, is_for_programs
from elephas_dagster.server.site import TEMPLATES, Site, visit_of


def application(site: Site, access: Access, started: Callable[[], object] = lambda: None) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        # Compiled now, so that no page is slow the first time.
        for name in TEMPLATES.list_templates():
            TEMPLATES.get_template(name)
        with site.writer:
            started()
            yield

    app = FastAPI(
        title="Elephas",
        summary="Long-term memory for an AI agent.",
        version=version("elephas-dagster"),
        lifespan=lifespan,
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        # Those pages load their scripts from a CDN.
        docs_url=None,
        redoc_url=None,
    )
    app.state.site = site
    for module in (pages, actions, endpoints):
        app.include_router(module.router)
    for kind in (api.ElephasError, RequestValidationError, HTTPException):
        app.add_exception_handler(kind, _refusal)
    app.add_middleware(Limits)
    # Added last, so it runs first. It also serves /login and /static.
    app.add_middleware(Guard, access, API_PATHS)
    return app


async def _refusal(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, RequestValidationError):
        faults = [f"{'.'.join(map(str, it['loc'][1:] or it['loc']))}: {it['msg']}." for it in error.errors()[:5]]
        status, message = 422, " ".join(faults)
    elif isinstance(error, HTTPException):
        status, message, headers = error.status_code, error.detail, error.headers
    else:
        status, message = 404 if isinstance(error, api.NotFoundError) else 409, str(error)
    if is_for_programs(request):
        return JSONResponse({"error": message}, status, headers)
    return (await visit_of(request)).bare("refusal", status, message=message, missing=status == 404)


def serve(root: api.Root, access: Access, port: int, dagster_url: str | None, started: Callable[[str], object]) -> None:
    """Serve until an interrupt. `started` is given the address once requests can be made."""
    site, six = Site(root, BackgroundWriter(root), dagster_url), ":" in access.host
    api.status(root, 0)  # refuses a root that cannot be used
    # What an earlier server left undone. Beside Dagster, that is the daemon's work.
    if not dagster_url:
        site.writer.owe()
    try:
        listener = socket.create_server((access.host, port), family=socket.AF_INET6 if six else socket.AF_INET)
    except OSError as error:
        raise api.ElephasError(f"Cannot listen: {error.strerror}. Choose another --port or --host.") from None
    with listener:
        # asyncio sets this only on sockets that it made. Without it, each answer waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        url = f"http://{f'[{access.host}]' if six else access.host}:{listener.getsockname()[1]}"
        app = application(site, access, lambda: started(url))
        # At "info", each address would be logged, and a sign-in link holds the token.
        settings = uvicorn.Config(
            app, lifespan="on", log_level="warning", ws="none", server_header=False, timeout_graceful_shutdown=3
        )
        uvicorn.Server(settings).run([listener])
