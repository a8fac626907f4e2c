"""Real Chromium signs in at a real OpenID provider, directly and through the real oauth2-proxy."""

import base64
import contextlib
import csv
import json
import re
import time
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import ROOT, TOOLS, program
from tests.support.browser import FLAGS
from tests.support.portal import SECRETS, costs, serving_portal, viewer
from tests.support.servers import client, free_ports, running

pytestmark = pytest.mark.xdist_group("portal")
MODULES = TOOLS / "web/node_modules"
PEOPLE = {
    "lea": {"email": "lea@example.com", "email_verified": True, "groups": ["staff", "ant-leads"]},
    "ana": {"email": "ana@example.com", "email_verified": True, "groups": ["finance"]},
    "cto": {"email": "cto@example.com", "email_verified": True},
    "pretender": {"email": "cto@example.com", "email_verified": False},
}
CLIENT_SECRET = "a-secret-for-tests"


@pytest.fixture(scope="module")
def stage(published, tmp_path_factory):
    if not MODULES.is_dir():
        pytest.skip("the provider and axe are missing; `make tools` installs them")
    folder = tmp_path_factory.mktemp("sign-in")
    issuer, direct, proxy = (f"http://127.0.0.1:{port}" for port in free_ports(3))
    callbacks = {"finops": f"{direct}/auth/callback", "proxy": f"{proxy}/oauth2/callback"}
    clients = [
        {"client_id": one, "client_secret": CLIENT_SECRET, "redirect_uris": [to]} for one, to in callbacks.items()
    ]
    setup = {"modules": str(MODULES), "port": urlsplit(issuer).port, "people": PEOPLE, "clients": clients}
    command = [program("node", TOOLS / "sign-in/bin"), ROOT / "tests/tools/web/provider.mjs", json.dumps(setup)]
    estate = published.copy_to(folder / "workspace")
    oidc = {"issuer": issuer, "client_id": "finops", "client_secret_env": "OIDC_SECRET"}
    estate.settings["portal"] = {"oidc": oidc, "admins": ["finance"]}
    estate.write()
    with contextlib.ExitStack() as held:
        held.enter_context(pytest.MonkeyPatch.context()).setenv("OIDC_SECRET", CLIENT_SECRET)
        held.enter_context(running(command, folder / "provider.log", f"{issuer}/jwks"))
        held.enter_context(serving_portal(estate.root, urlsplit(direct).port))
        browser = held.enter_context(sync_playwright()).chromium.launch(executable_path=program("chromium"), args=FLAGS)
        yield SimpleNamespace(issuer=issuer, url=direct, proxy=proxy, browser=browser, folder=folder)


def new_page(stage, **options):
    page = stage.browser.new_context(**options).new_page()
    page.set_default_timeout(300_000)
    # The provider's own form asks for a web font.
    page.route(lambda url: not url.startswith("http://127.0.0.1"), lambda route: route.abort())
    return page


def signed_in(stage, who, address):
    page = new_page(stage)
    page.goto(address)
    assert page.url.startswith(stage.issuer)
    page.locator("[name=login]").fill(who)
    page.locator("[name=password]").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url(lambda url: not url.startswith(stage.issuer))
    return page


