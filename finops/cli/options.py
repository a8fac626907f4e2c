"""This module declares the options that several commands share."""

import re
from datetime import date
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from finops.common.errors import ConfigError
from finops.common.named_periods import FORMS

if TYPE_CHECKING:
    from finops.config.workspace import Workspace


def _given_or_inherited(context: typer.Context, folder: Path | None) -> Path | None:
    """--workspace may stand before or after the command, and a command inherits `obj` from the one above it."""
    context.obj = given = folder or context.obj
    return given


_WORKSPACE_HELP = "The workspace. Default: FINOPS_WORKSPACE, or this folder."
WorkspaceDir = Annotated[
    Path | None, typer.Option("--workspace", "-w", metavar="DIR", callback=_given_or_inherited, help=_WORKSPACE_HELP)
]
Format = Annotated[Literal["table", "csv", "json"], typer.Option("--format", help="How to print the rows.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, unrounded.")]


def _month(text: str) -> str:
    if not re.fullmatch(r"2\d{3}-(0[1-9]|1[0-2])", text):
        raise ConfigError(f"'{text}' is not a month. Write it as 2026-03.")
    return text


def _day(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise ConfigError(f"'{text}' is not a day. Write it as 2026-03-31.") from None
    if not 2000 <= day.year <= 2200:
        raise ConfigError(f"'{text}' is not a day between the years 2000 and 2200. Check the year.")
    return day


Month = Annotated[str, typer.Argument(parser=_month, metavar="MONTH", help="As 2026-03.")]
month_option = partial(typer.Option, parser=_month, metavar="MONTH")
day_option = partial(typer.Option, parser=_day, metavar="DAY")


def period_option(name: str, meaning: str) -> Any:
    """What a period means depends on the workspace's fiscal year, so it is parsed later."""
    return typer.Option(name, metavar="PERIOD", help=f"{meaning} As {FORMS}.")


def open_workspace(folder: Path | None) -> "Workspace":
    from finops.config.workspace import Workspace

    return Workspace.open(folder)


def as_typed(text: str) -> str:
    """Bytes that the locale has no letters for are read as UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="replace")
