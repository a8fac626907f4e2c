"""Draws charts as HTML and inline SVG, which need no script. page.css has their layout and their colours."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, count, cycle
from typing import Literal, NamedTuple
from unicodedata import east_asian_width
from zlib import crc32

from markupsafe import Markup, escape

from finops.common.figures import figure
from finops.common.safe_text import name_text

INK, MUTED, GRID, PALE = "var(--ink)", "var(--muted)", "var(--line)", "var(--pale)"
DARK, LIGHT, WASTE, OTHERS = "var(--dark)", "var(--light)", "var(--waste)", "var(--others)"
_HATCHES = [
    "".join(f"repeating-linear-gradient({angle}deg,var(--hatch) 0 {line}px,#0000 0 {gap}px)," for angle in angles)
    for line, gap in ((1.5, 7), (1, 4), (3, 8), (2, 12))
    for angles in ((45,), (135,), (45, 135), (90,), (0, 90), (0,))
]
_SERIES = [f"{hatch}var(--series-{number})" for hatch in ("", *_HATCHES) for number in range(10)]
_FONT_SIZE = 12
_WIDTH, _HEAT_MAP_WIDTH = 400, 920
_ROW, _GAP = 26, 6
_PLOTS = {"narrow": 200, "medium": 480, "broad": 860}
"""A plot of at least so many pixels shows that row of dates."""
_STEP_TITLES = {"day": "{0:%a} {0.day} {0:%b %Y}", "week": "Week of {0.day} {0:%b %Y}", "month": "{0:%B %Y}"}
_MOST_ROWS_WITH_NUMBERS = 40
_LINE_STYLES = ((DARK, "none"), (WASTE, "7 3"), (MUTED, "2 3"), ("var(--warn)", "9 3 2 3"))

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
    """The whole row leads to the first address among its bars."""


class Column(NamedTuple):
    step: date
    amount: Decimal
    colour: str
    name: str = ""
    address: str = ""


class Key(NamedTuple):
    name: str
    colour: str
    address: str = ""


def colours(names_in_order: Iterable[str]) -> dict[str, str]:
    """Gives each name a CSS background by its place alone: ten plain colours, then 240 hatched ones, and again."""
    return dict(zip(dict.fromkeys(names_in_order), cycle(_SERIES)))


def bars(description: str, parts: Sequence[Bar], legend: Mapping[str, str] | None = None, places: int = 2) -> Markup:
    """Draws horizontal bars, each with its text at its right. Bars with the same label share a row."""
    ends = [0, *(end for bar in parts for end in (bar.start, bar.end))]
    low, scale = min(ends), 100 / (max(ends) - min(ends) or 1)
    rows: dict[str, list[Bar]] = defaultdict(list)
    for bar in parts:
        rows[bar.label].append(bar)
    drawn, stops = [], count()
    for label, row in rows.items():
        marks, tip = _tag("u", style=f"left:{-low * scale:.2f}%") if low < 0 else "", ""
        for _, start, end, fill, text, _ in row:
            colour, right = legend[fill] if legend else fill, (max(start, end, 0) - low) * scale
            place = f"left:{(min(start, end) - low) * scale:.2f}%;width:{abs(end - start) * scale:.2f}%"
            marks += _tag("i", style=f"{place};--fill:{colour}")
            marks += text and _tag("span", escape(text), class_="value", style=f"left:{right:.2f}%")
            tip += _amount(Key(fill, colour), figure(Decimal(str(end)) - Decimal(str(start)), places))
        address = next((bar.address for bar in row if bar.address), "")
        tip = _tip(description, None if address else next(stops), name_text(label), tip) if legend else ""
        drawn.append(_tag("li", _tag("span", _link(label, address)) + _tag("div", marks) + tip, tabindex=-1))
    room = f"--room:{max((len(bar.text) for bar in parts), default=0) + 1}ch"
    keys = [Key(*key) for key in (legend or {}).items()]
    return _chart(description, keys, _tag("ul", "".join(drawn), class_="bars", style=room))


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
    """Stacks amounts by step, with credits below zero. A step is its first day, and a week begins on Monday."""
    stacks: dict[tuple[date, bool], Decimal] = defaultdict(Decimal)
    stacked: dict[date, list[tuple[Column, float]]] = defaultdict(list)
    for part in parts:
        side = part.step, part.amount > 0
        stacks[side] += part.amount
        stacked[part.step].append((part, float(stacks[side]) - min(float(part.amount), 0)))
    ends = [0, *map(float, stacks.values())]
    ticks = _ticks(min(ends), max(ends), least_step=10**-places)
    top, scale = max(ticks), 100 / (max(ticks) - min(ticks))
    drawn: list[str] = []
    for at, first in enumerate(steps):
        if first not in stacked and first not in not_run:
            continue
        title, rows = _STEP_TITLES[step].format(first), []
        for (_, amount, colour, name, address), end in stacked[first]:
            mark = _tag("i", style=f"top:{(top - end) * scale:.2f}%;height:{abs(float(amount)) * scale:.2f}%")
            rows.append(_amount(Key(name, colour, address), figure(amount, places), mark))
        total = figure(stacks[first, True] + stacks[first, False], places) if rows else "not run"
        if len(rows) != 1:
            rows.append(_tag("p", "<span>Total</span>" * bool(rows) + _tag("b", total), class_="total"))
        tip = _tip(description, len(drawn), f"{title}: {total}", _tag("b", title) + "".join(rows))
        kinds = ["late"] * (2 * at >= len(steps)) + ["not-run"] * (first in not_run)
        drawn.append(_tag("li", tip, class_=" ".join(kinds) or None, style=f"--at:{at}", tabindex=-1))
    axes = [_tag("div", _dates(steps, step, width), class_=f"dates {name}") for name, width in _PLOTS.items()]
    for tick, label in ticks.items():
        rule = f"top:{(top - tick) * scale:.2f}%"
        axes.append(_tag("p", _tag("span", label), class_=None if tick else "zero", style=rule))
    plot = _tag("div", "".join(axes), class_="axes", aria_hidden="true")
    plot += _tag("ol", "".join(drawn), class_="named" if any(part.name for part in parts) else None)
    style = f"--steps:{len(steps)};margin-left:{max(3, *map(len, ticks.values())) + 1}ch"
    keys = [*legend, *[Key("Not run", PALE)] * bool(not_run)]
    return _chart(description, keys, _tag("div", plot, class_="columns", style=style))


def heat_map(description: str, days: Sequence[date], cells: Sequence[tuple[str, date, float | None]]) -> Markup:
    """Shades a share from 0 to 1 for each name and day. An unknown share gets a question mark."""
    names = sorted({name for name, _, _ in cells})
    has_numbers = len(names) <= _MOST_ROWS_WITH_NUMBERS
    height = _ROW if has_numbers else _ROW / 2
    rows = {name: 20 + (at + 0.5) * height for at, name in enumerate(names)}
    shown = {y: _fitted(name_text(name), 220) for name, y in rows.items()}
    left = max(map(_width_of, shown.values()), default=0) + _GAP
    marks = [_text(label, left - _GAP, y, text_anchor="end") for y, label in shown.items()]
    width = (_HEAT_MAP_WIDTH - left) / len(days)
    middles = {day: left + (at + 0.5) * width for at, day in enumerate(days)}
    marks += [_text(str(day.day), x, 9, text_anchor="middle", fill=MUTED) for day, x in middles.items()]
    # The paler colour leaves the numbers readable in every cell.
    colour = "var(--heat)" if has_numbers else DARK
    boxes, numbers = [], []
    for name, day, share in cells:
        x, y, text = middles[day], rows[name], "?" if share is None else figure(100 * share, 0)
        title = f"{name_text(name)}, {day.day} {day:%b}: {'unknown' if share is None else f'{text} %'}"
        box = {"x": x - width / 2, "y": y - height / 2, "width": width - 1.5, "height": height - 1.5}
        boxes.append(_tag("rect", title=title, **box, opacity=0 if share is None else _strength(share)))
        if has_numbers or share is None:
            numbers.append(_text(text, x - 0.75, y - 0.75, class_="value"))
    marks += [_tag("g", "".join(boxes), fill=colour), _tag("g", "".join(numbers), text_anchor="middle", font_size=11)]
    shade = "color-mix(in srgb, {} {:.0%}, #0000)"
    keys = [Key(f"{25 * at} %", shade.format(colour, _strength(at / 4))) for at in range(5) if not has_numbers]
    return _legend(keys) + _svg(description, marks, f"0 0 {_HEAT_MAP_WIDTH} {20 + len(rows) * height:g}")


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
        marks.append(_tag("polyline", title=name_text(name), points=path, fill="none", **stroke))
        marks.append(_tag("line", x2=26, y1=y, y2=y, **stroke))
        marks.append(_text(_fitted(name_text(name), _WIDTH - 32), 32, y, fill=MUTED))
    for at, (label, point) in enumerate(points.items()):
        (x, y), flag = place(*point), 34 + 34 * at
        marks.append(_tag("line", x1=x, x2=x, y1=flag, y2=bottom, stroke=INK))
        marks.append(_tag("circle", title=f"{label}, {figure(point[1], places)} {y_title}", cx=x, cy=y, r=4.5))
        # A label lies on the side of its line that has more room.
        anchor, shift = ("end", -_GAP) if point[0] > right / 2 else ("start", _GAP)
        marks.append(_text(label, x + shift, flag, text_anchor=anchor, font_weight="bold"))
        marks.append(_text(figure(point[1], places), x + shift, flag + 14, text_anchor=anchor))
    return _svg(description, marks, f"0 0 {_WIDTH} {bottom + 48 + 18 * len(curves)}")


def _ticks(low: float, high: float, most_steps: int = 6, least_step: float = 0) -> dict[float, str]:
    """Returns round numbers that span the range, each with its label."""
    high = high if high > low else low + 1
    rough = max((high - low) / most_steps, least_step)
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(power * one for one in (1, 2, 5, 10) if power * one >= rough)
    places = max(0, -math.floor(math.log10(step) + 1e-9))
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    return {step * at: figure(step * at, places) for at in range(first, last + 1)}


def _dates(steps: Sequence[date], step: Step, width: int) -> str:
    """Labels as many steps as fit the width. The year stands under the first label, and wherever it changes."""
    *short, long = {"day": (1, 2, 7), "week": (1, 2, 4), "month": (1, 2, 3, 6, 12)}[step]
    needed = (36 if step == "month" else 45) * len(steps)
    stride = next(one for one in chain(short, count(long, long)) if one * width >= needed)
    start = (1 - steps[0].month) % min(stride, 12) if step == "month" else 0
    labels = []
    for at in range(start, len(steps), stride):
        day, is_new_year = steps[at], at == start or steps[at].year != steps[at - stride].year
        text = (f"{day:%b}" if step == "month" else f"{day.day} {day:%b}") + f"<br>{day.year}" * is_new_year
        labels.append(_tag("span", text, style=f"--at:{at}"))
    return "".join(labels)


def _tip(chart: str, number: int | None, name: str, content: str) -> str:
    """A chart's tips are one group of radio buttons, which is one stop for Tab, and the arrow keys move within it."""
    if number is None:
        return _tag("div", content, class_="tip")
    group = f"c{crc32(chart.encode()):x}"
    stop = f'<input type="radio" name="{group}" aria-label="{escape(name)}" aria-describedby="{group}-{number}"'
    return stop + (">" if number else " checked>") + _tag("div", content, class_="tip", id=f"{group}-{number}")


