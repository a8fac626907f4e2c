"""The planner's verdict agrees with every figure under it, and rests on no sample price unless it is asked to."""

import json
import random
import re

import pytest

from finops.common.bundled import SAMPLE_PRICING_DIR
from tests.support.estate import DAY, Estate, finops, near
from tests.support.pages import soup

pytestmark = pytest.mark.on_demand

PRICES = "pricing/reference_prices.csv"
# 52,560 a year for 17,520 useful GPU-hours is 3 for each.
AT_THREE = ["--capex", "157680", "--years", "3", "--utilisation", "0.5"]


@pytest.fixture
def estate(tmp_path):
    estate = Estate(tmp_path / "estate")
    estate.hardware["classes"]["box"]["gpu_model"] = "H100"
    estate.write()
    return estate


def offer(estate, *rows):
    estate.put(PRICES, "\n".join(["as_of,name,gpu_hour,reserved", *(f"{DAY},{row}" for row in rows)]))


def tco(estate, *arguments):
    outcome = estate.cli("plan", "tco", *arguments, "--json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


@pytest.mark.parametrize(
    ("prices", "choice", "sentence"),
    [
        ([4, 5], "own", "costs 3.000 EUR, and the 2 offers to rent cost 4.000 to 5.000."),
        ([2], "rent", "Rent: at 50 % utilisation an owned GPU-hour costs 3.000 EUR, and a rented one 2.000 (At 2)."),
        ([3], "same", "Either: "),
        ([4, 2, 1], "depends", "under 3.000 EUR: that is what owning costs at 50 % utilisation, and 2 of the 3 offers"),
        ([], None, "No verdict: there is no offer to rent H100."),
    ],
)
def test_the_verdict(estate, prices, choice, sentence):
    offer(estate, *(f"At {price},{price}," for price in prices))
    found = tco(estate, *AT_THREE)["verdict"]
    assert (found["choice"], sentence in found["sentence"]) == (choice, True)


def test_a_verdict_on_the_price_given_owns_up_to_a_cheaper_offer(estate):
    offer(estate, "Quote,2,")
    found = tco(estate, *AT_THREE, "--cloud-price", "4")["verdict"]
    assert found["choice"] == "own"
    assert found["sentence"].endswith("But another offer is cheaper than owning: 2.000 (Quote).")


def test_the_residual_value_is_not_to_be_paid_back(estate):
    """Of the capex, 105,120 is written off. A rent of 2.5 saves 43,800 a year, which covers that in 2.4 years."""
    asked = [*AT_THREE, "--residual-value", "52560", "--cloud-price", "2.5"]
    assert tco(estate, *asked)["payback_months"] == near(28.8)
    said = estate.cli("plan", "tco", *asked).out
    assert (said.startswith("Own: "), "28.8 months" in said, "too late" in said) == (True, True, False)


def random_node(estate, chance):
    """Writes a price book, and returns flags, the years of use and the cost of a useful GPU-hour by hand."""
    years, up, used = chance.choice([1.5, 3, 5]), chance.choice([1, 0.9]), chance.choice([1, chance.uniform(0.1, 1)])
    server, opex, interest = chance.randrange(50_000, 300_000), chance.randrange(40_000), chance.choice([0, 0.08, 0.2])
    residual, prepaid = chance.choice([0, 0.3, 1]) * server, chance.choice([0, 30_000])
    prepaid_years, box = chance.choice([1, 7]), estate.hardware["classes"]["box"]
    box |= {"capex": {"server": server}, "residual_value": residual, "depreciation_years": years}
    if prepaid:
        box["capex"]["support"] = {"amount": prepaid, "years": prepaid_years}
    yearly = (server - residual) / years + prepaid / prepaid_years + interest * (server + residual + prepaid) / 2
    if chance.random() < 0.15:
        del box["capex"], box["residual_value"], box["depreciation_years"]
        years = yearly = 0
    box["opex_per_year"] = {"support": opex + 5000}
    estate.hardware["cost_of_capital"] = interest
    estate.write()
    flags = ["--availability", str(up), "--utilisation", f"{used:.4f}"]
    return flags, years, up * round(used, 4), (yearly + opex + 5000) / (4 * 8760 * up * round(used, 4))


@pytest.mark.parametrize("seed", range(24))
def test_no_figure_contradicts_the_verdict(estate, tmp_path, seed):
    """The prices lie close around the cost of owning, where a figure that counted other costs would disagree."""
    chance, path = random.Random(seed), tmp_path / "plan.html"
    flags, years, share, owning = random_node(estate, chance)
    factors = chance.choice([[0.5, 0.9, 0.99], [1.01, 1.1, 2], [0.8, 0.97, 0.999999, 1.000001, 1.03, 1.2]])
    rows = [f"Hourly {factor},{owning * factor:.9f},no" for factor in factors]
    offer(estate, *rows, *(f"Yearly {factor},{owning * factor * share:.9f},yes" for factor in factors))
    given = chance.choice([None, 0.97, 1.03])
    answer = tco(estate, *flags, *(["--cloud-price", f"{owning * given:.9f}"] if given else []), "--html", path)
    assert answer["cost_per_gpu_hour"] == near(owning)

    page = soup(path)
    shown = {row.td.text: [cell.text for cell in row.select("td")[-3:]] for row in page.tbody.select("tr")}
    for row in answer["renting"]:
        months, (break_even, payback, side) = row["payback_months"], shown[row["offer"]]
        assert side == row["cheaper"]
        if abs(row["useful_gpu_hour"] - owning) > 0.001:
            is_own = row["useful_gpu_hour"] > owning
            assert side == ("own" if is_own else "rent")
            assert (row["year_rented"] > answer["yearly_cost"]) == is_own
            assert (row["break_even_utilisation"] < answer["utilisation"]) == is_own
            assert (months is not None and months <= 12 * years) == is_own
        if side == "rent":
            assert (payback == "never" or "too late" in payback, break_even != "always") == (True, True)
        else:
            assert ("too late" not in payback, break_even != "never") == (True, True)
        assert side == "same" or bool(row["pays_back_in_use"]) == (side == "own")

    sides = {row["cheaper"] for row in answer["renting"]} - {"same"}
    if given:
        tile = page.select(".tiles b")[-1].text
        assert answer["verdict"]["choice"] == ("own" if given > 1 else "rent")
        assert (tile == "never" or "too late" in tile) == (given < 1)
        assert ("But another offer" in answer["verdict"]["sentence"]) == (len(sides) > 1)
    else:
        assert answer["verdict"]["choice"] == ("depends" if len(sides) > 1 else min(sides))


@pytest.mark.parametrize("is_copied", [False, True], ids=["bundled", "copied into the price book"])
def test_samples_give_figures_but_no_verdict(estate, tmp_path, is_copied):
    """At 0.5 EUR a dollar, the dearest sample costs 6.145, which is 107,660 for the year's useful hours."""
    if is_copied:
        estate.put(PRICES, (SAMPLE_PRICING_DIR / "reference_prices.csv").read_text())
    answer = tco(estate, *AT_THREE)
    assert answer["verdict"]["choice"] is None
    assert {(row["is_sample"], row["cheaper"], row["pays_back_in_use"]) for row in answer["renting"]} == {
        (True, None, None)
    }
    for command in ("tco", "sensitivity"):
        outcome = estate.cli("plan", command, *AT_THREE, "--html", tmp_path / "plan.html")
        assert outcome.code == 0
        for text in [soup(tmp_path / "plan.html").main.get_text(" "), *[outcome.out] * (command == "tco")]:
            words = " ".join(text.split())
            assert words.startswith("No verdict: the only prices for renting H100 are samples.")
            assert re.search(r"Sample: Hyperscaler on demand \(high\) \S+ no 6.1\d 107,660", words)
            assert ("--use-samples" in words, "--cloud-price" in words) == (True, True)
            assert not re.search(r"too late|is cheaper|\b(Own|Rent)\b|[a-z]_[a-z]+\b(?!\.csv)", words)
    asked = tco(estate, *AT_THREE, "--use-samples")["verdict"]
    assert (asked["choice"], asked["sentence"].endswith("This rests on sample prices.")) == ("depends", True)


def test_a_sample_that_was_changed_is_a_price_of_ones_own(estate):
    estate.put(PRICES, (SAMPLE_PRICING_DIR / "reference_prices.csv").read_text().replace("12.29", "8"))
    found = tco(estate, *AT_THREE)["verdict"]
    assert (found["choice"], "a rented one 4.000 (Hyperscaler on demand (high))." in found["sentence"]) == ("own", True)


def test_a_new_workspace_gives_no_verdict(tmp_path):
    assert finops("init", tmp_path / "new").code == 0
    outcome = finops("plan", "tco", "-w", tmp_path / "new", "--class", "h100-4x", "--utilisation", "70%")
    assert (outcome.code, outcome.out.startswith("No verdict: the only prices")) == (0, True), outcome.err
