"""The portal's figures, worked out by hand from `organisation`. Three boxes cost 432 a day."""

import csv
import io
from contextlib import closing
from datetime import date
from itertools import product

import jsonschema
import openapi_spec_validator
import openpyxl
import pytest
from bs4 import BeautifulSoup

from finops.config.workspace import Workspace
from finops.portal.pages import TOPICS
from finops.portal.site import Site
from finops.views import sums
from finops.views.declared import VIEWS
from tests.support.pages import figures
from tests.support.portal import DAYS, HOSTILE, costs, serving_portal, viewer

pytestmark = pytest.mark.xdist_group("portal")
MARCH = {"ant": 132, "bee": 48, "zebra": 215.54, HOSTILE: 2, "platform": 0, "__idle__": 622}


def page(client, address):
    response = client.get(address)
    assert response.status_code == 200, response.text[-600:]
    return BeautifulSoup(response.text, "html.parser")


def grid(page, name):
    return [[cell.text for cell in row.select("td")] for row in page.select(f"[data-table={name}] tr")[1:]]


def rows(client, address, *columns):
    return [tuple(row[column] for column in columns) for row in client.get(address).json()["rows"]]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("by=team&period=2026-03", MARCH),
        ("by=department&period=2026-04", {"tech": 137 + 48, "__none__": 48 + 215.54 + 576}),
        ("by=department&department=tech&period=2026-Q1", {"ai": 180}),
        ("by=team&department=ai&period=FY2026", {"ant": 269, "bee": 96}),
        ("by=team&department=__none__&team=bee&team=ant&period=ytd", {"bee": 48}),
        ("by=namespace,team&namespace=shared&period=2026-03-31", {"shared/ant": 48, "shared/zebra": 24}),
        ("by=workload&team=ANT&period=2026-03", {"train": 96, "__none__": 36}),
        ("by=class&team=zebra&period=2026-03-31..2026-04-01", {"zebra-rig": 48, "__none__": 167.54}),
        ("by=model,team&kind=SelfHostedTokens&period=2026-04", {"llm/ant": 36, "llm/zebra": 12}),
        ("by=product&team=ant&period=2026-03", {"chat": 96, "__none__": 36}),
        ("by=team&product=chat&period=2026-03", {"ant": 96}),
        ("by=team&search=idle, not&period=2026-03", {"__idle__": 622}),
        ("by=kind&search=own models&period=2026-03", {"SelfHostedTokens": 48}),
        ("by=team&search=B&period=2026-03", {"bee": 48, "zebra": 215.54}),
    ],
)
def test_cost_by_any_keys_period_and_filter(admin, query, expected):
    assert costs(admin, query) == expected


def test_the_change_leaves_corrections_out_and_counts_what_has_ended(admin):
    april = admin.get("/api/cost?period=2026-04&department=ai").json()
    assert rows(admin, "/api/cost?period=2026-04&team=ant", "total_cost", "correction_cost", "change") == [(137, 5, 0)]
    assert (april["totals"]["earlier_cost"], april["totals"]["change"], april["is_final"]) == (180, 0, False)
    shown = page(admin, "/?period=2026-04")
    assert ["bee", "96.00", "0.00", "0.00", "96.00", "48.00", "+48.00", "+100.0\xa0%"] in grid(shown, "cost")
    tiles = [float(figures(shown)[name]) for name in ("total", "corrections", "change", "change_share", "earlier")]
    assert tiles == [1024.54, 5, 0, 0, 1019.54]
    assert "2 of 30 days have been run" in shown.select_one("#notes").text
    reasons = grid(page(admin, "/explain?period=2026-04&team=ant"), "corrections")
    assert reasons[0] == ["api: 1 more request (1,000 tokens) on 31 March", "5.00"]


def test_cost_that_has_ended_keeps_its_comparison(admin):
    totals = admin.get("/api/cost?period=2026-04&namespace=odd").json()["totals"]
    assert [totals[name] for name in ("total_cost", "earlier_cost", "change", "change_share")] == [0, 2, -2, -1]
    assert figures(page(admin, "/?period=2026-04&namespace=odd"))["change"] == -2
    assert page(admin, "/?period=2026-04&by=namespace").select_one("tr.ended td").text == "odd ended"
    lines = list(csv.DictReader(io.StringIO(admin.get("/download/cost.csv?period=2026-04&by=workload").text)))
    # bee's +48 and the 2 that ended are made up for by idle capacity, which has no workload.
    changes = {line["workload"]: float(line["change"]) for line in lines if float(line["change"])}
    assert changes == {"hive": 48, HOSTILE.replace("=", "'=", 1): -2, "__none__": -46}


