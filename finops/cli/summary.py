"""The closing summary of a run, read back from the warehouse that it published."""

import os
from pathlib import Path
from typing import Any

from finops.cli.terminal import console, print_table
from finops.common.days import month_name
from finops.common.errors import listing
from finops.common.figures import figure, signed, total_of, whole_cents
from finops.config.workspace import Workspace
from finops.schema import finding_codes
from finops.schema.charges import COST_COLUMNS
from finops.showback.department import Organisation
from finops.showback.outside import cash_idle
from finops.showback.recovery import AMOUNTS, Recovery
from finops.showback.report import Report, open_report
from finops.showback.statement import ZERO, Statements

_MOST_IDLE_ROWS = 6
_HOLDING_CODES = ("bill_not_covering", "bills_overlap", "bill_files_alike")


def shown_path(path: Path) -> str:
    return min(str(path), os.path.relpath(path), key=len)


def print_summary(workspace: Workspace, months: list[str], remark: str = "") -> None:
    currency = workspace.settings.currency
    for month in months:
        with open_report(workspace) as report:
            report.cover_month(month)
            _print_teams(report, currency)
            print_held(report, currency)
            organisation = Organisation(Statements(report))
            _print_departments(organisation, currency)
            _print_budgets(organisation, currency)
            explain_recovery(report, currency)
            _print_idle(report, currency)
            _print_models(report, currency)
            print_findings(report, currency)
            if month == months[-1]:
                _print_corrections(report, currency)
    if remark:
        console().print(f"\n{remark}")
    overview = shown_path(workspace.exports_dir / months[-1] / "index.html")
    console().print(f"\nTables:   {shown_path(workspace.warehouse_path)}\nOverview: {overview}")


def _print_teams(report: Report, currency: str) -> None:
    period, totals = report.periods[report.month], report.team_totals
    teams = sorted(report.read("team_summary"), key=lambda row: -row["total_cost"])
    columns: dict[str, list[str]] = {}
    for name, column in COST_COLUMNS.items():
        if not column.occasional or any(row[name] for row in teams):
            columns.setdefault(report.words()(column.group), []).append(name)
    lines = []
    for row in teams:
        parts = whole_cents(
            [sum((row[name] for name in names), ZERO) for names in columns.values()], totals[row["team"]], report.unit
        )
        lines.append([row["team"], *map(report.money, [*parts, totals[row["team"]]])])
    print_table(
        f"{month_name(report.month)}: cost per team in {currency} "
        f"({period['days_run']} of {period['days_expected']} days, {period['status']})",
        ["Team", *columns, "Total"],
        lines,
        numeric=range(1, len(columns) + 2),
        total=["Total", *[""] * len(columns), report.money(report.total)],
    )


def print_held(report: Report, currency: str) -> None:
    held = [row for row in report.read("finding_summary") if row["code"] in _HOLDING_CODES and row["amount"]]
    if held:
        console().print(
            f"{report.money(total_of(held, 'amount'))} {currency} of the bills may count twice, so it is held out of "
            f"the ledger and is in no team's figure. See the findings: {listing([row['code'] for row in held])}."
        )


def _print_departments(organisation: Organisation, currency: str) -> None:
    if departments := sorted(organisation.departments.values(), key=lambda one: -one.total):
        print_table(
            "Departments (each with all that is below it)",
            ["Department", currency],
            [[one.name, organisation.report.money(one.total)] for one in departments],
            numeric=[1],
        )


def _print_budgets(organisation: Organisation, currency: str) -> None:
    """Every yearly budget, and the monthly ones that need a look."""
    budgets, money = (
        [one for one in organisation.budgets if one.is_yearly or one.status != "within"],
        organisation.report.money,
    )
    if not budgets:
        return
    print_table(
        f"Budgets in {currency} (the yearly ones, and monthly ones that are at risk or over)",
        ["Of", "For", "Budget", "So far", "Forecast", "Status"],
        [
            [
                one.team + (" and below" if one.is_department else ""),
                one.period,
                money(one.amount),
                money(one.cost),
                "" if one.forecast is None else figure(one.forecast, 0),
                one.verdict,
            ]
            for one in budgets
        ],
        numeric=[2, 3, 4],
    )
    for gap in sorted({one.gap for one in budgets} - {""}):
        console().print(gap)


def explain_recovery(report: Report, currency: str) -> None:
    if recovery := Recovery.of(report):
        print_recovery(recovery, currency)
        console().print(recovery.explanation())


