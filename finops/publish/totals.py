"""Works out the figures that Dagster shows beside each table."""

from typing import Any

from finops import schema
from finops.stages.build import are_large
from finops.stages.ledger_tables import Ledger
from finops.store.conform import all_months
from finops.store.data_folder import DataFolder

_MONEY = ("total_cost", "cost", "serving_cost", "EffectiveCost")


def table_metadata(data: DataFolder, ledgers: list[Ledger]) -> dict[str, dict[str, Any]]:
    tables: dict[str, dict[str, Any]] = {}
    with data.engine(is_large=are_large(ledgers)) as engine:
        for name, table in schema.tables().items():
            tables[name] = {"dagster/row_count": sum(one.rows(name) for one in ledgers if name in one.manifest.tables)}
            if money := next((column.name for column in table.columns if column.name in _MONEY), None):
                query = f"select coalesce(sum({money}), 0)::double from {all_months(ledgers, name)}"
                tables[name]["total_cost"] = engine.value(query)
    tables["ledger"]["cost_by_month"] = {ledger.month: ledger.notes["cost"] for ledger in ledgers}
    return tables


def sources_with_gaps(ledgers: list[Ledger]) -> list[str]:
    """Lists each day and source of the open months that is not complete, with the latest day first."""
    gaps = [row for one in ledgers if not one.closed for row in one.read("coverage") if row["status"] != "complete"]
    gaps.sort(key=lambda row: (-row["day"].toordinal(), row["source"]))
    return [f"{row['day']} {row['source']} is {row['status']}" for row in gaps]
