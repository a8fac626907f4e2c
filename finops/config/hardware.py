"""Declares hardware.yaml, which says what sites, node classes, storage pools, services and shared assets cost."""

from collections.abc import Iterator, Mapping
from datetime import date
from typing import Annotated, Literal

from pydantic import Discriminator, Field, Tag

from finops.config.amounts import Amount, DatedNumber, ExchangeRate, LargeSums, Pue, Steps, YearlyRate
from finops.config.cost_lines import CapexLine, CapexLines, RunningCost, RunningCosts, Shared, SiteCost, SiteCosts
from finops.config.fields import (
    Currency,
    Day,
    Globs,
    KeyedError,
    Number,
    OneOrMany,
    PositiveNumber,
    Section,
    SourceName,
    Text,
    check,
    nearest,
    repeated,
    such_that,
)
from finops.config.node_shape import NodeShape
from finops.config.rented import RentedClass, RentedRule, is_rented

_ABOVE_ZERO = such_that(lambda steps: all(step.value.value for step in steps), "must be above 0. Or remove it")


class Site(Section):
    pue: Pue
    energy_price_kwh: Steps
    shared_opex_per_year: SiteCosts = {}
    shared_opex_per_month: SiteCosts = {}
    grid_co2_g_per_kwh: DatedNumber | None = None

    def costs(self) -> Iterator[tuple[str, str, SiteCost]]:
        """Yields the period, the name and the cost of each shared opex line."""
        yield from (("year", *line) for line in self.shared_opex_per_year.items())
        yield from (("month", *line) for line in self.shared_opex_per_month.items())


class Bought(Section):
    """Bought equipment is written off. Leased equipment has no capex, and 0 years of depreciation."""

    depreciation_years: PositiveNumber = 0
    residual_value: Annotated[Amount, LargeSums] = Amount(value=0)
    capex: CapexLines = {}

    @check
    def _has_a_life(self) -> None:
        if self.capex and not self.depreciation_years:
            raise ValueError("has capex, so depreciation_years is required. Add it")
        if not self.capex and (self.depreciation_years or self.residual_value.value):
            key = "depreciation_years" if self.depreciation_years else "residual_value"
            raise KeyedError(key, f"there is no capex to write off. Add `capex`, or for a lease remove {key}")


class Equipment(Bought):
    """Equipment draws power and holds workloads."""

    power_kw: Number
    opex_per_year: RunningCosts = {}
    opex_per_month: RunningCosts = {}

    def costs(self) -> Iterator[tuple[str, str, RunningCost]]:
        """Yields the period, the name and the cost of each opex line."""
        yield from (("year", *line) for line in self.opex_per_year.items())
        yield from (("month", *line) for line in self.opex_per_month.items())

    @check
    def _has_a_price(self) -> None:
        if not (self.capex or self.opex_per_year or self.opex_per_month):
            raise ValueError("has no price. Add capex and depreciation_years, or for a lease opex_per_month")
        if not self.power_kw:
            self._refuse_per("kw", "power_kw is 0. Set it, or remove `per`")

    def _refuse_per(self, unit: str, reason: str) -> None:
        for key in ("capex", "opex_per_year", "opex_per_month"):
            lines: Mapping[str, CapexLine | RunningCost] = getattr(self, key)
            for name in (name for name, line in lines.items() if line.per == unit):
                raise KeyedError(key, f"{name} is per {unit}, but {reason}")


class NodeClass(NodeShape, Equipment):
    """The nodes of such a class are owned or leased, and the register lists them."""

    host_power_kw: Number | None = None
    in_service: Day | None = None
    """A row of the register takes this day if its own in_service is empty."""

    @check
    def _can_be_split(self) -> None:
        if self.gpus and not self.split and not self.capex:
            raise ValueError(
                "has GPUs, and no capex to say what share they bear. Add a `split`, such as {gpu: 80, cpu: 12, ram: 8}"
            )
        cards = self.capex.get("gpus")
        if cards and cards.since and not self.split:
            raise KeyedError(
                "capex", "the line `gpus` sets the GPUs' share from the start. Remove its `from`, or add a `split`"
            )
        if self.gpus and not self.split and not (cards and cards.value):
            raise ValueError("has GPUs, but nothing says what they cost. Add a capex line `gpus`, or a `split`")
        if not self.gpus and not self.split and cards and cards.value:
            raise KeyedError("capex", "has a line `gpus`, but the class has none. Set `gpus`, or rename the line")
        if self.power_kw >= 200:
            raise KeyedError("power_kw", f"no node draws {self.power_kw:g} kW. Give kilowatts, not watts")
        if self.host_power_kw is not None and self.host_power_kw > self.power_kw:
            raise KeyedError("host_power_kw", "is the part of power_kw that is not GPUs, so it cannot be larger")
        if not self.gpus:
            self._refuse_per("gpu", "the class has no GPUs. Set `gpus`, or remove `per`")


