"""Reads adjustments.csv and actuals.csv, in which finance enters amounts by hand."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path

from finops.common.csv_text import header_key
from finops.common.days import DAY
from finops.common.errors import ConfigError
from finops.config.currency_signs import Currencies
from finops.config.fields import nearest
from finops.config.hardware import Hardware
from finops.config.other_columns import DATE_OR_YES, DURATION, ENDING, NOT_ZERO, RefusedColumn, with_word
from finops.config.rules import not_reserved
from finops.config.settings import Settings
from finops.config.spelling import DateOrder, evident_date_order, parse_day, parse_month
from finops.config.spreadsheet import Row, one_of
from finops.config.typed_table import Layout, TableReader
from finops.schema.charges import PARTS

EVERYONE = "all"
"""This pool holds every team, unless the policy has a pool of this name."""
AS_CHARGED = "as_charged"
"""This pool holds all who bear the month's cost of the row's part and origin. The policy may override it too."""

VENDOR_PARTS = ("external", "rented", "bills")
"""These parts name their origin in the column vendor: an external model's vendor, a rented class or a bill."""

_PART_NAMES = {part: part for part in PARTS} | {"electricity": "energy", "externalapis": "external", "api": "external"}
_ORIGIN_COLUMNS = ("currency", "site", "vendor")
_SIGN_CURE = "Keep one column of amounts, and write a credit as -1200.50"
_sign = partial(RefusedColumn, meaning="the amount's sign", cure=_SIGN_CURE, only_if_positive=True)
_void = partial(RefusedColumn, meaning="a row that is not to count", cure="Delete the row")
_REFUSED_BESIDE_AMOUNTS = (
    RefusedColumn(
        r"(debit|credit|dr|cr|refund|soll|haben|debe|haber)s?( amount| amt| eur| usd| gbp| chf)?",
        "an amount",
        _SIGN_CURE,
        NOT_ZERO,
    ),
    _sign("(is )?(credit|refund|reversal)( note)?", cell="y|yes|true|x"),
    _sign(with_word("sign|side|direction|d ?c|c ?d|dr ?cr|cr ?dr|debit|credit|s h") + "|", cell=r"c|h|-1|minus|neg\w*"),
    _sign("(?!.*(note|comment|remark|memo)).*", cell=r"cr\.?|credit( note| memo)?|refund|reversal|haben|gutschrift"),
    _void(
        with_word("status|state"),
        cell=r"(cancel|void|reject|delet|revers|draft|inactive).*",
        cure="Delete the row, or begin it with #",
    ),
    _void("void(ed)?|cancell?ed|deleted|ignore|exclude", cell="y|yes|true|x|1"),
    _void("active|approved|include", cell="n|no|false|0"),
)
_PERIOD_CURE = "To spread an amount over days, give the first day that bears nothing in the column until"
ADJUSTMENTS = Layout(
    ("date", "amount"),
    ("until", "description", "team", "pool", "cluster", "namespace", "part", *_ORIGIN_COLUMNS),
    {"day": "date", "reason": "description", "cost": "amount"}
    | dict.fromkeys(["for_month", "for_period", "cost_month"], "for_month"),
    "amount",
    "date",
    (
        RefusedColumn(ENDING, "the end of a period", _PERIOD_CURE, DATE_OR_YES, "until"),
        RefusedColumn(DURATION, "the length of a period", _PERIOD_CURE, r"(?!1$).*[1-9].*", "until"),
        RefusedColumn(
            with_word(r"frequency|recur\w*|repeat\w*|interval|cycle") + "|per|every|period|billing",
            "an amount that recurs",
            "Give the amount of the whole period, and the period's end in the column until",
            r"y|yes|true|x|(per |every )?(dai|day|week|month|quarter|year|annual)\w*",
        ),
        *_REFUSED_BESIDE_AMOUNTS,
    ),
)
_MONTH_CURE = "Give each month its own row"
ACTUALS = Layout(
    ("month", "part", "amount"),
    _ORIGIN_COLUMNS,
    {"actual": "amount"},
    "amount",
    "month",
    (
        RefusedColumn(ENDING, "the end of a period", _MONTH_CURE, DATE_OR_YES),
        RefusedColumn(DURATION, "the length of a period", _MONTH_CURE, r"(?!(1|2[89]|3[01])$).*[1-9].*"),
        *_REFUSED_BESIDE_AMOUNTS,
    ),
)


