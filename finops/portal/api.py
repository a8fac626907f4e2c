"""The JSON API: one call for each view. FastAPI checks the parameters, and describes both them and the answers."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Any, cast

from fastapi import APIRouter, Query, Response
from fastapi.openapi.utils import get_openapi
from pydantic import BaseModel, ConfigDict, Field, create_model

from finops import __version__
from finops.portal.visits import Visiting
from finops.render.rows import encode_json, plain
from finops.schema.vocabulary import Vocabulary
from finops.views.answer import Answer
from finops.views.cost import CostRow
from finops.views.declared import VIEWS
from finops.views.keys import Key
from finops.views.page import Page
from finops.views.periods import Period
from finops.views.question import Grouped, Names, Paged, Question
from finops.views.selection import groupings, keys_of
from finops.views.view import View

PAGE_SIZE = 500
_TYPES = {"text": str, "day": date, "month": date, "flag": bool, "count": int}
_REFUSALS = {
    400: "A parameter is not understood.",
    401: "Nobody is signed in.",
    403: "No team lists the viewer, or the table is for admins.",
    404: "No day of the period has been run, or nothing that the viewer may see matches a filter.",
    503: "There is no warehouse yet, or the settings cannot be used.",
    "default": "The server's log says what went wrong.",
}


class Refusal(BaseModel):
    error: str


class Days(BaseModel):
    first_day: date
    last_day: date
    days_run: int


class Against(Days):
    scale: float


class Rows(BaseModel):
    model_config = ConfigDict(extra="forbid")

    totals: dict[str, float | None] = Field(description="Of all pages. The rows add up to them.")
    currency: str
    period: Days = Field(description="The days that the rows cover. Some tables have only whole months.")
    is_final: bool = Field(description="Whether all of the period's months are closed.")
    notes: list[str] = Field(description="What is missing from the figures.")
    row_count: int
    page: int
    next: str | None = Field(description="The address of the next page.")


def _days(period: Period) -> dict[str, Any]:
    return {"first_day": period.first, "last_day": period.last, "days_run": period.days_run}


def document_of(answer: Answer, page: Page) -> dict[str, Any]:
    """It is not checked against its model, which would turn exact decimals into floats."""
    columns = page.view.columns
    document = {
        "rows": [{column.name: plain(vars(row)[column.field]) for column in columns} for row in page.rows],
        "totals": {name: plain(total) for name, total in page.totals.items()},
        "currency": page.reader.warehouse.currency,
        "period": _days(answer.period),
        "is_final": answer.period.is_final,
        "notes": answer.notes(),
        "row_count": page.count,
    }
    if answer.cost:
        earlier = answer.cost.earlier
        document["against"] = earlier and _days(earlier) | {"scale": answer.period.scale}
    return document


def _rows(answer: Answer) -> Response:
    page = answer.page(PAGE_SIZE)
    following = answer.selection.address(f"/api/{page.view.name}", page=page.number + 1) if page.has_more else None
    document = document_of(answer, page) | {"page": page.number, "next": following}
    return Response(encode_json(document), media_type="application/json")


def _add_call(calls: APIRouter, view: View, keys: Sequence[Key], methods: list[str], say: Vocabulary) -> None:
    is_cost, title = view is CostRow.view, view.name.title().replace("_", "")
    filters: dict[str, Any] = {
        f"filter_{at}": (Names, Field([], alias=key.name, description="Only rows with one of these."))
        for at, key in enumerate(keys)
    }
    question = create_model(f"{title}Question", __base__=(Paged, Grouped) if is_cost else Paged, **filters)
    fields: dict[str, Any] = {one.name: (_TYPES.get(one.kind, float) | None, ...) for one in view.columns}
    fields |= {f"key_{at}": (str, Field("", alias=name)) for at, name in enumerate(groupings(keys) if is_cost else ())}
    row = create_model(f"{title}Row", __config__=ConfigDict(extra="forbid"), **fields)
    more: dict[str, Any] = {"rows": (list[row], ...)} | ({"against": (Against | None, ...)} if is_cost else {})

    def call(visit: Visiting, asked: Annotated[question, Query()]) -> Response:
        return _rows(Answer.to(cast(Question, asked), visit, view.name))

    calls.add_api_route(
        f"/api/{view.name}",
        call,
        methods=methods,
        operation_id=view.name,
        summary=say(view.title),
        description=say(view.about) + " For admins." * view.is_for_admins,
        response_model=create_model(title, __base__=Rows, **more),
        response_description="The rows, unrounded. Null is unknown.",
        responses={status: {"model": Refusal, "description": meaning} for status, meaning in _REFUSALS.items()},  # type: ignore[misc]
    )


def router(keys: Sequence[Key], methods: list[str], say: Vocabulary | None = None) -> APIRouter:
    calls = APIRouter()
    for view in (CostRow.view, *VIEWS.values()):
        _add_call(calls, view, keys if view is CostRow.view else view.filters, methods, say or Vocabulary())
    return calls


def no_such_table(visit: Visiting, name: str) -> Response:
    return _rows(Answer.to(Question(), visit, name))


def description(visit: Visiting) -> Response:
    """It is made for each request, as the dimensions follow the settings."""
    calls = router(keys_of(visit.workspace.settings), ["GET"], visit.reader.warehouse.say)
    document = get_openapi(title="finops", version=__version__, routes=calls.routes)
    if visit.workspace.settings.portal:
        document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"token": []}]
    return Response(encode_json(document), media_type="application/json")
