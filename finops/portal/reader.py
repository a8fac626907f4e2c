"""Runs a query on the rows that one viewer may see. The relations of `sql/` that it reads become steps of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from graphlib import TopologicalSorter
from pathlib import Path

from finops import schema
from finops.engine.catalog import RELATIONS, Relation
from finops.engine.database import Rows, quote_text
from finops.portal.access import TEAM_TABLES, Sight
from finops.portal.warehouse import Warehouse

NONE = "__none__"
Value = str | tuple[str, ...] | None


@dataclass(frozen=True)
class Key:
    """What cost can be grouped or filtered by."""

    name: str
    dimension: str | None = None

    @property
    def sql(self) -> str:
        if self.dimension:
            return f"tags[{quote_text(self.dimension)}]"
        return "node_class" if self.name == "class" else self.name


Filters = Mapping[Key, tuple[str, ...]]
TEAM, DEPARTMENT, CLUSTER, NAMESPACE, WORKLOAD, CLASS, MODEL, KIND = KEYS = tuple(
    map(Key, ("team", "department", "cluster", "namespace", "workload", "class", "model", "kind"))
)


@lru_cache(1000)
def _read_by(query: str) -> list[str]:
    """Each after those that it reads."""
    graph: dict[str, list[str]] = {}
    wanted = Relation(Path(), query).reads
    for name in wanted:
        graph[name] = RELATIONS[name].reads if name in RELATIONS and name not in schema.tables() else []
        wanted += [one for one in graph[name] if one not in wanted]
    return list(TopologicalSorter(graph).static_order())


@dataclass(frozen=True)
class Reader:
    warehouse: Warehouse
    _sight: Sight
    first: date = date.min
    last: date = date.max
    filters: Filters = field(default_factory=dict)
    """For the tables whose rows belong to a team."""

    @property
    def sees_all(self) -> bool:
        return self._sight.is_whole

    def within(self, first: date, last: date, filters: Filters) -> "Reader":
        return replace(self, first=first, last=last, filters=filters)

    def rows(self, query: str, given: Mapping[str, Value] | None = None, *, keep: bool = True) -> Rows:
        """Do not change them: they are kept for the next viewer with the same sight, unless they may be many."""
        names, values = _read_by(query), dict(given or {})
        if DEPARTMENT in self.filters:
            names = ["team_tree", *(name for name in names if name != "team_tree")]
        steps = [f"{name} as not materialized (\n{step}\n)" for name in names if (step := self._step(name, values))]
        whole = f"with {', '.join(steps)}\nfrom (\n{query}\n)"
        return (self.warehouse.kept_rows if keep else self.warehouse.rows)(whole, tuple(sorted(values.items())))

    @property
    def teams(self) -> list[str]:
        return self._names("select distinct team as name from team_tree")

    @property
    def departments(self) -> list[str]:
        return self._names("select distinct ancestor as name from team_tree where depth > 0")

    def _names(self, query: str) -> list[str]:
        return sorted(row["name"] for row in self.within(date.min, date.max, {}).rows(query))

    def knows(self, key: Key, value: str) -> bool:
        if key in (TEAM, DEPARTMENT):
            return value in self.teams or (key, value) == (DEPARTMENT, NONE)
        return bool(self.within(date.min, date.max, {key: (value,)}).rows("select 1 from tagged_cost limit 1"))

    def _step(self, name: str, values: dict[str, Value]) -> str | None:
        if name == "charge_kind":
            return None
        if name == "report_period":
            return (
                f"select date '{self.first}' as first_day, date '{self.last}' as last_day, "
                "null::date as against_first_day, null::date as against_last_day"
            )
        if name not in schema.tables():
            return RELATIONS[name].sql
        dated_by = schema.tables()[name].dated_by
        first = self.first.replace(day=1) if dated_by == "month" else self.first
        # A finding about a closed month is filed under the open one.
        conditions = [f"{dated_by} between '{first}' and '{date.max if name == 'findings' else self.last}'"]
        for number, (key, wanted) in enumerate(self.filters.items() if name in TEAM_TABLES else ()):
            values[f"filter_{number}"] = wanted
            conditions.append(self._condition(key, wanted, f"$filter_{number}", dated_by, values))
        return f"from ({self._sight.rows_of(name, self.warehouse.sources[name])}) where {' and '.join(conditions)}"

    def _condition(self, key: Key, wanted: tuple[str, ...], given: str, dated_by: str, values: dict[str, Value]) -> str:
        if key != DEPARTMENT:
            value = f"coalesce({key.sql}, '{NONE}')" if NONE in wanted else key.sql
            return f"{value} in {given}"
        day = "month_of(day)" if dated_by == "month" else "day"
        is_below = f"({dated_by}, team) in (select {day}, team from team_tree where ancestor in {{}})"
        if NONE not in wanted:
            return is_below.format(given)
        values["departments"] = tuple(self.departments)
        return f"({is_below.format(given)} or not {is_below.format('$departments::varchar[]')})"
