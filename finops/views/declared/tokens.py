"""The views of models and their tokens."""

from datetime import date
from decimal import Decimal

from finops.views import wording
from finops.views.declared.columns import coded, main_cost, named
from finops.views.keys import MODEL, OF_TEAMS, TEAM
from finops.views.view import Row, View, column, minor, summed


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
        total="mean_token_price(sum(cost), sum(input_tokens), sum(output_tokens), sum(unpriced_tokens))",
    )
    cost: Decimal | None = main_cost()
    unused_cost: Decimal | None = summed("Of it unused", is_late=True)
    unmeasured_cost: Decimal | None = summed("Of it unmeasured", is_late=True, is_occasional=True)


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
    """For whole months. Loaded includes the model's part of idle and shared cost: compare that with an API."""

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
    cost_per_1m_tokens: Decimal | None = column("Per 1M tokens", "price")
    loaded_cost_per_1m_tokens: Decimal | None = minor("Loaded", "price")
    unused_cost: Decimal | None = minor("Unused", "money")
    unmeasured_cost: Decimal | None = minor("Unmeasured", "money")
    serving_cost: Decimal | None = main_cost("Serving cost")
