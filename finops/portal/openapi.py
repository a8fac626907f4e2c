"""The API's description, made from the same declarations as its answers."""

from collections.abc import Sequence
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from finops import __version__
from finops.portal import api
from finops.views import cost
from finops.views.periods import PERIOD_FORMS
from finops.views.reader import Key, Visit
from finops.views.selection import MOST_ROWS_A_PAGE, keys_of
from finops.views.table import Column
from finops.views.tables import TABLES

Json = dict[str, Any]
_TEXT, _WHOLE, _DAY = {"type": "string"}, {"type": "integer"}, {"type": "string", "format": "date"}
_DAYS = {"first_day": _DAY, "last_day": _DAY, "days_run": _WHOLE}
_TYPES = {"text": "string", "day": "string", "month": "string", "flag": "boolean", "count": "integer"}
_REFUSALS = {
    "400": "A parameter is not understood.",
    "401": "Nobody is signed in.",
    "403": "No team lists the viewer, or the table is for admins.",
    "404": "No day of the period has been run, or nothing that the viewer may see matches a filter.",
    "503": "There is no warehouse yet, or the settings cannot be used.",
}


def _object(properties: Json, *, is_whole: bool = True) -> Json:
    required = {"required": list(properties)} if is_whole else {}
    return {"type": "object", "properties": properties, "additionalProperties": False} | required


def _values(columns: Sequence[Column]) -> Json:
    return {
        column.name: {"type": [_TYPES.get(column.kind, "number"), "null"]}
        | ({"format": "date"} if column.kind in ("day", "month") else {})
        for column in columns
    }


def _parameter(name: str, meaning: str, schema: Json) -> Json:
    return {"name": name, "in": "query", "description": meaning, "schema": schema}


def _answer(meaning: str, schema: Json) -> Json:
    return {"description": meaning, "content": {"application/json": {"schema": schema}}}


def _call(name: str, about: str, row: Json, filters: Sequence[Key], options: list[Json], more: Json) -> Json:
    answer = {
        "rows": {"type": "array", "items": row},
        "totals": {
            "type": "object",
            "additionalProperties": {"type": ["number", "null"]},
            "description": "Of all pages.",
        },
        "currency": _TEXT,
        "period": _object(_DAYS),
        "is_final": {"type": "boolean", "description": "Whether all of the period's months are closed."},
        "notes": {"type": "array", "items": _TEXT, "description": "What is missing from the figures."},
        "row_count": _WHOLE,
        "page": _WHOLE,
        "next": {"type": ["string", "null"], "description": "The address of the next page."},
    }
    parameters = [
        _parameter("period", f"As {PERIOD_FORMS}. Default: the latest month.", _TEXT),
        *options,
        *(_parameter(key.name, "Only rows with one of these.", {"type": "array", "items": _TEXT}) for key in filters),
        _parameter("sort", "A column. A `-` before it reverses the order.", _TEXT),
        _parameter("page", "From 1.", _WHOLE | {"minimum": 1, "default": 1}),
        _parameter(
            "page_size", "Rows.", _WHOLE | {"minimum": 1, "maximum": MOST_ROWS_A_PAGE, "default": api.PAGE_SIZE}
        ),
    ]
    responses = {"200": _answer("The rows, unrounded. Null is unknown.", _object(answer | more))}
    responses |= {status: _answer(meaning, _object({"error": _TEXT})) for status, meaning in _REFUSALS.items()}
    return {"get": {"operationId": name, "description": about, "parameters": parameters, "responses": responses}}


def description(request: Request, visit: Visit) -> Response:
    keys = keys_of(visit.workspace.settings)
    names = {"type": "array", "items": {"enum": [key.name for key in keys]}, "maxItems": 2}
    options = [
        _parameter("by", "What to group by. Default: team.", names),
        _parameter("search", "Only rows with this text in a name.", _TEXT),
    ]
    row = _object({key.name: _TEXT for key in keys} | _values(cost.figure_columns()), is_whole=False)
    against = _object(_DAYS | {"scale": {"type": "number"}}) | {"type": ["object", "null"]}
    paths = {"/api/cost": _call("cost", cost.ABOUT, row, keys, options, {"against": against})}
    for name, table in TABLES.items():
        about = f"{table.title}. {visit.reader.warehouse.say(table.about)}" + " For admins." * table.is_for_admins
        paths[f"/api/{name}"] = _call(name, about, _object(_values(table.columns)), table.filters, [], {})
    document: Json = {"openapi": "3.1.0", "info": {"title": "finops", "version": __version__}, "paths": paths}
    if (portal := visit.workspace.settings.portal) and portal.oidc:
        scheme = {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"}
        document |= {"components": {"securitySchemes": {"token": scheme}}, "security": [{"token": []}]}
    return api.as_json(document)
