"""Reads numbers and dates as people type them. What could mean two things is refused, never guessed."""

import calendar
import re
from collections.abc import Iterable
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

DateOrder = Literal["dmy", "mdy"]
DecimalMark = Literal[".", ","]

_SPACING = re.compile(r"(?<=\d)[\s'’_](?=\d{3}(?!\d))")
_PLAIN_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_ONE_GROUP = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")

_YEAR_FIRST = re.compile(r"(\d{4})[-/. ]+(\d{1,2})[-/. ]+(\d{1,2})\.?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d\d)")
_NAMED_MONTH = re.compile(
    r"(?:[a-z]+,? )??(?:(?P<day>\d{1,2})(?:st|nd|rd|th|\.)?[- ](?P<month>[a-z]{3,9})\.?"
    r"|(?P<month_first>[a-z]{3,9})\.? (?P<day_last>\d{1,2})(?:st|nd|rd|th)?),?[- ](?P<year>\d{4}|\d\d)"
)
_MIDNIGHT = re.compile(r"[t ]+(0?0:00(:00(\.0+)?)?|12:00(:00)? ?am) ?(z|\+00:?00|utc)?$")
_MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_name) if name}
_SPREADSHEET_EPOCH = date(1899, 12, 30)


def parse_number(text: str, decimal_mark: DecimalMark | None = None) -> Decimal:
    """`decimal_mark` only settles a number such as 1.234, which can be read in two ways.

    A close keeps its settings as they were typed, so this must go on reading all that it once read. Libraries
    that go by a locale refuse some of that, such as 150,00,000.
    """
    digits = _SPACING.sub("", text.strip().replace("−", "-"))
    if decimal_mark is None and _ONE_GROUP.fullmatch(digits):
        raise ValueError(
            f"'{text}' could be a decimal or a thousands separator. Write it without the separator, "
            "or set spreadsheets.decimal_mark in finops.yaml to '.' or ','"
        )
    marks = [character for character in digits if character in ".,"]
    if marks:
        last = marks[-1]
        is_grouping = marks.count(last) > 1 or (last != decimal_mark and bool(_ONE_GROUP.fullmatch(digits)))
        whole, _, fraction = (digits, "", "") if is_grouping else digits.rpartition(last)
        if re.fullmatch(r"[-+]?[1-9]\d{0,2}(([.,])\d{2,3})*[.,]\d{3}", whole):
            whole = re.sub("[.,]", "", whole)
        digits = f"{whole}.{fraction}" if fraction else whole
    if not _PLAIN_NUMBER.fullmatch(digits):
        raise ValueError(f"'{text}' is not a number. Write it as 1234.5")
    return Decimal(digits)


def plain_number(number: Decimal) -> str:
    """Avoids three decimal places, which could be read as a group of thousands."""
    return f"{number:f}0" if number.as_tuple().exponent == -3 else f"{number:f}"


def evident_date_order(texts: Iterable[str]) -> DateOrder | None:
    """Returns the order that a file's own dates prove, as 25/03/2026 does."""
    matches = [match for text in texts if (match := _YEAR_LAST.match(text.strip()))]
    day_first = any(int(match[1]) > 12 for match in matches)
    month_first = any(int(match[3]) > 12 for match in matches)
    if day_first == month_first:
        return None
    return "dmy" if day_first else "mdy"


def parse_day(text: str, order: DateOrder | None = None) -> date:
    year, month, day = _date_parts(text, order)
    year += 2000 if year < 100 else 0
    try:
        return date(year if year >= 1970 else 0, month, day)
    except ValueError:
        raise ValueError(f"'{text}' is no day of the calendar. Write it as 2026-03-31") from None


def parse_month(text: str, order: DateOrder | None = None) -> date:
    """Returns the month's first day. A spreadsheet turns a typed month into a date, so any of its days will do."""
    spelled = " ".join(text.split())
    if match := re.fullmatch(r"(\d{4})[-/. ]?(\d\d?)|(\d\d?)[-/. ](\d{4})", spelled):
        spelled = f"{match[1] or match[4]}-{match[2] or match[3]}-1"
    elif re.fullmatch(r"[A-Za-z]{3,9}\.?[- ](\d{4}|\d\d)", spelled):
        spelled = f"1 {spelled}"
    try:
        return parse_day(spelled, order).replace(day=1)
    except ValueError:
        if _YEAR_LAST.match(spelled):
            raise
        raise ValueError(f"'{text}' is not a month. Write it as 2026-03") from None


def _date_parts(text: str, order: DateOrder | None) -> tuple[int, int, int]:
    spelled = _MIDNIGHT.sub("", " ".join(text.lower().split()))
    if match := _YEAR_FIRST.fullmatch(spelled):
        year, month, day = (int(part) for part in match.groups() if part)
        return year, month, day
    if match := _YEAR_LAST.fullmatch(spelled):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        # No country writes the month first with points.
        order = order or evident_date_order([spelled]) or ("dmy" if match[2] == "." or first == second else None)
        if order is None:
            raise ValueError(
                f"'{text}' could have the day or the month first. Write it as YYYY-MM-DD, "
                "or set spreadsheets.date_order in finops.yaml to dmy or mdy"
            )
        return (year, second, first) if order == "dmy" else (year, first, second)
    if match := _NAMED_MONTH.fullmatch(spelled):
        name = match["month"] or match["month_first"]
        month = next((number for full, number in _MONTHS.items() if full.startswith(name)), 0)
        return int(match["year"]), month, int(match["day"] or match["day_last"])
    if re.fullmatch(r"[3-6]\d{4}([.,]0+)?", spelled):
        serial = _SPREADSHEET_EPOCH + timedelta(days=int(spelled[:5]))
        return serial.year, serial.month, serial.day
    raise ValueError(f"'{text}' is not a date. Write it as 2026-03-31")
