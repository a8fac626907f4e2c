"""The published tables, opened for one period."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Any

from finops.common.days import month_of, month_span, today
from finops.common.errors import ConfigError, listing
from finops.common.figures import Figure, figure
from finops.config.workspace import Workspace
from finops.engine.database import Engine, Rows, open_engine
from finops.schema.vocabulary import Vocabulary
from finops.store.conform import provide_warehouse
from finops.views.page import Page
from finops.views.reader import Reader
from finops.views.view import View
from finops.views.warehouse import Warehouse

Subject = tuple[str, str]
"""A scope (team, department, namespace or model) and a name."""


class NoFiguresError(ConfigError):
    """Nothing has been published yet."""


class Report(Warehouse):
    """The engine must have been given the published tables. Relations are built on it, from the rows of all teams."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._grouped: dict[str, dict[Subject, Rows]] = {}

    def require(self, month: str) -> str:
        if month not in self.periods:
            raise ConfigError(f"{month} has not been run. Choose from {listing(list(self.periods)[::-1], most=24)}.")
        return month

    @property
    def latest_month(self) -> str:
        """One that has only corrections so far does not count."""
        return max(self.periods, key=lambda month: (self.periods[month]["days_run"] > 0, month))

    @property
    def latest_whole_month(self) -> str | None:
        return max((month for month in self.whole_months if self.periods[month]["days_run"]), default=None)

    @property
    def whole_months(self) -> list[str]:
        return sorted(filter(self.is_complete, self.periods))

    def is_complete(self, month: str) -> bool:
        period = self.periods[month]
        is_running = month == month_of(today())
        return bool(period["status"] == "closed" or (period["days_run"] == period["days_expected"] and not is_running))

    def cover_days(self, first: date, last: date, **against: Any) -> None:
        self.first, self.last = first, last
        self.engine.provide_rows({"report_period": [{"first_day": first, "last_day": last, **against}]})

    def cover_month(self, month: str, against: str | None = None, *, pro_rata: bool = False) -> None:
        """With `pro_rata`, the other month is scaled to as many days unless both are whole calendar months."""
        self.month, self.against, self.scale = self.require(month), against, 1.0
        if against is None:
            self.cover_days(*month_span(month), against_scale=1)
            return
        hours = {one: self.periods[self.require(one)]["hours_run"] for one in (month, against)}
        if pro_rata and hours[against] and any(run < 24 * month_span(one)[1].day for one, run in hours.items()):
            self.scale = hours[month] / hours[against]
        first, last = month_span(against)
        self.cover_days(*month_span(month), against_first_day=first, against_last_day=last, against_scale=self.scale)

    def read(self, relation: str) -> Rows:
        return self.engine.read(relation)

    def monthly(self, table: str, column: str = "month") -> Rows:
        """The rows of a published table for the months that the period touches."""
        query = f"from {table} where {column} between ? and ? order by all"
        return self.engine.rows(query, self.first.replace(day=1), self.last)

    def of(self, relation: str, subject: Subject) -> Rows:
        """A relation is read once for all subjects."""
        if relation not in self._grouped:
            self._grouped[relation] = defaultdict(list)
            for row in self.read(relation):
                self._grouped[relation][row["scope"], row["subject"]].append(row)
        return self._grouped[relation].get(subject, [])

    def page(self, view: View) -> Page:
        """Returns all of the view's rows for the period, in whole cents."""
        return Page(view, Reader(self).within((self.first, self.last)), in_cents=True)

    def money(self, amount: Figure) -> str:
        return figure(amount, self.places)

    @cached_property
    def team_totals(self) -> dict[str, Decimal]:
        """In cents that add up to the estate's total, so that every page shows the same figure for a team."""
        return {row["team"]: row["amount"].quantize(self.unit) for row in self.read("team_total")}

    @property
    def total(self) -> Decimal:
        return sum(self.team_totals.values(), 0 * self.unit)

    @cached_property
    def departments(self) -> list[str]:
        """The teams that had others below them."""
        self.engine.build("department_day")
        return [
            row["name"] for row in self.engine.rows("select distinct department as name from department_day order by 1")
        ]

    def words_about(self, subjects: list[str]) -> Vocabulary:
        """For findings, whose subject begins with the cluster if they are about one."""
        return self.words({subject.partition("/")[0] for subject in subjects})

    @cached_property
    def team_clusters(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for row in self.read("namespace_summary"):
            if row["namespace"] != "__none__":
                found[row["team"]].add(row["cluster"])
        return dict(found)

    @cached_property
    def namespaces(self) -> list[tuple[str, str]]:
        found = {(row["cluster"], row["namespace"]) for row in self.read("namespace_summary")}
        return sorted(pair for pair in found if pair[1] != "__none__")


@contextmanager
def open_report(workspace: Workspace) -> Iterator[Report]:
    path = workspace.warehouse_path
    if not path.is_file():
        raise NoFiguresError(f"{path} does not exist yet. `finops run` writes it.")
    with open_engine(memory_limit=workspace.settings.memory_limit) as engine:
        provide_warehouse(engine, path)
        report = Report(engine)
        if not report.periods:
            raise NoFiguresError(f"{path} has no figures yet, as no run has succeeded. Its table coverage shows why.")
        yield report


def has_figures(workspace: Workspace) -> bool:
    with suppress(NoFiguresError), open_report(workspace):
        return True
    return False
