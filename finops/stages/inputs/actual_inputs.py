"""This module gives the ledger stage the amounts that a month's adjustments are compared with."""

from collections import defaultdict
from contextlib import suppress
from datetime import date
from decimal import Decimal

from finops.common.days import month_of, month_span
from finops.common.errors import ConfigError
from finops.common.figures import minor_places
from finops.config.manual_amounts import Actual, Adjustment, ManualAmount, read_actuals, table_reader
from finops.config.spreadsheet import table_path
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.stages.inputs.adjustment_inputs import origin_of
from finops.stages.inputs.private_text import without_private_text
from finops.store.adjusted_parts import AdjustedPart, adjusted_parts, note_adjusted_parts
from finops.store.closed import PRICING, ClosedMonth
from finops.store.data_folder import DataFolder
from finops.store.snapshots import Tables


def actual_inputs(workspace: Workspace, data: DataFolder, month: str) -> dict[str, Rows]:
    """Only the parts that have an adjustment get rows, so that most runs do not depend on actuals.csv."""
    last, adjustments = month_span(month)[1], _adjustments(workspace, month)
    if not (parts := {one.part for one in adjustments}):
        return {"tie_out_entry": []}
    closes, actuals = data.closed_months(), actual_rows(workspace, month)
    # People clear actuals.csv each month, so a part that it lacks takes its actual from a close's copy.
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
    if month in closes:
        before = {part: _modelled(closes[month].tables, part) for part in sorted(parts)}
    else:
        before = {part: one.modelled for part, one in adjusted_parts(data).get(month, {}).items()}
    rows = actuals + later
    rows += [
        {"kind": "closed", "part": part, "origin": origin or None, "amount": f"{cost:.6f}", "exchange_rate": 1}
        for part, costs in before.items()
        for origin, cost in sorted(costs.items())
    ]
    return {"tie_out_entry": [row | unit for row in rows if row["part"] in parts]}


def actual_rows(workspace: Workspace, month: str, kept_by: ClosedMonth | None = None) -> Rows:
    return [actual_row(workspace, one) for one in month_actuals(workspace, month, kept_by)]


def actual_row(workspace: Workspace, actual: Actual) -> dict[str, object]:
    """Another currency converts at the rate of the month's last day."""
    return _row(workspace, "actual", actual, month_span(month_of(actual.month))[1])


def month_actuals(workspace: Workspace, month: str, kept_by: ClosedMonth | None = None) -> list[Actual]:
    hardware = workspace.price_book.hardware
    reader = table_reader(hardware, workspace.settings, is_frozen=bool(kept_by) or workspace.is_frozen)
    path = table_path(kept_by.folder / PRICING if kept_by else workspace.pricing_dir, "actuals")
    actuals = read_actuals(path, hardware, workspace.settings, reader)
    return [one for one in actuals if month_of(one.month) == month]


def _adjustments(workspace: Workspace, month: str) -> list[Adjustment]:
    """Returns the adjustments that are for a part of the month's cost."""
    first, last = month_span(month)
    return [
        one
        for one in workspace.price_book.adjustments
        if one.part != "other"
        and (one.for_month == first if one.for_month else one.since <= last and first < one.until)
    ]


def _row(workspace: Workspace, kind: str, entry: ManualAmount, day: date) -> dict[str, object]:
    rate = workspace.price_book.rate(entry.currency, day, f"{entry.row.path.name}, row {entry.row.number},")
    about = {"kind": kind, "part": entry.part, "origin": origin_of(workspace, entry)}
    return about | {"amount": f"{entry.amount:.6f}", "exchange_rate": rate}


def note_adjustments(workspace: Workspace, data: DataFolder, month: str, ledger: Tables) -> bool:
    """Notes what the adjusted parts of a whole open month cost. Returns whether that changes the month's inputs."""
    marks: dict[str, dict[str, str]] = defaultdict(dict)
    for one in sorted(_adjustments(workspace, month), key=lambda one: (one.amount, one.currency)):
        origin = origin_of(workspace, one) or ""
        marks[one.part][origin] = f"{marks[one.part].get(origin, '')}{one.amount:+.6f} {one.currency} "
    periods = ledger.read("periods") if marks else []
    parts = {
        part: AdjustedPart(period["days_run"], adjusted, _modelled(ledger, part))
        for period in periods
        if period["hours_run"] >= 24 * period["days_expected"]
        for part, adjusted in marks.items()
    }
    return note_adjusted_parts(data, month, parts)


def _modelled(tables: Tables, part: str) -> dict[str, Decimal]:
    """Returns the cost by site or vendor. The empty name is always there, so that a part without cost has a row."""
    costs = defaultdict(Decimal, {"": Decimal(0)})
    for row in tables.read("recovered_cost"):
        if row["part"] == part and row["kind"] in ("modelled", "true_up"):
            costs[row["origin"] or ""] += row["cost"]
    return dict(costs)
