"""This module declares `finops explain`."""

from typing import Annotated

import typer

from finops.cli.options import AsJson, WorkspaceDir, as_typed, month_option, open_workspace
from finops.common.errors import ConfigError

explanations = typer.Typer()


@explanations.command()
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
