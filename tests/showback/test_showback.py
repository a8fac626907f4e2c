"""Statements, `finops report`, `finops explain` and the metrics file."""

import csv
import json
import subprocess
import zipfile
from datetime import datetime

import openpyxl
import pytest

from finops.common.safe_text import folder_name
from finops.views.wording import mix_text
from tests.conftest import ROOT, program
from tests.publish.test_focus import fill
from tests.showback.test_chargeback_pages import reorganised
from tests.support.estate import DAY, NEXT_DAY, Estate, near
from tests.support.pages import assert_pages_equal_tables, figures, links_of, rows, soup

FEBRUARY = ["2026-02-27", "2026-02-28"]


@pytest.fixture
def two_months(built_once):
    return built_once(february_and_march)


def february_and_march(root):
    """From two days of February to one of March, prices double, and `a` doubles its GPUs and takes over `b`'s pod."""
    estate = Estate(root)
    estate.hardware["classes"]["box"]["opex_per_year"] = {
        "support": [{"from": "2026-01-01", "value": 0}, {"from": "2026-03-01", "value": 144 * 365}]
    }
    estate.settings["teams"] = {
        "rules": [{"team": "a", "namespace": "moved", "from": "2026-03-01"}],
        "directory": {"a": {"budget_per_month": 200}},
    }
    estate.settings["policy"] = {"shared": [{"name": "base", "pods": {"namespace": "system"}, "split": {"a": 1}}]}
    for day in [*FEBRUARY, DAY]:
        estate.pod("train", gpus=2 if day == DAY else 1, team="a", day=day)
        estate.pod("moved", gpus=1, team="b", day=day)
        estate.pod("system", cores=5, team="platform", day=day)
    return estate.run(*FEBRUARY, DAY)


def test_a_statement_compares_pro_rata_and_separates_what_was_spread(two_months):
    page = soup(two_months.root / "focus_exports/2026-03/teams/a/showback.html")
    shown = {name: float(value) for name, value in figures(page).items()}
    expected = {
        "total": 168,
        "controlled": 144,
        "spread": 24,
        "earlier": 36,
        "volume": 24,
        "price": 48,
        "rules": 60,
        "budget_used": 84,
    }
    assert shown.items() >= expected.items()
    assert rows(page, "bill")["Allocated train/train gpu"] == ["48.000 GPU-h", "2.000000", "96.00"]
    assert rows(page, "doubts") == {"Held": ["144.00"]}
    for text in (
        "provisional, 1 of 31 days",
        "pro rata",
        "by fixed shares",
        "heading over",
        "much use was not measured",
    ):
        assert text in page.text


def test_a_statement_leads_to_its_own_files_and_months(two_months):
    exports = two_months.root / "focus_exports"
    for place, workbook in {"teams/a": "showback.xlsx", "namespaces/c1/train": "statement.xlsx"}.items():
        links = links_of(exports / "2026-03" / place / "showback.html")
        assert bool(links.pop(exports / "2026-03" / place / "namespaces.html", None)) == (place == "teams/a")
        assert links == {
            exports / "2026-02" / place / "showback.html": "February 2026",
            exports / "all-months" / place / "index.html": "All months",
            exports / "2026-03" / place / workbook: workbook,
            exports / "2026-03" / place / "focus.csv": "focus.csv",
        }
    book = openpyxl.load_workbook(exports / "2026-03/namespaces/c1/train/statement.xlsx")
    assert dict(book["Summary"].values).items() >= {"Namespace": "c1/train", "Total": 96}.items()
    assert {path.parts[-4] for path in links_of(exports / "all-months/teams/b/index.html")} == {"2026-02"}


def test_nobody_controls_the_cost_of_a_pseudo_team(two_months):
    folder = two_months.root / "focus_exports/2026-03/teams/__idle__"
    text = soup(folder / "showback.html").text
    assert ("control" in text, "This is no team" in text) == (False, True)
    assert "you" not in str(list(openpyxl.load_workbook(folder / "showback.xlsx")["Summary"].values))


