"""Shows all that one job or service has cost, for `finops explain --workload`."""

import difflib
from dataclasses import dataclass
from datetime import date
from typing import Any, NamedTuple

from finops.common.days import month_name, month_of, month_span
from finops.common.errors import ConfigError, listing
from finops.common.figures import cents, total_of, whole_cents
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.render.rows import json_text
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.schema.charges import KINDS
from finops.showback.pages import status_of
from finops.terminal.explain_rates import ORIGINS, PriceBookBehind, differs_from_cost, print_rates
from finops.views.report import Report
from finops.views.statements.statement import with_cents
from finops.views.wording import RESOURCES, UNITS

_USE = ("used", "unused", "unmeasured")
_MOST_NODES = 20
_MOST_DAYS = 31


class Workload(NamedTuple):
    cluster: str
    namespace: str
    name: str

    def __str__(self) -> str:
        return "/".join(self)

    @property
    def names(self) -> list[str]:
        return ["/".join(self[start:]) for start in (2, 1, 0)]


@dataclass(frozen=True)
class Holdings:
    report: Report
    workload: Workload
    first: date
    last: date

    def rows(self, select: str, relation: str, dated_by: str, rest: str = "") -> Rows:
        self.report.engine.build(relation)
        where = f"cluster = ? and namespace = ? and workload = ? and {dated_by} between ? and ?"
        return self.report.engine.rows(
            f"select {select} from {relation} where {where} {rest}", *self.workload, self.first, self.last
        )

    def by(self, keys: str, *more: str) -> Rows:
        sums = ", ".join([*(f"sum({column}) as {column}" for column in ("cost", "actual_cost")), *more])
        return self.rows(f"{keys}, {sums}", "workload_holding", "day", "group by all order by all")


def explain_workload(report: Report, workspace: Workspace, name: str, month: str | None, *, as_json: bool) -> None:
    workload = _resolve(report, name)
    ever = Holdings(report, workload, date.min, date.max)
    held = Holdings(report, workload, *month_span(report.require(month))) if month else ever
    others = [row for row in ever.by("strftime(day, '%Y-%m') as month") if month and row["month"] != month]
    document = _document(held)
    if not document["days"]:
        ran = listing([row["month"] for row in others], most=24)
        raise ConfigError(f"{workload} held nothing in {month}. Leave out --month, or choose from: {ran}.")
    book = PriceBookBehind(workspace, document["rates"])
    document |= {"month": month, "other_months": others, "notes": _notes(report, workload, document, others)}
    if as_json:
        print(json_text(document | {"price_book": book.groups, "currency": workspace.settings.currency}))
        return
    _print(report, document, workspace.settings.currency)
    print_rates(document["rates"])
    book.print()


def _resolve(report: Report, typed: str) -> Workload:
    query = "select distinct cluster, namespace, workload from workload_cost where workload is not null order by all"
    known, name = [Workload(*row) for row in report.engine.execute(query).fetchall()], typed.strip()
    matches = [one for one in known if name in one.names] or [
        one for one in known if name.lower() in map(str.lower, one.names)
    ]
    if len(matches) > 1:
        raise ConfigError(f"'{typed}' could be {listing(list(map(str, matches)))}. Give one of these.")
    if matches:
        return matches[0]
    # A job's name often ends in a number or a hash, so names that hold the text come first.
    short = name.rpartition("/")[2].lower()
    by_name = {one.name.lower(): one for one in known}
    near = [one for one in known if short and short in one.name.lower()]
    near = near or [by_name[one] for one in difflib.get_close_matches(short, by_name, n=5)]
    cure = "`finops report --by workload` lists them."
    if near:
        cure = f"Did you mean {listing(list(map(str, near)), most=5)}?"
    raise ConfigError(f"No workload '{typed}' has a known cost. {cure}")


def _document(held: Holdings) -> dict[str, Any]:
    gpu_hours, days = "sum(if(resource = 'gpu', hours, 0)) as gpu_hours", "count(distinct day) as days"
    rates = held.by(
        "node_class, resource, unit",
        *(f"sum({column}) as {column}" for column in ("hours", *ORIGINS)),
        *(f"sum({use}_{what}) as {use}_{what}" for what in ("hours", "cost") for use in _USE),
        "as_price(sum(workload_holding.cost) / nullif(sum(workload_holding.hours), 0)) as rate",
        "as_price(sum(workload_holding.actual_cost) / nullif(sum(workload_holding.hours), 0)) as actual_rate",
        "list_sort(list(distinct cluster || '/' || node)) as nodes",
        "max(day) as last_day",
        "bool_or(is_estimated) as is_estimated",
    )
    credits = held.rows("kind, item, sum(cost) as cost", "workload_credit", "month", "group by all order by all")
    return {
        "scope": "workload",
        "name": str(held.workload),
        "total": total_of(rates),
        **{column: total_of(rates, column) for column in ("actual_cost", *(f"{use}_cost" for use in _USE))},
        "credited": total_of(credits),
        "left_with_team": total_of(rates) + total_of(credits),
        "rates": sorted(rates, key=lambda row: -row["cost"]),
        "credits": credits,
        "months": held.by("strftime(day, '%Y-%m') as month, team", days, gpu_hours),
        "nodes": held.by("node, node_class", days, gpu_hours),
        "days": held.by("day", gpu_hours),
    }


