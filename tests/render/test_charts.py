"""The charts place their marks by the figures, whatever the figures and the names are."""

import re
from datetime import date, timedelta
from decimal import Decimal

import pytest
from bs4 import BeautifulSoup

from finops.common.days import days_between
from finops.render import charts
from finops.render.charts import DARK, Bar, Column, Key

MARCH = days_between(date(2026, 3, 1), date(2026, 3, 31))
HOSTILE = '"></svg><script>\x07'


def parsed(chart):
    return BeautifulSoup(chart, "html.parser")


def texts(chart, selector):
    return [one.text for one in chart.select(selector)]


def boxes(chart):
    """Each mark's start and length in per cent."""
    return [tuple(map(float, re.findall(r"([\d.]+)%", mark["style"]))) for mark in chart.select("i")]


def lines_of(chart, selector):
    return [one.get_text(" ") for one in chart.select(selector)]


def months(first, number):
    return [date(first.year + at // 12, at % 12 + 1, 1) for at in range(first.month - 1, first.month - 1 + number)]


def test_credits_stack_below_zero_and_costs_above():
    amounts = {"a": 30, "b": -10, "c": 20, "d": -5}
    parts = [Column(MARCH[0], Decimal(amount), DARK, name) for name, amount in amounts.items()]
    chart = parsed(charts.columns("Cost", MARCH, parts, 2))
    assert texts(chart, ".axes p") == ["-20", "0", "20", "40", "60"]
    # The axis spans 80, so zero lies three quarters below the top.
    assert boxes(chart) == [(37.5, 37.5), (75, 12.5), (12.5, 25), (87.5, 6.25)]
    shown = ["Sun 1 Mar 2026", "a 30.00", "b -10.00", "c 20.00", "d -5.00", "Total 35.00"]
    assert (lines_of(chart, ".tip > *"), chart.input["aria-label"]) == (shown, "Sun 1 Mar 2026: 35.00")


@pytest.mark.parametrize(
    ("amounts", "ticks"),
    [
        ([], ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]),
        (["0"], ["0.0", "0.2", "0.4", "0.6", "0.8", "1.0"]),
        (["0.000000000001"], ["0.00", "0.01"]),
        (["0.4"], ["0.0", "0.1", "0.2", "0.3", "0.4"]),
        (["-7"], ["-8", "-6", "-4", "-2", "0"]),
        (["3500000"], ["0", "1,000,000", "2,000,000", "3,000,000", "4,000,000"]),
    ],
)
def test_one_day_gets_round_ticks(amounts, ticks):
    parts = [Column(MARCH[1], Decimal(amount), DARK) for amount in amounts]
    chart = parsed(charts.columns("Cost", MARCH[1:2], parts, 2))
    assert (texts(chart, ".axes p"), lines_of(chart, ".dates")) == (ticks, ["2 Mar 2026"] * 3)


@pytest.mark.parametrize(
    ("step", "steps", "expected"),
    [
        ("day", days_between(date(2025, 12, 18), date(2026, 1, 14)), "18 Dec 2025, 25 Dec, 1 Jan 2026, 8 Jan"),
        (
            "week",
            [date(2025, 12, 1) + timedelta(weeks=at) for at in range(7)],
            "1 Dec 2025, 15 Dec, 29 Dec, 12 Jan 2026",
        ),
        ("month", months(date(2025, 3, 1), 12), "Apr 2025, Jul, Oct, Jan 2026"),
        ("month", months(date(2016, 5, 1), 120), "Jan 2017, Jan 2019, Jan 2021, Jan 2023, Jan 2025"),
    ],
)
def test_a_phone_gets_a_few_dates_with_the_year_where_it_changes(step, steps, expected):
    assert ", ".join(lines_of(parsed(charts.columns("Cost", steps, [], 2, step=step)), ".narrow span")) == expected


@pytest.mark.parametrize(("step", "title"), [("week", "Week of 1 Jun 2026"), ("month", "June 2026")])
def test_a_step_that_was_not_run_says_so_and_one_without_cost_says_nothing(step, title):
    steps = [date(2026, 6, 1), date(2027, 2, 1)]
    chart = parsed(charts.columns("Cost", steps, [], 2, step=step, not_run=steps[:1]))
    assert (texts(chart, ".legend li"), lines_of(chart, ".tip")) == (["Not run"], [f"{title} not run"])


def test_a_name_has_its_colour_by_its_place_and_shares_it_with_none_of_two_hundred():
    names = [f"team-{at}" for at in range(1000)]
    colours = charts.colours(names)
    assert list(colours) == names
    assert len({charts.OTHERS, *(colours[name] for name in names[:200])}) == 201
    assert charts.colours([*names[:30], names[0], names[30]]) == {name: colours[name] for name in names[:31]}


def test_a_negative_bar_ends_where_the_others_start():
    chart = parsed(charts.bars("Cost", [Bar("a", 0, 30, DARK, "30.00"), Bar("b", 0, -10, DARK, "-10.00")]))
    assert (boxes(chart), chart.u["style"]) == ([(25, 75), (0, 25)], "left:25.0%")


def test_each_part_of_a_row_has_its_own_amount():
    parts = [Bar("a", 0, 0.1, "Direct"), Bar("a", 0.1, 0.3, "Idle", "0.300")]
    chart = parsed(charts.bars("Cost", parts, {"Direct": DARK, "Idle": charts.LIGHT}, places=3))
    assert (boxes(chart), lines_of(chart, ".tip > *")) == ([(0, 33.33), (33.33, 66.67)], ["Direct 0.100", "Idle 0.200"])
    assert (texts(chart, ".legend li"), texts(chart, ".bars li > span, .value")) == (["Direct", "Idle"], ["a", "0.300"])


def test_bars_of_nothing_have_no_length():
    assert boxes(parsed(charts.bars("Cost", []))) == []
    assert boxes(parsed(charts.bars("Cost", [Bar("a", 0, 0, DARK, "0.00")]))) == [(0, 0)]


def test_a_long_name_keeps_both_ends_and_is_whole_in_the_title():
    name = f"start-{'x' * 80}-end"
    chart = parsed(charts.heat_map("Busy", MARCH, [(name, MARCH[0], 1)]))
    assert re.fullmatch("start-x{1,12}…x{1,12}-end", texts(chart, "text")[0])
    assert chart.title.text == f"{name}, 1 Mar: 100 %"


def test_a_heat_map_of_many_rows_has_a_legend_in_place_of_numbers():
    cells = [("full", MARCH[0], 1.0), ("unknown", MARCH[0], None)]
    few = parsed(charts.heat_map("Busy", MARCH, cells))
    assert (texts(few, "text.value"), texts(few, "li")) == (["100", "?"], [])
    shades = {box.text: float(box["opacity"]) for box in few.select("rect")}
    assert shades == {"full, 1 Mar: 100 %": 1, "unknown, 1 Mar: unknown": 0}
    many = parsed(charts.heat_map("Busy", MARCH, cells + [(f"n{at}", MARCH[0], 0.5) for at in range(39)]))
    assert (texts(many, "text.value"), texts(many, "li")) == (["?"], ["0 %", "25 %", "50 %", "75 %", "100 %"])


def test_names_and_addresses_stay_text():
    axis, part = (HOSTILE, 1), Column(MARCH[0], Decimal(1), DARK, HOSTILE, HOSTILE)
    stacked = [Bar(HOSTILE, 0, 1, HOSTILE, HOSTILE), Bar("b", 0, 1, HOSTILE, address=HOSTILE)]
    for drawn, links in (
        (charts.bars(HOSTILE, stacked, {HOSTILE: DARK}), 1),
        (charts.columns(HOSTILE, MARCH, [part], 2, legend=[Key(HOSTILE, DARK, HOSTILE)]), 2),
        (charts.heat_map(HOSTILE, MARCH, [(HOSTILE, MARCH[0], 1)]), 0),
        (charts.lines(HOSTILE, {HOSTILE: [(0, 0), (1, 1)]}, {HOSTILE: (1, 1)}, x_axis=axis, y_axis=axis, places=2), 0),
    ):
        chart = parsed(drawn)
        assert (chart.script, chart.find(role=True)["aria-label"]) == (None, HOSTILE)
        assert [link["href"] for link in chart.select("a")] == [HOSTILE] * links
        assert '"></svg><script>\\x07' in chart.text
