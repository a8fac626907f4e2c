"""What the rate card over- or under-recovered in the months of a report, in whole cents."""

from decimal import Decimal
from typing import NamedTuple

from finops.common.figures import signed
from finops.views.report import Report
from finops.views.statements.rows import typed
from finops.views.wording import quoted_team

RECOVERY = "__recovery__"


class Recovered(NamedTuple):
    """A row of recovery_line, or their sum."""

    node_class: str
    cost: Decimal
    charged: Decimal
    idle_spread: Decimal
    balance: Decimal
    break_even_gpu_rate: Decimal | None = None


class Recovery(NamedTuple):
    report: Report
    classes: list[Recovered]
    total: Recovered

    @classmethod
    def of(cls, report: Report) -> "Recovery | None":
        [total] = report.read("recovery_result")
        if total["cost"] is None:
            return None
        return cls(report, typed(Recovered, report.read("recovery_line")), Recovered("Total", **total))

    def explanation(self) -> str:
        [row], money = self.report.read("recovery_margin"), self.report.money
        hours = f"{money(row['margin'])} more than they cost, which is credited to"
        if row["margin"] < 0:
            hours = f"{money(-row['margin'])} less than they cost, which is borne by"
        adjusted = f" That leaves out {money(row['adjusted'])} of adjustments and corrections that no team bears."
        return (
            f"The hours charged at a rate brought in {hours} {quoted_team(RECOVERY)}. The rates are also meant to "
            f"cover the cost that these classes leave with {quoted_team('__idle__')} and "
            f"{quoted_team('__unobserved__')}. Less that, the result is "
            f"{signed(self.total.balance, self.report.places)}.{adjusted if row['adjusted'] else ''}"
        )
