"""Reads the price book, and checks hardware.yaml, the node register and the adjustments against each other."""

from dataclasses import dataclass
from datetime import date
from fnmatch import fnmatchcase
from pathlib import Path

import yaml

from finops.common.days import DAY
from finops.common.errors import ConfigError, listing
from finops.config.amounts import Amount, spell_out_signs
from finops.config.blanks import refuse_blanks
from finops.config.cost_lines import CapexLine, DatedAmount, RunningCost
from finops.config.currency_signs import Currencies
from finops.config.fields import KeyedError, nearest
from finops.config.hardware import Hardware, NodeClass, Service, StoragePool
from finops.config.manual_amounts import Adjustment, read_adjustments, table_reader
from finops.config.register import Placement, follow_moves, register_rows
from finops.config.rented import RentedRule
from finops.config.settings import Settings
from finops.config.spreadsheet import table_path
from finops.config.steps import value_on
from finops.config.yaml_file import located, read_yaml

NO_CLUSTER = "__none__"
"""A service is priced like a node of this cluster."""


@dataclass(frozen=True)
class PriceBook:
    hardware_path: Path
    register_path: Path
    currency: str
    hardware: Hardware
    placements: list[Placement]
    adjustments: list[Adjustment]

    @property
    def currencies(self) -> Currencies:
        return Currencies(self.currency, list(self.hardware.exchange_rates))

    def placements_on(self, day: date) -> list[Placement]:
        """A node out of service still matters while it leaves book value or depreciation that nobody is charged."""
        return [
            placement
            for placement in self.placements
            if placement.in_service <= day < (placement.resumes or placement.retired)
            or (placement.retired == day and not placement.resumes)
        ]

    def nodes_at(self, site: str, day: date) -> int:
        """Counts what shares the site's costs. A service does so only if it draws power."""
        there = (one for one in self.placements if one.site == site and one.is_in_service(day))
        return sum(one.cluster != NO_CLUSTER or self.equipment(one).power_kw > 0 for one in there)

    def rented_on(self, day: date) -> list[RentedRule]:
        return [rule for rule in self.hardware.rented if rule.applies_on(day)]

    def rent(self, name: str, day: date) -> tuple[Amount, float]:
        """Returns the hourly price of a rented class, and the day's rate of its currency."""
        place = f"classes.{name}.price_per_hour"
        price = self.value(self.hardware.rented_classes[name].price_per_hour, day, place)
        return price, self.rate(price.currency, day, place)

    def equipment(self, placement: Placement) -> NodeClass | StoragePool | Service:
        name, hardware = placement.node_class, self.hardware
        return hardware.classes.get(name) or hardware.storage.get(name) or hardware.services[name]

    def capacity(self, service: str, day: date) -> float | None:
        steps = self.hardware.services[service].capacity
        return self.value(steps, day, f"services.{service}.capacity").value if steps else None

    def above_capacity(self, service: str, day: date, total: float, readings: str) -> str:
        """Returns the message for readings that a service cannot hold."""
        return (
            f"{readings} add up to {total:.15g} {self.hardware.services[service].unit} on {day}, and "
            f"services.{service}.capacity in {self.hardware_path} is {self.capacity(service, day):.15g}. Mend the "
            "readings, or the capacity: a list of {from: …, value: …} changes it from a day on."
        )

    def value(self, dated: DatedAmount, day: date, place: str) -> Amount:
        steps = dated.amount if isinstance(dated, RunningCost) else dated
        amount = value_on(steps, day)
        if amount is None:
            raise ConfigError(
                f"{self.hardware_path}: {place} has no value on {day}; its first `from` is {steps[0].since}. "
                f"Add an entry from {day} or earlier."
            )
        return amount

    def known_rate(self, currency: str, day: date) -> float | None:
        if currency == self.currency:
            return 1
        rate = value_on(self.hardware.exchange_rates.get(currency, []), day)
        return rate.value if rate else None

    def rate(self, currency: str | None, day: date, needed_by: str) -> float:
        """Returns what one unit of `currency` is worth in the workspace's currency."""
        if currency is None or currency == self.currency:
            return 1
        if currency not in self.hardware.exchange_rates:
            raise ConfigError(
                f"{self.hardware_path}: exchange_rates has no {currency}, which {needed_by} needs. "
                f"It has rates for {listing(sorted(self.hardware.exchange_rates))}. "
                f"Add `{currency}:` with the value of one {currency} in {self.currency}."
            )
        place = f"exchange_rates.{currency}, which {needed_by} needs,"
        return self.value(self.hardware.exchange_rates[currency], day, place).value


