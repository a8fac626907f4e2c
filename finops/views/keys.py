"""What cost can be grouped or filtered by."""

from collections.abc import Mapping
from dataclasses import dataclass

from finops.engine.database import quote_text

NONE = "__none__"
_SQL = {
    "whole": "''",
    "class": "node_class",
    "day": "day::varchar",
    "week": "date_trunc('week', day)::date::varchar",
    "month": "strftime(day, '%Y-%m')",
}


@dataclass(frozen=True)
class Key:
    name: str
    dimension: str | None = None

    @property
    def sql(self) -> str:
        return f"tags[{quote_text(self.dimension)}]" if self.dimension else _SQL.get(self.name, self.name)


Filters = Mapping[Key, tuple[str, ...]]
TEAM, DEPARTMENT, CLUSTER, NAMESPACE, WORKLOAD, CLASS, MODEL, KIND = KEYS = tuple(
    map(Key, ("team", "department", "cluster", "namespace", "workload", "class", "model", "kind"))
)
DAY, WEEK, MONTH = STEPS = tuple(map(Key, ("day", "week", "month")))
"""These only group. A week is named for its Monday."""
OUTCOME = Key("outcome")
"""Only runs have one. It is not among the KEYS, as a dimension of this name takes its place."""
ANCESTOR = Key("ancestor")
"""A team counts under itself and under each department above it, so these rows overlap."""
WHOLE = Key("whole")
"""All cost has one value of this."""
OF_TEAMS = (TEAM, DEPARTMENT)
OF_PLACES = (*OF_TEAMS, CLUSTER, NAMESPACE)
OF_WORKLOADS = (*OF_PLACES, WORKLOAD)
OF_LINES = (*OF_WORKLOADS, KIND)
OF_RUNS = (*OF_WORKLOADS, OUTCOME)
