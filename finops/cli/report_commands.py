"""This module declares `finops report`."""

from datetime import date
from typing import Annotated, Literal

import typer

from finops.cli.options import (
    Format,
    WorkspaceDir,
    as_typed,
    day_option,
    month_option,
    open_workspace,
    period_option,
)
from finops.common.errors import ConfigError

reports = typer.Typer()
Summary = Literal["teams", "namespaces", "idle", "tokens", "recovery", "bills"]


@reports.command()
def report(
    summary: Annotated[Summary | None, typer.Argument(help="One summary. Default: all; as CSV, teams.")] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY,...",
            help="Instead, all cost by any of team, ancestor, cluster, namespace (or account), workload (or job), "
            "class, model, kind and your dimensions.",
        ),
    ] = None,
    period: Annotated[str | None, period_option("--period", "Instead of a month.")] = None,
    month: Annotated[str | None, month_option("--month", help="Default: the latest.")] = None,
    first: Annotated[date | None, day_option("--from", help="The first day, instead of a month.")] = None,
    last: Annotated[date | None, day_option("--to", help="The last day, included.")] = None,
    output: Format = "table",
    workspace: WorkspaceDir = None,
) -> None:
    """Print the team, namespace (or account), idle, token, bill and recovery summaries, or all cost by your choice."""
    if by and summary:
        raise ConfigError(f"--by makes a summary of its own. Leave out either that or '{summary}'.")
    if sum(map(bool, (month, first or last, period))) > 1:
        raise ConfigError("Give only one of --period, --month, and --from with --to.")
    if first and last and last < first:
        raise ConfigError(f"--to {last} is before --from {first}. Swap them.")
    from finops.terminal.report import print_report
    from finops.terminal.report_by import print_report_by
    from finops.terminal.report_days import cover
    from finops.views.report import open_report

    opened = open_workspace(workspace)
    with open_report(opened) as published:
        cover(published, opened.settings, month, period, (first, last))
        if by:
            print_report_by(published, opened.settings, as_typed(",".join(by)), output)
        else:
            print_report(published, opened.settings.currency, summary, output, warn_of_gaps=bool(period))
