"""Leads from the mean rate of some hours to the prices that they had, and from each price to the price book."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from itertools import groupby
from typing import NamedTuple

from finops.common.errors import FinopsError
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.views.report import Report

_log = logging.getLogger(__name__)


class Book(NamedTuple):
    source: Workspace
    groups: Rows
    """These are one day's rows of price_group, or of rent_group."""


@dataclass(frozen=True)
class Stretch:
    """A row of price_stretch."""

    node_class: str
    number: int
    resource: str
    unit: str
    card_rate: Decimal | None
    is_rented: bool
    has_daily_energy: bool
    has_daily_capital: bool
    book_day: date
    book_nodes: list[str]
    first_day: date
    last_day: date
    nodes: list[str]
    hours: Decimal
    cost: Decimal
    rate: Decimal
    actual_rate: Decimal
    energy_rate: Decimal
    capital_rate: Decimal
    line_hours: Decimal
    line_cost: Decimal
    line_rate: Decimal
    steps: dict[str, Decimal] = field(default_factory=dict)
    """They add up to the rate, once the price book has been read."""


@dataclass(frozen=True)
class Price:
    """One price of a class, with a stretch for each resource. `book` has only the groups of nodes that had it."""

    stretches: list[Stretch]
    book: Book | None = None

    @property
    def first(self) -> Stretch:
        return self.stretches[0]

    @property
    def nodes(self) -> set[str]:
        return {node for one in self.stretches for node in one.nodes}


class Rates:
    def __init__(self, rows: Rows, book_on: Callable[[date, bool], Book], most_days: int | None = None) -> None:
        """Takes the rows of price_stretch. If they need over `most_days` of the price book, only the last is read."""
        self.stretches = sorted((Stretch(**row) for row in rows), key=lambda one: (*_price(one), one.first_day))
        days = sorted({one.book_day for one in self.stretches})
        read = days[-1:] if most_days and days[most_days:] else days
        prices = [Price(list(same)) for _, same in groupby(self.stretches, _price)]
        self.prices = [_derived(one, book_on) if one.first.book_day in read else one for one in prices]
        self.origins: Rows = []
        self.notes = []
        if any(one.first.book_day in read and not one.book for one in self.prices):
            self.notes.append("The price book cannot be read now, or no longer has some of these nodes.")
        if any("changed" in one.steps for one in self.stretches):
            self.notes.append("The lines do not give what was charged, as the price book has changed since the run.")

    @classmethod
    def of(cls, report: Report, book_on: Callable[[date, bool], Book]) -> "Rates":
        """For what the report explains, with its rows of rate_origin."""
        rates = cls(report.read("price_stretch"), book_on)
        rates.origins = report.read("rate_origin")
        return rates

    def document(self) -> dict[str, object]:
        groups: dict[str, Rows] = {"price_book": []}
        for price in self.prices:
            for group in price.book.groups if price.book else []:
                about = {"day": price.first.book_day, "number": price.first.number}
                groups.setdefault("rented" if price.first.is_rented else "price_book", []).append(group | about)
        return {"prices": self.stretches, **groups}


def _price(stretch: Stretch) -> tuple[str, int]:
    return stretch.node_class, stretch.number


def _derived(price: Price, book_on: Callable[[date, bool], Book]) -> Price:
    first, used = price.first, price.nodes
    try:
        source, groups = book_on(first.book_day, first.is_rented)
    except FinopsError as fault:
        _log.warning(str(fault))
        return price
    groups = [one for one in groups if one["node_class"] == first.node_class]
    if not first.is_rented:
        # Nodes that are charged at their class's mean have one price, and each its own lines.
        costs = {one["cost_per_day"] for one in groups if set(one["nodes"]) & set(first.book_nodes)}
        groups = [one for one in groups if one["cost_per_day"] in costs and used & set(one["nodes"])]
    if not groups:
        return price
    listed = {one["resource"]: one for one in groups[0]["resources"]}
    for one in price.stretches:
        book = listed.get(one.resource, {})
        steps = {"book": book.get("unit_price", Decimal(0)), "card": one.rate - one.actual_rate}
        if one.has_daily_energy or source.settings.energy == "measured":
            steps["energy"] = one.energy_rate - book.get("energy_price", 0)
        if one.has_daily_capital:
            steps["capital"] = one.capital_rate - book.get("capital_price", 0)
        steps["changed"] = one.rate - sum(steps.values())
        # A rented minute has rounded hours, which move the last places of its price.
        dust = Decimal("5e-7") + one.is_rented * one.actual_rate / 100_000
        one.steps.update({name: step for name, step in steps.items() if abs(step) >= dust or name == "book"})
    return Price(price.stretches, Book(source, groups))
