"""The demo, from a built wheel outside the checkout; its exports; and the documented queries on its warehouse."""

import gzip
import json
import os
import re
import subprocess
import sys
import zipfile

import openpyxl
import pytest
from playwright.sync_api import sync_playwright

from finops.schema import tables
from tests.conftest import ROOT, program, tool_environment
from tests.publish.test_focus import fill
from tests.support.bills import charge, deliver
from tests.support.browser import FLAGS, faults_on_screen, headings_left_behind
from tests.support.engines import call
from tests.support.estate import Estate, near
from tests.support.meters import add_lustre, report
from tests.support.month_end import freeze, price
from tests.support.pages import assert_pages_equal_tables, figures, number, rows, soup
from tests.support.rented import rent

pytestmark = [pytest.mark.xdist_group("demo"), pytest.mark.early]
QUERIES_PAGE = ROOT / "docs/how-to/analyst/queries.md"
QUERIES = dict(re.findall(r"^## (.+?)\n.*?```sql\n(.*?)```", QUERIES_PAGE.read_text(), re.M | re.S))


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run(
        [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT], check=True, capture_output=True
    )
    [wheel] = folder.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder / "site")
    environment = os.environ | {"PYTHONPATH": str(folder / "site"), "TZ": "Pacific/Auckland"}
    environment.pop("FINOPS_WORKSPACE", None)

    def python(*arguments):
        return subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, text=True, capture_output=True)

    assert python("-c", "from finops.common.bundled import SQL_DIR; print(SQL_DIR)").stdout.startswith(str(folder))
    ran = python("-m", "finops", "demo")
    assert (ran.returncode, ran.stderr) == (0, "")
    estate = Estate.existing(folder / "finops-demo")
    estate.output = ran.stdout
    return estate


def test_the_estate_is_as_described(demo):
    assert "synthetic" in demo.output
    assert demo.sql("select days_run, days_expected from periods order by month") == [(31, 31), (4, 30)]
    assert demo.one("select count(distinct node) from node_price where not is_rented and cluster = 'mad1'") == 8
    assert {team for team in demo.teams("direct_cost") if team[0] != "_"} == {
        "platform",
        "research",
        "search",
        "support",
        "vision",
    }
    assert demo.one("select count(distinct model) from model_cost where cost_per_1m_tokens > 0") == 3
    assert (
        demo.one("select team from idle_cost where team <> '__idle__' group by 1 order by sum(cost) desc limit 1")
        == "vision"
    )
    assert demo.one("select count(*) from findings where severity = 'error'") == 0


def test_it_shows_departments_a_product_with_its_tokens_and_a_reservation(demo):
    assert demo.sql("select distinct ancestor from team_tree where depth = 1 order by 1") == [
        ("science",),
        ("services",),
    ]
    kinds = demo.sql("select distinct kind from tagged_cost where tags['product'] = 'help-centre' order by 1")
    assert [kind for (kind,) in kinds] == [
        "Allocated",
        "ExternalTokens",
        "SelfHostedTokens",
        "SharedCharge",
        "TokenTrueUp",
    ]
    assert set(demo.teams("reservation_cost")) == {"research", "__idle__"}


def test_march_is_closed_and_a_late_log_corrects_it(demo):
    assert demo.sql("select status from periods order by month") == [("closed",), ("open",)]
    with gzip.open(demo.root / "inputs/litellm/2026-03-31.late.jsonl.gz") as log:
        late = [json.loads(line) for line in log]
    spend, counted = sum(row["spend"] for row in late), [row for row in late if row["spend"]]
    tokens = sum(row["prompt_tokens"] + row["completion_tokens"] for row in counted)
    page = soup(demo.root / "focus_exports/2026-04/teams/support/showback.html")
    assert {item.span.text: float(item.data.text) for item in page.select(".reasons li")} == near(
        {
            f"gpt-4o in helpdesk: {len(counted):,} more requests ({tokens:,} tokens) on 31 March": spend * 0.86,
            "openai: gpt-4o, billed less estimated, for 31 March in helpdesk": spend * 0.03 * 0.86,
        },
        0.01,
    )
    assert demo.one("select month, original_day, team, namespace, cause, amount from corrections") == pytest.approx(
        ("2026-04-01", "2026-03-31", "support", "helpdesk", "late data", spend * 1.03 * 0.86)
    )
    assert demo.cli("verify").code == 0


