"""Real Chromium signs in at a real OpenID provider, directly and through the real oauth2-proxy."""

import csv

import pytest

from tests.support.portal import SECRETS
from tests.support.sign_in import MODULES, follow, new_page, oauth2_proxy, signed_in, total

pytestmark = pytest.mark.xdist_group("portal")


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


def test_an_analyst_groups_filters_sorts_and_downloads_behind_oauth2_proxy(stage, portal):
    with oauth2_proxy(stage, portal):
        page = signed_in(stage, "ana", stage.proxy)
        assert (page.locator("h1").inner_text(), total(page)) == ("The whole estate", "1,024.54")
        page.get_by_label("Period").select_option("2026-Q1")
        page.get_by_label("Then by").select_option("model")
        page.get_by_text("Add a filter").click()
        page.get_by_label("Only department").fill("Tech")
        follow(page, "Filter", "button")
        assert total(page) == "180.00"
        with page.expect_navigation():
            page.locator("th").get_by_text("Cost").click()
        assert page.locator("#cost tbody td[data-title=Cost]").all_inner_texts() == ["36.00", "48.00", "96.00"]
        with page.expect_download() as saved:
            page.get_by_role("link", name="CSV of Cost").click()
        lines = list(csv.reader(saved.value.path().read_text().splitlines()))
        assert [line[:3] for line in lines[1:]] == [
            ["ant", "llm", "36"],
            ["bee", "__none__", "48"],
            ["ant", "__none__", "96"],
        ]

        lead = signed_in(stage, "lea", page.url)
        assert (lead.locator("h1").inner_text(), total(lead)) == ("Your part of tech", "132.00")
        lead.get_by_label("From").fill("2026-03-31")
        lead.get_by_label("To", exact=True).fill("2026-04-01")
        follow(lead, "Show", "button")
        assert total(lead) == "137.00"
        lead.get_by_label("Period").select_option("2026-03")
        follow(lead, "Show", "button")
        assert total(lead) == "132.00"
        claimed = lead.request.get(f"{stage.proxy}/api/cost", headers={"X-Forwarded-Groups": "finance"})
        assert [row["team"] for row in claimed.json()["rows"]] == ["ant"]


@pytest.mark.parametrize(("width", "theme"), [(360, "dark"), (1200, "light")])
def test_the_pages_pass_axe_and_fit(stage, portal, width, theme):
    headers = {"X-Forwarded-User": "finance"}
    page = new_page(stage, viewport={"width": width, "height": 800}, color_scheme=theme, extra_http_headers=headers)
    axe, faults = (MODULES / "axe-core/axe.min.js").read_text(), []
    page.on("console", lambda message: faults.append(message.text) if "404" not in message.text else None)
    addresses = [
        "/?by=team,workload&department=tech",
        "/explain",
        "/idle",
        "/jobs",
        "/now",
        "/models",
        "/model?model=llm",
        "/model?model=llm&team=ant",
        "/budgets",
        "/quality",
        "/none",
    ]
    for address in [*addresses, "/price?class=box&period=2026-03-31", "/", "/?team=atn&workload=in&period=2026-03"]:
        page.goto(portal + address)
        page.evaluate("document.querySelector('details')?.setAttribute('open', '')")
        page.evaluate(axe)
        found = page.evaluate("axe.run({rules: {'target-size': {enabled: true}}, resultTypes: ['violations']})")
        faults += [(address, one["id"], one["nodes"][0]["html"]) for one in found["violations"]]
        too_wide = "[...document.querySelectorAll('html, .wide:has(table)')].some(x => x.scrollWidth > x.clientWidth)"
        faults += [(address, "too wide")] * page.evaluate(too_wide)
    assert faults == []
