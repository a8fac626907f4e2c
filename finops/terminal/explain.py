"""Traces the cost of a team, a namespace or a model for `finops explain`."""

import sys
from decimal import Decimal
from typing import Any

from finops.common.days import month_name
from finops.common.errors import ConfigError, listing
from finops.common.figures import figure, signed, total_of, whole_cents
from finops.config.fields import nearest
from finops.config.rules import team_key
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.render.rows import json_text
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.schema.charges import KINDS
from finops.showback.pages import status_of
from finops.terminal import explain_teams as teams
from finops.terminal.explain_rates import PriceBookBehind, print_rates
from finops.terminal.summary import explain_recovery, print_held
from finops.views.report import Report
from finops.views.statements.change import PARTS, Change
from finops.views.statements.listing import Listing
from finops.views.statements.recovery import RECOVERY
from finops.views.statements.statement import Statement, Statements, is_mostly_measured
from finops.views.wording import UNITS, is_correction

_MOST_LINES = 5_000
_MOST_CHANGES = 15
_OF_CORRECTIONS = ("text", "days", "kind", "item", "quantity", "unit", "requests", "cost")


def explain_subject(report: Report, workspace: Workspace, scope: str, name: str, *, as_json: bool) -> None:
    """The report must cover the month, and the one that it is set against."""
    subject = scope, _resolve(report, scope, name)
    most, changes = (sys.maxsize, sys.maxsize) if as_json else (_MOST_LINES, _MOST_CHANGES)
    statement = Statements(report, Listing(most, most, changes, most, only=subject)).of(*subject)
    book, currency = PriceBookBehind(workspace, statement.rows("subject_rate")), workspace.settings.currency
    department = teams.Department.find(statement.month, statement.team) if statement.team else None
    details = _details(report, statement, book)
    if as_json:
        whole = {"department": department.document()} if department else {}
        print(json_text(_document(statement, book.groups) | {"currency": currency} | details | whole))
        return

    def heading(title: str, total: Decimal) -> None:
        month = f"{month_name(report.month)} ({status_of(report, report.month)})"
        say(f"{title}, {month}: {report.money(total)} {currency}", style="bold")

    if department:
        heading(f"Department {statement.name}", department.total)
        department.print()
        if not any(row["team"] == statement.team for row in department.teams):
            return
        print()
    heading(f"{statement.say.word(scope.capitalize())} {statement.name}{' itself' * bool(department)}", statement.total)
    if statement.change:
        _print_change(report, statement.change)
        return
    _print_lines(report, statement)
    if models := _models(statement):
        _print_models(models)
        if scope != "model":
            say(report.words()("`finops explain --model NAME` traces a serving cost to its $pods."))
    for row in details.get("true_up", []):
        say(f"That is the estimate. The vendor's bill adds {signed(row['cost'])} for its callers.")
    if details.get("bills"):
        teams.print_bills(report, details["bills"])
    if statement.team:
        print_held(report, currency)
    if details.get("reservations"):
        teams.print_reservations(report, details["reservations"])
    if details.get("recovery"):
        if details["rates_against_cost"]:
            teams.print_rates_against_cost(report, details["rates_against_cost"])
        explain_recovery(report, currency)
    print_rates(statement.rows("subject_rate"))
    book.print()


def _models(statement: Statement) -> Rows:
    """Returns the self-hosted models that the subject called, and the subject itself if it is a model."""
    names = {line["item"] for line in statement.lines if KINDS[line["kind"]].hosting == "self_hosted"}
    if statement.scope == "model":
        names.add(statement.name)
    return [row for row in statement.month.report.monthly("model_cost") if row["model"] in names]


def _details(report: Report, statement: Statement, book: PriceBookBehind) -> dict[str, Rows]:
    """Returns the parts of the explanation that only some subjects have."""
    details = {}
    if team := statement.team:
        # The pseudo-teams are on the other side of every team's reservations.
        reserved = report.read("reserved_line")
        details["reservations"] = [row for row in reserved if team in (row["team"], "__idle__", RECOVERY)]
        if bills := teams.bills_of(report, team):
            details["bills"] = bills
    if statement.scope == "model":
        query = "select sum(cost) from ledger where kind = 'TokenTrueUp' and model = ? and day between ? and ?"
        if true_up := report.engine.value(query, statement.name, report.first, report.last):
            details["true_up"] = [{"cost": true_up}]
    if statement.has_corrections:
        details["corrections"] = [{key: row[key] for key in _OF_CORRECTIONS} for row in statement.reasons]
    if book.rents:
        details["rented"] = book.rents
    if team == RECOVERY:
        details |= {"rates_against_cost": report.read("class_margin"), "recovery": report.read("class_recovery")}
    return details


