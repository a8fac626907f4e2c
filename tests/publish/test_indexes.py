"""The indexes of months, which lie outside the folders that are frozen."""

import pytest

from finops.common.errors import ConfigError
from finops.common.safe_text import folder_name
from finops.config.workspace import Workspace
from finops.publish.indexes import refuse_foreign_folder, write_indexes
from tests.support.pages import links_of, soup

HOSTILE, LONG = "<b>a/b #1?</b>", "x" * 200


@pytest.fixture
def indexed(estate):
    """Writes empty files into the exports, and then the indexes."""
    estate.write()
    exports, settings = estate.root / "focus_exports", Workspace.open(estate.root).settings

    def index(*names):
        for name in names:
            estate.put(f"focus_exports/{name}", "")
        refuse_foreign_folder(exports)
        write_indexes(exports, settings)
        return exports

    return index


def test_a_team_has_the_months_in_which_it_had_a_statement(indexed):
    # Release 0.2.0 did not encode the name of a device.
    files = ["2026-04/teams/%63on/showback.html", "2026-02/teams/con/showback.html", "2026-02/teams/con/focus.csv"]
    exports = indexed(*files, "2026-02/manifest.json", "2026-03/teams/other/showback.html")
    path = exports / "all-months/teams/%63on/index.html"
    assert list(links_of(path)) == [exports / name for name in files]
    assert [cell.text for cell in soup(path).select(".month")] == ["April 2026 provisional", "February 2026 final"]
    assert "other" not in soup(path).body.text


@pytest.mark.parametrize(
    ("name", "title"), [(HOSTILE, HOSTILE), (LONG, "x" * 83 + "…"), ("__idle__", "Idle, not spread")]
)
def test_names_stay_text(indexed, name, title):
    exports = indexed(page := f"2026-03/teams/{folder_name(name)}/showback.html")
    path = exports / "all-months/teams" / folder_name(name) / "index.html"
    assert (soup(path).h1.text, list(links_of(path))) == (title, [exports / page])


def test_they_are_written_only_when_they_change(indexed):
    exports = indexed("2026-03/index.html")
    pages = [exports / "index.html", exports / "all-months/index.html"]
    written = [page.stat().st_ino for page in pages]
    indexed()
    assert [page.stat().st_ino for page in pages] == written
    indexed("2026-04/index.html")
    assert [[path.parent.name for path in links_of(page)] for page in pages] == [["2026-04", "2026-03"]] * 2


def test_a_folder_that_is_not_ours_is_not_replaced(indexed):
    with pytest.raises(ConfigError, match="all-months was not written by finops"):
        indexed("2026-03/index.html", "index.html", "all-months/index.html")


def test_someones_own_front_page_stays(indexed):
    assert (indexed("2026-03/index.html", "index.html") / "index.html").read_text() == ""
