"""`finops plan move`."""

import json
import re

import pytest

from tests.support.estate import DAY, NEXT_DAY, Estate, near

M = 10**6


def with_apis(root):
    """Two days. `llm` is 25 % busy with 10M tokens a day, nobody measures `blind`, and 0.75 cards are free."""
    estate = Estate(root)
    estate.serve(DAY, NEXT_DAY)
    estate.settings["models"] += [
        {"name": "blind", "pods": {"namespace": "blind"}, "requests": {"model_id": "blind"}},
        {"name": "quiet", "pods": {"namespace": "quiet"}, "requests": {"model_id": "quiet"}},
        {"name": "tuned", "served_by": "llm", "requests": {"model_id": "tuned"}, "price_per_1m_weighted_tokens": 3},
    ]
    estate.settings["external_models"] = [
        {"name": name, "currency": "EUR", "requests": {"model_id": name}} for name in ("small", "big", "unused")
    ]
    estate.settings["external_models"] += [{"name": "unpriced", "requests": {"model_id": "unpriced"}}]
    estate.settings["reservations"] = [{"team": "a", "class": "box", "gpus": 0.25}]
    for day in (DAY, NEXT_DAY):
        estate.dcgm(0.25, pod="serving", day=day, step=120)
        estate.pod("blind", gpus=1, team="platform", day=day)
        estate.pod("quiet", gpus=1, team="platform", day=day)
        estate.request(day=day, tokens=(10 * M, 0))
        estate.request(day=day, model_id="blind", tokens=(10 * M, 0))
        estate.request(day=day, model_id="small", team="a", tokens=(14 * M, 2 * M), cached=10 * M, spend=50)
    estate.request(model_id="big", team="a", tokens=(100 * M, 0), spend=900)
    estate.request(model_id="unpriced", team=None, tokens=(M, 0), spend=None)
    estate.run(DAY, NEXT_DAY)
    # The planner takes today's prices. The month was run without energy, so that a GPU cost 24 a day.
    estate.hardware["classes"]["box"] |= {"power_kw": 3, "host_power_kw": 1}
    shared = {"staff": 9000, "rack": {"amount": 365, "per": "gpu"}}
    estate.hardware["sites"]["lab"] = {"pue": 1.5, "energy_price_kwh": 0.2, "shared_opex_per_year": shared}
    estate.write()
    return estate


@pytest.fixture
def plan(built_once):
    estate = built_once(with_apis)

    def ask(*arguments):
        outcome = estate.cli("plan", "move", *arguments)
        return json.loads(outcome.out) if "--json" in arguments else outcome.out + outcome.err

    return ask


def test_traffic_that_fits_costs_only_its_energy(plan):
    answer = plan("small", "llm", "--json")
    assert (answer["weighted_tokens"], answer["extra_energy"], answer["cash_saved"]) == near((20 * M, 1.8, 98.2))
    hours = {"needed_gpu_hours": 6, "own_unused_gpu_hours": 18, "unallocated_gpu_hours": 18}
    assert (answer["capacity"]["mean_day"], answer["capacity"]["extra_cards"], answer["caveats"]) == (
        near(hours),
        0,
        [],
    )
    assert answer["charges"]["teams"][0]["would_pay"] == near(24)
    assert plan("small", "tuned", "--json")["charges"]["teams"][0]["would_pay"] == near(60)
    # At 40 %, 3.6 of its own hours are free.
    assert plan("small", "llm", "--max-utilisation", "40%", "--json")["capacity"]["extra_cards"] == 1


def test_a_lack_of_room_is_explained_where_the_tables_hours_would_seem_to_fit(plan):
    """6 GPU-hours are needed and 18 are unallocated, but at 20 % a card-hour gives only a fifth of one."""
    said = plan("small", "llm", "--max-utilisation", "20%")
    assert "does not suffice. Cards to add to llm: 2. It would hold 30.0 further GPU-hours in a day." in said


def test_no_code_reaches_the_reader(plan):
    said = plan("unpriced", "llm")
    assert ("No known team" in said, "the weights of llm in the settings" in said) == (True, True)
    assert not re.search(r"__|\w\[|[a-z]_[a-z]", said)


def test_the_hardest_day_decides_what_must_be_bought(plan):
    """60 GPU-hours on one day, against 18 + 18. The mean of 30 would fit."""
    answer = plan("big", "llm", "--json")
    assert [answer["capacity"][key] for key in ("suffices", "extra_cards", "lacking_cards")] == [False, 2, 1]
    # A node costs 144 a day, its rack 4, and its host 24 × 0.3.
    # Two more cards make the serving cost 144, for 120M tokens.
    assert (answer["extra_hardware"], answer["capex"], answer["cash_saved"]) == near((310.4, 525_600, 900 - 9 - 310.4))
    assert answer["charges"]["teams"][0]["would_pay"] == near(120)
    assert "580.60" in plan("big", "llm")


def test_what_is_not_known_is_not_taken_as_nothing(plan):
    answer = plan("small", "blind", "--json")
    assert answer["capacity"]["mean_day"] == {
        "needed_gpu_hours": near(24),
        "own_unused_gpu_hours": None,
        "unallocated_gpu_hours": 18,
    }
    assert (answer["is_lower_bound"], "48 of the 48 GPU-hours" in answer["caveats"][0]) == (True, True)
    assert plan("big", "blind", "--json")["capacity"]["suffices"] is None
    for models, reason in ((("unpriced", "llm"), "without a price: 1"), (("small", "quiet"), "served no tokens")):
        text = " ".join(plan(*models).split())
        assert ("Cash saved unknown" in text, reason in text) == (True, True)


@pytest.mark.parametrize(
    ("models", "expected"),
    [
        (("llm", "small"), "finops plan move small llm"),
        (("small", "lm"), "Did you mean 'llm'?"),
        (("unused", "llm"), "nothing to move"),
    ],
)
def test_wrong_models(plan, models, expected):
    assert expected in plan(*models)
