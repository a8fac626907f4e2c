"""Reads what a month says about a class, the models and the rented classes."""

from finops.config.workspace import Workspace
from finops.views.planning.demand import Supply, supply_of
from finops.views.planning.rows import ByKind, Row, open_month, read
from finops.views.report import has_figures


class ClassUse(Row, frozen=True):
    days: int
    cost: float
    held_hours: float
    observed_hours: float
    held_share: float | None
    busy_share: float | None


class Throughput(Row, frozen=True):
    model: str
    per_held_gpu: float
    per_busy_gpu: float | None
    at_capacity: float | None
    capacity_basis: str | None
    capacity_cached_share: float | None
    capacity_output_share: float | None
    cost_per_held_gpu_hour: float | None
    cost_per_1m_tokens: float | None
    loaded_cost_per_1m_tokens: float | None


class Demand(Row, frozen=True):
    model: str
    writes: bool
    classes: list[str]
    tokens_per_day: float
    requests_per_day: float | None
    peak_factor: float
    tokens_per_second: float | None
    capacity_basis: str | None
    capacity_tokens: int | None
    missed_tokens: int | None
    gpus_per_replica: float | None


class Spend(Row, frozen=True):
    millions: ByKind
    cost: float


class ModelMix(Row, frozen=True):
    model: str
    hosting: str
    cost_per_1m_tokens: float
    loaded_cost_per_1m_tokens: float
    mix: ByKind
    prices: ByKind | None
    tokens_per_day: float
    spends: list[Spend]


class PaidRent(Row, frozen=True):
    node_class: str
    provider: str
    gpu_model: str | None
    month: str
    gpu_hours: float
    rent: float
    """This is the cost at the price book's price."""
    paid: float
    gpu_hour: float


class Measured(Row, frozen=True):
    month: str = ""
    use: ClassUse | None = None
    throughput: Throughput | None = None
    models: tuple[ModelMix, ...] = ()
    rents: tuple[PaidRent, ...] = ()
    supply: Supply | None = None


def measure(workspace: Workspace, month: str | None, **place: str) -> Measured:
    """`place` is a class and a site. A month that was asked for by name takes no rent from a later one."""
    if month is None and not has_figures(workspace):
        return Measured()
    with open_month(workspace, month) as report:
        rents = sorted(read(report.engine, "paid_rent", PaidRent), key=lambda rent: rent.node_class)
        return Measured(
            report.month,
            next(iter(read(report.engine, "class_use", ClassUse, **place)), None),
            next(iter(read(report.engine, "model_throughput", Throughput, **place)), None),
            tuple(read(report.engine, "model_mix", ModelMix)),
            tuple(rent for rent in rents if month is None or rent.month <= month),
            supply_of(report, place["node_class"]),
        )
