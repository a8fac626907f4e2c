"""Reads an API's traffic, and the room for it on a self-hosted model."""

from collections.abc import Mapping
from datetime import date
from typing import Literal

from msgspec import field

from finops.config.rules import Model
from finops.engine.database import Engine, Rows
from finops.views.planning.rows import ByKind, Row, read

_MEASURED = "measured_output_weight"


class Traffic(Row, frozen=True):
    days: int
    hours: int
    requests: int
    unpriced_requests: int
    tokenless_requests: int
    tokens: ByKind
    weighted_tokens: float
    api_spend: float | None
    log_gaps: list[date]
    other_apis: list[str]


class Room(Row, frozen=True, omit_defaults=True):
    needed_gpu_hours: float
    own_unused_gpu_hours: float | None
    unallocated_gpu_hours: float
    day: date | None = None


class Capacity(Row, frozen=True):
    node_class: str = field(name="class")
    site: str
    basis: Literal["busy", "held"]
    suffices: bool | None
    extra_cards: int
    lacking_cards: int
    other_classes: list[str]
    gpu_hours_per_1m: float
    held_gpu_hours: float
    unmeasured_gpu_hours: float
    needed_gpu_hours: float
    most_further_gpu_hours: float
    mean_day: Room
    hardest_day: Room


class Caller(Row, frozen=True):
    team: str
    api_spend: float | None
    unpriced_requests: int
    would_pay: float | None


class Charges(Row, frozen=True):
    basis: Literal["serving cost", "set price", "owners pay"]
    per_1m_weighted_now: float | None
    per_1m_weighted_after: float | None
    teams: list[Caller]


def weights_of(model: Model, host: Model, costs: Rows) -> tuple[dict[str, float], str]:
    """Returns the weights of today's settings, and where they come from. `costs` is the month's model_cost."""
    weights = model.weights_on(host)
    measured = weights.measured and next((row for row in costs if row["model"] == host.name), {}).get(_MEASURED)
    output = measured * weights.input if measured else weights.output
    found = {"input_weight": weights.input, "cached_weight": weights.cached, "output_weight": output}
    return found, "measured" if measured else weights.basis


def read_move(
    engine: Engine, api: str, model: Model, models: Mapping[str, Model], limit: float, costs: Rows
) -> tuple[Traffic, Capacity | None, Charges | None]:
    """`limit` is how busy a card may be. There are no charges if nobody called the API."""
    host = models[model.served_by or model.name]
    prices = (one.price_per_1m_weighted_tokens for one in (model, host))
    move = {"api": api, "model": model.name, "host": host.name, "max_utilisation": limit}
    terms = {
        "set_price": next((one for one in prices if one is not None), None),
        "owners_pay": model.charge == "owners",
    }
    weights = [
        {"model": name} | weights_of(one, host, costs)[0]
        for name, one in models.items()
        if host.name in (name, one.served_by)
    ]
    engine.provide_rows({"planned_move": [move | terms], "planned_weight": weights})
    [traffic], capacity = read(engine, "move_traffic", Traffic), read(engine, "move_capacity", Capacity)
    return traffic, next(iter(capacity), None), next(iter(read(engine, "move_charge", Charges)), None)
