"""What `finops explain --team` adds for a department, for reservations and for __recovery__."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from finops.cli.report_by import Key, amounts_by
from finops.cli.terminal import console, print_table
from finops.common.figures import cents, figure, signed, total_of, whole_cents
from finops.engine.database import Rows
from finops.schema.charges import COST_COLUMNS
from finops.showback.change import Change
from finops.showback.recovery import RECOVERY
from finops.showback.report import Report
from finops.showback.statement import with_cents

_COMPARED = ["earlier_cost", "earlier_compared_cost", "correction_cost", "earlier_correction_cost"]


@dataclass(frozen=True)
class Department:
    report: Report
    name: str
    teams: Rows
    """Its rows of team_below, with an `amount` in the cents of `finops report --by ancestor`."""
    parts: dict[str, Decimal]

    @classmethod
    def find(cls, report: Report, name: str) -> "Department | None":
        teams = [row for row in report.read("team_below") if row["department"] == name]
        if not teams:
            return None
        amounts = amounts_by(report, [Key("ancestor"), Key("team")])
        teams = [row | {"amount": amounts.get((name, row["team"]), Decimal(0))} for row in teams]
        days = [row for row in report.monthly("rollup_cost", "day") if row["team"] == name]
        parts = {column: total_of(days, column) for column in COST_COLUMNS}
        return cls(report, name, sorted(teams, key=lambda row: -row["cost"]), parts)

    @property
    def total(self) -> Decimal:
        return total_of(self.teams, "amount")

    def document(self) -> dict[str, Any]:
        keys = ["team", "first_day", "last_day", "cost", *_COMPARED * bool(self.report.against)]
        teams = [{key: row[key] for key in keys} for row in self.teams]
        return {"total": total_of(self.teams), **self.parts, "teams": teams}

    def print(self) -> None:
        report, money, is_compared = self.report, self.report.money, bool(self.report.against)

        def amounts(rows: Rows) -> list[str]:
            change = _change_of(rows, report.unit)
            compared = [money(change.earlier), signed(change.amount, report.places)]
            return [money(total_of(rows, "amount")), *compared * is_compared]

        scaled = ", pro rata" * (report.scale != 1)
        print_table(
            "Its teams, while they were in it",
            ["Team", "From", "To", "Cost", *[f"{report.against}{scaled}", "Change"] * is_compared],
            [[row["team"], row["first_day"] or "", row["last_day"] or "", *amounts([row])] for row in self.teams],
            numeric=[3, 4, 5],
            total=["Total", "", "", *amounts(self.teams)],
        )
        if is_compared and (note := _change_of(self.teams, report.unit).left_out(report)):
            console().print(note)
        parts = {COST_COLUMNS[column].title: amount for column, amount in self.parts.items() if amount}
        rounded = whole_cents(list(parts.values()), self.total, report.unit)
        lines = [[title, money(amount)] for title, amount in zip(parts, rounded, strict=True)]
        print_table("By kind of cost", ["", "Cost"], lines, numeric=[1], total=["Total", money(self.total)])
        console().print("`finops explain --team NAME` traces each team's figure.")


def _change_of(teams: Rows, unit: Decimal) -> Change:
    earlier, now, before = (
        sum((cents(row[column], unit) for row in teams), Decimal(0))
        for column in ("earlier_compared_cost", "correction_cost", "earlier_correction_cost")
    )
    return Change(earlier, {"teams": total_of(teams, "amount") - now - earlier}, [], now, before)


def reservations_of(report: Report, team: str) -> Rows:
    """The pseudo-teams are on the other side of every team's."""
    return [row for row in report.read("reserved_line") if team in (row["team"], "__idle__", RECOVERY)]


def print_reservations(report: Report, rows: Rows) -> None:
    if not rows:
        return
    print_table(
        "Reservations",
        ["Team", "Class", "GPU-hours held", "Reserved, not held", "Rate", "Charged"],
        [
            [
                row["team"],
                row["node_class"],
                figure(row["held_hours"]),
                figure(row["charged_hours"]),
                figure(row["rate"], 6),
                report.money(row["amount"]),
            ]
            for row in with_cents(rows, unit=report.unit)
        ],
        numeric=range(2, 6),
    )
    console().print(
        "A reserved card is charged for the hours in which nobody held it: at the rate card's rate, else at cost. "
        "Hours that another team borrowed, or that nobody saw, are not charged."
    )


def print_rates_against_cost(report: Report, rows: Rows) -> None:
    """Rows of class_margin."""
    if not rows:
        return
    print_table(
        "Held hours: the rate card against cost",
        ["Class", "", "Hours", "Rate", "At cost", "Actual cost", "Charged", "Cost less charged"],
        [
            [
                row["node_class"],
                row["resource"],
                figure(row["hours"]),
                figure(row["rate"], 6),
                figure(row["actual_rate"], 6),
                *map(report.money, (actual, charged, actual - charged)),
            ]
            for row in rows
            for actual, charged in [(cents(row["actual_cost"], report.unit), cents(row["cost"], report.unit))]
        ],
        numeric=range(2, 8),
    )
