"""Chromium shows the charts and both themes to a mouse, a keyboard and a finger."""

import math
import re
from datetime import date, timedelta
from decimal import Decimal
from itertools import combinations, pairwise

import pytest
from playwright.sync_api import sync_playwright

from finops.render import charts
from finops.render.charts import Bar, Column, Key
from tests.conftest import ROOT, program
from tests.support.browser import FLAGS, faults_on_screen
from tests.support.portal import organisation, serving_portal
from tests.support.sign_in import MODULES

pytestmark = pytest.mark.xdist_group("portal")
STYLES = [next((ROOT / "finops").rglob(name)) for name in ("page.css", "portal.css")]
FIRST = date(2025, 12, 1)
NAMES = ["ant", "bee", f"a-{'very-' * 20}long-name"]
SPANS = {
    "1 day": ("day", [FIRST]),
    "31 days": ("day", [FIRST + timedelta(at) for at in range(31)]),
    "92 days": ("day", [FIRST + timedelta(at) for at in range(92)]),
    "57 weeks": ("week", [FIRST + timedelta(weeks=at) for at in range(57)]),
    "13 months": ("month", [date(2025 + at // 12, at % 12 + 1, 1) for at in range(11, 24)]),
    "120 months": ("month", [date(2025 + at // 12, at % 12 + 1, 1) for at in range(11, 131)]),
}
# Machado, Oliveira and Fernandes (2009), on linear RGB.
SIGHTS = {
    "usual": [(1, 0, 0), (0, 1, 0), (0, 0, 1)],
    "protanopia": [(0.152, 1.053, -0.205), (0.115, 0.786, 0.099), (-0.004, -0.048, 1.052)],
    "deuteranopia": [(0.367, 0.861, -0.228), (0.280, 0.673, 0.047), (-0.012, 0.043, 0.969)],
    "tritanopia": [(1.256, -0.077, -0.179), (-0.078, 0.931, 0.148), (0.005, 0.691, 0.304)],
}
TO_CONES = [(0.4122, 0.5363, 0.0514), (0.2119, 0.6807, 0.1074), (0.0883, 0.2817, 0.6300)]
TO_OKLAB = [(0.2105, 0.7936, -0.0041), (1.9780, -2.4286, 0.4506), (0.0259, 0.7828, -0.8087)]


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)


@pytest.fixture
def new_page(browser):
    def opened(width=1280, **options):
        page = browser.new_page(viewport={"width": width, "height": 900}, **options)
        page.set_default_timeout(60_000)
        return page

    yield opened
    for context in browser.contexts:
        context.close()


@pytest.fixture
def show(new_page, tmp_path):
    """Opens charts in the portal's style, between two links."""

    def opened(*drawn, **options):
        style = "".join(path.read_text("utf-8") for path in STYLES)
        (path := tmp_path / "chart.html").write_text(
            '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
            f'<title>Cost</title><style>{style}</style><main><h1><a href="#top">Before</a></h1>'
            f'<section>{"".join(drawn)}</section><section><a href="#end">After</a></section></main>',
            "utf-8",
        )
        page = new_page(**options)
        page.goto(path.as_uri())
        return page

    return opened


def trend(span, legend=False):
    """In the nth step the names cost n, 2n and 3n thousand."""
    (step, steps), colours = SPANS[span], charts.colours(NAMES)
    parts = [
        Column(first, Decimal(1000 * at * times), colours[name], name, f"#{name}-{at}")
        for at, first in enumerate(steps, 1)
        for times, name in enumerate(NAMES, 1)
    ]
    keys = [Key(name, colour, f"#{name}") for name, colour in colours.items() if legend]
    return charts.columns("Cost over time", steps, parts, 2, step=step, legend=keys)


def stacked(*addresses):
    parts = [
        Bar(name, start, end, fill, text, address)
        for name, address in zip(NAMES, addresses, strict=True)
        for start, end, fill, text in ((0, 1, "Unused", ""), (1, len(name), "Used", "1,234,567.00 (100 %)"))
    ]
    return charts.bars("Use", parts, {"Unused": charts.WASTE, "Used": charts.DARK})


def tips(page):
    return [" ".join(text.split()) for text in page.locator(".tip:visible").all_inner_texts()]


def middle_of(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    return page.evaluate("document.activeElement.ariaLabel ?? document.activeElement.innerText")


def axe_faults(page):
    if not MODULES.is_dir():
        pytest.skip("axe is missing; `make tools` installs it")
    page.evaluate((MODULES / "axe-core/axe.min.js").read_text())
    found = page.evaluate("axe.run({rules: {'target-size': {enabled: true}}, resultTypes: ['violations']})")
    return [(page.url, one["id"], one["nodes"][0]["html"]) for one in found["violations"]]


def test_a_mouse_sees_a_columns_values_and_follows_a_mark(show):
    page = show(trend("31 days", legend=True), java_script_enabled=False)
    assert tips(page) == []
    marks = page.locator(".columns i")
    page.mouse.move(*middle_of(marks.nth(3 * 9)))
    assert tips(page) == [f"Wed 10 Dec 2025 ant 10,000.00 bee 20,000.00 {NAMES[2]} 30,000.00 Total 60,000.00"]
    # This mark lies under the tip that is open.
    page.mouse.click(*middle_of(marks.nth(3 * 15 + 2)))
    page.wait_for_url(f"**/*#{NAMES[2]}-16")
    page.locator(".legend").get_by_role("link", name="bee").click()
    page.wait_for_url("**/*#bee")


def test_a_keyboard_passes_a_chart_in_a_few_stops_and_reaches_every_mark(show):
    page = show(trend("92 days"))
    assert press(page, "Tab", "Tab") == "Mon 1 Dec 2025: 6,000.00"
    assert press(page, "ArrowRight", "ArrowRight") == "Wed 3 Dec 2025: 18,000.00"
    assert tips(page) == [f"Wed 3 Dec 2025 ant 3,000.00 bee 6,000.00 {NAMES[2]} 9,000.00 Total 18,000.00"]
    assert (press(page, "Tab", "Tab", "Tab", "Tab"), tips(page)) == ("After", [])
    assert press(page, "Shift+Tab") == "Wed 3 Dec 2025: 18,000.00"
    press(page, "Tab", "Tab", "Enter")
    page.wait_for_url("**/*#bee-3")


def test_a_finger_opens_the_values_before_it_follows_a_link(show):
    page = show(trend("31 days"), width=375, has_touch=True, is_mobile=True)
    page.touchscreen.tap(*middle_of(page.locator(".columns i").last))
    assert (page.url[-5:], [tip[:15] for tip in tips(page)]) == (".html", ["Wed 31 Dec 2025"])
    page.get_by_role("link", name="bee 62,000.00").tap()
    page.wait_for_url("**/*#bee-31")


def test_a_row_of_bars_shows_its_parts_and_leads_down(show):
    page = show(stacked("#ant", "", ""))
    assert (press(page, "Tab", "Tab"), tips(page)) == ("ant", ["Unused 1.00 Used 2.00"])
    assert (press(page, "Tab", "ArrowDown"), tips(page)) == (NAMES[2], ["Unused 1.00 Used 110.00"])
    assert press(page, "Tab") == "After"
    page.mouse.move(*(place := middle_of(page.locator(".bars i").nth(1))))
    assert tips(page) == ["Unused 1.00 Used 2.00"]
    page.mouse.click(*place)
    page.wait_for_url("**/*#ant")


@pytest.mark.parametrize(("width", "least"), [(320, 3), (700, 5), (1280, 10)])
def test_dates_and_tips_are_whole_at_every_length(show, width, least):
    boxes = "all => all.map(one => one.getBoundingClientRect().toJSON())"
    # Points near the corners of the tip that has the focus show that tip, and nothing over it.
    is_on_top = """() => {
        const tip = document.activeElement.nextElementSibling, box = tip.getBoundingClientRect();
        return tip.scrollWidth <= tip.clientWidth && box.width > 150 && [box.left + 6, box.right - 6].every(
            x => [box.top + 6, box.bottom - 6].every(y => document.elementFromPoint(x, y)?.closest(".tip") == tip));
    }"""
    for span, (_, steps) in SPANS.items():
        page = show(trend(span), stacked("", "", ""), width=width)
        assert faults_on_screen(page) == [], span
        dates = page.locator(".dates span:visible").evaluate_all(boxes)
        assert len(dates) >= min(least, len(steps)), span
        assert all(one["right"] + 3 < other["left"] for one, other in pairwise(dates)), span
        for at in {0, max(len(steps) // 2 - 1, 0), len(steps) // 2, len(steps) - 1}:
            page.locator(".columns input").nth(at).focus()
            assert page.evaluate(is_on_top), (span, at)


@pytest.mark.parametrize(("theme", "width"), [("light", 1280), ("dark", 375)])
def test_charts_pass_axe_with_a_tip_open(show, theme, width):
    page = show(trend("92 days", legend=True), stacked("#ant", "#bee", ""), width=width, color_scheme=theme)
    assert axe_faults(page) == []
    page.locator(".columns input").nth(40).focus()
    assert axe_faults(page) == []


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_plain_colours_differ_for_colour_blind_readers(show, theme):
    def times(matrix, vector):
        return [sum(one * other for one, other in zip(row, vector, strict=True)) for row in matrix]

    def seen(colour, sight):
        linear = [((int(one) / 255 + 0.055) / 1.055) ** 2.4 for one in re.findall(r"\d+", colour)]
        cones = times(TO_CONES, [min(max(one, 0), 1) for one in times(sight, linear)])
        return times(TO_OKLAB, [one ** (1 / 3) for one in cones])

    fills = [*charts.colours("abcdefghij").values(), charts.OTHERS, "var(--paper)"]
    page = show(charts.bars("Cost", [Bar(fill, 0, 1, fill) for fill in fills]), color_scheme=theme)
    painted = page.locator(".bars i").evaluate_all("all => all.map(one => getComputedStyle(one).backgroundColor)")
    for name, sight in SIGHTS.items():
        # A difference of 0.02 in Oklab is just noticeable.
        assert min(math.dist(seen(one, sight), seen(other, sight)) for one, other in combinations(painted, 2)) > 0.08, (
            name
        )


def test_a_mark_in_the_portal_leads_to_its_amount_and_keeps_its_colour(built_once, new_page):
    def mark():
        return page.locator("#trend .tip > a", has_text=re.compile("^ant")).first.locator("i")

    def colour():
        return mark().evaluate("one => getComputedStyle(one).background")

    page = new_page(extra_http_headers={"X-Forwarded-User": "finance"})
    with serving_portal(built_once(organisation).root) as portal:
        # In April ant is the largest of tech, and in March the third of the estate.
        page.goto(f"{portal}/?period=2026-04&department=tech&by=team")
        in_april = colour()
        page.goto(f"{portal}/?period=2026-03&by=team")
        assert colour() == in_april
        mark().hover()
        [tip] = tips(page)
        assert re.match(r"Mon 30 Mar 2026 .* ant 66\.00 bee 24\.00", tip)
        with page.expect_navigation():
            mark().click()
        assert page.locator("[data-figure=total]").inner_text() == "66.00"


def test_no_colour_lies_outside_the_themes():
    for path in [*STYLES, *(ROOT / "finops").rglob("*.html")]:
        outside = re.sub(r":root \{.*?\}", "", path.read_text("utf-8"), flags=re.S)
        assert re.findall(r"[: ]#[0-9a-f]{3,8}\b|: (?:white|black)\b", outside) == [], path


@pytest.mark.parametrize(("theme", "width"), [("light", 375), ("dark", 1280)])
def test_the_pages_have_both_themes_and_print_light(built_once, new_page, tmp_path, theme, width):
    def is_dark():
        ink = page.evaluate("getComputedStyle(document.body).color")
        return min(map(int, re.findall(r"\d+", ink))) > 200

    estate, faults = built_once(organisation), []
    page = new_page(width, color_scheme=theme, extra_http_headers={"X-Forwarded-User": "finance"})
    plan = (
        "plan",
        "tco",
        "--class",
        "box",
        "--utilisation",
        "0.7",
        "--cloud-price",
        "2",
        "--html",
        tmp_path / "p.html",
    )
    assert estate.cli(*plan).code == 0
    names = ("index.html", "teams/ant/showback.html", "teams/tech/department.html")
    files = [tmp_path / "p.html", *(estate.root / "focus_exports/2026-04" / name for name in names)]
    with serving_portal(estate.root) as portal:
        addresses = [portal + path for path in ("/", "/?team=ant&by=workload", "/idle", "/budgets", "/none")]
        for address in [*addresses, *(path.as_uri() for path in files)]:
            page.emulate_media(media="screen")
            page.goto(address)
            assert is_dark() == (theme == "dark")
            faults += axe_faults(page)
            page.emulate_media(media="print")
            assert not is_dark()
    # A table of the plan has no heading in its corner.
    assert faults == []
