"""Checks the host, the origin and the token of every request to the console or to Dagster's UI."""

from starlette.exceptions import HTTPException
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from elephas_dagster.server import sign_in
from elephas_dagster.server.admission import Access
from elephas_dagster.server.request_limits import refusal

_SEND_THE_TOKEN = (
    "Send the token, as `Authorization: Bearer TOKEN`. It is ELEPHAS_TOKEN if the server was given that, "
    "and otherwise the content of db/ocas-elephas/token under the root."
)


class Guard:
    """Passes to `app` only the requests that `access` admits. `api_paths` begin the paths that are not pages."""

    def __init__(self, app: ASGIApp, access: Access, api_paths: tuple[str, ...]) -> None:
        self.app, self.access, self.api_paths = app, access, api_paths
        self.sign_in = sign_in.application(access)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            answer = self.app if scope["type"] == "lifespan" else self._route(HTTPConnection(scope))
        except HTTPException as error:
            answer = WebSocketClose() if scope["type"] == "websocket" else refusal(error)
        await answer(scope, receive, send)

    def _route(self, request: HTTPConnection) -> ASGIApp:
        is_page = request.scope["type"] == "http" and not request.scope["path"].startswith(self.api_paths)
        self._check_source(request, is_page)
        if is_page and sign_in.handles(request):
            return self.sign_in
        if self.access.admits(request):
            return self.app
        if is_page:
            return sign_in.redirect_to_form(request)
        raise HTTPException(401, _SEND_THE_TOKEN, {"WWW-Authenticate": "Bearer"})

    def _check_source(self, request: HTTPConnection, is_page: bool) -> None:
        headers, reads = request.headers, request.scope.get("method") in ("GET", "HEAD")
        host, origin = headers.get("host", ""), headers.get("origin")
        if not self.access.answers_to(host):
            raise HTTPException(403, "This server does not answer to that Host. See `elephas serve --help`.")
        foreign = origin is not None and origin.lower() not in (f"http://{host.lower()}", f"https://{host.lower()}")
        # Another site, such as Dagster's UI, may link to a page and do nothing else.
        linked = reads and headers.get("sec-fetch-dest") == "document" and is_page
        if foreign or (headers.get("sec-fetch-site", "none") not in ("none", "same-origin") and not linked):
            raise HTTPException(403, "Requests from other sites are refused.")
        if not reads and origin is None and is_page:
            raise HTTPException(403, "Forms are taken only from this server's own pages. Programs use its API.")
