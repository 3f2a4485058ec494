"""The HTTP API. It offers no Cypher, no erasure and no way to name a folder."""

from collections.abc import Callable
from dataclasses import dataclass, make_dataclass
from functools import wraps
from typing import Any, TypeVar, get_type_hints

import msgspec
from fastapi import APIRouter, Depends, Response
from fastapi.security import HTTPBearer

from elephas_dagster import api
from elephas_dagster.browse.provenance import Trail
from elephas_dagster.browse.query import Answer
from elephas_dagster.conversations.claim_decisions import ClaimView
from elephas_dagster.facts.promotions import Queue, Tier, Waiting
from elephas_dagster.identity.merges import Pair
from elephas_dagster.lookup.views import DecisionView, FactView, Page
from elephas_dagster.model.conversation import ClaimStatus, Event, Lens
from elephas_dagster.pipeline.deciding import Outcome
from elephas_dagster.pipeline.status import Status
from elephas_dagster.retrieval.packs import ContextPack
from elephas_dagster.retrieval.results import Recalled
from elephas_dagster.server.fields import InAddress, Limit, NameInAddress, Offset, Time
from elephas_dagster.server.http import bodies
from elephas_dagster.server.site import Visiting

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Refusal:
    error: str


@dataclass(frozen=True)
class Injection:
    """Both are null when nothing is remembered. `prompt` is the pack as quoted data, ready for a model."""

    pack: ContextPack | None
    prompt: str | None


_REFUSALS = {
    "404": "Nothing goes by that name",
    "409": "Refused by the memory's rules",
    "422": "A field is missing or wrong",
    "4XX": "Refused for its token, host, origin, size or encoding",
}
router = APIRouter(
    prefix="/api",
    responses={code: {"model": Refusal, "description": text} for code, text in _REFUSALS.items()},
    # This only describes the token. The guard is what checks it.
    dependencies=[Depends(HTTPBearer(auto_error=False, description="ELEPHAS_TOKEN, or what the token file holds."))],
)


def _route(method: str, path: str, **options: Any) -> Callable[[F], F]:
    """The result is encoded as the command's --json encodes it, and described by its type."""

    def register(function: F) -> F:
        @wraps(function)
        def respond(**arguments: Any) -> Response:
            return Response(msgspec.json.encode(function(**arguments)), media_type="application/json")

        router.add_api_route(path, respond, methods=[method], **options)
        return function

    return register


@_route("GET", "/status")
def status(visit: Visiting) -> Status:
    """Counts, queues, unreadable files and OKRs."""
    return api.status(visit.root)


@_route("GET", "/query")
def query(
    visit: Visiting,
    text: InAddress = "",
    type: NameInAddress | None = None,
    include_candidates: bool = False,
    as_of: Time | None = None,
    known_at: Time | None = None,
    limit: Limit = 50,
    offset: Offset = 0,
) -> Answer:
    """Find nodes by part of a name, or by an id or identifier."""
    when = {"as_of": as_of, "known_at": known_at}
    return api.query(visit.root, text, type, include_candidates=include_candidates, limit=limit, offset=offset, **when)


@_route("GET", "/why")
def why(visit: Visiting, target: NameInAddress, limit: Limit = 50) -> Trail:
    """The signals, merges and decisions behind a node, a fact or an inference."""
    return api.why(visit.root, target, limit)


@_route("POST", "/recall")
def recall(visit: Visiting, body: bodies.Recall) -> Recalled:
    """The few things that bear on a question, and whether they answer it."""
    return api.recall(visit.root, **body.model_dump(), by="agent")


@_route("POST", "/extract", response_model=make_dataclass("Event", get_type_hints(Event).items()))
def extract(visit: Visiting, body: bodies.Extract) -> Event:
    """Capture one event of a conversation."""
    event = api.extract(visit.root, **body.model_dump())
    if not visit.site.dagster_url:
        visit.site.writer.owe()
    return event


@_route("POST", "/inject")
def inject(visit: Visiting, body: bodies.Inject) -> Injection:
    """What an anima should have in mind for its next turn, within a budget."""
    pack = api.inject(visit.root, **body.model_dump())
    return Injection(pack, pack.as_prompt() if pack else None)


@_route("GET", "/facts")
def current_facts(
    visit: Visiting,
    subject: NameInAddress | None = None,
    predicate: NameInAddress | None = None,
    as_of: Time | None = None,
    known_at: Time | None = None,
    include_stale: bool = False,
    limit: Limit = 200,
    offset: Offset = 0,
) -> Page[FactView]:
    """The facts that hold now, or at a time."""
    return api.current(
        visit.root,
        subject,
        predicate,
        as_of=as_of,
        known_at=known_at,
        include_stale=include_stale,
        limit=limit,
        offset=offset,
    )


@_route("GET", "/facts/timeline")
def timeline(
    visit: Visiting,
    subject: NameInAddress,
    predicate: NameInAddress | None = None,
    known_at: Time | None = None,
    limit: Limit = 1000,
) -> Page[FactView]:
    """Every interval of a subject's facts, from the earliest."""
    return api.timeline(visit.root, subject, predicate, known_at=known_at, limit=limit)


@_route("GET", "/claims")
def list_claims(
    visit: Visiting,
    lens: Lens | None = None,
    status: ClaimStatus | None = None,
    limit: Limit = 100,
    offset: Offset = 0,
    anima_id: NameInAddress | None = None,
) -> Page[ClaimView]:
    """The owner's claims, the newest first. Those that are forgotten are refused."""
    return api.list_claims(visit.root, lens, status, limit, offset, by="agent", anima_id=anima_id)


@_route("GET", "/reviews")
def reviews(visit: Visiting, about: NameInAddress | None = None, limit: Limit = 100, offset: Offset = 0) -> Page[Pair]:
    """Possible matches, with the evidence for and against."""
    return api.reviews(visit.root, about, limit, offset)


@_route("GET", "/candidates")
def list_candidates(
    visit: Visiting, status: Queue | None = None, tier: Tier | None = None, limit: Limit = 100, offset: Offset = 0
) -> Page[Waiting]:
    """What is pending or in conflict."""
    return api.list_candidates(visit.root, status, tier, limit, offset)


@_route("GET", "/decisions")
def list_decisions(visit: Visiting, limit: Limit = 50, offset: Offset = 0) -> Page[DecisionView]:
    """Decisions, the newest first, beginning with any that are queued."""
    return api.list_decisions(visit.root, limit, offset, by="agent")


def _decision(path: str, operation: Callable[..., Outcome], model: type[bodies.Decision], description: str) -> None:
    def decide(visit: Visiting, body: bodies.Decision) -> Outcome:
        return visit.site.writer.decide(operation, **body.model_dump(), publish=False)

    decide.__annotations__["body"] = model
    _route("POST", path, name=operation.__name__, description=description)(decide)


for offered in bodies.DECISIONS:
    _decision(*offered)
