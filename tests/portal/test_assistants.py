"""The tools as the official MCP client meets them, on standard input and at the portal."""

import json
import signal
import subprocess
import sys
from urllib.parse import parse_qsl

import pytest
from jsonschema import Draft202012Validator
from mcp import MCPError
from mcp.client.oauth import ClientCredentialsAuth

from finops.portal import tools
from finops.views.declared import VIEWS
from tests.portal.test_access import without_other_teams
from tests.portal.test_sign_in import API_KEY, KEY, LEAD, sign_in
from tests.support.assistants import assistant, local_assistant
from tests.support.portal import HOSTILE, SECRETS, serving_portal, viewer
from tests.support.provider import mock_provider
from tests.support.sign_in import CLIENT_SECRET, ingress, signing_in_at

pytestmark = pytest.mark.xdist_group("portal")
MARCH, APRIL = {"period": "2026-03"}, {"period": "2026-04"}
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
ACCEPT = {"Accept": "application/json, text/event-stream"}


def member(url, group, **options):
    return assistant(f"{url}/mcp", {"X-Forwarded-User": "someone", "X-Forwarded-Groups": group}, **options)


def costs(asked, **arguments):
    return {row["team"]: round(row["total_cost"], 6) for row in asked("cost", **arguments)["rows"]}


def refusal(connecting):
    with pytest.RaisesGroup(MCPError, flatten_subgroups=True, allow_unwrapped=True) as caught, connecting:
        pass
    return repr(caught.value)


@pytest.mark.parametrize(("group", "mode"), [("finance", "auto"), ("ai-heads", "legacy")])
def test_each_view_is_a_tool_with_the_figures_of_the_api(portal, group, mode):
    api = viewer(portal, group)
    views = ["cost", *(name for name, view in VIEWS.items() if group == "finance" or not view.is_for_admins)]
    narrow = {"by": ["product", "week"], "product": ["chat"], "from": "2026-03-31", "sort": "-week"}
    with member(portal, group, mode=mode) as asked:
        listed = asked.tools()
        assert list(listed) == ["describe_data", "describe_columns", *views]
        assert all(tool.annotations.read_only_hint for tool in listed.values())
        for name, arguments in [*((name, {"period": "ytd"}) for name in views), ("cost", APRIL), ("cost", narrow)]:
            Draft202012Validator(listed[name].input_schema).validate(arguments)
            answer, expected = asked(name, **arguments), api.get(f"/api/{name}", params=arguments).json()
            assert (expected.pop("page"), expected.pop("next"), answer.pop("next_row")) == (1, None, None)
            assert ("only your own" in answer.pop("covers"), answer) == (group != "finance", expected)
            # A title would be no sentence.
            columns = asked("describe_columns", tool=name)["columns"]
            assert [one for one, said in columns.items() if not said["meaning"].endswith(".")] == []
            assert all(row.keys() - {"team", "product", "week"} <= columns.keys() for row in answer["rows"])
        assert costs(asked, **APRIL, team="Ant", by="team", sort=None) == {"ant": 137}


def everything(url):
    """What the lead of ant is told, also when asking for other teams and the admins' tables."""
    keys = ["team", "department", "cluster", "namespace", "workload", "class", "model", "kind", "product"]
    with member(url, "ant-leads") as asked:
        told = [asked.instructions, [one.model_dump() for one in asked.tools().values()], asked("describe_data")]
        told += [asked(name, period=period) for name in VIEWS for period in ("2026-03", "2026-04")]
        told += [asked("cost", by=[key], period="ytd") for key in keys]
        told += [asked("cost", by=["workload"], search="zebra"), asked("describe_columns", tool="findings")]
        for key, name in zip(keys, ["zebra", "zebra", "c2", "serving", "zebra-job", "zebra-rig"], strict=False):
            told += [asked("cost", **{key: [typed]}) for typed in (name, name[:-1], "nothing")]
            assert told[-3] == told[-1]
        return [*told, asked("tokens", model=["zebra-ap"]), asked("cost", product=["zebra-produc"])]


