"""`finops report`."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from operator import itemgetter

from finops.cli.query import json_text, print_rows
from finops.cli.report_days import Wanted, cover
from finops.cli.summary import print_held, print_recovery
from finops.cli.terminal import console, print_table
from finops.common.figures import figure, whole_cents
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import COST_COLUMNS
from finops.showback.recovery import Recovery
from finops.showback.report import Report, open_report

_log = logging.getLogger(__name__)
_BILL = {name: column.title for name, column in COST_COLUMNS.items()} | {"total_cost": "Total"}
_OCCASIONAL = [name for name, column in COST_COLUMNS.items() if column.occasional] + ["unmeasured_cost"]
_UNUSED = ("unused_cost", "unmeasured_cost")


@dataclass(frozen=True)
class Summary:
    relation: str
    money: str
    """The column to sort and total by."""
    titles: dict[str, str]
    """The columns of the printed table."""
    before_currency: str
    """In CSV and JSON, columns that came later follow `currency`, so that the older ones keep their places."""


SUMMARIES = {
    "teams": Summary("team_summary", "total_cost", {"team": "Team", **_BILL}, "total_cost"),
    "namespaces": Summary(
        "namespace_summary",
        "total_cost",
        {"cluster": "Cluster", "namespace": "Namespace", "team": "Team", "total_cost": "Total"},
        "total_cost",
    ),
    "idle": Summary(
        "idle_summary",
        "cost",
        {"kind": "Kind", "node_class": "Class", "team": "Team", "gpu_hours": "GPU-hours", "cost": "Cost"},
        "cost",
    ),
    "tokens": Summary(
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
            "unused_cost": "Of it unused",
            "unmeasured_cost": "Of it unmeasured",
        },
        "cost_per_1m_tokens",
    ),
    "bills": Summary(
        "bill_summary",
        "cost",
        {
            "bill": "Bill",
            "service": "Service",
            "sub_account": "Account",
            "category": "Category",
            "treatment": "Is",
            "team": "Team",
            "billed_cost": "Billed",
            "cost": "Charged",
        },
        "cost",
    ),
    "recovery": Summary("class_recovery", "cost", {}, "break_even_gpu_rate"),
}


def print_report(workspace: Workspace, summary: str | None, wanted: Wanted, output: str) -> None:
    names = [summary] if summary else ["teams"] if output == "csv" else list(SUMMARIES)
    currency = workspace.settings.currency
    with open_report(workspace) as report:
        covered = cover(report, workspace.settings, wanted)
        found = {name: _rows(report, name) for name in names}
        for name in (name for name in ("bills", "recovery") if not summary and not found.get(name)):
            found.pop(name, None)
        notes = list(_recovery_notes(report, found["recovery"])) if "recovery" in found else []
        if output == "table":
            console().print(covered.heading(currency))
            for name, rows in found.items():
                if name != "recovery":
                    _print_summary(report, name, rows)
                elif recovery := Recovery.of(report):
                    print_recovery(recovery, currency)
            if found.keys() & {"teams", "bills"}:
                print_held(report, currency)
            for note in notes:
                console().print(note)
            return
        columns = _columns(report, names[0])
    for note in [*(covered.gaps if wanted.period else []), *notes]:
        _log.warning(note)
    if len(names) == 1:
        print_rows(
            columns, ([(row | {"currency": currency})[one] for one in columns] for row in found[names[0]]), output
        )
    else:
        about = {"from": covered.first, "to": covered.last, "days_run": len(covered.run), "currency": currency}
        print(json_text(about | found | {"days_not_run": len(covered.missing)}))


def _rows(report: Report, name: str) -> Rows:
    rows = report.read(SUMMARIES[name].relation)
    if name == "tokens":
        key = itemgetter("model", "team")
        unused = {key(row): row for row in report.read("token_unused")}
        rows = [row | {one: unused.get(key(row), {}).get(one) for one in _UNUSED} for row in rows]
    return sorted(rows, key=lambda row: -(row[SUMMARIES[name].money] or 0))


def _columns(report: Report, name: str) -> list[str]:
    summary = SUMMARIES[name]
    columns = list(dict.fromkeys([*report.engine.connection.table(summary.relation).columns, *summary.titles]))
    columns.insert(columns.index(summary.before_currency) + 1, "currency")
    return columns


def _amounts(report: Report, name: str, rows: Rows) -> list[Decimal]:
    """Each row's total, in the cents that the statements have."""
    if name == "teams":
        return [report.team_totals[row["team"]] for row in rows]
    if name == "namespaces":
        key = itemgetter("cluster", "namespace", "team")
        amounts = {key(row): row["amount"] for row in report.namespace_rows}
        return [amounts[key(row)] for row in rows]
    return whole_cents([row[SUMMARIES[name].money] or Decimal(0) for row in rows], unit=report.unit)


def _print_summary(report: Report, name: str, rows: Rows) -> None:
    money, titles, amounts = SUMMARIES[name].money, SUMMARIES[name].titles, _amounts(report, name, rows)
    columns = {key: title for key, title in titles.items() if key not in _OCCASIONAL or any(row[key] for row in rows)}
    lines = []
    for row, amount in zip(rows, amounts, strict=True):
        row = row | {money: None if row[money] is None else amount}
        if parts := [column for column in columns if column in _BILL and column != money]:
            row |= dict(zip(parts, whole_cents([row[part] for part in parts], amount, report.unit), strict=True))
        if name == "tokens" and row["hosting"] != "self_hosted":
            row |= dict.fromkeys(_UNUSED, "")
        if name == "bills":
            row |= {column: "" for column in columns if row[column] is None}
        lines.append([_cell(report, column, row[column]) for column in columns])
    numeric = [at for at, column in enumerate(columns) if rows and not isinstance(rows[0][column], str)]
    total = ["Total", *(report.money(sum(amounts)) if column == money else "" for column in list(columns)[1:])]
    say = report.words()
    print_table(say(name.capitalize()), list(map(say, columns.values())), lines, numeric=numeric, total=total)


def _cell(report: Report, column: str, value: str | int | Decimal | None) -> str:
    if isinstance(value, str):
        return value
    places = {"cost_per_1m_tokens": 3, "gpu_hours": 2}.get(column, report.places)
    return figure(value, 0 if isinstance(value, int) else places)


def _recovery_notes(report: Report, rows: Rows) -> Iterator[str]:
    if not rows:
        yield "No class had a rate in this period, so nothing is over- or under-recovered."
        return
    outside = report.engine.value(
        "select count(*) from node_price where month_of(day) between month_of($1) and $2 and day not between $1 and $2",
        report.first,
        report.last,
    )
    if outside:
        yield "Recovery is worked out by month, so it also covers the other days of these months."
