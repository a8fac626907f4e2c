"""Runs a query on the rows that one viewer may see."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.views.access import TEAM_TABLES, Grants, Identity, Visibility
from finops.views.keys import DEPARTMENT, MODEL, NONE, TEAM, WORKLOAD, Filters, Key
from finops.views.steps import Days, Span, composed, dated_by
from finops.views.sums import SUMS
from finops.views.warehouse import Value, Warehouse

_HELD = {"kind": "(select kind from charge_kind where capacity = 'held')"}
_CORRECTED = {"kind": "(select kind from charge_kind where focus_class is not null)", "workload": "null"}
_OF_MODELS = [(MODEL, "model_cost"), (MODEL, "model_load")]
_IMPLIED = {"workload_cost": _HELD, "dated_holding": _HELD, "corrections": _CORRECTED, "correction_details": _CORRECTED}
"""A filter takes all rows of these tables to have the values that their cost has in tagged_cost."""


@dataclass(frozen=True)
class Reader:
    warehouse: Warehouse
    _visibility: Visibility = field(default_factory=Visibility)
    teams: Sequence[str] = ()
    departments: Sequence[str] = ()
    days: Days = field(default_factory=Days)
    filters: Filters = field(default_factory=dict)
    """They apply to the tables whose rows belong to a team."""
    inputs: Mapping[str, str] = field(default_factory=dict)
    """These queries stand for input tables of `sql/5_views`, and take their parameters from `values`."""
    values: Mapping[str, Value] = field(default_factory=dict)
    needs_days: bool = False
    """The query tells single days apart, so no sum over a stretch will do."""

    @classmethod
    def of(cls, warehouse: Warehouse, visibility: Visibility) -> "Reader":
        query = "select ancestor, max(depth) as depth from team_tree group by all order by all"
        tree = cls(warehouse, visibility).rows(query)
        departments = [row["ancestor"] for row in tree if row["depth"]]
        return cls(warehouse, visibility, [row["ancestor"] for row in tree], departments)

    @property
    def sees_all(self) -> bool:
        return self._visibility.sees_all

    def within(self, span: Span = (date.min, date.max), filters: Filters | None = None) -> "Reader":
        return Reader(self.warehouse, self._visibility, self.teams, self.departments, Days(span), filters or {})

    def by_day(self) -> "Reader":
        return replace(self, needs_days=True)

    def rows(
        self, query: str, given: Mapping[str, Value] | None = None, *, keep: bool = True, also_filtered: str = ""
    ) -> Rows:
        """Do not change the rows. Unless `keep` is false, the next viewer with the same visibility gets them too."""
        values, warehouse = {**self.values, **(given or {})}, self.warehouse
        spans = [*filter(None, (self.days.span, self.days.against)), *self._visibility.spans]
        summed = SUMS if not self.needs_days and warehouse.has_sums_for(spans) else ()

        def rows_of(name: str) -> str:
            seen = self._visibility.rows_of(name, warehouse.sum_of(name) if name in summed else warehouse.sources[name])
            keys = [key for key in self.filters if name in (*TEAM_TABLES, also_filtered) or (key, name) in _OF_MODELS]
            conditions = " and ".join(self._condition(key, name, values) for key in keys)
            return f"from ({seen}) where {conditions}" if keys else seen

        whole = composed(query, self.days, rows_of, summed, self.inputs)
        return (warehouse.kept_rows if keep else warehouse.rows)(whole, tuple(sorted(values.items())))

    def knows(self, key: Key, value: str) -> bool:
        if key in (TEAM, DEPARTMENT) and (value in self.teams or (key, value) == (DEPARTMENT, NONE)):
            return True
        of_calls = ["token_cost", "timed_out_calls"] * (key == MODEL)
        tables = ["team_cost"] if key in (TEAM, DEPARTMENT) else ["tagged_cost", *of_calls]
        return any(self.within(filters={key: (value,)}).rows(f"select 1 from {one} limit 1") for one in tables)

    def _condition(self, key: Key, table: str, values: dict[str, Value]) -> str:
        wanted, name = self.filters[key], f"filter_{list(self.filters).index(key)}"
        values[name] = wanted
        if key != DEPARTMENT:
            value = _IMPLIED.get(table, {}).get(key.sql, key.sql)
            named = f"coalesce({value}, '{NONE}')" if NONE in wanted else f"{value}::varchar"
            has_jobs = key == WORKLOAD and any(one.endswith("*") for one in wanted)
            return f"({named} in ${name} or job_name({named}) in ${name})" if has_jobs else f"{named} in ${name}"
        # A link to a department shows a lead its own part, so this tree has the departments above the viewer's too.
        dated, tree = dated_by(table), self.warehouse.sources["team_tree"]
        day = "month_of(day)" if dated == "month" else "day"
        is_below = f"({dated}, team) in (select {day}, team from ({tree}) where ancestor in"
        if NONE not in wanted:
            return f"{is_below} ${name})"
        values["departments"] = tuple(self.departments)
        seen = self._visibility.rows_of("team_tree", tree)
        return f"({is_below} ${name}) or not {is_below.replace(tree, seen)} $departments::varchar[]))"


@dataclass(frozen=True)
class Visit:
    """All that a page, a download, an API call or a report is given."""

    workspace: Workspace
    identity: Identity | None
    reader: Reader
    _grants: Grants

    @classmethod
    def of(cls, workspace: Workspace, warehouse: Warehouse, grants: Grants, identity: Identity | None) -> "Visit":
        return cls(workspace, identity, Reader.of(warehouse, grants.visibility(grants.of(identity), warehouse)), grants)

    def teams_on(self, day: date, teams: Collection[str]) -> Collection[str]:
        granted = self._grants.of(self.identity)
        return teams if granted is None else self._grants.teams_on(day, granted, teams, self.reader.warehouse)
