"""Departments, yearly budgets, the rate card, unused serving capacity and dimensions, as people read them."""

import json
import subprocess
from datetime import date

import openpyxl
import pytest

from finops.config.workspace import Workspace
from finops.delivery.messages import alerts
from finops.delivery.send import pending_messages
from finops.delivery.statement_mails import statement_mails
from finops.views.report import open_report
from finops.views.wording import days_text
from tests.conftest import ROOT, program
from tests.support.chargeback import chargeback
from tests.support.estate import Estate
from tests.support.month_end import APRIL, MARCH, done, month_end
from tests.support.pages import assert_pages_equal_tables, figures, number, rows, soup

SECOND = "2026-04-02"
SMTP = {"smtp": {"host": "127.0.0.1", "sender": "finops@example.com"}}
HOSTILE = "=1+1<script>alert(1)</script>"


def reorganised(root):
    """A GPU costs 24 a day. On 2 April `a` moves from `ai` up to `tech`. `ai` has a GPU of its own.

    `search` pays 24 a day for a model that is 25 % busy: 2 for each of 12 customers. 36 of it is booked to a namespace.
    """
    estate, days = Estate(root), (MARCH, APRIL, SECOND)
    moved = [{"from": "2026-01-01", "value": "ai"}, {"from": SECOND, "value": "tech"}]
    directory = {
        "tech": {"budget_per_year": 400, "recipients": "tech@example.com", "cost_centre": "CC-1"},
        "ai": {"parent": "tech", "budget_per_month": 150, "recipients": "ai@example.com"},
        "a": {"parent": moved, "budget_per_month": 90, "budget_per_year": 75},
        "search": {"parent": "ai", "recipients": "search@example.com"},
    }
    booked = {"team": "search", "gateway_team": "bot", "book_to": {"cluster": "c1", "namespace": "shop"}}
    estate.settings |= {"start": MARCH, "delivery": SMTP, "teams": {"directory": directory, "rules": [booked]}}
    estate.settings["dimensions"] = [{"name": "customer", "label": "customer", "gateway_tag": "customer:"}]
    estate.serve(*days)
    for day in days:
        estate.pod("train", gpus=1, team="a", day=day, labels={"customer": HOSTILE})
        estate.pod("tools", gpus=1, team="ai", day=day)
        estate.dcgm(0.25, pod="serving", day=day, step=120)
        for customer in range(12):
            team, tags = "bot" if customer < 9 else "search", [f"customer:c{customer:02}"]
            estate.request(day=day, team=team, tokens=(1_000_000, 0), request_tags=tags)
    return estate.run(*days)


@pytest.fixture
def organised(built_once):
    return built_once(reorganised)


@pytest.fixture
def rated(built_once):
    return built_once(chargeback)


def april(estate, name):
    path = estate.root / "focus_exports/2026-04" / name
    if path.suffix == ".html":
        return soup(path)
    return {sheet.title: list(sheet.values)[1:] for sheet in openpyxl.load_workbook(path)}


