"""Reads the amounts and rates of hardware.yaml, with their currencies and their changes over time."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, BeforeValidator, Field

from finops.common.errors import ConfigError
from finops.config.currency_signs import SIGN, Currencies, split_marks
from finops.config.fields import Currency, Number, Section, such_that
from finops.config.spelling import parse_number
from finops.config.steps import Step, as_steps, by_date
from finops.config.yaml_file import scalars

_MONEY_KEYS = (
    "energy_price_kwh",
    "shared_opex_per_year",
    "shared_opex_per_month",
    "residual_value",
    "capex",
    "opex_per_year",
    "opex_per_month",
    "price_per_hour",
)
_LINE_TERMS = ("by", "classes", "nodes", "per", "years")
"""A line may have these keys beside its amount. They hold no money, though `workers-1` has the sign `rs` in it."""
_NO_WORKSPACE = Currencies()


def split_currency(text: str, currencies: Currencies = _NO_WORKSPACE) -> tuple[str, str | None]:
    """Splits '140000 USD' into its number and its currency."""
    number, marks = split_marks(text)
    return number, currencies.code(*marks) if marks else None


def _is_money(keys: tuple[str, ...]) -> bool:
    inner = [key for key in keys[2:] if key != "<<"]
    at = next((at for at, key in enumerate(inner) if key in _MONEY_KEYS), None)
    return at is not None and not any(key in _LINE_TERMS for key in inner[at + 2 :])


def spell_out_signs(root: yaml.Node, path: Path, currency: str, also_rated: Iterable[str] = ()) -> None:
    """Replaces each currency sign in the file's amounts with a code. Another file has the rates of `also_rated`."""
    sections = {key.value: value for key, value in root.value} if isinstance(root, yaml.MappingNode) else {}
    rates = sections.get("exchange_rates")
    rated = [str(key.value).upper() for key, _ in rates.value] if isinstance(rates, yaml.MappingNode) else []
    rated = list(dict.fromkeys([*rated, *also_rated]))
    for keys, node in scalars(root):
        if _is_money(keys) and re.search(SIGN, node.value, re.IGNORECASE):
            try:
                number, marks = split_marks(node.value)
                if marks:
                    node.value = f"{number} {Currencies(currency, rated).code(*marks)}"
            except ValueError as problem:
                raise ConfigError(f"{path}, line {node.start_mark.line + 1}: {'.'.join(keys)}: {problem}.") from None


class Amount(Section):
    """An amount without a currency is in the workspace's currency."""

    value: Number
    currency: Currency | None = None

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, Amount | dict):
            return data
        if data is None:
            raise ValueError("has no amount. Inside {...} write numbers without commas, as 140000")
        if isinstance(data, list):
            raise ValueError("takes one amount. For a later purchase, add a capex line with `from`")
        number, currency = split_currency(str(data))
        return {"value": number, "currency": currency}


def _no_grouping_points(value: Any, *, is_line: bool = False) -> Any:
    """Nobody pays 140.000 to the tenth of a cent: in much of Europe that is 140 thousand."""
    if isinstance(value, dict):
        for key, inner in value.items():
            if not (is_line and key in _LINE_TERMS):
                _no_grouping_points(inner, is_line=True)
    elif isinstance(value, list):
        for inner in value:
            _no_grouping_points(inner)
    elif isinstance(value, str) and re.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d\d0(?![\d.])", value):
        raise ValueError(f"'{value}' could be a decimal or a thousands separator. Write it without the point")
    return value


LargeSums = BeforeValidator(_no_grouping_points)


def _as_steps(value: Any) -> Any:
    return as_steps(value if isinstance(value, list | dict) else Amount.model_validate(value))


def _each_step(holds: Callable[[Amount], bool], problem: str) -> AfterValidator:
    return such_that(lambda steps: all(holds(step.value) for step in steps), problem)


def _from_percent(value: Any) -> Any:
    if isinstance(value, list):
        return [_from_percent(step) for step in value]
    if isinstance(value, dict):
        return {key: _from_percent(inner) if key == "value" else inner for key, inner in value.items()}
    if isinstance(value, str) and value.strip().endswith("%"):
        return f"{parse_number(value.strip().removesuffix('%').strip(), '.') / 100:f}"
    return value


def _below_one(steps: list[Step[Amount]]) -> list[Step[Amount]]:
    for rate in (step.value.value for step in steps):
        if rate >= 1:
            raise ValueError(f"{rate:g} would be {rate * 100:g} % a year. For {rate:g} %, write {rate / 100:g}")
    return steps


Steps = Annotated[list[Step[Amount]], Field(min_length=1), BeforeValidator(_as_steps), AfterValidator(by_date)]
DatedNumber = Annotated[Steps, _each_step(lambda one: not one.currency, "is a plain number. Remove the currency")]
ExchangeRate = Annotated[DatedNumber, _each_step(lambda one: one.value > 0, "must be above 0")]
_PUE_CURE = "must be at least 1: it is the site's total power divided by the power of its machines"
Pue = Annotated[DatedNumber, _each_step(lambda one: one.value >= 1, _PUE_CURE)]
YearlyRate = Annotated[DatedNumber, BeforeValidator(_from_percent), AfterValidator(_below_one)]
