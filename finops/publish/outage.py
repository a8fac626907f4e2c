"""Shows in `coverage` what is missing of the days that a failed source kept from being priced. No figure changes."""

import logging
import shutil
from datetime import date

import pyarrow as pa

from finops.config.workspace import Workspace
from finops.days import month_of
from finops.engine import Rows
from finops.failures import as_finops_error
from finops.model.books import Books
from finops.model.day_inputs import DayInputs
from finops.model.usage import provide_usage
from finops.publish.warehouse import editing, write_warehouse
from finops.store.atomic import drafting

_log = logging.getLogger(__name__)
_MOST_DAYS = 31


def publish_outage(workspace: Workspace, days: list[date]) -> None:
    """Its own failure must not hide that of the source."""
    try:
        books = Books(workspace)
        unpriced = [day for day in days if day not in books.days.get(month_of(day), [])]
        rows = [row for day in unpriced[-_MOST_DAYS:] for row in _coverage(books, day)]
        if any(row["hours_seen"] for row in rows):
            _add_to_warehouse(books, pa.Table.from_pylist(rows))
    except Exception as error:
        _log.warning("The table coverage could not be brought up to date. %s", as_finops_error(error))


def _coverage(books: Books, day: date) -> Rows:
    inputs = DayInputs.gather(books.workspace, books.data, day)
    with inputs.loaded(books.data) as engine:
        provide_usage(engine, books, inputs, day)
        return engine.read("coverage")


def _add_to_warehouse(books: Books, rows: pa.Table) -> None:
    path = books.workspace.warehouse_path
    with books.data.lock(), drafting([path]) as [draft]:
        if path.exists():
            shutil.copyfile(path, draft)
        else:
            write_warehouse(books.data, [], draft)
        with editing(books.data, draft) as engine:
            engine.provide_arrow("seen", rows)
            # Another run may have priced some of the days meanwhile.
            unpriced = "from seen anti join warehouse.node_price using (day)"
            engine.connection.execute(f"delete from warehouse.coverage where day in (select day {unpriced})")
            engine.connection.execute(f"insert into warehouse.coverage by name {unpriced}")