def samples(estate):
    text = (estate.root / "data/finops.prom").read_text()
    pairs = (line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#")
    return {name.replace('currency="EUR",', "").replace(',currency="EUR"', ""): float(value) for name, value in pairs}


def test_every_figure_equals_its_table(organised, rated):
    assert min(map(assert_pages_equal_tables, (organised, rated))) > 100


def test_a_department_has_each_team_for_the_days_that_it_was_below(organised):
    page = april(organised, "teams/tech/department.html")
    # March's one day is doubled for the comparison.
    assert rows(page, "tree") == {
        "ai": ["-24.00", "120.00"],
        "ai itself": ["0.00", "48.00"],
        "ai > search": ["0.00", "48.00"],
        "ai > a": ["-24.00", "24.00"],
        "a": ["+24.00", "24.00"],
    }
    assert [note.text for note in page.select("#tree small") if note.text] == ["1 April", "2 April"]
    assert rows(page, "kinds") == {"pods direct_cost": ["96.00"], "tokens self_hosted_token_cost": ["48.00"]}
    assert figures(page).items() >= {"total": 144, "year_budget": 400, "year_cost": 216, "year_budget_used": 54}.items()
    for text in ("Cost centre CC-1", "heading over", "only 3 of the 92 days of FY2026"):
        assert text in page.text
    assert "platform" not in page.text
    book = april(organised, "teams/tech/department.xlsx")
    assert [row[:4] for row in book["Teams"]] == [
        ("ai", "tech > ai", None, 48),
        ("search", "tech > ai", None, 48),
        ("a", "tech > ai", "1 April", 24),
        ("a", "tech", "2 April", 24),
    ]
    assert dict(book["Summary"])["Year's cost so far"] == 216


def test_a_department_keeps_its_own_statement_and_its_budget_is_not_set_beside_that(organised):
    own, whole = (figures(april(organised, f"teams/ai/{name}.html")) for name in ("showback", "department"))
    assert (own["total"], "budget" in own, "forecast" in own) == (48, False, False)
    assert (whole["total"], whole["budget"], whole["budget_used"]) == (120, 150, 80)
    assert "Budget" not in dict(april(organised, "teams/ai/showback.xlsx")["Summary"])
    overview = april(organised, "index.html")
    assert rows(overview, "teams")["ai"][-3:] == ["", "", "48.00"]
    assert rows(overview, "budgets")["ai month"][:3] == ["150.00", "120.00", "80"]
    books = (organised.root / "focus_exports/2026-04").glob("teams/*/showback.xlsx")
    assert sum(dict(openpyxl.load_workbook(path)["Summary"].values)["Total"] for path in books) == 2 * 144


def test_days_in_a_department_are_named_among_those_that_were_run():
    run = [date(2026, 4, day) for day in (1, 2, 4, 5, 6)]
    assert days_text({*run} - {run[3]}, run) == "1 to 4, 6 April"


def test_a_caller_does_not_control_the_unused_capacity_in_its_tokens(organised):
    page = april(organised, "teams/search/showback.html")
    assert figures(page).items() >= {"total": 48, "controlled": 12, "unused_in_tokens": 36}.items()
    assert rows(page, "models")["llm"][-1] == "36.00"
    assert april(organised, "teams/search/showback.xlsx")["Models"][0][-5:] == (36, None, "tokens", None, "assumed")
    booked = figures(april(organised, "namespaces/c1/shop/showback.html"))
    assert (booked["total"], booked["controlled"], booked["unused_in_tokens"]) == (36, 9, 27)
    assert figures(april(organised, "index.html"))["unused_in_tokens"] == 36


def test_a_caller_controls_the_model_that_it_serves_and_unmeasured_use_is_a_lower_bound(estate):
    estate.serve()
    estate.dcgm(0.25, pod="serving", hours=(0, 12), step=120)
    estate.request(team="platform")
    page = soup(estate.run().root / "focus_exports/2026-03/teams/platform/showback.html")
    assert (figures(page)["controlled"], round(figures(page)["unused_in_tokens"])) == (24, 9)
    assert rows(page, "models")["llm"][-1].endswith("or more")
    assert "or less" not in page.text


def test_a_page_has_the_largest_values_and_the_workbook_all(organised):
    page = april(organised, "teams/tech/department.html")
    shown = [[cell.text for cell in row.select("td")] for row in page.select("[data-dimension] tbody tr")]
    assert shown == [
        [HOSTILE, "48.00"],
        *([f"c{customer:02}", "4.00"] for customer in range(7)),
        ["5 smaller values all are in department.xlsx", "20.00"],
        ["Not tagged", "48.00"],
    ]
    assert not page.select("script")
    sheet = openpyxl.load_workbook(organised.root / "focus_exports/2026-04/teams/tech/department.xlsx")["Dimensions"]
    assert {value: amount for _, value, amount in list(sheet.values)[1:]} == {HOSTILE: 48, "Not tagged": 48} | {
        f"c{customer:02}": 4 for customer in range(12)
    }
    assert sheet["B2"].data_type == "s"


def test_the_overview_ties_recovery_to_the_pseudo_teams(rated):
    """Three cards are charged 180. With 5 cores and a GiB they cost 84.24, and 59.76 is idle."""
    page = april(rated, "index.html")
    assert rows(page, "recovery") == {"box": ["144.00", "180.00", "+36.00", "2.0000"]}
    teams = {team: number(cells[-1]) for team, cells in rows(page, "teams").items()}
    assert (float(teams["__recovery__"]), float(teams["__idle__"]), figures(page)["reserved"]) == (-95.76, 59.76, 24)
    for text in ("95.76 more than they cost", "the result is +36.00"):
        assert text in page.text
    variance = april(rated, "teams/__recovery__/showback.html")
    assert ("You control" in variance.text, "This is no team" in variance.text) == (False, True)
    bill = rows(april(rated, "teams/a/showback.html"), "bill")
    assert bill["Reservation box gpu"] == ["24.000 GPU-h", "2.500000", "60.00"]


def test_gauges_of_teams_add_up_without_their_departments(organised, rated, tmp_path):
    found = samples(organised)
    assert {name: value for name, value in found.items() if "_budget{" in name or "department_cost" in name} == {
        'finops_department_cost{department="ai"}': 120,
        'finops_department_cost{department="tech"}': 144,
        'finops_team_budget{team="a"}': 90,
        'finops_team_year_budget{team="a"}': 75,
        'finops_department_budget{department="ai"}': 150,
        'finops_department_year_budget{department="tech"}': 400,
    }
    assert sum(value for name, value in found.items() if name.startswith("finops_team_cost")) == 2 * 144
    assert 'finops_team_forecast_cost{team="tech"}' not in found
    assert samples(rated)['finops_recovery_balance{class="box"}'] == 36
    firing = {"expr": 'count by (alertname) (ALERTS{alertname=~".*(Year|Department).*"})', "eval_time": "2m"}
    names = {
        "FinopsDepartmentForecastOverBudget": 1,
        "FinopsYearBudgetNearlyUsed": 1,
        "FinopsYearForecastOverBudget": 2,
    }
    firing["exp_samples"] = [{"labels": f'{{alertname="{name}"}}', "value": count} for name, count in names.items()]
    series = [{"series": name, "values": f"{value:f}+0x5"} for name, value in found.items()]
    case = {"input_series": series, "interval": "1m", "promql_expr_test": [firing]}
    (tmp_path / "case.yml").write_text(json.dumps({"rule_files": [str(ROOT / "docs/alerts.yml")], "tests": [case]}))
    subprocess.run([program("promtool"), "test", "rules", tmp_path / "case.yml"], check=True)


def test_the_month_and_the_year_each_have_their_own_alerts(organised):
    with open_report(Workspace.open(organised.root)) as report:
        found = {one.key: one for one in alerts(report, "EUR", 1e9)}
    assert set(found) == {
        ("budget", "2026-04", "a", "has passed 50 %"),
        ("budget", "2026-04", "ai", "has passed 80 %"),
        ("year budget", "FY2026", "a", "has passed 95 %"),
        ("year budget", "FY2026", "tech", "has passed 50 %"),
    }
    yearly = found["year budget", "FY2026", "tech", "has passed 50 %"]
    assert yearly.title == "Budget: tech, with the teams below it, has passed 50 % for FY2026"
    assert yearly.text.startswith("216.00 of 400.00 EUR, heading for 19,872. The cost covers only 3 of the 92 days")


def test_departments_are_mailed_their_statements(organised):
    mails = {
        (one.recipient, one.attachments[1].name): one
        for one in pending_messages(Workspace.open(organised.root), "2026-04")
    }
    assert {key: mail.text.split(": ")[1].split()[0] for key, mail in mails.items()} == {
        ("tech@example.com", "department.xlsx"): "144.00",
        ("ai@example.com", "showback.xlsx"): "48.00",
        ("ai@example.com", "department.xlsx"): "120.00",
        ("search@example.com", "showback.xlsx"): "48.00",
    }
    assert all(path.is_file() for mail in mails.values() for path in mail.attachments)
    assert len({mail.key for mail in mails.values()}) == 4
    assert "36.00 EUR is serving capacity" in mails["search@example.com", "showback.xlsx"].text


def test_unused_capacity_is_unknown_in_a_month_that_an_earlier_release_closed(organised):
    workspace = Workspace.open(organised.root)
    with open_report(workspace) as report:
        blanked = "select * replace (null::decimal as unused_cost, null::decimal as unmeasured_cost)"
        report.engine.provide_view("token_cost", f"{blanked} from warehouse.token_cost")
        assert "an unknown part is serving" in list(statement_mails(workspace, report, "2026-04"))[-1].text


def test_a_month_that_was_closed_before_its_departments_mails_none_and_says_so(closed):
    closed.settings["delivery"] = SMTP
    closed.settings["teams"]["directory"] |= {"dept": {"recipients": "head@example.com"}, "b": {"parent": "a"}}
    closed.settings["teams"]["directory"]["a"]["parent"] = "dept"
    outcome = closed.run(APRIL, offline=True).cli("send", "--month", "2026-03", "--dry-run")
    assert (outcome.code, outcome.out.count("Would send to"), "lead@example.com: a: " in outcome.out) == (0, 1, True)
    assert "2026-03 was closed without a department's statement for a, dept" in outcome.err


def test_the_review_shows_recovery_and_asks_for_no_invoice_for_the_cost_of_capital(tmp_path):
    estate = month_end(tmp_path, "settled")
    estate.settings |= {"rate_card": [{"class": "box", "gpu": 2}], "until": APRIL}
    # The node is worth 525,600 that morning, and capital costs a ten-thousandth of that a day.
    estate.nodes, estate.hardware["cost_of_capital"] = [f"c1,n1,box,lab,{MARCH},,,"], 0.0365
    estate.put("pricing/actuals.csv", "month,part,amount\n2026-03,energy,30\n")
    lines = [" ".join(line.split()) for line in done(estate.run(MARCH), "close", "2026-03", "--dry-run").splitlines()]
    assert {"box 220.56 144.00 0.00 -76.56 3.0633", "Cost of capital lab 52.56 0.00 no invoice"} <= set(lines)
    assert "capital" not in done(estate, "tie-out", "2026-03", "--draft").split("These rows")[1]
    estate.put("pricing/actuals.csv", "month,part,amount\n2026-03,capital,144\n")
    refused = estate.cli("tie-out", "2026-03", "--draft")
    assert (refused.code, "row 2" in refused.err, "use the part depreciation" in refused.err) == (2, True, True)


def test_the_estates_figures_for_days_of_two_months(organised):
    """A day costs 144. Three cards are held, and only the model's is measured."""
    with open_report(Workspace.open(organised.root)) as report:
        report.cover_days(date(2026, 3, 31), date(2026, 4, 1))
        [found] = report.read("estate_summary")
    expected = {"total_cost": 288, "unallocated_cost": 144, "unused_cost": 36, "idle_cost": 180, "idle_percent": 62.5}
    assert found.items() >= (expected | {"unowned_cost": 0, "recovery_balance": None, "is_measured": False}).items()
