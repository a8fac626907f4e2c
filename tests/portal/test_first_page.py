"""The first page, the periods and the filters, on the estate of `organisation`."""

import re
from decimal import Decimal

import pytest

from finops.portal.pages import TOPICS
from tests.portal.test_figures import grid, page, rows
from tests.support.month_end import done
from tests.support.pages import figures
from tests.support.portal import DAYS, costs, crawl, serving_portal, viewer

pytestmark = pytest.mark.xdist_group("portal")


def tiles(shown, *names):
    return [float(figures(shown)[name]) for name in names]


def problems(shown):
    return " ".join(shown.select_one("#problems").text.split())


def test_a_lead_is_told_its_budget_and_what_it_left_unused(portal):
    shown = page(viewer(portal, "ant-leads"), "/?period=2026-03")
    assert tiles(shown, "total", "unused", "unused_share", "budget", "budget_used") == [132, 72, 75, 100, 132]
    assert "over budget" in shown.select_one(".tiles").text
    # April has had two days at 66, and a correction of 5.
    assert tiles(page(viewer(portal, "ant-leads"), "/"), "change", "forecast") == [0, 137 + 28 * 66]
    [advice] = page(viewer(portal, "zebra-leads"), "/?period=2026-03").select("#advice li")
    assert (advice.b.text, advice.a.text) == ("48.00", "shared/zebra-job")
    assert page(viewer(portal, "zebra-leads"), advice.a["href"]).h1.text == "zebra-job"


def test_a_head_is_told_the_departments_budget_and_which_teams_are_over_theirs(portal):
    shown = page(viewer(portal, "ai-heads"), "/?period=2026-03")
    assert tiles(shown, "total", "budget", "budget_used", "budgets_at_risk", "unmeasured") == [180, 500, 36, 1, 48]
    assert "ant at 132\xa0%" in shown.select_one(".tiles").text
    assert tiles(page(viewer(portal, user="cto@example.com"), "/?period=2026-03"), "year_budget") == [9000]


def test_an_admin_has_the_tiles_of_the_overview(admin):
    shown = page(admin, "/?period=2026-03")
    assert tiles(shown, "idle", "unused", "unallocated", "unowned") == [622 + 120, 72 + 48, 622, 0]
    assert "idle" not in figures(page(admin, "/?period=2026-03&team=ant"))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("by=team&department=ai", {"ant": 72, "bee": 0}),
        ("by=workload&namespace=shared", {"train": 72, "zebra-job": 48}),
        ("by=product&namespace=shared", {"chat": 72, "zebra-product": 48}),
        ("by=day&team=ant", {"2026-03-30": 36, "2026-03-31": 36}),
    ],
)
def test_each_row_has_its_unused_cost(admin, query, expected):
    assert costs(admin, f"period=2026-03&{query}", "unused_cost") == expected


def test_by_day_week_and_month(admin):
    """30 March is a Monday. The correction counts on 1 April."""
    assert list(costs(admin, "team=ant&by=day&from=2026-03-31").items()) == [
        ("2026-03-31", 66),
        ("2026-04-01", 71),
        ("2026-04-02", 66),
    ]
    assert costs(admin, "team=ant&by=week&to=2026-04-01") == {"2026-03-30": 66 + 66 + 71}
    assert costs(admin, "team=ant&by=month&period=ytd") == {"2026-03": 132, "2026-04": 137}
    shown = page(admin, "/?team=bee&by=day&period=2026-04")
    assert tiles(shown, "change") == [48]
    shown = page(admin, shown.find("a", string="Thu 2 April 2026")["href"])
    assert (tiles(shown, "total"), shown.select_one("[name=from]")["value"]) == ([48], "2026-04-02")