def test_the_overview_says_what_is_in_no_namespace(two_months):
    """Of 288, the pods of `train` and `moved` cost 96 and 48. Those of `system` are passed on, and 120 is idle."""
    shown = figures(soup(two_months.root / "focus_exports/2026-03/index.html"))
    assert (shown["in_namespaces"], shown["in_namespaces_share"], shown["in_no_namespace"]) == (144, 50, 144)


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ((90, 60, 10), "30 % input, 60 % cached, 10 % output"),
        ((999, 0, 1), "100 % input, under 1 % output"),
        ((0, 0, 0), ""),
    ],
)
def test_the_mix_behind_a_token_rate(tokens, expected):
    assert mix_text(dict(zip(("input_tokens", "cached_tokens", "output_tokens"), tokens, strict=True))) == expected


def test_a_gap_in_the_month_compared_with_is_named_and_a_new_team_has_no_link_to_it(estate):
    estate.pod("other", gpus=1, team="new")
    estate.pod("job", gpus=1, team="a", day=FEBRUARY[0], hours=range(6))
    estate.pod("job", gpus=1, team="a")
    page = soup(estate.run(FEBRUARY[0], DAY).root / "focus_exports/2026-03/teams/a/showback.html")
    assert "February 2026 may be too low: opencost/c1 saw 25.0 % of its hours" in page.text
    assert "February 2026" not in links_of(estate.root / "focus_exports/2026-03/teams/new/showback.html").values()


def test_the_workbook_has_real_numbers_and_dates(two_months):
    book = openpyxl.load_workbook(two_months.root / "focus_exports/2026-03/teams/a/showback.xlsx")
    assert list(book["Days"].values)[1] == (datetime.fromisoformat(DAY), 168)
    assert list(book["Lines"].values)[1][3:] == (48, "GPU-Hours", 2, 96)
    assert dict(book["Summary"].values)["Total"] == 168


def test_explain_traces_a_figure_to_rules_and_capex(two_months):
    shown = two_months.cli("explain", "--team", "A").out
    for text in (
        "168.00 EUR",
        "the 1st team rule in the settings",
        "the label “team”",
        "(525,600.00 − 0.00 residual) ÷ (10 years × 365)",
        "support: 52,560.00",
    ):
        assert text in shown
    traced = json.loads(two_months.cli("explain", "--namespace", "train", "--json").out)
    [rate] = traced["rates"]
    assert (traced["total"], rate["hours"], rate["rate"], rate["depreciation_cost"], rate["opex_cost"]) == near(
        (96, 48, 2, 48, 48)
    )


def test_explain_splits_a_change_exactly(two_months):
    arguments = ["explain", "--team", "a", "--against", "2026-02"]
    against = json.loads(two_months.cli(*arguments, "--json").out)["against"]
    assert [against[key] for key in ("earlier_cost", "change", "volume", "price", "rules")] == [72, 96, 0, 48, 48]
    assert two_months.cli(*arguments, "--pro-rata").out.splitlines()[-1].split() == [
        "Total",
        "+24.00",
        "+48.00",
        "+60.00",
        "+132.00",
    ]
    gone = json.loads(two_months.cli("explain", "--team", "b", "--against", "2026-02", "--json").out)
    assert (gone["total"], gone["against"]["rules"]) == (0, -48)


def test_explain_a_model(built_once):
    """In March the model has one GPU for one day, and serves 12M tokens."""
    estate, arguments = built_once(reorganised), ["explain", "--model", "llm", "--month", "2026-03"]
    traced = json.loads(estate.cli(*arguments, "--json").out)
    assert (traced["total"], traced["lines"][0]["item"], traced["models"][0]["cost_per_1m_tokens"]) == (
        24,
        "serving/serving",
        2,
    )
    assert "2.0000" in estate.cli(*arguments).out


