"""What the console's forms post. Its decisions are a person's."""

from fastapi import APIRouter, HTTPException
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from pydantic import ValidationError

from elephas_dagster.server.http.bodies import DECISIONS
from elephas_dagster.server.site import Visiting, own_page

router = APIRouter(include_in_schema=False)
_OFFERED = {it.operation.__name__: it for it in DECISIONS}


@router.post("/do/{verb}")
async def decide(visit: Visiting, verb: str) -> RedirectResponse:
    """Go back to the page that posted, which then shows the decision and offers to undo it."""
    if not (offered := _OFFERED.get(verb)):
        raise HTTPException(404, "There is no such decision.")
    fields = dict(await visit.request.form(max_files=0))
    back = own_page(str(fields.pop("back", "/")))
    try:
        body = offered.body.model_validate({**fields, "by": "person"})
    except ValidationError as error:
        raise RequestValidationError(error.errors()) from None
    outcome = await run_in_threadpool(visit.site.writer.decide, offered.operation, **body.model_dump(), publish=False)
    return RedirectResponse(f"{back}{'&' if '?' in back else '?'}done={outcome.decision_id}", 303)
