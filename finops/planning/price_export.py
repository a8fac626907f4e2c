"""Our prices in the forms that OpenCost and LiteLLM read."""

import csv
import io
import json
from datetime import date
from decimal import Decimal
from typing import Any

import yaml

from finops.common.safe_text import folder_name
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.showback.report import open_report
from finops.stages.prices import read_priced

HOURS_PER_MONTH = 730
_KEYS = {
    "CPU": "cpu",
    "spotCPU": "cpu",
    "RAM": "ram",
    "spotRAM": "ram",
    "GPU": "gpu",
    "spotGPU": "gpu",
    "storage": "storage",
}
_NETWORK = ("zoneNetworkEgress", "regionNetworkEgress", "internetNetworkEgress")
_CSV_HEADER = (
    "EndTimestamp",
    "InstanceID",
    "Region",
    "AssetClass",
    "InstanceIDField",
    "InstanceType",
    "MarketPriceHourly",
    "Version",
)
_TOKEN_PRICES = {
    "input_cost_per_token": "input_price_per_1m",
    "cache_read_input_token_cost": "cached_price_per_1m",
    "output_cost_per_token": "output_price_per_1m",
}
_HELM_NOTES = {
    "hourly": (
        "# Prices are PER HOUR: for chart 2.5.4 or earlier, or an "
        "OpenCost with the fix of June 2026, such as 1.121.3.\n"
    ),
    "monthly": (
        "# Prices are PER MONTH of 730 hours: for chart 2.5.5 or later with an OpenCost before the fix of June 2026.\n"
    ),
}


def opencost_files(workspace: Workspace, day: date, helm_unit: str) -> dict[str, str]:
    prices, files = read_priced(workspace, workspace.price_book, day, "node_price"), {}
    for cluster in sorted({row["cluster"] for row in prices}):
        rows = [row for row in prices if row["cluster"] == cluster]
        head = {
            "description": f"finops prices for {cluster} on {day}",
            "currencyCode": workspace.settings.currency,
        }
        # Without gpuLabel, older builds spread the price of one core over a whole GPU node.
        head["gpuLabel"] = "nvidia.com/gpu.product"
        model = head | _flat_prices(rows, HOURS_PER_MONTH if helm_unit == "monthly" else 1)
        # The chart adds `provider` to the cost model itself.
        values = {"opencost": {"customPricing": {"enabled": True, "provider": "custom", "costModel": model}}}
        check = (
            "# The wrong unit is off by a factor of 730. After deploying, "
            "check node_gpu_hourly_cost against default.json.\n"
        )
        folder, hourly = f"opencost/{folder_name(cluster)}", {"provider": "custom"} | head | _flat_prices(rows, 1)
        files[f"{folder}/default.json"] = json.dumps(hourly, indent=1) + "\n"
        files[f"{folder}/values-{helm_unit}.yaml"] = (
            _HELM_NOTES[helm_unit] + check + yaml.safe_dump(values, sort_keys=False)
        )
        files[f"{folder}/nodes.csv"] = _node_csv(rows)
    return files


def _flat_prices(rows: Rows, hours: int) -> dict[str, str]:
    """OpenCost has one price per resource, so each is the mean by capacity. A bare number would fail to load."""
    prices = dict.fromkeys(_NETWORK, "0")
    for key, resource in _KEYS.items():
        cost, capacity = (
            sum((row[column] for row in rows if row["resource"] == resource), Decimal(0))
            for column in ("cost", "capacity_hours")
        )
        # OpenCost never divides spotGPU by 730.
        prices[key] = f"{cost / (capacity or 1) * (1 if key == 'spotGPU' else hours):.9f}"
    return prices


def _node_csv(rows: Rows) -> str:
    """Only node rows, GPUs included: OpenCost's own gpu rows overprice nodes with several cards."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_CSV_HEADER)
    for node in sorted({row["node"] for row in rows if row["resource"] != "storage"}):
        hourly = sum(row["cost"] for row in rows if row["node"] == node) / 24
        writer.writerow(["", node, "", "node", "metadata.name", "", f"{hourly:.9f}", ""])
    return text.getvalue()


def litellm_files(workspace: Workspace, month: str | None, currency: str, rate: float) -> dict[str, str]:
    """`rate` is one unit of `currency` in the workspace's currency."""
    with open_report(workspace) as report:
        month = month or report.latest_whole_month or report.latest_month
        report.cover_month(month)
        models = {
            row["model"]: row
            for row in report.monthly("model_cost")
            if row["hosting"] == "self_hosted" and row["input_price_per_1m"] is not None
        }
        deployments = report.monthly("deployments", "day")
        free = {
            model.name
            for model in workspace.settings.models
            if model.charge == "owners" and model.applies_on(report.last)
        }
    note = (
        f"# What callers paid in {month}, PER SINGLE TOKEN, in {currency}. LiteLLM itself knows no currency.\n"
        "# Copy each entry's three prices into the litellm_params of the deployment with that id.\n"
    )
    files = {}
    for gateway in (one.name for one in workspace.settings.gateways if one.format == "litellm"):
        entries: dict[tuple[str, str], dict[str, Any]] = {}
        for row in (
            row for row in deployments if row["gateway"] == gateway and row["model"] in models and row["model_id"]
        ):
            prices = {
                key: 0.0 if row["model"] in free else float(models[row["model"]][column]) / 1e6 / rate
                for key, column in _TOKEN_PRICES.items()
            }
            entries[row["model"], row["model_id"]] = {
                "model_name": row["model"],
                "litellm_params": {"model": row["logged_model"], **prices},
                "model_info": {"id": row["model_id"]},
            }
        if entries:
            files[f"litellm/{folder_name(gateway)}.yaml"] = note + yaml.safe_dump(
                {"model_list": [entries[key] for key in sorted(entries)]}, sort_keys=False
            )
    return files
