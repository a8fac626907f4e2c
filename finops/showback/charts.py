"""Charts as inline SVG, drawn by Vega. Where it cannot run, a table of the figures takes their place."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from statistics import fmean
from typing import Any

from markupsafe import Markup, escape

from finops.common.figures import figure
from finops.engine.database import Rows
from finops.showback import vega
from finops.showback.wording import name_text

Spec = dict[str, Any]

INK, MUTED, GRID = "#1c2733", "#566372", "#e3e7ec"
DARK, LIGHT, WASTE = "#1f4e79", "#b5cbe2", "#e8913a"
_WIDTH = 400
# Text is laid out a quarter larger than it is shown, as the reader's font may be that much wider than ours.
_ROOM = 1.25
_FONT_SIZE = 12 * _ROOM
_MOST_NODES = 1000
_MOST_NODES_WITH_NUMBERS = 40
_CONFIG = {
    "font": "Helvetica, Arial, sans-serif",
    "aria": False,
    "view": {"stroke": None},
    "axis": {
        "labelColor": MUTED,
        "labelFontSize": _FONT_SIZE,
        "title": None,
        "titleFontSize": _FONT_SIZE,
        "titleFontWeight": "normal",
        "gridColor": GRID,
        "domain": False,
        "ticks": False,
        "labelPadding": 6,
    },
    "axisY": {"labelLimit": 175},
    "legend": {
        "orient": "top",
        "direction": "vertical",
        "title": None,
        "labelFontSize": _FONT_SIZE,
        "labelColor": MUTED,
        "labelLimit": 300,
    },
    "text": {"fontSize": _FONT_SIZE, "color": INK},
}


def _styled(spec: Spec) -> Spec:
    return {"width": _WIDTH, "autosize": {"type": "fit-x", "contains": "padding"}, "config": _CONFIG} | spec


def svg(description: str, spec: Spec, rows: Rows) -> Markup | None:
    drawn = vega.draw(_styled(spec), [rows])
    return _inline(description, *drawn) if drawn else None


def table(description: str, rows: Iterable[Sequence[str]]) -> Markup:
    cells = (Markup().join(Markup("<td>{}</td>").format(name_text(cell)) for cell in row) for row in rows)
    body = Markup().join(map(Markup("<tr>{}</tr>").format, cells))
    return Markup('<table><caption class="note">{}</caption><tbody>{}</tbody></table>').format(description, body)


def _inline(description: str, svg: str) -> Markup:
    # Inline SVG needs no namespace, and the page then holds no address at all.
    svg = re.sub(r' xmlns(:xlink)?="[^"]*"', "", svg, count=2)
    svg = re.sub(r'(<text [^>]*?font-size=")([\d.]+)', lambda found: f"{found[1]}{float(found[2]) / _ROOM:g}", svg)
    return Markup(svg.replace("<svg ", f'<svg role="img" aria-label="{escape(description)}" ', 1))


def daily_bars(charts: list[dict[date, float]], days_in_month: int) -> Callable[[], list[Markup]]:
    """Starts on one chart for each statement, and returns what waits for them."""
    days = list(range(1, days_in_month + 1))
    # These few short labels always fit, and measuring them is a quarter of the work.
    labels = {"labelOverlap": False, "labelLimit": 0}
    encoding = {
        "x": {
            "field": "day",
            "type": "ordinal",
            "scale": {"domain": days},
            "axis": {"values": days[::7], "labelAngle": 0, **labels},
        },
        "y": {"field": "cost", "type": "quantitative", "axis": {"tickCount": 4, **labels}},
        "color": {"field": "fill", "type": "nominal", "scale": None},
    }
    tables = [
        [
            {"day": day.day, "cost": round(cost, 2), "fill": LIGHT if day.weekday() > 4 else DARK}
            for day, cost in costs.items()
        ]
        for costs in charts
    ]
    drawn = vega.start_drawing(_styled({"height": 150, "mark": "bar", "encoding": encoding}), tables)

    def finished() -> list[Markup]:
        description = "Cost on each day of the month"
        return [_inline(description, svg) for svg in drawn() or []] or [
            table(description, ([f"{day:%a} {day.day}", figure(cost)] for day, cost in sorted(costs.items())))
            for costs in charts
        ]

    return finished


def bars(
    description: str, spans: Sequence[tuple[str, float, float, str, str]], legend: dict[str, str] | None = None
) -> Markup:
    """Horizontal bars from (label, start, end, fill, text). Bars of one label share a row."""
    ends = [end for _, start, stop, _, _ in spans for end in (start, stop)]
    low, high = min([0, *ends]), max([0.01, *ends])
    rows = [
        {"label": name_text(label), "start": start, "end": end, "fill": fill, "text": text, "at": max(start, end, 0)}
        for label, start, end, fill, text in spans
    ]
    scale = {"domain": [low, high], "nice": False}
    colour: Spec = {"field": "fill", "type": "nominal", "scale": None}
    if legend:
        colour["scale"] = {"domain": list(legend), "range": list(legend.values())}
    bar = {
        "x": {"field": "start", "type": "quantitative", "scale": scale, "axis": None},
        "x2": {"field": "end"},
        "color": colour,
    }
    text = {"x": {"field": "at", "type": "quantitative"}, "text": {"field": "text"}}
    spec = {
        "height": {"step": 26},
        "encoding": {"y": {"field": "label", "type": "nominal", "sort": None, "axis": {"labelColor": INK}}},
        "layer": [
            {"mark": {"type": "bar", "height": 17}, "encoding": bar},
            {"mark": {"type": "text", "align": "left", "dx": 5}, "encoding": text},
        ],
    }
    return svg(description, spec, rows) or table(description, ([label, text] for label, *_, text in spans if text))


def heat_map(cells: Sequence[tuple[str, date, float | None]], days_in_month: int) -> Markup:
    shares: dict[str, list[float]] = defaultdict(list)
    for node, _, share in cells:
        shares[node] += [] if share is None else [share]
    means = {node: fmean(known) if known else None for node, known in shares.items()}
    shown = set(sorted(means, key=lambda node: means[node] or 0)[:_MOST_NODES])
    rows = [
        {
            "node": name_text(node),
            "day": day.day,
            "share": -1 if share is None else share,
            "text": "?" if share is None else figure(100 * share, 0),
        }
        for node, day, share in cells
        if node in shown
    ]
    has_numbers = len(shown) <= _MOST_NODES_WITH_NUMBERS
    shade = {
        "condition": {"test": "datum.share < 0", "value": "white"},
        "field": "share",
        "type": "quantitative",
        "scale": {"domain": [0, 1], "range": ["#eef3f8", DARK], "interpolate": "lab"},
        "legend": None if has_numbers else {"format": ".0%"},
    }
    ink = {"condition": {"test": "datum.share > 0.55", "value": "white"}, "value": INK}
    numbers = {"mark": {"type": "text", "fontSize": 11 * _ROOM}, "encoding": {"text": {"field": "text"}, "color": ink}}
    days = {"domain": list(range(1, days_in_month + 1))}
    spec = {
        "width": 920,
        "height": {"step": 26 if has_numbers else 13},
        "encoding": {
            "x": {"field": "day", "type": "ordinal", "scale": days, "axis": {"labelAngle": 0, "orient": "top"}},
            "y": {"field": "node", "type": "nominal", "axis": {"labelColor": INK, "labelLimit": 275}},
        },
        "layer": [
            {"mark": {"type": "rect", "stroke": "white", "strokeWidth": 1.5}, "encoding": {"fill": shade}},
            numbers if has_numbers else numbers | {"transform": [{"filter": "datum.share < 0"}]},
        ],
    }
    chart = svg("Per cent of each node's GPU capacity that was busy, by day", spec, rows) or table(
        "The mean of the days that were measured",
        ([node, "?" if mean is None else figure(100 * mean, 0)] for node, mean in means.items() if node in shown),
    )
    if len(shown) == len(means):
        return chart
    note = Markup('<p class="note">The {:,} least busy of {:,} nodes. The table gpu_activity has all.</p>')
    return note.format(len(shown), len(means)) + chart
