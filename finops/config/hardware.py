"""hardware.yaml: what sites, node classes and storage pools cost."""

import re
from datetime import date
from typing import Annotated, Any, Self

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from finops.config.currency_signs import SIGN, Currencies, split_marks
from finops.config.fields import (
    Currency,
    Day,
    Globs,
    KeyedError,
    Number,
    PositiveNumber,
    Section,
    Text,
    nearest,
    repeated,
)
from finops.config.yaml_file import NodeError, scalars

_MONEY_KEYS = ("energy_price_kwh", "shared_opex_per_year", "residual_value", "capex", "opex_per_year")
_NO_WORKSPACE = Currencies()


def split_currency(text: str, currencies: Currencies = _NO_WORKSPACE) -> tuple[str, str | None]:
    """'140000 USD' as its number and its currency."""
    number, marks = split_marks(text)
    return number, currencies.code(*marks) if marks else None


def spell_out_signs(root: yaml.Node, currency: str, place: object = None) -> None:
    """Puts its code in place of each currency sign in the file's amounts."""
    sections = {key.value: value for key, value in root.value} if isinstance(root, yaml.MappingNode) else {}
    rates = sections.get("exchange_rates")
    rated = [str(key.value).upper() for key, _ in rates.value] if isinstance(rates, yaml.MappingNode) else []
    for keys, node in scalars(root):
        if any(key in _MONEY_KEYS for key in keys[2:]) and re.search(SIGN, node.value, re.IGNORECASE):
            try:
                number, marks = split_marks(node.value)
                if marks:
                    node.value = f"{number} {Currencies(currency, rated).code(*marks, place=place)}"
            except ValueError as problem:
                raise NodeError(node, f"{'.'.join(keys)}: {problem}") from None


class Amount(Section):
    """Money; without a currency it is in the workspace's."""

    value: Number
    currency: Currency | None = None

    @classmethod
    def _expand(cls, data: Any) -> Any:
        if isinstance(data, Amount | dict):
            return data
        if data is None:
            raise ValueError("has no amount. Inside {...} write numbers without commas, as 140000")
        if isinstance(data, list):
            raise ValueError("takes one amount. Only exchange rates, PUE, energy prices and opex may be dated")
        number, currency = split_currency(str(data))
        return {"value": number, "currency": currency}


def _no_grouping_points(value: Any) -> Any:
    """Nobody pays 140.000 to the tenth of a cent: in much of Europe that is 140 thousand."""
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _no_grouping_points(inner)
    elif isinstance(value, str) and re.search(r"(?<![\d.,])[1-9]\d{0,2}\.\d\d0(?![\d.])", value):
        raise ValueError(f"'{value}' could be a decimal or a thousands separator. Write it without the point")
    return value


_LargeSums = BeforeValidator(_no_grouping_points)


class _Step(Section):
    since: Day = Field(alias="from")
    value: Amount


def _as_steps(value: Any) -> Any:
    if isinstance(value, list):
        return value
    return [value if isinstance(value, dict) else {"from": date.min, "value": Amount.model_validate(value)}]


def _by_date(steps: list[_Step]) -> list[_Step]:
    if day := repeated(str(step.since) for step in steps):
        raise ValueError(f"has two values from {day}. Keep one")
    return sorted(steps, key=lambda step: step.since)


def _plain(steps: list[_Step]) -> list[_Step]:
    if any(step.value.currency for step in steps):
        raise ValueError("is a plain number. Remove the currency")
    return steps


def _above_zero(steps: list[_Step]) -> list[_Step]:
    if any(step.value.value == 0 for step in steps):
        raise ValueError("must be above 0")
    return steps


def _at_least_one(steps: list[_Step]) -> list[_Step]:
    if any(step.value.value < 1 for step in steps):
        raise ValueError("must be at least 1: it is the site's total power divided by the power of its machines")
    return steps


DatedAmount = Annotated[list[_Step], Field(min_length=1), BeforeValidator(_as_steps), AfterValidator(_by_date)]
DatedNumber = Annotated[DatedAmount, AfterValidator(_plain)]


