"""Writes our prices in the forms that OpenCost and LiteLLM read."""

import json
from datetime import date

import yaml

from finops.common.csv_text import as_csv
from finops.common.figures import printable
from finops.common.safe_text import folder_name
from finops.config.workspace import Workspace
from finops.stages.prices import open_priced
from finops.views.planning.rows import ByKind, Row, open_month, read

HOURS_PER_MONTH = 730
_KEYS = {"cpu": ("CPU", "spotCPU"), "ram": ("RAM", "spotRAM"), "gpu": ("GPU", "spotGPU"), "storage": ("storage",)}
_NETWORK = ("zoneNetworkEgress", "regionNetworkEgress", "internetNetworkEgress")
_CSV_HEADER = "EndTimestamp,InstanceID,Region,AssetClass,InstanceIDField,InstanceType,MarketPriceHourly,Version"
_TOKEN_PRICES = ("input_cost_per_token", "cache_read_input_token_cost", "output_cost_per_token")
_HELM_UNITS = {
    "hourly": "PER HOUR: for chart 2.5.4 or earlier, or an OpenCost with the fix of June 2026, such as 1.121.3",
    "monthly": "PER MONTH of 730 hours: for chart 2.5.5 or later with an OpenCost before the fix of June 2026",
}


class _Cluster(Row, frozen=True):
    cluster: str
    resources: dict[str, float]
    nodes: dict[str, float] | None


class _Deployment(Row, frozen=True):
    model: str
    model_id: str
    logged_model: str | None
    weights: str | None
    prices: ByKind


def opencost_files(workspace: Workspace, day: date, helm_unit: str) -> dict[str, str]:
    with open_priced(workspace, workspace.price_book, day) as engine:
        clusters, files = read(engine, "cluster_price", _Cluster), {}
    note = (
        f"# Prices are {_HELM_UNITS[helm_unit]}.\n"
        "# The wrong unit is off by a factor of 730. After deploying, "
        "check node_gpu_hourly_cost against default.json.\n"
    )
    for one in clusters:
        head = {"description": f"finops prices for {one.cluster} on {day}", "currencyCode": workspace.settings.currency}
        # Without gpuLabel, older builds spread the price of one core over a whole GPU node.
        head["gpuLabel"] = "nvidia.com/gpu.product"
        model = head | _flat_prices(one, HOURS_PER_MONTH if helm_unit == "monthly" else 1)
        # The chart adds `provider` to the cost model itself.
        values = {"opencost": {"customPricing": {"enabled": True, "provider": "custom", "costModel": model}}}
        folder, hourly = f"opencost/{folder_name(one.cluster)}", {"provider": "custom"} | head | _flat_prices(one, 1)
        files[f"{folder}/default.json"] = json.dumps(hourly, indent=1) + "\n"
        files[f"{folder}/values-{helm_unit}.yaml"] = note + yaml.safe_dump(values, sort_keys=False)
        files[f"{folder}/nodes.csv"] = _node_csv(one.nodes or {})
    return files


def _flat_prices(cluster: _Cluster, hours: int) -> dict[str, str]:
    """A bare number would fail to load. OpenCost never divides spotGPU by 730."""
    return dict.fromkeys(_NETWORK, "0") | {
        key: f"{cluster.resources.get(resource, 0) * (1 if key == 'spotGPU' else hours):.9f}"
        for resource, keys in _KEYS.items()
        for key in keys
    }


def _node_csv(nodes: dict[str, float]) -> str:
    """A node's row includes its GPUs, since OpenCost's own gpu rows overprice a node with several cards."""
    rows = (["", node, "", "node", "metadata.name", "", f"{nodes[node]:.9f}", ""] for node in sorted(nodes))
    return as_csv(_CSV_HEADER.split(","), rows)


def litellm_files(workspace: Workspace, month: str | None, currency: str, rate: float) -> dict[str, str]:
    """`rate` is one unit of `currency` in the workspace's currency."""
    with open_month(workspace, month) as report:
        names = (one.name for one in workspace.settings.gateways if one.format == "litellm")
        gateways = {name: read(report.engine, "deployment_price", _Deployment, gateway=name) for name in names}
    free = {one.name for one in workspace.settings.models if one.charge == "owners" and one.applies_on(report.last)}
    note = (
        f"# What callers paid in {report.month}, PER SINGLE TOKEN, in {currency}. LiteLLM itself knows no currency.\n"
        "# Copy each entry's three prices into the litellm_params of the deployment with that id.\n"
    )

    def entry(one: _Deployment) -> dict[str, object]:
        prices = (0.0 if one.model in free else price / 1e6 / rate for price in one.prices)
        params = {"model": one.logged_model, **dict(zip(_TOKEN_PRICES, prices, strict=True))}
        return {"model_name": one.model, "litellm_params": params, "model_info": {"id": one.model_id}}

    def text(rows: list[_Deployment]) -> str:
        bases = sorted({f"# The weights of {printable(one.model)} are {one.weights}.\n" for one in rows if one.weights})
        return note + "".join(bases) + yaml.safe_dump({"model_list": [*map(entry, rows)]}, sort_keys=False)

    return {f"litellm/{folder_name(name)}.yaml": text(rows) for name, rows in gateways.items() if rows}
