"""Limits on Elephas's own routes: what a request may hold, and what a page may load."""

import msgspec
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from elephas_dagster.common import limits

LARGEST_BODY = limits.EVENT.most
LONGEST_QUERY = 16 << 10
API_PATHS = "/api/", "/openapi.json"
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With no-referrer, a browser would hide the Origin of our own forms too.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def is_for_programs(request: Request) -> bool:
    return bool(request.scope["path"].startswith(API_PATHS))


def refusal(error: HTTPException) -> Response:
    return JSONResponse({"error": error.detail}, error.status_code, {**HEADERS, **(error.headers or {})})


class Limits:
    """Refuses a request that is too large or malformed, and adds the security headers to each response."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        caching = "no-cache" if scope["path"].startswith("/static/") else "no-store"

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update({**HEADERS, "Cache-Control": caching})
            await send(message)

        try:
            unread: list[Message] = [{"type": "http.request", "body": await _body(Request(scope, receive))}]
        except ClientDisconnect:
            return None
        except HTTPException as error:
            return await refusal(error)(scope, receive, send)

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, replay, send_with_headers)


async def _body(request: Request) -> bytes:
    if len(request.scope["query_string"]) + len(request.scope["path"]) > LONGEST_QUERY:
        raise HTTPException(414, f"An address may have at most {LONGEST_QUERY} bytes.")
    body, too_large = bytearray(), HTTPException(413, f"A request may have at most {LARGEST_BODY} bytes.")
    if int(request.headers.get("content-length", 0)) > LARGEST_BODY:
        raise too_large
    async for chunk in request.stream():
        body += chunk
        if len(body) > LARGEST_BODY:
            raise too_large
    if request.method == "POST" and is_for_programs(request):
        # No form can send this type, and another site's script would have to ask first.
        if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            raise HTTPException(415, "Send JSON, with `Content-Type: application/json`.")
        # Python's own parser lets half characters and NaN through, which the ledger cannot hold.
        try:
            msgspec.json.decode(body)
        except (ValueError, RecursionError) as error:
            raise HTTPException(400, f"The body is not JSON: {error}.") from None
    return bytes(body)
