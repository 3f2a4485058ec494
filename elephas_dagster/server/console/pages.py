"""The console's pages."""

from collections.abc import Sequence
from typing import Any, Literal

from fastapi import APIRouter
from fastapi.responses import HTMLResponse, RedirectResponse, Response

from elephas_dagster import api, config
from elephas_dagster.browse.dossier import Shelf
from elephas_dagster.browse.review_queues import Queue
from elephas_dagster.browse.selections import Lesson
from elephas_dagster.common import clock
from elephas_dagster.model.conversation import ClaimStatus, Lens
from elephas_dagster.server.console import drawing
from elephas_dagster.server.fields import Offset, Question
from elephas_dagster.server.site import Visiting

router = APIRouter(include_in_schema=False)
SIZE = 20
SHORT = 8
RUNS_CHARTED = 60


@router.get("/")
def overview(visit: Visiting, files: Offset = 0) -> HTMLResponse:
    status, runs = api.status(visit.root, files + SHORT), api.journal(visit.root, RUNS_CHARTED).items[::-1]
    trends = {
        okr.name: drawing.trend(
            [it for it in [*[run.okrs.get(okr.name) for run in runs], okr.value] if it is not None], okr.target
        )
        for okr in status.okrs
    }
    decisions = api.list_decisions(visit.root, 5)
    return visit.page("overview", status=status, trends=trends, decisions=decisions, files=files, size=SHORT)


@router.get("/search")
def search(visit: Visiting, q: Question = "", type: str = "", at: Offset = 0) -> HTMLResponse:
    q = q.strip()
    answer = api.query(visit.root, q, type or None, include_candidates=bool(q), limit=SIZE, offset=at)
    recalled = api.recall(visit.root, q, limit=SHORT, diagnostics=True) if q and not at and not type else None
    return visit.page("search", q=q, type=type, answer=answer, recalled=recalled, at=at, size=SIZE)


@router.get("/entity/{target:path}")
def entity(
    visit: Visiting,
    target: str,
    shelf: Shelf = "current",
    at: Offset = 0,
    merges: Offset = 0,
    inferences: Offset = 0,
    decisions: Offset = 0,
) -> HTMLResponse:
    dossier, zone = api.dossier(visit.root, target, shelf, SIZE, at), config.load(visit.root).zone
    return visit.page(
        "entity",
        it=dossier,
        timeline=drawing.timeline(dossier.history, clock.now(), zone),
        picture=drawing.constellation(dossier.neighbours),
        shelf=shelf,
        offsets={"at": at, "merges": merges, "inferences": inferences, "decisions": decisions},
        size=SIZE,
        short=SHORT,
    )


@router.get("/why/{target:path}")
def trail(visit: Visiting, target: str, at: Offset = 0) -> HTMLResponse:
    return visit.page("trail", trail=api.why(visit.root, target, at + SHORT), at=at, size=SHORT)


@router.get("/review")
def first_queue(visit: Visiting) -> RedirectResponse:
    desk = api.desk(visit.root)
    sizes = {"matches": desk.matches, "conflicts": desk.conflicts, "candidates": desk.candidates}
    return RedirectResponse(f"/review/{next((name for name in sizes if sizes[name]), 'matches')}", 303)


@router.get("/review/{name}")
def review(
    visit: Visiting, name: Literal["matches", "candidates", "conflicts"], about: str = "", at: Offset = 0
) -> Response:
    root = visit.root
    queue: Queue[Any]
    shown: Sequence[Sequence[Any]]
    if name == "matches":
        queue = api.matches_to_review(root, about or None, SHORT, at)
        shown = [(it.a, it.b) for it in queue.items.values()]
    elif name == "candidates":
        queue = api.candidates_to_review(root, SHORT, at)
        shown = [[it] for it in queue.items.values()]
    else:
        queue = api.conflicts_to_review(root, SHORT, at)
        shown = list(queue.items.values())
    if at and not queue.items:
        return RedirectResponse(visit.link(at=0, done=visit.request.query_params.get("done")), 303)
    trails = {it.id: api.why(root, it.id, 3) for first in shown[:1] for it in first}
    return visit.page(f"review_{name}", name=name, queue=queue, trails=trails, at=at, size=SHORT)


@router.get("/claims")
def claims(
    visit: Visiting, lens: Lens | None = None, status: ClaimStatus | None = None, at: Offset = 0
) -> HTMLResponse:
    found = api.list_claims(visit.root, lens, status, SIZE, at)
    return visit.page("claims", claims=found, lens=lens, status=status, at=at, size=SIZE)


@router.get("/decisions")
def decisions(visit: Visiting, at: Offset = 0) -> HTMLResponse:
    return visit.page("decisions", decisions=api.list_decisions(visit.root, SIZE, at), at=at, size=SIZE)


@router.get("/diary")
def diary(visit: Visiting, at: Offset = 0) -> HTMLResponse:
    return visit.page("diary", entries=api.diary(visit.root, SHORT, at), at=at, size=SHORT)


@router.get("/diary/{run_id}")
def run(visit: Visiting, run_id: str, lesson: Lesson = "nodes", at: Offset = 0) -> HTMLResponse:
    return visit.page("run", entry=api.learned(visit.root, run_id, lesson, SIZE, at), lesson=lesson, at=at, size=SIZE)


@router.get("/reference")
def reference(visit: Visiting) -> HTMLResponse:
    return visit.page("reference", schema=visit.request.app.openapi())
