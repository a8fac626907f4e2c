"""This module declares the commands and options of `finops plan`."""

from collections.abc import Collection
from datetime import date
from pathlib import Path
from typing import Annotated, Any

import typer

from finops.cli.options import AsJson, WorkspaceDir, as_typed, day_option, month_option, open_workspace, period_option
from finops.common.errors import ConfigError

plan = typer.Typer(help="Buy or rent, how much to buy, what to host, and what to charge.", no_args_is_help=True)

Typed = str | None
ClassName = Annotated[Typed, typer.Option("--class", help="A class in the price book.")]
SiteName = Annotated[Typed, typer.Option("--site", help="A site in the price book.")]
MeasuredMonth = Annotated[Typed, month_option("--month", help="The month to measure. Default: the latest whole one.")]
Utilisation = Annotated[Typed, typer.Option(help="As 0.7 or 70%. Default: measured.")]
_OF_FIT = (
    "model_config",
    "parameters",
    "precision",
    "kv_precision",
    "tensor_parallel",
    "context",
    "card_memory",
    "overhead",
)


def _what_if(meaning: str) -> Any:
    return typer.Option(help=meaning, rich_help_panel="What if", metavar="VALUE")


def _fit(meaning: str, *names: str, metavar: str = "VALUE") -> Any:
    return typer.Option(*names, help=meaning, rich_help_panel="Does it fit?", metavar=metavar)


def _typed(context: typer.Context, *, but: Collection[str] = ()) -> dict[str, str]:
    """Returns the options that were given as text, in the order of their declaration. The planner parses them."""
    values = {str(one.name): context.params[str(one.name)] for one in context.command.params}
    return {name: value for name, value in values.items() if isinstance(value, str) and name not in (*but, "workspace")}


@plan.command("sensitivity", help="Rank the inputs by their effect on a GPU-hour, and set two against each other.")
@plan.command("tco", help="The yearly cost of a node, per GPU-hour and per 1M tokens, against renting and APIs.")
def cost_of_a_node(
    context: typer.Context,
    node_class: ClassName = None,
    site: SiteName = None,
    utilisation: Utilisation = None,
    tokens_per_second: Annotated[Typed, typer.Option(help="Per busy GPU. Default: measured.")] = None,
    cloud_price: Annotated[Typed, typer.Option(help="Per GPU-hour, as 3.63 or '3.90 USD'.")] = None,
    use_samples: Annotated[bool, typer.Option("--use-samples", help="Judge by the sample prices too.")] = False,
    day: Annotated[date | None, day_option("--day", help="The day of purchase. Default: today.")] = None,
    month: MeasuredMonth = None,
    capex: Annotated[Typed, _what_if("Of one node. Any amount may have a currency.")] = None,
    residual_value: Annotated[Typed, _what_if("An amount, or a share of capex as 20%.")] = None,
    years: Annotated[Typed, _what_if("Of depreciation.")] = None,
    power_kw: Annotated[Typed, _what_if("Of one node.")] = None,
    pue: Annotated[Typed, _what_if("Of the site.")] = None,
    energy_price: Annotated[Typed, _what_if("Per kWh.")] = None,
    opex: Annotated[Typed, _what_if("Of one node a year, without energy.")] = None,
    site_opex: Annotated[Typed, _what_if("Of the site a year.")] = None,
    site_nodes: Annotated[Typed, _what_if("The nodes that share the site's opex.")] = None,
    gpus: Annotated[Typed, _what_if("In one node.")] = None,
    availability: Annotated[Typed, _what_if("The share of the year that the node is up. Default: measured.")] = None,
    ranges: Annotated[
        list[str] | None, typer.Option("--range", help="A range of the sensitivity, as opex=13000:75000.")
    ] = None,
    grid: Annotated[Typed, typer.Option(help="Two inputs of the sensitivity, as utilisation,years.")] = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write a page with charts.")] = None,
    as_json: AsJson = False,
    workspace: WorkspaceDir = None,
) -> None:
    from finops.terminal.plan import show_node

    asked = open_workspace(workspace), _typed(context, but=("grid", "html")), day, ranges or [], grid, html
    show_node(*asked, is_tco=context.info_name == "tco", use_samples=use_samples, as_json=as_json)


