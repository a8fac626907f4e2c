"""Prints the summaries of `finops report`."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from operator import itemgetter

from finops.common.figures import whole_cents
from finops.engine.database import Rows
from finops.render.rows import json_text, print_rows
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.schema.charges import COST_COLUMNS
from finops.terminal.report_days import days_not_run, gap_notes, print_heading
from finops.terminal.summary import print_held, print_recovery
from finops.views.report import Report
from finops.views.statements.recovery import Recovery

_log = logging.getLogger(__name__)
_BILL = {name: column.title for name, column in COST_COLUMNS.items()} | {"total_cost": "Total"}
_OCCASIONAL = [name for name, column in COST_COLUMNS.items() if column.occasional] + ["unmeasured_cost"]
_PLACES = {"cost_per_1m_tokens": 3, "gpu_hours": 2, "requests": 0, "input_tokens": 0, "output_tokens": 0}
_UNUSED = ("unused_cost", "unmeasured_cost")


@dataclass(frozen=True)
class Summary:
    relation: str
    money: str
    """The rows are sorted and totalled by this column."""
    titles: dict[str, str]
    """The printed table has these columns."""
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


def print_report(report: Report, currency: str, summary: str | None, output: str, *, warn_of_gaps: bool) -> None:
    names = [summary] if summary else ["teams"] if output == "csv" else list(SUMMARIES)
    found = {name: _rows(report, name) for name in names}
    found = {name: rows for name, rows in found.items() if rows or summary or name not in ("bills", "recovery")}
    notes = list(_recovery_notes(report, found["recovery"])) if "recovery" in found else []
    if output == "table":
        print_heading(report, currency)
        for name, rows in found.items():
            if name != "recovery":
                _print_summary(report, name, rows)
            elif recovery := Recovery.of(report):
                print_recovery(recovery, currency)
        if found.keys() & {"teams", "bills"}:
            print_held(report, currency)
        say(*notes)
        return
    for note in [*(gap_notes(report) if warn_of_gaps else []), *notes]:
        _log.warning(note)
    if len(names) == 1:
        columns, rows = _columns(report, names[0]), [row | {"currency": currency} for row in found[names[0]]]
        print_rows(columns, map(itemgetter(*columns), rows), output)
    else:
        about = {"from": report.first, "to": report.last, "days_run": len(report.read("day_run")), "currency": currency}
        print(json_text(about | found | {"days_not_run": len(days_not_run(report))}))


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
    """Returns each row's total, in the cents that the statements have."""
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
    for row, amount in zip(rows, amounts, strict=True):
        row[money] = None if row[money] is None else amount
        if parts := [column for column in columns if column in _BILL and column != money]:
            row |= dict(zip(parts, whole_cents([row[part] for part in parts], amount, report.unit), strict=True))
        if name == "tokens" and row["hosting"] != "self_hosted":
            row |= dict.fromkeys(_UNUSED, "")
        if name == "bills":
            row |= {column: "" for column in columns if row[column] is None}
    words = report.words()
    table = Table(words.word(name.capitalize()), rows)
    for column, title in columns.items():
        if all(isinstance(row[column], str) for row in rows):
            table.text(words.word(title), column)
        else:
            table.number(words.word(title), column, _PLACES.get(column, report.places))
    table.total("Total", *(report.money(sum(amounts)) if column == money else "" for column in list(columns)[1:]))
    print_table(table)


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
