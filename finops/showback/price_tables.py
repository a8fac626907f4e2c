"""The tables that lead from a rate to capex and opex lines. The terminal and the portal both show them."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from finops.common.errors import listing
from finops.common.figures import figure, whole_cents
from finops.config.settings import Settings
from finops.render.table import Table
from finops.views.derivation import Derivation
from finops.views.rates import Price, Rates
from finops.views.wording import RESOURCES, UNITS

_STEPS = {
    "energy": ("Energy", "Energy is what the energy of these hours cost, less that of the lines below."),
    "capital": ("Capital", "Capital is the mean cost of capital of these hours, less that of the lines below."),
    "changed": ("Since changed", "Since changed is the price that the run had, less today's for that day."),
    "card": ("Rate card", "The rate card's rate is charged in place of what the hour cost."),
}


def rate_tables(rates: Rates, places: int) -> Iterator[Table]:
    """One for each class and resource, which ends in the mean rate that was charged."""
    lines = {(one.node_class, one.resource != "gpu", one.resource): one for one in rates.stretches}
    for _, line in sorted(lines.items()):
        rows = [one for one in rates.stretches if (one.node_class, one.resource) == (line.node_class, line.resource)]
        table = Table(f"{line.node_class}, {RESOURCES[line.resource]}: the hours at each price")
        table.text("Price", [f"Price {one.number}" for one in rows])
        table.text("Used", [" to ".join(map(str, sorted({one.first_day, one.last_day}))) for one in rows])
        table.text("On", [listing(one.nodes, most=3) for one in rows])
        if steps := [name for name in _STEPS if any(name in one.steps for one in rows)]:
            table.number("Price book", [one.steps.get("book") for one in rows], 6, missing="")
        for name in steps:
            table.change(_STEPS[name][0], [one.steps.get(name) for one in rows], 6)
            table.notes.append(_STEPS[name][1])
        table.number("Rate", [one.rate for one in rows], 6)
        table.number(UNITS[line.unit], [one.hours for one in rows], 3)
        table.number("Cost", whole_cents([one.cost for one in rows], unit=Decimal(1).scaleb(-places)), places)
        table.total("Charged", figure(line.line_rate, 6), figure(line.line_hours, 3), figure(line.line_cost, places))
        yield table


def price_tables(price: Price) -> list[Table]:
    """Of the nodes that had the price, they name only those that were used."""
    source, groups = price.book or (None, [])
    used = [group | {"nodes": sorted(price.nodes.intersection(group.get("nodes", ())))} for group in groups]
    return [table for group in used if source for table in group_tables(source.settings, group)]


def is_service(group: dict[str, Any]) -> bool:
    return bool(group["resources"][0]["resource"].startswith("service/"))


def group_tables(settings: Settings, group: dict[str, Any]) -> Iterator[Table]:
    """Shows how the price of a row of price_group or rent_group follows from the price book."""
    currency, is_owned, title = settings.currency, "site" in group, ""
    if is_owned:
        parts = Derivation(group, currency, settings.depreciation == "monthly").rows()
        nodes = "" if is_service(group) else f": {listing(group['nodes'], most=4)}"
        table = Table(f"{group['node_class']} at {group['site']}{nodes}", parts)
        table.text("Part", 0)
        table.text("From", 1)
        table.number(f"{currency} a day", 2)
        table.total("Service" if is_service(group) else "Node", figure(group["cost_per_day"], 3))
        yield table
        if is_service(group):
            return
    else:
        converted = f" {group['currency']} × {group['exchange_rate']:g}" * (group["currency"] != currency)
        title = (
            f"{group['node_class']} from {group['provider']}: {figure(group['price_per_hour'], 4)}{converted} an hour"
        )
    table = Table(title or "Divided over its resources", group["resources"])
    table.text("Resource", [RESOURCES[one["resource"]] for one in table.rows])
    table.number("Share", [f"{one['share']:.1%}" for one in table.rows])
    if is_owned:
        table.number(f"{currency} a day", "cost", 3)
    table.number("Capacity", [f"{float(one['capacity']):g}" for one in table.rows])
    table.number(f"{currency} an hour", "unit_price", 6)
    table.text("Unit", "unit")
    yield table
