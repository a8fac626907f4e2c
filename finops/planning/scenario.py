"""One node's inputs, and what a year of it costs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from finops.common.errors import ConfigError, listing
from finops.config.fields import nearest
from finops.config.hardware import Amount, DatedAmount, Hardware, NodeClass, Site, Split, split_currency
from finops.config.price_book import PriceBook
from finops.config.register import Placement
from finops.config.spelling import parse_number
from finops.config.workspace import Workspace
from finops.stages.prices import read_priced

HOURS_PER_YEAR = 8760


@dataclass(frozen=True)
class Scenario:
    """Amounts are in the workspace's currency."""

    gpus: int
    capex: float
    residual_value: float
    years: float
    power_kw: float
    pue: float
    energy_price: float
    opex: float
    site_opex: float
    site_nodes: int
    availability: float = 1
    utilisation: float = 1


@dataclass(frozen=True)
class Year:
    """The planning formulas. Energy is drawn only while the node is available."""

    scenario: Scenario
    lines: dict[str, float]

    @property
    def total(self) -> float:
        return sum(self.lines.values())

    @property
    def available_hours(self) -> float:
        return HOURS_PER_YEAR * self.scenario.availability

    def cost_per_gpu_hour(self, utilisation: float | None = None) -> float:
        return self.total / (self.scenario.gpus * self.available_hours * (utilisation or self.scenario.utilisation))

    def cost_per_1m_tokens(self, tokens_per_second: float) -> float:
        return self.cost_per_gpu_hour() * 1e6 / (tokens_per_second * 3600)

    def break_even_utilisation(self, cloud_price: float) -> float:
        """Above 1 means never."""
        return self.cost_per_gpu_hour(1) / cloud_price

    def payback_months(self, cloud_price: float) -> float | None:
        rent = cloud_price * self.scenario.gpus * self.available_hours * self.scenario.utilisation
        saved = rent - (self.total - self.lines["depreciation"])
        return 12 * self.scenario.capex / saved if saved > 0 else None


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


def converted(book: PriceBook, amount: Amount, day: date, place: str) -> float:
    return amount.value * book.rate(amount.currency, day, place)


def typed_amount(book: PriceBook, text: str, day: date, option: str) -> float:
    try:
        number, currency = split_currency(text, book.currencies)
        value = float(parse_number(number, None if "," in number else "."))
    except ValueError as problem:
        raise ConfigError(f"{option}: {problem}.") from None
    if not 0 <= value <= 1e12:
        raise ConfigError(f"{option}: '{text}' is out of range. Give an amount of 0 or more.")
    return converted(book, Amount(value=value, currency=currency), day, option)


def from_price_book(workspace: Workspace, class_name: str, site_name: str, day: date) -> Scenario:
    """A node bought on `day`."""
    book = workspace.price_book
    node, site = book.hardware.classes[class_name], book.hardware.sites[site_name]
    in_class, in_site = f"classes.{class_name}", f"sites.{site_name}"

    def on_day(steps: DatedAmount, place: str) -> float:
        return converted(book, book.value(steps, day, place), day, place)

    return Scenario(
        gpus=node.gpus,
        capex=sum(converted(book, amount, day, f"{in_class}.capex") for amount in node.capex.values()),
        residual_value=converted(book, node.residual_value, day, f"{in_class}.residual_value"),
        years=node.depreciation_years,
        power_kw=node.power_kw,
        pue=on_day(site.pue, f"{in_site}.pue"),
        energy_price=on_day(site.energy_price_kwh, f"{in_site}.energy_price_kwh"),
        opex=sum(on_day(steps, f"{in_class}.opex_per_year.{line}") for line, steps in node.opex_per_year.items()),
        site_opex=sum(
            on_day(steps, f"{in_site}.shared_opex_per_year.{line}") for line, steps in site.shared_opex_per_year.items()
        ),
        site_nodes=max(sum(one.site == site_name and one.is_in_service(day) for one in book.placements), 1),
    )


def price_years(workspace: Workspace, scenarios: Sequence[Scenario], day: date) -> list[Year]:
    """Prices them all at once, each as the one node of a class and a site of its own."""
    for one in scenarios:
        if one.residual_value > one.capex:
            raise ConfigError(
                f"The residual value ({one.residual_value:g}) is above the capex ({one.capex:g}). Lower it."
            )
    names = [f"{number:06}" for number in range(len(scenarios))]
    named = dict(zip(names, scenarios, strict=True))
    hardware = Hardware(
        sites={name: _site(one) for name, one in named.items()},
        classes={name: _class(one) for name, one in named.items()},
    )
    book = replace(
        workspace.price_book,
        hardware=hardware,
        placements=[Placement("", name, name, name, day, date.max, day) for name in names],
    )
    rows: list[dict[str, Any]] = read_priced(workspace, book, day, "yearly_cost", depreciation="daily", energy="rated")
    return [
        Year(
            one,
            {
                "depreciation": row["depreciation"],
                "energy": row["energy"] * one.availability,
                "opex": row["opex"],
                "site_opex": row["site_opex"],
            },
        )
        for one, row in zip(scenarios, rows, strict=True)
    ]


def _site(one: Scenario) -> Site:
    shared = {"all": Amount(value=one.site_opex / one.site_nodes)}
    return Site.model_validate(
        {
            "pue": Amount(value=one.pue),
            "energy_price_kwh": Amount(value=one.energy_price),
            "shared_opex_per_year": shared,
        }
    )


def _class(one: Scenario) -> NodeClass:
    money = {
        "capex": {"all": Amount(value=one.capex)},
        "residual_value": Amount(value=one.residual_value),
        "opex_per_year": {"all": Amount(value=one.opex)},
    }
    size = {"gpus": one.gpus, "cpu_cores": 1, "ram_gib": 1, "split": Split(gpu=1)}
    return NodeClass.model_validate(money | size | {"power_kw": one.power_kw, "depreciation_years": one.years})
