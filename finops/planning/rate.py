"""Proposes the rate at which a class would recover its cost, and what earlier rates left over."""

from collections.abc import Iterator, Mapping
from datetime import date
from decimal import Decimal

import yaml

from finops.common.days import DAY, day_ranges, days_between, fiscal_year, month_of, month_span
from finops.common.errors import ConfigError
from finops.common.figures import figure
from finops.common.named_periods import named_period
from finops.config.rates import level_rates_on, rates_on
from finops.config.workspace import Workspace
from finops.planning.answers import Assumption
from finops.planning.options import choose, option_name, refuse_rented, typed_amount, typed_number
from finops.planning.period_cost import PARTS, Sums, period_cost
from finops.views.planning.rate_history import History, history_of

_RESOURCES = ("gpu", "cpu", "ram", "storage")
_DIGITS = 5


class Resource:
    """A rate of None means at cost."""

    rate: float | None
    rate_before: float | None

    def __init__(self, name: str, sums: Sums, utilisation: float, *, is_proposed: bool) -> None:
        self.resource, self.cost = name, sum(sums[name, part] for part in PARTS)
        self.capacity_hours, self.utilisation = sums[name, "capacity_hours"], utilisation
        self.charged_hours, self.is_proposed = self.capacity_hours * utilisation, is_proposed

    def recovers(self, *, is_idle_spread: bool) -> float:
        """The idle capacity of a resource without a rate may be spread by policy. No other rate need then cover it."""
        at_cost = self.cost * (self.charged_hours / self.capacity_hours + is_idle_spread * (1 - self.utilisation))
        return at_cost if self.rate is None else self.charged_hours * self.rate


