"""The views of models and their tokens."""

from datetime import date
from decimal import Decimal
from typing import Any

from finops.views import wording
from finops.views.declared.columns import coded, main_cost, named
from finops.views.keys import MODEL, OF_TEAMS, TEAM
from finops.views.view import STATEMENT, Row, View, column, minor, summed


def _at_capacity(row: Any, _: object) -> str:
    return wording.bounded(row.cost_per_1m_at_capacity, row.capacity_basis) if row.hosting == "self_hosted" else ""


class _Tokens(Row):
    requests: int = summed("Requests", "count")
    input_tokens: int = summed("Input", "count")
    cached_tokens: int = summed("Of it cached", "count", is_occasional=True)
    output_tokens: int = summed("Output", "count")
    unpriced_tokens: int = summed("Without a price", "count", is_occasional=True)
    cost_per_1m_tokens: Decimal | None = column(
        "Per 1M tokens",
        "price",
        may_be_unknown=True,
        total="mean_token_price(exact)",
        worded=lambda row, _: wording.call_price_text(vars(row)),
        about="The mean cost of 1M input and output tokens, of those that have a price.",
    )
    cost: Decimal | None = main_cost()
    unused_cost: Decimal | None = summed("Of it unused", is_late=True)
    unmeasured_cost: Decimal | None = summed("Of it unmeasured", is_late=True, is_occasional=True)
    unit: str | None = column(is_late=True)
    quantity: Decimal | None = column(kind="quantity", is_late=True)
    weights: str | None = column(is_late=True)


class Model(_Tokens):
    """What callers pay. The cost per 1M tokens is the mean over their mix of input, cached and output tokens."""

    view = View("models", "By model", "model_use", "cost desc nulls last", (*OF_TEAMS, MODEL), ["/models"])
    model: str = named(MODEL)
    hosting: str = coded("hosting", wording.HOSTINGS, is_minor=True)


class Caller(_Tokens):
    """An external model's cost is the gateway's estimate. What the vendor's bill adds is a line of its own."""

    view = View(
        "tokens", "Tokens by model and team", "token_summary", "cost desc nulls last", (*OF_TEAMS, MODEL), ["/models"]
    )
    model: str = named(MODEL)
    team: str = named(TEAM)
    hosting: str = column()


class Serving(Row):
    """For whole months. Loaded includes the model's part of idle and shared cost: compare that with an API. At
    capacity, each replica would always serve the most that one has served within the latency target."""

    view = View(
        "serving",
        "What each model costs to serve",
        "model_cost",
        "month desc, serving_cost desc nulls last",
        [MODEL],
        ["/models"],
        is_monthly=True,
        is_for_admins=True,
    )
    model: str = named(MODEL)
    month: date = minor("Month", "month")
    cost_per_1m_tokens: Decimal | None = column(
        "Per 1M tokens", "price", worded=lambda row, _: wording.call_price_text(vars(row))
    )
    loaded_cost_per_1m_tokens: Decimal | None = minor("Loaded", "price")
    cost_per_1m_at_capacity: Decimal | None = minor(
        "At capacity", "price", is_occasional=True, is_late=True, worded=_at_capacity
    )
    unused_cost: Decimal | None = minor("Unused", "money")
    unmeasured_cost: Decimal | None = minor("Unmeasured", "money")
    serving_cost: Decimal | None = main_cost("Serving cost")
    price_basis: str | None = column(is_late=True)
    capacity_basis: str | None = column(is_late=True)
    unit: str = column(is_late=True)
    cost_per_unit: Decimal | None = column(kind="price", is_late=True)


class Timeout(Row):
    """They logged no tokens, and nobody is charged for them, though the model may have worked on each."""

    view = View(
        "timeouts",
        "Calls that timed out",
        "timeout_summary",
        "requests desc",
        (*OF_TEAMS, MODEL),
        ["/models", STATEMENT],
        is_occasional=True,
    )
    model: str = named(MODEL)
    team: str = named(TEAM)
    requests: int = summed("Calls", "count", is_minor=False)
    seconds: Decimal | None = column("Seconds", "quantity", may_be_unknown=True)


class Load(Row):
    """What each model's pods served on a day, by its engines or else the gateways. A latency is the 95th percentile of
    the day's slowest hour."""

    view = View("load", "Load and latency by day", "load_by_day", "day desc, cost desc", [MODEL], is_for_admins=True)
    model: str = named(MODEL)
    day: date = column("Day", "day")
    counted_by: str | None = minor("Counted by")
    tokens: int | None = minor("Tokens", "count", may_be_unknown=True, about="Input and output tokens.")
    cost_per_1m_tokens: Decimal | None = column(
        "Per 1M tokens",
        "price",
        may_be_unknown=True,
        about="The cost of the hours whose tokens are known, for 1M of them.",
    )
    ttft_p95_ms: float | None = minor("First token, ms", "count", may_be_unknown=True)
    tpot_p95_ms: float | None = minor("Between tokens, ms", "count", may_be_unknown=True)
    hours_met: int = summed("Hours within the target", "count", about="Hours that met the latency target.")
    hours_missed: int = summed("Outside it", "count", about="Hours that missed it.")
    hours_unjudged: int = summed("Not judged", "count", about="Hours without a target, or without enough readings.")
    cost: Decimal | None = main_cost(about="The day's serving cost.")
