"""The last step down: from the rate that was charged to the capex and opex lines behind it."""

import threading
from collections.abc import Callable
from datetime import date
from typing import Annotated

from cachetools import LRUCache, cached
from fastapi import Query, Response

from finops.closing.close import stamp_of_settings
from finops.closing.price_books import price_books
from finops.portal.layout import render
from finops.portal.visits import Visiting
from finops.showback.price_tables import price_tables, rate_tables
from finops.views.keys import CLASS, OF_WORKLOADS
from finops.views.question import OnPage
from finops.views.rates import Book, Rates
from finops.views.reader import Visit
from finops.views.selection import Selection

# Each day of a price book takes as long to work out as the rest of the page.
_MOST_BOOK_DAYS = 3
_KEYS = (CLASS, *OF_WORKLOADS)


def _state(visit: Visit) -> object:
    closed = (month for month, row in visit.reader.warehouse.periods.items() if row["status"] == "closed")
    return stamp_of_settings(visit.workspace), *closed


@cached(LRUCache(1), key=_state, lock=threading.Lock())
def _books(visit: Visit) -> Callable[[date, bool], Book]:
    """A new warehouse keeps them, unless their files have changed or a month has been closed."""
    return cached(LRUCache(1000), condition=threading.Condition())(price_books(visit.workspace))


def page(visit: Visiting, question: Annotated[OnPage, Query()]) -> Response:
    selection = Selection.of(question, visit, _KEYS)
    warehouse, classes = visit.reader.warehouse, selection.filters.get(CLASS, ())
    rows = selection.reader(visit, only=OF_WORKLOADS).rows("from price_stretch")
    rows = [row for row in rows if not classes or row["node_class"] in classes]
    rates = Rates(rows, _books(visit), _MOST_BOOK_DAYS)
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