def test_of_the_period_and_the_two_days_the_one_that_was_changed_counts(admin):
    form = "/?team=ant&shown=2026-04-01..2026-04-30&period={}&from={}&to={}"
    assert tiles(page(admin, form.format("2026-03", "2026-04-01", "2026-04-30")), "total") == [132]
    assert tiles(page(admin, form.format("2026-04", "2026-03-31", "2026-04-01")), "total") == [66 + 71]
    wrong = admin.get(form.format("2026-04", "2025-01-01", "2025-01-31"))
    assert (wrong.status_code, "This shows April 2026." in wrong.text, 'name="from"' in wrong.text) == (404, True, True)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("team= Ant , BEE", {"ant": 132, "bee": 48}),
        ("team=ant&team=bee&team=", {"ant": 132, "bee": 48}),
        ("team=Idle, not spread", {"__idle__": 622}),
        ("workload=Zebra_Job", {"zebra": 48}),
        ("kind=tokens of own models&department=AI", {"ant": 36}),
    ],
)
def test_filters_take_several_names_in_any_spelling(admin, typed, expected):
    assert costs(admin, f"period=2026-03&{typed}") == expected


def test_a_near_miss_keeps_the_page(admin):
    for path in ("/", "/idle", "/models", "/budgets", "/quality", "/explain"):
        shown = page(admin, f"{path}?period=2026-03&team=zebar")
        assert (shown.h1.text, problems(shown).endswith("This shows the nearest, zebra.")) == ("zebra", True)
        assert "ant" in [one["value"] for one in shown.select("datalist option")]
    shown = page(admin, "/?period=2026-03&workload=in&team=ant&workload=qqq")
    assert (shown.h1.text, "that workload, so it is left out" in problems(shown)) == ("ant", True)
    offered = page(admin, "/?period=2026-03&workload=in").select("#problems a")
    assert [one.text for one in offered] == ["train", "serving"]
    assert tiles(page(admin, offered[0]["href"]), "total") == [96]


def test_every_suggestion_is_a_filter_that_works(admin):
    shown = page(admin, "/?period=ytd")
    for field in shown.select("input[list]"):
        for option in shown.select(f"#{field['list']} option"):
            asked = {field["name"]: option["value"], "period": "ytd"}
            assert admin.get("/api/cost", params=asked).json()["row_count"] > 0, asked


def test_a_name_has_one_colour_on_every_page(admin):
    def colours(address):
        return {one.text: one["style"] for one in page(admin, address).select("#trend .legend li")}

    whole, part = colours("/?period=2026-03"), colours("/?period=2026-04&department=ai&by=week,team")
    assert (part["bee"], part["ant"]) == (whole["bee"], whole["ant"])
    assert len(set(whole.values())) == len(whole)


def test_a_monthly_table_says_which_days_it_covers(admin):
    answer = admin.get("/api/serving?from=2026-03-31&to=2026-04-01").json()
    assert (answer["period"]["first_day"], answer["period"]["last_day"]) == ("2026-03-01", "2026-04-30")
    assert (answer["totals"]["serving_cost"], "covers all of 1 March" in answer["notes"][-1]) == (96 + 311.08, True)
    assert "covers all of March 2026" in page(admin, "/models?period=2026-03-31").select_one("#serving").text
    assert "covers all" not in page(admin, "/models?period=2026-03").text


def test_a_team_has_an_overall_price_of_its_tokens(portal):
    """zebra pays 12 for 2M tokens of llm, and 155.54 for 2,000 of the API."""
    lead = viewer(portal, "zebra-leads")
    price = lead.get("/api/models?period=2026-03").json()["totals"]["cost_per_1m_tokens"]
    assert price == pytest.approx(167.54 / 2.002)
    assert "83.686" in grid(page(lead, "/models?period=2026-03"), "models")[-1]
    assert rows(lead, "/api/tokens?period=2026-03&model=llm", "cost") == [(12,)]


@pytest.mark.parametrize("start", ["by=kind", "by=workload", "by=model", "by=product", "by=class"])
def test_a_correction_keeps_its_reason_all_the_way_down(portal, start):
    lead, address, seen = viewer(portal, "ant-leads"), f"/?period=2026-04&{start}", []
    while address:
        assert address not in seen
        seen.append(address)
        shown = page(lead, address)
        assert grid(shown, "corrections")[0] == ["api: 1 more request (1,000 tokens) on 31 March", "5.00"], address
        marked = shown.select('[data-table=cost] tbody td[data-title="Of it corrections"]')
        link = next((cell.parent.a for cell in marked if cell.text == "5.00"), None)
        address = link and link["href"]
    assert len(seen) > 1


