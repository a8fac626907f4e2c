"""What the warehouse says about a class and its models."""

from dataclasses import dataclass, field
from typing import Any

from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.planning.references import Reference
from finops.showback.report import has_figures, open_report


@dataclass(frozen=True)
class Measured:
    month: str = ""
    days: int = 0
    use: dict[str, Any] = field(default_factory=dict)
    throughput: dict[str, Any] = field(default_factory=dict)
    """Of the model that held the most GPU-hours of the class."""
    models: Rows = field(default_factory=list)


def measure(workspace: Workspace, node_class: str, site: str, month: str | None) -> Measured:
    """By default the latest month that has all its days, else the latest."""
    if month is None and not has_figures(workspace):
        return Measured()
    with open_report(workspace) as report:
        month = month or report.latest_whole_month or report.latest_month
        report.cover_month(month)
        uses, throughputs = (
            [row for row in report.read(relation) if (row["node_class"], row["site"]) == (node_class, site)]
            for relation in ("class_use", "model_throughput")
        )
        throughput = max(throughputs, key=lambda row: row["gpu_hours"], default={})
        return Measured(
            month, report.periods[month]["days_run"], uses[0] if uses else {}, throughput, report.monthly("model_cost")
        )


def against_apis(measured: Measured, references: list[Reference]) -> Rows:
    """A model's cost is fixed and an API's follows volume, so they cross at one daily volume."""
    priced = [row for row in measured.models if row["loaded_cost_per_1m_tokens"]]
    comparisons = []
    for model in (row for row in priced if row["hosting"] == "self_hosted"):
        tokens, loaded = model["input_tokens"] + model["output_tokens"], float(model["loaded_cost_per_1m_tokens"])
        apis: list[tuple[str, float, bool | None]] = [
            (
                one.name,
                (model["input_tokens"] * one.input_per_1m + model["output_tokens"] * one.output_per_1m) / tokens,
                one.eu_sovereign,
            )
            for one in references
            if one.input_per_1m and one.output_per_1m
        ]
        apis += [
            (f"{row['model']}, as used", float(row["cost_per_1m_tokens"]), None)
            for row in priced
            if row["hosting"] == "external"
        ]
        comparisons += [
            {
                "model": model["model"],
                "loaded_cost_per_1m_tokens": loaded,
                "tokens_per_day": tokens / measured.days,
                "api": name,
                "api_cost_per_1m_tokens": price,
                "eu_sovereign": is_sovereign,
                "crossing_tokens_per_day": tokens / measured.days * loaded / price,
            }
            for name, price, is_sovereign in apis
        ]
    return comparisons
