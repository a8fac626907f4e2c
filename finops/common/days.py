"""Counts days, hours and months, all in UTC."""

from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta

from finops.common.errors import listing

DAY = timedelta(days=1)
HOUR = timedelta(hours=1)


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    return now().date()


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), UTC)


def iso_time(moment: datetime) -> str:
    return moment.strftime("%Y-%m-%dT%H:%M:%SZ")


def month_of(day: date) -> str:
    return f"{day:%Y-%m}"


def month_span(month: str) -> tuple[date, date]:
    """Returns the first and the last day of a month written as 2026-03."""
    first = date.fromisoformat(f"{month}-01")
    return first, (first + 31 * DAY).replace(day=1) - DAY


def month_before(month: str) -> str:
    return month_of(month_span(month)[0] - DAY)


def month_after(month: str) -> str:
    return month_of(month_span(month)[1] + DAY)


def month_name(month: str) -> str:
    return f"{month_span(month)[0]:%B %Y}"


def fiscal_year(day: date, start_month: int) -> tuple[date, date]:
    """Returns the first and the last day of the fiscal year that has the day. It is named for the year of its end."""
    first = date(day.year - (day.month < start_month), start_month, 1)
    return first, first.replace(year=first.year + 1) - DAY


def days_between(first: date, last: date) -> list[date]:
    """The list includes both ends."""
    return [first + DAY * offset for offset in range((last - first).days + 1)]


def finished_hours(day: date) -> list[datetime]:
    starts = (midnight(day) + HOUR * hour for hour in range(24))
    return [start for start in starts if start + HOUR <= now()]


def unbroken_ranges(days: Iterable[date]) -> list[tuple[date, date]]:
    """Returns the first and last day of each run of consecutive days."""
    ranges: list[tuple[date, date]] = []
    for day in sorted(set(days)):
        if ranges and ranges[-1][1] + DAY == day:
            ranges[-1] = (ranges[-1][0], day)
        else:
            ranges.append((day, day))
    return ranges


def day_ranges(days: Iterable[date]) -> str:
    """Words the days for a message, as `2026-03-01 to 2026-03-04`."""
    return listing([str(first) if first == last else f"{first} to {last}" for first, last in unbroken_ranges(days)])
