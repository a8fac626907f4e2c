"""Holds one node's inputs, and works out what a year of it costs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from finops.common.errors import ConfigError, listing
from finops.config.amounts import Amount, split_currency
from finops.config.cost_lines import DatedAmount
from finops.config.fields import nearest
from finops.config.hardware import Hardware, NodeClass, Site
from finops.config.node_shape import Split
from finops.config.price_book import PriceBook
from finops.config.register import Placement
from finops.config.spelling import parse_number
from finops.config.workspace import Workspace
from finops.stages.prices import read_priced, year_of_new_node

HOURS_PER_YEAR = 8760
OCCASIONAL = ("prepaid", "prepaid_years", "weighted_site_opex", "shared_assets", "cost_of_capital")
"""Few price books have these inputs, so they are shown only if they are not 0."""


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
    prepaid: float = 0
    """This part of the capex has a life of its own."""
    prepaid_years: float = 0
    weighted_site_opex: float = 0
    """This is the node's part of the site's costs that are not shared equally."""
    shared_assets: float = 0
    """This is the node's part of the shared assets."""
    cost_of_capital: float = 0


@dataclass(frozen=True)
class Year:
    """Holds the planning formulas. Energy is drawn only while the node is available."""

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

    def rent(self, cloud_price: float) -> float:
        """Returns the rent of as many useful hours."""
        return cloud_price * self.scenario.gpus * self.available_hours * self.scenario.utilisation

    def payback_months(self, cloud_price: float) -> float | None:
        saved = self.rent(cloud_price) - (
            self.total - self.lines["depreciation"] - self.lines.get("cost_of_capital", 0)
        )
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
    """Describes a node that is bought on `day`."""
    book, year = workspace.price_book, year_of_new_node(workspace, class_name, site_name, day)
    node, site = book.hardware.classes[class_name], book.hardware.sites[site_name]

    def on_day(steps: DatedAmount, place: str) -> float:
        return converted(book, book.value(steps, day, place), day, place)

    return Scenario(
        gpus=node.gpus,
        residual_value=converted(book, node.residual_value, day, f"classes.{class_name}.residual_value"),
        years=node.depreciation_years,
        power_kw=node.power_kw,
        pue=on_day(site.pue, f"sites.{site_name}.pue"),
        energy_price=on_day(site.energy_price_kwh, f"sites.{site_name}.energy_price_kwh"),
        site_opex=float(year["equal_site_opex"]),
        site_nodes=max(sum(one.site == site_name and one.is_in_service(day) for one in book.placements), 1),
        **{name: float(year[name] or 0) for name in ("capex", "opex", *OCCASIONAL)},
    )


def site_cost_of_one_more(workspace: Workspace, class_name: str, site_name: str, day: date) -> float:
    """Sums a year of the site's lines that are priced per unit. The site's totals do not grow with another node."""
    book = workspace.price_book
    site = book.hardware.sites[site_name]
    by_unit = {
        key: {name: line for name, line in getattr(site, key).items() if line.per}
        for key in ("shared_opex_per_year", "shared_opex_per_month")
    }
    hardware = book.hardware.model_copy(update={"sites": {site_name: site.model_copy(update=by_unit)}, "assets": {}})
    alone = [Placement("", class_name, class_name, site_name, day, date.max, day)]
    [row] = read_priced(
        workspace, replace(book, hardware=hardware, placements=alone), day, "yearly_cost", energy="rated"
    )
    return float(row["site_opex"])


def price_years(workspace: Workspace, scenarios: Sequence[Scenario], day: date) -> list[Year]:
    """Prices them all at once, each as the one node of a class and a site of its own."""
    for one in scenarios:
        _check(one)
    names = [f"{number:06}" for number in range(len(scenarios))]
    named = dict(zip(names, scenarios, strict=True))
    hardware = Hardware(
        sites={name: _site(one) for name, one in named.items()},
        classes={name: _class(one) for name, one in named.items()},
    )
    book = replace(
        workspace.price_book,
        hardware=hardware.model_copy(update={"cost_of_capital": workspace.price_book.hardware.cost_of_capital}),
        placements=[Placement("", name, name, name, day, date.max, day) for name in names],
    )
    rows: list[dict[str, Any]] = read_priced(workspace, book, day, "yearly_cost", depreciation="daily", energy="rated")
    return [Year(one, _lines(one, row)) for one, row in zip(scenarios, rows, strict=True)]


def _check(one: Scenario) -> None:
    if one.capex and not one.years:
        raise ConfigError("The class is leased, so it has no life over which to write off --capex. Add --years.")
    if one.prepaid > one.capex:
        raise ConfigError(f"The capex includes {one.prepaid:g} of prepaid lines, so it cannot be less. Raise it.")
    if one.residual_value > one.capex - one.prepaid:
        capex = f"the capex ({one.capex - one.prepaid:g}{' without prepaid lines' if one.prepaid else ''})"
        raise ConfigError(f"The residual value ({one.residual_value:g}) is above {capex}. Lower it.")


def _lines(one: Scenario, row: dict[str, Any]) -> dict[str, float]:
    occasional = {"shared_assets": one.shared_assets, "cost_of_capital": row["capital"]}
    return {
        "depreciation": row["depreciation"],
        "energy": row["energy"] * one.availability,
        "opex": row["opex"],
        "site_opex": row["site_opex"] + one.weighted_site_opex,
        **{name: amount for name, amount in occasional.items() if amount},
    }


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
    money: dict[str, Any] = {"opex_per_year": {"all": Amount(value=one.opex)}}
    if one.capex:
        prepaid = {"prepaid": {"value": one.prepaid, "years": one.prepaid_years}} if one.prepaid else {}
        money |= {
            "capex": {"all": Amount(value=one.capex - one.prepaid), **prepaid},
            "residual_value": Amount(value=one.residual_value),
            "depreciation_years": one.years,
        }
    size = {"gpus": one.gpus, "cpu_cores": 1, "ram_gib": 1, "split": Split(gpu=1)}
    return NodeClass.model_validate(money | size | {"power_kw": one.power_kw})
