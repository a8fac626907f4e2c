"""Idle episodes, and capacity that could be freed."""

import pytest

from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

MEMORY = "DCGM_FI_DEV_FB_USED"


def waste(estate):
    return {row[:2]: row[2:] for row in estate.sql("select workload, kind, gpu_hours, cost from waste")}


def episodes(estate):
    return estate.sql("select pod, strftime(started_at, '%d %H:%M'), minutes, cost from idle_episodes order by all")


def test_an_episode_is_15_unbroken_minutes_under_10_percent(estate):
    def dips(second):
        minute = second / 60
        return 0.09 if 50 <= minute < 80 or 120 <= minute < 134 else 0.1

    estate.pod("dips", gpus=1)
    estate.dcgm(dips, pod="dips")
    estate.pod("short", gpus=1, hours=[1], minutes=(0, 5))
    estate.dcgm(0, pod="short", card=1, hours=(1, 1.6))
    estate.pod("gap", gpus=1)
    estate.dcgm(0, pod="gap", card=2, hours=(3, 3.2))
    estate.dcgm(0, pod="gap", card=2, hours=(3.3, 3.5))
    estate.dcgm(0, card=3)
    assert episodes(estate.run()) == [("dips", "02 00:50", 30, 0.5)]
    estate.settings["waste"] = {"idle_minutes": 13}
    assert [minutes for _, _, minutes, _ in episodes(estate.run())] == [30, 14]


def test_an_episode_runs_over_midnight(estate):
    estate.pod("job", gpus=1)
    estate.pod("job", gpus=1, day=NEXT_DAY)
    estate.dcgm(lambda second: int(second < 86400 - 600), pod="job")
    estate.dcgm(lambda second: int(second >= 480), pod="job", day=NEXT_DAY)
    assert episodes(estate.run(DAY, NEXT_DAY)) == [near(("job", "02 23:50", 18, 0.3))]
    assert waste(estate) == {("job", "idle_gpus"): near((0.3, 0.3))}


def test_smaller_sizes_must_fit_the_peak(estate):
    estate.hardware["classes"]["box"].update(
        gpus=8, gpu_model="H100 80GB", split={"gpu": 8, "cpu": 1, "ram": 1}, capex={"all": 240 * 3650}
    )
    shapes = {
        "slice": (1, 0.2, 10),
        "fewer": (4, 0.3, 20),
        "full": (1, 0.2, 70),
        "bursty": (1, lambda second: 0.15 + 0.8 * (second < 3600), 1),
    }
    card = 0
    for name, (cards, activity, memory_gib) in shapes.items():
        estate.pod(name, gpus=cards)
        for _ in range(cards):
            estate.dcgm(activity, pod=name, card=(card := card + 1))
            estate.dcgm(memory_gib * 1024, pod=name, card=card, metric=MEMORY)
    estate.pod("unmeasured", gpus=1)
    estate.pod("padded", cores=5, cores_used=1)
    estate.pod("snug", cores=5, cores_used=3)
    assert waste(estate.run()) == {
        ("fewer", "fewer_cards"): near((48, 48)),
        ("slice", "mig_slice"): near((24 * 5 / 7, 24 * 5 / 7)),
        ("padded", "cpu_request"): near((0, 9)),
    }
    assert estate.sql("select workload from waste order by rank") == [("fewer",), ("slice",), ("padded",)]


def test_a_model_without_traffic_and_its_off_hours(estate):
    estate.settings["waste"] = {"office_hours": {"from": 9, "until": 17, "timezone": "Europe/Madrid"}}
    estate.serve(DAY, NEXT_DAY)
    for hour in [*range(8, 16), 22]:
        estate.request(hour=hour)
    # The second day has no log, which is no lack of traffic.
    assert waste(estate.run(DAY, NEXT_DAY)) == {
        ("serving", "model_without_traffic"): (15, 15),
        ("serving", "model_off_hours"): (16, 16),
    }
    assert estate.one("select advice from waste where rank = 1").startswith("Nights and weekends bring 11 %")


def advice(estate):
    return dict(estate.sql("select workload || ' ' || kind, advice from waste"))


def test_no_request_is_lowered_to_nothing(estate):
    """Two cores cost 4.80 a day, and 10 GiB 2.40."""
    estate.pod("asleep", cores=2, cores_used=0)
    estate.pod("dozing", cores=2, cores_used=0.004, ram=10, ram_used=0.03)
    estate.pod("round", cores=2, cores_used=0.16)
    estate.pod("unread", ram=10, ram_used=0)
    least = "Its busiest hour used under 1 % of its {} request. Lower the request to 1 % of what it is."
    assert advice(estate.run()) == {
        "asleep cpu_request": least.format("CPU"),
        "dozing cpu_request": least.format("CPU"),
        "dozing ram_request": least.format("RAM"),
        "round cpu_request": "Its busiest hour used 8 % of its CPU request. Lower the request to 10 % of what it is.",
    }
    assert waste(estate)["asleep", "cpu_request"] == near((0, 0.99 * 4.8))


def test_advice_on_gpus_rounds_no_figure_to_nothing(estate):
    estate.hardware["classes"]["box"]["gpu_model"] = "H100 80GB"
    estate.settings["waste"] = {"idle_minutes": 1}
    estate.pod("empty", gpus=1)
    estate.dcgm(0, pod="empty")
    estate.dcgm(1, pod="empty", metric=MEMORY)
    estate.pod("pause", gpus=1)
    estate.dcgm(lambda second: int(not 600 <= second < 720), pod="pause", card=1)
    found = advice(estate.run())
    assert found["empty mig_slice"] == (
        "Its busiest hour used under 1 % of its GPU. With 0.1 GiB a card at most, it fits a 1g MIG slice."
    )
    assert found["pause idle_gpus"].startswith("Its GPUs sat idle, for up to 2 minutes at a time.")


def test_a_model_that_is_called_only_in_office_hours(estate):
    estate.settings["waste"] = {"office_hours": {"from": 0, "until": 23}}
    estate.serve()
    for hour in range(23):
        estate.request(hour=hour)
    assert advice(estate.run()) == {
        "serving model_off_hours": "Nights and weekends bring none of its requests, so scale it to zero then.",
        "serving model_without_traffic": (
            "It held GPUs for 1 hour without one request. Scale it to zero when nobody calls."
        ),
    }


def test_waste_that_has_stopped_is_freed_and_gets_no_advice(estate):
    days = [f"2026-03-0{number}" for number in range(2, 7)]
    idle_on = {"stopped": days[:2], "goes-on": days, "pauses": [days[0], days[3]], "unmeasured": days[:2]}
    for card, (name, idle_days) in enumerate(idle_on.items()):
        for day in days:
            estate.pod(name, gpus=1, day=day)
            if name != "unmeasured" or day in idle_days:
                estate.dcgm(int(day not in idle_days), pod=name, card=card, day=day, step=120)
    query = "select workload, last_seen, advice is not null, freed_gpu_hours_per_week from waste order by 1"
    assert estate.run(*days).sql(query) == [
        ("goes-on", days[4], True, None),
        ("pauses", days[3], True, None),
        ("stopped", days[1], False, 7 * 24),
        ("unmeasured", days[1], True, None),
    ]
