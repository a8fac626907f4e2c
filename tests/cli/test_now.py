"""`finops now`, and its page in the portal."""

import json

import pytest

from tests.support.capacity import SOURCES, Story, queued, unstarted, use_slurm_in_full
from tests.support.estate import DAY, NEXT_DAY, moment, near, stamp
from tests.support.kubernetes import outage
from tests.support.portal import serving_portal, text_of, viewer
from tests.support.servers import free_port, real_prometheus


def now(estate):
    estate.write()
    outcome = estate.cli("now", "--json")
    assert outcome.code == 0, outcome.err
    return json.loads(outcome.out)


def costs(answer):
    return {row["team"]: row["cost"] for row in answer["cost"]}


def files(estate):
    return {path: path.read_bytes() for path in estate.root.rglob("*") if path.is_file() and path.name != "now.json"}


@pytest.mark.parametrize("source", SOURCES)
def test_the_last_finished_hour(estate, clock, source):
    story = Story(estate, source, ["n1", "n2"])
    story.down("n2", 4, 24)
    story.run("a", 3, 2, 12, level="low")
    story.run("ended", 1, 0, 9)
    story.wait("b", 2, 7, 12)
    story.wait("gave-up", 2, 7, 9)
    label = "qos" if source == "slurm" else "priority_class"
    story.told().settings["rate_card"] = [{"class": "box", "gpu": 0.5, "labels": {label: "low"}}]
    clock(moment(10.4))
    answer = now(estate)
    assert (answer["start"], costs(answer)) == (stamp(9), near({"a": 1.5, "__idle__": 9, "__recovery__": 1.5}))
    assert [(row["node"], row["gpus"], row["since"]) for row in answer["down"]] == [("n2", 4, stamp(4))]
    assert [(row["team"], row["jobs"], row["gpus"], row["since"]) for row in answer["waiting"]] == [
        ("b", 1, 2, stamp(7))
    ]
    assert "It is not known how busy the cards of c1 are" in estate.cli("now").out


def test_a_server_is_asked_for_one_hour_and_for_how_long_cards_were_idle(estate, clock, tmp_path):
    story = Story(estate, "prometheus")
    for card, (team, start, idle_from) in enumerate(
        (("long", 0, 3), ("born-idle", 5, 5), ("busy", 0, 99), ("just", 0, 9.9))
    ):
        holder = {"exported_namespace": team, "exported_pod": story.run(team, 1, start, 12)}
        busy = (idle_from - start) * 3600
        estate.dcgm(lambda second, busy=busy: int(second < busy), pod=team, card=card, labels=holder, hours=(start, 12))
    story.told()
    clock(moment(10.2))
    with real_prometheus(estate.series.pop(("c1", DAY)), tmp_path / "server", "--web.enable-lifecycle") as url:
        estate.cluster["prometheus"] = {"url": url}
        answer = now(estate)
    assert costs(answer) == near({"long": 1, "born-idle": 1, "busy": 1, "just": 1, "__idle__": 2})
    idle = {row["team"]: (row["since"], row["is_earlier"], row["cost_per_hour"]) for row in answer["idle"]}
    assert idle == {"long": (stamp(3), False, 1), "born-idle": (stamp(5), False, 1)}


def test_it_continues_yesterdays_episode_and_changes_nothing(estate, clock):
    for day in (DAY, NEXT_DAY):
        estate.pod("notebook", gpus=1, team="a", day=day)
        estate.dcgm(lambda second, day=day: int(day == DAY and second < 5 * 3600), pod="notebook", day=day, step=120)
    clock(moment(3.5, NEXT_DAY))
    assert [(row["since"], row["is_earlier"]) for row in now(estate)["idle"]] == [(stamp(24), True)]
    before = files(estate.run())
    assert [(row["since"], row["is_earlier"]) for row in now(estate)["idle"]] == [(stamp(5), False)]
    assert files(estate) == before
    clock(moment(0.1, NEXT_DAY))
    assert (now(estate)["start"], costs(now(estate))) == (stamp(23), {"a": 1, "__idle__": 5})


def test_a_source_that_fails_leaves_its_part_unknown(estate, clock):
    estate.pod("job", gpus=1, team="a")
    estate.settings["clusters"].append(
        {"name": "c2", "opencost": {"url": f"http://127.0.0.1:{free_port()}", "retries": 0}}
    )
    estate.nodes.append("c2,n1,box,lab,2026-01-01,,,")
    estate.write()
    clock(moment(10))
    outcome = estate.cli("now", "--json")
    assert (outcome.code, "OpenCost of cluster c2" in outcome.err) == (1, True)
    assert costs(json.loads(outcome.out)) == {"a": 1, "__idle__": 5, "__unobserved__": 6}


@pytest.mark.parametrize("source", SOURCES[1:])
def test_data_that_stops_within_the_hour_is_no_all_clear(estate, clock, source):
    story = Story(estate, source)
    story.down("n1", 0, 24)
    story.run("a", 3, 0, 24)
    story.told()
    clock(moment(10.2))
    assert [(row["node"], row["gpus"]) for row in now(estate)["down"]] == [("n1", 1)]
    outage(estate, 9.3, 24)
    estate.write()
    outcome = estate.cli("now")
    assert outcome.code == (source == "prometheus")
    assert all(words in outcome.out for words in ("so more may be down", "so more may wait"))


def test_a_viewer_sees_their_own_jobs_waits_and_hour(estate, clock):
    moves = [{"from": "2026-01-01", "value": "ai"}, {"from": NEXT_DAY, "value": None}]
    directory = {"ai": {"viewers": "heads"}, "ant": {"parent": "ai"}, "zebra": {"parent": moves, "viewers": "zebras"}}
    directory |= {"new": {"parent": "ai"}, "bee": {"viewers": "bees"}}
    estate.settings |= {"portal": {"proxy": {}, "admins": ["finance"]}, "teams": {"directory": directory}}
    jobs = [queued(1, "ant", (1, 40), 1, since=0), queued(2, "zebra", (2, 40), 1, since=0, State="FAILED")]
    jobs += [queued(3, "bee", (5, 40), 1, since=1), unstarted(4, "new", (25, None)), unstarted(5, "zebra", (25, None))]
    for day in (DAY, NEXT_DAY):
        use_slurm_in_full(estate, *jobs, day=day, events=["site|n1|1772500000|Unknown|DRAIN|514||why\n"])
    clock(moment(10, NEXT_DAY))
    with serving_portal(estate.run().root) as url:
        admin, head, bee = (viewer(url, group) for group in ("finance", "heads", "bees"))
        assert "Nothing has looked at the last hour yet" in admin.get("/now").text
        now(estate)
        everything, own = text_of(admin.get("/now")), text_of(head.get("/now"))
        assert all(word in everything for word in ("c1/n1", "c1/zebra", "c1/new", "Idle, not spread"))
        assert all(word in own for word in (">ant<", "c1/new"))
        assert not any(word in own for word in ("c1/n1", "zebra", "bee", "Idle, not spread"))
        assert [(row["team"], row["waiting_gpu_hours"]) for row in bee.get("/api/waits").json()["rows"]] == [("bee", 4)]
        assert [row["team"] for row in bee.get("/api/runs").json()["rows"]] == ["bee"]
        assert [bee.get(f"/api/{name}").status_code for name in ("gpu_time", "queues")] == [403, 403]
        for page in ("/jobs", "/idle", "/now", "/?by=outcome"):
            assert not any(word in text_of(bee.get(page)) for word in ("zebra", ">ant<", "Failed")), page