class _Installed(Bought):
    """This is a single piece of equipment, which the register does not list."""

    site: Text
    in_service: Day
    retired: Day | None = None

    @check
    def _in_order(self) -> None:
        if self.retired and self.retired <= self.in_service:
            raise KeyedError("retired", "must be after in_service")
        for name, line in self.capex.items():
            if line.nodes:
                raise KeyedError("capex", f"{name} has `nodes`, which only a line of a class can have. Remove it")
            if line.since and (line.since < self.in_service or (self.retired and line.since >= self.retired)):
                raise KeyedError("capex", f"{name} is from {line.since}, when this is not in service. Mend the date")


class StoragePool(Equipment, _Installed):
    cluster: Text
    capacity_gib: PositiveNumber
    storage_classes: Globs = ["*"]

    @check
    def _has_no_gpus(self) -> None:
        self._refuse_per("gpu", "a storage pool has no GPUs. Remove `per`")


class Service(Equipment, _Installed):
    """A meter says how much of a service each team has. Without a capacity, the teams share all of its cost."""

    unit: Text
    capacity: Annotated[DatedNumber, _ABOVE_ZERO] | None = None
    measures: Literal["level", "total"] = "level"
    """A reading is a level that is held through the day, such as TiB, or the day's total, such as queries."""
    power_kw: Number = 0

    def is_in_service(self, day: date) -> bool:
        return self.in_service <= day < (self.retired or date.max)

    @check
    def _has_no_gpus(self) -> None:
        self._refuse_per("gpu", "a service has no GPUs. Remove `per`")


class SharedAsset(_Installed, Shared):
    """A shared asset, such as a switch, holds no workload."""

    depreciation_years: PositiveNumber
    capex: CapexLines = Field(min_length=1)

    @check
    def _has_totals(self) -> None:
        for name in (name for name, line in self.capex.items() if line.per):
            raise KeyedError("capex", f"{name} has `per`, but an asset's lines are totals. Give what was paid in all")


_AnyClass = Annotated[
    Annotated[NodeClass, Tag("(owned)")] | Annotated[RentedClass, Tag("(rented)")],
    Discriminator(lambda one: "(rented)" if is_rented(one) else "(owned)"),
]


class Hardware(Section):
    exchange_rates: dict[Currency, ExchangeRate] = {}
    cost_of_capital: YearlyRate | None = None
    sites: dict[Text, Site] = {}
    all_classes: dict[Text, _AnyClass] = Field(alias="classes", min_length=1)
    rented: OneOrMany[RentedRule] = []
    storage: dict[Text, StoragePool] = {}
    services: dict[SourceName, Service] = {}
    assets: dict[Text, SharedAsset] = {}

    @property
    def classes(self) -> dict[str, NodeClass]:
        """Returns the classes that are owned or leased."""
        return {name: one for name, one in self.all_classes.items() if isinstance(one, NodeClass)}

    @property
    def rented_classes(self) -> dict[str, RentedClass]:
        return {name: one for name, one in self.all_classes.items() if isinstance(one, RentedClass)}

    @check
    def _has_sites(self) -> None:
        if not self.sites and (self.classes or self.storage or self.services or self.assets):
            raise ValueError("sites: is required, unless all is rented. Add one, with its pue and energy_price_kwh")

    @check
    def _rules_name_rented_classes(self) -> None:
        for number, rule in enumerate(self.rented):
            name, rented, key = rule.node_class, self.rented_classes, ("rented", number, "class")
            if name in self.classes:
                cure = "List its nodes in the register, or name a rented class"
                raise KeyedError(key, f"{name} has no price_per_hour. {cure}")
            if name not in rented:
                cure = nearest(name, rented) if rented else "Add it under `classes`, with its price_per_hour."
                raise KeyedError(key, f"there is no class '{name}'. {cure}")

    @check
    def _sites_are_known(self) -> None:
        for key, entries in (("storage", self.storage), ("services", self.services), ("assets", self.assets)):
            for name, one in entries.items():
                if one.site not in self.sites:
                    raise KeyedError(
                        key, f"{name} is at the unknown site '{one.site}'. {nearest(one.site, self.sites)}"
                    )
        for name in (name for name in self.storage if name in self.all_classes):
            raise KeyedError("storage", f"'{name}' is also a node class. Give the pool its own name")
        if twice := repeated(one.lower() for one in self.services):
            raise KeyedError("services", f"two are named '{twice}'. Give each its own name")
        for name in (name for name in self.services if name in self.all_classes or name in self.storage):
            raise KeyedError("services", f"'{name}' is also a node class or a pool. Give the service its own name")

    @check
    def _classes_are_known(self) -> None:
        known = [*self.classes, *self.storage, *self.services]
        shared: list[tuple[str, str, Shared]] = [("assets", name, asset) for name, asset in self.assets.items()]
        for name, site in self.sites.items():
            shared += [("sites", f"{name}.shared_opex_per_{period}.{line}", one) for period, line, one in site.costs()]
        for key, place, cost in shared:
            for name in (name for name in cost.classes or [] if name not in known):
                if name in self.rented_classes:
                    raise KeyedError(key, f"{place} lists {name}, but rented nodes bear no cost of a site. Remove it")
                raise KeyedError(key, f"{place} lists the unknown class '{name}'. {nearest(name, known)}")
