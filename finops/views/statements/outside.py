"""The sources of cost, each bill's way to its charge, and the idle cost that is cash."""

from decimal import Decimal

from finops.engine.database import Rows
from finops.views.report import Report

BILL_STEPS = {
    "unbooked_cost": "Days not run",
    "prepaid_cost": "Prepaid",
    "excluded_tax": "Tax left out",
    "held_cost": "Held, may count twice",
    "waiting_cost": "Days in part",
    "estimated_cost": "Charged as estimates",
    "bill_cost": "Charged as bills",
}
"""The columns of bill_totals that add up to the billed total."""
SOURCES = {
    "owned": "Owned hardware",
    "rented": "Rented nodes",
    "external": "APIs",
    "bills": "Other bills",
    "other": "Other costs",
}
CASH_IDLE = {
    "unallocated": "Rented, and held by nobody",
    "reserved_unused": "Rented, held and not busy",
    "unused_commitment": "Commitments that were not used",
}


def steps_of(totals: Rows) -> dict[str, str]:
    """Those that any of the bills has."""
    return {
        step: title for step, title in BILL_STEPS.items() if step == "bill_cost" or any(row[step] for row in totals)
    }


def cash_idle(report: Report) -> dict[str, Decimal]:
    return {row["kind"]: row["amount"] for row in report.read("estate_cash_idle")}
