"""A real OpenID provider, a portal that signs people in there, and Chromium."""

import contextlib
import http.client
import itertools
import json
from types import SimpleNamespace
from urllib.parse import urljoin, urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import ROOT, TOOLS, program
from tests.support.browser import FLAGS
from tests.support.portal import serving_portal
from tests.support.servers import free_ports, running, serving

MODULES = TOOLS / "web/node_modules"
PEOPLE = {
    "lea": {"email": "lea@example.com", "email_verified": True, "groups": ["staff", "ant-leads"]},
    "ana": {"email": "ana@example.com", "email_verified": True, "groups": ["finance"]},
    "cto": {"email": "cto@example.com", "email_verified": True},
    "pretender": {"email": "cto@example.com", "email_verified": False},
}
CLIENT_SECRET = "a-secret-for-tests"


@contextlib.contextmanager
def real_provider(folder, port, callbacks, issuer=None):
    """`callbacks` has each client's redirect address. The client `research-ci` is a service."""
    if not MODULES.is_dir():
        pytest.skip("the provider and axe are missing; `make tools` installs them")
    clients = [
        {"client_id": one, "redirect_uris": [to], "post_logout_redirect_uris": [urljoin(to, "/")]}
        for one, to in callbacks.items()
    ]
    clients += [{"client_id": "research-ci", "grant_types": ["client_credentials"], "response_types": []}]
    address = f"http://127.0.0.1:{port}"
    setup = {"modules": str(MODULES), "port": port, "issuer": issuer or address, "people": PEOPLE}
    setup["clients"] = [one | {"client_secret": CLIENT_SECRET} for one in clients]
    command = [program("node", TOOLS / "sign-in/bin"), ROOT / "tests/tools/web/provider.mjs", json.dumps(setup)]
    with running(command, folder / f"provider-{port}.log", f"{address}/jwks"):
        yield address


def signing_in_at(estate, issuer, url=None, **oidc):
    oidc = {"issuer": issuer, "client_id": "finops", "client_secret_env": "OIDC_SECRET"} | oidc
    estate.settings["portal"] = {"oidc": oidc, "admins": ["finance"], "url": url}
    estate.write()
    return estate


@contextlib.contextmanager
def staged(published, folder):
    """The provider also knows the client `other`, for a portal that a test starts at `spare`."""
    issuer, direct, proxy, spare = (f"http://127.0.0.1:{port}" for port in free_ports(4))
    callbacks = {"finops": f"{direct}/auth/callback", "proxy": f"{proxy}/oauth2/callback"}
    callbacks["other"] = f"{spare}/auth/callback"
    estate = signing_in_at(published.copy_to(folder / "workspace"), issuer)
    with contextlib.ExitStack() as held:
        held.enter_context(pytest.MonkeyPatch.context()).setenv("OIDC_SECRET", CLIENT_SECRET)
        held.enter_context(real_provider(folder, urlsplit(issuer).port, callbacks))
        held.enter_context(serving_portal(estate.root, urlsplit(direct).port))
        browser = held.enter_context(sync_playwright()).chromium.launch(executable_path=program("chromium"), args=FLAGS)
        yield SimpleNamespace(issuer=issuer, url=direct, proxy=proxy, spare=spare, browser=browser, folder=folder)


def oauth2_proxy(stage, upstream, *flags):
    command = [program("oauth2-proxy", TOOLS / "sign-in/bin"), "--provider=oidc", f"--oidc-issuer-url={stage.issuer}"]
    command += ["--client-id=proxy", f"--client-secret={CLIENT_SECRET}", f"--cookie-secret={'k' * 32}"]
    command += ["--cookie-secure=false", "--email-domain=*", "--skip-provider-button", "--code-challenge-method=S256"]
    command += ["--scope=openid email groups", f"--upstream={upstream}", *flags]
    command += [f"--http-address={urlsplit(stage.proxy).netloc}", f"--redirect-url={stage.proxy}/oauth2/callback"]
    return running(command, stage.folder / "proxy.log", f"{stage.proxy}/ping")


def ingress(upstreams, tls=None, prefix=""):
    """Hands each request to the next of `upstreams`, which may be filled in later, without the path's `prefix`."""
    turns = itertools.count()

    def answer(request):
        upstream = urlsplit(upstreams[next(turns) % len(upstreams)])
        headers = {**request.headers, "X-Forwarded-Proto": "https" if tls else "http"}
        with contextlib.closing(http.client.HTTPConnection(upstream.netloc)) as connection:
            connection.request(
                request.command, request.path.removeprefix(prefix), getattr(request, "body", None), headers
            )
            reply = connection.getresponse()
            request.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() not in ("transfer-encoding", "connection", "keep-alive"):
                    request.send_header(name, value)
            request.end_headers()
            request.wfile.write(reply.read())

    return serving(answer, tls)


def new_page(stage, **options):
    page = stage.browser.new_context(**options).new_page()
    page.set_default_timeout(300_000)
    # The provider's own form asks for a web font.
    page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", lambda route: route.abort())
    return page


def sign_in_as(page, who):
    """Fills in the forms of the provider, at which the page must be."""
    provider = urljoin(page.url, "/")
    assert page.url.startswith(f"{provider}interaction/")
    page.locator("[name=login]").fill(who)
    page.locator("[name=password]").fill("any")
    page.get_by_role("button", name="Sign-in").click()
    page.get_by_role("button", name="Continue").click()
    page.wait_for_url(lambda url: not url.startswith(provider))


def signed_in(stage, who, address, **options):
    page = new_page(stage, **options)
    page.goto(address)
    sign_in_as(page, who)
    return page


def follow(page, name, role="link"):
    with page.expect_navigation():
        page.get_by_role(role, name=name, exact=True).first.click()


def total(page):
    return page.locator("[data-figure=total]").inner_text()
