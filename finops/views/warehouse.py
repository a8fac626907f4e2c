"""The published tables, held open for reading."""

import threading
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

from cachetools import LRUCache, cached

from finops import schema
from finops.common.errors import FinopsError
from finops.common.figures import minor_places
from finops.engine.database import Engine, Rows
from finops.engine.instance import Instance
from finops.schema.charges import kind_rows
from finops.schema.vocabulary import HOLDERS, Vocabulary
from finops.store.conform import attach_warehouse
from finops.views.steps import Days, Span, composed
from finops.views.sums import sums_schema

Value = str | tuple[str, ...] | None
_KEPT_ROWS, _ROWS_FOR_A_QUERY = 150_000, 10
_MOVED = """
    select team from (select team, list(ancestor order by depth) as line from team_tree group by day, team)
    group by team having count(distinct line) > 1
"""


class Warehouse:
    """A `Reader` gives each query the rows that its viewer may see."""

    def __init__(self, engine: Engine, sources: Mapping[str, str] | None = None) -> None:
        """Without `sources`, the engine must have been given the published tables under their names."""
        self.engine = engine
        self.sources = sources or {name: f"from memory.{engine.schema}.{name}" for name in schema.tables()}
        self.stretches: list[Span] = []
        """The file has sums over these spans of days."""
        engine.provide_rows({"charge_kind": kind_rows()})
        kept: LRUCache[object, Rows] = LRUCache(_KEPT_ROWS, getsizeof=lambda rows: len(rows) + _ROWS_FOR_A_QUERY)
        self.kept_rows = cached(kept, condition=threading.Condition())(self.rows)

    @classmethod
    def of_file(cls, path: Path, instance: Instance, scratch: Path) -> "Warehouse":
        """Its tables have no name that a query could use."""
        engine = Engine(instance, scratch)
        opened = cls(engine, attach_warehouse(engine, path))
        engine.execute("set enable_external_access = false")
        if not (opened.periods and opened.days):
            raise FinopsError(f"{path} has no figures yet, as no run has succeeded. Its table coverage shows why.")
        if not engine.rows("from duckdb_schemas() where schema_name = ?", sums_schema()):
            opened.require_whole()
            return opened
        sums = engine.rows(opened.sum_of("stretch"))
        # A month that an early release closed may lack days in team_tree, and so in the sums.
        if sum(row["days"] for row in sums) >= len(opened.days):
            opened.stretches = [(row["day"], row["until"]) for row in sums]
        return opened

    def require_whole(self) -> None:
        [tagged] = self.unrestricted("select coalesce(sum(cost), 0) as cost from tagged_cost")
        if abs(tagged["cost"] - sum(row["cost"] for row in self._charged)) > 0.005:
            raise FinopsError(
                "tagged_cost does not add up to the teams' cost, as in a warehouse that an earlier release wrote. "
                "`finops run` writes it again."
            )

    def sum_of(self, relation: str) -> str:
        return f"from warehouse.{sums_schema()}.summed_{relation}"

    def has_sums_for(self, spans: Iterable[Span]) -> bool:
        """Says whether there are sums, and each stretch is wholly inside or outside each of the spans."""
        return bool(self.stretches) and not any(
            since < first <= until or since <= last < until for first, last in spans for since, until in self.stretches
        )

    @cached_property
    def periods(self) -> dict[str, dict[str, Any]]:
        return {f"{row['month']:%Y-%m}": row for row in self.unrestricted("from periods order by month")}

    @cached_property
    def _charged(self) -> Rows:
        return self.unrestricted(
            "select day, currency, sum(total_cost) as cost from team_cost group by all order by day"
        )

    @cached_property
    def days(self) -> list[date]:
        return [row["day"] for row in self._charged]

    @cached_property
    def days_run(self) -> set[date]:
        return {row["day"] for row in self.unrestricted("select distinct day from node_price")}

    @cached_property
    def moved_teams(self) -> set[str]:
        return {row["team"] for row in self.unrestricted(_MOVED)}

    @property
    def currency(self) -> str:
        return next((row["currency"] for row in self._charged), "")

    @cached_property
    def places(self) -> int:
        """Of the currency's minor unit, which is what "cents" means here."""
        return minor_places(self.currency)

    @property
    def unit(self) -> Decimal:
        return Decimal(1).scaleb(-self.places)

    @cached_property
    def say(self) -> Vocabulary:
        return self.words()

    def words(self, clusters: Collection[str] = ()) -> Vocabulary:
        """For these clusters, or else for the estate. The sources that a cluster was read from tell pods from jobs."""
        own = [holder for cluster, holder in self._holders if cluster in clusters]
        return Vocabulary.of(own or (holder for _, holder in self._holders))

    @cached_property
    def _holders(self) -> list[tuple[str, str]]:
        rows = self.unrestricted("select distinct name, kind from coverage")
        return [(row["name"], HOLDERS[row["kind"]]) for row in rows if row["kind"] in HOLDERS]

    def rows(self, query: str, parameters: tuple[tuple[str, Value], ...] = ()) -> Rows:
        values = {name: list(value) if isinstance(value, tuple) else value for name, value in parameters}
        return self.engine.rows_beside(query, values)

    def unrestricted(self, query: str) -> Rows:
        """Reads the rows of all teams, so no viewer may be shown them."""
        return self.kept_rows(composed(query, Days(), self.sources.__getitem__))

    @contextmanager
    def apart(self) -> Iterator[Engine]:
        """Builds relations from the rows of all teams, in a schema that no other query sees."""
        self.engine.scratch.mkdir(exist_ok=True)
        with self.engine.apart() as engine:
            for name, query in self.sources.items():
                engine.provide_view(name, query)
            yield engine