def _amount(key: Key, amount: str, mark: str = "") -> str:
    """A line of a tip. A column's mark lies inside its line, so that the two are one link."""
    content = mark + (key.name and _tag("span", escape(name_text(key.name)))) + _tag("b", amount)
    return _tag("a" if key.address else "p", content, href=key.address or None, style=f"--fill:{key.colour}")


def _strength(share: float) -> float:
    return 0.08 + 0.92 * min(max(share, 0), 1)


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
    items = "".join(_tag("li", _link(key.name, key.address), style=f"--fill:{key.colour}") for key in keys)
    return Markup(items and _tag("ul", items, class_="legend"))


def _link(name: str, address: str) -> str:
    return _tag("a", escape(name_text(name)), href=address) if address else str(escape(name_text(name)))


def _chart(description: str, keys: Iterable[Key], plot: str) -> Markup:
    return Markup(_tag("div", f"{_legend(keys)}{plot}", class_="chart", role="group", aria_label=description))


def _svg(description: str, marks: list[str], box: str) -> Markup:
    return Markup(_tag("svg", "".join(marks), role="img", aria_label=description, viewBox=box))


def _text(text: str, x: float | str, middle: float, **attributes: object) -> str:
    return _tag("text", escape(text), x=x, y=middle + _FONT_SIZE / 3, **attributes)


def _tag(name: str, content: str = "", /, *, title: object = "", **attributes: object) -> str:
    """The caller escapes `content`. A keyword such as `text_anchor` becomes `text-anchor`, and None is left out."""
    pairs = (
        f' {key.rstrip("_").replace("_", "-")}="{round(value, 2) if isinstance(value, float) else escape(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{''.join(pairs)}>{title and _tag('title', escape(title))}{content}</{name}>"
