"""This module gives the facts stage the price book as it stands on one day."""

from contextlib import suppress
from datetime import date
from typing import Any

from finops.common.days import DAY
from finops.common.errors import ConfigError
from finops.config.amounts import Amount
from finops.config.cost_lines import RunningCost, Shared
from finops.config.hardware import Bought, NodeClass, Service, SharedAsset, StoragePool
from finops.config.node_shape import NodeShape
from finops.config.price_book import PriceBook
from finops.config.register import Placement
from finops.config.steps import value_on
from finops.engine.database import Rows

_SECTIONS = {NodeClass: "classes", StoragePool: "storage", Service: "services"}


def price_inputs(book: PriceBook, day: date) -> dict[str, Rows]:
    placements = book.placements_on(day)
    used_sites = {placement.site for placement in placements if placement.is_in_service(day)}
    assets = [
        (name, asset)
        for name, asset in sorted(book.hardware.assets.items())
        if asset.in_service <= day <= (asset.retired or date.max)
    ]
    amounts = [_node_amounts(book, placement, day) for placement in placements]
    amounts += [_capital(book, asset, asset.in_service, day, f"assets.{name}") for name, asset in assets]
    rate = book.hardware.cost_of_capital
    return {
        "registered_node": [
            _node(book, placement, day) | {"node_id": number} for number, placement in enumerate(placements)
        ],
        "service_entry": [
            {"node_id": number, "service": one.node, "unit": service.unit, "is_total": service.measures == "total"}
            | {"capacity": book.capacity(one.node, day)}
            for number, one in enumerate(placements)
            if isinstance(service := book.equipment(one), Service) and one.is_in_service(day)
        ],
        "shared_asset": [
            _asset(name, asset, day) | {"node_id": number}
            for number, (name, asset) in enumerate(assets, len(placements))
        ],
        "node_amount": [row | {"node_id": number} for number, rows in enumerate(amounts) for row in rows],
        "site_tariff": [_site(book, name, day) for name in sorted(used_sites)],
        "site_opex_line": [
            {"site": name, **_running(book, f"sites.{name}.shared_opex", period, line, cost, day), **_shared(cost)}
            for name, site in book.hardware.sites.items()
            for period, line, cost in site.costs()
            if name in used_sites or value_on(cost.amount, day) is not None
        ],
        "capital_rate": [{"rate": book.value(rate, day, "cost_of_capital").value if rate else 0.0}],
        "rented_class": [
            rented_class(book, name, day) for name in sorted({one.node_class for one in book.rented_on(day)})
        ],
    }


def rented_class(book: PriceBook, name: str, day: date) -> dict[str, Any]:
    node_class = book.hardware.rented_classes[name]
    row = {"node_class": name, "provider": node_class.provider, **_shape(node_class)}
    # A day on which none of its nodes ran needs no price. The facts stage refuses any other.
    with suppress(ConfigError):
        price, rate = book.rent(name, day)
        row |= {"price_per_hour": price.value, "currency": price.currency or book.currency, "exchange_rate": rate}
    return row


def check_capital(excess_residuals: Rows, book: PriceBook) -> None:
    """Refuses the first row of `excess_residual`, if there is any."""
    for one in excess_residuals:
        if one["capex"] < 0:
            raise ConfigError(
                f"{book.register_path}: the capex of {one['name']} is {-one['capex']:.2f} less than the lines of "
                f"{one['entry']} that have their own `years`. Give the total that was paid, with those lines."
            )
        raise ConfigError(
            f"{book.hardware_path}: the residual_value of {one['entry']} ({one['residual_value']:.2f}) is above "
            f"the capex of {one['name']} ({one['capex']:.2f}), not counting lines with `years` or `from`. "
            "Lower it, or mend the capex."
        )


