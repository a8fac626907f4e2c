"""What a reader would find wrong with a page in a browser. Each returns the faults, so none is an empty list."""

FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

_CUT_LABELS = """() => [...document.querySelectorAll("svg text, .chart .value, .axes span")].filter(text => {
    const label = text.getBoundingClientRect(), chart = text.closest("svg, .chart").getBoundingClientRect();
    return label.width && (label.left < chart.left - 0.5 || label.right > chart.right + 0.5);
}).map(text => text.textContent)"""

_HIDDEN_FIGURES = """() => [...document.querySelectorAll("td")].filter(cell => {
    const box = cell.getBoundingClientRect(), head = cell.closest("table").tHead?.rows[0].cells[cell.cellIndex];
    const hasTitle = !head || head.offsetWidth || /^"\\S/.test(getComputedStyle(cell, "::before").content);
    return cell.textContent.trim() && (!box.width || box.right > innerWidth || !hasTitle);
}).map(cell => cell.textContent)"""

_SCROLLS_WITHOUT_CUE = """() => [...document.querySelectorAll("section *")].filter(
    one => getComputedStyle(one).overflowX == "auto" && one.scrollWidth > one.clientWidth
        && !one.closest("section").querySelector(".cue")?.offsetWidth
).map(one => one.closest("section").querySelector("h2").textContent)"""

# Columns break by the rules of pages, and can be measured. Many heights put each heading at the foot of one.
_LEFT_BEHIND = """() => {
    const found = new Set(), main = document.querySelector("main"), width = 700, gap = 100;
    const pageOf = one => Math.floor((one.getClientRects()[0].left - main.offsetLeft) / (width + gap));
    for (let height = 800; height < 1100; height += 20) {
        main.style = `width: ${width}px; height: ${height}px; columns: 1; column-gap: ${gap}px; column-fill: auto`;
        for (const heading of main.querySelectorAll("h2, tr.group")) {
            const first = heading.parentNode.querySelector("svg, .chart, tbody td, li");
            if (first && pageOf(first) != pageOf(heading)) found.add(heading.textContent);
        }
    }
    main.style = "";
    return [...found];
}"""


def faults_on_screen(page):
    """In DejaVu Sans, which is the widest of the fonts that browsers fall back to."""
    page.add_style_tag(content='* { font-family: "DejaVu Sans" !important }')
    is_too_wide = page.evaluate("document.documentElement.scrollWidth > innerWidth")
    checks = _CUT_LABELS, _HIDDEN_FIGURES, _SCROLLS_WITHOUT_CUE
    return ["wider than the screen"] * is_too_wide + [fault for check in checks for fault in page.evaluate(check)]


def headings_left_behind(page):
    page.emulate_media(media="print")
    found = page.evaluate(_LEFT_BEHIND)
    page.emulate_media(media="screen")
    return found