@plan.command()
def size(
    invocation: typer.Context,
    requests_per_day: Annotated[Typed, typer.Option(help="The demand.")] = None,
    output_tokens: Annotated[Typed, typer.Option(help="Of a mean request.")] = None,
    peak_factor: Annotated[Typed, typer.Option(help="Peak over mean demand in the active hours. Default: 1.")] = None,
    active_hours: Annotated[Typed, typer.Option(help="Of a day. Default: 24.")] = None,
    max_utilisation: Annotated[Typed, typer.Option(help="At the peak, as 0.63 or 63%.")] = None,
    p99_ttft_ms: Annotated[Typed, typer.Option(help="Or the P99 time to first token that you want.")] = None,
    tokens_per_second: Annotated[Typed, typer.Option(help="Output tokens of one GPU.")] = None,
    gpus_per_node: Annotated[Typed, typer.Option(help="Default: those of --class.")] = None,
    headroom: Annotated[Typed, typer.Option(help="Spare nodes, as 0.15 or 15%. Default: 0.")] = None,
    model: Annotated[
        Typed, typer.Option(help="Take the demand and the tokens a second from this model's traffic.")
    ] = None,
    month: MeasuredMonth = None,
    node_class: ClassName = None,
    site: SiteName = None,
    utilisation: Utilisation = None,
    growth: Annotated[Typed, typer.Option(help="A year, as 0.3 or 30%. Default: measured.")] = None,
    model_config: Annotated[Typed, _fit("A model's Hugging Face config.json.", metavar="FILE")] = None,
    parameters: Annotated[Typed, _fit("With all experts, as 70B. Default: counted, where that is sure.")] = None,
    precision: Annotated[Typed, _fit("Of the weights, as bf16, fp8, int4 or 4.5 bits. Default: the file's.")] = None,
    kv_precision: Annotated[Typed, _fit("Of the KV cache. Default: 16 bits.")] = None,
    tensor_parallel: Annotated[Typed, _fit("The cards of one replica. Default: the fewest that hold it.")] = None,
    context: Annotated[Typed, _fit("Tokens of a request, input and output. Default: the model's longest.")] = None,
    card_memory: Annotated[Typed, _fit("GB of one card. Default: from each class's gpu_model.")] = None,
    overhead: Annotated[Typed, _fit("GB a card for the server itself. Default: 7 of every 80, at least 2.")] = None,
    as_json: AsJson = False,
    workspace: WorkspaceDir = None,
) -> None:
    """From demand to GPUs, nodes and their cost; from growth to when each class fills up; or whether a model fits."""
    from finops.planning.options import option_name
    from finops.terminal.fit import show_fit
    from finops.terminal.plan import show_size

    typed, is_fit = _typed(invocation), model_config is not None
    if stray := ", ".join(option_name(name) for name in typed if name != "node_class" and (name in _OF_FIT) != is_fit):
        raise ConfigError(
            f"--model-config asks whether a model fits, and does not go with {stray}. Ask in two commands."
            if is_fit
            else f"Give --model-config with {stray}: the path of the model's config.json."
        )
    (show_fit if is_fit else show_size)(workspace, typed, as_json=as_json)


@plan.command()
def capacity(
    context: typer.Context,
    node_class: ClassName = None,
    cloud_price: Annotated[Typed, typer.Option(help="Per GPU-hour, as 3.63 or '3.90 USD'.")] = None,
    month: MeasuredMonth = None,
    period: Annotated[Typed, period_option("--period", "Instead of a month.")] = None,
    as_json: AsJson = False,
    workspace: WorkspaceDir = None,
) -> None:
    """How many GPUs of a class to own, from the jobs that ran and waited, and what would be left to rent."""
    from finops.terminal.plan import show_capacity

    show_capacity(open_workspace(workspace), _typed(context), as_json=as_json)


@plan.command()
def move(
    api: Annotated[str, typer.Argument(metavar="API", help="The external model whose traffic would move.")],
    model: Annotated[str, typer.Argument(metavar="MODEL", help="The self-hosted model that would take it.")],
    month: MeasuredMonth = None,
    max_utilisation: Annotated[Typed, typer.Option(help="How busy a card may be over a day. Default: 100%.")] = None,
    as_json: AsJson = False,
    workspace: WorkspaceDir = None,
) -> None:
    """The cash saved by moving an API's traffic to a self-hosted model, and whether it fits."""
    from finops.terminal.plan import show_move

    show_move(open_workspace(workspace), as_typed(api), as_typed(model), month, max_utilisation, as_json=as_json)


@plan.command()
def rate(
    context: typer.Context,
    node_class: ClassName = None,
    period: Annotated[Typed, period_option("--period", "The rate's period. Default: the next fiscal year.")] = None,
    utilisation: Annotated[Typed, typer.Option(help="The share of hours charged, as 70%. Default: measured.")] = None,
    measured: Annotated[Typed, period_option("--measured", "When to measure it. Default: 12 months.")] = None,
    carry: Annotated[
        Typed, typer.Option(help="The over-recovery to give back; negative if under. Default: all.")
    ] = None,
    cpu: Annotated[Typed, typer.Option(help="Beside GPUs, the rate of a core-hour, or 'cost'.")] = None,
    ram: Annotated[Typed, typer.Option(help="Beside GPUs, the rate of a GiB-hour, or 'cost'.")] = None,
    as_json: AsJson = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Propose a class's next rate, from its cost, its utilisation and the difference carried forward."""
    from finops.terminal.plan import show_rate

    show_rate(open_workspace(workspace), _typed(context), as_json=as_json)


@plan.command()
def what_if(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The keys of finops.yaml or hardware.yaml that would differ.")
    ],
    period: Annotated[Typed, period_option("--period", "Default: the latest whole month.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Price stored days under other settings or prices, and show each team's change. Nothing is changed."""
    from finops.terminal.what_if import show_what_if

    show_what_if(open_workspace(workspace), file, period, as_json=as_json)
