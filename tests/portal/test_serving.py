"""`finops serve` as an operator meets it."""

import os
import signal
import socket
import subprocess
import sys

import duckdb
import pytest

from tests.support.portal import costs, serving_portal, viewer

pytestmark = pytest.mark.xdist_group("portal")


def test_without_portal_it_shows_everything_to_this_machine_only(own):
    del own.settings["portal"]
    own.write()
    refused = own.cli("serve", "--host", "0.0.0.0")
    assert (refused.code, "must be loopback" in refused.err) == (2, True)
    before = {path: path.stat().st_mtime_ns for path in own.root.rglob("*")}
    command = [sys.executable, "-m", "finops", "serve", "--port", "0", "--workspace", own.root]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as server:
        try:
            client = viewer(server.stdout.readline().split()[-1], user=None)
            assert costs(client, "period=2026-03")["zebra"] == 215.54
            assert client.get("/price?class=box&period=2026-04-01").status_code == 200
            hosts = {"localhost:1": 200, "[::1]:80": 200, "costs.example": 400, "127.0.0.1.costs.example": 400}
            assert {host: client.get("/api/cost", headers={"Host": host}).status_code for host in hosts} == hosts
            assert client.post("/api/cost").status_code == 405
            assert "default-src 'none'" in client.get("/").headers["content-security-policy"]
        finally:
            os.kill(server.pid, signal.SIGINT)
        assert (server.wait(), server.stderr.read()) == (0, "")
    assert {path: path.stat().st_mtime_ns for path in own.root.rglob("*")} == before


def test_it_follows_the_warehouse_and_the_settings(own):
    warehouse = own.root / "data/finops.duckdb"
    aside = warehouse.rename(own.root / "aside.duckdb")
    with serving_portal(own.root) as url:
        lead = viewer(url, "ant-leads")
        assert lead.get("/").status_code == 503
        aside.rename(warehouse)
        assert costs(lead, "period=2026-04") == {"ant": 137}
        own.pod("more", gpus=1, node="n2", team="ant", day="2026-04-02")
        own.run("2026-04-02")
        assert costs(lead, "period=2026-04") == {"ant": 161}

        own.settings["teams"]["directory"]["ant"]["viewers"] = []
        own.write()
        assert lead.get("/api/cost").status_code == 403
        admin = viewer(url, "finance")
        own.settings["teams"]["directory"]["zebra"]["viewer"] = "mistyped"
        own.write()
        assert (admin.get("/").status_code, "zebra" in admin.get("/").text) == (503, False)
        del own.settings["teams"]["directory"]["zebra"]["viewer"], own.settings["portal"]
        own.write()
        assert admin.get("/api/cost").status_code == 503


def test_a_warehouse_without_the_tables_of_this_release_is_not_shown_as_zero(own):
    with duckdb.connect(own.root / "data/finops.duckdb") as connection:
        connection.execute("drop table tagged_cost")
    with serving_portal(own.root) as url:
        assert viewer(url, "finance").get("/api/cost").status_code == 503


def test_a_close_keeps_no_viewer(published):
    [kept] = (published.root / "data/closed/2026-03").rglob("finops.yaml")
    assert [word for word in ("cto@", "finance", "ai-heads") if word in kept.read_text()] == []


OIDC = {"issuer": "https://login.example", "client_id": "finops", "client_secret_env": "NOT_SET"}


@pytest.mark.parametrize(
    ("portal", "said"),
    [
        ({"admins": ["finance"]}, "needs `oidc:"),
        ({"proxy": {}, "oidc": OIDC}, "Keep the one that signs people in"),
        ({"proxy": {"trusted": ["0.0.0.0/0"]}}, "would let anyone claim"),
        ({"proxy": {"trusted": ["proxy.example"]}}, "Write it as 10.0.0.5"),
        ({"oidc": OIDC, "url": "https://example.com/costs"}, "must have no path"),
        ({"oidc": OIDC}, "NOT_SET is not set"),
    ],
)
def test_settings_that_cannot_work_get_one_message(estate, portal, said):
    estate.settings["portal"] = portal
    estate.write()
    outcome = estate.cli("serve", "--port", "0")
    assert (outcome.code, said in outcome.err, outcome.err.count("\n")) == (2, True, 1)


def test_a_port_in_use_is_named(estate):
    estate.write()
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = estate.cli("serve", "--port", taken.getsockname()[1])
    assert (outcome.code, "Choose another --host or --port" in outcome.err) == (1, True)