@pytest.mark.parametrize(
    ("who", "query", "note", "unlike"),
    [
        ("ai-heads", "period=2026-04", "belonged here: bee (2026-04-01)", "period=2026-03"),
        ("finance", "period=2026-04&department=ai", "belonged here: bee (2026-04-01)", "period=2026-04"),
        ("ai-heads", "period=2026-04&team=bee", "belonged here: bee", "period=2026-04&team=ant"),
        ("finance", "period=2026-04-02&department=__none__", "or none: bee (none)", "period=2026-04-02"),
        ("bee-leads", "period=2026-04&department=tech", "belonged here: bee (2026-04-01)", "period=2026-04"),
        ("finance", "team=ai", "only what ai has itself", "department=ai"),
        ("finance", "team=ant&by=model", "under no workload, class or model", "team=bee&by=model"),
        ("finance", "team=ant&model=llm", "under no workload, class or model", "team=ant"),
        ("finance", "period=2026-03-31..2026-04-02", "rests on the 1 of 3 days", "period=2026-04-01..2026-04-02"),
    ],
)
def test_a_figure_that_is_only_a_part_says_so(portal, who, query, note, unlike):
    said = [" ".join(viewer(portal, who).get(f"/api/cost?{one}").json()["notes"]) for one in (query, unlike)]
    assert [note in notes for notes in said] == [True, False]


def test_viewers_under_a_mistyped_team_are_told(own):
    own.settings["teams"]["directory"]["atn"] = {"viewers": "typists"}
    own.write()
    with serving_portal(own.root) as url:
        assert ["wrong name" in viewer(url, who).get("/").text for who in ("typists", "ant-leads")] == [True, False]


def test_a_period_with_fewer_days_run_is_scaled(admin):
    """1 to 3 April has two days run, and so have the three days before. 31 March to 2 April has three, against one."""
    assert costs(admin, "period=2026-04-01..2026-04-03&team=bee", "earlier_cost") == {"bee": 48}
    assert costs(admin, "period=2026-03-31..2026-04-02&team=bee", "earlier_cost") == {"bee": 72}
    assert admin.get("/api/cost?period=2026-03").json()["against"] is None


def test_the_chart_stacks_each_days_largest_and_the_rest(admin):
    lines = page(admin, "/?period=2026-03-31").select("#trend .tip > :has(i)")
    bars = {line.get_text(": "): line.i["style"] for line in lines}
    names = "Idle, not spread: 311.00", "zebra: 107.77", "ant: 66.00", "bee: 24.00", f"{HOSTILE}: 1.00"
    assert list(bars) == [*names, "platform: 0.00"]
    # The axis ends at 600, of which 115.23 lie above ant.
    assert bars["ant: 66.00"] in ("top:19.2%;height:11.0%", "top:19.21%;height:11.0%")


def test_from_the_estate_down_to_capex(admin):
    shown = page(admin, "/?period=2026-03&by=department")
    for name, total in (("tech", 180), ("ant", 132), ("shared", 96)):
        shown = page(admin, shown.find("a", string=name)["href"])
        assert (shown.h1.text, figures(shown)["total"]) == (name, total)
    shown = page(admin, shown.find("a", string="train")["href"])
    line = ["shared/train", "Capacity held", "GPU", "96.000", "GPU-h", "1.000000", "the label “team”", "96.00"]
    assert grid(shown, "lines")[0] == line
    assert grid(shown, "use")[0] == ["GPU", "GPU-h", "96.00", "24.00", "72.00", "0.00", "96.00"]
    assert grid(shown, "rates")[0] == ["box", "GPU", "96.00", "1.000000", "96.00", "0.00", "0.00", "0.00", "96.00"]
    shown = page(admin, shown.find("a", string="box")["href"])
    assert "all: 525,600.00" in shown.select_one(".derivation").text
    assert "that the month was closed with" in shown.text
    assert not shown.select("#notes")