def test_march_adds_up_to_the_price_book_by_hand(demo):
    def node(capex, years, kw, opex):
        return capex / (years * 365) + kw * 1.54 * 0.116 * 24 + opex / 365

    h100s = 3 * 31 * node(178_500 * 0.93, 3, 3.6, 15_000) + 16 * node(178_500 * 0.86, 3, 3.6, 15_000)
    others = 2 * 31 * (node(25_500, 4, 1.1, 3800) + node(9000, 5, 0.4, 700))
    nodes = demo.one("select sum(total_cost - external_token_cost - bill_cost) from team_cost where month(day) = 3")
    assert nodes == near(h100s + others + (30_000 + 21_900) * 31 / 365 + 7.5 * 24 * 0.86, 1e-4)


def test_one_team_uses_two_thirds_of_a_burst_of_rented_nodes(demo):
    assert demo.sql(
        "select team, sum(quantity) from ledger where node like 'burst-%' and resource = 'gpu' group by 1 order by 1"
    ) == [("__idle__", near(20)), ("research", near(40))]
    # OpenCost is out for a few hours, in which other nodes may have been rented.
    assert demo.sql("select code, amount from findings where code like 'rent%'") == [("rent_unknown", None)]


def test_teams_pay_for_their_part_of_the_file_system(demo):
    # 200 TiB cost 60 a day. Research grows from 70 to 100 TiB.
    assert demo.teams("service_cost", "month(day) = 3") == near(
        {"research": 31 * 85 * 0.3, "vision": 31 * 45 * 0.3, "search": 31 * 12.5 * 0.3}
    )


def test_its_own_table_shows_that_the_wasteful_team_pays_most_for_a_used_hour(demo):
    query = "select arg_max(team, cost_per_used_gpu_hour) from custom.cost_per_used_gpu_hour where month(month) = 3"
    assert demo.one(query) == "vision"


def test_the_callers_pay_the_vendors_three_per_cent_more(demo):
    estimates = demo.teams("external_token_cost", "month(day) = 3")
    assert demo.teams("bill_cost", "month(day) = 3") == near({team: 0.03 * cost for team, cost in estimates.items()})
    assert set(estimates) == {"support", "vision"}


def test_it_shows_a_node_that_is_down_a_queue_and_failed_jobs(demo):
    # Two cards are out from the 26th at 14:00 to the 31st at 10:00.
    assert demo.sql(
        "select node_class, sum(gpu_hours) from gpu_time where state = 'down' and gpu_hours > 0 group by 1"
    ) == [("l40s-2x", near(2 * 116))]
    assert demo.sql("select distinct team, gpus from queue_wait") == [("research", 4)]
    outcomes = {outcome for (outcome,) in demo.sql("select distinct outcome from job_cost")}
    assert outcomes == {"running", "completed", "failed", "out_of_memory", "node_failed"}


def test_the_manual_shows_the_real_output(demo):
    whole, start = (
        re.search(r"```text\n(.*?)```", (ROOT / page).read_text(), re.S)[1]
        for page in ("docs/start/demo.md", "README.md")
    )
    assert whole.split() == demo.output[demo.output.index("March 2026") : demo.output.index("These figures")].split()
    assert whole.startswith(start)


def test_each_table_has_one_row_per_key(demo):
    for name, table in tables().items():
        assert demo.sql(f"select count(*) from {name} group by {', '.join(table.key)} having count(*) > 1") == [], name


@pytest.mark.parametrize("title", QUERIES)
def test_documented_query(demo, title):
    outcome = demo.cli("query", QUERIES[title], "--format", "csv")
    assert (outcome.code, outcome.err) == (0, "")
    assert outcome.out.count("\n") >= 2


def test_a_plain_run_in_the_demo_changes_nothing(demo):
    before = demo.published()
    assert demo.cli("run").code == 0
    after = demo.published()
    assert [path for path in before | after if before.get(path) != after.get(path)] == []


def validate(shared, path, version):
    gate = [tool_environment("focus-validator") / "python", shared / "focus/check_focus.py", path, version]
    if version == "1.4":
        gate = [tool_environment("focus-validator") / "focus-toolkit", "validate", "--dataset", "cost-and-usage", path]
    checked = subprocess.run(gate, text=True, capture_output=True)
    assert checked.returncode == 0, checked.stdout