def test_a_team_is_told_the_same_if_no_other_team_exists(portal, own):
    told = everything(portal)
    assert [name for name in (*SECRETS, "bee", '"tech"') if name in json.dumps(told).replace("been", "")] == []
    assert told.count({"error": "This is about all teams, so only admins may see it."}) == 2 * sum(
        view.is_for_admins for view in VIEWS.values()
    )
    without_other_teams(own.root / "data/finops.duckdb", own.root / "alone.duckdb", ("ant", "ant"))
    (own.root / "alone.duckdb").replace(own.root / "data/finops.duckdb")
    with serving_portal(own.root) as url:
        assert everything(url) == told


def test_names_are_found_as_data_and_are_in_no_description(portal):
    with member(portal, "finance") as asked:
        found = asked("describe_data")
        assert (found["currency"], found["days"]) == ("EUR", "2026-03-30 to 2026-04-02")
        assert found["months"] == {"2026-03": "closed", "2026-04": "open"}
        assert (found["departments"], found["dimensions"]) == (["ai", "tech"], ["product"])
        assert {"ant", "zebra", HOSTILE} <= {*found["teams"]}
        assert costs(asked, **MARCH, workload=[HOSTILE]) == {HOSTILE: 2}
        described = asked.instructions + repr(asked.tools())
        assert [name for name in ("script>", "zebra", "product", "llm") if name in described] == []


@pytest.mark.parametrize(
    ("name", "arguments", "said"),
    [
        ("cost", {"sql": "from team_cost"}, "A parameter is not known here. Choose from: period,"),
        ("teams", {"by": "model"}, "A parameter is not known here."),
        ("cost", {"page": 2}, "Give `first_row`."),
        ("cost", {"page_size": 1001}, "from 1 to 1,000"),
        ("cost", {"first_row": 0}, "`first_row` must be a whole number from 1."),
        ("cost", {"team": [0]}, "each as text"),
        ("cost", {"period": 202603}, "`period` takes one short text."),
        ("cost", {"from": "30/03/2026"}, "as 2026-03-31"),
        ("cost", {"period": "2025-01"}, "There are figures for 2026-03-30 to 2026-04-02."),
        ("cost", {"sort": "1; from ledger"}, "`sort` takes one of team, total_cost"),
        ("cost", {"workload": ["trian"]}, "Did you mean train?"),
        ("ledger", {}, "There is no such table. Choose from: cost,"),
        ("describe_columns", {"tool": ["cost"]}, "as one of: cost,"),
        ("describe_data", MARCH, "takes no parameters"),
    ],
)
def test_a_question_that_cannot_be_answered_gets_its_cure(portal, name, arguments, said):
    with member(portal, "ant-leads") as asked:
        assert said in asked(name, **arguments)["error"]


def test_an_unexpected_fault_is_told_only_to_the_log(portal, monkeypatch):
    monkeypatch.setattr(tools, "document_of", lambda *_: int("zebra"))
    with member(portal, "ant-leads", mode="legacy") as asked:
        assert asked("cost") == {"error": "This could not be shown. The server's log says why."}


