"""A run of today prices the hours that are over. DAY is a Monday."""

import pytest

from finops.config.workspace import Workspace
from finops.views.report import open_report
from tests.support.bills import charge, deliver
from tests.support.estate import DAY, GIB, NEXT_DAY, moment, near
from tests.support.kubernetes import scraped_node, scraped_pod
from tests.support.portal import costs, serving_portal, viewer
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


@pytest.mark.parametrize(("days", "billed_today"), [([NEXT_DAY], 80), ([DAY, NEXT_DAY], 80), ([DAY, NEXT_DAY], 10)])
def test_the_forecast_expects_no_more_of_todays_bill_than_it_lacks(estate, clock, days, billed_today):
    estate.heartbeat(*days)
    deliver(estate, *(charge(80 if day == DAY else billed_today, day, tags={"team": "a"}) for day in days))
    clock(moment(6, NEXT_DAY))
    assert estate.run(*days).one("select forecast from budget_status where team = 'a'") == near((len(days) + 28) * 80)


@pytest.mark.published
def test_today_is_compared_by_its_hours(estate, clock):
    estate.settings["portal"] = {"proxy": {}, "admins": ["finance"]}
    estate.pod("job", gpus=1, team="a", day="2026-02-28")
    estate.pod("job", gpus=1, team="a", day="2026-03-01", hours=range(6))
    clock(moment(6, "2026-03-01"))
    estate.run("2026-02-28", "2026-03-01")
    with open_report(Workspace.open(estate.root)) as report:
        report.cover_month("2026-03", "2026-02", pro_rata=True)
        assert [row["earlier_cost"] for row in report.of("subject_change", ("team", "a"))] == [6]
    with serving_portal(estate.root) as url:
        for period in ("2026-03", "2026-03-01"):
            assert costs(viewer(url, "finance"), f"period={period}&team=a", "earlier_cost") == {"a": 6}


def test_a_rented_node_is_not_missed_in_hours_to_come(estate, clock):
    del estate.cluster["opencost"]
    rent(estate)
    for node in ("n1", "burst-1"):
        scraped_node(estate, node, hours=(0, 6.5))
    scraped_pod(estate, "job", gpus=1, team="a", hours=(0, 6.5))
    clock(moment(6.5))
    assert estate.run().teams() == near({"a": 6, "__idle__": 30 + 6 * 40})
    assert estate.sql(GAPS) == []


def test_the_running_hour_of_a_saved_answer_is_in_no_figure(estate, clock):
    rent(estate)
    pool = {"cluster": "c1", "site": "lab", "in_service": "2026-01-01", "capacity_gib": 1000, "storage_classes": "ceph"}
    estate.hardware["storage"] = {"ceph": pool | {"power_kw": 0, "depreciation_years": 5, "capex": {"disks": 43_800}}}
    estate.extra_assets["data"] = {"type": "Disk", "properties": {"name": "data"}, "storageClass": "ceph"}
    estate.pod("db", team="b", raw={"pvs": {"cluster=k:name=data": {"byteHours": 500 * GIB}}})
    estate.pod("job", node="burst-1", gpus=8, team="a", hours=[22, 23])
    estate.pod("late", node=None, gpus=1, hours=[23])
    clock(moment(23.5))
    # In its one hour the rented node's cards cost 36, and the rest 4. The pool costs 1 an hour, and the box 6.
    assert estate.run().teams() == near({"a": 36, "b": 23 / 2, "__idle__": 4 + 23 / 2 + 23 * 6})
    assert estate.findings("container_without_node") == {}
    assert estate.one("select status, hours_seen from coverage") == ("partial", 23)


def test_today_is_refused_in_its_first_hour(estate, clock):
    clock(moment(0.5))
    refused = estate.cli_run()
    assert (refused.code, "Run it after 01:00 UTC" in refused.err) == (2, True)
