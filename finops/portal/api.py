"""The JSON API: one call for each table."""

from typing import Any

import msgspec
from starlette.requests import Request
from starlette.responses import Response

from finops.portal.downloads import plain
from finops.views.answer import View
from finops.views.reader import Visit

PAGE_SIZE = 500
_ENCODER = msgspec.json.Encoder(decimal_format="number")


def as_json(document: Any, status: int = 200) -> Response:
    return Response(_ENCODER.encode(document), status, media_type="application/json")


def rows(request: Request, visit: Visit) -> Response:
    view = View.asked(visit, request.path_params["table"], request.query_params.multi_items(), "page", "page_size")
    page, period, columns = view.page(PAGE_SIZE), view.selection.period, view.table.columns
    document = {
        "rows": [{column.name: plain(row[column.field]) for column in columns} for row in page.rows],
        "totals": {name: plain(total) for name, total in view.totals(page).items()},
        "currency": view.reader.warehouse.currency,
        "period": {"first_day": period.first, "last_day": period.last, "days_run": period.days_run},
        "is_final": period.is_final,
        "notes": view.notes(),
        "row_count": page.count,
        "page": page.number,
        "next": view.selection.address(request.url.path, page=page.number + 1) if page.has_more else None,
    }
    if view.cost:
        earlier = period.earlier
        against = earlier and {"first_day": earlier.first, "last_day": earlier.last, "days_run": earlier.days_run}
        document["against"] = against and against | {"scale": period.scale}
    return as_json(document)