def _resolve(report: Report, scope: str, name: str) -> str:
    report.engine.build("subject_entry")
    query = "select distinct subject from subject_entry where scope = ?"
    known = {row["subject"] for row in report.engine.rows(query, scope)}
    if scope == "team":
        known |= {row["department"] for row in report.read("team_below")}
        # Rates that equal cost leave __recovery__ no charge, and still have a result.
        if report.read("class_recovery"):
            known.add(RECOVERY)
    if name in known:
        return name
    matches = [
        one
        for one in sorted(known)
        if team_key(name.strip()) in (one.lower(), one.partition("/")[2] if scope == "namespace" else None)
    ]
    if len(matches) > 1:
        raise ConfigError(f"'{name}' could be {listing(matches)}. Give one of these.")
    if not matches:
        what = report.words().word(scope)
        raise ConfigError(f"No {what} '{name}' has a known cost in {report.month}. {nearest(name, sorted(known))}")
    return str(matches[0])


def _document(statement: Statement, groups: Rows) -> dict[str, Any]:
    lines = _without_grouping(statement.unrounded_lines)
    document: dict[str, Any] = {
        "scope": statement.scope,
        "name": statement.name,
        "month": statement.month.report.month,
        "total": total_of(lines),
        "lines": lines,
        "models": _models(statement),
        "rates": statement.rows("subject_rate"),
        "price_book": groups,
    }
    if statement.change:
        document["against"] = {
            "month": statement.month.report.against,
            **_sums(statement.changed_items),
            "items": _without_grouping(statement.changed_items),
            "without_corrections": _sums(statement.change.items),
            "corrections": total_of(list(filter(is_correction, lines))),
            "earlier_corrections": total_of(statement.rows("earlier_correction")),
        }
    return document


def _sums(items: Rows) -> dict[str, Decimal]:
    return {column: total_of(items, column) for column in ("earlier_cost", "change", *PARTS)}


def _without_grouping(rows: Rows) -> Rows:
    return [{key: value for key, value in row.items() if key not in ("summed", "job")} for row in rows]


def _print_lines(report: Report, statement: Statement) -> None:
    blank = {"detail": None, "quantity": "", "rate": ""}
    lines = [line | ({"unit": UNITS[line["unit"]]} if line["unit"] else blank) for line in statement.lines]
    table = Table("What it is made of", lines)
    table.text("Item", "title")
    table.text("", "detail")
    table.number("Quantity", "quantity", 3)
    table.text("", "unit")
    table.number("Rate", "rate", 6)
    table.number("Cost", "amount", report.places)
    table.text("By", "rules")
    table.total("Total", report.money(statement.total), "")
    print_table(table)
    if statement.summed:
        say(f"{statement.summed:,} smaller lines are shown as sums. --json has them all.")
    if statement.reasons:
        table = Table("What the corrections are for", statement.reasons)
        table.text("", "text")
        table.change("Cost", "amount", report.places)
        print_table(table)


def _print_models(models: Rows) -> None:
    table = Table("Token rates per 1M: serving cost ÷ tokens, and what callers pay by kind of token", models)
    table.text("Model", "model")
    table.number("Serving cost", "serving_cost", 2)
    table.number("Of it unused", ["" if row["hosting"] == "external" else _unused(row) for row in models])
    table.number("M tokens", [(row["input_tokens"] + row["output_tokens"]) / 1e6 for row in models], 3)
    table.number("Mean", "cost_per_1m_tokens", 4, missing="")
    table.number("Loaded", "loaded_cost_per_1m_tokens", 4, missing="")
    for kind in ("input", "cached", "output"):
        table.number(kind.capitalize(), f"{kind}_price_per_1m", 4, missing="")
    print_table(table)


def _unused(model: dict[str, Any]) -> str:
    return figure(model["unused_cost"]) + ("" if is_mostly_measured([model], "serving_cost") else " or more")


def _print_change(report: Report, change: Change) -> None:
    against = str(report.against)
    say(
        f"Against {month_name(against)} ({status_of(report, against)}){', pro rata' if report.scale != 1 else ''}: "
        f"{figure(change.earlier)}, so {signed(change.amount)}"
    )
    if change.has_corrections:
        say(change.left_out(report))
    parts = [whole_cents([row[part] for row in change.items], change.parts[part]) for part in PARTS]
    table = Table("Why it changed", change.items)
    table.text("Item", "title")
    for header, amounts in zip(("Volume", "Price", "Rules and spreads"), parts, strict=True):
        table.change(header, amounts)
    table.change("Change", map(sum, zip(*parts, strict=True)))
    table.total("Total", *map(signed, change.parts.values()), signed(change.amount))
    print_table(table)
