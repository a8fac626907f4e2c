"""How many cards to own. An owned GPU-hour of a `box` is 144 ÷ 96 = 1.5."""

import pytest

from tests.planning.test_planning import plan
from tests.support.capacity import Story
from tests.support.estate import Estate, near


def two_jobs(root):
    """Both are submitted at midnight. Demand is 8 for a quarter of the day, and at least 4 for half of it."""
    story = Story(Estate(root), "slurm")
    story.run("a", 4, 0, 12)
    story.run("b", 4, 12, 18, since=0)
    return story.told().run()


def full_and_half_down(root):
    week = [f"2026-03-0{number}" for number in range(2, 9)]
    story = Story(Estate(root), "slurm", ["n1", "n2"], week)
    story.down("n2", 0, 168)
    story.run("a", 4, 0, 168)
    story.wait("b", 4, 0, 200)
    return story.told().run(*week)


@pytest.mark.parametrize(
    ("price", "break_even", "own", "buy", "retire", "left"),
    [("4", 0.375, 4, 0, 0, 24), ("7.5", 0.2, 8, 4, 0, 0), ("6", 0.25, 4, 0, 0, 24), ("2", 0.75, 0, 0, 4, 72)],
)
def test_the_manuals_two_jobs(built_once, price, break_even, own, buy, retire, left):
    answer = plan(built_once(two_jobs), "capacity", "--class", "box", "--cloud-price", price)
    assert answer["demand"] == [{"gpus": 4, "share": 0.5}, {"gpus": 8, "share": 0.25}]
    keys = "break_even_share", "own_gpus", "buy_gpus", "retire_gpus", "left_gpu_hours"
    assert [answer[key] for key in keys] == near([break_even, own, buy, retire, left])


def test_the_answer_leads_and_is_called_a_lower_bound(built_once):
    estate = built_once(two_jobs)
    shown = estate.cli("plan", "capacity", "--cloud-price", "7.5").out
    assert shown.startswith("Own 8 GPUs of box. You have 4, so buy 4 more")
    assert "lower bound" in shown
    for wrong, cure in ((["--cloud-price", "0"], "above 0"), (["--cloud-price", "4", "--class", "bx"], "box")):
        refused = estate.cli("plan", "capacity", *wrong)
        assert (refused.code, cure in refused.err) == (2, True)


def test_a_full_cluster_with_broken_nodes_is_told_to_mend_them(built_once):
    estate = built_once(full_and_half_down)
    answer = plan(estate, "capacity", "--cloud-price", "4")
    # A working hour costs 3, and the job that waits would have run all week too.
    assert (answer["break_even_share"], answer["own_gpus"]) == (0.75, 8)
    assert "so mend those first and keep what you have" in answer["verdict"]
    cheap = plan(estate, "capacity", "--cloud-price", "2")
    assert [cheap[key] for key in ("own_gpus", "own_gpus_if_mended", "retire_gpus")] == [0, 8, 0]
    assert plan(estate, "size")["filling"][0]["years_until_full"] == 0
    assert plan(estate, "tco", "--cloud-price", "2")["verdict"]["sentence"].startswith("Mend first")


def test_a_proposed_rate_leaves_out_what_service_levels_recover(estate):
    story = Story(estate, "slurm")
    story.run("a", 2, 0, 24)
    story.run("b", 1, 0, 24, level="scavenger")
    story.told().settings["rate_card"] = [{"class": "box", "gpu": 0.5, "labels": {"qos": "scavenger"}}]
    answer = plan(estate.run(), "rate", "--period", "2027-01", "--carry", "0", "--cpu", "0", "--ram", "0")
    # Each day, 144 less the level's 12 is left for 48 hours.
    assert answer["resources"][0]["rate"] == near(2.75, 1e-4)
