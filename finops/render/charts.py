"""Draws charts as inline SVG, which needs no script. Each mark has a `<title>`, which a browser shows on hover."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, count, cycle
from typing import Literal, NamedTuple
from unicodedata import east_asian_width

from markupsafe import Markup, escape

from finops.common.figures import figure
from finops.common.safe_text import name_text

INK, MUTED, GRID, PALE = "#1c2733", "#566372", "#e3e7ec", "#eef3f8"
DARK, LIGHT, WASTE = "#1f4e79", "#b5cbe2", "#e8913a"
OTHERS = "var(--others)"
_HATCHES = [
    hatch.format(f"var(--{ink}) 0 {width}px,#0000 0")
    for width in (1.5, 3)
    for ink in ("paper", "ink")
    for hatch in (
        *(f"repeating-linear-gradient({angle}deg,{{}} 7px)," for angle in (45, 135, 0, 90)),
        "radial-gradient({}) 0 0/7px 7px,",
    )
]
_SERIES = [f"{hatch}var(--series-{number})" for hatch in ("", *_HATCHES) for number in range(10)]
_FONT_SIZE = 12
_WIDTH, _HEAT_MAP_WIDTH = 400, 920
_ROW, _GAP = 26, 6
_NARROWEST_PLOT = 270
"""A phone leaves this many pixels for the columns of a chart."""
_MOST_ROWS_WITH_NUMBERS = 40
_LINE_STYLES = ((DARK, "none"), (WASTE, "7 3"), (MUTED, "2 3"), ("#9a4a00", "9 3 2 3"))

Point = tuple[float, float]
Step = Literal["day", "week", "month"]


class Bar(NamedTuple):
    label: str
    start: float
    end: float
    fill: str
    """This is a name in the chart's legend, or a colour if the chart has no legend."""
    text: str = ""
    address: str = ""


class Column(NamedTuple):
    step: date
    """This is the first day of the step. A week begins on Monday."""
    amount: Decimal
    colour: str
    name: str = ""
    address: str = ""


class Key(NamedTuple):
    """An entry of a legend."""

    name: str
    colour: str
    address: str = ""


def colours(names_in_order: Iterable[str]) -> dict[str, str]:
    """Gives each name a CSS background by its place alone: ten plain colours, and then those under twenty hatches."""
    return dict(zip(dict.fromkeys(names_in_order), cycle(_SERIES)))


def bars(description: str, parts: Sequence[Bar], legend: Mapping[str, str] | None = None, places: int = 2) -> Markup:
    """Draws horizontal bars, each with its text at its right. Bars with the same label share a row."""
    rows = {label: at * _ROW + _ROW / 2 for at, label in enumerate(dict.fromkeys(bar.label for bar in parts))}
    left, marks = _row_labels(rows, 150)
    ends = [0, *(end for bar in parts for end in (bar.start, bar.end))]
    low, room = min(ends), _WIDTH - left - _GAP - max((_width_of(bar.text) for bar in parts), default=0)
    scale = max(room, 1) / (max(ends) - low or 1)
    for label, start, end, fill, text, address in parts:
        x, y, length = left + (min(start, end) - low) * scale, rows[label], abs(end - start) * scale
        amount = figure(Decimal(str(end)) - Decimal(str(start)), places)
        title = f"{name_text(label)}, {fill}: {amount}" if legend else f"{name_text(label)}: {text}"
        colour = legend[fill] if legend else fill
        marks.append(_link(_tag("rect", _title(title), x=x, y=y - 8.5, width=length, height=17, fill=colour), address))
        if text:
            marks.append(_text(text, left + (max(start, end, 0) - low) * scale + 5, y, class_="value"))
    if low < 0:
        zero = left - low * scale
        marks.append(_tag("line", x1=zero, x2=zero, y2=len(rows) * _ROW, stroke=MUTED))
    keys = [Key(*key) for key in (legend or {}).items()]
    return _legend(keys) + _svg(description, marks, viewBox=f"0 0 {_WIDTH} {len(rows) * _ROW}")


