"""Rounds and formats figures and names for printing."""

import re
from collections.abc import Sequence
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from typing import Any

CENT = Decimal("0.01")
# In ISO 4217, the minor unit of these currencies is not a hundredth.
_MINOR_PLACES = {
    0: "BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF",
    3: "BHD IQD JOD KWD LYD OMR TND",
    4: "CLF UYW",
}
_PRINTING = Context(prec=100, rounding=ROUND_HALF_UP)
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\ufffe\uffff]")
Figure = Decimal | float | int | None


def printable(text: object) -> str:
    """Names come from pods and gateways, and must not steer a terminal or break a document."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def figure(value: Figure, places: int = 2) -> str:
    if isinstance(value, Decimal) and value.is_finite():
        # Python formats a decimal with `z` ten times more slowly.
        rounded = value.quantize(Decimal(1).scaleb(-places), context=_PRINTING)
        return f"{rounded or abs(rounded):,f}"
    return "unknown" if value is None else f"{value:z,.{places}f}"


def signed(value: Decimal | float, places: int = 2) -> str:
    text = figure(value, places)
    return f"+{text}" if value > 0 and text.strip("0.") else text


def minor_places(currency: str | None) -> int:
    return next((places for places, codes in _MINOR_PLACES.items() if currency in codes.split()), 2)


def cents(amount: Decimal, unit: Decimal = CENT) -> Decimal:
    return amount.quantize(unit, ROUND_HALF_UP)


def whole_cents(amounts: Sequence[Decimal], total: Decimal | None = None, unit: Decimal = CENT) -> list[Decimal]:
    """Rounds so that the lines add up to the rounded total: the largest remainders get the spare cents."""
    total = cents(sum(amounts, Decimal(0)), unit) if total is None else total
    rounded = [amount.quantize(unit, ROUND_FLOOR) for amount in amounts]
    spare = int((total - sum(rounded, Decimal(0))) / unit)
    order = sorted(range(len(amounts)), key=lambda at: rounded[at] - amounts[at])
    for step in range(abs(spare) if amounts else 0):
        if spare > 0:
            rounded[order[step % len(order)]] += unit
        else:
            rounded[order[-1 - step % len(order)]] -= unit
    return rounded


def total_of(rows: list[dict[str, Any]], column: str = "cost") -> Decimal:
    zero = Decimal(0)
    return sum((row[column] or zero for row in rows), zero)
