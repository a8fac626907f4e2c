"""Words what is known of one model's price. Its page and `finops explain` show the same tables."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from finops.common.days import month_name
from finops.common.figures import figure, signed, whole_cents
from finops.render.table import Table
from finops.views.wording import bounded, call_price_text, mix_text

_Line = tuple[str, str, str]
_PARTS = {
    "hardware": ("Hardware", "The cost of a GPU-hour that it held, with its cores and memory."),
    "hours_held": ("Hours held", "GPU-hours a day."),
    "volume": ("Volume", "Weighted tokens a day."),
    "mix": ("Mix", "The shares of input, cached and output tokens, by their weights."),
}
_METHODS = {
    "gpu_time": "Measured, from the engine's own GPU time.",
    "pod_cost": "Measured, from the cost of its separate replicas for prefill and decode.",
    "request_times": "An estimate, from the times of requests. It is several times too low if they arrive in bursts.",
}
_WEIGHTS = {"assumed": "are assumed", "set": "are set in the settings", "measured": "are measured for output"}
_SCRAPE = "Have Prometheus scrape its engine, or add a gateway. finops doctor says what is missing."


def figures_table(model: dict[str, Any], places: int) -> Table:
    """`model` is a self-hosted model's row of model_cost."""
    lines = _of_calls(model) if model["quantity"] is not None else [*_of_tokens(model), *_of_weights(model, places)]
    table = Table(f"What it costs in {model['month']:%B %Y}", lines, main=1)
    table.text("Figure", 0)
    table.number("Value", 1)
    table.text("What it rests on", 2)
    return table


def _of_calls(model: dict[str, Any]) -> list[_Line]:
    return [("Cost", call_price_text(model), f"Measured, over {mix_text(model)}.")]


def _of_tokens(model: dict[str, Any]) -> Iterator[_Line]:
    price, basis = model["cost_per_1m_tokens"], model["price_basis"]
    if price is None:
        why = (
            f"No tokens were counted. {_SCRAPE}"
            if model["input_tokens"] is None
            else "No day has both cost and tokens."
        )
    else:
        why = "Measured" if basis != "upper_bound" else "An upper bound, as some tokens may be uncounted"
        why += f". The {model['counted_by'] or 'gateway'} counted {mix_text(model)}."
    yield "1M tokens", bounded(price, basis), why
    loaded = bounded(model["loaded_cost_per_1m_tokens"], basis)
    yield "1M tokens, loaded", loaded, "With its part of idle and shared cost. Compare this with an API."
    yield "1M tokens at capacity", bounded(model["cost_per_1m_at_capacity"], model["capacity_basis"]), _capacity(model)


def _capacity(model: dict[str, Any]) -> str:
    has_target = bool(model["target_ttft_ms"] or model["target_tpot_ms"])
    kept_up, fell_behind = ("met the target", "missed it") if has_target else ("had no queue", "had one")
    if not (tokens := model["capacity_tokens"]):
        needs = "its engine's histograms, and 20 requests in an hour" if has_target else "its engine's series"
        return f"No replica shows an hour that {kept_up}. That needs {needs}. An adapter's capacity is its host's."
    cached, output = (round((model[f"capacity_{kind}_share"] or 0) * tokens) for kind in ("cached", "output"))
    mix = mix_text({"input_tokens": tokens - output, "cached_tokens": cached, "output_tokens": output})
    missed = model["missed_tokens"]
    verdict = f"Measured: an hour with {figure(missed, 0)}" if missed else "An upper bound: no busier hour"
    return (
        f"A replica served {figure(tokens, 0)} tokens in an hour that {kept_up}. {verdict} {fell_behind}. "
        f"It holds for that hour's mix: {mix}."
    )


def _of_weights(model: dict[str, Any], places: int) -> Iterator[_Line]:
    weights = f"The weights {_WEIGHTS.get(model['weights'], 'were not recorded')}"
    if model["output_weight"] is not None:
        weights += f": 1 for input, {model['cached_weight']:.3g} for cached and {model['output_weight']:.4g} for output"
    for kind in ("input", "cached", "output"):
        why = f"{weights}." if kind == "input" else "By the same weights."
        yield f"1M {kind} tokens", figure(model[f"{kind}_price_per_1m"], 4), why
    saved = "Cached tokens at the input price, less their own. By the same weights."
    unknown = "Nothing counts its cached tokens." if model["cached_tokens"] is None else "It has no price."
    yield (
        "Saved by the cache",
        figure(model["cache_saving"], places),
        unknown if model["cache_saving"] is None else saved,
    )
    cure = "It needs the engine's prefill time, decode time and running requests, or SGLang's GPU time."
    yield (
        "Measured weight of an output token",
        figure(model["measured_output_weight"]),
        _METHODS.get(model["weight_method"], cure),
    )


def price_change_table(change: dict[str, Any], against: str) -> Table:
    """`change` is a row of price_change."""
    unit = Decimal("0.0001")
    earlier, price = (Decimal(change[name]).quantize(unit) for name in ("earlier_price", "price"))
    parts = whole_cents([Decimal(f"{change[name]:.10f}") for name in _PARTS], price - earlier, unit)
    title = f"Why 1M tokens went from {figure(earlier, 4)} in {month_name(against)} to {figure(price, 4)}"
    table = Table(title, _PARTS.values(), main=2)
    table.text("Cause", 0)
    table.text("What changed", 1)
    table.change("Per 1M", parts, 4)
    table.total("Total", signed(price - earlier, 4))
    return table
