"""Real Chromium signs in and out at a real OpenID provider."""

import base64
import re
import time
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.portal import costs, viewer
from tests.support.servers import client
from tests.support.sign_in import CLIENT_SECRET, follow, signed_in

pytestmark = pytest.mark.xdist_group("portal")


def test_a_session_ends(stage):
    page = signed_in(stage, "lea", stage.url)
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
