"""Prices a day from the price book that made its figures: that of the close, or else the workspace's own."""

from collections.abc import Callable
from datetime import date
from functools import cache

from finops.closing.periods import Periods
from finops.common.days import month_of
from finops.config.workspace import Workspace
from finops.stages.prices import price_groups, rent_groups
from finops.views.rates import Book


def price_books(workspace: Workspace) -> Callable[[date, bool], Book]:
    """The result takes a day, and whether the rented classes are wanted. It reads each book and day only once."""
    periods = cache(lambda: Periods(Workspace(workspace.root, workspace.settings)))

    @cache
    def book_on(day: date, is_rented: bool) -> Book:
        source = periods().as_closed(month_of(day))
        return Book(source, (rent_groups if is_rented else price_groups)(source, day))

    return book_on