def _node(book: PriceBook, placement: Placement, day: date) -> dict[str, Any]:
    equipment = book.equipment(placement)
    row = {
        "cluster": placement.cluster,
        "node": placement.node,
        "node_class": placement.node_class,
        "site": placement.site,
        "is_in_service": placement.is_in_service(day),
        "is_paused": placement.resumes is not None and day >= placement.retired,
        "is_identity_assumed": placement.is_identity_assumed,
        "depreciation_from": placement.depreciation_from,
        "depreciation_years": equipment.depreciation_years or None,
        "power_kw": equipment.power_kw,
    }
    if isinstance(equipment, Service):
        return row
    if isinstance(equipment, StoragePool):
        return row | {"storage_gib": equipment.capacity_gib}
    return row | _shape(equipment) | {"host_power_kw": equipment.host_power_kw}


def _shape(shape: NodeShape) -> dict[str, Any]:
    row = {field: getattr(shape, field) for field in ("gpu_model", "gpus", "cpu_cores", "ram_gib")}
    if split := shape.split:
        row |= {"split_gpu": split.gpu, "split_cpu": split.cpu, "split_ram": split.ram}
    return row


def _line(book: PriceBook, line: str, amount: Amount, rate_day: date, place: str) -> dict[str, Any]:
    rate = book.rate(amount.currency, rate_day, place)
    return {"line": line, "amount": amount.value, "currency": amount.currency or book.currency, "exchange_rate": rate}


def _shared(cost: Shared) -> dict[str, Any]:
    return {"shared_by": cost.by or "node", "classes": cost.classes and sorted(set(cost.classes))}


def _asset(name: str, asset: SharedAsset, day: date) -> dict[str, Any]:
    return _shared(asset) | {
        "asset": name,
        "site": asset.site,
        "is_in_service": day != asset.retired,
        "depreciation_from": asset.in_service,
        "depreciation_years": asset.depreciation_years,
    }


def _running(book: PriceBook, prefix: str, period: str, line: str, cost: RunningCost, day: date) -> dict[str, Any]:
    place = f"{prefix}_per_{period}.{line}"
    return _line(book, line, book.value(cost, day, place), day, place) | {"period": period, "per": cost.per}


def _capital(book: PriceBook, bought: Bought, start: date, day: date, name: str) -> Rows:
    """Returns what was bought by `day`. Each line keeps the exchange rate of its first day of depreciation."""
    place = f"the capex of {name}"
    rows = [
        {"kind": "capex", **_line(book, line, one, one.since or start, place)}
        | {"per": one.per, "years": one.years, "since": one.since}
        for line, one in bought.capex.items()
        if (one.since or day) <= day and one.covers(name)
    ]
    if bought.capex:
        rows.append({"kind": "residual", **_line(book, "residual_value", bought.residual_value, start, place)})
    return rows


def _node_amounts(book: PriceBook, placement: Placement, day: date) -> Rows:
    equipment, start = book.equipment(placement), placement.depreciation_from
    # Nothing is bought for a node on the day on which it leaves for good.
    last_bought = day if placement.resumes else min(day, placement.retired - DAY)
    rows = _capital(book, equipment, start, last_bought, placement.node)
    if placement.capex and equipment.capex:
        rows.append({"kind": "paid", **_line(book, "capex", placement.capex, start, f"the capex of {placement.node}")})
    if placement.is_in_service(day):
        prefix = f"{_SECTIONS[type(equipment)]}.{placement.node_class}.opex"
        rows += [{"kind": "opex", **_running(book, prefix, *line, day)} for line in equipment.costs()]
    return rows


def _site(book: PriceBook, name: str, day: date) -> dict[str, Any]:
    site, place = book.hardware.sites[name], f"sites.{name}.energy_price_kwh"
    price = book.value(site.energy_price_kwh, day, place)
    intensity = value_on(site.grid_co2_g_per_kwh or [], day)
    return {
        "site": name,
        "pue": book.value(site.pue, day, f"sites.{name}.pue").value,
        "energy_price": price.value,
        "energy_exchange_rate": book.rate(price.currency, day, place),
        "co2_g_per_kwh": intensity and intensity.value,
    }
