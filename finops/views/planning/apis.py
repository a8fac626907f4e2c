"""Sets self-hosted models against APIs. Both sides are priced at one mix of input, cached and output tokens."""

from collections.abc import Iterator, Sequence
from math import sqrt
from typing import NamedTuple

from finops.views.planning.measured import ModelMix, Spend
from finops.views.planning.references import FILE_NAME, Reference
from finops.views.planning.rows import ByKind

_MOST_ERROR = 0.01
_ASSUMED_NOISE = 0.001
_CACHED_AS_INPUT = ", with cached tokens at the input price"


class _Api(NamedTuple):
    about: Reference
    prices: ByKind
    origin: str
    only_for: ModelMix | None = None
    """If this is set, the prices hold only at the mix of this external model."""


class Comparison:
    """A model's cost is fixed and an API's follows volume, so they cross at one daily volume."""

    def __init__(self, model: ModelMix, api: _Api) -> None:
        basis, loaded = api.only_for or model, model.loaded_cost_per_1m_tokens
        self.model, effort = model.model, _effort(model, basis.mix)
        self.loaded_cost_per_1m_tokens = loaded * effort if effort else None
        self.tokens_per_day = model.tokens_per_day / effort if effort else None
        self.api, self.api_cost_per_1m_tokens = api.about.name, api.prices.times(basis.mix)
        self.eu_sovereign, self.is_sample = api.about.eu_sovereign, api.about.is_sample
        self.crossing_tokens_per_day = model.tokens_per_day * loaded / self.api_cost_per_1m_tokens
        self.mix_of, self.mix, self.api_cost_from = basis.model, basis.mix, api.origin
        self.loaded_cost_at_own_mix = loaded


def against_apis(models: Sequence[ModelMix], references: list[Reference]) -> list[Comparison]:
    return [
        Comparison(model, api)
        for model in models
        if model.hosting == "self_hosted"
        for api in [*_listed(references), *(_used(one, model.mix) for one in models if one.hosting == "external")]
    ]


def at_mix(mix: ByKind, references: list[Reference], used: Sequence[ModelMix]) -> Iterator[tuple[str, float, str]]:
    """Yields each API that has a price for that mix, with the price of 1M tokens and where it comes from."""
    names = {one.name for one in references}
    called = (_used(one, mix) for one in used if one.hosting == "external" and one.model not in names)
    for api in (*_listed(references), *called):
        if not api.only_for:
            yield "Sample: " * api.about.is_sample + api.about.name, api.prices.times(mix), api.origin


def _listed(references: list[Reference]) -> Iterator[_Api]:
    for one in references:
        if one.input_per_1m and one.output_per_1m:
            prices = ByKind(one.input_per_1m, one.cached_per_1m or one.input_per_1m, one.output_per_1m)
            origin = "sample prices" if one.is_sample else f"prices from {FILE_NAME if one.as_of else 'the settings'}"
            yield _Api(one, prices, origin + ("" if one.cached_per_1m else _CACHED_AS_INPUT))


def _used(api: ModelMix, mix: ByKind) -> _Api:
    about = Reference(f"{api.model}, as used")
    if api.prices and api.prices.times(mix):
        prices, origin = api.prices, "its prices in the settings"
    elif fitted := _fitted_prices(api.spends, mix):
        prices, origin = fitted, "prices worked out from its logged spend"
    else:
        origin = "its logged spend, which shows no price by kind of token; give it its prices in the settings"
        return _Api(about, ByKind(*[api.cost_per_1m_tokens] * 3), origin, only_for=api)
    return _Api(about, prices, origin + _CACHED_AS_INPUT * (prices.cached == prices.input))


def _fitted_prices(rows: list[Spend], mix: ByKind) -> ByKind | None:
    """Finds the prices per 1M that best explain what was spent, by least squares.

    It returns None unless they give the price of `mix` with a standard error within 1 %.
    """
    import numpy as np

    if not rows:
        return None
    tokens, costs, shares = np.array([[*row.millions] for row in rows]), [row.cost for row in rows], [*mix]
    if not tokens[:, 1].any():
        # Without cached tokens in the logs, they count as input.
        tokens, shares = tokens[:, [0, 2]], [mix.input + mix.cached, mix.output]
    solution, squared_error, rank, _ = np.linalg.lstsq(tokens, costs, rcond=1e-12)
    # Rounding keeps a price of 0 from coming out just below it, and keeps equal prices equal.
    prices = solution.round(9)
    if rank < len(prices) or prices.min() < 0:
        return None
    # With as many rows as prices the fit is always exact, and says nothing of its own error.
    noise = sqrt(squared_error[0] / (len(rows) - rank)) if len(rows) > rank else _ASSUMED_NOISE * max(costs)
    if noise * np.linalg.norm(shares @ np.linalg.pinv(tokens)) >= _MOST_ERROR * (shares @ prices):
        return None
    return ByKind(*prices[[0, -2, -1]].tolist())


def _effort(model: ModelMix, mix: ByKind) -> float | None:
    """Weighs a token of that mix against one of the model's own mix. The weights show in what its callers pay."""
    if mix == model.mix:
        return 1
    return model.prices.times(mix) / own if model.prices and (own := model.prices.times(model.mix)) else None
