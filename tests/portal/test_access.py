"""A viewer gets nothing of another team."""

import shutil

import duckdb
import pytest

from finops import schema
from finops.views.access import Visibility
from finops.views.declared import VIEWS
from finops.views.keys import KEYS
from finops.views.refusal import RefusalError
from tests.support.estate import DAY, NEXT_DAY
from tests.support.portal import HOSTILE, SECRETS, costs, crawl, serving_portal, viewer
from tests.support.renames import renamed

pytestmark = pytest.mark.xdist_group("portal")
STARTS = ["/", *(f"/?period=2026-03&by={name}" for name in (*(key.name for key in KEYS), "product"))]


@pytest.mark.parametrize(
    ("user", "groups", "expected"),
    [
        ("someone", ["ant-leads", "others"], {"ant": 137}),
        ("someone", ["ai-heads"], {"ant": 137, "bee": 48}),
        ("cto@example.com", [], {"ant": 137, "bee": 48}),
        ("someone", ["ant-leads", "zebra-leads"], {"ant": 137, "zebra": 215.54}),
        ("someone", ["odd"], {HOSTILE: 0}),
    ],
)
def test_viewers_see_their_teams_on_the_days_on_which_they_were_theirs(portal, user, groups, expected):
    assert costs(viewer(portal, *groups, user=user), "period=2026-04") == expected


def test_a_month_in_which_a_team_left_is_not_its_old_departments_to_see(portal):
    head = viewer(portal, "ai-heads")
    budgets = [(row["team"], row["month"]) for row in head.get("/api/budgets?period=ytd").json()["rows"]]
    assert sorted(budgets) == [
        *((team, month) for team in ("ai", "ant") for month in ("2026-03-01", "2026-04-01")),
        ("bee", "2026-03-01"),
    ]
    assert costs(head, "by=department&period=2026-03") == {"ai": 180}
    assert costs(viewer(portal, "ant-leads"), "by=department&period=2026-03") == {"__none__": 132}
    assert costs(viewer(portal, "odd"), "period=2026-03") == {HOSTILE: 2}


def without_other_teams(source, target, kept):
    shutil.copyfile(source, target)
    with duckdb.connect(target) as connection:
        for name, table in schema.tables().items():
            columns = {column.name for column in table.columns}
            if owned := [f"{one} not in {kept}" for one in ("team", "ancestor") if one in columns]:
                connection.execute(f"delete from {name} where {' or '.join(owned)}")
            elif name not in ("periods", "coverage", "node_price"):
                connection.execute(f"delete from {name}")
        connection.execute("delete from node_price where node_class = 'zebra-rig'")


def test_a_team_leads_pages_are_the_same_if_no_other_team_exists(portal, own):
    pages = crawl(viewer(portal, "ant-leads"), STARTS)
    assert {address.partition("?")[0] for address in pages} >= {"/explain", "/price", "/download/idle.xlsx"}
    assert [(address, name) for address, text in pages.items() for name in SECRETS if name in text] == []
    without_other_teams(own.root / "data/finops.duckdb", own.root / "alone.duckdb", ("ant", "ant"))
    (own.root / "alone.duckdb").replace(own.root / "data/finops.duckdb")
    with serving_portal(own.root) as url:
        assert crawl(viewer(url, "ant-leads"), STARTS) == pages


def test_a_crawl_finds_no_dead_link_and_the_secrets_only_as_an_admin(portal, admin):
    def found(client):
        text = "".join(crawl(client, ["/", "/?period=2026-03&by=department"]).values())
        return {name for name in (*SECRETS, ">tech<") if name in text}

    assert found(viewer(portal, "ai-heads")) == set()
    assert found(admin) >= {"zebra", "platform", "155.54", "31,337", ">tech<"}


@pytest.mark.parametrize("path", ["/", "/api/cost", "/download/cost.csv", "/explain", "/api/lines", "/price"])
def test_another_teams_name_gets_the_answer_of_one_that_does_not_exist(portal, path):
    lead = viewer(portal, "ant-leads")
    secret = {"team": "zebra", "department": "zebra", "namespace": "hive", "workload": "zebra-job"}
    secret |= {"class": "zebra-rig", "model": "zebra-api", "product": "zebra-product", "search": "zebra"}
    for key, name in secret.items():
        real, made_up = (lead.get(path, params={key: one, "period": "2026-03-31"}) for one in (name, "nobody"))
        assert (real.status_code, real.text) == (made_up.status_code, made_up.text)
        assert "zebra" not in real.text


def test_a_departments_link_shows_a_lead_its_own_part(portal):
    for groups in (["ant-leads"], ["ant-leads", "zebra-leads"]):
        assert costs(viewer(portal, *groups), "period=2026-03&department=tech") == {"ant": 132}
    for path in ("/", "/idle", "/budgets", "/explain"):
        shown = viewer(portal, "ant-leads").get(f"{path}?period=2026-03&department=tech")
        assert (shown.status_code, "<h1>Your part of tech</h1>" in shown.text) == (200, True)
        assert [name for name in (*SECRETS, ">bee<", "180.00", ">ai<") if name in shown.text] == []
    # To a lead outside it, the department does not exist.
    for path in ("/", "/api/cost"):
        real, made_up = (viewer(portal, "zebra-leads").get(f"{path}?department={one}") for one in ("tech", "nobody"))
        assert (real.status_code, real.text) == (made_up.status_code, made_up.text)