def print_recovery(recovery: Recovery, currency: str) -> None:
    report = recovery.report

    def cells(row: dict[str, Any]) -> list[str]:
        return [*(report.money(row[column]) for column in AMOUNTS), signed(row["balance"], report.places)]

    print_table(
        f"Recovery under the rate card, in {currency}",
        ["Class", "Cost", "Charged", "Idle spread", "Over or under", "Break-even GPU rate"],
        [
            [row["class"], *cells(row), figure(row["break_even_gpu_rate"], 4) if row["gpu_hours"] else ""]
            for row in recovery.classes
        ],
        numeric=range(1, 6),
        total=["Total", *cells({column: recovery.total(column) for column in (*AMOUNTS, "balance")}), ""],
    )


def _print_idle(report: Report, currency: str) -> None:
    report.engine.build("idle_summary")
    idle = report.engine.rows(
        "select team, sum(cost) as cost, sum(gpu_hours) as hours from idle_summary "
        "group by team order by team <> '__idle__', 2 desc, team"
    )
    if len(rest := idle[_MOST_IDLE_ROWS:]) > 1:
        idle[_MOST_IDLE_ROWS:] = [
            {"team": f"{len(rest)} more teams", "cost": total_of(rest), "hours": total_of(rest, "hours")}
        ]
    print_table(
        "Idle cost (a part of the cost above)",
        ["Kind", "Held by", "GPU-hours", currency],
        [
            [
                *(["unallocated", "nobody"] if row["team"] == "__idle__" else ["reserved, unused", row["team"]]),
                figure(row["hours"], 0),
                figure(row["cost"]),
            ]
            for row in idle
        ],
        numeric=[2, 3],
    )
    if reserved := -total_of(
        [row for row in report.read("team_summary") if row["team"] == "__idle__"], "reservation_cost"
    ):
        console().print(f"Reservations pay for {report.money(reserved)} of the unallocated cost.")
    if cash := sum(cash_idle(report, report.read("cash_idle")).values()):
        console().print(f"Idle rented nodes and unused commitments cost {report.money(cash)}, which is cash.")
    if Recovery.of(report):
        console().print("Unallocated capacity is at cost, and unused capacity at the rate card's rates.")


def _print_models(report: Report, currency: str) -> None:
    if models := report.monthly("model_cost"):
        print_table(
            "Cost per 1M tokens (loaded: with its part of idle and shared cost)",
            ["Model", "Hosting", "M tokens", currency, f"{currency}/1M", "loaded"],
            [
                [
                    row["model"],
                    row["hosting"],
                    figure((row["input_tokens"] + row["output_tokens"]) / 1e6, 1),
                    figure(row["serving_cost"]),
                    figure(row["cost_per_1m_tokens"], 3),
                    figure(row["loaded_cost_per_1m_tokens"], 3),
                ]
                for row in sorted(models, key=lambda row: (row["serving_cost"] is None, -(row["serving_cost"] or 0)))
            ],
            numeric=range(2, 6),
        )


def _print_corrections(report: Report, currency: str) -> None:
    corrections = report.engine.rows(
        "select strftime(month_of(original_day), '%Y-%m') as closed, strftime(month, '%Y-%m') as booked, cause, team, "
        "sum(amount) as amount from corrections semi join (from periods where status = 'open') using (month) "
        "group by all having abs(sum(corrections.amount)) >= 0.005 order by closed, amount desc, team"
    )
    if corrections:
        print_table(
            "Corrections to closed months",
            ["For", "Booked in", "Cause", "Team", currency],
            [[row["closed"], row["booked"], row["cause"], row["team"], signed(row["amount"])] for row in corrections],
            numeric=[4],
        )


def print_findings(report: Report, currency: str) -> None:
    findings = report.read("finding_summary")
    if not findings:
        console().print("\nNo findings.")
        return
    print_table(
        "Findings",
        ["Severity", "Code", "About", "Days", currency],
        [
            [
                row["severity"],
                row["code"],
                row["subjects"][0] + (f" +{len(row['subjects']) - 1}" if row["subjects"][1:] else ""),
                row["days"],
                f"{figure(row['amount'])} {row['currency']}".removesuffix(f" {currency}") if row["amount"] else "",
            ]
            for row in findings
        ],
        numeric=[3, 4],
    )
    errors = {row["code"]: row["subjects"] for row in findings if row["severity"] == "error"}
    for entry in finding_codes():
        if entry.code in errors:
            console().print(f"{entry.code}: {entry.cure_in(report.words_about(errors[entry.code]))}")
