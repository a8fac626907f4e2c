"""Renames and mergers within a month: each day's cost is under the names of that day, and budgets follow."""

import pytest

from tests.support.estate import DAY, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

M = 1_000_000
THIRD_DAY = "2026-03-04"
ENTRY = {"parent": "science", "cost_centre": "CC-1", "budget_per_month": 900, "budget_per_year": 9000}
POOL = {"shared": [{"name": "p", "pods": {"namespace": "system"}}]}


def organise(estate, directory, **aliases):
    dated = {name: {"team": team, "from": day} for name, (team, day) in aliases.items()}
    estate.settings["teams"] = {"aliases": dated, "directory": {"science": {}} | directory}


def by_day(estate, column):
    rows = estate.sql(f"select day, team, {column} from team_cost where abs({column}) > 1e-9 and team[:2] <> '__'")
    return {(day, team): cost for day, team, cost in rows}


def budgets(estate):
    columns = "team, budget, cost, year_budget, year_cost"
    return estate.sql(f"select {columns} from budget_status where status <> 'no_budget' order by team, month")


@pytest.mark.parametrize("listed", [["a"], ["lab"], ["a", "lab"]])
def test_a_renamed_team_keeps_its_share_department_cost_centre_and_budgets(estate, listed):
    organise(estate, dict.fromkeys(listed, ENTRY), a=("lab", NEXT_DAY))
    estate.settings["policy"] = POOL
    for day, gpus in {DAY: 1, NEXT_DAY: 2}.items():
        estate.pod("train", gpus=gpus, team="a", day=day)
        estate.pod("system", cores=5, team="ops", day=day)
    estate.pod("other", gpus=1, team="b")
    estate.run(DAY, NEXT_DAY)
    # The bases are 72 and 24 over the month, as without the rename.
    assert estate.sql("select day, team, total_cost from team_cost where cost_centre = 'CC-1' order by day") == [
        (DAY, "a", 24 + 9),
        (NEXT_DAY, "lab", 48 + 9),
    ]
    assert estate.one("select sum(total_cost) from rollup_cost where team = 'science'") == 90
    assert budgets(estate) == [("lab", 900, 90, 9000, 90)]
    assert estate.one("select renamed_cost from budget_status where team = 'lab'") == 33


@pytest.mark.settled
def test_credits_true_ups_and_even_parts_take_the_name_of_their_day_along_a_chain(estate):
    organise(estate, {"platform": ENTRY}, platform=("infra", NEXT_DAY), infra=("lab", THIRD_DAY))
    estate.settings["policy"] = {"shared": [POOL["shared"][0] | {"split": "even"}]}
    estate.serve(DAY, NEXT_DAY, THIRD_DAY)
    for day, tokens in {DAY: M, NEXT_DAY: 2 * M, THIRD_DAY: 3 * M}.items():
        estate.request(tokens=(tokens, 0), day=day)
        estate.pod("train", gpus=1, team="platform", day=day)
        estate.pod("system", cores=5, team="ops", day=day)
    estate.put("pricing/adjustments.csv", f"date,amount,pool,part\n{NEXT_DAY},48,as_charged,depreciation\n")
    estate.run(DAY, NEXT_DAY, THIRD_DAY)
    # Each day has pods for 48 and half the pool. The team bore 90 of 432, and so bears 10 of the true-up.
    rows = estate.sql("select day, team, total_cost from team_cost where cost_centre = 'CC-1' order by day")
    assert rows == [(DAY, "platform", 54 - 12), (NEXT_DAY, "infra", near(54 - 24 + 10)), (THIRD_DAY, "lab", 54 - 36)]
    assert budgets(estate) == [("lab", 900, near(100), 9000, near(100))]


def test_teams_that_merge_bear_their_own_parts_until_then(estate):
    organise(estate, {"b": ENTRY}, a=("b", NEXT_DAY))
    estate.settings["policy"] = POOL
    for day in (DAY, NEXT_DAY):
        for team, gpus in {"a": 1, "b": 2, "c": 1}.items():
            estate.pod(team, gpus=gpus, team=team, day=day)
        estate.pod("system", cores=5, team="ops", day=day)
    shares = {(DAY, "a"): 3, (DAY, "b"): 6, (DAY, "c"): 3, (NEXT_DAY, "b"): 9, (NEXT_DAY, "c"): 3}
    pool = {(DAY, "ops"): -12, (NEXT_DAY, "ops"): -12}
    assert by_day(estate.run(DAY, NEXT_DAY), "shared_cost") == near(shares | pool)
    # What `a` spent as a team of its own is not b's.
    assert estate.one("select sum(total_cost) from rollup_cost where team = 'science'") == near(54 + 81)
    assert estate.one("select cost_centre from team_cost where team = 'a'") == "a"
    assert budgets(estate) == [("b", 900, near(135), 9000, near(135))]