def test_a_price_book_that_changed_since_the_run_is_not_passed_off_as_the_figures_source(own):
    own.hardware["classes"]["box"]["capex"] = {"all": 288 * 3650}
    own.write()
    with serving_portal(own.root) as url:
        shown = page(viewer(url, "finance"), "/price?class=box&period=2026-04-01")
    assert "1.000000" in shown.select_one("#charged").text
    assert "the price book has changed" in shown.select_one("#notes").text


def test_idle_tokens_budgets_and_quality(admin):
    assert rows(admin, "/api/idle?period=2026-03", "team", "kind", "class", "gpu_hours", "cost") == [
        ("__idle__", "unallocated", "box", 190, 382),
        ("__idle__", "unallocated", "zebra-rig", 144, 240),
        ("ant", "reserved_unused", "box", 72, 72),
        ("zebra", "reserved_unused", "zebra-rig", 48, 48),
    ]
    # Waste is for the whole month, whichever of its days are asked for.
    assert ("zebra-job", "idle_gpus", 48) in rows(admin, "/api/waste?period=2026-03-31", "workload", "kind", "cost")
    assert admin.get("/api/idle?period=2026-03&team=bee").json()["notes"][-1].startswith("Capacity worth 48.00 was")
    columns = "model", "requests", "input_tokens", "cost", "cost_per_1m_tokens"
    assert rows(admin, "/api/models?period=2026-03", *columns)[1] == ("llm", 4, 8_000_000, 48, 6)
    assert rows(admin, "/api/tokens?period=2026-03&team=ant", *columns) == [("llm", 2, 6_000_000, 36, 6)]
    assert rows(admin, "/api/budgets?period=2026-03&department=ai", "team", "cost", "month_status") == [
        ("ant", 132, "over"),
        ("ai", 180, "within"),
        ("bee", 48, "within"),
    ]
    assert rows(admin, "/api/year_budgets?period=ytd", "team", "year_cost", "year_days_run") == [("tech", 365, 4)]
    assert rows(admin, "/api/periods?period=ytd", "month", "status") == [
        ("2026-04-01", "open"),
        ("2026-03-01", "closed"),
    ]
    assert len(admin.get("/api/coverage").json()["rows"]) == 3


def test_the_sums_of_a_large_warehouse_give_what_its_days_give(own, portal, monkeypatch):
    """March is one stretch. April is two, as a team moves."""
    monkeypatch.setattr(sums, "LEAST_ROWS", 0)
    (own.root / "data/finops.duckdb").unlink()
    own.run(DAYS[-1])
    asked = ["cost?period=2026-04&by=department,product", "lines?period=ytd&department=ai", "cost?period=ytd&by=month"]
    asked += [f"{name}?period=ytd&namespace=shared" for name in ("use", "rates", "idle", "waste")]
    with serving_portal(own.root) as url, closing(Site(Workspace.open(own.root))) as site:
        warehouse = site.visit(None).reader.warehouse
        fits = [warehouse.has_sums_for([(date(2026, 3, first), date(2026, 4, 1))]) for first in (1, 30, 31)]
        assert fits == [True, True, False]
        for groups, call in product([["finance"], ["ai-heads", "zebra-leads"]], asked):
            summed, of_days = (viewer(one, *groups).get(f"/api/{call}").json() for one in (url, portal))
            assert (summed["row_count"] > 0, summed) == (True, of_days)
        assert figures(page(viewer(url, "finance"), "/")) == figures(page(viewer(portal, "finance"), "/"))
        # A later night replaces only April's sums.
        own.pod("more", gpus=1, node="n2", team="ant", day=DAYS[-1])
        own.run(DAYS[-1])
        assert site.visit(None).reader.warehouse.has_sums_for([(date(2026, 3, 1), date(2026, 4, 30))])
        assert costs(viewer(url, "ant-leads"), "period=ytd&by=month") == {"2026-03": 132, "2026-04": 137 + 24}


def test_pages_of_rows_add_up_to_the_whole_in_any_order(admin):
    found, address = [], "/api/cost?period=2026-03&sort=team&page_size=4"
    while address:
        answer = admin.get(address).json()
        found, address = found + answer["rows"], answer["next"]
        assert (answer["row_count"], answer["totals"]["total_cost"]) == (6, 1019.54)
    assert [(row["team"], row["total_cost"]) for row in found] == sorted(MARCH.items())
    past = admin.get("/api/cost?period=2026-03&page=9").json()
    assert (past["rows"], past["totals"]["total_cost"]) == ([], 1019.54)


