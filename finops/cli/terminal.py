"""Tables and figures for the terminal."""

import re
import sys
from collections.abc import Iterable, Sequence
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Decimal

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

CENT = Decimal("0.01")


def console() -> Console:
    # In a log or a pipe, nothing may be cut to fit.
    return Console(
        highlight=False, markup=False, emoji=False, soft_wrap=True, width=None if sys.stdout.isatty() else 10_000
    )


def printable(text: object) -> str:
    """Names come from pods and gateways, and must not steer the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda match: repr(match[0])[1:-1], str(text))


def figure(value: Decimal | float | int | None, places: int = 2) -> str:
    return "unknown" if value is None else f"{value:z,.{places}f}"


def whole_cents(amounts: Sequence[Decimal], total: Decimal | None = None) -> list[Decimal]:
    """Rounds so that the lines add up to the rounded total: the largest remainders get the spare cents."""
    total = sum(amounts, Decimal(0)).quantize(CENT, ROUND_HALF_UP) if total is None else total
    rounded = [amount.quantize(CENT, ROUND_FLOOR) for amount in amounts]
    spare = int((total - sum(rounded, Decimal(0))) / CENT)
    for index in sorted(range(len(amounts)), key=lambda at: rounded[at] - amounts[at])[: max(spare, 0)]:
        rounded[index] += CENT
    return rounded


def print_table(
    title: str,
    headers: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    numeric: Iterable[int],
    total: Sequence[str] = (),
) -> None:
    """`numeric` lists the columns that are set flush right."""
    flush_right = set(numeric)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for index, header in enumerate(headers):
        is_number = index in flush_right
        table.add_column(Text(printable(header)), justify="right" if is_number else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    if total:
        table.add_row(*map(Text, total), style="bold")
    if title:
        console().print(f"\n{printable(title)}", style="bold")
    console().print(table, soft_wrap=False)
