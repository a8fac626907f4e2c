"""Cost over time as stacked bars. Vega takes longer for a chart than a whole page may, so the template draws it."""

import math
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import NamedTuple

from finops.common.figures import figure
from finops.portal.cost import Cost
from finops.portal.names import value_title
from finops.showback.charts import DARK, LIGHT, WASTE

_COLOURS = (DARK, WASTE, "#3d9488", "#9b6bb5", "#b9a23a", LIGHT)
"""The last is for the rest."""
_HEIGHT = 100


class Bar(NamedTuple):
    step: int
    top: float
    height: float
    colour: str
    text: str


@dataclass(frozen=True)
class Trend:
    bars: list[Bar]
    steps: list[str]
    not_run: list[int]
    ticks: list[str]
    """From the top down, evenly spaced."""
    legend: dict[str, str]
    """By colour."""

    @classmethod
    def of(cls, cost: Cost) -> "Trend":
        period, warehouse, rows = cost.selection.period, cost.visit.reader.warehouse, cost.over_time()

        def step_of(day: date) -> date:
            return day.replace(day=1) if cost.is_by_month else day

        steps = {step: at for at, step in enumerate(dict.fromkeys(map(step_of, period.days)))}
        titles = [f"{step:%b %Y}" if cost.is_by_month else f"{step.day} {step:%b}" for step in steps]
        reach: dict[tuple[date, bool], float] = defaultdict(float)
        tops = []
        for row in rows:
            amount = float(row["cost"])
            reach[row["step"], amount > 0] += amount
            tops.append(reach[row["step"], amount > 0] - min(amount, 0))
        ticks = _ticks(min([0, *reach.values()]), max([0.01, *reach.values()]))
        unit, bars, legend = _HEIGHT / (ticks[0] - ticks[-1]), [], {}
        for row, top in zip(rows, tops, strict=True):
            is_rest, at = row["name"] is None, steps[row["step"]]
            colour = _COLOURS[-1 if is_rest else row["place"] - 1]
            legend[colour] = "All others" if is_rest else value_title(cost.keys[0], row["name"], warehouse.say)
            text = f"{titles[at]}, {legend[colour]}: {figure(row['cost'], warehouse.places)}"
            bars.append(
                Bar(at, round((ticks[0] - top) * unit, 2), round(abs(float(row["cost"])) * unit, 2), colour, text)
            )
        run = set(map(step_of, set(period.days) - set(period.missing)))
        places = max(0, -math.floor(math.log10(ticks[0] - ticks[1]) + 1e-9))
        return cls(
            bars,
            titles,
            [at for step, at in steps.items() if step not in run],
            [figure(tick, places) for tick in ticks],
            {colour: legend[colour] for colour in _COLOURS if colour in legend},
        )


def _ticks(low: float, high: float) -> list[float]:
    rough = (high - low) / 4
    power = 10 ** math.floor(math.log10(rough))
    step = next(power * one for one in (1, 2, 5, 10) if power * one >= rough)
    return [step * at for at in range(math.ceil(high / step - 1e-9), math.floor(low / step + 1e-9) - 1, -1)]