def test_downloads_have_every_row_and_no_formula(admin):
    lines = list(csv.DictReader(io.StringIO(admin.get("/download/cost.csv?period=2026-03").text)))
    expected = {f"'{team}" if team == HOSTILE else team: str(cost) for team, cost in MARCH.items()}
    assert {line["team"]: line["total_cost"] for line in lines} == expected
    saved = admin.get("/download/cost.xlsx?period=2026-03")
    assert saved.headers["content-disposition"] == 'attachment; filename="cost-2026-03.xlsx"'
    cells = list(openpyxl.load_workbook(io.BytesIO(saved.content))["Rows"].rows)[1:]
    assert {row[0].value: row[1].value for row in cells} == MARCH
    assert {row[0].data_type for row in cells} == {"s"}


def test_a_hostile_name_stays_text_all_the_way_down(admin):
    shown = page(admin, "/?period=2026-03")
    for name in (HOSTILE, "odd", HOSTILE):
        shown = page(admin, shown.find("a", string=name)["href"])
        assert (shown.h1.text, shown.select("script")) == (name, [])
    assert grid(shown, "lines")[0][-1] == "2.00"


@pytest.mark.parametrize("period", ["2026-03", "2026-Q2", "FY2026-Q1", "ytd", "2026-04-01", "2026-03-31..2026-04-02"])
def test_each_page_opens_with_each_form_of_period_chosen(admin, period):
    for path in ("/", *TOPICS):
        chosen = page(admin, f"{path}?period={period}").select("[name=period] [selected]")
        assert [option["value"] for option in chosen] == [period]


def test_every_answer_fits_the_openapi_description(admin):
    description = admin.get("/openapi.json").json()
    openapi_spec_validator.validate(description)
    assert set(description["paths"]) == {f"/api/{name}" for name in ("cost", *VIEWS)}
    for path, call in description["paths"].items():
        schema = call["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(admin.get(path).json(), schema | {"components": description["components"]})
    assert "product" in [one["name"] for one in description["paths"]["/api/cost"]["get"]["parameters"]]


@pytest.mark.parametrize(
    ("address", "status", "cure"),
    [
        ("/api/cost?period=March", 400, "Write `period` as 2026-03"),
        ("/api/cost?period=2026-02-30", 400, "Write `period` as"),
        ("/api/cost?period=2026-04-02..2026-04-01", 400, "its first day"),
        ("/api/cost?period=2025-01", 404, "2026-03-30 to 2026-04-02"),
        ("/api/cost?period=2026-03&period=2026-04", 400, "more than once"),
        ("/api/cost?by=team,model,class", 400, "one or two of"),
        ("/api/cost?by=(select 1)", 400, "one or two of"),
        ("/api/cost?sort=1;drop", 400, "`sort` takes one of team, total_cost"),
        ("/api/cost?team=' or 1=1 --", 404, "Group the cost by team"),
        ("/api/cost?workload=%00'", 404, "Group the cost by workload"),
        ("/api/cost?teams=ant", 400, "Choose from: period"),
        ("/api/tokens?namespace=shared", 400, "Choose from: period"),
        ("/api/cost?page=0", 400, "from 1"),
        ("/api/cost?page_size=1001", 400, "to 1,000"),
        ("/api/ledger", 404, "Choose from: cost"),
        ("/price?class=zebra-rig&team=ant&period=2026-03", 200, "in that period"),
        ("/api/cost?from=March", 400, "as 2026-03-31"),
        ("/api/cost?from=2026-03-31&period=2026-03", 400, "either `period`"),
        ("/api/cost?team=zebr", 404, "Did you mean zebra?"),
        ("/api/cost?filter_0=ant", 400, "Choose from: period"),
        ("/api/cost?first=2026-03-31", 400, "Choose from: period"),
        ("/api/cost?table=cost", 400, "Choose from: period"),
        ("/download/idle.csv?by=team", 400, "Choose from: period"),
        ("/download/cost.csv?page=2", 400, "Choose from: period"),
        (f"/api/cost?team={'x' * 1001}", 400, "too long"),
    ],
)
def test_a_request_that_cannot_be_answered_as_asked_says_why(admin, address, status, cure):
    answer = admin.get(address)
    assert (answer.status_code, cure in answer.text) == (status, True)
