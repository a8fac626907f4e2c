"""Proposes the rate at which a class would recover its cost, and what earlier rates left over."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

import yaml

from finops.common.days import DAY, day_ranges, days_between, fiscal_year, month_of, month_span
from finops.common.errors import ConfigError
from finops.common.figures import figure
from finops.common.named_periods import named_period
from finops.config.rates import rates_on
from finops.config.workspace import Workspace
from finops.planning.options import option_name, typed_number
from finops.planning.period_cost import PARTS, period_cost
from finops.planning.rate_history import History, history_of
from finops.planning.rented import refuse_rented
from finops.planning.scenario import choose, typed_amount

_RESOURCES = ("gpu", "cpu", "ram", "storage")
_DIGITS = 5


@dataclass(frozen=True)
class Resource:
    name: str
    cost: float
    capacity_hours: float
    utilisation: float
    origin: str

    @property
    def hours(self) -> float:
        return self.capacity_hours * self.utilisation


def propose_rate(workspace: Workspace, typed: Mapping[str, str]) -> dict[str, Any]:
    """`typed` has the flags of `finops plan rate` as they were typed."""
    settings, hardware = workspace.settings, workspace.price_book.hardware
    cure = "For a rate, divide the price in `finops price` by the share that is held."
    refuse_rented(hardware, typed.get("node_class"), f"no period's cost is known ahead. {cure}")
    name = choose("--class", typed.get("node_class"), [*hardware.classes, *hardware.storage])
    if typed.get("period"):
        first, last = named_period(typed["period"], settings.fiscal_year_start, settings.present_day)
    else:
        _, end_of_this_year = fiscal_year(settings.present_day, settings.fiscal_year_start)
        first, last = fiscal_year(end_of_this_year + DAY, settings.fiscal_year_start)
    history, sums = history_of(workspace, name, typed.get("measured"), first), period_cost(workspace, name, first, last)
    if not sums:
        raise ConfigError(
            f"No node of {name} is in service from {first} to {last}. Add those that you plan to the register, "
            "or choose another --period."
        )
    names = [one for one in _RESOURCES if (one, "capacity_hours") in sums]
    given = _given_rates(workspace, name, names, first, typed)
    resources = [
        Resource(
            one,
            sum(sums[one, part] for part in PARTS),
            sums[one, "capacity_hours"],
            *_utilisation(name, one, history, typed.get("utilisation"), is_proposed=one not in given),
        )
        for one in names
    ]
    # All months count, so that what one rate made up for the one before is not carried twice.
    left_over = float(sum(row["difference"] + row["idle_spread"] for row in history.recovery))
    carried = _signed_amount(workspace, typed["carry"]) if "carry" in typed else left_over
    # The idle capacity of a resource without a rate is spread by policy, so the GPU rate need not cover it.
    is_spread = settings.policy_on(first).idle.spread != "separate"
    elsewhere = sum(
        one.hours * rate if (rate := given[one.name]) is not None else one.cost * (1 if is_spread else one.utilisation)
        for one in resources
        if one.name in given
    )
    cost, proposed = sum(one.cost for one in resources), [one for one in resources if one.name not in given]
    to_recover, weight = cost - carried - elsewhere, sum(one.cost for one in proposed)
    exact = {
        one.name: max(to_recover, 0) * (one.cost / weight if weight else 1 / len(proposed)) / one.hours
        for one in proposed
    }
    rates = {one: float(f"{rate:.{_DIGITS}g}") for one, rate in exact.items()} | given
    now = next((one.by_resource for one in rates_on(settings.rate_card, first - DAY) if one.node_class == name), {})
    return {
        "class": name,
        "from": first,
        "to": last,
        "currency": settings.currency,
        "cost": cost,
        "cost_lines": {part.removesuffix("_cost"): sum(sums[one, part] for one in names) for part in PARTS},
        "carried_forward": carried,
        "carried_from": "--carry" if "carry" in typed else [month_of(row["month"]) for row in history.recovery],
        "recovered_by_other_resources": elsewhere,
        "to_recover": to_recover,
        "resources": [
            {
                "resource": one.name,
                "capacity_hours": one.capacity_hours,
                "utilisation": one.utilisation,
                "charged_hours": one.hours,
                "is_proposed": one.name in exact,
                "rate": exact.get(one.name, rates[one.name]),
                "rate_before": now.get(one.name),
            }
            for one in resources
        ],
        "rate_card_entry": _entry(name, first, rates),
        "caveats": list(_caveats(workspace, name, first, history, typed, to_recover)),
        "assumptions": [
            {"name": f"{one.name}_utilisation", "value": one.utilisation, "from": one.origin}
            for one in resources
            if given.get(one.name) != 0
        ],
    }


def _given_rates(
    workspace: Workspace, name: str, resources: list[str], first: date, typed: Mapping[str, str]
) -> dict[str, float | None]:
    """In a class with GPUs, cores and memory keep their rates, and are free on its first card. None means at cost."""
    options = [one for one in ("cpu", "ram") if one in typed]
    if "gpu" not in resources:
        if options:
            raise ConfigError(f"{name} has no GPUs, so all its rates are proposed. Remove {option_name(options[0])}.")
        return {}
    card = (rate for day in (first, first - DAY) for rate in rates_on(workspace.settings.rate_card, day))
    now = next((rate.by_resource for rate in card if rate.node_class == name), {"cpu": 0, "ram": 0})
    rates = {one: now.get(one) for one in resources if one != "gpu"}
    return rates | {one: None if typed[one] == "cost" else _amount(workspace, one, typed[one]) for one in options}


def _amount(workspace: Workspace, name: str, text: str) -> float:
    return typed_amount(workspace.price_book, text, workspace.settings.present_day, option_name(name))


def _signed_amount(workspace: Workspace, text: str) -> float:
    size = _amount(workspace, "carry", text.strip().removeprefix("-"))
    return -size if text.strip().startswith("-") else size


def _utilisation(
    name: str, resource: str, history: History, typed: str | None, *, is_proposed: bool
) -> tuple[float, str]:
    share = history.shares.get(resource)
    if typed and (is_proposed or share is None):
        return float(typed_number("utilisation", typed)), "--utilisation"
    if share is None or (is_proposed and not share):
        raise ConfigError(f"No use of the {resource} of {name} has been measured. Give --utilisation, as 0.7 or 70%.")
    days = history.days
    return share, f"measured: held or reserved from {days[0]} to {days[-1]}; days run: {len(days)}"


def _entry(name: str, first: date, rates: Mapping[str, float | None]) -> str:
    quoted = yaml.safe_dump([name], default_flow_style=True, allow_unicode=True, width=10**6).strip()[1:-1]
    set_rates = [f"{one}: {Decimal(repr(rate)).normalize():f}" for one, rate in rates.items() if rate is not None]
    return f"{{class: {quoted}, from: {first}, {', '.join(set_rates)}}}"


def _caveats(
    workspace: Workspace, name: str, first: date, history: History, typed: Mapping[str, str], to_recover: float
) -> Iterator[str]:
    settings = workspace.settings

    def has_rate(day: date) -> bool:
        return any(one.node_class == name for one in rates_on(settings.rate_card, day))

    if to_recover < 0:
        yield f"{figure(-to_recover)} more than the cost is recovered even at a rate of 0. Carry less with --carry."
    if "carry" not in typed:
        months = [day for row in history.recovery for day in days_between(*month_span(month_of(row["month"])))]
        if at_cost := [day for day in months if settings.accounts_for(day) and not has_rate(day)]:
            yield (
                f"The difference is by month, so it includes the idle cost of {day_ranges(at_cost)}, "
                "when the class had no rate. --carry can leave that out."
            )
        ahead = days_between(history.last_run + DAY, first - DAY) if history.last_run else []
        if unrun := list(filter(has_rate, ahead)):
            yield f"The difference for {day_ranges(unrun)} is not known yet, and is not carried."
        if round(history.adjusted, 2):
            yield (
                f"No team bears {figure(history.adjusted)} of true-ups and corrections for those months. They have no "
                "class, and are not carried. To recover this class's part, take it off the difference with --carry."
            )
    if settings.energy == "measured":
        yield "Energy is at rated power. A run prices what DCGM measures, which is usually less."
    if any(one.node_class == name and one.since == first for one in settings.rate_card):
        yield f"rate_card already has an entry for {name} from {first}. Replace it."
