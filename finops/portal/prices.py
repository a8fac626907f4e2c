"""The last step down: from the rate that was charged to the capex and opex lines behind it."""

from collections.abc import Callable
from datetime import date
from http import HTTPStatus
from weakref import WeakKeyDictionary

from starlette.requests import Request
from starlette.responses import Response

from finops.closing.price_books import price_books
from finops.portal.layout import render
from finops.showback.price_tables import price_tables, rate_tables
from finops.views.rates import Book, Rates
from finops.views.reader import CLASS, Visit
from finops.views.refusal import RefusalError
from finops.views.selection import Selection
from finops.views.tables import OF_WORKLOADS
from finops.views.warehouse import Warehouse

# Each day of a price book takes as long to work out as the rest of the page.
_MOST_BOOK_DAYS = 3
# They are read once for each warehouse, to be as near as can be to those that its figures came from.
_books: WeakKeyDictionary[Warehouse, Callable[[date, bool], Book]] = WeakKeyDictionary()


def page(request: Request, visit: Visit) -> Response:
    selection = Selection.read(request.query_params.multi_items(), visit, [CLASS, *OF_WORKLOADS], ["period"])
    warehouse, classes = visit.reader.warehouse, selection.filters.get(CLASS, ())
    rows = selection.reader(visit, only=OF_WORKLOADS).rows("from price_stretch")
    if not (rows := [row for row in rows if not classes or row["node_class"] in classes]):
        raise RefusalError(HTTPStatus.NOT_FOUND, "Nothing that you may see was on such a node in that period.")
    rates = Rates(rows, _books.setdefault(warehouse, price_books(visit.workspace)), _MOST_BOOK_DAYS)
    return render(
        "price.html",
        "/price",
        visit,
        selection,
        title=", ".join(classes) or "All classes",
        notes=rates.notes,
        lines=rate_tables(rates, warehouse.places),
        prices=[(one, price_tables(one)) for one in rates.prices],
    )