def test_a_shared_namespace_shows_only_ones_own_part(portal):
    lead = viewer(portal, "ant-leads")
    assert costs(lead, "by=workload&namespace=shared&period=2026-03") == {"train": 96}
    for table in ("lines", "use", "rates"):
        assert lead.get(f"/api/{table}?namespace=shared&period=2026-03").json()["totals"]["cost"] == 96


def test_what_is_about_all_teams_is_for_admins(portal):
    lead = viewer(portal, "ant-leads")
    for_admins = ["bills", "recovery", "findings", "serving", "load", "gpu_time", "queues"]
    statuses = {name: lead.get(f"/download/{name}.csv").status_code for name in VIEWS}
    assert {name: status for name, status in statuses.items() if status != 200} == dict.fromkeys(for_admins, 403)
    with pytest.raises(RefusalError):
        Visibility({}, {}).rows_of("bill_totals", "from warehouse.bill_totals")


@pytest.mark.parametrize("path", ["/", "/api/cost", "/openapi.json", "/download/cost.xlsx", "/price", "/no/such/page"])
def test_without_an_identity_or_a_team_nothing_is_shown(portal, path):
    assert viewer(portal, user=None).get(path).status_code == 401
    assert viewer(portal, user=None).get(path, headers={"X-Forwarded-Groups": "finance"}).status_code == 401
    assert viewer(portal, "strangers").get(path).status_code == 403
    # That team lists a group, and a user can choose any name.
    for user in ("zebra-leads", "group:zebra-leads"):
        assert viewer(portal, user=user).get(path).status_code == 403


@pytest.mark.parametrize(
    ("groups", "said"),
    [
        ([], "No groups arrived."),
        (["ops", "dev"], "with you: dev, ops."),
        ([f"g{number:02}" for number in range(25)], "g18, g19 and 5 more."),
    ],
)
def test_a_user_whom_no_team_lists_is_told_what_arrived(portal, groups, said):
    text = viewer(portal, *groups, user="joe").get("/").text
    assert "No team lists you. You are signed in as joe." in text
    assert said in text


def test_headers_count_only_from_a_trusted_address_and_only_once(own):
    own.settings["portal"]["proxy"] = {"trusted": "127.0.0.2", "user_header": "Remote-User"}
    own.write()
    claim = [("Remote-User", "finance"), ("X-Forwarded-For", "127.0.0.2")]
    with serving_portal(own.root) as url:
        proxy = viewer(url, source="127.0.0.2")
        assert viewer(url, source="127.0.0.3").get("/api/cost", headers=claim).status_code == 401
        assert proxy.get("/api/cost", headers=claim).status_code == 200
        assert proxy.get("/api/cost", headers=[*claim, ("Remote-User", "someone")]).status_code == 401


def test_viewers_keep_their_team_through_a_rename_and_gain_none_by_a_merger(built_once, tmp_path):
    estate = built_once(renamed).copy_to(tmp_path / "renamed")
    directory, team = estate.settings["teams"]["directory"], {"a": 24, "lab": 24}
    with serving_portal(estate.root) as url:

        def seen(*groups):
            estate.write()
            return [costs(viewer(url, group), "period=2026-03") for group in groups]

        assert seen("a-leads", "heads", "small-leads", "big-leads") == [team, team, {"small": 24}, {"big": 48 + 72}]
        for group in ("a-leads", "heads"):
            assert "lab" in [row["team"] for row in viewer(url, group).get("/api/budgets").json()["rows"]]
        directory["lab"] = {"viewers": "lab-leads"}
        assert seen("a-leads", "lab-leads") == [{"a": 24}, team]
        del directory["a"]
        assert seen("lab-leads") == [team]


def test_a_reservation_that_is_written_for_the_new_name_makes_no_merger_of_a_rename(estate):
    estate.settings["portal"] = {"proxy": {}}
    estate.settings["reservations"] = [{"team": "lab", "class": "box", "gpus": 2, "from": DAY}]
    aliases = {"a": {"team": "lab", "from": NEXT_DAY}}
    estate.settings["teams"] = {"aliases": aliases, "directory": {"lab": {"viewers": "leads"}}}
    for day in (DAY, NEXT_DAY):
        estate.pod("train", gpus=1, team="a", day=day)
    with serving_portal(estate.run(DAY, NEXT_DAY).root) as url:
        # Each day costs 24 for the card that is held, and 24 for the one that is not.
        assert costs(viewer(url, "leads"), "period=2026-03") == {"a": 24, "lab": 24 + 48}
