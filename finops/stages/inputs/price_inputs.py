"""The price book as of one day, as the tables that the facts stage reads."""

from collections.abc import Iterator
from datetime import date
from typing import Any

from finops.common.errors import ConfigError
from finops.config.hardware import Amount, NodeClass, StoragePool, value_on
from finops.config.price_book import PriceBook
from finops.config.register import Placement
from finops.engine.database import Engine, Rows


def price_inputs(book: PriceBook, day: date) -> dict[str, Rows]:
    placements = book.placements_on(day)
    used_sites = {placement.site for placement in placements if placement.is_in_service(day)}
    return {
        "registered_node": [
            _node(book, placement, day) | {"node_id": number} for number, placement in enumerate(placements)
        ],
        "node_amount": [
            row | {"node_id": number}
            for number, placement in enumerate(placements)
            for row in _amounts(book, placement, day)
        ],
        "site_tariff": [_site(book, name, day) for name in sorted(used_sites)],
        "site_opex_line": [
            {"site": name, **_line(book, line, book.value(steps, day, place), day, place)}
            for name, site in book.hardware.sites.items()
            for line, steps in site.shared_opex_per_year.items()
            if (place := f"sites.{name}.shared_opex_per_year.{line}") and (name in used_sites or value_on(steps, day))
        ],
    }


def check_capital(engine: Engine, book: PriceBook) -> None:
    """The two may be in different currencies, so only the cost model can compare them."""
    engine.build("node_capital")
    for node in engine.rows(
        "from node_capital join registered_node using (node_id) where residual_value > capex order by node_id"
    ):
        raise ConfigError(
            f"{book.hardware_path}: the residual_value of {node['node_class']} ({node['residual_value']:.2f}) is above "
            f"the capex of {node['node']} ({node['capex']:.2f}). Lower it, or mend the capex."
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
        "depreciation_years": equipment.depreciation_years,
        "power_kw": equipment.power_kw,
    }
    if isinstance(equipment, StoragePool):
        return row | {"storage_gib": equipment.capacity_gib}
    row |= {
        field: getattr(equipment, field) for field in ("gpu_model", "gpus", "cpu_cores", "ram_gib", "host_power_kw")
    }
    if split := equipment.split:
        row |= {"split_gpu": split.gpu, "split_cpu": split.cpu, "split_ram": split.ram}
    return row


def _line(book: PriceBook, line: str, amount: Amount, rate_day: date, place: str) -> dict[str, Any]:
    rate = book.rate(amount.currency, rate_day, place)
    return {"line": line, "amount": amount.value, "currency": amount.currency or book.currency, "exchange_rate": rate}


def _amounts(book: PriceBook, placement: Placement, day: date) -> Iterator[dict[str, Any]]:
    equipment = book.equipment(placement)
    section = f"{'classes' if isinstance(equipment, NodeClass) else 'storage'}.{placement.node_class}"
    capital = [("capex", line, amount) for line, amount in equipment.capex.items()]
    capital += [("residual", "residual_value", equipment.residual_value)]
    capital += [("paid", "capex", placement.capex)] if placement.capex else []
    for kind, line, amount in capital:
        # What was bought keeps the exchange rate of the day on which its depreciation starts.
        yield {"kind": kind, **_line(book, line, amount, placement.depreciation_from, f"the capex of {placement.node}")}
    if placement.is_in_service(day):
        for line, steps in equipment.opex_per_year.items():
            place = f"{section}.opex_per_year.{line}"
            yield {"kind": "opex", **_line(book, line, book.value(steps, day, place), day, place)}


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
