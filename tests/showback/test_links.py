"""Where a team's and a department's statement lead."""

import shutil

from tests.showback.test_chargeback_pages import reorganised
from tests.support.pages import links_of, rows, soup


def test_a_team_reaches_its_own_part_of_a_shared_namespace_within_its_folder(estate, tmp_path_factory):
    """A GPU costs 24 a day, and a core 2.40. `a` also bears the idle cost, which is in no namespace."""
    estate.pod("train", namespace="shared", gpus=1, cores=1, cores_used=0.5, team="a")
    for run in (1, 2):
        estate.pod(f"tune-{run}", namespace="own", cores=1, cores_used=1, team="a")
    estate.pod("secret-project", namespace="shared", gpus=2, team="rival")
    estate.settings["policy"] = {"idle": {"owner": "a"}}
    folder = tmp_path_factory.mktemp("copied") / "2026-03/teams/a"
    shutil.copytree(estate.run().root / "focus_exports/2026-03/teams/a", folder)
    page = soup(folder / "showback.html")
    assert rows(page, "parts") == {"c1/shared": ["26.40"], "c1/own": ["4.80"], "none": ["64.80"]}
    shown = {}
    for link in page.select("#parts a"):
        name, _, anchor = link["href"].partition("#")
        part = soup(folder / name).find(id=anchor)
        shown[part.h2.text] = [[cell.text for cell in row.select("td")] for row in part.select("tbody tr")]
    assert shown == {
        "c1/shared": [["shared/train", "24.0", "1.20", "26.40"]],
        "c1/own": [["own/tune-*", "", "", "4.80"]],
    }
    assert not any(text in (folder / "namespaces.html").read_text() for text in ("secret-project", "rival", "48.00"))


def test_a_department_leads_to_its_teams_and_to_no_other(built_once):
    teams = built_once(reorganised).root / "focus_exports/2026-04/teams"
    links = links_of(teams / "tech/department.html")
    assert {
        path: text for path, text in links.items() if path.parts[-4] == "2026-04" and path.parent.name != "tech"
    } == {
        teams / "ai/department.html": "ai",
        teams / "ai/showback.html": "ai",
        teams / "search/showback.html": "search",
        teams / "a/showback.html": "a",
    }
