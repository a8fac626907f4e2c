"""Works out how the cost of a GPU-hour moves with each input."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.planning.case import Case
from finops.planning.options import typed_value
from finops.planning.scenario import price_years
from finops.views.planning.rows import Row

_GRID_STEPS = 5


class Factor(Row, frozen=True):
    name: str
    low: float
    high: float
    cost_at_low: float
    cost_at_high: float
    swing: float


class Axis(Row, frozen=True):
    name: str
    values: list[float]


class Grid(Row, frozen=True):
    rows: Axis
    columns: Axis
    cost_per_gpu_hour: list[list[float]]


class Sensitivity:
    def __init__(self, workspace: Workspace, case: Case, typed_ranges: Sequence[str], grid: str | None) -> None:
        def costs(changes: Sequence[dict[str, Any]]) -> list[float]:
            years = price_years(workspace, [replace(case.scenario, **one) for one in changes], case.day)
            return [year.cost_per_gpu_hour() for year in years]

        self.class_, self.site, self.currency = case.node_class, case.site, workspace.settings.currency
        ranges = _ranges(workspace, case, typed_ranges)
        self.cost_per_gpu_hour, *ends = costs([{}, *({name: end} for name, span in ranges.items() for end in span)])
        factors = [
            Factor(name, *span, at_low, at_high, abs(at_high - at_low))
            for (name, span), at_low, at_high in zip(ranges.items(), ends[::2], ends[1::2], strict=True)
        ]
        self.factors = sorted(factors, key=lambda factor: -factor.swing)
        names = grid.split(",") if grid else [one.name for one in self.factors[:2]]
        pair = [_factor("--grid", name, ranges) for name in names]
        if len(pair) != 2 or pair[0] == pair[1]:
            choices = ", ".join(ranges)
            raise ConfigError(f"--grid: give two different inputs, as utilisation,years. Choose from: {choices}.")
        rows, columns = (_axis(name, *ranges[name]) for name in pair)
        cells = costs([{rows.name: down, columns.name: across} for down in rows.values for across in columns.values])
        self.grid = Grid(rows, columns, [cells[at : at + _GRID_STEPS] for at in range(0, len(cells), _GRID_STEPS)])
        self.assumptions = case.assumptions


def _axis(name: str, low: float, high: float) -> Axis:
    return Axis(name, [low + (high - low) * step / (_GRID_STEPS - 1) for step in range(_GRID_STEPS)])


def _ranges(workspace: Workspace, case: Case, typed: Sequence[str]) -> dict[str, tuple[float, float]]:
    base, is_euro = case.scenario, workspace.settings.currency == "EUR"
    usual = {
        "utilisation": (0.3, 1.0),
        "years": (3.0, 5.0),
        "energy_price": (0.034, 0.20) if is_euro else (base.energy_price / 2, base.energy_price * 2),
        "pue": (1.15, 1.80),
        "opex": (base.opex / 2, base.opex * 2),
        "residual_value": (0.0, 0.4 * (base.capex - base.prepaid)),
    }
    if not base.years:
        # A lease has nothing to write off.
        del usual["years"], usual["residual_value"]
    ranges = {
        name: (min(low, getattr(base, name)), max(high, getattr(base, name))) for name, (low, high) in usual.items()
    }
    for text in typed:
        name, _, span = text.partition("=")
        if span.count(":") != 1:
            raise ConfigError(f"--range: write '{text}' as NAME=LOW:HIGH, such as opex=13000:75000.")
        name = _factor("--range", name, ranges)
        low, high = sorted(
            typed_value(workspace.price_book, case.day, name, end, base.capex) for end in span.split(":")
        )
        ranges[name] = low, high
    return ranges


def _factor(option: str, text: str, ranges: dict[str, tuple[float, float]]) -> str:
    if (name := text.strip().lower().replace("-", "_")) not in ranges:
        raise ConfigError(f"{option}: '{text}' is no input. Choose from: {', '.join(ranges)}.")
    return name
