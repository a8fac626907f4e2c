"""The planner's reference figures, each worked out from its formula in docs/how-to/finance/planning.md."""

import json
import re

import duckdb
import pytest

from finops.views.planning.references import Reference, is_of_card
from tests.support.estate import DAY, Estate, finops, near
from tests.support.pages import soup

pytestmark = pytest.mark.on_demand

# 55,300 of depreciation and 28,000 of opex, energy included: 83,300 a year.
ROUNDED = ["--capex", "165900", "--energy-price", "0", "--opex", "28000"]
DEMAND = ["--requests-per-day", "5000000", "--output-tokens", "256", "--peak-factor", "1.8", "--active-hours", "16"]
DEMAND += ["--tokens-per-second", "1850", "--headroom", "0.15"]


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    estate = Estate(tmp_path_factory.mktemp("plan"))
    estate.hardware["exchange_rates"]["USD"] = 0.93
    estate.hardware["sites"]["lab"] = {"pue": 1.54, "energy_price_kwh": 0.116}
    estate.hardware["classes"]["box"].update(
        capex={"all": "178500 USD"}, depreciation_years=3, power_kw=3.6, gpu_model="H100 SXM5"
    )
    estate.write()
    return estate


def plan(estate, *arguments):
    outcome = estate.cli("plan", *arguments, "--json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def tco(estate, *arguments, utilisation="0.7"):
    return plan(estate, "tco", "--class", "box", "--site", "lab", "--utilisation", utilisation, *arguments)


@pytest.mark.parametrize(
    ("what_if", "energy"), [([], 5633.59), (["--energy-price", "0.034"], 1651.22), (["--pue", "1.2"], 4389.81)]
)
def test_a_years_lines(reference, what_if, energy):
    lines = tco(reference, *what_if)["yearly_lines"]
    assert lines == near({"depreciation": 55_335, "energy": energy, "opex": 0, "site_opex": 0}, 0.005)


def test_cost_per_useful_gpu_hour(reference):
    answer = tco(reference, *ROUNDED, utilisation="70%")
    assert [row["cost_per_gpu_hour"] for row in answer["by_utilisation"]] == near(
        [7.924, 4.755, 3.396, 2.972, 2.377], 0.0005
    )
    assert (answer["yearly_cost"], answer["cost_per_gpu_hour"], answer["cost_per_1m_tokens"]) == near(
        (83_300, 3.396, None), 0.0005
    )
    others = [tco(reference, *ROUNDED, "--opex", opex)["cost_per_gpu_hour"] for opex in ("13000", "75000")]
    assert others == near([2.785, 5.312], 0.0005)


@pytest.mark.parametrize(("speed", "cost"), [("2800", 0.337), ("4500", 0.210), ("9000", 0.105), ("1850", 0.510)])
def test_cost_per_1m_tokens(reference, speed, cost):
    assert tco(reference, *ROUNDED, "--tokens-per-second", speed)["cost_per_1m_tokens"] == near(cost, 0.0005)


@pytest.mark.parametrize(("price", "needed"), [("6.40", 0.371), ("3.63", 0.655), ("2.70", 0.880), ("1.87", 1.271)])
def test_break_even(reference, price, needed):
    answer = tco(reference, *ROUNDED, "--cloud-price", price)
    assert (answer["break_even_utilisation"], answer["breaks_even"]) == (near(needed, 0.0005), needed <= 1)


@pytest.mark.parametrize(
    ("price", "share", "months"),
    [("3.63", "0.7", 32.6), ("3.63", "0.8", 27.0), ("6.49", "0.7", 15.2), ("1", "0.7", None)],
)
def test_payback(reference, price, share, months):
    assert tco(reference, *ROUNDED, "--cloud-price", price, utilisation=share)["payback_months"] == near(months, 0.05)


def test_never_is_said(reference):
    lines = [
        line.split()
        for line in reference.cli(
            "plan", "tco", "--utilisation", "0.7", *ROUNDED, "--cloud-price", "1"
        ).out.splitlines()
    ]
    assert ["Break-even", "utilisation", "never"] in lines
    assert ["Payback", "never"] in lines
    # 12 × 165,900 ÷ (2 × 24,528 − 28,000)
    assert (
        "94.5 months, too late"
        in reference.cli("plan", "tco", "--utilisation", "0.7", *ROUNDED, "--cloud-price", "2").out
    )


@pytest.mark.parametrize(
    ("what_if", "cost"),
    [
        ("--capex 30000 --years 4 --availability 0.9 --power-kw 0.7 --pue 1.4 --energy-price 0.12 --gpus 1", 1.069),
        ("--capex 240000 --power-kw 5.6 --pue 1.4 --energy-price 0.058 --opex 13140 --gpus 8", 11.087),
        ("--capex 87600 --residual-value 40% --energy-price 0 --site-opex 87600 --site-nodes 5", 2 + 2),
    ],
)
def test_cost_per_available_node_hour(reference, what_if, cost):
    assert tco(reference, *what_if.split())["cost_per_node_hour"] == near(cost, 0.0005)


@pytest.mark.parametrize("limit", [["--max-utilisation", "0.63"], ["--p99-ttft-ms", "300"]])
def test_size(reference, tmp_path, monkeypatch, limit):
    monkeypatch.chdir(tmp_path)
    answer = json.loads(finops("plan", "size", *DEMAND, *limit, "--gpus-per-node", "4", "--json").out)
    assert [answer[key] for key in ("peak_tokens_per_second", "gpus", "nodes", "nodes_with_headroom")] == [
        40_000,
        35,
        9,
        11,
    ]
    assert plan(reference, "size", *DEMAND, *limit, "--class", "box")["yearly_cost"] == near(
        11 * (55_335 + 5633.591), 0.01
    )


@pytest.mark.parametrize(("milliseconds", "gpus"), [("200", 40), ("400", 31), ("450", 31), ("500", 29)])
def test_latency_targets(reference, milliseconds, gpus):
    assert plan(reference, "size", *DEMAND, "--p99-ttft-ms", milliseconds, "--gpus-per-node", "4")["gpus"] == gpus


def test_headroom_is_exact_and_growth_fills_a_class(reference):
    demand = "--requests-per-day 86400 --output-tokens 50 --tokens-per-second 1 --max-utilisation 1 --gpus-per-node 1"
    assert plan(reference, "size", *demand.split(), "--headroom", "10%")["nodes_with_headroom"] == 55
    [row] = plan(reference, "size", "--utilisation", "0.35", "--growth", "0.3")["filling"]
    assert row["years_until_full"] == near(4.0, 0.005)
    assert "never" in reference.cli("plan", "size", "--utilisation", "0.35", "--growth", "0").out


def test_sensitivity(reference):
    answer = plan(
        reference,
        "sensitivity",
        "--utilisation",
        "0.7",
        *ROUNDED,
        "--range",
        "opex=13000:75000",
        "--grid",
        "opex,utilisation",
    )
    factors = {one["name"]: (one["cost_at_low"], one["cost_at_high"]) for one in answer["factors"]}
    # Five years instead of three save exactly what a residual value of 40 % does, so those two tie.
    assert [name for name in factors if name != "years"] == [
        "utilisation",
        "opex",
        "residual_value",
        "energy_price",
        "pue",
    ]
    assert (*factors["utilisation"], *factors["opex"]) == near((7.924, 2.377, 2.785, 5.312), 0.0005)
    assert factors["years"][1] == near((165_900 / 5 + 28_000) / 24_528)
    assert answer["grid"]["cost_per_gpu_hour"][0][-1] == near(68_300 / 35_040)


def test_the_page(reference, tmp_path):
    path = tmp_path / "plan.html"
    assert (
        reference.cli("plan", "tco", "--utilisation", "0.7", *ROUNDED, "--cloud-price", "3.63", "--html", path).code
        == 0
    )
    page = soup(path)
    assert [tile.b.text for tile in page.select(".tiles > div")] == ["3.396", "9.509", "65.5 %", "32.6 months"]
    assert (len(page.select("svg, .chart")), page.select("script")) == (2, [])
    assert "Sample: EU-sovereign cloud (low)" in page.text
    lead = "Own: at 70 % utilisation an owned GPU-hour costs 3.396 EUR, and a rented one 3.630 at the price given."
    assert " ".join(page.main.b.text.split()) == lead
    assert {"Assumed: 70 %", "Owning", "3.63 · The price given"} <= {text.text for text in page.select("svg text")}


def test_a_reserved_offer_is_paid_for_all_hours(reference, tmp_path):
    """35,040 GPU-hours a year, of which half are useful. Owning costs 83,300, or 4.755 for a useful one."""
    estate, path = reference.copy_to(tmp_path / "own"), tmp_path / "plan.html"
    offers = ["By the hour,3,", "Reserved for a year,3,", "Committed,2,yes", "Reserved in name,2,no"]
    estate.put("pricing/reference_prices.csv", "as_of,name,gpu_hour,reserved" + f"\n{DAY},".join(["", *offers]))
    answer = tco(estate, *ROUNDED, "--html", path, utilisation="0.5")
    columns = "useful_gpu_hour", "year_rented", "break_even_utilisation", "payback_months", "cheaper"
    assert [[row[name] for name in columns] for row in answer["renting"]] == [
        near([3, 52_560, 83_300 / 105_120, 12 * 165_900 / 24_560, "rent"]),
        near([6, 105_120, 0, 12 * 165_900 / 77_120, "own"]),
        near([4, 70_080, 83_300 / 70_080, 12 * 165_900 / 42_080, "rent"]),
        near([2, 35_040, 83_300 / 70_080, 12 * 165_900 / 7_040, "rent"]),
    ]
    assert "3 of the 4 offers are cheaper, from 2.000" in answer["verdict"]["sentence"]
    dearest = [cell.text for cell in soup(path).select_one("tbody").select("tr")[-1].select("td")]
    assert dearest[3:6] == ["3.00 (6.00)", "105,120", "always"]
    # The hours in which our node would be down are paid for too.
    assert tco(estate, "--availability", "0.8")["renting"][1]["year_rented"] == near(105_120)


def test_the_chart_holds_a_crossing_and_a_utilisation_below_a_fifth(reference, tmp_path):
    """A GPU-hour costs 1 when full, so 20 at 5 %, and an offer of 10 is crossed at 10 %."""
    path, node = tmp_path / "plan.html", ["--capex", "105120", "--energy-price", "0"]
    tco(reference, *node, "--cloud-price", "10", "--html", path, utilisation="5%")
    chart = soup(path).select_one("#break-even svg")
    owning, renting = ([*map(float, re.findall(r"[\d.]+", line["points"]))] for line in chart.select("polyline"))
    (left, top), (start, level, end, _) = owning[:2], renting
    assert (top < level, start < left < start + 0.05 * (end - start)) == (True, True)
    assert chart.circle.text == "Assumed: 5 %, 20.000 EUR a GPU-hour"


@pytest.mark.parametrize(("offered", "fits"), [("l40s", True), ("", True), ("L4", False), ("H100", False)])
def test_an_offer_for_another_card_is_none(offered, fits):
    assert is_of_card(Reference("Cloud", 1, gpu_model=offered), "NVIDIA L40S 48GB") == fits


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("tco --utilisation 70", "above 0 and at most 1, as 0.7 or 70%"),
        ("tco --utilisation 0", "out of range"),
        ("tco", "Give --utilisation"),
        ("tco --utilisation 1 --class bx", "Choose from: box"),
        ("tco --utilisation 1 --site paris", "Choose from: lab"),
        ("tco --utilisation 1 --cloud-price 3CHF", "It has rates for USD"),
        ("tco --utilisation 1 --residual-value 120%", "above the capex"),
        ("sensitivity --utilisation 1 --grid pue,colour", "Choose from: utilisation, years"),
        ("size --requests-per-day 5", "Give --output-tokens, --tokens-per-second, --max-utilisation or --p99-ttft-ms"),
    ],
)
def test_bad_input(reference, arguments, expected):
    outcome = reference.cli("plan", *arguments.split())
    assert (outcome.code, expected in outcome.err) == (2, True), outcome.err


