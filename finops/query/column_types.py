"""Chooses the type of a CSV column. It is a number or a date only if every cell clearly is one."""

import re
from collections.abc import Collection, Mapping, Sequence
from datetime import date
from decimal import Decimal

import pyarrow as pa

from finops.config.spelling import evident_date_order, parse_day
from finops.config.spreadsheet import Spelling

# A leading zero, a plus sign, an exponent or more than 15 digits mark a code, which a number would not give back.
_NUMBERS = {
    mark: re.compile(rf"-?(0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}([{group}]\d{{3}}){{1,4}})([{mark}]\d{{1,22}})?", re.ASCII)
    for mark, group in ((".", ",'’\u00a0\u202f"), (",", ".'’\u00a0\u202f"))
}
_DAY = re.compile(r"\d{4}-\d\d-\d\d|\d\d?([-./])\d\d?\1\d{4}", re.ASCII)


class AmbiguousError(ValueError):
    """The cells are numbers or dates, and could be read in two ways."""


def typed_column(cells: Sequence[str | None], spelling: Spelling, separator: str) -> pa.Array:
    texts = set(filter(None, cells))
    values: Mapping[str, object] | None = _numbers(texts, spelling, separator) or _days(texts, spelling)
    return pa.array([cell and values[cell] for cell in cells]) if values else pa.array(cells, pa.string())


def _numbers(texts: Collection[str], spelling: Spelling, separator: str) -> Mapping[str, int | Decimal] | None:
    readings = {
        mark: {text: Decimal(re.sub(rf"[^-\d{mark}]", "", text).replace(mark, ".")) for text in texts}
        for mark, pattern in _NUMBERS.items()
        if all(map(pattern.fullmatch, texts))
    }
    if len(readings) == 2 and readings["."] != readings[","]:
        # Where a comma separates the cells, it is not the decimal mark.
        if not (chosen := "." if separator == "," else spelling.decimal_mark):
            example = min(text for text in texts if readings["."][text] != readings[","][text])
            raise AmbiguousError(
                f"'{example}' could have a decimal or a thousands separator. "
                "Set spreadsheets.decimal_mark in finops.yaml to '.' or ','"
            )
        readings = {chosen: readings[chosen]}
    for mark, numbers in readings.items():
        return numbers if any(mark in text for text in texts) else {text: int(one) for text, one in numbers.items()}
    return None


def _days(texts: Collection[str], spelling: Spelling) -> dict[str, date] | None:
    if not all(map(_DAY.fullmatch, texts)):
        return None
    order = evident_date_order(texts) or spelling.date_order
    try:
        return {text: parse_day(text, order) for text in sorted(texts)}
    except ValueError as problem:
        raise AmbiguousError(str(problem)) from None
