"""Holds one node's inputs, and works out what a year of it costs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

from finops.common.errors import ConfigError
from finops.config.amounts import Amount
from finops.config.cost_lines import DatedAmount
from finops.config.hardware import Hardware, NodeClass, Site
from finops.config.node_shape import Split
from finops.config.register import Placement
from finops.config.workspace import Workspace
from finops.engine.database import Rows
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


class Year:
    """Energy is drawn only while the node is available."""

    def __init__(self, one: Scenario, row: Mapping[str, float]) -> None:
        self.scenario, self.available_hours = one, HOURS_PER_YEAR * one.availability
        occasional = {"shared_assets": one.shared_assets, "cost_of_capital": row["capital"]}
        self.lines = {"depreciation": row["depreciation"], "energy": row["energy"] * one.availability}
        self.lines |= {"opex": row["opex"], "site_opex": row["site_opex"] + one.weighted_site_opex}
        self.lines |= {name: amount for name, amount in occasional.items() if amount}
        self.total = sum(self.lines.values())
        # This is the capex less the residual value, and with prepaid lines renewed.
        self.written_off = row["depreciation"] * one.years

    def cost_per_gpu_hour(self, utilisation: float | None = None) -> float:
        return self.total / (self.scenario.gpus * self.available_hours * (utilisation or self.scenario.utilisation))


def from_price_book(workspace: Workspace, class_name: str, site_name: str, day: date) -> Scenario:
    """Describes a node that is bought on `day`."""
    book, year = workspace.price_book, year_of_new_node(workspace, class_name, site_name, day)
    node, site = book.hardware.classes[class_name], book.hardware.sites[site_name]

    def converted(amount: Amount, place: str) -> float:
        return amount.value * book.rate(amount.currency, day, place)

    def on_day(steps: DatedAmount, place: str) -> float:
        return converted(book.value(steps, day, place), place)

    return Scenario(
        gpus=node.gpus,
        residual_value=converted(node.residual_value, f"classes.{class_name}.residual_value"),
        years=node.depreciation_years,
        power_kw=node.power_kw,
        pue=on_day(site.pue, f"sites.{site_name}.pue"),
        energy_price=on_day(site.energy_price_kwh, f"sites.{site_name}.energy_price_kwh"),
        site_opex=float(year["equal_site_opex"]),
        site_nodes=max(book.nodes_at(site_name, day), 1),
        **{name: float(year[name] or 0) for name in ("capex", "opex", *OCCASIONAL)},
    )


def site_cost_of_one_more(workspace: Workspace, class_name: str, site_name: str, day: date) -> float:
    """Sums a year of the site's lines that are priced per unit. The site's totals do not grow with another node."""
    hardware = workspace.price_book.hardware
    site = hardware.sites[site_name]
    by_unit = {
        key: {name: line for name, line in getattr(site, key).items() if line.per}
        for key in ("shared_opex_per_year", "shared_opex_per_month")
    }
    hardware = hardware.model_copy(update={"sites": {site_name: site.model_copy(update=by_unit)}, "assets": {}})
    [row] = _years_of_new_nodes(workspace, hardware, {class_name: site_name}, day)
    return float(row["site_opex"])


def price_years(workspace: Workspace, scenarios: Sequence[Scenario], day: date) -> list[Year]:
    """Prices them all at once, each as the one node of a class and a site of its own."""
    named = {f"{number:06}": one for number, one in enumerate(scenarios)}
    classes = {name: _class(one) for name, one in named.items()}
    hardware = Hardware(sites={name: _site(one) for name, one in named.items()}, classes=classes)
    hardware = hardware.model_copy(update={"cost_of_capital": workspace.price_book.hardware.cost_of_capital})
    return list(map(Year, scenarios, _years_of_new_nodes(workspace, hardware, {name: name for name in named}, day)))


def _years_of_new_nodes(workspace: Workspace, hardware: Hardware, sites: Mapping[str, str], day: date) -> Rows:
    """The estate has one node of each class that `sites` places, and no other."""
    nodes = [Placement("", name, name, site, day, date.max, day) for name, site in sites.items()]
    book = replace(workspace.price_book, hardware=hardware, placements=nodes)
    return read_priced(workspace, book, day, "yearly_cost", depreciation="daily", energy="rated")


def _class(one: Scenario) -> NodeClass:
    if one.capex and not one.years:
        raise ConfigError("The class is leased, so it has no life over which to write off --capex. Add --years.")
    if one.prepaid > one.capex:
        raise ConfigError(f"The capex includes {one.prepaid:g} of prepaid lines, so it cannot be less. Raise it.")
    if one.residual_value > one.capex - one.prepaid:
        capex = f"the capex ({one.capex - one.prepaid:g}{' without prepaid lines' if one.prepaid else ''})"
        raise ConfigError(f"The residual value ({one.residual_value:g}) is above {capex}. Lower it.")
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


def _site(one: Scenario) -> Site:
    energy = {"pue": Amount(value=one.pue), "energy_price_kwh": Amount(value=one.energy_price)}
    return Site.model_validate(energy | {"shared_opex_per_year": {"all": Amount(value=one.site_opex / one.site_nodes)}})
