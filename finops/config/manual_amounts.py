"""adjustments.csv and actuals.csv: amounts that finance enters by hand."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path

from finops.common.days import DAY
from finops.common.errors import ConfigError
from finops.config.fields import currency_code, nearest
from finops.config.hardware import Hardware, split_currency
from finops.config.rules import not_reserved
from finops.config.settings import Settings
from finops.config.spelling import evident_date_order, parse_day, parse_month, parse_number
from finops.config.spreadsheet import Row, header_key, one_of, read_table
from finops.schema.charges import PARTS

EVERYONE = "all"
"""The pool of every team, unless the policy has one of this name."""

_PART_NAMES = {part: part for part in PARTS} | {"electricity": "energy", "externalapis": "external", "api": "external"}
_ORIGIN_COLUMNS = ("currency", "site", "vendor")
_SYNONYMS = {"day": "date", "reason": "description", "cost": "amount"}


@dataclass(frozen=True)
class ManualAmount:
    row: Row
    amount: Decimal
    currency: str
    part: str
    origin: str | None
    """The site, or for external cost the vendor."""


@dataclass(frozen=True)
class Adjustment(ManualAmount):
    since: date
    until: date
    description: str
    team: str | None
    pool: str | None
    cluster: str | None
    namespace: str | None


@dataclass(frozen=True)
class Actual(ManualAmount):
    month: date


def read_adjustments(path: Path, hardware: Hardware, settings: Settings) -> list[Adjustment]:
    optional = ("until", "description", "team", "pool", "cluster", "namespace", "part", *_ORIGIN_COLUMNS)
    rows = _rows(path, ("date", "amount"), optional, _SYNONYMS)
    dates = [row.cells[column] for row in rows for column in ("date", "until") if column in row.cells]
    day = partial(parse_day, order=settings.spreadsheets.date_order or evident_date_order(dates))
    clusters = [cluster.name for cluster in settings.clusters]
    adjustments = []
    for row in rows:
        since = row.required("date", day)
        until = row.optional("until", day) or min(since, date.max - DAY) + DAY
        if until <= since:
            raise row.error("until", "must be after date; it is the first day that bears nothing")
        if settings.start and until <= settings.start:
            raise row.error("date", f"is before `start: {settings.start}`, and would never be charged. Date it later")
        if settings.until and since >= settings.until:
            raise row.error(
                "date", f"is not before `until: {settings.until}`, and would never be charged. Date it earlier"
            )
        team, pool = row.optional("team", not_reserved), row.optional("pool", str)
        if bool(team) == bool(pool):
            raise row.error("team", f"give either a team or a pool. The pool '{EVERYONE}' is every team")
        namespace = row.optional("namespace", str.lower)
        if namespace and pool:
            raise row.error("namespace", "a pool's amount has no namespace. Empty this cell, or name a team")
        cluster = row.optional("cluster", one_of(clusters, "cluster in finops.yaml"))
        if namespace and not cluster and len(clusters) > 1:
            raise row.error("cluster", f"is empty. Name the cluster of the namespace {namespace}")
        adjustments.append(
            Adjustment(
                **vars(_manual_amount(row, row.optional("part", _part) or "other", hardware, settings)),
                since=since,
                until=until,
                description=row.optional("description", str) or "Adjustment",
                team=team,
                pool=pool,
                cluster=namespace and (cluster or clusters[0]),
                namespace=namespace,
            )
        )
    return adjustments


def read_actuals(path: Path, hardware: Hardware, settings: Settings) -> list[Actual]:
    rows = _rows(path, ("month", "part", "amount"), _ORIGIN_COLUMNS, {"actual": "amount"})
    order = settings.spreadsheets.date_order or evident_date_order(row.cells.get("month", "") for row in rows)
    return [
        Actual(
            **vars(_manual_amount(row, row.required("part", _part), hardware, settings)),
            month=row.required("month", partial(parse_month, order=order)),
        )
        for row in rows
    ]


def _rows(path: Path, required: tuple[str, ...], optional: tuple[str, ...], synonyms: dict[str, str]) -> list[Row]:
    if path.exists():
        return read_table(path, required, optional, synonyms)
    for other in path.parent.iterdir():
        if other.name.lower() in (path.name, f"{path.stem}.xlsx", f"{path.stem}.xls", f"{path.stem}.ods"):
            raise ConfigError(f"{other} would not be read. Save it as {path.name} or {path.stem}.xlsx.")
    return []


def _part(text: str) -> str:
    if part := _PART_NAMES.get(header_key(text)):
        return part
    raise ValueError(f"'{text}' is no part of the cost. {nearest(text, PARTS)}")


def _manual_amount(row: Row, part: str, hardware: Hardware, settings: Settings) -> ManualAmount:
    amount, written = row.required("amount", partial(_signed_amount, settings=settings))
    currency = row.optional("currency", currency_code)
    if written and currency and written != currency:
        raise row.error("currency", f"says {currency}, and the amount says {written}. Remove one")
    wrong, right = ("site", "vendor") if part == "external" else ("vendor", "site")
    if wrong in row.cells:
        raise row.error(wrong, f"does not go with the part {part}. Empty it, or mend the part")
    origin = row.optional(right, str if part == "external" else one_of(hardware.sites, "site in hardware.yaml"))
    return ManualAmount(row, amount, written or currency or settings.currency, part, origin)


def _signed_amount(text: str, settings: Settings) -> tuple[Decimal, str | None]:
    """Accountants write a credit as -5, (5) or 5-, and may put the sign before the currency."""
    credit = re.fullmatch(r"\((.*)\)|[-−\u2013] ?(.*)|(.*)-", text)
    number, currency = split_currency(next(filter(None, credit.groups()), "") if credit else text)
    amount = parse_number(number, settings.spreadsheets.decimal_mark)
    if abs(amount) > 10**12 or (credit and amount < 0):
        raise ValueError(f"'{text}' is out of range. Write an amount as 1200.50, and a credit as -1200.50")
    return -amount if credit else amount, currency
