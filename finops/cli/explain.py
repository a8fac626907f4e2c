"""`finops explain`."""

import sys
from decimal import Decimal
from typing import Any

from finops.cli.explain_bills import bills_of, print_bills, true_up_of
from finops.cli.explain_rates import PriceBookBehind, print_rates
from finops.cli.explain_teams import Department, print_rates_against_cost, print_reservations, reservations_of
from finops.cli.query import json_text
from finops.cli.summary import explain_recovery, print_held
from finops.cli.terminal import console, print_table
from finops.common.days import month_name
from finops.common.errors import ConfigError, listing
from finops.common.figures import figure, printable, signed, total_of, whole_cents
from finops.config.fields import nearest
from finops.config.rules import team_key
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import KINDS
from finops.showback.change import PARTS, Change
from finops.showback.listing import Listing
from finops.showback.pages import status_of
from finops.showback.recovery import RECOVERY
from finops.showback.report import Report, open_report
from finops.showback.statement import Statement, Statements, is_mostly_measured
from finops.showback.wording import UNITS, is_correction

_MOST_LINES = 5_000
_MOST_CHANGES = 15
_OF_CORRECTIONS = ("text", "days", "kind", "item", "quantity", "unit", "requests", "cost")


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
        statement = Statements(report, Listing(most, most, changes, most, only=subject)).of(*subject)
        used = {line["item"] for line in statement.lines if KINDS[line["kind"]].hosting == "self_hosted"}
        models = [
            row
            for row in report.monthly("model_cost")
            if row["model"] in used or (scope, row["model"]) == ("model", statement.name)
        ]
        rates, currency = statement.rows("subject_rate"), workspace.settings.currency
        book, team = PriceBookBehind(workspace, rates), statement.team
        department = Department.find(report, team) if team else None
        added = {"reservations": reservations_of(report, team)} if team else {}
        if team and (bills := bills_of(report, team)):
            added |= {"bills": bills}
        if true_up := scope == "model" and true_up_of(report, statement.name):
            added |= {"true_up": [{"cost": true_up}]}
        if statement.has_corrections:
            added |= {"corrections": [{key: row[key] for key in _OF_CORRECTIONS} for row in statement.reasons]}
        if book.rents:
            added |= {"rented": book.rents}
        if team == RECOVERY:
            added |= {"rates_against_cost": report.read("class_margin"), "recovery": report.read("class_recovery")}
        if as_json:
            whole = {"department": department.document()} if department else {}
            print(json_text(_document(statement, models, book.groups) | {"currency": currency} | added | whole))
            return

        def heading(title: str, total: Decimal) -> None:
            text = f"{title}, {month_name(month)} ({status_of(report, month)}): {report.money(total)} {currency}"
            console().print(printable(text), style="bold")

        if department:
            heading(f"Department {statement.name}", department.total)
            department.print()
            if not any(row["team"] == team for row in department.teams):
                return
            print()
        heading(f"{statement.say(scope.capitalize())} {statement.name}{' itself' * bool(department)}", statement.total)
        if statement.change:
            _print_change(report, statement.change)
            return
        _print_lines(statement)
        _print_models(models)
        if models and scope != "model":
            console().print(report.words()("`finops explain --model NAME` traces a serving cost to its pods."))
        if true_up:
            console().print(f"That is the estimate. The vendor's bill adds {signed(true_up)} for its callers.")
        print_bills(report, added.get("bills", []))
        if team:
            print_held(report, currency)
        print_reservations(report, added.get("reservations", []))
        if added.get("recovery"):
            print_rates_against_cost(report, added["rates_against_cost"])
            explain_recovery(report, currency)
        print_rates(rates)
        book.print()


def _resolve(report: Report, scope: str, name: str) -> str:
    report.engine.build("subject_entry")
    known = [
        row["subject"]
        for row in report.engine.rows("select distinct subject from subject_entry where scope = ? order by 1", scope)
    ]
    if scope == "team":
        # Rates that equal cost leave __recovery__ no charge, and still have a result.
        others = [row["department"] for row in report.read("team_below")] + [RECOVERY] * bool(
            report.read("class_recovery")
        )
        known = sorted({*known, *others})
    matches = [one for one in known if one == name] or [
        one
        for one in known
        if team_key(name.strip()) in (one.lower(), one.partition("/")[2] if scope == "namespace" else None)
    ]
    if len(matches) > 1:
        raise ConfigError(f"'{name}' could be {listing(matches)}. Give one of these.")
    if not matches:
        what = report.words()(scope)
        raise ConfigError(f"No {what} '{name}' has a known cost in {report.month}. {nearest(name, known)}")
    return str(matches[0])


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
        document["against"] = {
            "month": statement.month.report.against,
            **_sums(statement.changed_items),
            "items": _each_itself(statement.changed_items),
            "without_corrections": _sums(statement.change.items),
            "corrections": total_of(list(filter(is_correction, lines))),
            "earlier_corrections": total_of(statement.rows("earlier_correction")),
        }
    return document


def _sums(items: Rows) -> dict[str, Decimal]:
    return {column: total_of(items, column) for column in ("earlier_cost", "change", *PARTS)}


def _each_itself(rows: Rows) -> Rows:
    return [{key: value for key, value in row.items() if key not in ("summed", "job")} for row in rows]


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
    if reasons := [[row["text"], signed(row["amount"], statement.month.report.places)] for row in statement.reasons]:
        print_table("What the corrections are for", ["", "Cost"], reasons, numeric=[1])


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
            ["Model", "Serving cost", "Of it unused", "M tokens", "Mean", "Loaded", "Input", "Cached", "Output"],
            [
                [
                    row["model"],
                    figure(row["serving_cost"]),
                    "" if row["hosting"] == "external" else _unused(row),
                    figure((row["input_tokens"] + row["output_tokens"]) / 1e6, 3),
                ]
                + ["" if row[price] is None else figure(row[price], 4) for price in prices]
                for row in models
            ],
            numeric=range(1, 9),
        )


def _unused(model: dict[str, Any]) -> str:
    return figure(model["unused_cost"]) + ("" if is_mostly_measured([model], "serving_cost") else " or more")


def _print_change(report: Report, change: Change) -> None:
    against = str(report.against)
    console().print(
        f"Against {month_name(against)} ({status_of(report, against)}){', pro rata' if report.scale != 1 else ''}: "
        f"{figure(change.earlier)}, so {signed(change.amount)}"
    )
    if change.has_corrections:
        console().print(change.left_out(report))
    items = change.items
    columns = [whole_cents([row[part] for row in items], change.parts[part]) for part in PARTS]
    print_table(
        "Why it changed",
        ["Item", "Volume", "Price", "Rules and spreads", "Change"],
        [[row["title"], *map(signed, parts), signed(sum(parts))] for row, *parts in zip(items, *columns, strict=True)],
        numeric=range(1, 5),
        total=["Total", *map(signed, change.parts.values()), signed(change.amount)],
    )
