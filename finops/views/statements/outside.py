"""Owned, rented and API cost side by side, each bill's way to its charge, and the idle cost that is cash."""

from dataclasses import dataclass
from decimal import Decimal

from finops.common.figures import cents, whole_cents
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


def in_cents(totals: Rows, unit: Decimal) -> Rows:
    """Rows of bill_totals, whose steps still add up."""
    rows = []
    for row in totals:
        billed = cents(row["billed_cost"], unit)
        steps = whole_cents([row[step] for step in BILL_STEPS], billed, unit)
        rows.append({"bill": row["bill"], "billed_cost": billed} | dict(zip(BILL_STEPS, steps, strict=True)))
    return rows


def steps_of(totals: Rows) -> dict[str, str]:
    """Those that any of the bills has."""
    return {
        step: title for step, title in BILL_STEPS.items() if step == "bill_cost" or any(row[step] for row in totals)
    }


def cash_idle(report: Report, rows: Rows) -> dict[str, Decimal]:
    """Rows of cash_idle, by kind."""
    sums = {kind: sum((row["cost"] for row in rows if row["kind"] == kind), Decimal(0)) for kind in CASH_IDLE}
    return {kind: amount for kind, cost in sums.items() if (amount := cents(cost, report.unit))}


@dataclass(frozen=True)
class Outside:
    by_source: dict[str, Decimal]
    """With the amounts that the journal credits, so they add up to the month's total."""
    bills: Rows
    cash_idle: dict[str, Decimal]

    @classmethod
    def of(cls, report: Report) -> "Outside | None":
        """None if all that the month has is owned hardware and the gateway's estimates."""
        bills = in_cents(report.monthly("bill_totals"), report.unit)
        if not (bills or any(row["part"] in ("rented", "bills") for row in report.booked)):
            return None
        apis = {row["bill"] for row in report.read("bill_summary") if row["is_api"]}
        by_source = dict.fromkeys(SOURCES, Decimal(0))
        for row in report.booked:
            part = "external" if row["part"] == "bills" and row["origin"] in apis else row["part"]
            by_source[part if part in SOURCES else "owned"] += row["amount"]
        shown = {key: amount for key, amount in by_source.items() if amount or key in ("owned", "rented", "external")}
        return cls(shown, bills, cash_idle(report, report.read("cash_idle")))

    @property
    def steps(self) -> dict[str, str]:
        return steps_of(self.bills)
