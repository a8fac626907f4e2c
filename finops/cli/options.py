"""Options that several commands share."""

import re
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finops.common.errors import ConfigError
from finops.common.named_periods import FORMS

if TYPE_CHECKING:
    from finops.config.workspace import Workspace

WorkspaceDir = Annotated[
    Path | None,
    typer.Option("--workspace", "-w", metavar="DIR", help="The workspace. Default: FINOPS_WORKSPACE, or this folder."),
]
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


def month_option(name: str, meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, parser=_month, metavar="MONTH", help=meaning)
    return option


def period_option(name: str, meaning: str) -> typer.models.OptionInfo:
    """What it means depends on the workspace's fiscal year, so it is read later."""
    option: typer.models.OptionInfo = typer.Option(name, metavar="PERIOD", help=f"{meaning} As {FORMS}.")
    return option


def day_option(name: str, meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, parser=_day, metavar="DAY", help=meaning)
    return option


def given_folder(context: typer.Context, workspace: Path | None) -> Path | None:
    """--workspace may stand before or after the command."""
    return workspace or context.obj


def open_workspace(context: typer.Context, workspace: Path | None) -> "Workspace":
    from finops.config.workspace import Workspace

    return Workspace.open(given_folder(context, workspace))


def as_typed(text: str) -> str:
    """Bytes that the locale has no letters for are read as UTF-8."""
    return text.encode(errors="surrogateescape").decode(errors="replace")
