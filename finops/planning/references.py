"""Reads reference_prices.csv, which says what renting and APIs cost."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from finops.common.bundled import SAMPLE_PRICING_DIR
from finops.config.spelling import DecimalMark, evident_date_order, parse_day, parse_number
from finops.config.spreadsheet import Row, read_sheet
from finops.config.workspace import Workspace

FILE_NAME = "reference_prices.csv"
_PRICES = ("gpu_hour", "input_per_1m", "output_per_1m", "cached_per_1m")
_ANSWERS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}


@dataclass(frozen=True)
class Reference:
    """Prices are in the workspace's currency."""

    name: str
    gpu_model: str
    as_of: date
    eu_sovereign: bool | None
    gpu_hour: float | None
    input_per_1m: float | None
    output_per_1m: float | None
    cached_per_1m: float | None
    is_reserved: bool = False
    """Its GPUs are paid for every hour, used or not."""


def is_of_card(offer: Reference, gpu_model: str) -> bool:
    """An offer that names no model fits every card. An offer for the `L4` does not fit the `L40S`."""
    return not offer.gpu_model or bool(re.search(rf"{re.escape(offer.gpu_model)}(?!\d)", gpu_model, re.IGNORECASE))


def read_references(workspace: Workspace, day: date) -> tuple[list[Reference], str]:
    """Returns the latest row of each offer up to `day`, and says where the rows came from."""
    book, spelling = workspace.price_book, workspace.settings.spreadsheets
    path: Path = book.hardware_path.with_name(FILE_NAME)
    is_own = path.exists()
    rows = read_sheet(
        path if is_own else SAMPLE_PRICING_DIR / FILE_NAME,
        ["name", "as_of"],
        ["gpu_model", *_PRICES, "currency", "eu_sovereign", "reserved"],
        synonyms={},
    ).rows
    as_day = partial(
        parse_day, order=spelling.date_order or evident_date_order(row.cells.get("as_of", "") for row in rows)
    )
    latest, lacking = {}, set()
    for row in sorted(rows, key=lambda row: row.required("as_of", as_day)):
        currency = row.cells.get("currency", book.currency).upper()
        if not is_own and book.known_rate(currency, day) is None:
            lacking.add(currency)
            continue
        offer = _reference(
            row,
            as_day,
            book.rate(currency, day, f"{FILE_NAME}, row {row.number},"),
            spelling.decimal_mark if is_own else ".",
        )
        if offer.as_of <= day or (offer.name, offer.gpu_model) not in latest:
            latest[offer.name, offer.gpu_model] = offer
    origin = f"{FILE_NAME} in the price book" if is_own else f"the sample {FILE_NAME} that ships with finops"
    return list(latest.values()), origin + (
        f", less those in {', '.join(sorted(lacking))}, which has no exchange rate" if lacking else ""
    )


def _reference(row: Row, as_day: Callable[[str], date], rate: float, mark: DecimalMark | None) -> Reference:
    def price(text: str) -> float:
        if (value := parse_number(text, mark)) <= 0:
            raise ValueError("must be above 0")
        return float(value) * rate

    def answer(text: str) -> bool:
        if text.lower() not in _ANSWERS:
            raise ValueError(f"'{text}' must be yes or no")
        return _ANSWERS[text.lower()]

    gpu_hour, sent, received, cached = (row.optional(column, price) for column in _PRICES)
    if gpu_hour is None and (sent is None or received is None):
        raise row.error("gpu_hour", "is empty. Give it, or both input_per_1m and output_per_1m")
    details = row.cells.get("gpu_model", ""), row.required("as_of", as_day), row.optional("eu_sovereign", answer)
    name, is_reserved = row.required("name", str), row.optional("reserved", answer)
    if is_reserved is None:
        is_reserved = bool(re.search(r"\breserved\b", name, re.IGNORECASE))
    return Reference(name, *details, gpu_hour, sent, received, cached, is_reserved)