def test_report_in_three_formats(two_months):
    table = two_months.cli("report").out
    assert all(title in table for title in ("Teams", "Namespaces", "Idle", "Tokens"))
    assert ["a", "144.00", "0.00", "0.00", "0.00", "24.00", "0.00", "168.00"] in [
        line.split() for line in table.splitlines()
    ]
    as_csv = two_months.cli("report", "namespaces", "--from", FEBRUARY[1], "--to", DAY, "--format", "csv").out
    assert {
        row["namespace"]: row["total_cost"] for row in csv.DictReader(as_csv.splitlines()) if row["team"] == "a"
    } == {"train": "120", "moved": "48", "__none__": "36"}
    as_json = json.loads(two_months.cli("report", "--month", "2026-02", "--format", "json").out)
    assert (
        as_json["days_run"],
        as_json["idle"][0]["gpu_hours"],
        sum(row["total_cost"] for row in as_json["teams"]),
    ) == (2, 96, 288)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["report", "--month", "2026-05"], "Choose from 2026-03, 2026-02"),
        (["report", "--month", "March"], "not a month"),
        (["report", "--from", "2026-03-10"], "No day from 2026-03-10"),
        (["explain", "--team", "platfrom"], "Did you mean 'platform'?"),
        (["explain"], "Give one of"),
        (["explain", "--team", "a", "--against", "2026-03"], "against itself"),
    ],
)
def test_bad_usage(two_months, arguments, expected):
    outcome = two_months.cli(*arguments)
    assert (outcome.code, expected in outcome.err) == (2, True)


def test_pages_equal_tables_under_every_kind_of_row(estate):
    for day in (DAY, NEXT_DAY):
        estate.dcgm(0.3, pod="serving", day=day)
    estate.pod("stray", cores=1)
    estate.request(model_id="mystery")
    assert assert_pages_equal_tables(fill(estate).run(DAY, NEXT_DAY)) > 100


def test_names_stay_text_and_a_team_sees_no_other(estate):
    hostile = "=1+1</svg><script>alert(1)</script>{{7*7}}\x07"
    estate.serve(name="<b>llm</b>")
    estate.request(team=hostile)
    estate.pod("<img src=x>", namespace="ns", gpus=1, team=hostile)
    estate.dcgm(0, labels={"exported_namespace": "ns", "exported_pod": "<img"})
    estate.pod("secret-project", gpus=1, team="rival")
    estate.settings["policy"] = {"idle": "proportional"}
    month = estate.run().root / "focus_exports/2026-03"
    folder = month / "teams" / folder_name(hostile)
    for path in (month / "index.html", folder / "showback.html"):
        page = soup(path)
        assert not page.select("script, img, link, iframe")
        assert "</svg><script>alert(1)</script>{{7*7}}" in page.text
        assert "<b>llm</b>" in page.text
        assert "http" not in path.read_text("utf-8").replace("http-equiv", "")
    book = openpyxl.load_workbook(folder / "showback.xlsx")
    assert {cell.data_type for sheet in book for row in sheet.iter_rows() for cell in row}.isdisjoint({"f", "e"})
    archive = zipfile.ZipFile(folder / "showback.xlsx")
    content = b"".join(
        [*map(archive.read, archive.namelist()), *(path.read_bytes() for path in folder.glob("*.*[lv]"))]
    )
    assert not any(name in content for name in (b"rival", b"secret-project", b"platform"))


def test_metrics_and_their_alert_rules(two_months, tmp_path):
    text = (two_months.root / "data/finops.prom").read_text()
    samples = dict(line.rsplit(" ", 1) for line in text.splitlines() if line[0] != "#")
    assert float(samples['finops_team_cost{currency="EUR",team="a"}']) == 168
    assert float(samples['finops_team_budget_used_ratio{team="a"}']) == 0.84
    assert float(samples['finops_idle_cost{currency="EUR",kind="unallocated",team="__idle__"}']) == 120
    subprocess.run([program("promtool"), "check", "metrics"], input=text, text=True, check=True)
    subprocess.run([program("promtool"), "check", "rules", ROOT / "docs/alerts.yml"], check=True)
    samples["finops_last_success_timestamp_seconds"] = "0"
    firing = {"expr": 'count by (alertname) (ALERTS{alertstate="firing"})', "eval_time": "27h"}
    firing["exp_samples"] = [
        {"labels": f'{{alertname="{name}"}}', "value": 1} for name in ("FinopsRunMissed", "FinopsForecastOverBudget")
    ]
    series = [{"series": name, "values": f"{float(value):f}+0x2000"} for name, value in samples.items()]
    case = {
        "rule_files": [str(ROOT / "docs/alerts.yml")],
        "tests": [{"input_series": series, "interval": "1m", "promql_expr_test": [firing]}],
    }
    (tmp_path / "case.yml").write_text(json.dumps(case))
    subprocess.run([program("promtool"), "test", "rules", tmp_path / "case.yml"], check=True)
