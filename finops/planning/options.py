"""Parses the figures that are typed on the command line."""

from collections.abc import Mapping
from dataclasses import replace
from datetime import date
from decimal import Decimal
from typing import Any

from finops.common.errors import ConfigError
from finops.config.price_book import PriceBook
from finops.config.spelling import parse_number
from finops.planning.scenario import Scenario, typed_amount

_AMOUNTS = ("capex", "residual_value", "energy_price", "opex", "site_opex")
# Each range has its least value, its greatest, and whether the least is itself allowed.
_RANGES = {
    "gpus": (1, 1024, True),
    "gpus_per_node": (1, 1024, True),
    "site_nodes": (1, 1e6, True),
    "years": (0.1, 50, True),
    "power_kw": (0, 199, True),
    "pue": (1, 10, True),
    "availability": (0, 1, False),
    "utilisation": (0, 1, False),
    "max_utilisation": (0, 1, False),
    "headroom": (0, 5, True),
    "growth": (-0.99, 20, True),
    "peak_factor": (1, 1000, True),
    "active_hours": (0, 24, False),
    "p99_ttft_ms": (200, 1e6, True),
}
_WHOLE = ("gpus", "gpus_per_node", "site_nodes")
_SHARES = ("availability", "utilisation", "max_utilisation", "headroom", "growth")


def option_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def typed_number(name: str, text: str) -> Decimal:
    least, most, may_be_least = _RANGES.get(name, (0, 1e15, False))
    is_percent = name in _SHARES and text.strip().endswith("%")
    try:
        value = parse_number(text.strip().removesuffix("%") if is_percent else text, None if "," in text else ".")
    except ValueError as problem:
        raise ConfigError(f"{option_name(name)}: {problem}.") from None
    value = value / 100 if is_percent else value
    if not least <= float(value) <= most or (value == least and not may_be_least) or (name in _WHOLE and value % 1):
        kind = "a whole number" if name in _WHOLE else "a number"
        span = f"from {least:g} to {most:g}" if may_be_least else f"above {least:g} and at most {most:g}"
        example = ", as 0.7 or 70%" if name in _SHARES else ""
        raise ConfigError(f"{option_name(name)}: '{text}' is out of range. Give {kind} {span}{example}.")
    return value


def typed_value(book: PriceBook, day: date, name: str, text: str, capex: float) -> float:
    if name == "residual_value" and text.strip().endswith("%"):
        return capex * typed_amount(book, text.strip().removesuffix("%"), day, option_name(name)) / 100
    if name in _AMOUNTS:
        return typed_amount(book, text, day, option_name(name))
    number = typed_number(name, text)
    return int(number) if name in _WHOLE else float(number)


def overridden(scenario: Scenario, typed: Mapping[str, str], book: PriceBook, day: date) -> Scenario:
    # Capex comes first, as the residual value may be a share of it.
    for name in sorted(typed, key=lambda name: name != "capex"):
        change: dict[str, Any] = {name: typed_value(book, day, name, typed[name], scenario.capex)}
        scenario = replace(scenario, **change)
    return scenario
