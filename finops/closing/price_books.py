"""Prices a day from a price book: the workspace's own, or the one that made that day's figures."""

from collections.abc import Callable
from datetime import date
from functools import cache
from typing import NamedTuple

from finops.closing.periods import Periods
from finops.common.days import month_of
from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.stages.prices import open_priced, price_groups, rent_groups
from finops.views.rates import Book


class PriceList(NamedTuple):
    owned: Rows
    rented: Rows
    unborne: Rows
    unpriced: list[str]
    """Why each other rented class has no price. That stops a run only on a day on which it has nodes."""


def price_list(workspace: Workspace, day: date) -> PriceList:
    book = workspace.price_book
    with open_priced(workspace, book, day) as engine:
        found = PriceList(engine.read("price_group"), rent_groups(workspace, day), engine.read("unborne_cost"), [])
    for name in sorted(set(book.hardware.rented_classes) - {group["node_class"] for group in found.rented}):
        try:
            book.rent(name, day)
        except ConfigError as problem:
            found.unpriced.append(str(problem))
    if not (found.owned or found.rented):
        lack = f"{book.register_path} has no node in service on {day}. Add one, or choose another --day."
        raise ConfigError(found.unpriced[0] if found.unpriced else lack)
    return found


def price_books(workspace: Workspace) -> Callable[[date, bool], Book]:
    """The result takes a day, and whether the rented classes are wanted. A closed month has the book of its close."""
    periods = cache(lambda: Periods(Workspace(workspace.root, workspace.settings)))

    @cache
    def book_on(day: date, is_rented: bool) -> Book:
        source = periods().as_closed(month_of(day))
        return Book(source, (rent_groups if is_rented else price_groups)(source, day))

    return book_on
