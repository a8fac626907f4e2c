"""Chooses the days that `finops report` covers, and says which of them have not been run."""

from collections.abc import Iterator
from datetime import date

from finops.common.days import day_ranges, days_between, month_span
from finops.common.errors import ConfigError
from finops.common.named_periods import named_period
from finops.config.settings import Settings
from finops.render.text import say
from finops.views.report import Report

Span = tuple[date | None, date | None]


def cover(report: Report, settings: Settings, month: str | None, period: str | None, days: Span) -> None:
    earliest, latest = month_span(min(report.periods))[0], month_span(max(report.periods))[1]
    if period:
        last_run = report.engine.value("select max(day) from node_price") or latest
        report.cover_days(*named_period(period, settings.fiscal_year_start, last_run))
    elif any(days):
        report.cover_days(days[0] or earliest, days[1] or latest)
    else:
        report.cover_month(month or report.latest_month)
    if not report.read("team_summary"):
        raise ConfigError(f"No day from {report.first} to {report.last} has been run. Choose other days, or run these.")


def days_not_run(report: Report) -> list[date]:
    run = {row["day"] for row in report.read("day_run")}
    return [day for day in days_between(report.first, report.last) if day not in run]


def gap_notes(report: Report) -> Iterator[str]:
    if missing := days_not_run(report):
        days = f"{len(missing)} of its {len(days_between(report.first, report.last))} days"
        yield f"The period is not whole. Not run are {days}: {day_ranges(missing)}."


def print_heading(report: Report, currency: str) -> None:
    say(f"{report.first} to {report.last} in {currency}; days run: {len(report.read('day_run'))}.", *gap_notes(report))
