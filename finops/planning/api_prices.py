"""An API's price for each kind of token, where the logs give only what each call cost."""

from collections.abc import Sequence
from fractions import Fraction
from math import sqrt
from typing import Any, NamedTuple

from finops.engine.database import Rows

_MOST_ERROR = 0.01
_ASSUMED_NOISE = 0.001


class ByKind(NamedTuple):
    """Tokens, their shares or their prices. `input` is the input that was not cached."""

    input: float
    cached: float
    output: float

    def times(self, other: "ByKind") -> float:
        return sum(one * two for one, two in zip(self, other, strict=True))


def tokens_of(row: dict[str, Any]) -> ByKind:
    return ByKind(row["input_tokens"] - row["cached_tokens"], row["cached_tokens"], row["output_tokens"])


def mix_of(row: dict[str, Any]) -> ByKind:
    tokens = tokens_of(row)
    return ByKind(*(count / sum(tokens) for count in tokens))


def fitted_prices(uses: Rows, mix: ByKind) -> ByKind | None:
    """The prices per 1M that explain the cost of these rows of token_cost best, by least squares.

    None unless they give the price of `mix` with a standard error within 1 %.
    """
    rows = [(tokens_of(row), Fraction(row["cost"])) for row in uses if row["cost"] and not row["unpriced_tokens"]]
    kinds = [0, 1, 2] if any(tokens.cached for tokens, _ in rows) else [0, 2]
    # Without cached tokens in the logs, they count as input.
    wanted = [Fraction(share) for share in (mix if 1 in kinds else (mix.input + mix.cached, mix.output))]
    counts = [[Fraction(tokens[kind]) / 10**6 for kind in kinds] for tokens, _ in rows]
    costs = [cost for _, cost in rows]
    columns = [[row[at] for row in counts] for at in range(len(kinds))]
    products = [[_dot(one, other) for other in columns] for one in columns]
    prices, reach = _solve(products, [_dot(column, costs) for column in columns]), _solve(products, wanted)
    if prices is None or reach is None or min(prices) < 0:
        return None
    if spare := len(rows) - len(kinds):
        noise = sqrt(sum((cost - _dot(row, prices)) ** 2 for row, cost in zip(counts, costs, strict=True)) / spare)
    else:
        # With as many rows as prices the fit is always exact, and says nothing of its own error.
        noise = _ASSUMED_NOISE * float(max(costs))
    if noise * sqrt(_dot(wanted, reach)) >= _MOST_ERROR * _dot(wanted, prices):
        return None
    return ByKind(float(prices[0]), float(prices[-2]), float(prices[-1]))


def _dot(one: Sequence[Fraction], other: Sequence[Fraction]) -> Fraction:
    return sum((left * right for left, right in zip(one, other, strict=True)), Fraction())


def _solve(products: list[list[Fraction]], sums: list[Fraction]) -> list[Fraction] | None:
    """In exact fractions, so that a pivot of 0 means that the rows do not tell the prices apart."""
    rows = [[*row, total] for row, total in zip(products, sums, strict=True)]
    for at in range(len(rows)):
        if not rows[at][at]:
            return None
        pivot = [value / rows[at][at] for value in rows[at]]
        rows = [[value - row[at] * step for value, step in zip(row, pivot, strict=True)] for row in rows]
        rows[at] = pivot
    return [row[-1] for row in rows]