@pytest.mark.published
def test_from_measurement(estate):
    estate.serve()
    estate.pod("rest", gpus=1)
    estate.dcgm(0.5, pod="serving")
    estate.request(tokens=(6_000_000, 2_000_000))
    offers = "Name;GPU hour;Input per 1M;Output per 1M;Currency;As of;EU sovereign\n"
    offers += "Cloud;9;;;USD;2025-01-01;yes\nCloud;4,5;;;USD;2026-01-01;yes\nAPI;;2;18;;2026-01-01;no\n"
    estate.put("pricing/reference_prices.csv", offers)
    answer = plan(estate.run(), "tco", "--day", DAY)
    assumed = {one["name"]: one for one in answer["assumptions"]}
    # Half of the GPUs are held, and those that were measured are half busy.
    assert (assumed["utilisation"]["value"], assumed["tokens_per_second"]["value"]) == near((0.25, 8e6 / 12 / 3600))
    assert "measured: share of GPU time busy in March 2026" in assumed["utilisation"]["from"]
    assert (answer["yearly_cost"], answer["cost_per_gpu_hour"], answer["cost_per_1m_tokens"]) == near((144 * 365, 6, 9))
    [offer], [api] = answer["renting"], answer["apis"]
    assert (answer["measured_month"]["cost"], offer["month_rented"], offer["eu_sovereign"]) == (144, 48 * 2.25, True)
    assert (api["loaded_cost_per_1m_tokens"], api["api_cost_per_1m_tokens"], api["crossing_tokens_per_day"]) == near(
        (9, 6, 12e6)
    )
    # For the busy quarter of the hours, renting at 2.25 is cheaper than 6. For the held half, owning still costs 3.
    assert (answer["verdict"]["choice"], offer["cheaper"], offer["year_rented"]) == ("rent", "rent", near(2.25 * 8760))
    assert "it is 50 %: owning would then cost 3.000, and not be cheaper" in answer["verdict"]["basis"]
    said = estate.cli("plan", "tco").out
    assert (said.startswith("Rent: at 25 % utilisation"), "Against APIs" in said) == (True, True)
    # Reserved, all 96 hours are paid for: 2.25 is then dearer than owning's 1.5, on either basis.
    estate.put("pricing/reference_prices.csv", offers.replace("Cloud", "Reserved"))
    answer = plan(estate, "tco", "--day", DAY)
    assert (answer["verdict"]["choice"], answer["renting"][0]["month_rented"]) == ("own", 96 * 2.25)
    assert "owning would then cost 3.000, and be cheaper" in answer["verdict"]["basis"]