class Proposal:
    def __init__(self, workspace: Workspace, typed: Mapping[str, str]) -> None:
        """`typed` has the flags of `finops plan rate` as they were typed."""
        settings, hardware = workspace.settings, workspace.price_book.hardware
        cure = "For a rate, divide the price in `finops price` by the share that is held."
        refuse_rented(hardware, typed.get("node_class"), f"no period's cost is known ahead. {cure}")
        self.class_ = name = choose("--class", typed.get("node_class"), [*hardware.classes, *hardware.storage])
        start, today, period = settings.fiscal_year_start, settings.present_day, typed.get("period")
        next_year = fiscal_year(fiscal_year(today, start)[1] + DAY, start)
        self.from_, self.to = first, last = named_period(period, start, today) if period else next_year
        history = history_of(workspace, name, typed.get("measured"), first)
        if not (sums := period_cost(workspace, name, first, last)):
            raise ConfigError(
                f"No node of {name} is in service from {first} to {last}. Add those that you plan to the register, "
                "or choose another --period."
            )
        names = [one for one in _RESOURCES if (one, "capacity_hours") in sums]
        given = self._given(workspace, names, typed)
        self.resources: list[Resource] = []
        self.assumptions: list[Assumption] = []
        for one in names:
            share = _utilisation(name, one, history, typed.get("utilisation"), is_proposed=one not in given)
            resource = Resource(one, sums, share.value, is_proposed=one not in given)
            resource.rate, resource.rate_before = given.get(one), _rates(workspace, name, first - DAY).get(one)
            self.resources.append(resource)
            self.assumptions += [share] if resource.rate != 0 else []
        self.currency, self.cost = settings.currency, sum(one.cost for one in self.resources)
        self.cost_lines = {part.removesuffix("_cost"): sum(sums[one, part] for one in names) for part in PARTS}
        left_over = history.balances[-1].left_over if history.balances else 0.0
        self.carried_forward = _amount(workspace, "carry", typed["carry"]) if "carry" in typed else left_over
        self.carried_from = "--carry" if "carry" in typed else [month_of(one.month) for one in history.balances]
        self.recovered_by_service_levels = sum(self._at_levels(workspace, history, one) for one in self.resources)
        self._propose(is_idle_spread=settings.policy_on(first).idle.spread != "separate")
        self.rate_card_entry = _entry(name, first, self.resources)
        self.caveats = list(self._caveats(workspace, history))

    def _given(self, workspace: Workspace, resources: list[str], typed: Mapping[str, str]) -> dict[str, float | None]:
        """In a class with GPUs, cores and memory keep their rates, and are free on its first card."""
        name, options = self.class_, [one for one in ("cpu", "ram") if one in typed]
        if "gpu" not in resources and options:
            raise ConfigError(f"{name} has no GPUs, so all its rates are proposed. Remove {option_name(options[0])}.")
        now = _rates(workspace, name, self.from_) or _rates(workspace, name, self.from_ - DAY) or {"cpu": 0, "ram": 0}
        rates = {one: now.get(one) for one in resources if one != "gpu" and "gpu" in resources}
        return rates | {one: None if typed[one] == "cost" else _amount(workspace, one, typed[one]) for one in options}

    def _at_levels(self, workspace: Workspace, history: History, resource: Resource) -> float:
        """Takes the hours of the service levels out of those that the class's own rate is charged for.

        Each level keeps the share of the hours that it had, and has the rate that it has on the period's first day.
        """
        card, name = workspace.settings.rate_card, resource.resource

        def levels(day: date) -> dict[str, float]:
            entries = (one for one in level_rates_on(card, day) if one.node_class == self.class_)
            return {one.name: one.by_resource[name] for one in entries if name in one.by_resource}

        recovered, hours, ahead = 0.0, 0.0, levels(self.from_)
        for held in (one for one in history.prices if one.resource == name):
            if _rates(workspace, self.class_, held.day).get(name) == held.unit_price:
                continue
            if level := next(
                (one for one, rate in levels(held.day).items() if rate == held.unit_price and one in ahead), None
            ):
                charged = history.charged[name]
                part = resource.charged_hours * held.hours / (charged.all_hours * (charged.share or 1))
                hours, recovered = hours + part, recovered + part * ahead[level]
        if resource.is_proposed and hours and hours >= resource.charged_hours * (1 - 1e-9):
            raise ConfigError(
                f"All measured hours of {self.class_} were at a service level's rate. Choose other --measured days."
            )
        resource.charged_hours -= hours
        return recovered

    def _propose(self, *, is_idle_spread: bool) -> None:
        """What the other resources leave is divided over the proposed ones by their cost."""
        proposed = [one for one in self.resources if one.is_proposed]
        others = (one.recovers(is_idle_spread=is_idle_spread) for one in self.resources if not one.is_proposed)
        self.recovered_by_other_resources = sum(others)
        self.to_recover = self.cost - self.carried_forward - self.recovered_by_other_resources
        self.to_recover -= self.recovered_by_service_levels
        weight = sum(one.cost for one in proposed)
        for one in proposed:
            share = one.cost / weight if weight else 1 / len(proposed)
            one.rate = max(self.to_recover, 0) * share / one.charged_hours

    def _caveats(self, workspace: Workspace, history: History) -> Iterator[str]:
        settings, name, first = workspace.settings, self.class_, self.from_
        if (surplus := -self.to_recover) > 0:
            yield f"{figure(surplus)} more than the cost is recovered even at a rate of 0. Carry less with --carry."
        if self.carried_from != "--carry":
            months = [day for one in history.balances for day in days_between(*month_span(month_of(one.month)))]
            if at_cost := [day for day in months if settings.accounts_for(day) and not _rates(workspace, name, day)]:
                yield (
                    f"The difference is by month, so it includes the idle cost of {day_ranges(at_cost)}, "
                    "when the class had no rate. --carry can leave that out."
                )
            ahead = days_between(history.last_run + DAY, first - DAY) if history.last_run else []
            if unrun := [day for day in ahead if _rates(workspace, name, day)]:
                yield f"The difference for {day_ranges(unrun)} is not known yet, and is not carried."
            if round(adjusted := history.balances[-1].adjusted if history.balances else 0, 2):
                yield (
                    f"No team bears {figure(adjusted)} of true-ups and corrections for those months. They have no "
                    "class, and are not carried. To recover this class's part, take it off the difference with --carry."
                )
        if settings.energy == "measured":
            yield "Energy is at rated power. A run prices what DCGM measures, which is usually less."
        if any(one.name == name and one.since == first for one in settings.rate_card):
            yield f"The rate card already has an entry for {name} from {first}. Replace it."


def _rates(workspace: Workspace, name: str, day: date) -> dict[str, float]:
    return next((one.by_resource for one in rates_on(workspace.settings.rate_card, day) if one.node_class == name), {})


def _amount(workspace: Workspace, name: str, text: str) -> float:
    return typed_amount(workspace.price_book, workspace.settings.present_day, name, text)


def _utilisation(name: str, resource: str, history: History, typed: str | None, *, is_proposed: bool) -> Assumption:
    charged, key = history.charged.get(resource), f"{resource}_utilisation"
    if typed and (is_proposed or not charged or charged.share is None):
        return Assumption(key, float(typed_number("utilisation", typed)), "--utilisation")
    if not charged or charged.share is None or (is_proposed and not charged.share):
        raise ConfigError(f"No use of the {resource} of {name} has been measured. Give --utilisation, as 0.7 or 70%.")
    origin = f"measured: held or reserved from {charged.since} to {charged.until}; days run: {charged.days}"
    return Assumption(key, charged.share, origin)


def _entry(name: str, first: date, resources: list[Resource]) -> str:
    quoted = yaml.safe_dump([name], default_flow_style=True, allow_unicode=True, width=10**6).strip()[1:-1]
    rates = [
        f"{one.resource}: {Decimal(f'{one.rate:.{_DIGITS}g}' if one.is_proposed else repr(one.rate)).normalize():f}"
        for one in resources
        if one.rate is not None
    ]
    return f"{{class: {quoted}, from: {first}, {', '.join(rates)}}}"
