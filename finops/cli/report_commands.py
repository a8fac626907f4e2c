"""This module declares `finops report`, `finops explain` and `finops now`."""

from datetime import date
from typing import Annotated

import typer

from finops.cli.options import (
    AsJson,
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


@reports.command()
def report(
    summary: Annotated[
        str | None,
        typer.Argument(
            help="One of teams, namespaces, idle, tokens, bills and recovery, or any table of the portal, such as "
            "cost, gpu_time, outcomes, waits or waste. Default: those six; as CSV, teams."
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY,...",
            help="Instead, all cost by any of team, department, ancestor, cluster, namespace (or account), workload "
            "(or job), class, model, kind, outcome, day, week, month and your dimensions.",
        ),
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help="Only such rows, as team=search. Repeatable.")
    ] = None,
    viewer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only what this group or user sees in the portal.")
    ] = None,
    period: Annotated[str | None, period_option("--period", "Instead of a month.")] = None,
    month: Annotated[str | None, month_option("--month", help="Default: the latest.")] = None,
    first: Annotated[date | None, day_option("--from", help="The first day, instead of a month.")] = None,
    last: Annotated[date | None, day_option("--to", help="The last day, included.")] = None,
    output: Format = "table",
    workspace: WorkspaceDir = None,
) -> None:
    """Print the team, namespace (or account), idle, token, bill and recovery summaries, or all cost by your choice."""
    if by and summary not in (None, "cost"):
        raise ConfigError(f"--by makes a summary of its own. Leave out either that or '{summary}'.")
    if sum(map(bool, (month, first or last, period))) > 1:
        raise ConfigError("Give only one of --period, --month, and --from with --to.")
    if first and last and last < first:
        raise ConfigError(f"--to {last} is before --from {first}. Swap them.")
    from finops.terminal.report import print_report
    from finops.views.asked_report import Asked
    from finops.views.report import open_report

    opened, keys, filters = open_workspace(workspace), as_typed(",".join(by or ())), list(map(as_typed, only or ()))
    with open_report(opened) as published:
        asked = Asked(published, opened, summary, keys, filters, viewer or (), period, month, (first, last))
        print_report(asked, output)


@reports.command()
def explain(
    team: Annotated[str | None, typer.Option(help="The team or department to explain.")] = None,
    namespace: Annotated[
        str | None, typer.Option("--namespace", "--account", help="Or a namespace or Slurm account, as [CLUSTER/]NAME.")
    ] = None,
    model: Annotated[str | None, typer.Option(help="Or a model.")] = None,
    workload: Annotated[
        str | None, typer.Option("--workload", "--job", help="Or a job or service, as [[CLUSTER/]NAMESPACE/]NAME.")
    ] = None,
    month: Annotated[str | None, month_option("--month", help="Default: the latest; for a workload, all.")] = None,
    against: Annotated[str | None, month_option("--against", help="Split the change since this month.")] = None,
    pro_rata: Annotated[bool, typer.Option("--pro-rata", help="Scale that month to as many days.")] = False,
    as_json: AsJson = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Trace a figure down to hours, rates, rules and capex lines."""
    names = {"team": team, "namespace": namespace, "model": model, "workload": workload}
    given = {scope: as_typed(name) for scope, name in names.items() if name}
    if len(given) != 1:
        raise ConfigError("Give one of --team, --namespace, --model and --workload.")
    if workload and (against or pro_rata):
        raise ConfigError("A workload's months are shown side by side. Leave out --against and --pro-rata.")
    from finops.terminal.explain import explain

    explain(open_workspace(workspace), *given.popitem(), month, against, pro_rata=pro_rata, as_json=as_json)


@reports.command()
def now(as_json: AsJson = False, workspace: WorkspaceDir = None) -> None:
    """Fetch the last finished hour: its cost by team, who holds idle cards, what is down and who waits."""
    from finops.terminal.now import show_now

    show_now(open_workspace(workspace), as_json=as_json)