def columns(
    description: str,
    steps: Sequence[date],
    parts: Sequence[Column],
    places: int,
    *,
    step: Step = "day",
    legend: Iterable[Key] = (),
    not_run: Collection[date] = (),
) -> Markup:
    """Stacks amounts by step, with credits below zero. The plot stretches, and its text keeps its size."""
    is_by_month = step == "month"
    labels = {step: f"{step:%b %Y}" if is_by_month else f"{step.day} {step:%b}" for step in steps}
    numbers, width, height = {step: at for at, step in enumerate(steps)}, 100 / len(steps), 160
    stacks: dict[tuple[date, bool], float] = defaultdict(float)
    tops = []
    for part in parts:
        amount = float(part.amount)
        stacks[part.step, amount > 0] += amount
        tops.append(stacks[part.step, amount > 0] - min(amount, 0))
    ticks = _ticks(min([0, *stacks.values()]), max([0, *stacks.values()]), least_step=10**-places)
    top, scale = max(ticks), height / (max(ticks) - min(ticks))

    def across(step: date, share: float) -> str:
        return f"{(numbers[step] + share) * width:.2f}%"

    shading = {"width": f"{width:.2f}%", "height": height, "fill": PALE, "shape_rendering": "crispEdges"}
    marks = [_tag("rect", _title(f"{labels[step]}: not run"), x=across(step, 0), **shading) for step in not_run]
    for tick, label in ticks.items():
        y = (top - tick) * scale
        marks.append(_tag("line", x2="100%", y1=y, y2=y, stroke=GRID if tick else MUTED))
        marks.append(_text(label, -_GAP, y, text_anchor="end", fill=MUTED))
    for part, part_top in zip(parts, tops, strict=True):
        name = f", {name_text(part.name)}" if part.name else ""
        title = _title(f"{labels[part.step]}{name}: {figure(part.amount, places)}")
        x, y, length = across(part.step, 0.1), (top - part_top) * scale, abs(float(part.amount)) * scale
        mark = _tag("rect", title, x=x, y=y, width=f"{0.8 * width:.2f}%", height=length, fill=part.colour)
        marks.append(_link(mark, part.address))
    widest = _width_of(max(labels.values(), key=len))
    strides = chain((1, 2, 3, 6), count(12, 12)) if is_by_month else chain((1, 2), count(7, 7))
    stride = next(one for one in strides if one * _NARROWEST_PLOT / len(steps) >= widest + _GAP)
    for first in steps[::stride]:
        marks.append(_text(labels[first], across(first, 0.5), height + 14, text_anchor="middle", fill=MUTED))
    # The labels of the axes lie in the padding, so that percentages are those of the plot.
    left = max(widest / 2, _GAP + max(map(_width_of, ticks.values())))
    style = f"height: {height + 32}px; padding: 8px {widest / 2:.0f}px 0 {left:.0f}px"
    keys = [*legend, *[Key("Not run", PALE)] * bool(not_run)]
    return _legend(keys) + _svg(description, marks, class_="columns", style=style)


def heat_map(description: str, days: Sequence[date], cells: Sequence[tuple[str, date, float | None]]) -> Markup:
    """Shades a share from 0 to 1 for each name and day. An unknown share gets a question mark."""
    names = sorted({name for name, _, _ in cells})
    has_numbers = len(names) <= _MOST_ROWS_WITH_NUMBERS
    height = _ROW if has_numbers else _ROW / 2
    rows = {name: 20 + (at + 0.5) * height for at, name in enumerate(names)}
    left, marks = _row_labels(rows, 220)
    width = (_HEAT_MAP_WIDTH - left) / len(days)
    middles = {day: left + (at + 0.5) * width for at, day in enumerate(days)}
    marks += [_text(str(day.day), x, 9, text_anchor="middle", fill=MUTED) for day, x in middles.items()]
    for name, day, share in cells:
        x, y, text = middles[day], rows[name], "?" if share is None else figure(100 * share, 0)
        title = _title(f"{name_text(name)}, {day.day} {day:%b}: {'unknown' if share is None else f'{text} %'}")
        box = {"x": x - width / 2, "y": y - height / 2, "width": width - 1.5, "height": height - 1.5}
        marks.append(_tag("rect", title, **box, fill="white" if share is None else _shade(share)))
        if has_numbers or share is None:
            ink = "white" if (share or 0) > 0.67 else INK
            marks.append(_text(text, x - 0.75, y - 0.75, class_="value", text_anchor="middle", font_size=11, fill=ink))
    keys = [] if has_numbers else [Key(f"{percent} %", _shade(percent / 100)) for percent in range(0, 101, 25)]
    return _legend(keys) + _svg(description, marks, viewBox=f"0 0 {_HEAT_MAP_WIDTH} {20 + len(rows) * height:g}")


