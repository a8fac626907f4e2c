"""`finops report`."""

from datetime import date
from decimal import Decimal
from operator import itemgetter

from finops.cli.query import json_text, print_rows
from finops.cli.terminal import console, print_table
from finops.common.days import month_span
from finops.common.errors import ConfigError
from finops.common.figures import figure, whole_cents
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import COST_COLUMNS
from finops.showback.report import Report, open_report

_BILL = {name: column.title for name, column in COST_COLUMNS.items()} | {"total_cost": "Total"}
_OCCASIONAL = [name for name, column in COST_COLUMNS.items() if column.occasional]
# name: relation, the column to sort and total by, and the columns of the printed table
SUMMARIES: dict[str, tuple[str, str, dict[str, str]]] = {
    "teams": ("team_summary", "total_cost", {"team": "Team", **_BILL}),
    "namespaces": (
        "namespace_summary",
        "total_cost",
        {"cluster": "Cluster", "namespace": "Namespace", "team": "Team", "total_cost": "Total"},
    ),
    "idle": (
        "idle_summary",
        "cost",
        {"kind": "Kind", "node_class": "Class", "team": "Team", "gpu_hours": "GPU-hours", "cost": "Cost"},
    ),
    "tokens": (
        "token_summary",
        "cost",
        {
            "model": "Model",
            "team": "Team",
            "requests": "Requests",
            "input_tokens": "Input",
            "output_tokens": "Output",
            "cost_per_1m_tokens": "Per 1M",
            "cost": "Cost",
        },
    ),
}


def print_report(
    workspace: Workspace, summary: str | None, month: str | None, first: date | None, last: date | None, output: str
) -> None:
    if month and (first or last):
        raise ConfigError("Give --month, or --from and --to, not both.")
    if first and last and last < first:
        raise ConfigError(f"--to {last} is before --from {first}. Swap them.")
    names = [summary] if summary else ["teams"] if output == "csv" else list(SUMMARIES)
    currency = workspace.settings.currency
    with open_report(workspace) as report:
        days = _cover(report, month, first, last)
        found = {name: _sorted(report.read(SUMMARIES[name][0]), SUMMARIES[name][1]) for name in names}
        amounts = {name: _amounts(report, name, rows) for name, rows in found.items() if output == "table"}
        columns = report.engine.connection.table(SUMMARIES[names[0]][0]).columns
    if output == "table":
        console().print(f"{report.first} to {report.last} in {currency}; days run: {days}.")
        for name, rows in found.items():
            _print_summary(report, name, rows, amounts[name])
    elif len(names) == 1:
        print_rows([*columns, "currency"], ([*row.values(), currency] for row in found[names[0]]), output)
    else:
        print(json_text({"from": report.first, "to": report.last, "days_run": days, "currency": currency, **found}))


def _cover(report: Report, month: str | None, first: date | None, last: date | None) -> int:
    if first or last:
        report.cover_days(first or month_span(min(report.periods))[0], last or month_span(max(report.periods))[1])
    else:
        report.cover_month(month or report.latest_month)
    days, charges = (
        int(
            report.engine.value(
                f"select count(distinct day) from {table} where day between ? and ?", report.first, report.last
            )
        )
        for table in ("node_price", "team_cost")
    )
    if not charges:
        raise ConfigError(f"No day from {report.first} to {report.last} has been run. Choose other days, or run these.")
    return days


def _sorted(rows: Rows, column: str) -> Rows:
    return sorted(rows, key=lambda row: -(row[column] or 0))


def _amounts(report: Report, name: str, rows: Rows) -> list[Decimal]:
    """Each row's total, in the cents that the statements have."""
    if name == "teams":
        return [report.team_totals[row["team"]] for row in rows]
    if name == "namespaces":
        key = itemgetter("cluster", "namespace", "team")
        amounts = {key(row): row["amount"] for row in report.namespace_rows}
        return [amounts[key(row)] for row in rows]
    return whole_cents([row[SUMMARIES[name][1]] or Decimal(0) for row in rows], unit=report.unit)


def _print_summary(report: Report, name: str, rows: Rows, amounts: list[Decimal]) -> None:
    _, money, titles = SUMMARIES[name]
    columns = {key: title for key, title in titles.items() if key not in _OCCASIONAL or any(row[key] for row in rows)}
    lines = []
    for row, amount in zip(rows, amounts, strict=True):
        row = row | {money: None if row[money] is None else amount}
        if parts := [column for column in columns if column in _BILL and column != money]:
            row |= dict(zip(parts, whole_cents([row[part] for part in parts], amount, report.unit), strict=True))
        lines.append([_cell(report, column, row[column]) for column in columns])
    numeric = [at for at, column in enumerate(columns) if rows and not isinstance(rows[0][column], str)]
    total = ["Total", *[""] * (len(columns) - 2), report.money(sum(amounts))]
    print_table(name.capitalize(), list(columns.values()), lines, numeric=numeric, total=total)


def _cell(report: Report, column: str, value: str | int | Decimal | None) -> str:
    if isinstance(value, str):
        return value
    places = {"cost_per_1m_tokens": 3, "gpu_hours": 2}.get(column, report.places)
    return figure(value, 0 if isinstance(value, int) else places)
