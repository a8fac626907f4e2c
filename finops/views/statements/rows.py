"""The rows that statements show. Each class names the relation that describes its columns."""

from collections.abc import Callable
from decimal import Decimal
from operator import itemgetter
from typing import Any, NamedTuple, TypeVar

from finops.engine.database import Rows
from finops.views.declared.capacity import Waste
from finops.views.wording import name_title

Row = TypeVar("Row", bound=NamedTuple)
ZERO = Decimal(0)


def typed(kind: type[Row], rows: Rows, **worded: Callable[[dict[str, Any]], str]) -> list[Row]:
    """`worded` gives the fields that are no columns."""
    if worded:
        rows = [row | {field: word(row) for field, word in worded.items()} for row in rows]
    return list(map(kind._make, map(itemgetter(*kind._fields), rows)))


class Figures(NamedTuple):
    """subject_summary. A subject without cost has the defaults."""

    cost_centre: str | None = None
    corrections: Decimal = ZERO
    spread: Decimal = ZERO
    adjusted: Decimal = ZERO
    unadjusted: Decimal = ZERO
    unused_by_others: Decimal = ZERO
    controlled: Decimal = ZERO
    may_control_less: bool = False
    cash_idle: Decimal = ZERO
    cost_per_1m_tokens: Decimal | None = None
    unpriced_tokens: int = 0
    estimated_cost: Decimal = ZERO
    is_trued_up: bool = False
    summed: int = 0
    has_corrections: bool = False
    has_runs: bool = False


class Line(NamedTuple):
    """bill_line and page_line."""

    section: str
    kind: str | None
    item: str
    title: str
    resource: str | None
    detail: str
    rules: str | None
    quantity: Decimal | None
    unit: str | None
    rate: Decimal | None
    amount: Decimal
    job: str | None
    summed: int
    has_sums: bool
    line_count: int


class Reason(NamedTuple):
    """correction_reason."""

    line: str
    text: str
    amount: Decimal


class Use(NamedTuple):
    """subject_use."""

    held_cost: Decimal
    unused_cost: Decimal
    unused_percent: Decimal | None
    unmeasured_cost: Decimal
    shared_gpu_cost: Decimal
    is_measured: bool


class UnusedInTokens(NamedTuple):
    """subject_unused."""

    model: str | None
    amount: Decimal | None
    percent: Decimal | None
    is_lower_bound: bool


class Advice(Waste):
    """subject_advice."""

    rank: int
    amount: Decimal

    @property
    def title(self) -> str:
        return name_title(f"{self.namespace}/{self.workload}")


class Value(NamedTuple):
    """listed_value."""

    dimension: str
    value: str | None
    summed: int
    amount: Decimal


class Outlook(NamedTuple):
    """subject_outlook."""

    budget: Decimal | None
    forecast: Decimal
    forecast_low: Decimal
    forecast_high: Decimal
    year_forecast: Decimal | None


class Part(NamedTuple):
    """namespace_part."""

    cluster: str | None
    namespace: str | None
    amount: Decimal


class PartLine(NamedTuple):
    """part_line."""

    cluster: str
    namespace: str
    title: str
    gpu_hours: Decimal | None
    unused_cost: Decimal | None
    amount: Decimal
