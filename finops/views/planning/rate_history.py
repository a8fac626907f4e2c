"""Reads how much of a class was charged, and what its rates left over."""

from datetime import date

from finops.common.days import DAY, month_after, month_span
from finops.common.errors import ConfigError
from finops.common.named_periods import named_period
from finops.config.workspace import Workspace
from finops.views.planning.rows import Row, read
from finops.views.report import has_figures, open_report


class Charged(Row, frozen=True):
    resource: str
    share: float | None
    all_hours: float
    since: date
    until: date
    days: int


class Priced(Row, frozen=True):
    day: date
    resource: str
    unit_price: float
    hours: float


class Balance(Row, frozen=True):
    month: date
    left_over: float
    adjusted: float


class History(Row, frozen=True):
    charged: dict[str, Charged]
    balances: list[Balance]
    """These are the months before the new period in which the class had a rate."""
    last_run: date | None
    prices: tuple[Priced, ...] = ()
    """These are read only for a class with rates by service level."""


def history_of(workspace: Workspace, node_class: str, measured: str | None, before: date) -> History:
    """By default, use is measured over the latest twelve months."""
    if measured is None and not has_figures(workspace):
        return History({}, [], None)
    with open_report(workspace) as report:
        last_run = max(report.days_run, default=month_span(report.latest_month)[0] - DAY)
        following = month_span(month_after(report.latest_month))[0]
        year = following.replace(year=following.year - 1), following - DAY
        report.cover_days(*named_period(measured, workspace.settings.fiscal_year_start, last_run) if measured else year)
        charged = read(report.engine, "class_charged", Charged, node_class=node_class)
        has_levels = any(rate.labels and rate.node_class == node_class for rate in workspace.settings.rate_card)
        prices = read(report.engine, "class_price_day", Priced, node_class=node_class) if has_levels else []
        balances = read(report.engine, "class_balance", Balance, node_class=node_class)
    if measured and not charged:
        raise ConfigError(f"--measured: no day of {measured} has been run with a node of {node_class}. Choose another.")
    earlier = [one for one in balances if one.month < before]
    return History({one.resource: one for one in charged}, earlier, last_run, tuple(prices))
