"""Makes one statement of a query, the relations of `sql/` that it reads, and the published tables that those read."""

from collections.abc import Callable, Collection, Mapping
from datetime import date
from functools import lru_cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import NamedTuple

from finops import schema
from finops.engine.catalog import RELATIONS, Relation

Span = tuple[date, date]
"""A span includes its first and its last day."""
SUMMED = {"subject_entry": "day", "dated_holding": "day", "class_idle": "day", "advice": "month"}
"""A large warehouse has sums of these relations. Each row belongs to its `team`, and the value names its date."""


class Days(NamedTuple):
    """This is the row of report_period."""

    span: Span = (date.min, date.max)
    against: Span | None = None
    scale: float = 1

    @property
    def sql(self) -> str:
        first, last, since, until = (*map("date '{}'".format, self.span + (self.against or ())), "null", "null")[:4]
        return (
            f"select {first} as first_day, {last} as last_day, {since}::date as against_first_day, "
            f"{until}::date as against_last_day, {self.scale!r}::double as against_scale"
        )


@lru_cache(1000)
def _reads(query: str) -> list[str]:
    return Relation(Path(), query).reads


def composed(
    query: str,
    days: Days,
    rows_of: Callable[[str], str],
    summed: Collection[str] = (),
    inputs: Mapping[str, str] | None = None,
) -> str:
    """`rows_of` gives the query that stands for a published table, or for a relation that is `summed`.

    `inputs` has a query for each input table that is read, but for report_period and charge_kind.
    """
    steps, graph = {"report_period": days.sql, **(inputs or {})}, dict[str, list[str]]()
    first = (days.against or days.span)[0]
    for name in (wanted := list(_reads(query))):
        if name in schema.tables() or name in summed:
            since = first.replace(day=1) if dated_by(name) == "month" else first
            # A finding about a closed month is filed under the open one.
            until = date.max if name == "findings" else days.span[1]
            steps[name] = f"from ({rows_of(name)}) where {dated_by(name)} between '{since}' and '{until}'"
            graph[name] = []
        elif name in RELATIONS:
            steps[name], graph[name] = RELATIONS[name].sql, RELATIONS[name].reads
        else:
            graph[name] = _reads(steps[name]) if name in (inputs or ()) else []
        wanted += [one for one in graph[name] if one not in wanted]
    order = [name for name in TopologicalSorter(graph).static_order() if name in steps]
    return (
        "with "
        + ", ".join(f"{name} as not materialized (\n{steps[name]}\n)" for name in order)
        + f"\nfrom (\n{query}\n)"
    )


def dated_by(name: str) -> str:
    return schema.tables()[name].dated_by if name in schema.tables() else SUMMED[name]