def test_a_long_answer_is_cut_says_so_and_keeps_its_totals(estate):
    """120 teams with long names hold a card for an hour each, at 1."""
    names = [f"{at:03}{'x' * (40_000 if at == 7 else 400)}" for at in range(120)]
    estate.nodes.append("c1,n2,box,lab,2026-01-01,,,")
    for at, name in enumerate(names):
        estate.pod(name, gpus=1, node=f"n{1 + at // 72}", hours=[at % 24], team=name[:200], namespace="many")
    estate.run()
    question = {"by": ["workload", "team"], "namespace": ["many"], "sort": "workload"}
    with serving_portal(estate.root) as url, assistant(f"{url}/mcp") as asked:
        first = asked("cost", by=["team"], namespace=["many"])
        assert (len(first["rows"]), first["next_row"]) == (50, 51)
        assert first["notes"][-1] == (
            "Of 120 rows, this has only rows 1 to 50. The totals are those of all rows. "
            "For more, ask again with first_row 51."
        )
        rows, following = [], 1
        while following:
            answer = asked("cost", **question, page_size=1000, first_row=following)
            assert (len(json.dumps(answer)) < 35_000, answer["totals"]["total_cost"]) == (True, 120)
            rows, following = rows + answer["rows"], answer["next_row"]
        assert [(row["workload"][:403], row["total_cost"]) for row in rows] == [(name[:403], 1) for name in names]
        assert rows[7]["workload"].endswith("(40,003 characters in all)")
        assert asked("cost", **question, first_row=121)["notes"][-1].startswith("Of 120 rows, this has none.")
        found = asked("describe_data")
        assert found["notes"][0] == f"Of 121 teams, this has only the first {len(found['teams'])}."
        # Without `portal`, it answers only to this machine's names, and to no page of another site.
        local = viewer(url, user=None)
        sent = [{"Origin": url}, {"Origin": "https://other.example"}, {"Origin": "null"}, {"Host": "other.example"}]
        assert [local.post("/mcp", json=LIST, headers=ACCEPT | one).status_code for one in sent] == [200, 403, 403, 400]


def test_keys_and_proxies_work_through_an_ingress_with_a_prefix_and_two_replicas(own, monkeypatch):
    monkeypatch.setenv("RESEARCH_KEY", KEY)
    own.settings["portal"]["api_keys"] = [API_KEY]
    own.write()
    with serving_portal(own.root) as one, serving_portal(own.root) as two, ingress([one, two], prefix="/x") as front:
        url = f"{front.url}/x"
        with (
            assistant(f"{url}/mcp/", {"Authorization": f"Bearer {KEY}"}, mode="legacy") as script,
            member(url, "bee-leads") as person,
        ):
            assert [costs(asked, **MARCH) for asked in (script, person, script)] == [
                {"ant": 132},
                {"bee": 48},
                {"ant": 132},
            ]
            own.settings["teams"]["directory"]["ant"]["viewers"] = []
            own.write()
            with pytest.raises(MCPError, match="No team lists you"):
                script("cost")
        assert "Nobody is signed in" in refusal(assistant(f"{url}/mcp", {"Authorization": f"Bearer {KEY[1:]}"}))
        # Another way of signing in needs a restart.
        own.settings["portal"]["proxy"] = {"trusted": ["127.0.0.2"]}
        own.write()
        assert viewer(one, "finance").post("/mcp", json=LIST, headers=ACCEPT).status_code == 503
    with serving_portal(own.root) as url:
        assert "not in portal.proxy.trusted" in refusal(member(url, "finance"))


def test_a_session_or_a_token_of_the_provider_signs_an_assistant_in(own, monkeypatch):
    def token_for_script(request):
        assert dict(parse_qsl(request.body.decode()))["resource"] == f"{url}/mcp"
        return 200, {"token_type": "Bearer", "access_token": provider.signed(LEAD)}

    monkeypatch.setenv("OIDC_SECRET", CLIENT_SECRET)
    with (
        mock_provider(id_token={"groups": ["bee-leads"]}, routes={"/script-token": token_for_script}) as provider,
        serving_portal(signing_in_at(own, provider.url).root) as url,
    ):
        browser = viewer(url, user=None)
        nobody = browser.post("/mcp", json=LIST, headers=ACCEPT)
        assert (nobody.status_code, nobody.headers["www-authenticate"]) == (401, "Bearer")
        assert browser.get("/.well-known/oauth-protected-resource/mcp").json() == {
            "resource": f"{url}/mcp",
            "authorization_servers": [provider.url],
            "scopes_supported": ["openid", "profile", "email", "groups"],
        }
        sign_in(browser)
        with assistant(f"{url}/mcp", {"Cookie": f"finops_session={browser.cookies['finops_session']}"}) as asked:
            assert costs(asked, **MARCH) == {"bee": 48}
        provider.metadata |= {"token_endpoint": f"{provider.url}/script-token", "response_types_supported": ["code"]}
        auth = ClientCredentialsAuth(f"{url}/mcp", issuer=provider.url, client_id="ci", client_secret="s", scopes=[])
        with assistant(f"{url}/mcp", auth=auth) as asked:
            assert costs(asked, **MARCH) == {"ant": 132}
        for_another = {"Authorization": f"Bearer {provider.signed(LEAD | {'aud': 'wiki'})}"}
        assert "was not accepted" in refusal(assistant(f"{url}/mcp", for_another))


