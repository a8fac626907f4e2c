"""Prints `finops explain`, for a team, a namespace or a model."""

from decimal import Decimal
from typing import Any

from finops.closing.price_books import price_books
from finops.common.days import month_name
from finops.common.errors import ConfigError
from finops.common.figures import figure, signed
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.render.rows import json_text
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.showback.pages import status_of
from finops.terminal import explain_teams as teams
from finops.terminal.explain_rates import print_rates
from finops.terminal.explain_workload import print_workload
from finops.terminal.summary import explain_recovery, print_held
from finops.views.cells import as_table
from finops.views.explanation import Explanation
from finops.views.model_tables import figures_table, price_change_table
from finops.views.rates import Rates
from finops.views.report import Report, open_report
from finops.views.statements.change import PARTS, Change
from finops.views.statements.recovery import RECOVERY
from finops.views.statements.statement import Statement
from finops.views.wording import (
    CALL_UNITS,
    call_price_text,
    is_correction,
    item_title,
    name_title,
    rule_text,
    team_title,
    unit_title,
)
from finops.views.workload import Workload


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
    currency, found = workspace.settings.currency, None
    with open_report(workspace) as report:
        if scope != "workload":
            if (month := month or report.latest_month) == against:
                raise ConfigError(f"{month} cannot be set against itself. Name the later month with --month.")
            report.cover_month(month, against, pro_rata=pro_rata)
            found = Explanation(report, scope, name, is_whole=as_json)
        view = found or Workload(report, name, month)
        books = price_books(workspace)
        if as_json:
            print(json_text(view.document() | Rates.of(report, books).document() | {"currency": currency}))
            return
        if isinstance(view, Workload):
            print_workload(view, currency)
        else:
            _print_subject(view, currency)
        if not against and (rates := Rates.of(report, books)).stretches:
            print_rates(rates, report.places)


def _print_subject(view: Explanation, currency: str) -> None:
    report, statement = view.report, view.statement
    name = team_title(statement.name) if statement.team else name_title(statement.name)

    def heading(title: str, total: Decimal) -> None:
        month = f"{month_name(report.month)} ({status_of(report, report.month)})"
        say(f"{title}, {month}: {report.money(total)} {currency}", style="bold")

    if view.teams:
        heading(f"Department {name}", teams.amount_of(view.teams))
        teams.print_department(view)
        if not any(row["team"] == statement.team for row in view.teams):
            return
        print()
    # An adapter has only callers.
    has_cost = bool(statement.lines or statement.changed_items or not view.callers)
    kind = "" if statement.is_pseudo_team else f"{statement.say.word(statement.scope.capitalize())} "
    heading(kind + name + " itself" * bool(view.teams), statement.total if has_cost else teams.amount_of(view.callers))
    if view.callers:
        teams.print_callers(report, view.callers)
    if statement.change:
        if has_cost:
            _print_change(view, statement.change)
        for row in view.price_changes:
            print_table(price_change_table(row, str(report.against)))
        return
    if has_cost:
        _print_lines(report, statement)
    if view.models:
        _print_models(view.models)
        if statement.scope != "model":
            say(report.say("`finops explain --model NAME` traces a serving cost to its $pods."))
        elif view.models[0]["hosting"] == "self_hosted":
            print_table(figures_table(view.models[0], report.places))
    for row in view.true_ups:
        say(f"That is the estimate. The vendor's bill adds {signed(row['cost'])} for its callers.")
    if view.bills:
        teams.print_bills(report, view.bills)
    for part in statement.views:
        print_table(as_table(part, statement.say))
    if statement.team:
        print_held(report, currency)
    if view.reservations:
        teams.print_reservations(report, view.reservations)
    if view.margins:
        teams.print_margins(report, view.margins)
    if statement.team == RECOVERY:
        explain_recovery(report)


def _print_lines(report: Report, statement: Statement) -> None:
    blank = {"detail": None, "quantity": "", "rate": ""}
    lines = [line._asdict() | ({"unit": unit_title(line.unit)} if line.unit else blank) for line in statement.lines]
    table = Table("What it is made of", lines)
    table.text("Item", "title")
    table.text("", "detail")
    table.number("Quantity", "quantity", 3)
    table.text("", "unit")
    table.number("Rate", "rate", 6)
    table.number("Cost", "amount", report.places)
    rules = [line["rules"] if is_correction(line) else rule_text(line["rules"], statement.say) for line in lines]
    table.text("By", rules)
    table.total("Total", report.money(statement.total), "")
    print_table(table)
    if statement.figures.summed:
        say(f"{statement.figures.summed:,} smaller lines are shown as sums. --json has them all.")
    if statement.reasons:
        table = Table("What the corrections are for", [row._asdict() for row in statement.reasons])
        table.text("", "text")
        table.change("Cost", "amount", report.places)
        print_table(table)


def _print_models(models: Rows) -> None:
    table = Table("Token rates per 1M: serving cost ÷ tokens, and what callers pay by kind of token", models)
    table.text("Model", [name_title(row["model"]) for row in models])
    table.number("Serving cost", "serving_cost", 2)
    table.number("Of it unused", ["" if row["hosting"] == "external" else _unused(row) for row in models])
    table.number("M tokens", "million_tokens", 3)
    table.number("Mean", "cost_per_1m_tokens", 4, missing="")
    table.number("Loaded", "loaded_cost_per_1m_tokens", 4, missing="")
    for kind in ("input", "cached", "output"):
        table.number(kind.capitalize(), f"{kind}_price_per_1m", 4, missing="")
    table.text("Weights", "weights")
    print_table(table)
    for row in (row for row in models if row["unit"] in CALL_UNITS):
        say(f"{name_title(row['model'])} has no price by token. It costs {call_price_text(row)}.")


def _unused(model: dict[str, Any]) -> str:
    return figure(model["unused_cost"]) + ("" if model["is_measured"] else " or more")


def _print_change(view: Explanation, change: Change) -> None:
    report, against, places = view.report, str(view.report.against), view.report.places
    month = f"{month_name(against)} ({status_of(report, against)}){', pro rata' if report.scale != 1 else ''}"
    opening = "Its serving cost against" if view.callers else "Against"
    say(f"{opening} {month}: {report.money(change.earlier)}, so {signed(change.change, places)}")
    if change.has_corrections:
        say(change.left_out(report))
    table = Table("Why it changed", view.changes)
    table.text("Item", [item_title(row, view.statement.say) for row in view.changes])
    for part, header in zip((*PARTS, "change"), ("Volume", "Price", "Rules and spreads", "Change"), strict=True):
        table.change(header, f"{part}_amount", places)
    table.total("Total", *(signed(part, places) for part in (*view.statement.change_parts.values(), change.change)))
    print_table(table)
