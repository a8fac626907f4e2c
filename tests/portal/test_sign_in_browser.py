"""Real Chromium signs in and out at a real OpenID provider."""

import base64
import re
import ssl
import time
from urllib.parse import parse_qsl, urlsplit

import pytest
import trustme

from tests.support.portal import costs, serving_portal, viewer
from tests.support.provider import mock_provider
from tests.support.servers import client, free_port, serving
from tests.support.sign_in import (
    CLIENT_SECRET,
    follow,
    ingress,
    new_page,
    oauth2_proxy,
    real_provider,
    sign_in_as,
    signed_in,
    signing_in_at,
    total,
)

pytestmark = pytest.mark.xdist_group("portal")
MARCH, ANT_IN_MARCH, ANT_IN_APRIL = "/?period=2026-03", "132.00", "137.00"


def show_april(page):
    page.locator("select[name=period]").select_option("2026-04")
    follow(page, "Show", "button")


def visited(page):
    """Collects the addresses that the page asks for from now on."""
    found = []
    page.on("request", lambda request: found.append(request.url))
    return found


def test_a_form_sent_after_the_session_ended_leads_through_the_provider_and_back(stage, own, monkeypatch):
    signing_in_at(own, stage.issuer, client_id="other", session_hours=0.25)
    with serving_portal(own.root, urlsplit(stage.spare).port) as url:
        page = signed_in(stage, "lea", url + MARCH)
        assert total(page) == ANT_IN_MARCH
        asked, now = visited(page), time.time
        monkeypatch.setattr(time, "time", lambda: now() + 20 * 60)
        show_april(page)
        assert (total(page), any(one.startswith(stage.issuer) for one in asked)) == (ANT_IN_APRIL, True)

        # Now the provider has forgotten her too.
        page.goto(url + MARCH)
        page.context.clear_cookies()
        show_april(page)
        sign_in_as(page, "lea")
        assert total(page) == ANT_IN_APRIL


def test_a_form_follows_a_provider_that_hands_on_to_another_origin(stage, own):
    with (
        mock_provider(id_token={"groups": ["ant-leads"]}) as provider,
        serving(lambda request: (302, "", {"Location": provider.url + request.path})) as broker,
        serving_portal(signing_in_at(own, provider.url).root) as url,
    ):
        provider.metadata["authorization_endpoint"] = f"{broker.url}/authorize"
        page = new_page(stage)
        page.goto(url + MARCH)
        page.context.clear_cookies()
        show_april(page)
        assert (total(page), len(broker.seen)) == (ANT_IN_APRIL, 2)


def test_behind_oauth2_proxy_a_form_outlives_the_session_and_a_key_gets_through(stage, own, monkeypatch):
    monkeypatch.setenv("KEY", "k" * 32)
    own.settings["portal"]["api_keys"] = [{"name": "ci", "key_env": "KEY", "groups": ["ant-leads"]}]
    own.write()
    with serving_portal(own.root) as url, oauth2_proxy(stage, url, "--skip-auth-route=^/api/"):
        page = signed_in(stage, "lea", stage.proxy + MARCH)
        page.context.clear_cookies()
        show_april(page)
        sign_in_as(page, "lea")
        assert total(page) == ANT_IN_APRIL
        assert page.request.get(f"{stage.proxy}/api/cost").status == 200

        script = viewer(stage.proxy, "finance")
        assert script.get("/api/cost").status_code == 401
        script.headers["Authorization"] = f"Bearer {'k' * 32}"
        assert costs(script, "period=2026-03") == {"ant": 132}


def test_a_restart_signs_nobody_out_and_lets_a_sign_in_finish(stage, own):
    signing_in_at(own, stage.issuer, client_id="other")
    port = urlsplit(stage.spare).port
    with serving_portal(own.root, port) as url:
        page, halfway = signed_in(stage, "lea", url + MARCH), new_page(stage)
        halfway.goto(url + MARCH)
    with serving_portal(own.root, port):
        asked = visited(page)
        show_april(page)
        assert (total(page), [one for one in asked if "/auth" in one]) == (ANT_IN_APRIL, [])
        sign_in_as(halfway, "lea")
        assert total(halfway) == ANT_IN_MARCH


def test_two_replicas_behind_tls_take_turns_with_every_request(stage, own, tmp_path):
    authority, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(own.root / "ca.pem")
    replicas, port = [], free_port()
    with (
        ingress(replicas, tls) as front,
        ingress([f"http://127.0.0.1:{port}"], tls) as login,
        real_provider(tmp_path, port, {"finops": f"{front.url}/auth/callback"}, login.url),
    ):
        signing_in_at(own, login.url, front.url, ca_file="ca.pem", post_logout_redirect_uri=f"{front.url}/")
        with serving_portal(own.root) as first, serving_portal(own.root) as second:
            replicas += [first, second]
            page = signed_in(stage, "lea", front.url + MARCH, ignore_https_errors=True)
            assert (page.url, total(page)) == (front.url + MARCH, ANT_IN_MARCH)
            show_april(page)
            assert total(page) == ANT_IN_APRIL
            assert [one.route for one in front.seen if "/auth" in one.route] == ["/auth/login", "/auth/callback"]
            [cookie] = [one for one in page.context.cookies() if one["name"].startswith("finops")]
            assert (cookie["secure"], cookie["httpOnly"], cookie["sameSite"]) == (True, True, "Lax")

            follow(page, "Sign out", "button")
            follow(page, "Yes, sign me out", "button")
            sign_in_as(page, "ana")
            assert (page.url, "ana@example.com" in page.inner_text("body")) == (f"{front.url}/", True)


def test_somebody_whom_no_team_lists_sees_why_and_changes_account(stage):
    page = signed_in(stage, "pretender", stage.url + MARCH)
    assert "You are signed in as pretender. No groups arrived." in page.inner_text("main")
    follow(page, "Sign out", "button")
    follow(page, "Yes, sign me out", "button")
    # The provider itself has forgotten the user, so it cannot sign them in silently.
    asked = f"client_id=finops&response_type=code&scope=openid&prompt=none&redirect_uri={stage.url}/auth/callback"
    silent = page.request.get(f"{stage.issuer}/auth?{asked}", max_redirects=0)
    assert "error=login_required" in silent.headers["location"]
    page.goto(stage.url + MARCH)
    sign_in_as(page, "lea")
    assert total(page) == ANT_IN_MARCH


def test_a_service_gets_a_token_with_its_own_secret(stage, own):
    def token_for(audience):
        form = {"grant_type": "client_credentials", "resource": f"urn:{audience}"}
        answer = client.post(f"{stage.issuer}/token", data=form, auth=("research-ci", CLIENT_SECRET))
        return answer.json()["access_token"]

    own.settings["teams"]["directory"]["ant"]["viewers"] = ["user:research-ci"]
    with serving_portal(signing_in_at(own, stage.issuer).root) as url:
        script = viewer(url, user=None)
        script.headers["Authorization"] = f"Bearer {token_for('finops')}"
        assert costs(script, "period=2026-03") == {"ant": 132}
        script.headers["Authorization"] = f"Bearer {token_for('wiki')}"
        assert script.get("/api/cost").status_code == 401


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
