"""The summary of a run stays short however many teams and models there are, and its rows still add up."""

import re

from finops.config.workspace import Workspace
from finops.terminal.summary import print_summary


def test_the_largest_rows_are_shown_and_the_rest_are_summed(estate, capsys):
    # Team n holds n hundredths of a core for 10 hours, for 0.01 n, and spends n on a model of its own.
    numbers = range(1, 21)
    for n in numbers:
        estate.pod(f"pod{n}", cores=n / 100, team=f"t{n}", hours=range(10))
        estate.request(team=f"t{n}", model_id=f"m{n}", spend=2 * n, tokens=(10**6, 0))
    estate.pod("unlabelled", cores=0.1, hours=[0])
    estate.settings["external_models"] = [
        {"name": f"m{n}", "vendor": "Vendor", "requests": {"model_id": f"m{n}"}} for n in numbers
    ]
    directory = {f"t{n}": {"parent": f"d{n}", "budget_per_month": 0.5} for n in numbers}
    estate.settings["teams"] = {"directory": directory | {f"d{n}": {} for n in numbers}}
    print_summary(Workspace.open(estate.run().root), ["2026-03"])
    output = capsys.readouterr().out

    def table(title):
        lines = output.partition(title)[2].partition("\n\n")[0].splitlines()[3:]
        return {cells[0]: cells[1:] for cells in (re.split(r"  +", line.strip()) for line in lines)}

    teams = {team: float(cells[-1]) for team, cells in table("cost per team").items() if cells}
    assert teams.pop("Total") == round(sum(teams.values()), 2) == 144 + 210
    assert teams == {f"t{n}": round(1.01 * n, 2) for n in range(6, 21)} | {
        "5 more teams": 15.15,
        "Idle, not spread": 57.89,
        "Unobserved": 14 * 6,
        "No known team": 0.01,
    }
    models = table("What each model costs to serve")
    assert (models["5 more"][-1], models["Total"][-1]) == ("15.00", "210.00")
    assert "5 smaller departments are not shown" in output
    assert "5 more budgets are not shown, of which 5 are at risk or over" in output
    # The unallocated row and seven teams' rows are shown. The rest are t1 to t13, and the pod without a team.
    assert table("Idle cost")["14 more"][-1] == "0.92"


def test_a_class_without_a_break_even_rate_is_not_of_unknown_cost(estate, capsys):
    # No GPU is held, so no class has a break-even rate. Each costs 144 a day.
    names = [f"box{n}" for n in range(17)]
    estate.hardware["classes"] = dict.fromkeys(names, estate.hardware["classes"]["box"])
    estate.nodes = [f"c1,n{n},{name},lab,2026-01-01,,," for n, name in enumerate(names)]
    estate.settings["rate_card"] = [{"class": name, "gpu": 2} for name in names]
    estate.pod("web", cores=1, team="a")
    print_summary(Workspace.open(estate.run().root), ["2026-03"])
    assert re.search(r"\n2 more +288\.00 ", capsys.readouterr().out.partition("Rates against cost")[2])
