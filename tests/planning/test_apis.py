"""A model and an API are compared at one mix of tokens."""

import json

import pytest

from finops.views.planning.apis import against_apis
from finops.views.planning.measured import ModelMix, Spend
from finops.views.planning.references import Reference
from finops.views.planning.rows import ByKind
from tests.support.estate import DAY, NEXT_DAY, near

M = 10**6
# Half input, 40 % cached and 10 % output, so a token weighs 0.79.
OURS = ModelMix("llm", "self_hosted", 3.16, 3.16, ByKind(0.5, 0.4, 0.1), ByKind(1, 0.1, 2.5), 10 * M, [])


def compare(spends, prices=None):
    """A spend has the millions of tokens sent, of those cached, and received, and then its cost."""
    spent = [Spend(ByKind(sent - cached, cached, received), cost) for sent, cached, received, cost in spends]
    api = ModelMix("api", "external", 6, 6, ByKind(0.5, 0, 0.5), prices and ByKind(*prices), 2 * M, spent)
    [row] = against_apis([OURS, api], [])
    return row


@pytest.mark.parametrize(
    ("spends", "prices", "expected", "origin"),
    [
        ([], (2, 1, 10), 2.4, "its prices in the settings"),
        ([(1, 0, 1, 12), (2, 0, 1, 14), (1, 0, 3, 32)], None, 2.8, "cached tokens at the input price"),
        ([(1, 0, 1, 12), (2, 1, 0, 3), (3, 0, 0, 6), (4, 4, 1, 14)], None, 2.4, "from its logged spend"),
        # Here cached tokens are free, and then they cost as much as other input.
        ([(1, 0, 1, 12), (2, 1, 0, 2), (3, 0, 0, 6), (4, 4, 1, 10)], None, 2, "from its logged spend"),
        ([(1, 0, 1, 12), (2, 1, 0, 4), (3, 0, 0, 6), (4, 4, 1, 18)], None, 2.8, "at the input price"),
    ],
)
def test_an_api_in_use_is_priced_at_the_models_mix(spends, prices, expected, origin):
    """It asks 2, 1 and 10. As it was used it cost 6, and hosting would seem to win."""
    row = compare(spends, prices)
    assert (row.loaded_cost_per_1m_tokens, row.api_cost_per_1m_tokens) == near((3.16, expected))
    assert (row.mix_of, row.mix) == ("llm", ByKind(0.5, 0.4, 0.1))
    assert (row.crossing_tokens_per_day, row.api_cost_from.endswith(origin)) == (near(31.6e6 / expected), True)


@pytest.mark.parametrize(
    "spends",
    [[(1, 0, 1, 12)], [(1, 0, 1, 12), (2, 0, 2, 24), (3, 0, 3, 36)], [(1, 0, 1, 12), (2, 0, 1, 20), (1, 0, 3, 32)]],
    ids=["one row", "one mix", "no price list fits"],
)
def test_without_its_prices_the_model_is_priced_at_the_apis_mix(spends):
    """Half input and half output weigh 1.75, at 4 for each weighted 1M."""
    row = compare(spends)
    assert (row.mix_of, row.loaded_cost_per_1m_tokens, row.api_cost_per_1m_tokens) == ("api", near(7), near(6))


@pytest.mark.parametrize(("cached", "expected"), [(1, 2.4), (None, 2.8)])
def test_a_listed_offer_can_have_a_price_for_cached_tokens(cached, expected):
    offer = Reference("API", None, 2, 10, cached)
    [row] = against_apis([OURS], [offer])
    assert (row.api_cost_per_1m_tokens, "at the input price" in row.api_cost_from) == (near(expected), not cached)


def test_the_mix_and_the_apis_prices_come_from_the_logs(estate):
    """The API asks 2 and 10. The model is alone on a node for two days, which cost 288, and serves 20M tokens."""
    estate.serve(DAY, NEXT_DAY)
    estate.settings["external_models"] = [{"name": "api", "currency": "EUR", "requests": {"model_id": "api"}}]
    for day, sent, spend in ((DAY, 1, 12), (NEXT_DAY, 3, 16)):
        estate.request(day=day, tokens=(9 * M, M), cached=4 * M)
        estate.request(day=day, model_id="api", tokens=(sent * M, M), spend=spend)
    answer = json.loads(estate.run(DAY, NEXT_DAY).cli("plan", "tco", "--json").out)
    [row] = [row for row in answer["apis"] if not row["is_sample"]]
    assert row["mix"] == near({"input": 0.5, "cached": 0.4, "output": 0.1})
    figures = "loaded_cost_per_1m_tokens", "api_cost_per_1m_tokens", "tokens_per_day", "crossing_tokens_per_day"
    assert [row[name] for name in figures] == near([14.4, 2.8, 10 * M, 144 * M / 2.8], 1e-3)
