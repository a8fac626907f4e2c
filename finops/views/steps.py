"""Makes one statement of a query, the relations of `sql/` that it reads, and the published tables that those read."""

from collections.abc import Callable, Collection
from datetime import date
from functools import lru_cache
from graphlib import TopologicalSorter
from pathlib import Path

from finops import schema
from finops.engine.catalog import RELATIONS, Relation

Span = tuple[date, date]
"""A span includes its first and its last day."""
SUMMED = {"subject_entry": "day", "dated_holding": "day", "class_idle": "day", "advice": "month"}
"""The portal keeps sums of these relations. Each row belongs to its `team`, and the value names its date."""


@lru_cache(1000)
def _read_by(query: str, given: frozenset[str]) -> list[str]:
    """Each after those that it reads."""
    graph: dict[str, list[str]] = {}
    wanted = Relation(Path(), query).reads
    for name in wanted:
        graph[name] = RELATIONS[name].reads if name in RELATIONS and name not in given else []
        wanted += [one for one in graph[name] if one not in wanted]
    return list(TopologicalSorter(graph).static_order())


def composed(query: str, first: date, last: date, rows_of: Callable[[str], str], summed: Collection[str] = ()) -> str:
    """`rows_of` gives the query that stands for a published table, or for a relation that is `summed`."""

    def step(name: str) -> str:
        if name == "report_period":
            return (
                f"select date '{first}' as first_day, date '{last}' as last_day, "
                "null::date as against_first_day, null::date as against_last_day"
            )
        if name not in given:
            return RELATIONS[name].sql
        since = first.replace(day=1) if dated_by(name) == "month" else first
        # A finding about a closed month is filed under the open one.
        until = date.max if name == "findings" else last
        return f"from ({rows_of(name)}) where {dated_by(name)} between '{since}' and '{until}'"

    given = frozenset([*schema.tables(), *summed])
    steps = [
        f"{name} as not materialized (\n{step(name)}\n)" for name in _read_by(query, given) if name != "charge_kind"
    ]
    return f"with {', '.join(steps)}\nfrom (\n{query}\n)"


def dated_by(name: str) -> str:
    return schema.tables()[name].dated_by if name in schema.tables() else SUMMED[name]
