"""Bills that pay for the estimates of another month, or for estimates that they do not name."""

from tests.support.bills import charge, deliver
from tests.support.estate import near
from tests.support.month_end import APRIL, MARCH, corrections, done, month_end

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
        done(estate, "close", month, "--allow-gaps")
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
    done(estate.run(MARCH), "close", "2026-03")
    assert estate.teams("bill_cost") == {"c": 7}


def test_a_row_is_held_for_an_estimate_of_the_month_before(tmp_path):
    estate = month_end(tmp_path, "settled")
    estate.logs[next(key for key in estate.logs if APRIL in key)].clear()
    deliver(estate, charge(5, APRIL, service="Amazon Bedrock", tags={"team": "c"})).run(MARCH, APRIL)
    assert (estate.teams("external_token_cost"), estate.teams("bill_cost")) == ({"b": 5}, {})
    assert estate.findings("bill_not_covering") == {"cloud/api": 5}
