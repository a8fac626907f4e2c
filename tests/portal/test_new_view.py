"""One SQL file and one declaration, as CONTRIBUTING.md has them, reach every way out."""

import json
import re
from pathlib import Path

import openpyxl
import pytest

from finops.engine.catalog import RELATIONS, Relation
from finops.views.declared import VIEWS, capacity
from finops.views.view import STATEMENT
from tests.conftest import ROOT
from tests.portal.test_figures import grid, page
from tests.support.assistants import assistant
from tests.support.pages import soup
from tests.support.portal import serving_portal, viewer
from tests.support.postgres import published_to_postgres


@pytest.fixture
def declared(monkeypatch):
    how_to = (ROOT / "CONTRIBUTING.md").read_text().partition("## Add a view")[2]
    sql, python = (re.search(rf"```{language}\n(.*?)```", how_to, re.S)[1] for language in ("sql", "python"))
    names = vars(capacity) | {"STATEMENT": STATEMENT}
    exec(python, names)
    monkeypatch.setitem(RELATIONS, "team_node", Relation(Path("5_views/capacity/team_node.sql"), sql))
    monkeypatch.setitem(VIEWS, "nodes", names["Node"].view)


def test_a_new_view_reaches_every_way_out(estate, declared):
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    estate.settings |= {"portal": {"proxy": {}}, "teams": {"directory": {"a": {"viewers": "leads"}}}}
    estate.pod("train", gpus=2, team="a")
    estate.pod("secret", gpus=1, node="n2", team="b")
    estate.run()
    folder, own = estate.root / "focus_exports/2026-03/teams/a", [["n1", "a", "48.00"], ["Total", "", "48.00"]]
    on_statement = soup(folder / "showback.html").select("#nodes tr")[1:]
    assert [[cell.text for cell in row.select("td")] for row in on_statement] == own
    assert list(openpyxl.load_workbook(folder / "showback.xlsx")["Nodes"].values)[1:] == [("n1", "a", 48, "EUR")]
    assert re.search(r"Cost by node\n.*\n.*\nn1 +a +48.00\nTotal", estate.cli("explain", "--team", "a").out)
    assert [row["cost"] for row in json.loads(estate.cli("report", "nodes", "--format", "json").out)] == [48, 24]
    with serving_portal(estate.root) as url:
        lead = viewer(url, "leads")
        assert grid(page(lead, "/idle"), "nodes") == own
        assert lead.get("/api/nodes").json()["rows"] == [{"node": "n1", "team": "a", "cost": 48}]
        assert lead.get("/download/nodes.csv").text.split() == ["node,team,cost,currency", "n1,a,48,EUR"]
        assert "/api/nodes" in lead.get("/openapi.json").json()["paths"]
        with assistant(f"{url}/mcp", lead.headers) as asked:
            assert asked.tools()["nodes"].description.startswith("Cost by node. What pods and jobs held of each node.")
            assert asked("nodes")["rows"] == [{"node": "n1", "team": "a", "cost": 48}]
            assert asked("describe_columns", tool="nodes")["columns"]["cost"]["meaning"] == "hours × unit_price."
    estate.settings["postgres"] = {"url_env": "BI_DATABASE", "viewers": {"leads": ["a"]}}
    estate.write()
    with published_to_postgres(estate, {}) as database:
        assert database.sql("select node, cost from finops.view_nodes", "leads") == [("n1", 48)]
