"""The last step down: from the price of a class's hour to the capex and opex lines behind it."""

import logging
from datetime import date
from http import HTTPStatus
from weakref import WeakKeyDictionary

from starlette.requests import Request
from starlette.responses import Response

from finops.closing.periods import Periods
from finops.common.days import month_of
from finops.common.errors import FinopsError, listing
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.portal.layout import render
from finops.stages.prices import price_groups, rent_groups
from finops.views.derivation import Derivation
from finops.views.reader import CLASS, Visit
from finops.views.refusal import RefusalError
from finops.views.selection import Selection
from finops.views.warehouse import Warehouse
from finops.views.wording import RESOURCES, UNITS

_PRICES = """
    select cluster || '/' || node as node, resource, unit, unit_price, is_rented
    from node_price semi join workload_cost using (day, cluster, node)
    where node_class = $name order by all
"""
_log = logging.getLogger(__name__)
_books: WeakKeyDictionary[Warehouse, dict[tuple[date, bool], tuple[Workspace, Rows]]] = WeakKeyDictionary()


def page(request: Request, visit: Visit) -> Response:
    selection = Selection.read(request.query_params.multi_items(), visit, [CLASS], ["period"])
    day, names = selection.period.last, selection.filters.get(CLASS, ())
    if len(names) != 1 or selection.period.first != day:
        raise RefusalError(HTTPStatus.BAD_REQUEST, "A price is of one `class` on one day, as period=2026-03-31.")
    if not (charged := selection.reader(visit, only=()).rows(_PRICES, {"name": names[0]})):
        raise RefusalError(HTTPStatus.NOT_FOUND, "Nothing that you may see was on that class on that day.")
    is_rented, notes = charged[0]["is_rented"], []
    try:
        book, groups = _book(visit, day, is_rented=is_rented)
    except FinopsError as fault:
        _log.warning(str(fault))
        book, groups = visit.workspace, []
    nodes = {row["node"] for row in charged}
    groups = [one for one in groups if one["node_class"] == names[0] and (is_rented or nodes & set(one["nodes"]))]
    if not groups:
        notes.append("The price book cannot be read now, or no longer has these nodes.")
    elif _differs(groups, charged):
        notes.append(
            "The lines below do not give exactly what was charged. Energy may be measured, or the class charged at "
            "its mean; or else the price book has changed since the last run."
        )
    is_monthly = book.settings.depreciation == "monthly"
    return render(
        "price.html",
        "/price",
        visit,
        selection,
        title=names[0],
        chips=[],
        notes=notes,
        is_frozen=book.is_frozen,
        charged=charged,
        used=lambda group: listing(sorted(nodes.intersection(group["nodes"])), most=4),
        rents=groups if is_rented else [],
        owned=[]
        if is_rented
        else [(one, Derivation(one, book.settings.currency, is_monthly).rows()) for one in groups],
        resources=RESOURCES,
        units=UNITS,
    )


def _book(visit: Visit, day: date, *, is_rented: bool) -> tuple[Workspace, Rows]:
    """Read once for each warehouse, so that it is as near as can be to the one that the figures came from."""
    known = _books.setdefault(visit.reader.warehouse, {})
    if (day, is_rented) not in known:
        book = Periods(Workspace(visit.workspace.root, visit.workspace.settings)).as_closed(month_of(day))
        known[day, is_rented] = book, (rent_groups if is_rented else price_groups)(book, day)
    return known[day, is_rented]


def _differs(groups: Rows, charged: Rows) -> bool:
    def price(node: str, resource: str) -> float | None:
        group = next((one for one in groups if node in one.get("nodes", [node])), {})
        return next(
            (float(one["unit_price"]) for one in group.get("resources", []) if one["resource"] == resource), None
        )

    prices = ((price(row["node"], row["resource"]), float(row["unit_price"])) for row in charged)
    return any(derived is None or abs(derived - used) > 1e-6 * max(used, 1) for derived, used in prices)
