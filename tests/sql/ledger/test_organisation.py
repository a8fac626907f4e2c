"""The tree of teams, chained aliases, and budgets over the fiscal year."""

import pytest

from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]


def dated(*values):
    return [{"from": day, "value": value} for day, value in zip((DAY, NEXT_DAY), values, strict=True)]


def test_a_team_counts_for_the_departments_that_it_was_in_on_each_day(estate):
    research = {"parent": dated("AI", "technology"), "cost_centre": dated("0410", "0500")}
    estate.settings["teams"] = {"directory": {"technology": {}, "ai": {"parent": "technology"}, "research": research}}
    for day in (DAY, NEXT_DAY):
        estate.pod("train", gpus=2, team="research", day=day)
        estate.pod("tools", gpus=1, team="ai", day=day)
    estate.run(DAY, NEXT_DAY)
    assert estate.sql("select day, ancestor, depth from team_tree where team = 'research' order by day, depth") == [
        (DAY, "research", 0),
        (DAY, "ai", 1),
        (DAY, "technology", 2),
        (NEXT_DAY, "research", 0),
        (NEXT_DAY, "technology", 1),
    ]
    assert dict(estate.sql("select team, sum(total_cost) from rollup_cost group by 1")) == {
        "research": 96,
        "ai": 96,
        "technology": 144,
        "__idle__": 144,
    }
    centres = estate.sql("select cost_centre from team_cost where team = 'research' order by day")
    assert centres == [("0410",), ("0500",)]


def test_a_merger_takes_the_older_names_the_entry_and_the_teams_below(estate):
    estate.settings["teams"] = {
        "aliases": {"ML-Research": "Research", "research": {"team": "ai-lab", "from": NEXT_DAY}},
        "directory": {"science": {}, "research": {"parent": "science"}, "vision": {"parent": "research"}},
    }
    for day in (DAY, NEXT_DAY):
        estate.pod("train", gpus=2, team="ml-research", day=day)
        estate.pod("see", gpus=1, team="vision", day=day)
    assert estate.run(DAY, NEXT_DAY).teams() == {"research": 48, "ai-lab": 48, "vision": 48, "__idle__": 144}
    assert dict(estate.sql(f"select team, total_cost from rollup_cost where day = '{NEXT_DAY}'")) == {
        "vision": 24,
        "ai-lab": 72,
        "science": 72,
        "__idle__": 72,
    }


def test_a_team_that_takes_over_its_department_moves_up(estate):
    directory = {"top": {}, "ai": {"parent": "top"}, "research": {"parent": "ai"}}
    estate.settings["teams"] = {"aliases": {"ai": "research"}, "directory": directory}
    estate.pod("train", gpus=1, team="ai")
    assert estate.run().sql("select ancestor from team_tree where team = 'research' order by depth") == [
        ("research",),
        ("top",),
    ]


@pytest.mark.settled
def test_a_yearly_budget_runs_over_the_fiscal_year(estate):
    days = ["2026-03-31", "2026-04-30", "2026-05-31"]
    directory = {
        "dept": {"budget_per_year": 90},
        "a": {"parent": "dept", "budget_per_month": 30},
        "b": {"parent": "dept"},
    }
    estate.settings |= {"fiscal_year_start": 4, "teams": {"directory": directory}}
    for day in days:
        estate.pod("train", gpus=1, team="a", day=day)
        estate.pod("see", gpus=1, team="b", day=day)
    columns = "cost, year_start, year_cost, year_days_run, year_forecast, threshold, status, is_department"
    assert estate.run(*days).sql(f"select {columns} from budget_status where team = 'dept' order by month") == [
        (48, "2025-04-01", 48, 1, 48, 50, "within", True),
        (48, "2026-04-01", 48, 1, near(48 + 335 * 48), 50, "at_risk", True),
        (48, "2026-04-01", 96, 2, near(96 + 304 * 48), 95, "over", True),
    ]
    assert estate.one("select distinct budget, year_cost, threshold, status from budget_status where team = 'a'") == (
        30,
        None,
        80,
        "within",
    )


def test_a_renamed_team_keeps_one_yearly_budget_and_what_it_has_spent(estate):
    estate.settings["teams"] = {
        "aliases": {"old": {"team": "new", "from": NEXT_DAY}},
        "directory": {"old": {"budget_per_year": 900}},
    }
    for day in (DAY, NEXT_DAY):
        estate.pod("train", gpus=1, team="old", day=day)
    rows = estate.run(DAY, NEXT_DAY).sql("select team, year_budget, year_cost, forecast from budget_status order by 1")
    assert rows == [("new", 900, 48, near(24 + 28 * 24)), ("old", None, None, 24)]
