"""The capex page and `finops explain` derive the rate that was charged. A box costs 144 a day, and a GPU 1 an hour."""

import json

import pytest
from bs4 import BeautifulSoup

from tests.support.estate import Estate, near
from tests.support.portal import serving_portal, viewer
from tests.support.rented import OpenCostCluster, rent, with_own_node

DAYS = [f"2026-03-0{day}" for day in range(2, 8)]


def with_viewers(root):
    estate = Estate(root)
    estate.settings["portal"] = {"proxy": {}, "admins": ["finance"]}
    estate.settings["teams"] = {"directory": {"a": {"viewers": "a", "parent": "tech"}, "tech": {}}}
    return estate


def support_from(estate, amounts):
    """Takes what support costs a day, by its first day."""
    steps = [{"from": day, "value": 365 * amount} for day, amount in ({"2026-01-01": 0} | amounts).items()]
    estate.hardware["classes"]["box"]["opex_per_year"] = {"support": steps}


def two_prices_and_two_groups(root):
    """Support adds 1 an hour from the third day. `dear` cost twice as much, and `a` uses it on the first day."""
    estate = with_viewers(root)
    support_from(estate, {DAYS[2]: 144})
    estate.nodes += [f"c1,dear,box,lab,2026-01-01,,,{288 * 3650}", "c1,secret,box,lab,2026-01-01,,,"]
    estate.pod("tune", node="dear", gpus=1, team="a", day=DAYS[0])
    for day in DAYS[:4]:
        estate.pod("train", gpus=1, team="a", day=day)
        estate.pod("other", node="secret", gpus=1, team="b", day=day)
    return estate.run(*DAYS[:4])


def opened(estate, query, group="a"):
    with serving_portal(estate.root) as url:
        response = viewer(url, group).get(f"/price?{query}")
    assert response.status_code == 200, response.text[-600:]
    return BeautifulSoup(response.text, "html.parser")


def gpu_rows(page):
    return [[cell.text for cell in row.select("td, th")] for row in page.select_one("#charged table").select("tr")]


def printed(estate, *arguments):
    outcome = estate.cli("explain", *arguments)
    assert outcome.code == 0, outcome.err
    return [" ".join(line.split()) for line in outcome.out.splitlines()]


def test_the_hours_at_each_price_give_the_rate_of_the_line(built_once):
    estate = built_once(two_prices_and_two_groups)
    page = opened(estate, "period=2026-03&class=box&team=a")
    # (24 × 2 + 48 × 1 + 48 × 2) ÷ 120 = 1.6, where the last day alone would give 2.
    expected = [
        ["Price 1", DAYS[0], "c1/dear", "2.000000", "24.000", "48.00"],
        ["Price 2", f"{DAYS[0]} to {DAYS[1]}", "c1/n1", "1.000000", "48.000", "48.00"],
        ["Price 3", f"{DAYS[2]} to {DAYS[3]}", "c1/n1", "2.000000", "48.000", "96.00"],
        ["Charged", "", "", "1.600000", "120.000", "192.00"],
    ]
    assert gpu_rows(page)[1:] == expected
    assert [table.select("tfoot td")[-1].text for table in page.select(".derivation")] == [
        "288.000",
        "144.000",
        "288.000",
    ]
    assert ["support: 52,560.00" in table.text for table in page.select(".derivation")] == [False, False, True]
    assert ("secret" in page.text, page.select("#notes")) == (False, [])
    assert all("period=2026-03&" in f"{link['href']}&" for link in page.select(".menu a"))

    shown = printed(estate, "--team", "a")
    assert [row for row in expected if " ".join(filter(None, row)) not in shown] == []
    assert [line for line in shown if line.startswith("Node ")] == ["Node 288.000", "Node 144.000", "Node 288.000"]
    document = json.loads(estate.cli("explain", "--team", "a", "--json").out)
    assert [(one["number"], one["cost_per_day"]) for one in document["price_book"]] == [(1, 288), (2, 144), (3, 288)]
    assert [(one["hours"], one["line_rate"]) for one in document["prices"]] == [(24, 1.6), (48, 1.6), (48, 1.6)]


@pytest.mark.parametrize(
    ("query", "group", "rate", "hours"),
    [
        ("period=2026-03&class=box", "finance", "1.555556", "216.000"),
        ("period=2026-03&class=box&department=tech", "finance", "1.600000", "120.000"),
        ("period=2026-03&cluster=c1&namespace=train&workload=train", "a", "1.500000", "96.000"),
        (f"period={DAYS[1]}..{DAYS[3]}&class=box", "a", "1.666667", "72.000"),
        (f"class=box&period={DAYS[3]}", "a", "2.000000", "24.000"),
    ],
)
def test_any_period_and_filter(built_once, query, group, rate, hours):
    assert gpu_rows(opened(built_once(two_prices_and_two_groups), query, group))[-1][3:5] == [rate, hours]