def _check_buyers(place: str, line: CapexLine, class_years: float, nodes: list[Placement]) -> None:
    """A line with a date of its own must leave no doubt about the nodes that it was bought for."""
    names = {one.node for one in nodes}
    for pattern in line.nodes or []:
        if not any(fnmatchcase(name, pattern.lower()) for name in names):
            cure = nearest(pattern, names) if names else "Add the node to the register."
            raise ConfigError(f"{place}.nodes: '{pattern}' is no node of this class. {cure}")
    days_late = [
        (one.node, (min(one.in_service, one.depreciation_from) - (line.since or date.max)).days) for one in nodes
    ]
    has_older = any(days < 0 for _, days in days_late)
    for node, days in days_late if not line.nodes else []:
        if 0 < days < (line.years or class_years) * 366 or (days == 0 and has_older):
            raise ConfigError(
                f"{place} is from {line.since}, {'before' if days else 'the day on which'} {node} was bought. List the "
                "nodes that it covers under `nodes`, or remove `from` so that it starts with each node."
            )


def _check_rented_clusters(path: Path, hardware: Hardware, settings: Settings) -> None:
    clusters = {cluster.name: cluster for cluster in settings.clusters}
    for number, rule in enumerate(hardware.rented):
        if rule.cluster not in clusters:
            problem = f"'{rule.cluster}' is not in finops.yaml. {nearest(rule.cluster, clusters)}"
        elif clusters[rule.cluster].pod_source(rule.until - DAY) is None:
            problem = (
                f"{rule.cluster} is read only from Slurm, which does not say when a node was there. List the nodes "
                "in the register as a lease, or under ignore_nodes and charge their invoice through `bills`."
            )
        else:
            continue
        raise located(path, KeyedError(("rented", number, "cluster"), problem))


def _check_meters(path: Path, hardware: Hardware, settings: Settings) -> None:
    for meter in settings.meters:
        if meter.service not in hardware.services:
            cure = nearest(meter.service, hardware.services) if hardware.services else "Add it, with its price."
            raise ConfigError(f"{path}: `services` lacks '{meter.service}', which has a meter in finops.yaml. {cure}")
        if meter.promql and hardware.services[meter.service].measures == "total":
            raise ConfigError(
                f"{path}: services.{meter.service}.measures is total, and its `promql` is averaged over the day. "
                "Remove `measures`, or give the meter `files`."
            )


def read_price_book(
    folder: Path, settings: Settings, *, is_frozen: bool = False, hardware: Hardware | None = None
) -> PriceBook:
    """With `is_frozen`, it reads a closed month's copy. If that has signs, $ was charged as USD and £ as GBP.

    A what-if gives `hardware`, which stands in for hardware.yaml.
    """
    path, register = folder / "hardware.yaml", table_path(folder, "nodes")

    def prepare(root: yaml.Node) -> None:
        refuse_blanks(root, path)
        spell_out_signs(root, path, settings.currency)

    hardware = hardware or read_yaml(path, Hardware, None if is_frozen else prepare, is_frozen=is_frozen)
    reader = table_reader(hardware, settings, is_frozen=is_frozen)
    clusters = [cluster.name for cluster in settings.clusters]
    _check_rented_clusters(path, hardware, settings)
    _check_meters(path, hardware, settings)
    placements = follow_moves(register_rows(register, hardware, clusters, reader))
    for name, node_class in hardware.classes.items():
        for line, purchase in node_class.capex.items():
            if purchase.since:
                nodes = [one for one in placements if one.node_class == name]
                _check_buyers(f"{path}: classes.{name}.capex.{line}", purchase, node_class.depreciation_years, nodes)
    for name, pool in hardware.storage.items():
        if pool.cluster not in clusters:
            raise ConfigError(
                f"{path}: storage.{name}.cluster: '{pool.cluster}' is not in finops.yaml. "
                + nearest(pool.cluster, clusters)
            )
        if any((placement.cluster, placement.node) == (pool.cluster, name) for placement in placements):
            raise ConfigError(f"{path}: storage.{name} has the name of a node in {register.name}. Rename the pool.")
        retired = pool.retired or date.max
        placements.append(Placement(pool.cluster, name, name, pool.site, pool.in_service, retired, pool.in_service))
    for name, service in hardware.services.items():
        since = service.in_service
        placements.append(Placement(NO_CLUSTER, name, name, service.site, since, service.retired or date.max, since))
    if settings.energy == "measured":
        used = {placement.node_class for placement in placements}
        for name, node_class in hardware.classes.items():
            if name in used and node_class.gpus and node_class.host_power_kw is None:
                raise ConfigError(
                    f"{path}: classes.{name}: `energy: measured` needs host_power_kw, the power of a node "
                    "without its GPUs. Add it."
                )
    adjustments = read_adjustments(table_path(folder, "adjustments"), hardware, settings, reader)
    return PriceBook(path, register, settings.currency, hardware, placements, adjustments)
