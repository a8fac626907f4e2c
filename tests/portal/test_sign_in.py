"""Sessions, keys, tokens and the server's log. The providers are mocks, shaped on their own documents and source."""

import contextlib
import json
import logging
import os
import random
import re
import subprocess
import sys
import time
import uuid
from urllib.parse import parse_qsl, urlsplit

import pytest
import yaml
from bs4 import BeautifulSoup
from joserfc.jwk import RSAKey

from finops.portal.server import ServerLog
from tests.conftest import ROOT, program
from tests.support.portal import costs, serving_portal, viewer
from tests.support.provider import mock_provider
from tests.support.sign_in import CLIENT_SECRET, signing_in_at

pytestmark = pytest.mark.xdist_group("portal")
MARCH, ANT = "period=2026-03", {"ant": 132}
LEAD = {"groups": ["ant-leads"]}
KEY = "0123456789abcdef0123456789abcdef"
API_KEY = {"name": "finance", "key_env": "RESEARCH_KEY", "groups": ["ant-leads"]}
GUIDS = [str(uuid.UUID(int=random.Random(one).getrandbits(128))) for one in range(600)]
OVERAGE = {"_claim_names": {"groups": "src1"}, "_claim_sources": {"src1": {"endpoint": "http://127.0.0.1:1/retired"}}}


@pytest.fixture
def start(own, monkeypatch):
    """Starts a provider and a portal, and returns the provider and a browser."""
    monkeypatch.setenv("OIDC_SECRET", CLIENT_SECRET)
    with contextlib.ExitStack() as held:

        def started(oidc=None, metadata=None, **told):
            provider = held.enter_context(mock_provider(**told))
            provider.metadata |= metadata or {}
            signing_in_at(own, provider.url, **oidc or {})
            return provider, viewer(held.enter_context(serving_portal(own.root)), user=None)

        yield started


@pytest.fixture
def warned():
    said = []
    handler = logging.Handler()
    handler.emit = lambda record: said.append(record.getMessage())
    logging.getLogger("finops.portal").addHandler(handler)
    yield said
    logging.getLogger("finops.portal").removeHandler(handler)


def sign_in(browser):
    return browser.get(f"/?{MARCH}", follow_redirects=True)


def bearing(url, token):
    script = viewer(url, user=None)
    script.headers["Authorization"] = f"Bearer {token}"
    return script


def status_with(url, cookie):
    return viewer(url, user=None).get("/api/cost", headers={"Cookie": f"finops_session={cookie}"}).status_code


def list_for_ant(estate, *names):
    estate.settings["teams"]["directory"]["ant"]["viewers"] = list(names)
    estate.write()


