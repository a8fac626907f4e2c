"""Tables and figures for the terminal."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from finops.common.figures import printable


def console() -> Console:
    # In a log or a pipe, nothing may be cut to fit.
    return Console(
        highlight=False, markup=False, emoji=False, soft_wrap=True, width=None if sys.stdout.isatty() else 10_000
    )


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
