"""The largest relations, summed over stretches of days while the portal already answers from the days themselves.

A sum has the columns that the portal reads of its relation, and stands in for it wherever no stretch is cut.
"""

import logging
import threading
from collections.abc import Callable, Iterable, Sequence
from datetime import date

import duckdb

from finops.common.days import month_of, month_span
from finops.views.steps import Span

_log = logging.getLogger(__name__)


def _summed(relation: str, keys: str, amounts: str, where: str = "true") -> str:
    return f"""
        select since as day, team, cluster, namespace, {keys}, sum(columns('^({amounts})$'))
        from {relation} inner join main.first_day using (day) where {where} group by all
    """


SUMS = {
    "tagged_cost": _summed("tagged_cost", "workload, kind, node_class, model, tags", "cost"),
    "subject_entry": _summed(
        "subject_entry",
        "workload, kind, node_class, model, scope, subject, section, capacity, entered_as, pool, unit, resource, "
        "original_day, rule, description, is_estimated, is_current",
        "quantity|cost",
        where="scope = 'team'",
    ),
    "dated_holding": _summed(
        "dated_holding",
        "workload, node_class, resource, unit, is_estimated, max(last_day) as last_day",
        ".*hours|cost|(actual|unmeasured|depreciation|energy|opex|site_opex|capital|rental)_cost",
    ),
    "class_idle": _summed("class_idle", "kind, node_class, resource", "hours|cost"),
    "advice": "from advice",
}
Compose = Callable[[str, date, date], str]
"""A query over all teams' rows of some days."""


class Sums:
    def __init__(self, connection: duckdb.DuckDBPyConnection, compose: Compose, days: Sequence[date]) -> None:
        self._connection, self._compose = connection, compose
        self._stretches: list[Span] | None = None
        self._is_wanted = True
        self._thread = threading.Thread(target=self._build, args=[days], daemon=True)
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

    def _build(self, days: Sequence[date]) -> None:
        execute = self._connection.execute
        try:
            execute(f"create table first_day as {self._compose('from stretch', date.min, date.max)}")
            if not set(days) <= {day for (day,) in execute("select day from first_day").fetchall()}:
                return
            for name, query in SUMS.items():
                for number, month in enumerate(sorted(set(map(month_of, days)))):
                    if not self._is_wanted:
                        return
                    target = f"insert into summed_{name}" if number else f"create table summed_{name} as"
                    execute(f"{target} {self._compose(query, *month_span(month))}")
            self._stretches = execute("select since, max(day) from first_day group by since").fetchall()
        except duckdb.Error as fault:
            if self._is_wanted:
                said = str(fault).partition("\n")[0]
                _log.warning(f"Pages will be slower, as the months could not be summed: {said}. Raise memory_limit.")
