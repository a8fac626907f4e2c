"""Reads reference_prices.csv, which says what renting and APIs cost."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial
from pathlib import Path

from finops.common.bundled import SAMPLE_PRICING_DIR
from finops.common.errors import ConfigError
from finops.config.spelling import evident_date_order, parse_day, parse_number
from finops.config.spreadsheet import Row, Spelling, read_sheet
from finops.config.workspace import Workspace

FILE_NAME = "reference_prices.csv"
_PRICES = ("gpu_hour", "input_per_1m", "output_per_1m", "cached_per_1m")
_ANSWERS = {"yes": True, "y": True, "true": True, "1": True, "no": False, "n": False, "false": False, "0": False}


@dataclass(frozen=True)
class Reference:
    """Two are the same if they ask the same for the same card on the same day."""

    name: str
    gpu_hour: float | None = None
    input_per_1m: float | None = None
    output_per_1m: float | None = None
    cached_per_1m: float | None = None
    gpu_model: str = ""
    as_of: date | None = None
    eu_sovereign: bool | None = field(default=None, compare=False)
    is_reserved: bool = field(default=False, compare=False)
    """Its GPUs are paid for every hour, used or not."""
    is_sample: bool = False


def is_of_card(offer: Reference, gpu_model: str) -> bool:
    """An offer that names no model fits every card. An offer for the `L4` does not fit the `L40S`."""
    return not offer.gpu_model or bool(re.search(rf"{re.escape(offer.gpu_model)}(?!\d)", gpu_model, re.IGNORECASE))


def read_references(workspace: Workspace, day: date) -> tuple[list[Reference], str]:
    """Returns the latest row of each offer up to `day`, in the workspace's currency, and says where they came from.

    `finops init` copies the samples into the price book, so a row is a sample wherever it stands, until it is changed.
    """
    book, samples = workspace.price_book, list(_read(SAMPLE_PRICING_DIR / FILE_NAME, Spelling(decimal_mark="."), ""))
    path, unchanged = book.hardware_path.with_name(FILE_NAME), {(one, currency) for one, currency, _ in samples}
    rows = _read(path, workspace.settings.spreadsheets, book.currency) if (is_own := path.exists()) else samples
    latest, lacking = {}, set()
    for one, currency, number in rows:
        if not is_own and book.known_rate(currency, day) is None:
            lacking.add(currency)
            continue
        rate = book.rate(currency, day, f"{FILE_NAME}, row {number},")
        prices = {name: price * rate for name in _PRICES if (price := getattr(one, name))}
        if (one.as_of or day) <= day or (one.name, one.gpu_model) not in latest:
            latest[one.name, one.gpu_model] = replace(one, **prices, is_sample=(one, currency) in unchanged)
    origin = f"{FILE_NAME} in the price book" if is_own else f"the sample {FILE_NAME} that ships with finops"
    return list(latest.values()), origin + (
        f", less those in {', '.join(sorted(lacking))}, which has no exchange rate" if lacking else ""
    )


def api_prices(workspace: Workspace, day: date) -> tuple[list[Reference], str]:
    """Returns the APIs of the settings and the file, and any fault of the file. That must stop no run and no page."""
    known = [
        Reference(one.name, None, prices.input * rate, prices.output * rate, prices.cached and prices.cached * rate)
        for one in workspace.settings.external_models
        if one.applies_on(day) and (prices := one.prices_per_1m)
        if (rate := workspace.price_book.known_rate(one.currency, day))
    ]
    try:
        return known + [one for one in read_references(workspace, day)[0] if one.output_per_1m], ""
    except ConfigError:
        return known, f"{FILE_NAME} cannot be used, so its APIs are left out. finops plan tco says why."


def _read(path: Path, spelling: Spelling, currency: str) -> Iterator[tuple[Reference, str, int]]:
    """Yields each offer as it is written, the oldest first, with its currency and the number of its row."""
    rows = read_sheet(path, ["name", "as_of"], ["gpu_model", *_PRICES, "currency", "eu_sovereign", "reserved"], {}).rows
    order = spelling.date_order or evident_date_order(row.cells.get("as_of", "") for row in rows)

    def as_of(row: Row) -> date:
        return row.required("as_of", partial(parse_day, order=order))

    def price(text: str) -> float:
        if (value := parse_number(text, spelling.decimal_mark)) <= 0:
            raise ValueError("must be above 0")
        return float(value)

    for row in sorted(rows, key=as_of):
        gpu_hour, sent, received, cached = (row.optional(column, price) for column in _PRICES)
        if gpu_hour is None and (sent is None or received is None):
            raise row.error("gpu_hour", "is empty. Give it, or both input_per_1m and output_per_1m")
        name, is_reserved = row.required("name", str), row.optional("reserved", _yes_or_no)
        if is_reserved is None:
            is_reserved = bool(re.search(r"\breserved\b", name, re.IGNORECASE))
        about = row.cells.get("gpu_model", ""), as_of(row), row.optional("eu_sovereign", _yes_or_no), is_reserved
        offer = Reference(name, gpu_hour, sent, received, cached, *about)
        yield offer, row.cells.get("currency", currency).upper(), row.number


def _yes_or_no(text: str) -> bool:
    if text.lower() not in _ANSWERS:
        raise ValueError(f"'{text}' must be yes or no")
    return _ANSWERS[text.lower()]
