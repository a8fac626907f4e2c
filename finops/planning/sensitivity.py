"""Works out how the cost of a GPU-hour moves with each input."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.planning.options import typed_value
from finops.planning.scenario import price_years
from finops.planning.tco import Case

_GRID_STEPS = 5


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


def sensitivity(workspace: Workspace, case: Case, typed_ranges: Sequence[str], grid: str | None) -> dict[str, Any]:
    ranges = _ranges(workspace, case, typed_ranges)

    def costs(changes: Sequence[dict[str, Any]]) -> list[float]:
        return [
            year.cost_per_gpu_hour()
            for year in price_years(workspace, [replace(case.scenario, **one) for one in changes], case.day)
        ]

    base, *ends = costs([{}, *({name: end} for name, span in ranges.items() for end in span)])
    factors: Rows = [
        {
            "name": name,
            "low": low,
            "high": high,
            "cost_at_low": at_low,
            "cost_at_high": at_high,
            "swing": abs(at_high - at_low),
        }
        for (name, (low, high)), at_low, at_high in zip(ranges.items(), ends[::2], ends[1::2], strict=True)
    ]
    factors.sort(key=lambda factor: -factor["swing"])
    pair = (
        [_factor("--grid", name, ranges) for name in grid.split(",")] if grid else [one["name"] for one in factors[:2]]
    )
    if len(pair) != 2 or pair[0] == pair[1]:
        raise ConfigError(f"--grid: give two different inputs, as utilisation,years. Choose from: {', '.join(ranges)}.")
    rows, columns = (
        [low + (high - low) * step / (_GRID_STEPS - 1) for step in range(_GRID_STEPS)]
        for low, high in map(ranges.__getitem__, pair)
    )
    cells = costs([dict(zip(pair, values, strict=True)) for values in product(rows, columns)])
    return {
        "class": case.node_class,
        "site": case.site,
        "currency": workspace.settings.currency,
        "cost_per_gpu_hour": base,
        "factors": factors,
        "grid": {
            "rows": {"name": pair[0], "values": rows},
            "columns": {"name": pair[1], "values": columns},
            "cost_per_gpu_hour": [cells[at : at + _GRID_STEPS] for at in range(0, len(cells), _GRID_STEPS)],
        },
        "assumptions": case.assumptions,
    }
