"""An estate with a rename and a merger."""

from tests.support.estate import DAY, NEXT_DAY, Estate


def renamed(root):
    """On each of two days `a` and `small` hold a GPU (24), and `big` two.

    From the second day, `a` is called `lab`, and `small` is a part of `big`.
    """
    estate = Estate(root)
    estate.settings["portal"] = {"proxy": {}, "admins": ["finance"]}
    estate.settings["teams"] = {
        "aliases": {"A": {"team": "Lab", "from": NEXT_DAY}, "small": {"team": "big", "from": NEXT_DAY}},
        "directory": {
            "science": {"viewers": "heads"},
            "a": {"parent": "science", "viewers": "a-leads", "budget_per_month": 100},
            "small": {"viewers": "small-leads"},
            "big": {"viewers": "big-leads"},
        },
    }
    for day in (DAY, NEXT_DAY):
        for team, gpus in {"a": 1, "small": 1, "big": 2}.items():
            estate.pod(team, gpus=gpus, team=team, day=day)
    return estate.run(DAY, NEXT_DAY)
