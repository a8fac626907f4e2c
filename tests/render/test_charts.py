"""The charts place their marks by the figures, whatever the figures and the names are."""

import re
from datetime import date
from decimal import Decimal

import pytest
from bs4 import BeautifulSoup

from finops.common.days import days_between
from finops.render import charts
from finops.render.charts import DARK, Bar, Column

MARCH = days_between(date(2026, 3, 1), date(2026, 3, 31))
HOSTILE = '"></svg><script>\x07'


def parsed(chart):
    return BeautifulSoup(chart, "html.parser")


def texts(chart, selector):
    return [one.text for one in chart.select(selector)]


def boxes(chart, *names):
    return {box.text: tuple(float(box[name]) for name in names) for box in chart.select("rect")}


def test_credits_stack_below_zero_and_costs_above():
    amounts = {"a": 30, "b": -10, "c": 20, "d": -5}
    parts = [Column(MARCH[0], Decimal(amount), DARK, name) for name, amount in amounts.items()]
    chart = parsed(charts.columns("Cost", MARCH, parts, 2))
    assert texts(chart, "text") == ["-20", "0", "20", "40", "60", "1 Mar", "8 Mar", "15 Mar", "22 Mar", "29 Mar"]
    # The axis spans 80 in 160 pixels, so zero lies 120 below the top.
    assert boxes(chart, "y", "height") == {
        "1 Mar, a: 30.00": (60, 60),
        "1 Mar, b: -10.00": (120, 20),
        "1 Mar, c: 20.00": (20, 40),
        "1 Mar, d: -5.00": (140, 10),
    }


@pytest.mark.parametrize(
    ("amounts", "ticks"),
    [
        ([], ["0.0", "0.5", "1.0"]),
        (["0"], ["0.0", "0.5", "1.0"]),
        (["0.000000000001"], ["0.00", "0.01"]),
        (["0.3"], ["0.0", "0.1", "0.2", "0.3"]),
        (["-7"], ["-8", "-6", "-4", "-2", "0"]),
        (["2500000"], ["0", "1,000,000", "2,000,000", "3,000,000"]),
    ],
)
def test_one_day_gets_round_ticks(amounts, ticks):
    parts = [Column(MARCH[1], Decimal(amount), DARK) for amount in amounts]
    assert texts(parsed(charts.columns("Cost", MARCH[1:2], parts, 2)), "text") == [*ticks, "2 Mar"]


def test_months_are_labelled_as_they_fit_and_those_not_run_are_marked():
    months = [date(2026, number, 1) for number in range(1, 13)]
    chart = parsed(charts.columns("Cost", months, [], 2, step="month", not_run=months[1:2]))
    assert texts(chart, "text")[3:] == ["Jan 2026", "Apr 2026", "Jul 2026", "Oct 2026"]
    assert (texts(chart, "li"), texts(chart, "rect")) == (["Not run"], ["Feb 2026: not run"])


def test_a_negative_bar_ends_where_the_others_start():
    chart = parsed(charts.bars("Cost", [Bar("a", 0, 30, DARK, "30.00"), Bar("b", 0, -10, DARK, "-10.00")]))
    (zero, cost), (start, credit) = (boxes(chart, "x", "width")[name] for name in ("a: 30.00", "b: -10.00"))
    assert (start + credit, 3 * credit, float(chart.line["x1"])) == pytest.approx((zero, cost, zero), abs=0.03)


def test_each_part_of_a_row_has_its_own_amount():
    parts = [Bar("a", 0, 0.1, "Direct"), Bar("a", 0.1, 0.3, "Idle", "0.300")]
    chart = parsed(charts.bars("Cost", parts, {"Direct": DARK, "Idle": charts.LIGHT}, places=3))
    assert boxes(chart, "y") == {"a, Direct: 0.100": (4.5,), "a, Idle: 0.200": (4.5,)}
    assert (texts(chart, "li"), texts(chart, "text")) == (["Direct", "Idle"], ["a", "0.300"])


def test_bars_of_nothing_have_no_length():
    assert texts(parsed(charts.bars("Cost", [])), "rect") == []
    assert boxes(parsed(charts.bars("Cost", [Bar("a", 0, 0, DARK, "0.00")])), "width") == {"a: 0.00": (0,)}


def test_a_long_name_keeps_both_ends_and_is_whole_in_the_title():
    name = f"start-{'x' * 80}-end"
    chart = parsed(charts.bars("Cost", [Bar(name, 0, 1, DARK, "1.00")]))
    assert re.fullmatch("start-x{1,9}…x{1,9}-end", texts(chart, "text")[0])
    assert chart.title.text == f"{name}: 1.00"


def test_a_heat_map_of_many_rows_has_a_legend_in_place_of_numbers():
    cells = [("full", MARCH[0], 1.0), ("unknown", MARCH[0], None)]
    few = parsed(charts.heat_map("Busy", MARCH, cells))
    assert (texts(few, "text.value"), texts(few, "li")) == (["100", "?"], [])
    assert {box.text: box["fill"] for box in few.select("rect")} == {
        "full, 1 Mar: 100 %": DARK,
        "unknown, 1 Mar: unknown": "white",
    }
    many = parsed(charts.heat_map("Busy", MARCH, cells + [(f"n{at}", MARCH[0], 0.5) for at in range(39)]))
    assert (texts(many, "text.value"), texts(many, "li")) == (["?"], ["0 %", "25 %", "50 %", "75 %", "100 %"])


def test_names_stay_text():
    axis, part = (HOSTILE, 1), Column(MARCH[0], Decimal(1), DARK, HOSTILE)
    for drawn in (
        charts.bars(HOSTILE, [Bar(HOSTILE, 0, 1, DARK, "1")]),
        charts.columns(HOSTILE, MARCH, [part], 2, legend=[charts.Key(HOSTILE, DARK)]),
        charts.heat_map(HOSTILE, MARCH, [(HOSTILE, MARCH[0], 1)]),
        charts.lines(HOSTILE, {HOSTILE: [(0, 0), (1, 1)]}, {HOSTILE: (1, 1)}, x_axis=axis, y_axis=axis, places=2),
    ):
        chart = parsed(drawn)
        assert (chart.script, chart.svg["aria-label"]) == (None, HOSTILE)
        assert '"></svg><script>\\x07' in chart.title.text
