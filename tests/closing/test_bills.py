"""Bills through the close, the journal, the tie-out, corrections and the pages."""

import json

import pytest
from bs4 import BeautifulSoup

from tests.support.bills import charge, deliver
from tests.support.estate import near
from tests.support.month_end import APRIL, MARCH, corrections, done, frozen, journal, month_end, price

COVERS = {"models": "api", "rows": {"service": "LLM"}}


def march(llm=6, compute=20):
    """The gateway's estimate is 5, all of it b's."""
    return [
        charge(llm, MARCH, service="LLM"),
        charge(compute, MARCH, tags={"team": "a"}),
        charge(4, MARCH, tags={"team": "a"}, ChargeCategory="Tax"),
        charge(0, MARCH, EffectiveCost=3, CommitmentDiscountStatus="Unused"),
    ]


def march_closed_with_a_bill(root):
    estate = deliver(month_end(root), *march(), covers=COVERS)
    estate.output = done(price(estate, MARCH, APRIL), "close", "2026-03")
    return estate


@pytest.fixture
def billed(built_once, tmp_path):
    return built_once(march_closed_with_a_bill).copy_to(tmp_path / "billed", "settled")


def test_the_journal_the_pages_and_explain_have_it(billed):
    lines = {key: amount for key, amount in journal(billed).items() if "bills" in key[0] or "apis" in key[0]}
    assert lines == {
        ("gpu-outside-bills", "CC-1"): 24,
        ("gpu-outside-bills", "b"): 1,
        ("gpu-outside-bills", "gpu-cluster"): 3,
        ("recovery-outside-bills", "gpu-cluster"): -27,
        ("recovery-external-apis", "gpu-cluster"): -6,
    }
    assert "cloud 30.00 -3.00 5.00 28.00" in " ".join(billed.output.split())
    page = BeautifulSoup((billed.root / "focus_exports/2026-03/index.html").read_text(), "html.parser")
    shown = {row["data-key"]: row("td")[-1].text for row in page.select("#sources tbody tr, #cash-idle tbody tr")}
    assert shown == {
        "owned": "168.00",
        "rented": "0.00",
        "external": "6.00",
        "bills": "27.00",
        "unused_commitment": "3.00",
    }
    explained = json.loads(done(billed, "explain", "--team", "b", "--month", "2026-03", "--json"))
    assert [(line["item"], line["cost"]) for line in explained["lines"] if line["section"] == "bills"] == [
        ("cloud: api", 1)
    ]
    assert [(row["service"], row["treatment"], row["billed_cost"]) for row in explained["bills"]] == [
        ("LLM", "covered", 6)
    ]
    assert "cloud: Compute (tax)" in done(billed, "explain", "--team", "a", "--month", "2026-03")
    assert "bill adds +1.00" in done(billed, "explain", "--model", "api", "--month", "2026-03")
    assert "27.00" in done(billed, "report", "bills", "--month", "2026-03")


def test_a_new_delivery_corrects_the_month_once_and_the_old_one_takes_that_back(billed):
    before = frozen(billed)
    billed.put("pricing/actuals.csv", "month,part,amount,vendor\n2026-03,external,8,Vendor\n")
    deliver(billed, *march(llm=8, compute=15)).run(APRIL)
    assert corrections(billed) == near({"a": -5, "b": 2})
    assert billed.sql("select distinct cause from corrections") == [("late data",)]
    tied = json.loads(done(billed, "tie-out", "2026-03", "--json"))
    assert [(row["bill"], row["billed_cost"], row["bill_cost"]) for row in tied["bills"]] == [("cloud", 27, 25)]
    assert [row["difference"] for row in tied["parts"] if row["part"] == "external"] == [0]
    assert corrections(deliver(billed, *march()).run(APRIL)) == {}
    assert frozen(billed) == before


def test_a_closed_month_keeps_how_its_bills_are_charged_until_it_is_restated(billed):
    assert corrections(deliver(billed, *march(), exclude_tax=True).run(APRIL)) == {}
    assert "bills[cloud].exclude_tax: changed from false to true" in done(billed, "restate", "2026-03")
    assert billed.sql("select team, cause, amount from corrections") == [("a", "restatement", -4)]
    billed.settings["bills"] = []
    assert corrections(billed.run(APRIL)) == near({"a": -4})


def test_a_bill_that_is_renamed_counts_once_and_still_corrects_the_month(billed):
    deliver(billed, *march(compute=22)).settings["bills"][0]["name"] = "renamed"
    assert corrections(billed.run(MARCH, APRIL)) == near({"a": 2})
    done(billed, "restate", "2026-03")
    assert corrections(billed.run(APRIL)) == near({"a": 2})


def test_a_bill_that_is_added_later_reaches_a_closed_month_only_when_that_is_run(closed):
    deliver(closed, charge(20, MARCH, tags={"team": "a"}))
    assert corrections(closed.run(APRIL, depth="settled")) == {}
    assert closed.run(MARCH, depth="settled").sql("select team, cause, amount from corrections") == [
        ("a", "late data", 20)
    ]
