"""This module declares the commands and their options."""

import atexit
import gc
import io
import logging
import os
import sys
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from finops import __version__
from finops.cli.delivery_commands import deliveries
from finops.cli.month_end_commands import month_end
from finops.cli.options import AsJson, Format, WorkspaceDir, as_typed, day_option, month_option, open_workspace
from finops.cli.plan_commands import plan
from finops.cli.report_commands import reports
from finops.common.errors import ConfigError, RunInterruptedError
from finops.common.figures import printable

app = typer.Typer(
    help="Cost per team, idle cost and cost per 1M tokens for on-premise GPU clusters.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
prices = typer.Typer()
app.add_typer(reports)
app.add_typer(deliveries)
app.add_typer(month_end)
app.add_typer(prices, name="price")
app.add_typer(plan, name="plan")

HelmUnit = Literal["hourly", "monthly"]
NewDir = Annotated[Path | None, typer.Argument(metavar="[DIR]", help="The folder to write to.")]


def _of_prometheus(metavar: str, meaning: str) -> Any:
    return typer.Option(metavar=metavar, help=meaning, rich_help_panel="With --prometheus")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"finops {__version__}")
        raise typer.Exit


@app.callback()
def options(
    workspace: WorkspaceDir = None,
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


@app.command()
def demo(
    folder: NewDir = None,
    workspace: WorkspaceDir = None,
    seed: Annotated[int, typer.Option(help="Another seed gives other jobs and traffic.")] = 1,
) -> None:
    """Write a synthetic workspace (by default ./finops-demo), run it and show the result."""
    from finops.terminal.start import run_demo

    run_demo(folder or workspace or Path("finops-demo"), seed)


@app.command()
def init(
    folder: NewDir = None,
    prometheus: Annotated[
        str | None, typer.Option(metavar="URL", help="Draft it from the Prometheus that scrapes the cluster.")
    ] = None,
    slurm: Annotated[bool, typer.Option("--slurm", help="Draft it from Slurm's scontrol and sacct.")] = False,
    slurm_via: Annotated[
        str | None, typer.Option(metavar="PREFIX", help="As --slurm, with words before each command: 'ssh login'.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Of the cluster. Default: its own, or main.")] = None,
    selector: Annotated[
        list[str] | None, _of_prometheus("LABEL=VALUE", "Picks one of several clusters. Repeatable.")
    ] = None,
    api_key_env: Annotated[str | None, _of_prometheus("VARIABLE", "The variable that holds a bearer token.")] = None,
    header_env: Annotated[
        list[str] | None, _of_prometheus("HEADER=VARIABLE", "A header, with the variable that holds it. Repeatable.")
    ] = None,
    ca_file: Annotated[Path | None, _of_prometheus("FILE", "The CA of its certificate, as PEM.")] = None,
    flavour: Annotated[str | None, _of_prometheus("NAME", "victoriametrics, thanos or mimir.")] = None,
    tenant: Annotated[str | None, _of_prometheus("NAME", "For Thanos or Mimir.")] = None,
    timeout: Annotated[int | None, _of_prometheus("SECONDS", "For each query. Default: 180.")] = None,
    workspace: WorkspaceDir = None,
) -> None:
    """Start a workspace. It is drafted from a cluster so that only prices are missing, or else is a sample to edit."""
    from finops.terminal.draft import draft_workspace, prometheus_settings, slurm_prefix
    from finops.terminal.start import start_workspace

    folder = folder or workspace
    flags = {"flavour": flavour, "tenant": tenant, "selector": selector, "api_key_env": api_key_env}
    source = prometheus_settings(
        prometheus, flags | {"headers_env": header_env, "ca_file": ca_file, "timeout_seconds": timeout}
    )
    prefix = slurm_prefix(slurm_via or "") if slurm or slurm_via is not None else None
    if source or prefix is not None:
        draft_workspace(folder, source, prefix, name)
    elif name:
        raise ConfigError("--name is for a drafted cluster. Add --prometheus URL or --slurm.")
    else:
        start_workspace(folder)


@app.command()
def doctor(
    day: Annotated[date | None, day_option("--day", help="The day to try. Default: yesterday.")] = None,
    draft_nodes: Annotated[
        bool, typer.Option("--draft-nodes", help="Save rows for missing nodes as nodes.draft.csv.")
    ] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Check the settings, the sources and the price book against the cluster."""
    from finops.terminal.doctor import run_doctor

    run_doctor(open_workspace(workspace), day, draft_nodes=draft_nodes)


@app.command()
def run(
    first: Annotated[date | None, day_option("--from", help="The first day.")] = None,
    last: Annotated[date | None, day_option("--to", help="The last day, included. Default: yesterday.")] = None,
    offline: Annotated[bool, typer.Option("--offline", help="Use stored inputs only.")] = False,
    replace_inputs: Annotated[
        bool, typer.Option("--replace-inputs", help="Discard those days' stored inputs for the new fetch.")
    ] = False,
    allow_gaps: Annotated[
        bool, typer.Option("--allow-gaps", help="Book a day without data on pods or jobs to __unobserved__.")
    ] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Ingest, price and publish. Without dates: the look-back, and every day missing since `start`."""
    if offline and replace_inputs:
        raise ConfigError("--offline fetches nothing, so --replace-inputs would only discard. Use one of them.")
    from finops.common.run_options import RunOptions
    from finops.terminal.run import run_and_summarise

    run_and_summarise(open_workspace(workspace), first, last, RunOptions(offline, replace_inputs, allow_gaps))


@prices.callback(invoke_without_command=True)
def price(
    context: typer.Context,
    day: Annotated[date | None, day_option("--day", help="The day to price. Default: today.")] = None,
    as_json: AsJson = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Show each class's price per node-hour and GPU-hour, and how it follows from capex and opex."""
    if context.invoked_subcommand is None:
        from finops.terminal.price import show_prices

        show_prices(open_workspace(workspace), day, as_json=as_json)


@prices.command()
def export(
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Default: price_exports in the workspace.")] = None,
    day: Annotated[date | None, day_option("--day", help="The day of the node prices. Default: today.")] = None,
    month: Annotated[
        str | None, month_option("--month", help="The month of the token prices. Default: the latest whole one.")
    ] = None,
    helm_unit: Annotated[HelmUnit, typer.Option(help="The time unit of the Helm values.")] = "hourly",
    currency: Annotated[str | None, typer.Option(help="Of the token prices. Default: the workspace's.")] = None,
    workspace: WorkspaceDir = None,
) -> None:
    """Write our prices for OpenCost and LiteLLM."""
    from finops.terminal.price import export_prices

    export_prices(open_workspace(workspace), out, day, month, helm_unit, currency)


@app.command()
def query(
    sql: Annotated[str, typer.Argument(metavar="SQL", help="One query, or - to read it from standard input.")],
    files: Annotated[
        list[str] | None,
        typer.Option("--file", metavar="[NAME=]PATH", help="A CSV or Parquet file to read as a table. Repeatable."),
    ] = None,
    output: Format = "table",
    workspace: WorkspaceDir = None,
) -> None:
    """Run read-only SQL on finops.duckdb. Try "show tables"."""
    from finops.query.run import run_query

    text = as_typed(sys.stdin.read() if sql == "-" else sql)
    run_query(open_workspace(workspace), text, output, files or [])


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8080,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs `portal` in finops.yaml.")
    ] = "127.0.0.1",
    workspace: WorkspaceDir = None,
) -> None:
    """Serve the portal: cost for each team to explore, with downloads and a JSON API."""
    from finops.portal.server import serve_portal

    serve_portal(open_workspace(workspace), host, port)


@app.command()
def mcp(
    viewer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only what this group or user sees in the portal.")
    ] = None,
    workspace: WorkspaceDir = None,
) -> None:
    """Serve the portal's tables to an assistant, over the Model Context Protocol on standard input."""
    from finops.portal.assistants import serve_locally

    serve_locally(workspace, list(map(as_typed, viewer or ())))


class _Once(logging.Filter):
    """A command reads the same file many times, and says what is odd about it once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


def main() -> None:
    # Imports and readers make millions of objects and no cycles. The default spends seconds looking for some.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    # PyArrow loads NumPy, whose threads would spin for a while with nothing to do.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Under cron the locale may be ASCII, and a finished run must not fail on printing its summary.
        sys.stdout.reconfigure(errors="backslashreplace")
    warnings = logging.StreamHandler()
    warnings.setFormatter(logging.Formatter("Warning: %(message)s"))
    warnings.addFilter(_Once())
    logging.getLogger("finops").handlers = [warnings]
    try:
        app(prog_name="finops")
    except Exception as error:
        from finops.common.failures import as_finops_error

        failure = as_finops_error(error)
        for line in str(failure).splitlines():
            print(f"Error: {printable(line)}", file=sys.stderr)
        if isinstance(failure, RunInterruptedError):
            # A fetch may still be waiting for its server, and nothing needs it to end in order.
            sys.stdout.flush()
            os._exit(failure.exit_code)
        sys.exit(failure.exit_code)
