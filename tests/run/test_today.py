"""A run of today prices the hours that are over. DAY is a Monday."""

import pytest

from tests.support.estate import DAY, NEXT_DAY, moment, near
from tests.support.kubernetes import scraped_node, scraped_pod
from tests.support.rented import rent
from tests.support.slurm import job, use_slurm

pytestmark = pytest.mark.settled

GAPS = "select code from findings where code like '%_gap' or code like 'rent_%'"


@pytest.mark.parametrize("source", ["opencost", "prometheus", "slurm"])
def test_hours_to_come_are_in_no_figure(estate, clock, source):
    estate.settings["reservations"] = [{"team": "a", "class": "box", "gpus": 3, "from": DAY}]
    if source == "opencost":
        estate.pod("job", gpus=2, team="a", hours=range(6))
        estate.pod("job", gpus=2, team="a", hours=[6], minutes=(0, 30))
    elif source == "prometheus":
        del estate.cluster["opencost"]
        scraped_node(estate, hours=(0, 6.5))
        scraped_pod(estate, "job", gpus=2, team="a", hours=(0, 6.5))
    else:
        use_slurm(estate, job(1, "a", (0, 6.5), "gres/gpu=2", State="RUNNING"))
    clock(moment(6.5))
    # Six hours of a node cost 36. The team holds two cards, and has reserved a third.
    assert estate.run().teams() == near({"a": 18, "__idle__": 18})
    assert estate.sql(GAPS) == []
    assert estate.one("select charge from depreciation_schedule") == near(36)
    assert estate.one("select forecast from budget_status where team = 'a'") == near(30 * 72)


def test_today_ends_where_it_was_fetched_until_it_is_over(estate, clock):
    estate.pod("job", gpus=1, team="a", hours=range(6))
    clock(moment(6.5))
    estate.run()
    clock(moment(20))
    assert estate.run(offline=True).teams() == near({"a": 6, "__idle__": 30})
    clock(moment(25))
    assert estate.run(offline=True).teams() == near({"a": 6, "__idle__": 30, "__unobserved__": 108})


def test_the_forecast_goes_by_whole_days(estate, clock):
    estate.pod("job", gpus=1, team="a")
    estate.pod("job", gpus=4, team="a", day=NEXT_DAY, hours=range(6))
    clock(moment(6, NEXT_DAY))
    # The rest of the day, and the 28 days after it, are expected at 24 a day.
    assert estate.run(DAY, NEXT_DAY).one("select forecast from budget_status") == near(24 + 24 + 18 + 28 * 24)


def test_a_rented_node_is_not_missed_in_hours_to_come(estate, clock):
    del estate.cluster["opencost"]
    rent(estate)
    for node in ("n1", "burst-1"):
        scraped_node(estate, node, hours=(0, 6.5))
    scraped_pod(estate, "job", gpus=1, team="a", hours=(0, 6.5))
    clock(moment(6.5))
    assert estate.run().teams() == near({"a": 6, "__idle__": 30 + 6 * 40})
    assert estate.sql(GAPS) == []


def test_today_is_refused_in_its_first_hour(estate, clock):
    clock(moment(0.5))
    refused = estate.cli_run()
    assert (refused.code, "Run it after 01:00 UTC" in refused.err) == (2, True)
