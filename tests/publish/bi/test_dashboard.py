"""Each query of the Grafana dashboard, expanded as Grafana does and run on a real PostgreSQL."""

import json
import re
from datetime import UTC, datetime
from decimal import Decimal
from unittest.mock import ANY

import pytest

from tests.conftest import ROOT
from tests.publish.bi.conftest import ODD, ODD_ROLE, TOTALS, edit_warehouse, publish

pytestmark = pytest.mark.xdist_group("bi")

DASHBOARD = json.loads((ROOT / "deploy/grafana-dashboard.json").read_text("utf-8"))
[TEAM] = [variable for variable in DASHBOARD["templating"]["list"] if variable["type"] == "query"]
APRIL = "2026-04-01T00:00:00Z", "2026-04-30T23:59:59.999Z"
FIRST, SECOND = (datetime(2026, 4, day, tzinfo=UTC) for day in (1, 2))


def expanded(query, values, span):
    """The browser fills in variables. The server then expands macros, also within the text of those."""
    quoted = ",".join("'" + value.replace("'", "''").replace('"', '\\"') + "'" for value in values)
    query = query.replace("${team:sqlstring}", quoted)
    macros = dict(zip(("__timeFrom", "__timeTo"), span, strict=True))
    query = re.sub(r"\$(\w+)\([^)]*\)", lambda call: f"'{macros[call[1]]}'", query)
    assert "$" not in query
    return query


def options(database, role):
    return dict(database.sql(expanded(TEAM["query"], [], APRIL), role))


def shown(database, role, chosen=None, span=APRIL, zone="Asia/Tokyo"):
    """Each panel's rows, with amounts to the cent. Without a choice, it is All."""
    offered = options(database, role)
    values = [offered[name] for name in (offered if chosen is None else chosen)]
    panels = {}
    with database.connect(role, options=f"-c timezone={zone}") as connection:
        for panel in DASHBOARD["panels"]:
            [target] = panel["targets"]
            rows = connection.execute(expanded(target["rawSql"], values, span))
            panels[panel["title"]] = [
                tuple(round(float(one), 2) if isinstance(one, Decimal | float) else one for one in row) for row in rows
            ]
    return panels


def test_an_admin_sees_the_estate(published):
    assert set(options(published, "finance")) == {*TOTALS, "science", "services", "technology"}
    first = {"__idle__": 60, "leaver": 2, "platform": 0, "research": 37, "rival": 41, "vision": 24}
    second = {"__idle__": 60, ODD: 3, "platform": 0, "research": 30, "rival": 30, "vision": 24}
    panels = shown(published, "finance")
    assert sorted(panels.pop("Cost per day")) == sorted(
        (day, *one) for day, costs in ((FIRST, first), (SECOND, second)) for one in costs.items()
    )
    assert panels == {
        # Two boxes, two bills, a call to the API and a correction.
        "Total cost": [("EUR", 2 * 144 + 18 + 3 + 2)],
        "Tokens": [("EUR", 2 * 24 + 3)],
        # vision's GPU and rival's cores.
        "Held and not busy": [("EUR", 48 + 24)],
        "Months": [("2026-04", "open", "2 of 30", ANY)],
        "Cost by team": [
            ("__idle__", 120, 0, 0, 0, 120, "EUR"),
            ("rival", 24, 36, 11, 0, 71, "EUR"),
            ("research", 48, 12, 7, 0, 67, "EUR"),
            ("vision", 48, 0, 0, 0, 48, "EUR"),
            (ODD, 0, 3, 0, 0, 3, "EUR"),
            ("leaver", 0, 0, 0, 2, 2, "EUR"),
            ("platform", 0, 0, 0, 0, 0, "EUR"),
        ],
        # The 28 days to come are at the mean of the three that were run: 101 ÷ 3 for rival, and 97 ÷ 3 for research.
        "Budgets": [
            ("2026-04", "rival", 71, 1013.67, 10, None, None, "over"),
            ("2026-04", "science", 67 + 24, 996.33, 50, None, None, "over"),
            ("2026-04", "vision", 48, 48 + 28 * 24, 40, None, None, "over"),
        ],
        "The 20 dearest workloads": [
            ("platform", "c1", "serving", "serving", 48, 48),
            ("research", "c1", "shared", "train", 48, 48),
            ("vision", "c1", "notebook", "notebook", 48, 48),
            ("rival", "c1", "shared", "rival-job", 0, 24),
        ],
        "Tokens by model": [("llm", 4, 8000, 0, 48, 6000), ("api", 1, 1000, 0, 3, 3000)],
        "Idle cost": [
            ("__idle__", "held by nobody", 48, 120),
            ("vision", "held and not busy", 48, 48),
            ("rival", "held and not busy", 0, 24),
        ],
        "The 20 largest things to free": [
            ("2026-04", "vision", "notebook/notebook", 48, ANY),
            # The model is called in one hour of each day, and in none of the 12 outside office hours.
            ("2026-04", "platform", "serving/serving", 2 * 23, ANY),
            ("2026-04", "platform", "serving/serving", 2 * 12, ANY),
            # Advice leaves 1 % of a request.
            ("2026-04", "rival", "shared/rival-job", pytest.approx(24 * 0.99), ANY),
        ],
        # The loaded rate is 1 + 120 of idle ÷ 168 of pods times the other.
        "Cost of each model (admins)": [("2026-04", "api", 3, 3000, 3000), ("2026-04", "llm", 48, 6000, 10285.71)],
        # The bill has no row for the second, and only the notebook's GPU has readings.
        "Warnings and errors (admins)": [
            ("warning", "bill_day_missing", "cloud", 1),
            ("warning", "gpu_unmeasured", "c1/n1", 2),
        ],
    }


