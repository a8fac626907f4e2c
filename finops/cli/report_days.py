"""The days that `finops report` covers."""

from dataclasses import dataclass
from datetime import date

from finops.common.days import day_ranges, days_between, month_span
from finops.common.errors import ConfigError
from finops.common.named_periods import named_period
from finops.config.settings import Settings
from finops.showback.report import Report


@dataclass(frozen=True)
class Wanted:
    month: str | None = None
    first: date | None = None
    last: date | None = None
    period: str | None = None

    def __post_init__(self) -> None:
        if sum(map(bool, (self.month, self.first or self.last, self.period))) > 1:
            raise ConfigError("Give only one of --period, --month, and --from with --to.")
        if self.first and self.last and self.last < self.first:
            raise ConfigError(f"--to {self.last} is before --from {self.first}. Swap them.")


@dataclass(frozen=True)
class Covered:
    first: date
    last: date
    run: set[date]

    @property
    def missing(self) -> list[date]:
        return [day for day in days_between(self.first, self.last) if day not in self.run]

    @property
    def gaps(self) -> list[str]:
        """A sentence, if there are any."""
        missing = self.missing
        days = f"{len(missing)} of its {len(missing) + len(self.run)} days"
        return [f"The period is not whole. Not run are {days}: {day_ranges(missing)}."] if missing else []

    def heading(self, currency: str) -> str:
        return "\n".join([f"{self.first} to {self.last} in {currency}; days run: {len(self.run)}.", *self.gaps])


def cover(report: Report, settings: Settings, wanted: Wanted) -> Covered:
    earliest, latest = month_span(min(report.periods))[0], month_span(max(report.periods))[1]
    if wanted.period:
        last_run = report.engine.value("select max(day) from node_price") or latest
        report.cover_days(*named_period(wanted.period, settings.fiscal_year_start, last_run))
    elif wanted.first or wanted.last:
        report.cover_days(wanted.first or earliest, wanted.last or latest)
    else:
        report.cover_month(wanted.month or report.latest_month)
    if not report.read("team_summary"):
        raise ConfigError(f"No day from {report.first} to {report.last} has been run. Choose other days, or run these.")
    return Covered(report.first, report.last, {row["day"] for row in report.read("day_run")})
