"""Draws the cost over time, stacked by the first key that it is grouped by."""

from datetime import date

from markupsafe import Markup

from finops.render import charts
from finops.views.cost import Cost
from finops.views.names import value_title

_COLOURS = (charts.DARK, charts.WASTE, "#3d9488", "#9b6bb5", "#b9a23a", charts.LIGHT)
"""The last colour is for all other values."""


def trend_chart(cost: Cost, key_title: str) -> Markup:
    period, warehouse = cost.selection.period, cost.visit.reader.warehouse

    def step_of(day: date) -> date:
        return day.replace(day=1) if cost.is_by_month else day

    parts = [
        charts.Column(row["step"], row["cost"], _COLOURS[-1], "All others")
        if row["name"] is None
        else charts.Column(
            row["step"], row["cost"], _COLOURS[row["place"] - 1], value_title(cost.keys[0], row["name"], warehouse.say)
        )
        for row in cost.over_time()
    ]
    names = {part.colour: part.name for part in parts}
    steps = list(dict.fromkeys(map(step_of, period.days)))
    run = set(map(step_of, set(period.days) - set(period.missing)))
    return charts.columns(
        f"Cost over time by {key_title}. The table below has the totals.",
        steps,
        parts,
        warehouse.places,
        step="month" if cost.is_by_month else "day",
        legend=[charts.Key(names[colour], colour) for colour in _COLOURS if colour in names],
        not_run=[step for step in steps if step not in run],
    )
