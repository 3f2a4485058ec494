"""What the routes share: the root, the writer, and the way that a page is rendered."""

import json
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import quote, urlencode
from zoneinfo import ZoneInfo

import jinja2
from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from jinja2.runtime import Context

from elephas_dagster import api
from elephas_dagster.common import clock, limits
from elephas_dagster.model.predicates import PREDICATES
from elephas_dagster.pipeline.background_writer import BackgroundWriter


@dataclass(frozen=True)
class Site:
    root: api.Root
    writer: BackgroundWriter
    dagster_url: str | None


@dataclass(frozen=True)
class Visit:
    site: Site
    request: Request

    @property
    def root(self) -> api.Root:
        return self.site.root

    def link(self, **changes: object) -> str:
        """Return this page's address, with other parameters."""
        kept = {key: value for key, value in {**self.request.query_params, "done": None, **changes}.items() if value}
        return quote(self.request.scope["path"]) + (f"?{urlencode(kept)}" if kept else "")

    def page(self, template: str, **values: Any) -> HTMLResponse:
        """Render a page, with the queue sizes and the decision that was just made."""
        desk, done = api.desk(self.root), self.request.query_params.get("done")
        decision = api.find_decision(self.root, done) if done else None
        return self.bare(template, desk=desk, zone=ZoneInfo(desk.timezone), done=decision, **values)

    def bare(self, template: str, status_code: int = 200, **values: Any) -> HTMLResponse:
        """Render a page without reading the ledger, which may be broken."""
        shared = {"visit": self, "now": clock.now(), "desk": None, "done": None}
        return HTMLResponse(TEMPLATES.get_template(f"{template}.html").render(shared | values), status_code)


def own_page(address: str) -> str:
    """Return an address that is safe to redirect to: this one if it is on our server, else the first page."""
    return address if re.fullmatch(r"/(?!/)[\w%/?=&+.~-]*", address, re.ASCII) else "/"


async def visit_of(request: Request) -> Visit:
    return Visit(request.app.state.site, request)


Visiting = Annotated[Visit, Depends(visit_of)]


@jinja2.pass_context
def _day(context: Context, time: str, with_time: bool = False) -> str:
    moment = datetime.fromisoformat(time).astimezone(context["zone"])
    return f"{moment.day} {moment:%b %Y}" + (f", {moment:%H:%M}" if with_time else "")


def _counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or f'{one}s'}"


def _initials(name: str) -> str:
    letters = [word[0] for word in name.split() if word[0].isalpha()]
    return "".join(letters[:1] + [it for it in letters[1:] if it.isupper()][-1:]).upper() or "·"


def _ago(time: str) -> str:
    minutes = clock.days_between(time, clock.now()) * 24 * 60
    units = [(size, unit) for size, unit in ((1440, "day"), (60, "hour"), (1, "minute")) if minutes >= size]
    return f"{_counted(int(minutes / units[0][0]), units[0][1])} ago" if units else "just now"


TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("console") / "templates"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.globals["symmetric"] = [name for name, predicate in PREDICATES.items() if predicate.symmetric]
TEMPLATES.globals["limits"] = limits
TEMPLATES.filters |= {
    "ago": _ago,
    "counted": _counted,
    "day": _day,
    "initials": _initials,
    "json": lambda value: json.dumps(value, ensure_ascii=False, indent=2),
    "number": "{:,}".format,
    "segment": lambda text: quote(text, safe=""),
    "words": lambda text: text.replace("_", " "),
}
