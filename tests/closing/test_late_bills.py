"""Bills that pay for the estimates of another month, or for estimates that they do not name."""

import shutil

from tests.conftest import ROOT
from tests.support.bills import charge, deliver
from tests.support.estate import Estate, near
from tests.support.month_end import APRIL, MARCH, corrections, done, freeze, month_end, price

COVERS = {"models": "api", "rows": {"service": "LLM"}}


def test_the_last_day_of_a_month_may_be_billed_in_the_next(tmp_path):
    """Each day b calls for 5, and in April c calls for 15 too. The bill has 4 % more for all three."""
    estate = month_end(tmp_path, "settled")
    estate.settings["dimensions"] = [{"name": "product", "label": "product"}]
    estate.request(day=APRIL, team="c", model_id="ext", spend=30)
    deliver(estate, charge(26, APRIL, service="LLM"), covers=COVERS).run(MARCH, APRIL)
    true_ups = near({"b": 0.4, "c": 0.6})
    assert estate.teams("bill_cost") == true_ups
    for month in ("2026-03", "2026-04"):
        freeze(estate, month)
    assert estate.run(APRIL).teams("bill_cost") == true_ups
    assert corrections(estate, "2026-05") == {}
    # March turns out to have a row of its own, so April's 26 are for April's 20 alone.
    deliver(estate, charge(5, MARCH, service="LLM"), charge(26, APRIL, service="LLM")).run(MARCH, APRIL)
    assert corrections(estate, "2026-05") == near({"b": 1.5 - 0.4, "c": 4.5 - 0.6})


def test_rows_that_may_count_twice_stop_the_close_until_they_are_declared(tmp_path):
    estate = month_end(tmp_path, "settled")
    deliver(estate, charge(7, MARCH, service="Amazon Bedrock", tags={"team": "c"})).run(MARCH)
    assert estate.teams("bill_cost") == {}
    refused = estate.cli("close", "2026-03")
    assert (refused.code, "bill_not_covering" in refused.err, "Held" in refused.out) == (1, True, True)
    estate.settings["bills"][0]["separate"] = {"service": "*bedrock"}
    done(price(estate, MARCH), "close", "2026-03")
    assert estate.teams("bill_cost") == {"c": 7}


def test_a_row_is_held_for_an_estimate_of_the_month_before(tmp_path):
    estate = month_end(tmp_path, "settled")
    estate.logs[next(key for key in estate.logs if APRIL in key)].clear()
    deliver(estate, charge(5, APRIL, service="Amazon Bedrock", tags={"team": "c"})).run(MARCH, APRIL)
    assert (estate.teams("external_token_cost"), estate.teams("bill_cost")) == ({"b": 5}, {})
    assert estate.findings("bill_not_covering") == {"cloud/api": 5}


def test_a_monthly_row_covers_the_days_from_the_start_on_across_a_close(tmp_path):
    """A period from the 15th has 31 days of 6 and a fee of 1 each. Two are accounted for, and estimated at 5."""

    def period(cost, **cells):
        dates = {"BillingPeriodStart": "2026-03-15", "BillingPeriodEnd": "2026-04-15", "ChargePeriodEnd": "2026-04-15"}
        return charge(cost, "2026-03-15", **dates, **cells)

    estate, fee = month_end(tmp_path, "settled"), period(31, ChargeCategory="Purchase", tags={"team": "a"})
    deliver(estate, period(186, service="LLM"), fee, covers=COVERS).run(MARCH, APRIL)
    assert estate.teams("bill_cost") == near({"a": 2, "b": 2})
    assert estate.findings("bill_rows_not_booked") == near({"cloud": 29 * 7})
    freeze(estate)
    deliver(estate, period(248, service="LLM"), fee).run(APRIL)
    assert (corrections(estate), estate.teams("bill_cost")) == (near({"b": 2}), near({"a": 2, "b": 1 + 3}))


def test_the_commands_say_what_is_held(tmp_path):
    estate = deliver(month_end(tmp_path), charge(7, MARCH, service="Amazon Bedrock", tags={"team": "a"}))
    for part in ("part-1.csv", "part-2.csv"):
        deliver(estate, charge(4, MARCH, account="other", BillingCurrency="USD"), name="parts", file=part)
    outputs = [estate.cli_run(first=MARCH).out, estate.cli("close", "2026-03").out]
    outputs += [
        done(estate, *words, "--month", "2026-03") for words in (["report", "bills"], ["explain", "--team", "a"])
    ]
    # The repeated 4 USD are 2 EUR.
    assert all("9.00 EUR of the bills may count twice" in " ".join(one.split()) for one in outputs)
    assert estate.teams("bill_cost") == {"__unowned__": 2}


def test_what_an_earlier_release_charged_twice_is_refunded_only_if_the_amounts_agree(tmp_path):
    """Release 0.8.0 closed the March of `month_end` with four synthetic bills, and charged all their rows.

    Beside the estimate of 5, Bedrock costs c 5.20 in `near` and d 70 in `far`. The bills `payer` and `member` both have
    two accounts: a's with 8 in each, and b's with 100 and 7. The close accepted `bills_overlap`.
    """
    shutil.unpack_archive(ROOT / "tests/releases/bills/0.8.0.tar.xz", tmp_path, filter="data")
    estate = Estate.existing(tmp_path).run(APRIL, write=False)
    assert corrections(estate) == near({"a": -8, "c": -5.2})
    errors = estate.one("select message from findings where code = 'closed_month_has_errors'")
    assert errors.endswith("bill_not_covering (far/api), bill_not_covering (near/api).")
    done(estate, "verify")
