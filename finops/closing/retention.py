"""Removes the stored inputs of closed months that are older than `keep_inputs_days`."""

from finops.closing.periods import Periods
from finops.common.days import month_of, month_span, today
from finops.engine.database import Rows
from finops.stages.inputs.adjustment_inputs import adjustment_rows
from finops.stages.ledger_tables import Ledger
from finops.stages.stored_day import expected_partitions, provide_stored
from finops.store.atomic import remove, write_atomically
from finops.store.conform import all_months
from finops.store.digests import fingerprint
from finops.store.shared_reports import has_results, mark_paid, shared_reports


def is_past_keeping(periods: Periods, month: str) -> bool:
    kept_days = periods.workspace.settings.keep_inputs_days
    return kept_days is not None and (today() - month_span(month)[1]).days > kept_days


def adjustments_mark(periods: Periods, month: str) -> str:
    """Returns a fingerprint of the month's adjustments. Expired months keep it, so its parts must never change."""
    return _mark([adjustment_rows(periods.workspace_for(month), day) for day in periods.days.get(month, [])])


def _mark(days: list[Rows]) -> str:
    return fingerprint([{"book_adjustment": rows} for rows in days])


def is_only_reworded(periods: Periods, month: str) -> bool:
    """Tells whether an expired month's adjustments differ from its mark in no more than their descriptions."""
    books = periods.as_closed(max(periods.closed)), periods.workspace_for(month)
    then, now = ([adjustment_rows(book, day) for day in periods.days.get(month, [])] for book in books)
    old, new = ([[{**row, "description": ""} for row in rows] for rows in days] for days in (then, now))
    return old == new and _mark(then) == periods.closed[month].expired.read_text()


def expire_inputs(periods: Periods, ledgers: list[Ledger]) -> None:
    """Call with the workspace lock held. A month waits while an open one has corrections or findings about it."""
    if not any(is_past_keeping(periods, month) for month in periods.closed):
        return
    still_open = [one for one in ledgers if not one.closed]
    with periods.data.engine() as engine:
        corrected = engine.rows(
            f"select original_day as day from {all_months(still_open, 'corrections')} "
            f"union select cost_month from {all_months(still_open, 'recovered_cost')}"
        )
        with_errors = engine.rows(f"from {all_months(still_open, 'findings')} where code = 'closed_month_has_errors'")
    needed = {month_of(row["day"]) for row in corrected} | {row["subject"] for row in with_errors}
    for month, closed in periods.closed.items():
        if month not in needed and is_past_keeping(periods, month):
            if not closed.expired.exists():
                _mark_paid_results(periods, month)
                write_atomically(closed.expired, adjustments_mark(periods, month).encode())
            daily = ("inputs/*/*", "inputs/days", "cache/inputs/*/*", "usage", "facts")
            patterns = [*(f"{folder}/{month}-*" for folder in daily), f"revised/{month}", f"cache/as_closed/{month}"]
            for path in [path for pattern in patterns for path in periods.data.root.glob(pattern)]:
                remove(path)


def _mark_paid_results(periods: Periods, month: str) -> None:
    """Marks the batch results that the month paid for. It gets no more refunds, so a later read must cost nothing."""
    for day in periods.days.get(month, []):
        for log in expected_partitions(periods.workspace_for(month), periods.data, day):
            if log.dataset == "request" and has_results(log) and log.is_readable():
                with periods.data.engine() as engine:
                    provide_stored(engine, [log], shared_reports([log]))
                    mark_paid(engine, log)
