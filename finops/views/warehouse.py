"""One published finops.duckdb, held open for reading."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from pathlib import Path

from cachetools import LRUCache, cached

from finops.common.errors import FinopsError
from finops.common.figures import minor_places
from finops.engine.catalog import RELATIONS, relations_of
from finops.engine.database import Engine, Rows, fetch_rows
from finops.engine.instance import Instance
from finops.schema.charges import kind_rows
from finops.schema.vocabulary import HOLDERS, Vocabulary
from finops.store.conform import attach_warehouse
from finops.views.steps import composed
from finops.views.sums import Sums

Parameters = tuple[tuple[str, str | tuple[str, ...] | None], ...]
_KEPT_ROWS, _ROWS_FOR_A_QUERY = 150_000, 10
_LONGEST_REQUEST_SECONDS = 300
_MOVED = """
    select team from (select team, list(ancestor order by depth) as line from team_tree group by day, team)
    group by team having count(distinct line) > 1
"""


class Warehouse:
    """Its tables have no name that a query could use: `Reader` gives each query the rows that its viewer may see."""

    def __init__(self, path: Path, memory_limit: str, scratch: Path) -> None:
        self._instance = Instance(memory_limit, scratch)
        self._engine = engine = Engine(self._instance, scratch)
        with engine.connection:
            self.sources = attach_warehouse(engine, path)
            engine.provide_rows({"charge_kind": kind_rows()})
            self._instance.create_macros(call for name in relations_of("published") for call in RELATIONS[name].calls)
            engine.connection.execute("set enable_external_access = false")
        kept: LRUCache[object, Rows] = LRUCache(_KEPT_ROWS, getsizeof=lambda rows: len(rows) + _ROWS_FOR_A_QUERY)
        self.kept_rows = cached(kept, lock=threading.Lock())(self.rows)
        self.periods = {f"{row['month']:%Y-%m}": row for row in self.unrestricted("from periods order by month")}
        charged = self.unrestricted(
            "select day, currency, sum(total_cost) as cost from team_cost group by all order by day"
        )
        if not (self.periods and charged):
            raise FinopsError(f"{path} has no figures yet, as no run has succeeded. Its table coverage shows why.")
        [tagged] = self.unrestricted("select coalesce(sum(cost), 0) as cost from tagged_cost")
        if abs(tagged["cost"] - sum(row["cost"] for row in charged)) > 0.005:
            raise FinopsError(f"{path} was written by an earlier release. `finops run` writes it again.")
        self.days: list[date] = [row["day"] for row in charged]
        self.days_run: set[date] = {row["day"] for row in self.unrestricted("select distinct day from node_price")}
        self.moved_teams: set[str] = {row["team"] for row in self.unrestricted(_MOVED)}
        self.currency: str = charged[0]["currency"]
        self.places = minor_places(self.currency)
        kinds = {row["kind"] for row in self.unrestricted("select distinct kind from coverage")}
        self.sums = Sums(self._instance.connect(), self._composed, self.days)
        self.say = Vocabulary.of(HOLDERS[kind] for kind in kinds if kind in HOLDERS)

    def rows(self, query: str, parameters: Parameters = ()) -> Rows:
        with self._instance.connect() as connection:
            values = {name: list(value) if isinstance(value, tuple) else value for name, value in parameters}
            return fetch_rows(connection.execute(query, values))

    @contextmanager
    def engine(self) -> Iterator[Engine]:
        """Builds relations from the rows of all teams, in a schema that no other query sees."""
        self._engine.scratch.mkdir(exist_ok=True)
        with self._engine.apart() as engine:
            for name, query in self.sources.items():
                engine.provide_view(name, query)
            yield engine

    def retire(self) -> None:
        """Gives its memory and its file back, once the requests that began on it must have ended."""
        self.sums.stop()
        closing = threading.Timer(_LONGEST_REQUEST_SECONDS, self._instance.close)
        closing.daemon = True
        closing.start()

    def _composed(self, query: str, first: date = date.min, last: date = date.max) -> str:
        return composed(query, first, last, self.sources.__getitem__)

    def unrestricted(self, query: str) -> Rows:
        """Reads the rows of all teams, so no viewer may be shown them."""
        return self.rows(self._composed(query))
