"""Runs a query on the rows that one viewer may see."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from finops.config.workspace import Workspace
from finops.engine.database import Rows, quote_text
from finops.views.access import TEAM_TABLES, Identity, Visibility
from finops.views.steps import Span, composed, dated_by
from finops.views.sums import SUMS
from finops.views.warehouse import Warehouse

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


@dataclass(frozen=True)
class Reader:
    warehouse: Warehouse
    _visibility: Visibility
    teams: Sequence[str] = ()
    departments: Sequence[str] = ()
    spans: tuple[Span, ...] = ((date.min, date.max),)
    """The periods that a query tells apart, in order. The days between them are read too."""
    filters: Filters = field(default_factory=dict)
    """For the tables whose rows belong to a team."""

    @classmethod
    def of(cls, warehouse: Warehouse, visibility: Visibility) -> "Reader":
        query = "select ancestor, max(depth) as depth from team_tree group by all order by all"
        tree = cls(warehouse, visibility).rows(query)
        departments = [row["ancestor"] for row in tree if row["depth"]]
        return cls(warehouse, visibility, [row["ancestor"] for row in tree], departments)

    @property
    def sees_all(self) -> bool:
        return self._visibility.sees_all

    def within(self, *spans: Span, filters: Filters | None = None) -> "Reader":
        return replace(self, spans=spans or Reader.spans, filters=filters or {})

    def rows(
        self, query: str, given: Mapping[str, Value] | None = None, *, keep: bool = True, needs_days: bool = False
    ) -> Rows:
        """Do not change the rows. Unless `keep` is false, the next viewer with the same visibility gets them too."""
        values, warehouse = dict(given or {}), self.warehouse
        summed = () if needs_days or not warehouse.sums.fit([*self.spans, *self._visibility.spans]) else SUMS

        def rows_of(name: str) -> str:
            seen = self._visibility.rows_of(name, f"from summed_{name}" if name in summed else warehouse.sources[name])
            if name not in TEAM_TABLES or not self.filters:
                return seen
            return f"from ({seen}) where {' and '.join(self._condition(key, name, values) for key in self.filters)}"

        whole = composed(query, self.spans[0][0], self.spans[-1][1], rows_of, summed)
        return (warehouse.kept_rows if keep else warehouse.rows)(whole, tuple(sorted(values.items())))

    def knows(self, key: Key, value: str) -> bool:
        if key in (TEAM, DEPARTMENT):
            return value in self.teams or (key, value) == (DEPARTMENT, NONE)
        return bool(self.within(filters={key: (value,)}).rows("select 1 from tagged_cost limit 1"))

    def _condition(self, key: Key, table: str, values: dict[str, Value]) -> str:
        wanted, name = self.filters[key], f"filter_{list(self.filters).index(key)}"
        values[name] = wanted
        if key != DEPARTMENT:
            return f"coalesce({key.sql}, '{NONE}') in ${name}" if NONE in wanted else f"{key.sql} in ${name}"
        tree = self._visibility.rows_of("team_tree", self.warehouse.sources["team_tree"])
        day = "month_of(day)" if dated_by(table) == "month" else "day"
        is_below = f"({dated_by(table)}, team) in (select {day}, team from ({tree}) where ancestor in"
        if NONE not in wanted:
            return f"{is_below} ${name})"
        values["departments"] = tuple(self.departments)
        return f"({is_below} ${name}) or not {is_below} $departments::varchar[]))"


@dataclass(frozen=True)
class Visit:
    """All that a page, a download or an API call is given."""

    workspace: Workspace
    identity: Identity | None
    reader: Reader
