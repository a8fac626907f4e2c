"""What a month's adjustments are set against, as the table that the ledger stage reads."""

from contextlib import suppress
from dataclasses import replace
from datetime import date

import pyarrow.parquet as pq

from finops.common.days import month_span
from finops.common.errors import ConfigError
from finops.common.figures import minor_places
from finops.config.currency_signs import Currencies
from finops.config.manual_amounts import Adjustment, ManualAmount, read_actuals, table_reader
from finops.config.spreadsheet import table_path
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.stages.inputs.adjustment_inputs import origin_of
from finops.stages.inputs.private_text import without_private_text
from finops.store.closed import PRICING, ClosedMonth
from finops.store.data_folder import DataFolder


def actual_inputs(workspace: Workspace, data: DataFolder, month: str) -> dict[str, Rows]:
    """Only for the parts that have an adjustment, so that most runs do not depend on actuals.csv."""
    first, last = month_span(month)
    adjustments = [one for one in workspace.price_book.adjustments if _is_for(one, first, last)]
    if not (parts := {one.part for one in adjustments} - {"other"}):
        return {"tie_out_entry": []}
    closes, actuals = data.closed_months(), actual_rows(workspace, month)
    # People clear actuals.csv for the next month, which must not bring a true-up back.
    for closed in (closes[name] for name in reversed(closes) if name >= month):
        lacking = parts - {row["part"] for row in actuals}
        # A kept row may name a site or a vendor that is gone.
        with suppress(ConfigError):
            actuals += [row for row in actual_rows(workspace, month, closed) if row["part"] in lacking]
    later = [
        _row(workspace, "later", one, one.since) | {"description": without_private_text(one.description)}
        for one in adjustments
        if one.since > last
    ]
    unit = {"minor_unit": 10 ** -minor_places(workspace.settings.currency)}
    rows = actuals + later + (_as_closed(closes[month]) if month in closes else [])
    return {"tie_out_entry": [row | unit for row in rows if row["part"] in parts]}


def actual_rows(workspace: Workspace, month: str, kept_by: ClosedMonth | None = None) -> Rows:
    """Another currency converts at the rate of the month's last day."""
    (first, last), hardware = month_span(month), workspace.price_book.hardware
    reader = table_reader(hardware, workspace.settings)
    if kept_by or workspace.is_frozen:
        reader = replace(reader, currencies=Currencies(), is_frozen=True)
    path = table_path(kept_by.folder / PRICING if kept_by else workspace.pricing_dir, "actuals")
    actuals = read_actuals(path, hardware, workspace.settings, reader)
    return [_row(workspace, "actual", one, last) for one in actuals if one.month == first]


def _is_for(adjustment: Adjustment, first: date, last: date) -> bool:
    return (
        adjustment.for_month == first if adjustment.for_month else adjustment.since <= last and first < adjustment.until
    )


def _row(workspace: Workspace, kind: str, entry: ManualAmount, day: date) -> dict[str, object]:
    rate = workspace.price_book.rate(entry.currency, day, f"{entry.row.path.name}, row {entry.row.number},")
    about = {"kind": kind, "part": entry.part, "origin": origin_of(workspace, entry)}
    return about | {"amount": f"{entry.amount:.6f}", "exchange_rate": rate}


def _as_closed(closed: ClosedMonth) -> Rows:
    with closed.tables.path("recovered_cost").open("rb") as file:
        rows = pq.ParquetFile(file).read().to_pylist()
    return [
        {"kind": "closed", "part": row["part"], "origin": row["origin"], "amount": f"{row['cost']:.6f}"}
        | {"exchange_rate": 1}
        for row in rows
        if row["kind"] in ("modelled", "true_up")
    ]