def _notes(report: Report, workload: Workload, document: dict[str, Any], others: Rows) -> list[str]:
    notes, days = [], [row["day"] for row in document["days"]]
    if others:
        months = listing([row["month"] for row in others], most=24)
        notes.append(f"It also cost {report.money(total_of(others))} in {months}. Leave out --month to see it all.")
    if any(row["is_estimated"] for row in document["rates"]):
        notes.append("Its use of time-sliced GPUs is estimated, or its division over nodes of different prices.")
    corrected = report.engine.rows(
        "select distinct original_day from corrections "
        "where cluster = ? and namespace = ? and list_contains(?, original_day)",
        workload.cluster,
        workload.namespace,
        days,
    )
    if corrected:
        months = listing(sorted({month_of(row["original_day"]) for row in corrected}))
        place = report.words([workload.cluster])("$namespace")
        notes.append(f"Its {place} was corrected for {months}. Corrections have no workload, and are not in this.")
    notes.append("What is spread onto its team, and the tokens that it calls, are not in this.")
    return notes


def _print(report: Report, document: dict[str, Any], currency: str) -> None:
    total, days, money = cents(document["total"], report.unit), document["days"], report.money
    words = report.words_about([document["name"]])
    span = f"{days[0]['day']} to {days[-1]['day']}"
    say(f"{words('$Workload')} {document['name']}, {span}: {money(total)} {currency}", style="bold")
    uses = whole_cents([document[f"{use}_cost"] for use in _USE], total, report.unit)
    said = ", ".join(f"{money(amount)} {use}" for use, amount in zip(_USE, uses, strict=True))
    actual = f" Its actual cost is {money(document['actual_cost'])}." * differs_from_cost(document["rates"])
    say(f"Of that: {said}.{actual}", *document["notes"])

    def in_cents(rows: Rows) -> Rows:
        return with_cents(rows, total=total, unit=report.unit)

    def print_cost(table: Table) -> None:
        table.number("Cost", "amount", report.places)
        table.total("Total", money(total))
        print_table(table)

    def print_cost_by(title: str, rows: Rows, **keys: str) -> None:
        table = Table(title, rows)
        for key, header in keys.items():
            table.text(header, key)
        if "day" not in keys:
            table.number("Days", "days")
        table.number("GPU-hours", "gpu_hours", 2)
        print_cost(table)

    table = Table("What it held", in_cents(document["rates"]))
    table.text("Class", "node_class")
    table.text("", [RESOURCES[row["resource"]] for row in table.rows])
    table.text("", [UNITS[row["unit"]] for row in table.rows])
    table.number("Held", "hours", 2)
    for use in _USE:
        table.number(use.capitalize(), f"{use}_hours", 2)
    table.number("Rate", "rate", 6)
    print_cost(table)
    if credits := with_cents(document["credits"], unit=report.unit):
        table = Table("What was passed on to others")
        table.text("", ["Held", *(words(KINDS[row["kind"]].label).format(row["item"]) for row in credits)])
        table.number("Cost", [total, *(row["amount"] for row in credits)], report.places)
        table.total("Left with its team", money(total + total_of(credits, "amount")))
        print_table(table)
    months = in_cents(document["months"])
    months = [row | {"month": f"{month_name(row['month'])} ({status_of(report, row['month'])})"} for row in months]
    print_cost_by("By month", months, month="Month", team="Team")
    nodes = in_cents(sorted(document["nodes"], key=lambda row: -row["cost"]))
    if rest := nodes[_MOST_NODES:]:
        sums = {column: total_of(rest, column) for column in ("gpu_hours", "amount")}
        nodes[_MOST_NODES:] = [{"node": f"{len(rest)} more", "node_class": "", "days": "", **sums}]
    print_cost_by("By node", nodes, node="Node", node_class="Class")
    if len(days) > _MOST_DAYS:
        say(f"--json has each of its {len(days)} days, and --month those of one month.")
    else:
        print_cost_by("By day", in_cents(days), day="Day")
