"""The closing summary of a run, read back from the warehouse that it published."""

import os
from datetime import date
from decimal import Decimal
from pathlib import Path

import duckdb

from finops.cli.query import open_warehouse
from finops.cli.terminal import console, print_table
from finops.config.workspace import Workspace
from finops.figures import figure, whole_cents
from finops.schema import finding_codes

_TEAMS = """
select team, sum(total_cost), sum(direct_cost + serving_offset), sum(self_hosted_token_cost + external_token_cost),
    sum(shared_cost + idle_share_cost + adjustment_cost + correction_cost)
from team_cost where date_trunc('month', day) = ? group by team order by 2 desc, team
"""
_IDLE = """
select team, sum(cost), coalesce(sum(hours) filter (resource = 'gpu'), 0)
from idle_cost where date_trunc('month', day) = ? group by team order by team <> '__idle__', 2 desc, team
"""
_MODELS = """
select model, hosting, input_tokens + output_tokens, serving_cost, cost_per_1m_tokens, loaded_cost_per_1m_tokens
from model_cost where month = ? order by serving_cost desc nulls last, model
"""
_FINDINGS = """
select severity, code, count(distinct day), list(distinct subject order by subject), sum(amount) filter (currency = ?)
from findings where date_trunc('month', day) = ? group by severity, code
order by list_position(['error', 'warning', 'info'], severity), code
"""
_MOST_IDLE_ROWS = 6


def print_summary(workspace: Workspace, months: list[str], remark: str = "") -> None:
    with open_warehouse(workspace.warehouse_path) as warehouse:
        for month in months:
            _print_month(warehouse, date.fromisoformat(f"{month}-01"), workspace.settings.currency)
    if remark:
        console().print(f"\n{remark}")
    exports, database = (
        min(str(path), os.path.relpath(path), key=len) for path in (workspace.exports_dir, workspace.warehouse_path)
    )
    console().print(f"\nTables:   {database}\nOverview: {Path(exports, months[-1], 'index.html')}")


def _print_month(warehouse: duckdb.DuckDBPyConnection, month: date, currency: str) -> None:
    [(status, run, expected)] = warehouse.execute(
        "select status, days_run, days_expected from periods where month = ?", [month]
    ).fetchall()
    teams = warehouse.execute(_TEAMS, [month]).fetchall()
    totals = whole_cents([team[1] for team in teams])
    lines = [[*whole_cents(team[2:], total), total] for team, total in zip(teams, totals, strict=True)]
    print_table(
        f"{month:%B %Y}: cost per team in {currency} ({run} of {expected} days, {status})",
        ["Team", "Own pods", "Tokens", "Spread", "Total"],
        [[team[0], *map(figure, line)] for team, line in zip(teams, lines, strict=True)],
        numeric=range(1, 5),
        total=["Total", "", "", "", figure(sum(totals))],
    )
    idle = warehouse.execute(_IDLE, [month]).fetchall()
    if len(rest := idle[_MOST_IDLE_ROWS:]) > 1:
        idle[_MOST_IDLE_ROWS:] = [(f"{len(rest)} more teams", sum(row[1] for row in rest), sum(row[2] for row in rest))]
    print_table(
        "Idle cost (a part of the cost above)",
        ["Kind", "Held by", "GPU-hours", currency],
        [
            [
                *(["unallocated", "nobody"] if team == "__idle__" else ["reserved, unused", team]),
                figure(hours, 0),
                figure(cost),
            ]
            for team, cost, hours in idle
        ],
        numeric=[2, 3],
    )
    if models := warehouse.execute(_MODELS, [month]).fetchall():
        print_table(
            "Cost per 1M tokens (loaded: with its part of idle and shared cost)",
            ["Model", "Hosting", "M tokens", currency, f"{currency}/1M", "loaded"],
            [
                [model, hosting, figure(tokens / 1e6, 1), figure(cost), figure(direct, 3), figure(loaded, 3)]
                for model, hosting, tokens, cost, direct, loaded in models
            ],
            numeric=range(2, 6),
        )
    _print_findings(warehouse.execute(_FINDINGS, [currency, month]).fetchall(), currency)


def _print_findings(findings: list[tuple[str, str, int, list[str], Decimal | None]], currency: str) -> None:
    if not findings:
        console().print("\nNo findings.")
        return
    print_table(
        "Findings",
        ["Severity", "Code", "About", "Days", currency],
        [
            [
                severity,
                code,
                about[0] + (f" +{len(about) - 1}" if about[1:] else ""),
                days,
                figure(amount) if amount else "",
            ]
            for severity, code, days, about, amount in findings
        ],
        numeric=[3, 4],
    )
    errors = {code for severity, code, *_ in findings if severity == "error"}
    for entry in finding_codes():
        if entry.code in errors:
            console().print(f"{entry.code}: {entry.cure}")
