"""Works out what a class will cost over coming days, by the price book."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from itertools import groupby

from finops.common.days import days_between, month_of
from finops.config.workspace import Workspace
from finops.stages.inputs.price_inputs import price_inputs
from finops.stages.prices import read_priced

PARTS = ("depreciation_cost", "energy_cost", "opex_cost", "site_opex_cost", "capital_cost")
Sums = dict[tuple[str, str], float]
"""The keys are a resource and a column of node_price."""


def period_cost(workspace: Workspace, name: str, first: date, last: date) -> Sums:
    """Sums what the pricing SQL gives for each day, at rated power.

    Pricing every day would take a minute. Within a month in which the price book does not change, a day's cost only
    steps down where a depreciation ends, and otherwise falls evenly with the book value. So a stretch that has the same
    depreciation at both ends is summed from its ends, and any other is halved.
    """
    book = workspace.price_book

    def terms(day: date) -> object:
        begun = [(one.depreciation_from <= day, one.retired <= day) for one in book.placements]
        return month_of(day), price_inputs(book, day), begun

    @cache
    def priced(day: date) -> Sums:
        rows = read_priced(workspace, book, day, "class_price", energy="rated")
        return {(row["resource"], row["part"]): row["amount"] for row in rows if row["node_class"] == name}

    def written_off(day: date) -> float:
        return sum(amount for (_, column), amount in priced(day).items() if column == "depreciation_cost")

    def even_stretches(days: Sequence[date]) -> Iterator[Sequence[date]]:
        if abs(written_off(days[0]) - written_off(days[-1])) < 1e-6:
            yield days
        else:
            yield from even_stretches(days[: len(days) // 2])
            yield from even_stretches(days[len(days) // 2 :])

    total: Sums = defaultdict(float)
    nodes = [one for one in book.placements if one.node_class == name]
    in_service = (day for day in days_between(first, last) if any(one.is_in_service(day) for one in nodes))
    for _, alike in groupby(in_service, terms):
        for days in even_stretches(list(alike)):
            for key, amount in priced(days[0]).items():
                total[key] += (amount + priced(days[-1])[key]) / 2 * len(days)
    return dict(total)
