"""A source that is added later needs nothing but the next plain run."""

from datetime import date

import pytest

from finops.common.errors import FinopsError
from finops.config.workspace import Workspace
from finops.pipeline.days import nightly_days
from finops.sources.kinds import feeds
from finops.stages.gaps import Gaps
from tests.support import servers
from tests.support.bills import charge, deliver
from tests.support.estate import DAY, NEXT_DAY, Estate, moment, near, spend_row
from tests.support.month_end import APRIL, corrections, done, frozen, price
from tests.support.slurm import job, sacct

pytestmark = pytest.mark.settled

TODAY = "2026-03-04"


def two_days_with_a_short_look_back(root):
    estate = Estate(root, "settled")
    estate.settings |= {"start": DAY, "schedule": {"lookback_days": 1}}
    for day in (DAY, NEXT_DAY):
        estate.pod("train", gpus=1, team="a", day=day)
    estate.run(DAY, NEXT_DAY).release()
    return estate


@pytest.fixture
def running(built_once, tmp_path, clock):
    """Two days have been run, and the look-back covers only the second."""
    clock(moment(3, TODAY))
    return built_once(two_days_with_a_short_look_back).copy_to(tmp_path / "running")


def plain_run(estate):
    estate.write()
    return estate.run(*map(str, nightly_days(Workspace.open(estate.root), date.fromisoformat(TODAY))))


def add_slurm(estate, *days):
    """On each of the days, a job holds half of the cluster's node for 12 hours, which costs 36."""
    estate.settings["clusters"].append({"name": "hpc", "slurm": {"files": "sacct/{date}*"}})
    estate.nodes.append("hpc,n1,box,lab,2026-01-01,,,")
    for day in days:
        estate.put(f"sacct/{day}.txt", sacct(job(day[-1], day=day)))


def test_sources_of_every_kind_are_fetched_for_the_days_that_were_run_without_them(running):
    add_slurm(running, DAY, NEXT_DAY)
    running.add_cluster("c2")
    running.nodes.append("c2,n1,box,lab,2026-01-01,,,")
    running.settings["external_models"] = [{"name": "api", "vendor": "Vendor", "requests": {"model_id": "ext"}}]
    for day in (DAY, NEXT_DAY):
        running.pod("notebook", gpus=2, team="b", day=day, cluster="c2")
        running.dcgm(0.5, pod="train", day=day, step=60)
        running.request(day=day, team="c", model_id="ext", spend=8)
    deliver(running, charge(7, tags={"team": "d"}))
    expected = {"a": 48, "physics": 72, "b": 96, "c": 8, "d": 7, "__idle__": 6 * 144 - 48 - 72 - 96}
    assert plain_run(running).teams() == near(expected)
    assert running.gpu_hours("train") == near((48, 24, 24, 0), 0.1)


def test_days_before_the_first_file_of_a_new_cluster_are_unobserved_until_their_files_come(running):
    add_slurm(running)
    with pytest.raises(FinopsError, match="no hour of cluster hpc"):
        plain_run(running)
    running.put(f"sacct/{NEXT_DAY}.txt", sacct(job(3, day=NEXT_DAY)))
    assert plain_run(running).teams() == near({"a": 48, "physics": 36, "__unobserved__": 144, "__idle__": 240 + 108})
    running.put(f"sacct/{DAY}.txt", sacct(job(2)))
    assert plain_run(running).teams() == near({"a": 48, "physics": 72, "__idle__": 240 + 216})


def test_a_closed_month_keeps_its_figures_and_the_new_cluster_corrects_it(closed, clock):
    estate = closed
    clock(moment(3, "2026-04-02"))
    estate.settings["schedule"] = {"lookback_days": 1}
    march = frozen(estate)
    add_slurm(estate, APRIL)
    estate.write()
    done(estate, "run")
    # With its energy a node costs 168 a day. The job bears a quarter, and no source saw the node in March.
    assert (frozen(estate), estate.teams()["physics"]) == (march, near(42))
    assert corrections(estate) == near({"__unobserved__": 168})


def test_a_renamed_cluster_is_not_taken_for_a_new_one(running):
    running.cluster["name"] = "main"
    running.nodes = ["main,n1,box,lab,2026-01-01,,,"]
    running.cluster["opencost"]["files"] = "in/main/opencost/{date}/*"
    running.pod("train", gpus=1, team="a", day=NEXT_DAY, cluster="main")
    with pytest.raises(FinopsError, match=f"{DAY}: no hour of cluster main"):
        plain_run(running)


def test_a_new_server_is_asked_once_for_open_days_however_old(estate):
    june = "2026-06-02"
    estate.settings["external_models"] = [{"name": "api", "vendor": "Vendor", "requests": {"model_id": "ext"}}]
    estate.heartbeat(DAY, june)
    price(estate, DAY, june)
    rows = [spend_row(1, at=moment(12), team="b", model_id="ext", spend=8)]
    with servers.serving(servers.litellm(rows)) as gateway:
        estate.settings["gateways"] = [{"name": "g1", "format": "litellm", "url": gateway.url}]
        assert estate.run(june).teams()["b"] == 4
    workspace = Workspace.open(estate.root)
    assert not Gaps(workspace).is_due(feeds(workspace.settings)[-1], date.fromisoformat(DAY))