def test_a_departments_role_sees_only_its_rows(published):
    assert set(options(published, "science_bi")) == {"science", "research", "vision", "leaver"}
    assert shown(published, "science_bi", zone="America/Lima") == {
        "Total cost": [("EUR", 67 + 24)],
        "Tokens": [("EUR", 12)],
        "Held and not busy": [("EUR", 24)],
        "Months": [("2026-04", "open", "2 of 30", ANY)],
        "Cost per day": [(FIRST, "research", 37), (FIRST, "vision", 24), (SECOND, "research", 30)],
        "Cost by team": [("research", 48, 12, 7, 0, 67, "EUR"), ("vision", 24, 0, 0, 0, 24, "EUR")],
        "Budgets": [("2026-04", "science", 91, 996.33, 50, None, None, "over")],
        "The 20 dearest workloads": [
            ("research", "c1", "shared", "train", 48, 48),
            ("vision", "c1", "notebook", "notebook", 24, 24),
        ],
        "Tokens by model": [("llm", 2, 2000, 0, 12, 6000)],
        "Idle cost": [("vision", "held and not busy", 24, 24)],
        "The 20 largest things to free": [],
        "Cost of each model (admins)": [],
        "Warnings and errors (admins)": [],
    }


@pytest.mark.parametrize(
    ("role", "chosen", "span", "total"),
    [
        ("finance", ["technology", "science", "research"], APRIL, [("EUR", 91)]),
        ("finance", [ODD], APRIL, [("EUR", 3)]),
        (ODD_ROLE, None, APRIL, [("EUR", 3)]),
        ("finance", [], APRIL, []),
        ("finance", None, ("2026-03-01T00:00:00Z", "2026-04-01T00:00:00Z"), [("EUR", 144 + 5)]),
        ("vision_bi", None, ("2026-03-31T23:00:00Z", "2026-04-01T01:00:00Z"), [("EUR", 48)]),
    ],
)
def test_each_chosen_team_counts_once_on_the_days_that_the_range_touches(published, role, chosen, span, total):
    assert shown(published, role, chosen, span)["Total cost"] == total


def test_tokens_without_a_price_are_not_free(estate, database):
    edit_warehouse(
        estate,
        """update token_cost set cost = null, unpriced_tokens = input_tokens where team <> 'research';
        delete from findings;
        insert into findings (day, code, subject, severity) values
            ('2026-03-31', 'gap', 'c1', 'error'), ('2026-04-01', 'gap', 'c1', 'error'),
            ('2026-04-02', 'gap', 'c1', 'error'), ('2026-04-02', 'note', 'c1', 'info')""",
    )
    publish(estate)
    panels = shown(database, "finance")
    assert panels["Tokens by model"] == [("llm", 4, 8000, 6000, 12, 6000), ("api", 1, 1000, 1000, None, None)]
    assert panels["Warnings and errors (admins)"] == [("error", "gap", "c1", 2)]
