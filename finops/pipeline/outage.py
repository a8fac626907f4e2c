"""Adds the days that a failed source left unpriced to `coverage`, so that users see the gap. No figure changes."""

import logging
import shutil
from datetime import date

import pyarrow as pa

from finops import schema
from finops.closing.periods import Periods
from finops.common.days import month_of
from finops.common.failures import as_finops_error
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.pipeline.ranges import ranges
from finops.publish.warehouse import editing, write_warehouse
from finops.stages.facts import MeasuredDay, read_facts
from finops.stages.ledger_tables import tables_of
from finops.stages.stored_day import StoredDay
from finops.stages.usage import build_usage
from finops.store.atomic import drafting

_log = logging.getLogger(__name__)
_MOST_DAYS = 31


def publish_outage(workspace: Workspace, days: list[date]) -> None:
    """Only logs an error of its own, which must not hide the failure of the source."""
    try:
        periods = Periods(workspace)
        unpriced = [day for day in days if day not in periods.days.get(month_of(day), [])]
        rows = [row for some in ranges(periods.data, unpriced[-_MOST_DAYS:]) for row in _coverage(periods, some)]
        if any(row["hours_seen"] for row in rows):
            _add_to_warehouse(periods, pa.Table.from_pylist(rows))
    except Exception as error:
        _log.warning("The table coverage could not be brought up to date. %s", as_finops_error(error))


def _coverage(periods: Periods, days: list[date]) -> Rows:
    workspace, data = periods.workspace, periods.data
    stored = {day: StoredDay.read(workspace, data, day) for day in days}
    measured = {day: MeasuredDay.of(stored[day], usage, []) for day, usage in build_usage(data, stored).items()}
    return read_facts(data, measured, "coverage")


def _add_to_warehouse(periods: Periods, rows: pa.Table) -> None:
    path = periods.workspace.warehouse_path
    with periods.data.lock(), drafting() as drafts, periods.data.engine() as engine:
        draft = drafts.add(path)
        if path.exists():
            shutil.copyfile(path, draft)
        else:
            tables_of([], schema.tables()).provide(engine)
            write_warehouse(engine, draft)
        with editing(engine, draft):
            engine.provide_arrow("seen", rows)
            # Another run may have priced some of the days meanwhile.
            unpriced = "from seen anti join warehouse.node_price using (day)"
            engine.connection.execute(f"delete from warehouse.coverage where day in (select day {unpriced})")
            engine.connection.execute(f"insert into warehouse.coverage by name {unpriced}")
