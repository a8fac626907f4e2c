"""Prints all that one job or service has cost, for `finops explain --workload`."""

from finops.common.days import month_name
from finops.common.figures import total_of
from finops.engine.database import Rows
from finops.render.table import Table
from finops.render.text import print_table, say
from finops.showback.pages import status_of
from finops.views.wording import OUTCOMES, RESOURCES, UNITS, item_title, minute_text, name_title, team_title
from finops.views.workload import Workload

_USE = ("used", "unused", "unmeasured")
_MOST_NODES = 20
_MOST_DAYS = 31
_MOST_RUNS = 20


def print_workload(view: Workload, currency: str) -> None:
    report, sums, days, money = view.report, view.sums, view.by("days"), view.report.money
    words, total = report.words(view.clusters), money(sums["amount"])
    span = f"{days[0]['day']} to {days[-1]['day']}"
    say(f"{words('$Workload')} {name_title(view.name)}, {span}: {total} {currency}", style="bold")
    said = ", ".join(f"{money(amount)} {use}" for use, amount in zip(_USE, sums["use_amounts"], strict=True))
    say(f"Of that: {said}." + f" Its actual cost is {money(sums['actual_cost'])}." * sums["has_rate"])
    say(*filter(None, [view.ending]), *view.notes)

    def print_cost(table: Table) -> None:
        table.number("Cost", "amount", report.places)
        table.total("Total", total)
        print_table(table)

    def print_cost_by(title: str, rows: Rows, **keys: str) -> None:
        table = Table(title, rows)
        for key, header in keys.items():
            table.text(header, key)
        if "day" not in keys:
            table.number("Days", "days")
        table.number("GPU-hours", "gpu_hours", 2)
        print_cost(table)

    table = Table("What it held", view.rates)
    table.text("Class", "node_class")
    table.text("", [RESOURCES[row["resource"]] for row in table.rows])
    table.text("", [UNITS[row["unit"]] for row in table.rows])
    table.number("Held", "hours", 2)
    for use in _USE:
        table.number(use.capitalize(), f"{use}_hours", 2)
    table.number("Rate", "rate", 6)
    print_cost(table)
    if credits := view.credits:
        table = Table("What was passed on to others", [sums, *credits])
        table.text("", ["Held", *(item_title(row, words) for row in credits)])
        table.number("Cost", "amount", report.places)
        table.total("Left with its team", money(sums["left_amount"]))
        print_table(table)
    _print_runs(view)

    months = view.by("months")
    for row in months:
        row.update(
            month=f"{month_name(row['month'])} ({status_of(report, row['month'])})", team=team_title(row["team"])
        )
    print_cost_by("By month", months, month="Month", team="Team")
    nodes = sorted(view.by("nodes"), key=lambda row: -row["cost"])
    if rest := nodes[_MOST_NODES:]:
        summed = {column: total_of(rest, column) for column in ("gpu_hours", "amount")}
        nodes[_MOST_NODES:] = [{"node": f"{len(rest)} more", "node_class": "", "days": "", **summed}]
    print_cost_by("By node", nodes, node="Node", node_class="Class")
    if len(days) > _MOST_DAYS:
        say(f"--json has each of its {len(days)} days, and --month those of one month.")
    else:
        print_cost_by("By day", days, day="Day")


def _print_runs(view: Workload) -> None:
    if not (runs := view.runs[-_MOST_RUNS:]):
        return
    table = Table("Its runs", runs)
    table.text("Run", [name_title(row["run"].partition("@")[0]) for row in runs])
    for header, key in (("Started", "started_at"), ("Ended", "ended_at")):
        table.text(header, [minute_text(row[key]) for row in runs])
    table.text("Outcome", [OUTCOMES[row["outcome"]] for row in runs])
    table.number("Hours waited", "waited_hours", 2, missing="unknown")
    table.number("GPU-hours", "gpu_hours", 2)
    table.number("Cost", "cost", view.report.places)
    table.notes += [f"These are the last {_MOST_RUNS}. --json has all."] * (len(view.runs) > _MOST_RUNS)
    print_table(table)
