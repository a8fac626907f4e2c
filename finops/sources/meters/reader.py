"""Fetches one day of one meter."""

from datetime import date

import pyarrow as pa

from finops.common.errors import ConfigError, SourceError, listing
from finops.config.meters import Meter
from finops.config.workspace import Workspace
from finops.engine.database import Engine, Rows
from finops.sources.fetched import Fetched
from finops.sources.files import FileIndex, find_files
from finops.sources.meters.query import hourly_readings
from finops.sources.meters.table import MeterTable
from finops.store.datasets import SCHEMAS


def place_of(meter: Meter) -> str:
    return f"The meter of {meter.service}"


def fetch(engine: Engine, workspace: Workspace, meter: Meter, day: date, index: FileIndex) -> Fetched:
    book = workspace.price_book
    service = book.hardware.services[meter.service]
    rows: Rows = [row | {"unit": service.unit} for row in _readings(workspace, meter, day)]
    if rows and service.is_in_service(day) and (capacity := book.capacity(meter.service, day)):
        # This is refused before it is stored, where it would replace good readings and hold up every later run.
        total = sum(row["quantity"] for row in rows) / len({row.get("hour") for row in rows})
        if total > capacity * (1 + 1e-9):
            place = listing(list(map(str, find_files(workspace, meter.files, day)))) if meter.files else meter.place
            raise SourceError(book.above_capacity(meter.service, day, total, f"The readings of {place}"))
    engine.provide_arrow("fetched_reading", pa.Table.from_pylist(rows, SCHEMAS["reading"]))
    return Fetched(has_day=bool(rows))


def reaches_back(workspace: Workspace, meter: Meter, day: date) -> bool:
    return bool(_readings(workspace, meter, day))


def _readings(workspace: Workspace, meter: Meter, day: date) -> Rows:
    if meter.promql:
        return hourly_readings(workspace, meter, day, place_of(meter))
    table = MeterTable(workspace, meter, workspace.price_book.hardware.services[meter.service].unit)
    try:
        quantities = table.read(find_files(workspace, meter.files, day), day)
    except ConfigError as fault:
        # The other days and sources are still stored.
        raise SourceError(str(fault)) from None
    return [{"name": name, "quantity": float(quantity), "minutes": 24 * 60} for name, quantity in quantities.items()]
