"""What the rate card over- or under-recovered in the months of a report, in whole cents."""

from typing import NamedTuple

from finops.common.figures import signed
from finops.views.declared import VIEWS
from finops.views.page import Page
from finops.views.report import Report
from finops.views.wording import quoted_team

RECOVERY = "__recovery__"


class Recovery(NamedTuple):
    report: Report
    page: Page

    @classmethod
    def of(cls, report: Report) -> "Recovery | None":
        return cls(report, report.page(VIEWS["recovery"])) if report.read("class_recovery") else None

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
            f"{signed(self.page.totals['balance'] or 0, self.report.places)}.{adjusted if row['adjusted'] else ''}"
        )