def follow(page, name, role="link"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def total(page):
    return page.locator("[data-figure=total]").inner_text()


def tab_to(page, text):
    for _ in range(60):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.innerText") == text:
            return
    raise AssertionError(f"the keyboard does not reach {text}")


def test_a_team_lead_opens_a_shared_address_and_finds_the_capex_by_keyboard(stage):
    page = signed_in(stage, "lea", f"{stage.url}/?period=2026-03")
    assert (page.url, page.locator("h1").inner_text(), total(page)) == (f"{stage.url}/?period=2026-03", "ant", "132.00")
    for name in ("shared", "train", "box"):
        assert [secret for secret in SECRETS if secret in page.content()] == []
        tab_to(page, name)
        assert page.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        with page.expect_navigation():
            page.keyboard.press("Enter")
    assert "525,600.00" in page.locator(".derivation").inner_text()
    follow(page, "Budgets")
    assert "over budget" in page.locator("#budgets").inner_text()

    [cookie] = [one for one in page.context.cookies() if one["name"] == "finops_session"]
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")

    def status(value):
        return client.get(f"{stage.url}/api/cost", headers={"Cookie": f"finops_session={value}"}).status_code

    altered = cookie["value"][:-1] + ("A" if cookie["value"][-1] != "A" else "B")
    assert [status(one) for one in (cookie["value"], altered, "")] == [200, 401, 401]
    with pytest.MonkeyPatch.context() as patch:
        for hours, expected in ((7.9, 200), (8, 401)):
            patch.setattr(
                "finops.portal.oidc.time", SimpleNamespace(time=lambda hours=hours: time.time() + hours * 3600)
            )
            assert status(cookie["value"]) == expected
    follow(page, "Sign out", "button")
    assert (page.locator("h1").inner_text(), status(cookie["value"])) == ("Signed out", 401)


def test_an_analyst_groups_filters_sorts_and_downloads_behind_oauth2_proxy(stage, portal):
    command = [program("oauth2-proxy", TOOLS / "sign-in/bin"), "--provider=oidc", f"--oidc-issuer-url={stage.issuer}"]
    command += ["--client-id=proxy", f"--client-secret={CLIENT_SECRET}", f"--cookie-secret={'k' * 32}"]
    command += ["--cookie-secure=false", "--email-domain=*", "--skip-provider-button", "--code-challenge-method=S256"]
    command += ["--scope=openid email groups", f"--upstream={portal}", f"--http-address={urlsplit(stage.proxy).netloc}"]
    command += [f"--redirect-url={stage.proxy}/oauth2/callback"]
    with running(command, stage.folder / "proxy.log", f"{stage.proxy}/ping"):
        page = signed_in(stage, "ana", stage.proxy)
        assert (page.locator("h1").inner_text(), total(page)) == ("The whole estate", "1,024.54")
        page.get_by_label("Period").select_option("2026-Q1")
        page.get_by_label("Then by").select_option("model")
        page.get_by_text("Add a filter").click()
        page.get_by_label("Only department").select_option("tech")
        follow(page, "Filter", "button")
        assert total(page) == "180.00"
        with page.expect_navigation():
            page.locator("th").get_by_text("Cost").click()
        assert page.locator("tbody td:last-child").all_inner_texts() == ["36.00", "48.00", "96.00"]
        with page.expect_download() as saved:
            page.get_by_role("link", name="CSV of Cost").click()
        lines = list(csv.reader(saved.value.path().read_text().splitlines()))
        assert [line[:3] for line in lines[1:]] == [
            ["ant", "llm", "36"],
            ["bee", "__none__", "48"],
            ["ant", "__none__", "96"],
        ]

        lead = signed_in(stage, "lea", page.url)
        assert "Nothing that you may see has that department" in lead.locator("main").inner_text()
        claimed = lead.request.get(f"{stage.proxy}/api/cost", headers={"X-Forwarded-Groups": "finance"})
        assert [row["team"] for row in claimed.json()["rows"]] == ["ant"]


def at_the_provider(stage, browser, start, who):
    """Follows a sign-in up to the provider's last redirect, and returns that."""
    answer = browser.get(start)
    while (
        not answer.is_redirect
        or answer.next_request.url.port == urlsplit(stage.issuer).port
        or "login" in str(answer.next_request.url)
    ):
        if answer.is_redirect:
            answer = browser.get(answer.next_request.url)
        else:
            prompt = re.search(r'name="prompt" value="(\w+)"', answer.text)[1]
            answer = browser.post(answer.url, data={"prompt": prompt, "login": who, "password": "any"})
    return str(answer.next_request.url)


def test_only_a_verified_address_counts_and_a_sign_in_is_for_the_browser_that_began_it(stage):
    for who, status in (("cto", 200), ("pretender", 403)):
        browser = viewer(stage.url, user=None)
        callback = at_the_provider(stage, browser, "/auth/login?next=//elsewhere.example", who)
        assert viewer(stage.url, user=None).get(callback).status_code == 401
        assert browser.get(callback).headers["location"] == "/"
        assert browser.get("/api/cost").status_code == status
        assert browser.get(callback).status_code == 401
    stranger = viewer(stage.url, "finance", user="ana")
    assert [stranger.get(path).status_code for path in ("/api/cost", "/", "/download/cost.csv")] == [401, 302, 302]


def test_a_program_sends_an_id_token_that_is_for_this_client(stage, monkeypatch):
    def token_for(client_id, callback):
        asked = {"client_id": client_id, "redirect_uri": callback, "response_type": "code", "scope": "openid"}
        browser = viewer(stage.issuer, user=None)
        back = at_the_provider(stage, browser, str(browser.build_request("GET", "/auth", params=asked).url), "finance")
        code = dict(parse_qsl(urlsplit(back).query))["code"]
        form = {"grant_type": "authorization_code", "code": code, "redirect_uri": callback}
        return browser.post("/token", data=form, auth=(client_id, CLIENT_SECRET)).json()["id_token"]

    def program_with(token):
        api = viewer(stage.url, user=None)
        api.headers["Authorization"] = f"Bearer {token}"
        return api

    token = token_for("finops", f"{stage.url}/auth/callback")
    assert costs(program_with(token), "period=2026-03")["zebra"] == 215.54
    header, claims, signature = token.split(".")
    unsigned = base64.urlsafe_b64encode(b'{"alg":"none"}').decode().rstrip("=")
    others = token_for("proxy", f"{stage.proxy}/oauth2/callback")
    bad = [others, f"{unsigned}.{claims}.", f"{header}.{claims}.{others.split('.')[2]}", signature, "a.b.c"]
    assert {program_with(one).get("/api/cost").status_code for one in bad} == {401}
    later = time.time() + 7200
    monkeypatch.setattr(time, "time", lambda: later)
    assert program_with(token).get("/api/cost").status_code == 401


@pytest.mark.parametrize("width", [360, 1200])
def test_the_pages_pass_axe_and_fit(stage, portal, width):
    headers = {"X-Forwarded-User": "finance"}
    page = new_page(stage, viewport={"width": width, "height": 800}, extra_http_headers=headers)
    axe, faults = (MODULES / "axe-core/axe.min.js").read_text(), []
    page.on("console", lambda message: faults.append(message.text) if "404" not in message.text else None)
    addresses = ["/?by=team,workload&department=tech", "/explain", "/idle", "/models", "/budgets", "/quality", "/none"]
    for address in [*addresses, "/price?class=box&period=2026-03-31"]:
        page.goto(portal + address)
        page.evaluate("document.querySelector('details')?.setAttribute('open', '')")
        page.evaluate(axe)
        found = page.evaluate("axe.run({rules: {'target-size': {enabled: true}}, resultTypes: ['violations']})")
        faults += [(address, one["id"], one["nodes"][0]["html"]) for one in found["violations"]]
        too_wide = "[...document.querySelectorAll('html, .wide')].some(one => one.scrollWidth > one.clientWidth)"
        faults += [(address, "too wide")] * page.evaluate(too_wide)
    assert faults == []