def test_the_rows_of_a_page_add_up_to_its_total(estate):
    for name in "xyz":
        estate.pod(name, cores=1 / 3, hours=[0], team="c")
    estate.settings["portal"] = {"proxy": {}, "admins": "finance"}
    with serving_portal(estate.run().root) as url:
        for address, name, at in (("/?team=c&by=workload", "cost", 1), ("/explain?team=c", "lines", -1)):
            amounts = [Decimal(row[at]) for row in grid(page(viewer(url, "finance"), address), name)]
            assert amounts == [Decimal(one) for one in ("0.04", "0.03", "0.03", "0.10")]


def test_a_job_is_found_by_its_name_on_the_statement_and_a_slip_by_the_nearest_name(estate):
    for name, team in {"tune-1": "research", "tune-22": "research", "tune-up": "research", "tune-3": "search"}.items():
        estate.pod(name, namespace="lab", gpus=1, team=team)
    estate.settings["portal"] = {"proxy": {}, "admins": "finance"}
    estate.settings["teams"] = {"directory": {"research": {"viewers": "leads"}}}
    with serving_portal(estate.run().root) as url:
        lead, admin = viewer(url, "leads"), viewer(url, "finance")
        assert costs(lead, "by=workload&workload=tune-*") == {"tune-1": 24, "tune-22": 24}
        shown = page(lead, "/?workload=lab/tune-*")
        assert (tiles(shown, "total"), problems(shown).endswith("the nearest, tune-*.")) == ([48], True)
        assert grid(page(lead, "/explain?workload=tune-*"), "lines")[-1][-1] == "48.00"
        shown = page(admin, "/?team=reserch,search")
        assert tiles(shown, "total") == [96]
        assert problems(shown).endswith("has one of those names as its team. This shows the nearest, research.")


def test_a_search_is_not_called_the_whole_estate(admin):
    shown = page(admin, "/?period=2026-03&search=zeb")
    assert (shown.h1.text, tiles(shown, "total")) == ("Your selection", [215.54])


def test_what_has_ended_leads_to_the_period_in_which_it_had_cost(admin):
    shown = page(admin, "/?period=2026-04&by=namespace")
    assert tiles(page(admin, shown.select_one("#cost").find("a", string="odd")["href"]), "total") == [2]


def test_a_team_that_is_heading_over_is_named_with_its_forecast(admin):
    """bee has had 96 in two days of April. The other 28 count at the mean of its four days, which is 36."""
    assert "bee heading for 1,104 of 200" in page(admin, "/").select_one(".tiles").text


def test_a_cent_that_is_moved_to_a_correction_is_no_change(estate):
    """April has 0.003 for its pod and a correction of 0.004, which together round to one cent."""
    estate.settings |= {"start": DAYS[1], "portal": {"proxy": {}, "admins": "finance"}}
    estate.settings["external_models"] = [{"name": "api", "vendor": "Vendor", "requests": {"model_id": "api"}}]
    for day in DAYS[1:3]:
        estate.pod("small", cores=0.03, hours=[0], team="c", day=day)
        estate.request(team="other", model_id="api", spend=2, day=day)
    done(estate.run(*DAYS[1:3], depth="settled"), "close", "2026-03", "--accept-findings")
    estate.request(team="c", model_id="api", spend=0.008, day=DAYS[1])
    with serving_portal(estate.run(DAYS[1]).root) as url:
        shown = page(viewer(url, "finance"), "/?team=c&by=kind")
    cells = {cell.get("data-title"): cell.text for cell in shown.select_one("[data-table=cost] tbody tr").select("td")}
    assert [cells[title] for title in ("Cost", "Of it corrections", "Change")] == ["0.01", "0.01", "0.00"]


def test_no_code_reaches_a_reader(admin):
    starts = ["/?period=ytd", *(f"{path}?period=ytd" for path in TOPICS), "/?by=namespace,workload", "/?by=kind,model"]
    for address, text in crawl(admin, starts).items():
        if not address.startswith(("/api", "/download", "/openapi")):
            shown = re.sub(r"<style>.*?</style>|<[^>]*>", " ", text, flags=re.S)
            assert re.findall(r"__\w+__|\bytd\b|teams\.rules|reserved_unused|self_hosted", shown) == [], address
