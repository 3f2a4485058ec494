"""Signs a browser in, by a link or by a form. These are the only routes that need no token."""

from pathlib import Path
from urllib.parse import quote, urlencode

from starlette.applications import Starlette
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from elephas_dagster.server.admission import Access
from elephas_dagster.server.request_limits import Limits
from elephas_dagster.server.site import TEMPLATES, own_page


def handles(request: HTTPConnection) -> bool:
    """Whether a request is for the form, for the static files that it shares with the console, or from a link."""
    path = request.scope["path"]
    is_link = request.scope["method"] == "GET" and "token" in request.query_params
    return is_link or path == "/login" or path.startswith("/static/")


def redirect_to_form(request: HTTPConnection) -> Response:
    # What was posted cannot be fetched again.
    page = _page(request) if request.scope["method"] == "GET" else "/"
    return RedirectResponse("/login" if page == "/" else f"/login?{urlencode({'next': page})}", 303)


def application(access: Access) -> ASGIApp:
    def enter(request: Request, token: str | None, page: str) -> Response:
        response = RedirectResponse(page, 303)
        if token and access.is_token(token):
            # Behind a TLS proxy, only a form's Origin may tell of it.
            secure = request.headers.get("origin", request.scope["scheme"]).startswith("https")
            response.set_cookie(access.cookie_name, access.cookie_value, secure=secure, httponly=True, samesite="lax")
        elif not access.admits(request):
            wrong = token is not None
            form = TEMPLATES.get_template("login.html").render(page=page, wrong=wrong)
            return HTMLResponse(form, 401 if wrong else 200)
        return response

    async def by_form(request: Request) -> Response:
        fields = await request.form(max_files=0) if request.method == "POST" else request.query_params
        token = str(fields["token"]) if "token" in fields else None
        return enter(request, token, own_page(str(fields.get("next", "/"))))

    async def by_link(request: Request) -> Response:
        return enter(request, request.query_params.get("token"), _page(request))

    routes = [
        Route("/login", by_form, methods=["GET", "POST"]),
        Mount("/static", StaticFiles(directory=Path(__file__).with_name("console") / "static")),
        Route("/{page:path}", by_link),
    ]
    return Limits(Starlette(routes=routes))


def _page(request: HTTPConnection) -> str:
    """Return the address that was asked for, without its token."""
    query = urlencode([(key, value) for key, value in request.query_params.multi_items() if key != "token"])
    return own_page(quote(request.scope["raw_path"], safe="/%") + (f"?{query}" if query else ""))
