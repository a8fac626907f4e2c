"""The last step down: from the rate that was charged to the capex and opex lines behind it."""

from collections.abc import Callable
from datetime import date
from typing import Annotated
from weakref import WeakKeyDictionary

from fastapi import Query, Response

from finops.closing.price_books import price_books
from finops.portal.layout import render
from finops.portal.visits import Visiting
from finops.showback.price_tables import price_tables, rate_tables
from finops.views.keys import CLASS, OF_WORKLOADS
from finops.views.question import OnPage
from finops.views.rates import Book, Rates
from finops.views.selection import Selection
from finops.views.warehouse import Warehouse

# Each day of a price book takes as long to work out as the rest of the page.
_MOST_BOOK_DAYS = 3
_KEYS = (CLASS, *OF_WORKLOADS)
# They are read once for each warehouse, to be as near as can be to those that its figures came from.
_books: WeakKeyDictionary[Warehouse, Callable[[date, bool], Book]] = WeakKeyDictionary()


def page(visit: Visiting, question: Annotated[OnPage, Query()]) -> Response:
    selection = Selection.of(question, visit, _KEYS)
    warehouse, classes = visit.reader.warehouse, selection.filters.get(CLASS, ())
    rows = selection.reader(visit, only=OF_WORKLOADS).rows("from price_stretch")
    rows = [row for row in rows if not classes or row["node_class"] in classes]
    rates = Rates(rows, _books.setdefault(warehouse, price_books(visit.workspace)), _MOST_BOOK_DAYS)
    return render(
        "price.html",
        "/price",
        visit,
        selection,
        _KEYS,
        title=", ".join(classes) or "All classes",
        notes=rates.notes if rows else ["Nothing that you may see was on such a node in that period."],
        lines=rate_tables(rates, warehouse.places),
        prices=[(one, price_tables(one)) for one in rates.prices],
    )
