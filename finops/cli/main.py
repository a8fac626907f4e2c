"""This module declares the commands and their options."""

import atexit
import gc
import io
import logging
import os
import sys
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from finops import __version__
from finops.cli.export_commands import exports
from finops.cli.month_end_commands import month_end
from finops.cli.options import AsJson, WorkspaceDir, as_typed, day_option, month_option, open_workspace, period_option
from finops.cli.plan_commands import plan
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
app.add_typer(month_end)
app.add_typer(exports)
app.add_typer(prices, name="price")
app.add_typer(plan, name="plan")

HelmUnit = Literal["hourly", "monthly"]
Format = Annotated[Literal["table", "csv", "json"], typer.Option("--format", help="How to print the rows.")]
Summary = Literal["teams", "namespaces", "idle", "tokens", "recovery", "bills"]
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
    from finops.cli.start import run_demo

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
    from finops.cli.draft import draft_workspace, prometheus_settings, slurm_prefix
    from finops.cli.start import start_workspace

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
    from finops.cli.doctor import run_doctor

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
    from finops.cli.run import run_and_summarise
    from finops.common.run_options import RunOptions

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
        from finops.cli.price import show_prices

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
    from finops.cli.price import export_prices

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
    from finops.cli.query import run_query

    text = as_typed(sys.stdin.read() if sql == "-" else sql)
    run_query(open_workspace(workspace), text, output, files or [])


@app.command()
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
    from finops.cli.report import print_report
    from finops.cli.report_by import print_report_by
    from finops.cli.report_days import cover
    from finops.views.report import open_report

    opened = open_workspace(workspace)
    with open_report(opened) as published:
        cover(published, opened.settings, month, period, (first, last))
        if by:
            print_report_by(published, opened.settings, as_typed(",".join(by)), output)
        else:
            print_report(published, opened.settings.currency, summary, output, warn_of_gaps=bool(period))


@app.command()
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
    from finops.cli.explain import explain_subject
    from finops.cli.explain_workload import explain_workload
    from finops.views.report import open_report

    opened = open_workspace(workspace)
    with open_report(opened) as published:
        if workload:
            explain_workload(published, opened, given["workload"], month, as_json=as_json)
        elif (month := month or published.latest_month) == against:
            raise ConfigError(f"{month} cannot be set against itself. Name the later month with --month.")
        else:
            published.cover_month(month, against, pro_rata=pro_rata)
            explain_subject(published, opened, *given.popitem(), as_json=as_json)


@app.command()
def send(
    month: Annotated[str | None, month_option("--month", help="Default: the latest with all its days.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be sent.")] = False,
    again: Annotated[bool, typer.Option("--again", help="Also repeat statements that were sent before.")] = False,
    workspace: WorkspaceDir = None,
) -> None:
    """Mail each team its statement, and post budget, anomaly and idle alerts."""
    from finops.delivery.send import send as deliver

    opened = open_workspace(workspace)
    delivery = opened.settings.delivery
    if not (delivery.smtp or delivery.webhook):
        print("Nothing was sent: finops.yaml has neither delivery.smtp nor delivery.webhook.")
        return
    outcome = deliver(opened, month, dry_run=dry_run, again=again)
    verb = "Would send" if dry_run else "Sent"
    for message in outcome.sent:
        print(f"{verb} to {message.recipient or 'the webhook'}: {message.title}")
    print(f"{verb} {len(outcome.sent)}; {outcome.sent_before} sent before.")
    if delivery.smtp and not (outcome.sent or outcome.sent_before or outcome.failures):
        print("Statements go to the recipients in teams.directory once a month has all its days, or with --month.")
    outcome.raise_failures()


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any that is free.")] = 8080,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="Where to listen. Any but loopback needs `portal` in finops.yaml.")
    ] = "127.0.0.1",
    workspace: WorkspaceDir = None,
) -> None:
    """Serve the portal: cost for each team to explore, with downloads and a JSON API."""
    from finops.portal.server import listening, server_for

    opened = open_workspace(workspace)
    with listening(opened, host, port) as listener:
        server, portal = server_for(opened), opened.settings.portal
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if portal is None:
            who = "It shows every team, to this machine only."
        else:
            who = f"People sign in at {portal.oidc.issuer}." if portal.oidc else "Open it through its proxy."
        print(f"The portal is at {address}\n{who} Ctrl-C stops it.", flush=True)
        with suppress(KeyboardInterrupt):
            server.run([listener])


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
