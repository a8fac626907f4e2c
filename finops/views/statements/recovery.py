"""What the rate card over- or under-recovered in the months of a report, in whole cents."""

from dataclasses import dataclass
from decimal import Decimal

from finops.common.figures import cents, signed, whole_cents
from finops.engine.database import Rows
from finops.views.report import Report

RECOVERY = "__recovery__"
_BEARERS = (RECOVERY, "__idle__", "__unobserved__")
AMOUNTS = ("cost", "charged", "idle_spread")


@dataclass(frozen=True)
class Recovery:
    report: Report
    classes: Rows
    """The rows of class_recovery. `balance` is worked out from the rounded amounts."""

    @classmethod
    def of(cls, report: Report) -> "Recovery | None":
        rows = report.read("class_recovery")
        for column in AMOUNTS:
            amounts = whole_cents([row[column] for row in rows], unit=report.unit)
            rows = [row | {column: amount} for row, amount in zip(rows, amounts, strict=True)]
        rows = [row | {"balance": row["charged"] + row["idle_spread"] - row["cost"]} for row in rows]
        return cls(report, rows) if rows else None

    def total(self, column: str) -> Decimal:
        return sum((row[column] for row in self.classes), Decimal(0))

    @property
    def margin(self) -> Decimal:
        """What the hours that were charged at a rate brought in above their cost."""
        row = next((row for row in self.report.read("team_summary") if row["team"] == RECOVERY), None)
        if row is None:
            return Decimal(0)
        return (
            cents(row["adjustment_cost"] + row["correction_cost"], self.report.unit) - self.report.team_totals[RECOVERY]
        )

    @property
    def adjusted(self) -> Decimal:
        """The true-ups and corrections that no team bears. They have no class, so `classes` lacks them."""
        rows = [row for row in self.report.read("team_summary") if row["team"] in _BEARERS]
        return cents(
            sum((row["adjustment_cost"] + row["correction_cost"] for row in rows), Decimal(0)), self.report.unit
        )

    def explanation(self, variance: str = RECOVERY, spare: str = "__idle__ and __unobserved__") -> str:
        """Takes the names that the pseudo-teams have where it is shown."""
        money, margin, balance = self.report.money, self.margin, self.total("balance")
        hours = f"{money(margin)} more than they cost, which is credited to"
        if margin < 0:
            hours = f"{money(-margin)} less than they cost, which is borne by"
        adjusted = f" That leaves out {money(self.adjusted)} of adjustments and corrections that no team bears."
        return (
            f"The hours charged at a rate brought in {hours} {variance}. The rates are also meant to cover the cost "
            f"that these classes leave with {spare}. Less that, the result is {signed(balance, self.report.places)}."
            + adjusted
            * bool(self.adjusted)
        )