@pytest.mark.parametrize("file", ["2026-03/focus.parquet", "2026-04/focus.csv"])
def test_the_official_validator_passes_the_demo(demo, shared, file):
    validate(shared, demo.root / "focus_exports" / file, "1.3")


def with_corrections_and_adjustments(root):
    estate = fill(Estate(root, "settled"))
    estate.settings["start"] = "2026-02-28"
    estate.pod("early", gpus=1, team="a", day="2026-02-28")
    freeze(price(estate, "2026-02-28"), "2026-02")
    estate.hardware["classes"]["box"]["depreciation_years"] = 12
    estate.put("pricing/adjustments.csv", "date,amount,team,pool\n2026-03-02,5,a,\n2026-03-02,-7,,all\n")
    for unit in ("audio_seconds", "images", "duration", "requests"):
        estate.settings["models"].append(
            {"name": unit, "pods": {"workload": unit}, "requests": {"model_id": unit}, "unit": unit}
        )
        estate.pod(unit, cores=1, team="a", hours=[1])
        call(estate, model_id=unit, usage={"seconds": 6.5, "output_image_count": 3})
    add_lustre(estate, in_service="2026-02-28")
    report(estate, a=25)
    rent(estate)
    estate.pod("burst", node="burst-1", hours=[1], gpus=2, team="a")
    rows = [charge(5, tags={"team": "a"}), charge(-1, service="S3"), charge(0, EffectiveCost=2, service="Prepaid")]
    rows += [
        charge(9, EffectiveCost=0, ChargeCategory="Purchase"),
        charge(2, EffectiveCost=0, ChargeCategory="Purchase", service="Plan", ChargePeriodEnd="2026-03-04"),
        charge(41, service="GPU"),
        charge(2, ServiceCategory="Storage"),
    ]
    rows += [charge(1, ChargeCategory=category, account="") for category in ("Tax", "Credit", "Adjustment")]
    covers = [{"models": "api", "rows": {"service": "LLM"}}, {"rented": "burst", "rows": {"service": "GPU"}}]
    rows.append(charge(1, "2026-03-03", service="LLM"))
    # The rules for 1.2 take a row whose issuer has another name than its provider for a marketplace's.
    deliver(estate, *(row | {"InvoiceIssuerName": "Cloud"} for row in rows), covers=covers)
    estate.run("2026-03-02", "2026-03-03").release()
    return estate


@pytest.mark.parametrize("version", ["1.4", "1.3", "1.2"])
def test_validators_pass_every_kind_of_row(built_once, tmp_path, shared, version):
    estate = built_once(with_corrections_and_adjustments).copy_to(tmp_path / "copy", "published")
    estate.settings["focus_version"] = version
    estate.run(offline=True)
    assert estate.one("select count(distinct x_RowKind) from focus where month(BillingPeriodStart) = 3") == 17
    units = {unit for (unit,) in estate.sql("select PricingUnit from focus where x_RowKind = 'SelfHostedTokens'")}
    assert units == {"1000000 Tokens", "Audio-Seconds", "Images", "Call-Seconds", "Requests"}
    validate(shared, estate.root / "focus_exports/2026-03/focus.csv", version)


def test_duckdb_1_opens_the_warehouse(demo):
    script = "import duckdb, sys; rows = duckdb.connect(sys.argv[1], True).execute(sys.argv[2]).fetchone()"
    script += "; print(duckdb.__version__[0], *rows)"
    command = [tool_environment("focus-validator") / "python", "-c", script, demo.root / "data/finops.duckdb"]
    assert subprocess.check_output([*command, "select count(*) from periods"], text=True) == "1 2\n"


def test_the_demo_ends_with_an_overview_that_names_the_wasteful_team(demo):
    path = demo.root.parent / re.findall(r"^Overview: (.+)", demo.output, re.M)[-1]
    assert path == demo.root / "focus_exports/2026-03/index.html"
    assert "vision</a> leaves the most unused" in path.read_text("utf-8")
    assert demo.sql("select distinct name, split_part(causes, ' ', 1) from anomalies") == [
        ("support", "helpdesk/ticket-backfill")
    ]


