"""Writes our prices in the forms that OpenCost and LiteLLM read."""

import csv
import io
import json
from datetime import date
from typing import Any

import yaml

from finops.common.figures import total_of
from finops.common.safe_text import folder_name
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.planning.measured import open_month
from finops.stages.prices import read_priced
from finops.views.posting import grouped

HOURS_PER_MONTH = 730
_KEYS = {"cpu": ("CPU", "spotCPU"), "ram": ("RAM", "spotRAM"), "gpu": ("GPU", "spotGPU"), "storage": ("storage",)}
_NETWORK = ("zoneNetworkEgress", "regionNetworkEgress", "internetNetworkEgress")
_CSV_HEADER = "EndTimestamp,InstanceID,Region,AssetClass,InstanceIDField,InstanceType,MarketPriceHourly,Version"
_TOKEN_PRICES = {
    "input_cost_per_token": "input_price_per_1m",
    "cache_read_input_token_cost": "cached_price_per_1m",
    "output_cost_per_token": "output_price_per_1m",
}
_HELM_UNITS = {
    "hourly": "PER HOUR: for chart 2.5.4 or earlier, or an OpenCost with the fix of June 2026, such as 1.121.3",
    "monthly": "PER MONTH of 730 hours: for chart 2.5.5 or later with an OpenCost before the fix of June 2026",
}


def opencost_files(workspace: Workspace, day: date, helm_unit: str) -> dict[str, str]:
    prices, files = read_priced(workspace, workspace.price_book, day, "node_price"), {}
    note = (
        f"# Prices are {_HELM_UNITS[helm_unit]}.\n"
        "# The wrong unit is off by a factor of 730. After deploying, "
        "check node_gpu_hourly_cost against default.json.\n"
    )
    for (cluster,), rows in sorted(grouped(prices, "cluster").items()):
        head = {"description": f"finops prices for {cluster} on {day}", "currencyCode": workspace.settings.currency}
        # Without gpuLabel, older builds spread the price of one core over a whole GPU node.
        head["gpuLabel"] = "nvidia.com/gpu.product"
        model = head | _flat_prices(rows, HOURS_PER_MONTH if helm_unit == "monthly" else 1)
        # The chart adds `provider` to the cost model itself.
        values = {"opencost": {"customPricing": {"enabled": True, "provider": "custom", "costModel": model}}}
        folder, hourly = f"opencost/{folder_name(cluster)}", {"provider": "custom"} | head | _flat_prices(rows, 1)
        files[f"{folder}/default.json"] = json.dumps(hourly, indent=1) + "\n"
        files[f"{folder}/values-{helm_unit}.yaml"] = note + yaml.safe_dump(values, sort_keys=False)
        files[f"{folder}/nodes.csv"] = _node_csv(rows)
    return files


def _flat_prices(rows: Rows, hours: int) -> dict[str, str]:
    """OpenCost has one price per resource, so each is the mean by capacity. A bare number would fail to load."""
    prices = dict.fromkeys(_NETWORK, "0")
    for resource, keys in _KEYS.items():
        own = [row for row in rows if row["resource"] == resource]
        price = total_of(own) / (total_of(own, "capacity_hours") or 1)
        # OpenCost never divides spotGPU by 730.
        prices |= {key: f"{price * (1 if key == 'spotGPU' else hours):.9f}" for key in keys}
    return prices


def _node_csv(rows: Rows) -> str:
    """A node's row includes its GPUs, since OpenCost's own gpu rows overprice a node with several cards."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_CSV_HEADER.split(","))
    for node in sorted({row["node"] for row in rows if row["resource"] != "storage"}):
        hourly = sum(row["cost"] for row in rows if row["node"] == node) / 24
        writer.writerow(["", node, "", "node", "metadata.name", "", f"{hourly:.9f}", ""])
    return text.getvalue()


def litellm_files(workspace: Workspace, month: str | None, currency: str, rate: float) -> dict[str, str]:
    """`rate` is one unit of `currency` in the workspace's currency."""
    with open_month(workspace, month) as report:
        hosted = [row for row in report.monthly("model_cost") if row["hosting"] == "self_hosted"]
        deployments = [row for row in report.monthly("deployments", "day") if row["model_id"]]
    models = {row["model"]: row for row in hosted if row["input_price_per_1m"] is not None}
    free = {one.name for one in workspace.settings.models if one.charge == "owners" and one.applies_on(report.last)}
    note = (
        f"# What callers paid in {report.month}, PER SINGLE TOKEN, in {currency}. LiteLLM itself knows no currency.\n"
        "# Copy each entry's three prices into the litellm_params of the deployment with that id.\n"
    )
    files = {}
    for gateway in (one.name for one in workspace.settings.gateways if one.format == "litellm"):
        entries: dict[tuple[str, str], dict[str, Any]] = {}
        for row in (row for row in deployments if row["gateway"] == gateway and row["model"] in models):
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
            document = {"model_list": [entries[key] for key in sorted(entries)]}
            files[f"litellm/{folder_name(gateway)}.yaml"] = note + yaml.safe_dump(document, sort_keys=False)
    return files
