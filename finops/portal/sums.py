"""The largest relations, summed over stretches of days while the portal already answers from the days themselves.

A sum has the columns that the portal reads of its relation, and stands in for it wherever no stretch is cut.
"""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import NamedTuple

import duckdb

from finops.common.days import month_span
from finops.portal.access import Span

_log = logging.getLogger(__name__)


class Sum(NamedTuple):
    keys: str
    amounts: str
    """A pattern of names."""
    where: str = "true"
    others: str = ""


SUMS = {
    "tagged_cost": Sum("workload, kind, node_class, model, tags", "cost"),
    "subject_entry": Sum(
        "workload, kind, node_class, model, scope, subject, section, capacity, entered_as, pool, unit, resource, "
        "original_day, rule, description, is_estimated, is_current",
        "quantity|cost",
        where="scope = 'team'",
    ),
    "dated_holding": Sum(
        "workload, node_class, resource, unit, is_estimated",
        ".*hours|cost|(actual|depreciation|energy|opex|site_opex|capital|rental)_cost",
        others="max(last_day) as last_day,",
    ),
    "class_idle": Sum("kind, node_class, resource", "hours|cost"),
}
Compose = Callable[[str, date, date], str]
"""A query over all teams' rows of some days."""


class Sums:
    def __init__(self, connection: duckdb.DuckDBPyConnection, compose: Compose, months: Sequence[str]) -> None:
        self._connection, self._compose = connection, compose
        self._stretches: list[Span] | None = None
        self._is_wanted = True
        self._thread = threading.Thread(target=self._build, args=[months], daemon=True)
        self._thread.start()

    def fit(self, spans: Iterable[Span]) -> bool:
        """Whether they are ready, and each stretch is wholly inside or outside each of the spans."""
        return self._stretches is not None and not any(
            since < first <= until or since <= last < until for first, last in spans for since, until in self._stretches
        )

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def stop(self) -> None:
        self._is_wanted = False
        while self._thread.is_alive():
            self._connection.interrupt()
            self._thread.join(0.05)

    def _build(self, months: Sequence[str]) -> None:
        execute = self._connection.execute
        try:
            execute(f"create table first_day as {self._compose('from stretch', date.min, date.max)}")
            for name, one in SUMS.items():
                query = f"""
                    select since as day, team, cluster, namespace, {one.keys}, {one.others}
                        sum(columns('^({one.amounts})$'))
                    from {name} left join work.first_day using (day) where {one.where} group by all
                """
                for number, month in enumerate(months):
                    if not self._is_wanted:
                        return
                    target = f"insert into summed_{name}" if number else f"create table summed_{name} as"
                    execute(f"{target} {self._compose(query, *month_span(month))}")
                if execute(f"from summed_{name} where day is null limit 1").fetchall():
                    return
            self._stretches = execute("select since, max(day) from first_day group by since").fetchall()
        except duckdb.Error as fault:
            if self._is_wanted:
                said = str(fault).partition("\n")[0]
                _log.warning(f"Pages will be slower, as the months could not be summed: {said}. Raise memory_limit.")
