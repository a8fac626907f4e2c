"""Finds the columns of a FOCUS file, whatever its version or vendor, and makes the view `bill_cell` of them."""

import re
from dataclasses import dataclass

from finops.common.errors import SourceError, listing
from finops.engine.database import quote_name, quote_text

COLUMNS = {
    "billed": ["BilledCost"],
    "effective": ["EffectiveCost", "AmortizedCost"],
    "period_start": ["BillingPeriodStart"],
    "period_end": ["BillingPeriodEnd"],
    "charge_start": ["ChargePeriodStart"],
    "charge_end": ["ChargePeriodEnd"],
    "currency": ["BillingCurrency", "BilledCurrency"],
    "provider": ["ServiceProviderName", "ProviderName", "Provider"],
    "issuer": ["InvoiceIssuerName", "InvoiceIssuer"],
    "service": ["ServiceName"],
    "service_category": ["ServiceCategory"],
    "account_type": ["BillingAccountType"],
    "billing_account": ["BillingAccountId"],
    "invoice": ["InvoiceId"],
    "sub_account": ["SubAccountId"],
    "sub_account_name": ["SubAccountName"],
    "category": ["ChargeCategory", "ChargeType"],
    "subcategory": ["ChargeSubcategory"],
    "commitment_status": ["CommitmentDiscountStatus"],
    "reservation_status": ["CapacityReservationStatus"],
    "resource": ["ResourceId"],
    "sku": ["SkuId"],
    "region": ["RegionId", "Region"],
    "line_item": [],
    "allocated_tags": ["AllocatedTags"],
    "tags": ["Tags"],
    "labels": ["x_Labels"],
    "vendor_tags": ["x_Tags"],
    "project_labels": ["x_ProjectLabels"],
}
"""Each cell is taken from the first of its columns that a file has."""
REQUIRED_CELLS = ("billed", "period_start", "charge_start")
_TIMES = ("period_start", "period_end", "charge_start", "charge_end")
_AMOUNTS = ("billed", "effective")


class NoBillError(SourceError):
    """The file is no bill at all, as opposed to a bill that cannot be read."""


@dataclass(frozen=True)
class Column:
    title: str
    name: str
    """The query that scans the file gives the column this name."""
    type: str = "VARCHAR"


@dataclass(frozen=True)
class Table:
    name: str
    scan: str
    columns: list[Column]
    header_rows: int = 0
    """This counts the rows above the data. It is 0 only for a Parquet file."""


def title_key(title: str) -> str:
    return re.sub(r"[\s_]", "", title.casefold())


def focus_columns(table: Table, *, has_currency: bool) -> dict[str, Column]:
    """Returns the file's column for each of our cells, and refuses a file that is no bill."""
    name, keys = table.name, [title_key(column.title) for column in table.columns]
    if "xrowkind" in keys:
        raise SourceError(
            f"{name} is an export of finops itself (it has x_RowKind), and would count the same cost twice. "
            "Move it out of the bill's `files`."
        )
    found = {}
    for cell, titles in COLUMNS.items():
        if key := next((key for key in map(title_key, titles) if key in keys), None):
            found[cell] = table.columns[keys.index(key)]
    if lacking := [COLUMNS[cell][0] for cell in REQUIRED_CELLS if cell not in found]:
        raise (NoBillError if len(lacking) == len(REQUIRED_CELLS) else SourceError)(
            f"{name} is no FOCUS bill: it lacks the columns {listing(lacking)}. "
            "Choose FOCUS as the format of the vendor's export, or move the file out of the bill's `files`."
        )
    for column in found.values():
        if keys.count(title_key(column.title)) > 1:
            raise SourceError(f"{name} has two columns named {column.title}. Remove one.")
    if "currency" not in found and not has_currency:
        raise SourceError(f"{name} has no column BillingCurrency. Say what it is in with the bill's `currency`.")
    return found


def cell_query(scan: str, columns: dict[str, Column], stored_name: str, *, has_resources: bool) -> str:
    columns = {"effective": columns["billed"]} | columns
    cells = {cell: _typed(cell, columns[cell]) if cell in columns else "cast(null as varchar)" for cell in COLUMNS}
    cells["kept_resource"] = cells["resource"] if has_resources else "cast(null as varchar)"
    cells["file"] = quote_text(stored_name)
    # Spreadsheets save an empty row as separators alone.
    has_text = " or ".join(f"{quote_name(column.name)} is not null" for column in columns.values())
    is_text = all(column.type == "VARCHAR" for column in columns.values())
    selected = ", ".join(f"{sql} as {cell}" for cell, sql in cells.items())
    return f"select {selected} from {scan}" + (f" where {has_text}" if is_text else "")


def _typed(cell: str, column: Column) -> str:
    """Casts a column to text, unless it is a typed time or decimal. A double read from text gains no digits."""
    name = quote_name(column.name)
    if cell in _TIMES and column.type.startswith(("TIMESTAMP", "DATE")):
        return f"make_timestamp(epoch_us({name}))" if "ZONE" in column.type else f"cast({name} as timestamp)"
    if cell in _AMOUNTS and column.type.startswith("DECIMAL"):
        return name
    is_nested = column.type.startswith(("MAP", "STRUCT")) or column.type.endswith("]")
    return f"cast({f'to_json({name})' if is_nested else name} as varchar)"
