"""The commands and their options."""

import io
import re
import sys
from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from finops import __version__
from finops.errors import ConfigError
from finops.figures import printable

if TYPE_CHECKING:
    from finops.config.workspace import Workspace

app = typer.Typer(
    help="Cost per team, idle cost and cost per 1M tokens for on-premise GPU clusters.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


class Summary(StrEnum):
    TEAMS = "teams"
    NAMESPACES = "namespaces"
    IDLE = "idle"
    TOKENS = "tokens"


def _month(text: str) -> str:
    if not re.fullmatch(r"2\d{3}-(0[1-9]|1[0-2])", text):
        raise ConfigError(f"'{text}' is not a month. Write it as 2026-03.")
    return text


def _month_option(name: str, meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, parser=_month, metavar="MONTH", help=meaning)
    return option


def _day(text: str) -> date:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        raise ConfigError(f"'{text}' is not a day. Write it as 2026-03-31.") from None
    if not 2000 <= day.year <= 2200:
        raise ConfigError(f"'{text}' is not a day between the years 2000 and 2200. Check the year.")
    return day


def _day_option(name: str, meaning: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(name, parser=_day, metavar="DAY", help=meaning)
    return option


WorkspaceDir = Annotated[
    Path | None,
    typer.Option("--workspace", "-w", metavar="DIR", help="The workspace. Default: FINOPS_WORKSPACE, or this folder."),
]
NewDir = Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The folder to write to.")]


def _given(context: typer.Context, workspace: Path | None) -> Path | None:
    """--workspace may stand before or after the command."""
    return workspace or context.obj


def _open(context: typer.Context, workspace: Path | None) -> "Workspace":
    from finops.config.workspace import Workspace

    return Workspace.open(_given(context, workspace))


def _show_version(asked: bool) -> None:
    if asked:
        print(f"finops {__version__}")
        raise typer.Exit


@app.callback()
def options(
    context: typer.Context,
    workspace: WorkspaceDir = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    context.obj = workspace


@app.command()
def demo(
    context: typer.Context,
    folder: NewDir = None,
    workspace: WorkspaceDir = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other jobs and traffic.")] = 1,
) -> None:
    """Write a synthetic workspace (by default ./finops-demo), run it and show the result."""
    from finops.cli.start import run_demo

    run_demo(folder or _given(context, workspace) or Path("finops-demo"), seed)


@app.command()
def init(context: typer.Context, folder: NewDir = None, workspace: WorkspaceDir = None) -> None:
    """Start a workspace: finops.yaml and a sample price book to edit."""
    from finops.cli.start import start_workspace

    start_workspace(folder or _given(context, workspace))


@app.command()
def doctor(
    context: typer.Context,
    day: Annotated[date | None, _day_option("--day", "The day to try. Default: yesterday.")] = None,
    draft_nodes: Annotated[
        bool, typer.Option("--draft-nodes", help="Save rows for missing nodes as nodes.draft.csv.")
    ] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Check the settings, the sources and the price book against the cluster."""
    from finops.cli.doctor import run_doctor

    run_doctor(_open(context, workspace), day, draft_nodes=draft_nodes)


@app.command()
def run(
    context: typer.Context,
    first: Annotated[date | None, _day_option("--from", "The first day.")] = None,
    last: Annotated[date | None, _day_option("--to", "The last day, included. Default: yesterday.")] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Use stored inputs only.")] = False,
    replace_inputs: Annotated[
        bool, typer.Option("--replace-inputs", help="Discard those days' stored inputs for the new fetch.")
    ] = False,
    allow_gaps: Annotated[
        bool, typer.Option("--allow-gaps", help="Book a day without OpenCost data to __unobserved__.")
    ] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Ingest, price and publish. Without dates: the look-back, and every day missing since `start`."""
    if offline and replace_inputs:
        raise ConfigError("--offline fetches nothing, so --replace-inputs would only discard. Use one of them.")
    from finops.cli.run import run_and_summarise
    from finops.ingest import RunOptions

    run_and_summarise(_open(context, workspace), first, last, RunOptions(offline, replace_inputs, allow_gaps))


@app.command()
def price(
    context: typer.Context,
    day: Annotated[date | None, _day_option("--day", "The day to price. Default: today.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Show each class's price per node-hour and GPU-hour, and how it follows from capex and opex."""
    from finops.cli.price import show_prices

    show_prices(_open(context, workspace), day, as_json=as_json)


@app.command()
def query(
    context: typer.Context,
    sql: Annotated[str, typer.Argument(metavar="SQL", help="One query, or - to read it from standard input.")],
    output: Annotated[Format, typer.Option("--format", help="How to print the rows.")] = Format.TABLE,
    workspace: WorkspaceDir = None,
) -> None:
    """Run read-only SQL on finops.duckdb. Try "show tables"."""
    from finops.cli.query import run_query

    run_query(_open(context, workspace), sys.stdin.read() if sql == "-" else sql, output.value)


@app.command()
def report(
    context: typer.Context,
    summary: Annotated[Summary | None, typer.Argument(help="One summary. Default: all; as CSV, teams.")] = None,
    month: Annotated[str | None, _month_option("--month", "Default: the latest.")] = None,
    first: Annotated[date | None, _day_option("--from", "The first day, instead of a month.")] = None,
    last: Annotated[date | None, _day_option("--to", "The last day, included.")] = None,
    output: Annotated[Format, typer.Option("--format", help="How to print the rows.")] = Format.TABLE,
    workspace: WorkspaceDir = None,
) -> None:
    """Print the team, namespace, idle and token summaries."""
    from finops.cli.report import print_report

    print_report(_open(context, workspace), summary and summary.value, month, first, last, output.value)


@app.command()
def explain(
    context: typer.Context,
    team: Annotated[str | None, typer.Option(help="The team to explain.")] = None,
    namespace: Annotated[str | None, typer.Option(help="Or a namespace, as NAME or CLUSTER/NAME.")] = None,
    model: Annotated[str | None, typer.Option(help="Or a model.")] = None,
    month: Annotated[str | None, _month_option("--month", "Default: the latest.")] = None,
    against: Annotated[str | None, _month_option("--against", "Split the change since this month.")] = None,
    pro_rata: Annotated[bool, typer.Option("--pro-rata", help="Scale that month to as many days.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, unrounded.")] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Trace a figure down to hours, rates, rules and capex lines."""
    given = {scope: name for scope, name in {"team": team, "namespace": namespace, "model": model}.items() if name}
    if len(given) != 1:
        raise ConfigError("Give one of --team, --namespace and --model.")
    from finops.cli import explain as command

    command.explain(_open(context, workspace), *given.popitem(), month, against, pro_rata=pro_rata, as_json=as_json)


@app.command()
def send(
    context: typer.Context,
    month: Annotated[str | None, _month_option("--month", "Default: the latest with all its days.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be sent.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Also repeat statements that were sent before.")] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Mail each team its statement, and post budget, anomaly and idle alerts."""
    from finops.cli.send import send_and_list

    send_and_list(_open(context, workspace), month, dry_run=dry_run, again=again)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under cron the locale may be ASCII, and a finished run must not fail on printing its summary.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="finops")
    except Exception as error:
        from finops.failures import as_finops_error

        failure = as_finops_error(error)
        for line in str(failure).splitlines():
            print(f"Error: {printable(line)}", file=sys.stderr)
        sys.exit(failure.exit_code)
