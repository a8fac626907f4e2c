"""Removes the stored inputs of closed months that are older than `keep_inputs_days`."""

from finops.days import month_of, month_span, today
from finops.engine import Engine
from finops.model.basis import adjustments_of
from finops.model.books import Books
from finops.model.ledgers import Ledger, all_months
from finops.store.atomic import remove, write_atomically


def is_past_keeping(books: Books, month: str) -> bool:
    kept_days = books.workspace.settings.keep_inputs_days
    return kept_days is not None and (today() - month_span(month)[1]).days > kept_days


def expire_inputs(engine: Engine, books: Books, ledgers: list[Ledger]) -> None:
    """Call with the workspace lock held. A month waits while an open one has corrections or findings about it."""
    if not any(is_past_keeping(books, month) for month in books.closed):
        return
    still_open = [one for one in ledgers if not one.closed]
    corrected = engine.rows(
        f"select original_day as day from {all_months(still_open, 'corrections')} "
        f"union select cost_month from {all_months(still_open, 'recovered_cost')}"
    )
    in_doubt = engine.rows(f"from {all_months(still_open, 'findings')} where code = 'closed_month_has_errors'")
    needed = {month_of(row["day"]) for row in corrected} | {row["subject"] for row in in_doubt}
    for month, closed in books.closed.items():
        if month not in needed and is_past_keeping(books, month):
            if not closed.expired.exists():
                write_atomically(closed.expired, adjustments_of(books, month).encode())
            patterns = (f"inputs/*/*/{month}-*", f"usage/{month}-*", f"facts/{month}-*", f"revised/{month}")
            for path in [path for pattern in patterns for path in books.data.root.glob(pattern)]:
                remove(path)
