"""A real OpenID provider, a portal that signs people in there, and Chromium."""

import contextlib
import json
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import ROOT, TOOLS, program
from tests.support.browser import FLAGS
from tests.support.portal import serving_portal
from tests.support.servers import free_ports, running

MODULES = TOOLS / "web/node_modules"
PEOPLE = {
    "lea": {"email": "lea@example.com", "email_verified": True, "groups": ["staff", "ant-leads"]},
    "ana": {"email": "ana@example.com", "email_verified": True, "groups": ["finance"]},
    "cto": {"email": "cto@example.com", "email_verified": True},
    "pretender": {"email": "cto@example.com", "email_verified": False},
}
CLIENT_SECRET = "a-secret-for-tests"


@contextlib.contextmanager
def staged(published, folder):
    if not MODULES.is_dir():
        pytest.skip("the provider and axe are missing; `make tools` installs them")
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