def test_an_edit_of_the_price_book_shows_at_once_and_leaves_the_charged_rate(tmp_path):
    estate = with_viewers(tmp_path)
    estate.pod("train", gpus=1, team="a", day=DAYS[0])
    with serving_portal(estate.run(DAYS[0]).root) as url:
        assert "has changed since the run" not in viewer(url, "a").get("/price").text
        support_from(estate, {DAYS[0]: 144})
        estate.write()
        page = BeautifulSoup(viewer(url, "a").get("/price").text, "html.parser")
    assert "has changed since the run" in page.text
    assert gpu_rows(page)[1][3:6] == ["2.000000", "-1.000000", "1.000000"]


def test_many_prices_link_to_their_lines(tmp_path):
    estate = with_viewers(tmp_path)
    support_from(estate, {day: 144 * number for number, day in enumerate(DAYS[1:4], 1)})
    for day in DAYS[:4]:
        estate.pod("train", gpus=1, team="a", day=day)
    page = opened(estate.run(*DAYS[:4]), "period=2026-03&class=box&team=a")
    assert [row[3] for row in gpu_rows(page)[1:]] == ["1.000000", "2.000000", "3.000000", "4.000000", "2.500000"]
    links = [link["href"].partition("?")[2] for link in page.select("section a")]
    assert links == [f"period={day}&class=box&team=a" for day in DAYS[:3]]
    assert (len(page.select(".derivation")), page.select("#notes")) == (1, [])
    assert "support: 52,560.00" in opened(estate, links[1]).text


def test_measured_energy_the_cost_of_capital_and_a_rate_card_are_steps_from_the_price_book(tmp_path):
    estate = with_viewers(tmp_path)
    estate.settings |= {"energy": "measured", "rate_card": [{"class": "box", "gpu": 5}]}
    estate.hardware["cost_of_capital"] = 0.1
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = 1.5
    estate.hardware["classes"]["box"] |= {"power_kw": 4, "host_power_kw": 0}
    for number, day in enumerate(DAYS, 1):
        estate.pod("train", gpus=1, team="a", day=day)
        estate.dcgm(100 * number, metric="DCGM_FI_DEV_POWER_USAGE", day=day, step=120)
    page = opened(estate.run(*DAYS), "period=2026-03&class=box")
    # One card draws a mean of 0.35 kW in place of 1. The last day's book value is 2.5 days below the mean.
    book, energy, capital = 2 + (3650 - 65) * 0.1 / 365, -0.65 / 4, 2.5 * 0.1 / 365
    header, row, _ = gpu_rows(page)
    assert header[3:8] == ["Price book", "Energy", "Capital", "Rate card", "Rate"]
    assert list(map(float, row[3:8])) == near([book, energy, capital, 5 - book - energy - capital, 5])
    assert not page.select("#notes")


def test_a_pooled_class_shows_the_step_to_its_mean_and_not_the_other_nodes(tmp_path):
    estate = with_viewers(tmp_path)
    estate.settings["policy"] = {"rate": "class"}
    estate.nodes.append(f"c1,secret,box,lab,2026-01-01,,,{288 * 3650}")
    estate.pod("train", gpus=1, team="a")
    estate.pod("other", node="secret", gpus=1, team="b")
    page = opened(estate.run(), "class=box")
    amounts = {row.td.text: row.select("td")[-1].text for row in page.select(".derivation tr") if row.td}
    assert [amounts[part] for part in ("Depreciation", "Class mean", "Node")] == ["144.000", "72.000", "216.000"]
    assert (gpu_rows(page)[-1][3], "secret" in page.text, "1,051,200" in page.text) == ("1.500000", False, False)
    assert len(opened(estate, "class=box", "finance").select(".derivation")) == 2


def test_rent_follows_the_exchange_rate_however_briefly_a_node_was_there(tmp_path):
    estate = with_viewers(tmp_path)
    rent(estate)
    estate.hardware["exchange_rates"]["USD"] = [{"from": "2026-01-01", "value": 0.5}, {"from": DAYS[1], "value": 1}]
    cluster = with_own_node(OpenCostCluster(estate))
    for day, node, minutes in ((DAYS[0], "burst-1", 119), (DAYS[0], "burst-2", 1), (DAYS[1], "burst-3", 60)):
        cluster.node(node, (0, minutes / 60), day=day)
        cluster.pod(node, node, (0, minutes / 60), gpus=6, team="a", day=day)
    page = opened(estate.run(*DAYS[:2]), "class=burst")
    assert [float(row[3]) for row in gpu_rows(page)[1:]] == near([4.5, 9, 6], 1e-5)
    assert ("80.0000 USD × 0.5 an hour" in page.text, page.select("#notes")) == (True, [])