def test_every_figure_on_every_page_equals_its_table(demo):
    assert assert_pages_equal_tables(demo) > 1000


def test_the_runs_of_a_job_are_one_line_on_the_page_and_each_is_in_the_workbook(demo):
    folder = demo.root / "focus_exports/2026-03/teams/research"
    runs, cost = demo.one(
        "select count(distinct workload), sum(cost) from workload_cost "
        "where month(day) = 3 and workload like 'finetune-%' and resource = 'gpu'"
    )
    lines = rows(page := soup(folder / "showback.html"), "bill")
    amount = number(lines["Allocated training/finetune-* gpu"][-1])
    assert (float(amount), f"GPU, {runs} runs" in page.text, "rest" in lines) == (near(cost, 0.01), True, False)
    sheet = openpyxl.load_workbook(folder / "showback.xlsx")["Lines"].values
    each = [row[-1] for row in sheet if row[1].startswith("training/finetune-") and row[2] == "GPU"]
    assert (len(each), sum(each)) == (runs, near(float(amount)))


def test_what_could_be_freed_is_a_part_of_what_was_unused(demo):
    """Stopping the notebooks would also free the little that they used."""
    shown = figures(soup(demo.root / "focus_exports/2026-03/teams/vision/showback.html"))
    freed = demo.one(
        "select sum(cost) from waste where month(month) = 3 and team = 'vision' "
        "and kind in ('idle_gpus', 'cpu_request', 'ram_request')"
    )
    assert 0.9 * freed < shown["advice"] <= shown["unused"] < freed


def test_a_correction_is_beside_the_change_and_not_in_it(demo):
    months = "select sum(total_cost - correction_cost) from team_cost where team = 'support' group by month(day)"
    (april,), (march,) = demo.sql(f"{months} order by month(day) desc")
    shown = figures(soup(demo.root / "focus_exports/2026-04/teams/support/showback.html"))
    assert shown["change_share"] == round(100 * (april / (march * 4 / 31) - 1)) < 0 < shown["total"] - shown["earlier"]
    department = figures(soup(demo.root / "focus_exports/2026-04/teams/services/department.html"))
    assert department["corrections"] == shown["corrections"]
    said = demo.cli("explain", "--team", "services", "--against", "2026-03", "--pro-rata").out
    total = next(line for line in said.splitlines() if line.startswith("Total")).split()
    assert (float(total[-1]), "leaves out corrections" in said) == (near(float(department["change"]), 0.02), True)


@pytest.fixture(scope="module")
def plan_page(demo):
    path = demo.root.parent / "plan.html"
    assert demo.cli("plan", "tco", "--class", "h100-4x", "--html", path).code == 0
    return path


@pytest.mark.parametrize("width", [360, 1200])
def test_pages_in_a_browser(demo, plan_page, width):
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS).new_page(
            viewport={"width": width, "height": 800}
        )
        page.set_default_timeout(300_000)
        loaded, complaints = [], []
        page.on("request", lambda request: loaded.append(request.url))
        page.on("console", lambda message: complaints.append(message.text))
        page.goto((demo.root / "focus_exports/2026-03/index.html").as_uri())
        assert page.get_by_text("leaves the most unused").bounding_box()["y"] < 600
        for link in (None, "April 2026", "science", "platform"):
            if link == "platform":
                page.go_back()
            if link:
                page.get_by_role("link", name=link, exact=True).last.click()
                page.wait_for_load_state()
            assert faults_on_screen(page) == []
            assert width < 720 or link not in (None, "platform") or headings_left_behind(page) == []
            assert min(chart.bounding_box()["width"] for chart in page.locator("svg, .chart").all()) >= 300
        assert page.title() == "platform · April 2026"
        assert page.pdf().startswith(b"%PDF")
        # A closed month is frozen, and still leads on to the later ones.
        page.get_by_role("link", name="March 2026").click()
        page.get_by_role("link", name="All months").click()
        assert faults_on_screen(page) == []
        page.get_by_role("row", name="April 2026").get_by_role("link", name="Statement").click()
        page.wait_for_load_state()
        assert page.title() == "platform · April 2026"
        page.goto(plan_page.as_uri())
        assert faults_on_screen(page) == []
        assert width < 720 or headings_left_behind(page) == []
    assert (len(set(loaded)), complaints) == (7, [])
