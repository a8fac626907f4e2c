"""Reads what the warehouse says about a class and its models."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.planning.rented import PaidRent, paid_rents
from finops.views.report import Report, has_figures, open_report


@dataclass(frozen=True)
class Measured:
    month: str = ""
    days: float = 0
    use: dict[str, Any] = field(default_factory=dict)
    throughput: dict[str, Any] = field(default_factory=dict)
    """It is that of the model that held the most GPU-hours of the class."""
    models: Rows = field(default_factory=list)
    token_costs: Rows = field(default_factory=list)
    rents: list[PaidRent] = field(default_factory=list)


@contextmanager
def open_month(workspace: Workspace, month: str | None) -> Iterator[Report]:
    """The default is the latest month that has all its days, or else the latest."""
    with open_report(workspace) as report:
        report.cover_month(month or report.latest_whole_month or report.latest_month)
        yield report


def measure(workspace: Workspace, node_class: str, site: str, month: str | None) -> Measured:
    if month is None and not has_figures(workspace):
        return Measured()
    with open_month(workspace, month) as report:
        uses, throughputs = (
            [row for row in report.read(relation) if (row["node_class"], row["site"]) == (node_class, site)]
            for relation in ("class_use", "model_throughput")
        )
        throughput = max(throughputs, key=lambda row: row["gpu_hours"], default={})
        tokens = report.monthly("model_cost"), report.monthly("token_cost", "day")
        rents = paid_rents(report.read("rented_month"), report.month, may_be_later=month is None)
        days = report.periods[report.month]["hours_run"] / 24
        return Measured(report.month, days, uses[0] if uses else {}, throughput, *tokens, rents)