@pytest.mark.published
def test_the_page_leads_from_the_planned_cost_of_tokens_to_the_measured_ones(estate, tmp_path):
    """The node costs 144 a day, so 1.5 a GPU-hour. For 24 of that, the model holds one GPU and serves 8M tokens."""
    estate.serve()
    estate.dcgm(0.5, pod="serving")
    estate.request(tokens=(6_000_000, 2_000_000))
    path, asked = tmp_path / "plan.html", ["tco", "--day", DAY, "--utilisation", "0.8"]
    answer = plan(estate.run(), *asked, "--html", path)
    # A busy GPU serves 16M a day. At 80 % that is 12.8M for its 36, and at the model's pace 8M.
    expected = {
        "Planned cost of 1M tokens": 36 / 12.8,
        "Planned cost at the pace of llm": 36 / 8,
        "Cost of llm in March 2026": 24 / 8,
        "Loaded cost of llm in March 2026": 144 / 8,
    }
    assert {one["name"]: one["cost_per_1m_tokens"] for one in answer["token_costs"]} == near(expected)
    assert (answer["cost_per_1m_tokens"], answer["apis"][0]["loaded_cost_per_1m_tokens"]) == near((36 / 12.8, 18))
    assert estate.one("select cost_per_1m_tokens, loaded_cost_per_1m_tokens from model_cost") == near((3, 18))
    assert soup(path).select_one(soup(path).select_one(".tiles a")["href"]).h2.text.startswith("1M tokens")
    for text in (soup(path).get_text(" "), estate.cli("plan", *asked).out):
        words = " ".join(text.split())
        assert all(f"{name} {cost:.3f}" in words for name, cost in list(expected.items())[1:])
        assert "costs 1.500 a GPU. What llm held cost 1.000 a GPU-hour" in words


def test_a_teams_cost_per_token_is_over_one_period(estate):
    estate.serve()
    estate.pod("serving", gpus=4, cores=10, ram=100, team="platform")
    estate.request(tokens=(8_000_000, 0))
    assert estate.run().one("select cost_per_1m_tokens from team_unit_cost") == 18


@pytest.mark.published
def test_measured_growth(estate):
    """The planner reads only the warehouse, so one day that was run stands for four weeks."""
    estate.pod("job", gpus=1, day="2026-03-01", hours=[0])
    estate.run("2026-03-01")
    with duckdb.connect(estate.root / "data/finops.duckdb") as warehouse:
        grown = ", hours * 1.01 ** (later // 7) as hours"
        for table, changes in {"node_price": "", "ledger": "", "workload_cost": grown}.items():
            warehouse.execute(
                f"insert into {table} select {table}.* replace (day + later::integer as day{changes}) "
                f"from {table}, range(1, 28) as days (later)"
            )
    [row] = plan(estate, "size")["filling"]
    growth = 1.01 ** (365 / 7) - 1
    assert (row["weeks"], row["utilisation"], row["yearly_growth"]) == near((4, 1.01**3 / 4, growth), 1e-3)
    assert row["years_until_full"] == near(2.614, 0.01)
