"""Scales charts, which the templates draw as HTML and inline SVG without a script. page.css has their colours."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import date
from decimal import Decimal
from itertools import chain, count, cycle
from typing import Literal, NamedTuple
from unicodedata import east_asian_width
from zlib import crc32

from markupsafe import Markup

from finops.common.figures import figure
from finops.common.safe_text import name_text
from finops.render.templating import templates_beside

DARK, LIGHT, WASTE, OTHERS, PALE = (f"var(--{name})" for name in ("dark", "light", "waste", "others", "pale"))
_HATCHES = [
    "".join(f"repeating-linear-gradient({angle}deg,var(--hatch) 0 {line}px,#0000 0 {gap}px)," for angle in angles)
    for line, gap in ((1.5, 7), (1, 4), (3, 8), (2, 12))
    for angles in ((45,), (135,), (45, 135), (90,), (0, 90), (0,))
]
_SERIES = [f"{hatch}var(--series-{number})" for hatch in ("", *_HATCHES) for number in range(10)]
WEEKDAYS = ("Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun")
_FONT_SIZE, _GAP = 12, 6
_PLOTS = {"narrow": 200, "medium": 480, "broad": 860}
"""A plot of at least so many pixels shows that row of dates."""
_STEP_TITLES = {"day": "{0:%a} {0.day} {0:%b %Y}", "week": "Week of {0.day} {0:%b %Y}", "month": "{0:%B %Y}"}
_MOST_ROWS_WITH_NUMBERS = 40
_TEMPLATES = templates_beside(__file__, finalize=lambda value: round(value, 2) if isinstance(value, float) else value)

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

    @property
    def amount(self) -> Decimal:
        return Decimal(str(self.end)) - Decimal(str(self.start))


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


def hatched(colour: str) -> str:
    return _HATCHES[0] + colour


def colours(names_in_order: Iterable[str]) -> dict[str, str]:
    """Gives each name a CSS background by its place alone: ten plain colours, then 240 hatched ones, and again."""
    return dict(zip(dict.fromkeys(names_in_order), cycle(_SERIES)))


def bars(description: str, parts: Sequence[Bar], legend: Mapping[str, str] | None = None, places: int = 2) -> Markup:
    """Draws horizontal bars, each with its text at its right. Bars with the same label share a row."""
    ends = [0, *(end for bar in parts for end in (bar.start, bar.end))]
    rows: dict[str, list[Bar]] = defaultdict(list)
    for bar in parts:
        rows[bar.label].append(bar)
    axis = {"low": min(ends), "scale": 100 / (max(ends) - min(ends) or 1)}
    room, fills = max((len(bar.text) for bar in parts), default=0) + 1, legend or {}
    keys = [Key(*key) for key in fills.items()]
    return _drawn("bars", description, **axis, rows=rows, room=room, fills=fills, keys=keys, places=places)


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
    drawn = [
        (at, _STEP_TITLES[step].format(day), stacks[day, True] + stacks[day, False], day not in not_run, stacked[day])
        for at, day in enumerate(steps)
        if day in stacked or day in not_run
    ]
    return _drawn(
        "columns",
        description,
        ticks=ticks,
        top=max(ticks),
        scale=100 / (max(ticks) - min(ticks)),
        margin=max(3, *map(len, ticks.values())) + 1,
        steps=len(steps),
        dates={name: _dates(steps, step, width) for name, width in _PLOTS.items()},
        is_named=any(part.name for part in parts),
        stacks=drawn,
        keys=[*legend, *[Key("Not run", PALE)] * bool(not_run)],
        places=places,
    )


def heat_map(description: str, days: Sequence[date], cells: Sequence[tuple[str, date, float | None]]) -> Markup:
    """Shades a share from 0 to 1 for each name and day. An unknown share gets a question mark."""
    rows = {name: at for at, name in enumerate(sorted({name for name, _, _ in cells}))}
    labels, has_numbers = [_fitted(name, 220) for name in rows], len(rows) <= _MOST_ROWS_WITH_NUMBERS
    boxes = [
        (name_text(name), f"{day.day} {day:%b}", rows[name], days.index(day), *_shade(share))
        for name, day, share in cells
    ]
    # The paler colour leaves the numbers readable in every cell.
    colour, shades = ("var(--heat)", []) if has_numbers else (DARK, [_shade(at / 4) for at in range(5)])
    keys = [Key(f"{percent} %", f"color-mix(in srgb, {colour} {strength:.0%}, #0000)") for percent, strength in shades]
    axes = {"labels": labels, "left": max(map(_width_of, labels), default=0) + _GAP, "heads": [one.day for one in days]}
    return _drawn("heat_map", description, **axes, cells=boxes, has_numbers=has_numbers, colour=colour, keys=keys)


def week_map(description: str, shares: Mapping[int, float | None]) -> Markup:
    """Shades a share from 0 to 1 for each hour of the week, from the first of Monday."""
    boxes = [(WEEKDAYS[at // 24], f"{at % 24:02}:00", *divmod(at, 24), *_shade(share)) for at, share in shares.items()]
    axes = {"labels": WEEKDAYS, "left": max(map(_width_of, WEEKDAYS)) + _GAP, "heads": range(24)}
    return _drawn("heat_map", description, **axes, cells=boxes, has_numbers=True, colour="var(--heat)", keys=[])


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
    (x_title, right), (y_title, top) = x_axis, y_axis
    x_ticks, y_ticks = ({at: text for at, text in _ticks(0, end, 8).items() if at <= end} for end in (right, top))
    axes = {"x_title": x_title, "x_ticks": x_ticks, "right": right, "y_title": y_title, "y_ticks": y_ticks, "top": top}
    left = _GAP + max(map(_width_of, y_ticks.values()))
    return _drawn("lines", description, **axes, left=left, curves=curves, points=points, places=places, fitted=_fitted)


def _drawn(kind: str, description: str, **values: object) -> Markup:
    group = f"c{crc32(description.encode()):x}"
    return Markup(_TEMPLATES.get_template(f"{kind}.html").render(values, description=description, group=group))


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


def _dates(steps: Sequence[date], step: Step, width: int) -> Iterator[tuple[int, str, int | None]]:
    """Labels as many steps as fit the width. The year stands under the first label, and wherever it changes."""
    *short, long = {"day": (1, 2, 7), "week": (1, 2, 4), "month": (1, 2, 3, 6, 12)}[step]
    needed = (36 if step == "month" else 45) * len(steps)
    stride = next(one for one in chain(short, count(long, long)) if one * width >= needed)
    start = (1 - steps[0].month) % min(stride, 12) if step == "month" else 0
    for at in range(start, len(steps), stride):
        day, is_new_year = steps[at], at == start or steps[at].year != steps[at - stride].year
        yield at, f"{day:%b}" if step == "month" else f"{day.day} {day:%b}", day.year if is_new_year else None


def _shade(share: float | None) -> tuple[str, float]:
    """Returns the share in per cent, and how strong its colour is."""
    return ("", 0) if share is None else (figure(100 * share, 0), 0.08 + 0.92 * min(max(share, 0), 1))


def _fitted(name: str, limit: float) -> str:
    """Leaves out the middle of a text that is too wide, as names often differ only at one end."""
    if _width_of(text := name_text(name)) <= limit:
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
