"""Sets self-hosted models against APIs. Both sides are priced at one mix of input, cached and output tokens."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from finops.engine.database import Rows
from finops.planning.api_prices import ByKind, fitted_prices, mix_of
from finops.planning.measured import Measured
from finops.planning.references import FILE_NAME, Reference

_CACHED_AS_INPUT = ", with cached tokens at the input price"


@dataclass(frozen=True)
class _Offer:
    name: str
    prices: ByKind
    origin: str
    eu_sovereign: bool | None = None
    only_for: dict[str, Any] | None = None
    """If this is set, the prices hold only at the mix of this external model."""


def against_apis(measured: Measured, references: list[Reference]) -> Rows:
    priced = [row for row in measured.models if row["loaded_cost_per_1m_tokens"]]
    external = [row for row in priced if row["hosting"] == "external"]
    return [
        _comparison(model, offer, measured.days)
        for model in priced
        if model["hosting"] == "self_hosted"
        for offer in [*_listed(references), *(_used(api, measured, mix_of(model)) for api in external)]
    ]


def _listed(references: list[Reference]) -> Iterator[_Offer]:
    for one in references:
        if one.input_per_1m and one.output_per_1m:
            prices = ByKind(one.input_per_1m, one.cached_per_1m or one.input_per_1m, one.output_per_1m)
            origin = f"prices from {FILE_NAME}" + ("" if one.cached_per_1m else _CACHED_AS_INPUT)
            yield _Offer(one.name, prices, origin, one.eu_sovereign)


def _used(api: dict[str, Any], measured: Measured, mix: ByKind) -> _Offer:
    name = f"{api['model']}, as used"
    if (prices := _prices_of(api)) and prices.times(mix):
        return _Offer(name, prices, "its prices_per_1m" + _CACHED_AS_INPUT * (prices.cached == prices.input))
    if prices := fitted_prices([row for row in measured.token_costs if row["model"] == api["model"]], mix):
        origin = "prices worked out from its logged spend"
        return _Offer(name, prices, origin + _CACHED_AS_INPUT * (prices.cached == prices.input))
    origin = "its logged spend, which shows no price by kind of token; give it prices_per_1m"
    return _Offer(name, ByKind(*[float(api["cost_per_1m_tokens"])] * 3), origin, only_for=api)


def _prices_of(model: dict[str, Any]) -> ByKind | None:
    prices = [model[f"{kind}_price_per_1m"] for kind in ByKind._fields]
    return None if None in prices else ByKind(*map(float, prices))


def _comparison(model: dict[str, Any], offer: _Offer, days: float) -> dict[str, Any]:
    """A model's cost is fixed and an API's follows volume, so they cross at one daily volume."""
    basis = offer.only_for or model
    mix, loaded = mix_of(basis), float(model["loaded_cost_per_1m_tokens"])
    tokens, price = model["input_tokens"] + model["output_tokens"], offer.prices.times(mix)
    if model.get("unlogged_cost"):
        # The days without logs are taken to have served as many tokens for their cost as the others.
        tokens = float(model["serving_cost"] / model["cost_per_1m_tokens"]) * 1e6
    tokens /= days
    effort = _effort(model, mix)
    return {
        "model": model["model"],
        "loaded_cost_per_1m_tokens": loaded * effort if effort else None,
        "tokens_per_day": tokens / effort if effort else None,
        "api": offer.name,
        "api_cost_per_1m_tokens": price,
        "eu_sovereign": offer.eu_sovereign,
        "crossing_tokens_per_day": tokens * loaded / price,
        "mix_of": basis["model"],
        "mix": mix._asdict(),
        "api_cost_from": offer.origin,
    }


def _effort(model: dict[str, Any], mix: ByKind) -> float | None:
    """Weighs a token of that mix against one of the model's own mix. The weights show in what its callers pay."""
    if mix == (own := mix_of(model)):
        return 1
    prices = _prices_of(model)
    return prices.times(mix) / prices.times(own) if prices and prices.times(own) else None
