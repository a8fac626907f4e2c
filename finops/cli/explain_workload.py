"""`finops explain --workload`: all that one job or service has cost."""

import difflib
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple

from finops.cli.explain_rates import ORIGINS, PriceBookBehind, differs_from_cost, print_rates
from finops.cli.query import json_text
from finops.cli.terminal import console, print_table
from finops.common.days import month_name, month_of, month_span
from finops.common.errors import ConfigError, listing
from finops.common.figures import cents, figure, printable, total_of, whole_cents
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import KINDS
from finops.schema.vocabulary import Vocabulary
from finops.showback.pages import status_of
from finops.showback.report import Report, open_report
from finops.showback.statement import with_cents
from finops.showback.wording import RESOURCES, UNITS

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


def explain_workload(workspace: Workspace, name: str, month: str | None, *, as_json: bool) -> None:
    with open_report(workspace) as report:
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
    cure = (
        f"Did you mean {listing(list(map(str, near)), most=5)}?"
        if near
        else "`finops report --by workload` lists them."
    )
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
        place = report.words([workload.cluster])("namespace")
        notes.append(f"Its {place} was corrected for {months}. Corrections have no workload, and are not in this.")
    notes.append("What is spread onto its team, and the tokens that it calls, are not in this.")
    return notes


def _print(report: Report, document: dict[str, Any], currency: str) -> None:
    total, days, money = cents(document["total"], report.unit), document["days"], report.money
    say = report.words_about([document["name"]])
    heading = f"{say('Workload')} {document['name']}, {days[0]['day']} to {days[-1]['day']}: {money(total)} {currency}"
    console().print(printable(heading), style="bold")
    uses = whole_cents([document[f"{use}_cost"] for use in _USE], total, report.unit)
    said = ", ".join(f"{money(amount)} {use}" for use, amount in zip(_USE, uses, strict=True))
    actual = f" Its actual cost is {money(document['actual_cost'])}." * differs_from_cost(document["rates"])
    console().print(f"Of that: {said}.{actual}")
    for note in document["notes"]:
        console().print(printable(note))

    def in_cents(rows: Rows) -> Rows:
        return with_cents(rows, total=total, unit=report.unit)

    def table(title: str, headers: list[str], rows: list[list[str]], texts: int) -> None:
        footer = ["Total", *[""] * (len(headers) - 2), money(total)]
        print_table(title, headers, rows, numeric=range(texts, len(headers)), total=footer)

    def span(row: dict[str, Any]) -> list[str]:
        return [str(row["days"]), figure(row["gpu_hours"]), money(row["amount"])]

    table(
        "What it held",
        ["Class", "", "", "Held", "Used", "Unused", "Unmeasured", "Rate", "Cost"],
        [
            [
                row["node_class"],
                RESOURCES[row["resource"]],
                UNITS[row["unit"]],
                figure(row["hours"]),
                *(figure(row[f"{use}_hours"]) for use in _USE),
                figure(row["rate"], 6),
                money(row["amount"]),
            ]
            for row in in_cents(document["rates"])
        ],
        texts=3,
    )
    _print_credits(report, document["credits"], total, say)
    months = [
        [f"{month_name(row['month'])} ({status_of(report, row['month'])})", row["team"], *span(row)]
        for row in in_cents(document["months"])
    ]
    table("By month", ["Month", "Team", "Days", "GPU-hours", "Cost"], months, texts=2)
    nodes = in_cents(sorted(document["nodes"], key=lambda row: -row["cost"]))
    lines = [[row["node"], row["node_class"], *span(row)] for row in nodes[:_MOST_NODES]]
    if rest := nodes[_MOST_NODES:]:
        lines.append(
            [f"{len(rest)} more", "", "", figure(total_of(rest, "gpu_hours")), money(total_of(rest, "amount"))]
        )
    table("By node", ["Node", "Class", "Days", "GPU-hours", "Cost"], lines, texts=2)
    if len(days) > _MOST_DAYS:
        console().print(f"--json has each of its {len(days)} days, and --month those of one month.")
    else:
        lines = [[str(row["day"]), figure(row["gpu_hours"]), money(row["amount"])] for row in in_cents(days)]
        table("By day", ["Day", "GPU-hours", "Cost"], lines, texts=1)


def _print_credits(report: Report, credits: Rows, total: Decimal, say: Vocabulary) -> None:
    if credits:
        rows = with_cents(credits, unit=report.unit)
        print_table(
            "What was passed on to others",
            ["", "Cost"],
            [["Held", report.money(total)]]
            + [[say(KINDS[row["kind"]].label).format(row["item"]), report.money(row["amount"])] for row in rows],
            numeric=[1],
            total=["Left with its team", report.money(total + total_of(rows, "amount"))],
        )