def test_a_session_ends_after_its_hours_with_another_secret_and_on_signing_out(start, own, monkeypatch):
    _, browser = start(id_token=LEAD)
    sign_in(browser)
    url, cookie, now = browser.base_url, browser.cookies["finops_session"], time.time()
    altered = cookie[:40] + ("A" if cookie[40] != "A" else "B") + cookie[41:]
    assert [status_with(url, one) for one in (cookie, altered, cookie[:-30], "")] == [200, 401, 401, 401]
    for hours, expected in ((7.9, 200), (8.01, 401)):
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda hours=hours: now + hours * 3600)
            assert status_with(url, cookie) == expected
    assert browser.post("/auth/logout", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    assert status_with(url, cookie) == 200
    browser.post("/auth/logout")
    assert (status_with(url, cookie), "finops_session" in browser.cookies) == (401, False)
    monkeypatch.setenv("OIDC_SECRET", "a-new-secret")
    with serving_portal(own.root) as restarted:
        assert status_with(restarted, cookie) == 401


def test_several_tabs_sign_in_at_once_and_each_returns_to_its_page(start):
    _, browser = start(id_token=LEAD)
    pages = [f"/budgets?period=2026-0{month}" for month in (3, 4, 3)]
    # Each tab starts before any has an answer, so none sends another's cookie.
    tabs = [viewer(browser.base_url, user=None).get("/auth/login", params={"next": page}) for page in pages]
    for tab in tabs:
        browser.cookies.extract_cookies(tab)
    assert status_with(browser.base_url, next(iter(browser.cookies.values()))) == 401
    ends = [browser.get(tab.headers["location"], follow_redirects=True) for tab in tabs]
    assert [(one.status_code, one.url.raw_path.decode()) for one in ends] == [(200, page) for page in pages]
    assert list(browser.cookies) == ["finops_session"]


def test_a_person_in_hundreds_of_groups_fits_the_headers_of_a_proxy_and_follows_the_settings(start, own):
    own.settings["teams"]["directory"]["ant"]["viewers"] = [f"group:{one}" for one in sorted(GUIDS)[300:]]
    own.settings["teams"]["directory"]["zebra"]["viewers"] = ["00000000-not-hers", "zzzzzzzz-not-hers"]
    _, browser = start(id_token={"groups": GUIDS})
    answers = sign_in(browser).history
    assert max(sum(len(name + value) + 4 for name, value in one.headers.raw) for one in answers) < 4000
    assert costs(browser, MARCH) == ANT

    own.settings["teams"]["directory"]["bee"]["viewers"] = [sorted(GUIDS)[100]]
    own.write()
    assert sign_in(browser).status_code == 200
    assert costs(browser, MARCH) == ANT | {"bee": 48}

    own.settings["teams"]["directory"]["bee"]["viewers"] = []
    list_for_ant(own)
    refused = sign_in(browser)
    assert (refused.status_code, "In all, 600 groups arrived." in refused.text) == (403, True)


def test_the_names_that_arrived_stay_text(start):
    group = "<b>`a`</b>\u202e"
    _, browser = start(id_token={"groups": [group], "email": "<i>joe</i>@example.org", "email_verified": True})
    page, shown = BeautifulSoup(sign_in(browser).text, "html.parser"), r"with you: <b>`a`</b>\u202e."
    assert ("as <i>joe</i>@example.org." in page.main.text, shown in page.main.text) == (True, True)
    assert (page.main.select("b, i"), page.button.text) == ([], "Sign out")
    assert shown in browser.get("/api/cost").json()["error"]


def test_signing_out_hands_the_id_token_to_the_provider_and_that_token_opens_nothing(start, monkeypatch):
    provider, browser = start(id_token=LEAD)
    provider.metadata["end_session_endpoint"] = f"{provider.url}/logout?tenant=a"
    sign_in(browser)
    assert bearing(browser.base_url, provider.id_token).get("/api/cost").status_code == 401
    # Okta wants the token, also from somebody whose session has run out here.
    later = time.time() + 9 * 3600
    monkeypatch.setattr(time, "time", lambda: later)
    asked = dict(parse_qsl(urlsplit(browser.post("/auth/logout").headers["location"]).query))
    assert asked == {"tenant": "a", "client_id": "finops", "id_token_hint": provider.id_token}


@pytest.mark.parametrize(
    ("error", "prompts"), [(None, ["select_account"]), ("invalid_request", ["select_account", "login"])]
)
def test_without_a_way_to_sign_out_at_the_provider_the_next_sign_in_asks_for_the_account(start, error, prompts):
    provider, browser = start(id_token=LEAD, refuses=lambda asked: asked.get("prompt") == "select_account" and error)
    sign_in(browser)
    assert "Signed out" in browser.post("/auth/logout").text
    assert sign_in(browser).status_code == 200
    browser.cookies.delete("finops_session")
    sign_in(browser)
    assert provider.asked("prompt") == [None, *prompts, None]


def test_keycloak_has_its_roles_in_the_access_token_and_refuses_another_clients_scope(start, warned):
    keycloak = {
        "access_token": {"aud": "account", "azp": "finops", "realm_access": {"roles": ["offline_access", "ant-leads"]}},
        "refuses": lambda asked: "groups" in asked["scope"] and "invalid_scope",
    }
    provider, browser = start({"groups_claim": "realm_access.roles"}, **keycloak)
    assert (sign_in(browser).url.query.decode(), costs(browser, MARCH)) == (MARCH, ANT)
    assert provider.asked("scope") == ["openid profile email groups", "openid profile email"]

    _, browser = start({"scopes": ["groups"]}, **keycloak)
    assert sign_in(browser).status_code == 401
    assert "invalid_scope. Set `scopes`" in warned[-1]


@pytest.mark.parametrize(
    ("userinfo", "status"),
    [
        ({"email": "cto@example.com", "email_verified": True}, 200),
        ({"email": "cto@example.com", "email_verified": False}, 403),
        ({"email": "joe@example.com", "email_verified": True}, 403),
        ({"email": "cto@example.com", "email_verified": True, "sub": "another"}, 403),
    ],
)
def test_okta_verifies_an_address_only_in_userinfo(start, userinfo, status):
    _, browser = start(id_token={"email": "cto@example.com", "groups": ["Everyone"]}, userinfo=userinfo)
    assert sign_in(browser).status_code == status


def test_groups_in_the_id_token_count_where_userinfo_fails(start):
    _, browser = start(id_token=LEAD, routes={"/oidc/userinfo": lambda request: (401, {})})
    assert sign_in(browser).status_code == 200


def test_entra_id_has_more_than_200_groups_only_in_microsoft_graph(start, own, warned):
    def graph(request):
        asked = request.command, request.headers["Authorization"], list(json.loads(request.body))
        return (200, {"value": GUIDS}) if asked == ("POST", "Bearer opaque", ["securityEnabledOnly"]) else (400, {})

    list_for_ant(own, max(GUIDS))
    _, browser = start(id_token=OVERAGE, routes={"/v1.0/me/getMemberObjects": graph})
    sign_in(browser)
    assert costs(browser, MARCH) == ANT

    _, browser = start(id_token=OVERAGE, routes={"/v1.0/me/getMemberObjects": lambda request: (403, {})})
    refused = sign_in(browser)
    assert (refused.status_code, "as there are too many" in refused.text) == (403, True)
    assert "Add User.Read to `scopes`" in warned[-1]


def test_a_token_counts_if_it_is_for_our_audience_whoever_asked_for_it(start, warned):
    provider, browser = start({"audience": "api://costs"})

    def status(claims, **signing):
        return bearing(browser.base_url, provider.signed(LEAD | claims, **signing)).get("/api/cost").status_code

    from_dex = {"aud": ["finops", "research-ci"], "azp": "research-ci"}
    assert [status(from_dex), status(from_dex, typ="at+jwt"), status({"aud": "api://costs"})] == [200] * 3
    bad = [{"aud": "wiki", "azp": "finops"}, {"iss": "https://other.example"}, {"exp": int(time.time()) - 600}]
    bad += [{name: None} for name in ("aud", "iss", "exp", "sub")] + [{"aud": []}, {"sub": 5}]
    bad += [{"events": {"http://schemas.openid.net/event/backchannel-logout": {}}}]
    assert [status(one) for one in bad] == [401] * len(bad)
    assert warned[0].endswith("invalid_claim (aud).")
    assert status({}, key=RSAKey.generate_key(2048)) == 401


def test_an_id_token_of_another_sign_in_or_client_starts_no_session(start):
    for wrong in ({"nonce": "portal-another"}, {"aud": ["finops", "wiki"], "azp": "wiki"}):
        _, browser = start(id_token=LEAD | wrong)
        assert (sign_in(browser).status_code, "finops_session" in browser.cookies) == (401, False)


@pytest.mark.parametrize("way", ["oidc", "proxy", "alone"])
def test_a_key_sees_what_its_groups_see_whatever_its_name(own, monkeypatch, warned, way):
    monkeypatch.setenv("RESEARCH_KEY", KEY)
    monkeypatch.setenv("OIDC_SECRET", CLIENT_SECRET)
    with mock_provider(id_token=LEAD) as provider:
        oidc = {"issuer": provider.url, "client_id": "finops", "client_secret_env": "OIDC_SECRET"}
        people = {"oidc": {"oidc": oidc}, "proxy": {"proxy": {}}, "alone": {}}[way]
        own.settings["portal"] = people | {
            "admins": ["finance", "user:finance", "the key finance"],
            "api_keys": [API_KEY],
        }
        own.write()
        with serving_portal(own.root) as url:
            assert costs(bearing(url, KEY), MARCH) == ANT
            assert bearing(url, KEY).get("/download/cost.csv").status_code == 200
            for wrong in (KEY[:-1], KEY + "0", KEY.upper(), "finance"):
                answer = bearing(url, wrong).get("/api/cost")
                assert (answer.status_code, answer.headers["www-authenticate"]) == (401, "Bearer")
            assert viewer(url, user=None).get("/api/cost", headers={"Authorization": b"Bearer \xe9"}).status_code == 401
            assert (provider.seen, [one for one in warned if KEY[:-1] in one]) == ([], [])
            assert sign_in(viewer(url, "ant-leads")).status_code == (401 if way == "alone" else 200)


@pytest.mark.parametrize(
    ("value", "second", "said"),
    [
        (" ", {}, "portal.api_keys, finance: the environment variable RESEARCH_KEY is not set"),
        ("fifteen-letters", {}, "at least 16 characters"),
        ("sixteen letters and more", {}, "without a space"),
        (KEY, {}, "RESEARCH_KEY holds the key of an earlier entry"),
        (KEY, {"key_env": "NOT_SET"}, "NOT_SET is not set"),
        (KEY, {"name": "finance"}, "two keys named 'finance'"),
        (KEY, {"groups": []}, "groups"),
    ],
)
def test_a_key_that_cannot_work_stops_the_start(estate, monkeypatch, value, second, said):
    monkeypatch.setenv("RESEARCH_KEY", value)
    estate.settings["portal"] = {"api_keys": [API_KEY, API_KEY | {"name": "second"} | second]}
    estate.write()
    outcome = estate.cli("serve", "--port", "0")
    assert (outcome.code, said in outcome.err, outcome.err.count("\n")) == (2, True, 1)
    assert value == " " or value not in outcome.err


def test_the_manuals_script_signs_in_and_the_log_has_times(own):
    manual = (ROOT / "docs/how-to/operator/access.md").read_text().partition("### With a key")[2]
    settings, making, asking = re.findall(r"```\w+\n(.*?)```", manual, re.DOTALL)[:3]
    example = yaml.safe_load(settings)
    own.settings["portal"] = example["portal"]
    own.settings["teams"]["directory"]["ant"] |= example["teams"]["directory"]["research"]
    own.write()
    program("curl"), program("openssl")
    making, serve = making.strip().splitlines()
    key = subprocess.check_output(["bash", "-c", f"{making}\necho $RESEARCH_KEY"], text=True).strip()
    environment = os.environ | {"RESEARCH_KEY": key}
    command = [sys.executable, "-m", *serve.split(), "--port", "0", "--workspace", own.root]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=environment
    ) as server:
        try:
            asking = asking.replace("http://127.0.0.1:8080", url := server.stdout.readline().split()[-1])
            answer = json.loads(subprocess.check_output(["bash", "-c", asking], env=environment))
            assert [(row["team"], row["total_cost"]) for row in answer["rows"]] == [("ant", 132)]
            (own.root / "data/finops.duckdb").unlink()
            assert [bearing(url, key).get("/api/cost").status_code for _ in range(3)] == [503] * 3
        finally:
            server.terminate()
        [line] = server.stderr.read().splitlines()
    assert re.match(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d[+-]\d{4} WARNING .* does not exist yet", line)


def test_a_warning_that_recurs_is_logged_again_each_minute_with_a_count(capsys):
    log = ServerLog()
    for second, message in [(0, "a"), (1, "a"), (2, "b"), (59, "a"), (60, "a"), (500, "a")]:
        log.handle(logging.makeLogRecord({"msg": message, "created": 1e9 + second, "levelname": "WARNING"}))
    said = [line.split(" ", 2)[2] for line in capsys.readouterr().err.splitlines()]
    assert said == ["a", "b", "a (2 more since it was last written)", "a"]
