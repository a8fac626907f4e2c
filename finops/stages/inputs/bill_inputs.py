"""This module describes the bills of one day to the facts stage, and those of one month to the ledger stage."""

from collections.abc import Iterator
from datetime import date
from decimal import Decimal

from finops.common.days import month_span
from finops.common.errors import listing
from finops.config.bills import Bill
from finops.config.settings import Settings
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.stages.stored_day import StoredDay
from finops.store.bill_months import BillMonth, BillNotes, Remark, bill_month
from finops.store.data_folder import DataFolder
from finops.store.migrations.older_closes import bills_charged_whole
from finops.store.migrations.older_notes import finding_code


def day_bill_inputs(workspace: Workspace, stored: StoredDay) -> dict[str, Rows]:
    day, bills = stored.day, [bill for bill in workspace.settings.bills if bill.applies_on(stored.day)]
    rates = {
        total.currency: workspace.price_book.rate(total.currency, day, f"the bill {name}")
        for name, month in stored.bills.items()
        for total in month.totals_on(day)
    }
    return {
        "bill_source": [
            {
                "bill": bill.name,
                "is_billed_cost": bill.cost == "billed",
                "excludes_tax": bill.exclude_tax,
                "hours_seen": stored.bills[bill.name].notes.hours.get(day, 0) if bill.name in stored.bills else 0,
            }
            for bill in bills
        ],
        "bill_rate": [{"currency": currency, "exchange_rate": f"{rate:.12f}"} for currency, rate in rates.items()],
        "cover_entry": [
            {
                "bill": bill.name,
                "cover": cover.name,
                "part": "external" if cover.models else "rented",
                "target": target,
                "is_unowned": (cover.difference or bill.difference) == "unowned",
                "has_rows": bool(cover.rows),
            }
            for bill in bills
            for cover in bill.covers
            for target in dict.fromkeys(cover.models or cover.rented)
        ],
    }


def month_bill_inputs(workspace: Workspace, data: DataFolder, month: str) -> dict[str, Rows]:
    first, last = month_span(month)
    bills = [bill for bill in workspace.settings.bills if bill.applies_in(first)]
    held = [(bill, found) for bill in bills if (found := bill_month(data, bill.name, first))]
    charged_whole = bills_charged_whole(data.closed_months().get(month)) if held else []
    return {
        "bill_delivery": [
            row | {"was_charged_whole": bill.name in charged_whole}
            for bill, found in held
            for row in _delivery(workspace, bill, found, last)
        ],
        "bill_remark": [
            {"bill": bill.name, "code": finding_code(remark.code), "message": remark.message}
            | {"amount": _left_out(workspace, remark, last)}
            for bill, found in held
            for remark in [*found.notes.remarks, *_not_stored(workspace.settings, bill, found.notes)]
        ],
    }


def _left_out(workspace: Workspace, remark: Remark, day: date) -> str | None:
    rates = {currency: workspace.price_book.known_rate(currency, day) for currency in remark.costs}
    costs = [remark.costs[currency] * Decimal(str(rate)) for currency, rate in rates.items() if rate]
    return f"{sum(costs):.12f}" if costs else None


def _delivery(workspace: Workspace, bill: Bill, month: BillMonth, last: date) -> Rows:
    """Returns the rows of `bill_delivery`. A day outside `start` and `until` may have no exchange rate."""
    known_rate = workspace.price_book.known_rate
    return [
        {
            "bill": bill.name,
            "day": total.day,
            "records": total.records,
            "billed_cost": f"{total.billed_cost:f}",
            "exchange_rate": rate and f"{rate:.12f}",
        }
        for total in month.totals
        for rate in [known_rate(total.currency, total.day) or known_rate(total.currency, last)]
    ]


def _not_stored(settings: Settings, bill: Bill, notes: BillNotes) -> Iterator[Remark]:
    """The settings may name a tag that they did not when the month was last read."""
    if bill.format != "focus":
        return
    selectors = settings.bill_selectors(bill)
    deciding = {settings.teams.label, *(key for selector in selectors for key in selector.bill_tags)}
    lacking = [f"the tag {key}" for key in sorted(deciding.difference(notes.tag_keys))]
    lacking += ["resources"] * (any(selector.resource for selector in selectors) and not notes.has_resources)
    if lacking:
        yield Remark("bill_tag_not_stored", f"Its rows were stored without {listing(lacking)}, which cannot match.")
    if others := sorted(settings.bill_tag_keys(bill).difference(deciding, notes.tag_keys)):
        message = f"Its rows were stored without the tag {listing(others)}, so they are under __none__."
        yield Remark("bill_dimension_not_stored", message)
