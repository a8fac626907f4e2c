"""`finops explain`."""

import sys
from typing import Any

from finops.cli.price import print_derivation
from finops.cli.query import json_text
from finops.cli.terminal import console, print_table
from finops.closing.periods import Periods
from finops.common.days import month_name
from finops.common.errors import ConfigError, listing
from finops.common.figures import figure, printable, signed, whole_cents
from finops.config.fields import nearest
from finops.config.rules import team_key
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import KINDS
from finops.showback.listing import Listing
from finops.showback.pages import status_of
from finops.showback.report import Report, open_report
from finops.showback.statement import PARTS, Change, Statement, Statements, total_of, with_cents
from finops.showback.wording import UNITS
from finops.stages.prices import price_groups

_ORIGINS = ("depreciation_cost", "energy_cost", "opex_cost", "site_opex_cost")
_MOST_LINES = 5_000
_MOST_CHANGES = 15


def explain(
    workspace: Workspace,
    scope: str,
    name: str,
    month: str | None,
    against: str | None,
    *,
    pro_rata: bool,
    as_json: bool,
) -> None:
    with open_report(workspace) as report:
        month = month or report.latest_month
        if month == against:
            raise ConfigError(f"{month} cannot be set against itself. Name the later month with --month.")
        report.cover_month(month, against, pro_rata=pro_rata)
        subject = scope, _resolve(report, scope, name)
        most = sys.maxsize if as_json else _MOST_LINES
        changes = sys.maxsize if as_json else _MOST_CHANGES
        statement = Statements(report, Listing(most, most, changes, only=subject)).of(*subject)
        used = {line["item"] for line in statement.lines if KINDS[line["kind"]].hosting == "self_hosted"}
        models = [
            row
            for row in report.monthly("model_cost")
            if row["model"] in used or (scope, row["model"]) == ("model", statement.name)
        ]
        rates = statement.rows("subject_rate")
        priced_by = Periods(workspace).as_closed(month)
        groups = _price_groups(priced_by, rates)
        if as_json:
            print(json_text(_document(statement, models, groups) | {"currency": workspace.settings.currency}))
            return
        currency = workspace.settings.currency
        heading = f"{scope.capitalize()} {statement.name}, {month_name(month)} ({status_of(report, month)})"
        console().print(f"{printable(heading)}: {report.money(statement.total)} {currency}", style="bold")
        if statement.change:
            _print_change(report, statement.change)
            return
        _print_lines(statement)
        _print_models(models)
        if models and scope != "model":
            console().print("`finops explain --model NAME` traces a serving cost to its pods.")
        _print_rates(rates)
        if groups and workspace is not priced_by:
            console().print(f"This is the price book of the close, kept in {priced_by.pricing_dir}.")
        for group in groups:
            print_derivation(group, currency, is_monthly=priced_by.settings.depreciation == "monthly")


def _resolve(report: Report, scope: str, name: str) -> str:
    report.engine.build("subject_entry")
    known = [
        row["subject"]
        for row in report.engine.rows("select distinct subject from subject_entry where scope = ? order by 1", scope)
    ]
    matches = [one for one in known if one == name] or [
        one
        for one in known
        if team_key(name.strip()) in (one.lower(), one.partition("/")[2] if scope == "namespace" else None)
    ]
    if len(matches) > 1:
        raise ConfigError(f"'{name}' could be {listing(matches)}. Give one of these.")
    if not matches:
        raise ConfigError(f"No {scope} '{name}' has a known cost in {report.month}. {nearest(name, known)}")
    return str(matches[0])


def _price_groups(workspace: Workspace, rates: Rows) -> Rows:
    """The price book behind the nodes that were used, on the last day that any was."""
    if not rates:
        return []
    nodes = {node for row in rates for node in row["nodes"]}
    day = max(row["last_day"] for row in rates)
    return [group | {"day": day} for group in price_groups(workspace, day) if nodes & set(group["nodes"])]


def _document(statement: Statement, models: Rows, groups: Rows) -> dict[str, Any]:
    lines = _each_itself(statement.unrounded_lines)
    document = {
        "scope": statement.scope,
        "name": statement.name,
        "month": statement.month.report.month,
        "total": total_of(lines),
    }
    document |= {"lines": lines, "models": models, "rates": statement.rows("subject_rate"), "price_book": groups}
    if statement.change:
        items = _each_itself(statement.change.items)
        totals = {column: total_of(items, column) for column in ("earlier_cost", "change", *PARTS)}
        document["against"] = {"month": statement.month.report.against, **totals, "items": items}
    return document


def _each_itself(rows: Rows) -> Rows:
    return [{key: value for key, value in row.items() if key != "summed"} for row in rows]


def _print_lines(statement: Statement) -> None:
    def priced(line: dict[str, Any]) -> list[str]:
        return [figure(line["quantity"], 3), UNITS[line["unit"]], figure(line["rate"], 6)] if line["unit"] else [""] * 3

    print_table(
        "What it is made of",
        ["Item", "", "Quantity", "", "Rate", "Cost", "By"],
        [
            [
                line["title"],
                line["detail"] if line["unit"] else "",
                *priced(line),
                statement.month.report.money(line["amount"]),
                line["rules"] or "",
            ]
            for line in statement.lines
        ],
        numeric=[2, 4, 5],
        total=["Total", "", "", "", "", statement.month.report.money(statement.total), ""],
    )
    if statement.summed:
        console().print(f"{statement.summed:,} smaller lines are shown as sums. --json has them all.")


def _print_models(models: Rows) -> None:
    prices = (
        "cost_per_1m_tokens",
        "loaded_cost_per_1m_tokens",
        "input_price_per_1m",
        "cached_price_per_1m",
        "output_price_per_1m",
    )
    if models:
        print_table(
            "Token rates per 1M: serving cost ÷ tokens, and what callers pay by kind of token",
            ["Model", "Serving cost", "M tokens", "Mean", "Loaded", "Input", "Cached", "Output"],
            [
                [
                    row["model"],
                    figure(row["serving_cost"]),
                    figure((row["input_tokens"] + row["output_tokens"]) / 1e6, 3),
                ]
                + ["" if row[price] is None else figure(row[price], 4) for price in prices]
                for row in models
            ],
            numeric=range(1, 8),
        )


def _print_rates(rates: Rows) -> None:
    if rates:
        print_table(
            "Where the hourly rates come from",
            ["Class", "", "Hours", "Rate", "Depreciation", "Energy", "Opex", "Site", "Cost"],
            [
                [row["node_class"], row["resource"], figure(row["hours"]), figure(row["rate"], 6)]
                + [
                    figure(amount)
                    for amount in (*whole_cents([row[part] for part in _ORIGINS], row["amount"]), row["amount"])
                ]
                for row in with_cents(rates)
            ],
            numeric=range(2, 9),
        )
        console().print(f"\nThe price book on {max(row['last_day'] for row in rates)}:")


def _print_change(report: Report, change: Change) -> None:
    against = str(report.against)
    console().print(
        f"Against {month_name(against)} ({status_of(report, against)}){', pro rata' if report.scale != 1 else ''}: "
        f"{figure(change.earlier)}, so {signed(change.amount)}"
    )
    items = change.items
    columns = [whole_cents([row[part] for row in items], change.parts[part]) for part in PARTS]
    print_table(
        "Why it changed",
        ["Item", "Volume", "Price", "Rules and spreads", "Change"],
        [[row["title"], *map(signed, parts), signed(sum(parts))] for row, *parts in zip(items, *columns, strict=True)],
        numeric=range(1, 5),
        total=["Total", *map(signed, change.parts.values()), signed(change.amount)],
    )
