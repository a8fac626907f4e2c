"""Reads what `finops report` is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from finops.common.days import month_span
from finops.common.errors import ConfigError, listing
from finops.common.named_periods import named_period
from finops.config.fields import nearest, repeated
from finops.config.workspace import Workspace
from finops.views.access import Grants, Identity
from finops.views.answer import Answer
from finops.views.cost import Cost
from finops.views.declared import VIEWS
from finops.views.keys import ANCESTOR, DEPARTMENT, KEYS, NAMESPACE, OUTCOME, STEPS, WORKLOAD, Key
from finops.views.periods import Period
from finops.views.reader import Visit
from finops.views.report import Report
from finops.views.selection import Selection, strictly

SUMMARIES = ("teams", "namespaces", "idle", "tokens", "bills", "recovery")
"""The report has these unless one view is named."""
_KEYS = {key.name: key for key in (*KEYS, ANCESTOR) if key != DEPARTMENT}
_UNLESS_A_DIMENSION = {key.name: key for key in (DEPARTMENT, OUTCOME, *STEPS)} | {"account": NAMESPACE, "job": WORKLOAD}
_TAG = "tag:"


@dataclass(frozen=True)
class Asked:
    report: Report
    workspace: Workspace
    name: str | None
    by: str
    only: Sequence[str]
    """Each is a filter, as KEY=VALUE."""
    viewer: Sequence[str]
    period: str | None
    month: str | None
    days: tuple[date | None, date | None]

    @cached_property
    def visit(self) -> Visit:
        return Visit.of(self.workspace, self.report, Grants(self.workspace.settings), Identity.typed(self.viewer))

    @cached_property
    def selection(self) -> Selection:
        period, filters = self._period(), dict[Key, tuple[str, ...]]()
        for name, sign, value in (one.partition("=") for one in self.only):
            key = key_of("--only", name.strip(), self._dimensions(period))
            if not (sign and value) or key in (ANCESTOR, *STEPS):
                raise ConfigError("Write --only as KEY=VALUE, such as team=search. For days, give --from and --to.")
            filters[key] = (*filters.get(key, ()), *strictly(key, value, self.visit.reader))
        return Selection(period, filters, tuple(keys_of(self.by, self._dimensions(period))) if self.by else ())

    def _period(self) -> Period:
        report = self.report
        earliest, latest = month_span(min(report.periods))[0], month_span(max(report.periods))[1]
        if self.period:
            last_run = max(report.days_run, default=latest)
            report.cover_days(*named_period(self.period, self.workspace.settings.fiscal_year_start, last_run))
        elif any(self.days):
            report.cover_days(self.days[0] or earliest, self.days[1] or latest)
        else:
            report.cover_month(self.month or report.latest_month)
        if not any(report.first <= day <= report.last for day in report.days):
            raise ConfigError(
                f"No day from {report.first} to {report.last} has been run. Choose other days, or run these."
            )
        period = Period.of(report.first, report.last, report)
        return replace(period, name="ytd") if (self.period or "").strip().lower() == "ytd" else period

    def _dimensions(self, period: Period) -> list[str]:
        """A closed month can have a dimension that the settings no longer do."""
        query = "select distinct unnest(map_keys(tags)) as name from tagged_cost"
        tagged = (row["name"] for row in self.visit.reader.within(period.span).rows(query))
        return sorted({*(one.name for one in self.workspace.settings.dimensions), *tagged})

    def cost(self) -> Cost:
        self.visit.reader.warehouse.require_whole()
        return Cost(self.visit, self.selection, is_compared=bool(self.name))

    def answers(self, usual: Sequence[str]) -> list[Answer]:
        if self.name == "cost":
            if ANCESTOR in self.selection.by:
                raise ConfigError("The rows of `cost` add up, and those by ancestor overlap. Leave out `cost`.")
            return [Answer.of_cost(self.visit, self.cost().selection)]
        if self.name and self.name not in VIEWS:
            raise ConfigError(f"'{self.name}' is no summary or view. {nearest(self.name, ['cost', *VIEWS])}")
        answers = [Answer(self.visit, self.selection, VIEWS[name]) for name in ([self.name] if self.name else usual)]
        if fitting := [one for one in answers if one.applies and (one.view.filters or not self.only)]:
            return fitting
        view = answers[0].view
        if view.is_for_admins and not self.visit.reader.sees_all:
            raise ConfigError(f"Only admins see '{view.name}'. Leave out --viewer.")
        choices = listing([key.name for key in view.filters])
        raise ConfigError(f"'{view.name}' cannot follow that --only. Its filters are: {choices}. `cost` takes all.")


def keys_of(by: str, dimensions: Sequence[str]) -> list[Key]:
    keys = [key_of("--by", name.strip(), dimensions) for name in ([by] if by in dimensions else by.split(","))]
    if twice := repeated(f"{_TAG}{key.dimension}" if key.dimension else key.name for key in keys):
        raise ConfigError(f"--by names {twice.removeprefix(_TAG)} twice. Give it once.")
    return keys


def key_of(option: str, typed: str, dimensions: Sequence[str]) -> Key:
    """A dimension answers to its name, and to the part after its last slash. After `tag:`, only dimensions do."""
    if typed.lower() in _KEYS:
        return _KEYS[typed.lower()]
    name = typed.removeprefix(_TAG)
    matches = (
        [one for one in dimensions if one == name]
        or [one for one in dimensions if one.lower() == name.lower()]
        or [one for one in dimensions if one.lower().rpartition("/")[2] == name.lower()]
    )
    if len(matches) > 1:
        raise ConfigError(f"{option}: '{typed}' could be {listing(matches)}. Give one of these.")
    if matches:
        return Key(_TAG + typed if typed in ("cost", "currency") else typed, matches[0])
    if typed.lower() in _UNLESS_A_DIMENSION:
        return _UNLESS_A_DIMENSION[typed.lower()]
    known = [*_KEYS, *(key.name for key in (DEPARTMENT, OUTCOME, *STEPS))]
    known += [_TAG + one if one.lower() in _KEYS else one for one in dimensions]
    guess = nearest(typed, known)
    choices = f" Choose from: {listing(known, most=30)}." if guess.endswith("?") else ""
    raise ConfigError(f"{option}: '{typed}' is no column, and not under `dimensions` in finops.yaml. {guess}{choices}")
