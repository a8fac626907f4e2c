"""Parses the figures and names that are typed on the command line."""

from collections.abc import Sequence
from datetime import date
from decimal import Decimal

from finops.common.errors import ConfigError, listing
from finops.config.amounts import split_currency
from finops.config.fields import nearest
from finops.config.hardware import Hardware
from finops.config.price_book import PriceBook
from finops.config.spelling import parse_number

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


def typed_amount(book: PriceBook, day: date, name: str, text: str) -> float:
    """Only what is carried forward may be negative."""
    is_negative = name == "carry" and text.strip().startswith("-")
    try:
        number, currency = split_currency(text.strip()[1:] if is_negative else text, book.currencies)
        value = float(parse_number(number, None if "," in number else "."))
    except ValueError as problem:
        raise ConfigError(f"{option_name(name)}: {problem}.") from None
    if not 0 <= value <= 1e12:
        raise ConfigError(f"{option_name(name)}: '{text}' is out of range. Give an amount of 0 or more.")
    return (-value if is_negative else value) * book.rate(currency, day, option_name(name))


def typed_value(book: PriceBook, day: date, name: str, text: str, capex: float) -> float:
    if name == "residual_value" and text.strip().endswith("%"):
        return capex * typed_amount(book, day, name, text.strip().removesuffix("%")) / 100
    if name in _AMOUNTS:
        return typed_amount(book, day, name, text)
    number = typed_number(name, text)
    return int(number) if name in _WHOLE else float(number)


def choose(option: str, name: str | None, valid: Sequence[str]) -> str:
    if name is None and len(valid) == 1:
        return valid[0]
    if name is None:
        raise ConfigError(f"Give {option}. Choose from: {listing(list(valid), most=30)}.")
    if name not in valid:
        guess = nearest(name, valid)
        choices = f" Choose from: {listing(list(valid), most=30)}." if guess.endswith("?") else ""
        raise ConfigError(f"{option}: '{name}' is not in the price book. {guess}{choices}")
    return name


def refuse_rented(hardware: Hardware, name: str | None, why: str) -> None:
    if name in hardware.rented_classes:
        raise ConfigError(f"--class: {name} is rented by the hour, so {why}")
    if name is None and not (hardware.classes or hardware.storage):
        raise ConfigError(f"Every class of the price book is rented by the hour, so {why}")
