"""The days that a view covers, and those that it is compared with."""

import re
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from http import HTTPStatus

from finops.common.days import DAY, day_ranges, days_between, fiscal_year, month_name, month_of, month_span
from finops.common.errors import ConfigError
from finops.common.named_periods import FORMS, months_after, named_period
from finops.views.refusal import RefusalError
from finops.views.warehouse import Warehouse

PERIOD_FORMS = f"{FORMS}, or days as 2026-03-01..2026-03-15"
_MOST_DAYS = 3660


@dataclass(frozen=True)
class Period:
    name: str
    first: date
    last: date
    warehouse: Warehouse

    @classmethod
    def named(cls, typed: str, warehouse: Warehouse, fiscal_year_start: int) -> "Period":
        """Without a name, the latest month with a day run."""
        latest = max(warehouse.days_run, default=month_span(max(warehouse.periods))[1])
        name = typed.strip() or month_of(latest)
        if name.startswith("..") or name.endswith(".."):
            since, _, until = name.partition("..")
            name = f"{since or warehouse.days[0]}..{until or warehouse.days[-1]}"
        try:
            if re.fullmatch(r"2\d{3}-\d\d-\d\d(\.\.2\d{3}-\d\d-\d\d)?", name, re.ASCII):
                first, last = date.fromisoformat(name[:10]), date.fromisoformat(name[-10:])
            else:
                first, last = named_period(name, fiscal_year_start, latest)
        except (ConfigError, ValueError):
            raise RefusalError(HTTPStatus.BAD_REQUEST, f"Write `period` as {PERIOD_FORMS}.") from None
        if not 0 <= (last - first).days < _MOST_DAYS:
            raise RefusalError(HTTPStatus.BAD_REQUEST, "A period needs its first day first, and ten years at most.")
        if not any(first <= day <= last for day in warehouse.days):
            raise RefusalError(
                HTTPStatus.NOT_FOUND,
                f"No day of that period has been run. There are figures for {day_ranges(warehouse.days)}.",
            )
        if ".." in name:
            return cls.of(first, last, warehouse)
        return cls("ytd" if name.lower() == "ytd" else name.upper(), first, last, warehouse)

    @classmethod
    def of(cls, first: date, last: date, warehouse: Warehouse) -> "Period":
        is_month = (first, last) == month_span(month_of(first))
        return cls(month_of(first) if is_month else "..".join(map(str, sorted({first, last}))), first, last, warehouse)

    @property
    def span(self) -> tuple[date, date]:
        return self.first, self.last

    @property
    def title(self) -> str:
        if self.span == month_span(month_of(self.first)):
            return month_name(month_of(self.first))
        days = " to ".join(f"{day.day} {day:%B %Y}" for day in sorted({self.first, self.last}))
        if self.name == "ytd":
            return f"Year to date, {days}"
        return f"{self.name}, {days}" if re.match(r"FY|\d+-Q", self.name) else days

    @property
    def whole_months(self) -> "Period":
        first, last = self.first.replace(day=1), month_span(month_of(self.last))[1]
        return self if (first, last) == self.span else Period.of(first, last, self.warehouse)

    def part(self, step: str, named: str) -> "Period":
        """Returns its days within one day, week or month, which is named as in a row of cost."""
        start = date.fromisoformat(f"{named}-01"[:10])
        end = month_span(named)[1] if step == "month" else start + (6 if step == "week" else 0) * DAY
        return Period.of(max(start, self.first), min(end, self.last), self.warehouse)

    @cached_property
    def days(self) -> list[date]:
        return days_between(self.first, self.last)

    @cached_property
    def missing(self) -> list[date]:
        return [day for day in self.days if day not in self.warehouse.days_run]

    @property
    def days_run(self) -> int:
        return len(self.days) - len(self.missing)

    @cached_property
    def length(self) -> float:
        """In days that were run. The latest counts only with the hours that were over."""
        has_latest = self.days_run and self.first <= max(self.warehouse.days_run) <= self.last
        to_come = sum(24 * month["days_run"] - month["hours_run"] for month in self.warehouse.periods.values())
        return self.days_run - (to_come / 24 if has_latest else 0)

    @property
    def is_final(self) -> bool:
        """Months before the first closed one can never be run."""
        months = {month_of(day) for day in self.days if month_of(day) >= min(self.warehouse.periods)}
        return all(self.warehouse.periods.get(month, {}).get("status") == "closed" for month in months)

    @cached_property
    def earlier(self) -> "Period | None":
        """As many months or days just before it; for `ytd`, the same days a year before."""
        if self.name == "ytd":
            first = months_after(self.first, -12)
            last = min(first + (self.last - self.first), self.first - DAY)
        elif self.first.day == (self.last + DAY).day == 1:
            first, last = months_after(self.first, -len(set(map(month_of, self.days)))), self.first - DAY
        else:
            first, last = self.first - len(self.days) * DAY, self.first - DAY
        before = Period.of(first, last, self.warehouse)
        return before if before.days_run and self.days_run else None

    @property
    def scale(self) -> float:
        """As on a statement, the earlier period is scaled to as many days unless both are whole."""
        if self.earlier and any(one.length < len(one.days) for one in (self, self.earlier)):
            return self.length / self.earlier.length
        return 1


def choices(warehouse: Warehouse, fiscal_year_start: int) -> dict[str, dict[str, str]]:
    """The periods on offer, by their kind: each one's name and title, the latest first."""
    days = sorted({day.replace(day=1) for day in warehouse.days}, reverse=True)
    years = [f"FY{fiscal_year(day, fiscal_year_start)[1].year}" for day in days]
    quarters = [
        f"{year if fiscal_year_start > 1 else day.year}-Q{(day.month - fiscal_year_start) % 12 // 3 + 1}"
        for day, year in zip(days, years, strict=True)
    ]
    return {
        "Months": {month_of(day): month_name(month_of(day)) for day in days},
        "Quarters": {name: name for name in quarters},
        "Fiscal years": {"ytd": "Year to date"} | {name: name for name in years},
    }