def lines(
    description: str,
    curves: Mapping[str, Sequence[Point]],
    points: Mapping[str, Point],
    *,
    x_axis: tuple[str, float],
    y_axis: tuple[str, float],
    places: int,
) -> Markup:
    """Draws up to four curves, and flags some points. Each axis has a title, and runs from zero to its number."""
    (x_title, right), (y_title, top), bottom = x_axis, y_axis, 245
    x_ticks, y_ticks = ({at: text for at, text in _ticks(0, end, 8).items() if at <= end} for end in (right, top))
    left = _GAP + max(map(_width_of, y_ticks.values()))

    def place(x: float, y: float) -> Point:
        return left + x / right * (_WIDTH - 15 - left), bottom - y / top * 220

    marks = [_text(y_title, 0, 8, fill=MUTED)]
    marks.append(_text(x_title, place(right / 2, 0)[0], bottom + 32, text_anchor="middle", fill=MUTED))
    for tick, label in x_ticks.items():
        x, y = place(tick, top)
        marks.append(_tag("line", x1=x, x2=x, y1=y, y2=bottom, stroke=GRID))
        marks.append(_text(label, x, bottom + 14, text_anchor="middle", fill=MUTED))
    for tick, label in y_ticks.items():
        x, y = place(right, tick)
        marks.append(_tag("line", x1=left, x2=x, y1=y, y2=y, stroke=GRID))
        marks.append(_text(label, left - _GAP, y, text_anchor="end", fill=MUTED))
    for at, (name, curve) in enumerate(curves.items()):
        (colour, dashes), y = _LINE_STYLES[at], bottom + 56 + 18 * at
        stroke = {"stroke": colour, "stroke_width": 2.5, "stroke_dasharray": dashes}
        path = " ".join("{:.1f},{:.1f}".format(*place(*point)) for point in curve)
        marks.append(_tag("polyline", _title(name_text(name)), points=path, fill="none", **stroke))
        marks.append(_tag("line", x2=26, y1=y, y2=y, **stroke))
        marks.append(_text(_fitted(name_text(name), _WIDTH - 32), 32, y, fill=MUTED))
    for at, (label, point) in enumerate(points.items()):
        (x, y), flag = place(*point), 34 + 20 * at
        marks.append(_tag("line", x1=x, x2=x, y1=flag, y2=bottom, stroke=INK))
        marks.append(_tag("circle", _title(f"{label}, {figure(point[1], places)} {y_title}"), cx=x, cy=y, r=4.5))
        # A label lies on the side of its line that has more room.
        anchor, shift = ("end", -_GAP) if point[0] > right / 2 else ("start", _GAP)
        marks.append(_text(label, x + shift, flag, text_anchor=anchor, font_weight="bold"))
    return _svg(description, marks, viewBox=f"0 0 {_WIDTH} {bottom + 48 + 18 * len(curves)}")


def _ticks(low: float, high: float, most_steps: int = 4, least_step: float = 0) -> dict[float, str]:
    """Returns round numbers that span the range, each with its label."""
    high = high if high > low else low + 1
    rough = max((high - low) / most_steps, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * one for one in (1, 2, 5, 10) if power * one >= rough)
    places = max(0, -math.floor(math.log10(step) + 1e-9))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    return {step * at: figure(step * at, places) for at in range(first, last + 1)}


def _shade(share: float) -> str:
    channels = zip(bytes.fromhex(PALE[1:]), bytes.fromhex(DARK[1:]), strict=True)
    return "#" + bytes(round(pale + (dark - pale) * min(max(share, 0), 1)) for pale, dark in channels).hex()


def _row_labels(rows: Mapping[str, float], limit: float) -> tuple[float, list[str]]:
    """Returns the width that the labels take, and their marks."""
    shown = {name: _fitted(name_text(name), limit) for name in rows}
    right = max(map(_width_of, shown.values()), default=0)
    return right + _GAP, [_text(shown[name], right, y, text_anchor="end") for name, y in rows.items()]


def _fitted(text: str, limit: float) -> str:
    """Leaves out the middle of a text that is too wide, as names often differ only at one end."""
    if _width_of(text) <= limit:
        return text
    cuts = (f"{text[:kept]}…{text[-kept:]}" for kept in range(min(len(text) // 2, int(limit) // 10), 0, -1))
    return next(cut for cut in cuts if _width_of(cut) <= limit)


def _width_of(text: str) -> float:
    """Estimates the width in DejaVu Sans, which is the widest of the fonts that browsers fall back to."""

    def ems(letter: str) -> float:
        if not letter.isascii():
            return 1.3 if east_asian_width(letter) in "WF" else 1.1
        if letter in "fijlrtI .,:;/()-":
            return 0.42
        return 1 if letter in "mwMW%@" else 0.64 if letter.islower() or letter.isdigit() else 0.84

    return _FONT_SIZE * sum(map(ems, text))


def _legend(keys: Iterable[Key]) -> Markup:
    item = Markup('<li><i style="background: {}"></i>{}</li>')
    items = Markup().join(item.format(key.colour, _link(escape(name_text(key.name)), key.address)) for key in keys)
    return items and Markup('<ul class="legend">{}</ul>').format(items)


def _link(markup: str, address: str) -> Markup:
    return Markup(_tag("a", markup, href=escape(address)) if address else markup)


def _svg(description: str, marks: list[str], **attributes: str) -> Markup:
    style = {"font_size": _FONT_SIZE, "fill": INK}
    return Markup(_tag("svg", "".join(marks), role="img", aria_label=escape(description), **style, **attributes))


def _text(text: str, x: float | str, middle: float, **attributes: object) -> str:
    return _tag("text", escape(text), x=x, y=middle + _FONT_SIZE / 3, **attributes)


def _title(text: str) -> str:
    return f"<title>{escape(text)}</title>"


def _tag(name: str, content: str = "", /, **attributes: object) -> str:
    """The caller escapes the content and the attributes. A keyword such as `text_anchor` becomes `text-anchor`."""
    pairs = (
        f' {key.rstrip("_").replace("_", "-")}="{round(value, 2) if isinstance(value, float) else value}"'
        for key, value in attributes.items()
    )
    return f"<{name}{''.join(pairs)}>{content}</{name}>"
