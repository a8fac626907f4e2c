"""Reads the typed names of months, quarters and fiscal years."""

import re
from datetime import date

from finops.common.days import DAY, fiscal_year, month_span
from finops.common.errors import ConfigError

FORMS = "2026-03, 2026-Q1, FY2027, FY2027-Q1 or ytd"


def named_period(text: str, fiscal_year_start: int, latest: date) -> tuple[date, date]:
    """Returns the period's first and last day. `ytd` is the fiscal year up to `latest`."""
    name = text.strip().upper()
    if name == "YTD":
        return fiscal_year(latest, fiscal_year_start)[0], latest
    if re.fullmatch(r"2\d{3}-(0[1-9]|1[0-2])", name, re.ASCII):
        return month_span(name)
    found = re.fullmatch(r"(FY)?(2\d{3})(?:-Q([1-4]))?", name, re.ASCII)
    if not found or not (found[1] or found[3]):
        raise ConfigError(f"'{text}' is not a period. Write it as {FORMS}.")
    # Whatever its first month, the fiscal year that ends in a year has that year's January.
    first, last = fiscal_year(date(int(found[2]), 1, 1), fiscal_year_start if found[1] else 1)
    if not found[3]:
        return first, last
    return months_after(first, 3 * int(found[3]) - 3), months_after(first, 3 * int(found[3])) - DAY


def months_after(first: date, months: int) -> date:
    years, month = divmod(first.month - 1 + months, 12)
    return date(first.year + years, month + 1, 1)