def value_on(steps: list[_Step], day: date) -> Amount | None:
    return next((step.value for step in reversed(steps) if step.since <= day), None)


class Site(Section):
    pue: Annotated[DatedNumber, AfterValidator(_at_least_one)]
    energy_price_kwh: DatedAmount
    shared_opex_per_year: Annotated[dict[str, DatedAmount], _LargeSums] = {}
    grid_co2_g_per_kwh: DatedNumber | None = None


class Split(Section):
    gpu: Number = 0
    cpu: Number = 0
    ram: Number = 0


class Sharing(Section):
    replicas: int = Field(default=1, ge=1)
    mig_profile: str | None = None

    @model_validator(mode="after")
    def _is_profile(self) -> Self:
        if self.mig_profile and not re.fullmatch(r"(\dc\.)?[1-8]g\.\d+gb\S*", self.mig_profile):
            raise KeyedError("mig_profile", f"'{self.mig_profile}' is no MIG profile. Write it as 2g.20gb")
        return self


class Equipment(Section):
    """What is bought, powered and written off."""

    power_kw: Number
    depreciation_years: PositiveNumber
    residual_value: Annotated[Amount, _LargeSums] = Amount(value=0)
    capex: Annotated[dict[str, Amount], _LargeSums] = Field(min_length=1)
    opex_per_year: Annotated[dict[str, DatedAmount], _LargeSums] = {}


class NodeClass(Equipment):
    gpu_model: str | None = None
    gpus: int = Field(default=0, ge=0, le=1024)
    cpu_cores: PositiveNumber
    ram_gib: PositiveNumber
    host_power_kw: Number | None = None
    split: Split | None = None
    sharing: Sharing | None = None
    mig_slices: int | None = Field(default=None, ge=1, le=8)

    @model_validator(mode="after")
    def _can_be_split(self) -> Self:
        if self.split and self.split.gpu + self.split.cpu + self.split.ram == 0:
            raise KeyedError("split", "at least one share must be above 0")
        if self.gpus and not self.split and not ("gpus" in self.capex and self.capex["gpus"].value):
            raise ValueError("has GPUs, but nothing says what they cost. Add a capex line `gpus`, or a `split`")
        if not self.gpus and self.split and self.split.gpu:
            raise KeyedError("split", "gives a share to gpu, but the class has none. Set `gpus`, or remove the share")
        if not self.gpus and not self.split and "gpus" in self.capex and self.capex["gpus"].value:
            raise KeyedError("capex", "has a line `gpus`, but the class has none. Set `gpus`, or rename the line")
        if self.power_kw >= 200:
            raise KeyedError("power_kw", f"no node draws {self.power_kw:g} kW. Give kilowatts, not watts")
        if self.host_power_kw is not None and self.host_power_kw > self.power_kw:
            raise KeyedError("host_power_kw", "is the part of power_kw that is not GPUs, so it cannot be larger")
        return self


class StoragePool(Equipment):
    cluster: Text
    site: Text
    capacity_gib: PositiveNumber
    storage_classes: Globs = ["*"]
    in_service: Day
    retired: Day | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.retired and self.retired <= self.in_service:
            raise KeyedError("retired", "must be after in_service")
        return self


class Hardware(Section):
    exchange_rates: dict[Currency, Annotated[DatedNumber, AfterValidator(_above_zero)]] = {}
    sites: dict[Text, Site] = Field(min_length=1)
    classes: dict[Text, NodeClass] = Field(min_length=1)
    storage: dict[Text, StoragePool] = {}

    @model_validator(mode="after")
    def _pools_have_sites(self) -> Self:
        for name, pool in self.storage.items():
            if pool.site not in self.sites:
                raise KeyedError(
                    "storage", f"{name} is at the unknown site '{pool.site}'. {nearest(pool.site, self.sites)}"
                )
            if name in self.classes:
                raise KeyedError("storage", f"'{name}' is also a node class. Give the pool its own name")
        return self
