"""No code of the tables, and no path of a setting, reaches a reader."""

import re
from datetime import date, timedelta

import openpyxl
import pytest

from finops.config.workspace import Workspace
from finops.delivery.messages import alerts
from finops.delivery.statement_mails import statement_mails
from finops.portal.pages import TOPICS
from finops.schema import finding_codes
from finops.schema.charges import KINDS
from finops.schema.vocabulary import Vocabulary
from finops.terminal.summary import print_summary
from finops.views.declared import VIEWS
from finops.views.report import open_report
from finops.views.wording import plain_text, rule_text
from tests.publish.test_focus import fill
from tests.showback.test_chargeback_pages import reorganised
from tests.showback.test_wording import with_jobs
from tests.support.chargeback import chargeback
from tests.support.estate import DAY, NEXT_DAY, Estate
from tests.support.pages import soup
from tests.support.portal import serving_portal, viewer

CODE = re.compile("|".join([r"\S*\w_\S*", r"\S+\[\w*\]", r"\bytd\b", *(kind for kind in KINDS if not kind.istitle())]))


def of_every_kind(root):
    """Also a volume that nobody claims, an unknown model, and a day on which calls without a team cost far more."""
    estate = fill(Estate(root))
    estate.pod("__unmounted__", cores=1)
    estate.request(model_id="mystery")
    estate.settings["external_models"].append({"name": "dear", "vendor": "Vendor", "requests": {"model_id": "dear"}})
    days = [str(date.fromisoformat(NEXT_DAY) - timedelta(before)) for before in range(7, -1, -1)]
    for day in days:
        estate.pod("stray", cores=1, day=day)
        estate.request(model_id="dear", team=None, spend=100 if day == NEXT_DAY else 2, day=day)
    return estate.run(*days)


def under_slurm(root):
    with_jobs(estate := Estate(root))
    return estate.run(DAY)


def texts_of(estate, capsys):
    """What is set as code on a page is for the reader to type, and so are a finding's code and the summary's paths."""
    workspace = Workspace.open(estate.root)
    for path in sorted(workspace.exports_dir.rglob("*")):
        if path.suffix == ".html":
            for typed in (page := soup(path)).select("code, style"):
                typed.decompose()
            yield page.get_text(" ")
        elif path.suffix == ".xlsx":
            yield from (str(cell) for sheet in openpyxl.load_workbook(path) for row in sheet.values for cell in row)
    with open_report(workspace) as report:
        months, messages = list(report.periods), list(alerts(report, "EUR", 0))
        messages += statement_mails(workspace, report, months[-1])
    yield from (f"{one.title} {one.text}" for one in messages)
    capsys.readouterr()
    print_summary(workspace, months)
    codes = "|".join(one.code for one in finding_codes())
    yield re.sub(rf"`[^`]*`|\b({codes})\b", "", capsys.readouterr().out.partition("Tables:")[0])


@pytest.mark.parametrize(
    ("build", "expected"),
    [
        (of_every_kind, ["Pods in Unclaimed volumes", "No known model", "calls by “No known team”"]),
        (under_slurm, ["c1/No known account"]),
        (chargeback, ["Rate card variance", "Not tagged"]),
        (reorganised, ["Idle, not spread", "self-hosted"]),
    ],
)
def test_pages_workbooks_mails_alerts_and_the_summary_have_only_words(built_once, capsys, build, expected):
    said = "\n".join(texts_of(built_once(build), capsys))
    assert set(CODE.findall(said)) == set()
    assert [text for text in expected if text not in said] == []


@pytest.mark.parametrize(
    ("build", "expected"), [(of_every_kind, "calls by “No known team”"), (chargeback, "Rate card variance")]
)
def test_the_portal_and_the_tables_of_report_name_no_stand_in(built_once, build, expected):
    estate = built_once(build)
    tables = [estate.cli("report", name).out for name in ("cost", *VIEWS)]
    with serving_portal(estate.root) as url:
        pages = [re.sub(r"<[^>]*>", " ", viewer(url).get(path).text) for path in ("/", *TOPICS)]
    for said in map("\n".join, (tables, pages)):
        assert re.findall(r".{0,40}(?:__[a-z]+__|teams\.rules\[)", said) == []
        assert expected in said


def test_no_finding_names_a_stand_in():
    said = [plain_text(text) for one in finding_codes() for text in (one.meaning_in(Vocabulary()), one.cure)]
    assert [text for text in said if "__" in text] == []


@pytest.mark.parametrize(
    ("rules", "text"),
    [
        ("teams.rules[1]", "the 2nd team rule in the settings"),
        ("teams.rules[11]", "the 12th team rule in the settings"),
        ("label team, teams.rules[20]", "the label “team”; the 21st team rule in the settings"),
        ("tag $owner", "the tag “$owner”"),
        ("as_estimated", "in proportion to each team's part of the estimate"),
        (None, ""),
    ],
)
def test_a_rule_in_words(rules, text):
    assert rule_text(rules) == text
