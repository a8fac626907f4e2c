"""Reads what a class had, and what was asked of it."""

from finops.views.planning.rows import Row, read
from finops.views.report import Report


class Supply(Row, frozen=True):
    """class_supply."""

    days: int
    gpus: int
    cost_per_gpu_hour: float
    down_share: float
    held_hours: float
    unstarted_hours: float
    is_health_known: bool
    is_waiting_known: bool


class Level(Row, frozen=True):
    """class_demand."""

    gpus: int
    hours: float


def supply_of(report: Report, node_class: str) -> Supply | None:
    return next(iter(read(report.engine, "class_supply", Supply, node_class=node_class)), None)


def demand_of(report: Report, node_class: str) -> list[Level]:
    """The highest number of cards comes first."""
    return sorted(read(report.engine, "class_demand", Level, node_class=node_class), key=lambda level: -level.gpus)