def test_on_standard_input_it_follows_the_runs_and_holds_none_up(own):
    warehouse = own.root / "data/finops.duckdb"
    aside = warehouse.rename(own.root / "aside.duckdb")
    with local_assistant(own.root) as asked:
        assert "findings" in asked.tools()
        assert asked("cost")["error"].startswith("There are no figures to show yet.")
        aside.rename(warehouse)
        assert costs(asked, **APRIL, team=["ant", "zebra"]) == {"ant": 137, "zebra": 215.54}
        own.pod("more", gpus=1, node="n2", team="ant", day="2026-04-02")
        del own.settings["portal"]
        own.run("2026-04-02")
        assert costs(asked, **APRIL, team=["ant"]) == {"ant": 161}


@pytest.mark.parametrize("ending", ["end of input", signal.SIGINT, signal.SIGTERM])
def test_it_prints_only_protocol_writes_nothing_and_ends_when_told(published, tmp_path, monkeypatch, ending):
    def answer(**message):
        print(json.dumps({"jsonrpc": "2.0"} | message), file=server.stdin, flush=True)
        return json.loads(server.stdout.readline())["result"] if "id" in message else None

    monkeypatch.setenv("TMPDIR", str(tmp_path))
    before = {path: path.stat().st_mtime_ns for path in published.root.rglob("*")}
    command = [sys.executable, "-m", "finops", "mcp", "--viewer", "ant-leads", "--workspace", published.root]
    with subprocess.Popen(
        command, **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE), text=True
    ) as server:
        client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
        assert answer(id=1, method="initialize", params=client)["serverInfo"]["name"] == "finops"
        answer(method="notifications/initialized")
        found = answer(id=2, method="tools/call", params={"name": "cost", "arguments": MARCH})["structuredContent"]
        assert [(row["team"], row["total_cost"]) for row in found["rows"]] == [("ant", 132)]
        server.stdin.close() if ending == "end of input" else server.send_signal(ending)
        assert (server.wait(30), server.stdout.read(), server.stderr.read()) == (0, "", "")
    assert list(tmp_path.iterdir()) == []
    assert {path: path.stat().st_mtime_ns for path in published.root.rglob("*")} == before


def test_a_viewer_whom_no_team_lists_is_refused_at_the_start(published):
    outcome = published.cli("mcp", "--viewer", "nobody")
    assert (outcome.code, outcome.out, "No team lists you" in outcome.err) == (2, "", True)


def test_without_the_extra_it_says_how_to_install_it_and_the_portal_works(published, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    monkeypatch.delitem(sys.modules, "finops.portal.protocol", raising=False)
    outcome = published.cli("mcp")
    assert (outcome.code, outcome.out, "Install finops with the extra `mcp`" in outcome.err) == (2, "", True)
    with serving_portal(published.root) as url:
        lead = viewer(url, "ant-leads")
        assert lead.get("/api/cost", params=MARCH).json()["totals"]["total_cost"] == 132
        answer = lead.post("/mcp", json=LIST, headers=ACCEPT)
        assert (answer.status_code, "the extra `mcp`" in answer.json()["error"]["message"]) == (501, True)