def test_an_unlisted_team_takes_the_cost_centre_of_a_listed_one_only_from_their_merger(estate):
    organise(estate, {"a": ENTRY}, a=("b", NEXT_DAY))
    for day in (DAY, NEXT_DAY):
        for team, gpus in {"a": 1, "b": 2}.items():
            estate.pod(team, gpus=gpus, team=team, day=day)
    by_centre = "select cost_centre, sum(total_cost) from team_cost where team in ('a', 'b') group by 1"
    assert dict(estate.run(DAY, NEXT_DAY).sql(by_centre)) == {"CC-1": 24 + 72, "b": 48}


def test_an_owner_that_merges_is_credited_all_that_its_pods_cost(estate):
    organise(estate, {"platform": {}, "b": ENTRY}, platform=("b", NEXT_DAY))
    estate.settings["policy"] = {"idle": "proportional"}
    estate.serve(DAY, NEXT_DAY)
    estate.request(day=NEXT_DAY)
    estate.log(DAY)
    assert estate.run(DAY, NEXT_DAY).teams() == near({"search": 288})


def test_a_team_that_is_split_off_bears_nothing_before(estate):
    estate.settings |= {
        "teams": {"aliases": {"a": {"team": "b", "until": NEXT_DAY}}},
        "policy": {"idle": "proportional"},
    }
    for day in (DAY, NEXT_DAY):
        for team in "ab":
            estate.pod(team, gpus=1, team=team, day=day)
    shares = {(DAY, "b"): 96, (NEXT_DAY, "a"): 48, (NEXT_DAY, "b"): 48}
    assert by_day(estate.run(DAY, NEXT_DAY), "idle_share_cost") == near(shares)


def test_teams_that_merge_into_a_new_name_bring_their_budgets_and_keep_what_they_share(estate):
    directory = {
        "ai": {"parent": "science"},
        "a": ENTRY | {"parent": "ai"},
        "b": ENTRY | {"cost_centre": "CC-2"},
        "below": {"parent": "b", "budget_per_year": 100},
    }
    organise(estate, directory, **dict.fromkeys(["a", "b", "below"], ("lab", NEXT_DAY)))
    for day in (DAY, NEXT_DAY):
        for team in ("a", "b", "below"):
            estate.pod(team, gpus=1, team=team, day=day)
    estate.run(DAY, NEXT_DAY)
    centres = f"select team, cost_centre from rollup_cost where day = '{NEXT_DAY}' and total_cost = 72 order by team"
    assert estate.sql(centres) == [("__idle__", "__idle__"), ("lab", "lab"), ("science", "science")]
    assert budgets(estate) == [("below", None, 24, 100, 24), ("lab", 1800, 144, 18000, 144)]


@pytest.mark.settled
def test_a_yearly_budget_follows_a_rename_at_the_start_of_a_month(estate):
    days = ["2026-03-31", "2026-04-01"]
    organise(estate, {"science": {"budget_per_year": 500}, "lab": ENTRY}, a=("lab", days[1]))
    for day in days:
        estate.pod("train", gpus=1, team="a", day=day)
    rows = estate.run(*days).sql(f"select team, cost, year_cost from budget_status where month = '{days[1]}'")
    assert sorted(rows) == [("lab", 24, 48), ("science", 24, 48)]


@pytest.mark.published
def test_the_statement_says_what_was_spent_under_the_earlier_name(estate):
    organise(estate, {"a": {"budget_per_month": 96, "budget_per_year": 960}}, a=("lab", NEXT_DAY))
    for day in (DAY, NEXT_DAY):
        estate.pod("train", gpus=1, team="a", day=day)
    estate.run(DAY, NEXT_DAY)
    page = (estate.root / "focus_exports/2026-03/teams/lab/showback.html").read_text()
    assert '<data data-figure="budget_used">50</data>' in page
    assert '<data data-figure="year_cost">48.00</data>' in page
    assert "with 24.00 under an earlier name" in page