@dataclass(frozen=True)
class ManualAmount:
    row: Row
    amount: Decimal
    currency: str
    part: str
    origin: str | None
    """The origin is the site or, for external cost, the vendor."""


@dataclass(frozen=True)
class Adjustment(ManualAmount):
    since: date
    until: date
    description: str
    team: str | None
    pool: str | None
    cluster: str | None
    namespace: str | None
    for_month: date | None


@dataclass(frozen=True)
class Actual(ManualAmount):
    month: date


def read_adjustments(path: Path, hardware: Hardware, settings: Settings, reader: TableReader) -> list[Adjustment]:
    rows = _rows(path, ADJUSTMENTS, reader)
    dates = [row.cells[column] for row in rows for column in ("date", "until", "for_month") if column in row.cells]
    order = settings.spreadsheets.date_order or evident_date_order(dates)
    day = partial(parse_day, order=order)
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
                **vars(_manual_amount(row, row.optional("part", _part) or "other", hardware, settings, reader)),
                since=since,
                until=until,
                description=row.optional("description", str) or "Adjustment",
                team=team,
                pool=pool,
                cluster=namespace and (cluster or clusters[0]),
                namespace=namespace,
                for_month=_for_month(row, since, order),
            )
        )
    return adjustments


def _for_month(row: Row, since: date, order: DateOrder | None) -> date | None:
    month = row.optional("for_month", partial(parse_month, order=order))
    if month and month > since:
        raise row.error("for_month", "is later than the row's date. Date the row in that month, or empty this cell")
    return month


def read_actuals(path: Path, hardware: Hardware, settings: Settings, reader: TableReader | None = None) -> list[Actual]:
    reader = reader or table_reader(hardware, settings)
    rows = _rows(path, ACTUALS, reader)
    order = settings.spreadsheets.date_order or evident_date_order(row.cells.get("month", "") for row in rows)
    return [
        Actual(
            **vars(_manual_amount(row, row.required("part", _part), hardware, settings, reader)),
            month=row.required("month", partial(parse_month, order=order)),
        )
        for row in rows
    ]


def table_reader(hardware: Hardware, settings: Settings, *, is_frozen: bool = False) -> TableReader:
    """A closed month's copy is read as it was at the close, when $ was charged as USD and £ as GBP."""
    if is_frozen:
        return TableReader(Currencies(), settings.spreadsheets, is_frozen=True)
    names = [*settings.teams.directory, *settings.teams.aliases, *(rule.team for rule in settings.teams.rules)]
    names += [*hardware.sites, *(model.vendor or model.name for model in settings.external_models)]
    names += [pool.name for policy in settings.policy for pool in policy.shared]
    return TableReader(Currencies(settings.currency, list(hardware.exchange_rates)), settings.spreadsheets, names)


def _rows(path: Path, layout: Layout, reader: TableReader) -> list[Row]:
    if path.exists():
        return reader.rows(path, layout)
    for other in path.parent.iterdir():
        if other.name.lower() in (path.name, f"{path.stem}.xlsx", f"{path.stem}.xls", f"{path.stem}.ods"):
            raise ConfigError(f"{other} would not be read. Save it as {path.name} or {path.stem}.xlsx.")
    return []


def _part(text: str) -> str:
    if part := _PART_NAMES.get(header_key(text)):
        return part
    raise ValueError(f"'{text}' is no part of the cost. {nearest(text, PARTS)}")


def _manual_amount(row: Row, part: str, hardware: Hardware, settings: Settings, reader: TableReader) -> ManualAmount:
    amount, currency = reader.amount(row, "amount")
    wrong, right = ("site", "vendor") if part in VENDOR_PARTS else ("vendor", "site")
    if wrong in row.cells:
        raise row.error(wrong, f"does not go with the part {part}. Empty it, or mend the part")
    origin = row.optional(right, str if part in VENDOR_PARTS else one_of(hardware.sites, "site in hardware.yaml"))
    return ManualAmount(row, amount, currency or settings.currency, part, origin)
