"""Prints lines and tables on the terminal."""

import sys

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from finops.common.figures import printable
from finops.render.table import Table


def console() -> Console:
    # In a log or a pipe, nothing may be cut to fit.
    return Console(
        highlight=False, markup=False, emoji=False, soft_wrap=True, width=None if sys.stdout.isatty() else 10_000
    )


def say(*lines: str, style: str | None = None) -> None:
    """Prints each line with its control characters escaped, since names come from pods and gateways."""
    for line in lines:
        console().print(printable(line), style=style)


def print_table(table: Table) -> None:
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column in table.columns:
        header = Text(printable(column.header))
        grid.add_column(header, justify="right" if column.is_number else "left", overflow="fold")
    for line in table.lines:
        grid.add_row(*(Text(printable(cell)) for cell in line))
    if table.footer:
        grid.add_row(*map(Text, table.footer), style="bold")
    if table.title:
        say("", table.title, style="bold")
    console().print(grid, soft_wrap=False)
    say(*table.notes)
