"""Reads how much of a class was charged, and what its rates left over."""

from dataclasses import dataclass, field
from datetime import date

from finops.common.days import DAY, month_after, month_of, month_span
from finops.common.errors import ConfigError
from finops.common.figures import total_of
from finops.common.named_periods import named_period
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.views.posting import grouped
from finops.views.report import has_figures, open_report


@dataclass(frozen=True)
class History:
    days: list[date] = field(default_factory=list)
    """Use was measured on these days."""
    shares: dict[str, float] = field(default_factory=dict)
    """This share of each resource's observed hours was held or reserved."""
    recovery: Rows = field(default_factory=list)
    """These are the months before the new period in which the class had a rate."""
    last_run: date | None = None
    adjusted: float = 0
    """No team bears this amount of true-ups and corrections for those months. It has no class."""


def history_of(workspace: Workspace, node_class: str, measured: str | None, before: date) -> History:
    """By default, use is measured over the latest twelve months."""
    if measured is None and not has_figures(workspace):
        return History()
    with open_report(workspace) as report:
        last_run = report.engine.value("select max(day) from node_price")
        following = month_span(month_after(month_of(last_run)))[0]
        year = following.replace(year=following.year - 1), following - DAY
        report.cover_days(*named_period(measured, workspace.settings.fiscal_year_start, last_run) if measured else year)
        rows = [row for row in report.read("class_charged_day") if row["node_class"] == node_class]
        recovery = report.engine.rows(
            "from recovery where class = ? and has_rate and month < ? order by month", node_class, before
        )
        adjusted = report.engine.value(
            "select coalesce(sum(cost), 0) from ledger join charge_kind using (kind) where is_one_time "
            "and is_pseudo_team(team) and list_contains(?::date[], month_of(coalesce(original_day, day)))",
            [row["month"] for row in recovery],
        )
    if measured and not rows:
        raise ConfigError(f"--measured: no day of {measured} has been run with a node of {node_class}. Choose another.")
    shares = {
        resource: float(total_of(own, "charged_hours") / observed)
        for (resource,), own in grouped(rows, "resource").items()
        if (observed := total_of(own, "observed_hours"))
    }
    return History(sorted({row["day"] for row in rows}), shares, recovery, last_run, float(adjusted))
