"""Works out what moving an API's traffic to a self-hosted model would save, and what its callers would pay."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import date
from typing import Any

from finops.common.days import day_ranges
from finops.common.errors import ConfigError, listing
from finops.common.figures import figure, total_of
from finops.config.price_book import PriceBook
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.planning.api_prices import ByKind, tokens_of
from finops.planning.measured import open_month
from finops.planning.options import typed_number
from finops.planning.room import Capacity, capacity_for
from finops.planning.scenario import HOURS_PER_YEAR, choose, from_price_book, price_years, site_cost_of_one_more
from finops.planning.traffic import Traffic, check_names, weights_of
from finops.views.posting import grouped


def plan_move(workspace: Workspace, api: str, target: str, month: str | None, busiest: str | None) -> dict[str, Any]:
    """`busiest` is --max-utilisation, as it was typed."""
    limit = float(typed_number("max_utilisation", busiest or "1"))
    check_names(workspace.settings, api, target)
    with open_month(workspace, month) as report:
        traffic = Traffic(report, workspace.settings, api, target)
    calls, weights = traffic.calls, weights_of(traffic.target)
    moved: dict[date, float] = defaultdict(float)
    for row in calls:
        moved[row["day"]] += tokens_of(row).times(weights)
    capacity = capacity_for(traffic, moved, limit)
    tokens, spend = _tokens(calls), _spend(calls)
    costs = _extra_costs(workspace, capacity, traffic.hours / 24) if capacity else {}
    saved = spend - costs["extra_energy"] - costs["extra_hardware"] if capacity and spend is not None else None
    rented = workspace.price_book.hardware.rented_classes
    unpriced = sum(row["unpriced_requests"] for row in calls)
    assumed = [(f"{kind}_weight", value, f"models[{target}].weights") for kind, value in weights._asdict().items()]
    assumed += [("max_utilisation", limit, "--max-utilisation" if busiest else "the default")]
    if capacity:
        origin = f"measured: {capacity.basis} time of {traffic.host.name}"
        assumed += [("gpu_hours_per_1m", capacity.hours_per_1m, origin), *costs["assumed"]]
    return {
        "api": api,
        "model": target,
        "month": traffic.month,
        "days": len(traffic.days),
        "currency": workspace.settings.currency,
        "requests": sum(row["requests"] for row in calls),
        "unpriced_requests": unpriced,
        "tokens": tokens._asdict(),
        "weighted_tokens": tokens.times(weights),
        "api_spend": spend,
        **{key: costs.get(key) for key in ("extra_energy", "extra_hardware", "nodes_to_add", "capex")},
        "is_rented": bool(capacity and capacity.node_class in rented),
        "cash_saved": saved,
        "cash_saved_per_year": None if saved is None else saved * 365 * 24 / traffic.hours,
        "is_lower_bound": bool(unpriced or (capacity and capacity.basis == "held")),
        "capacity": capacity and _capacity(capacity),
        "charges": _charges(traffic, capacity),
        "caveats": list(_caveats(traffic, capacity, unpriced, rented)),
        "assumptions": [{"name": name, "value": value, "from": origin} for name, value, origin in assumed],
    }


def _tokens(calls: Rows) -> ByKind:
    return ByKind(*map(sum, zip(*map(tokens_of, calls), strict=True)))


def _spend(calls: Rows) -> float | None:
    known = [row["cost"] for row in calls if row["cost"] is not None]
    return float(sum(known)) if known else None


def _extra_costs(workspace: Workspace, capacity: Capacity, days: float) -> dict[str, Any]:
    """Owned hardware is a sunk cost. So are the site's totals, which another node only divides anew."""
    book, day = workspace.price_book, workspace.settings.present_day
    if capacity.node_class in book.hardware.rented_classes:
        return _extra_rent(book, day, capacity, days)
    name = choose("The model's class", capacity.node_class, list(book.hardware.classes))
    site = choose("The model's site", capacity.site, list(book.hardware.sites))
    node = from_price_book(workspace, name, site, day)
    host_kw = book.hardware.classes[name].host_power_kw or 0
    card_kw = (node.power_kw - host_kw) / node.gpus
    card, host = price_years(workspace, [replace(node, power_kw=card_kw), replace(node, power_kw=host_kw)], day)
    nodes, origin = math.ceil(capacity.lacking_cards / node.gpus), f"the price book on {day}"
    yearly = sum(host.lines[line] for line in ("depreciation", "energy", "opex"))
    yearly += site_cost_of_one_more(workspace, name, site, day) if nodes else 0
    energy = {"card_kw": card_kw, "pue": node.pue, "energy_price": node.energy_price}
    return {
        "extra_energy": capacity.total("needed") * card.lines["energy"] / HOURS_PER_YEAR,
        "extra_hardware": nodes * yearly * days / 365,
        "nodes_to_add": nodes,
        "capex": nodes * node.capex,
        "assumed": [(name, value, origin) for name, value in energy.items()],
    }


def _extra_rent(book: PriceBook, day: date, capacity: Capacity, days: float) -> dict[str, Any]:
    """Energy is in the rent. When the traffic would come is not known, so further nodes run around the clock."""
    price, rate = book.rent(capacity.node_class, day)
    if not (gpus := book.hardware.rented_classes[capacity.node_class].gpus):
        raise ConfigError(f"The model ran on the GPUs of {capacity.node_class}, which now has none. Set its `gpus`.")
    nodes = math.ceil(capacity.lacking_cards / gpus)
    return {
        "extra_energy": 0.0,
        "extra_hardware": nodes * price.value * rate * 24 * days,
        "nodes_to_add": nodes,
        "capex": 0.0,
        "assumed": [("rent", price.value * rate, f"the price book on {day}")],
    }


def _capacity(capacity: Capacity) -> dict[str, Any]:
    parts, hardest = ("needed", "own_unused", "unallocated"), capacity.hardest_day
    is_known = capacity.basis == "busy"

    def hours(values: dict[str, float]) -> dict[str, float | None]:
        return {f"{part}_gpu_hours": values[part] if is_known or part != "own_unused" else None for part in parts}

    return {
        "class": capacity.node_class,
        "site": capacity.site,
        "basis": capacity.basis,
        "suffices": True if not capacity.lacking_cards else False if is_known else None,
        "extra_cards": capacity.extra_cards,
        "lacking_cards": capacity.lacking_cards,
        "unmeasured_gpu_hours": capacity.unmeasured_hours,
        "mean_day": hours({part: capacity.total(part) / len(capacity.days) for part in parts}),
        "hardest_day": {"day": hardest, **hours(vars(capacity.days[hardest]))},
    }


def _charges(traffic: Traffic, capacity: Capacity | None) -> dict[str, Any]:
    """Prices the month as token_price.sql would, with the traffic in it and the extra cards held throughout."""
    target, weights = traffic.target, weights_of(traffic.target)
    set_prices = (one.price_per_1m_weighted_tokens for one in (target, traffic.host))
    before = after = next((price for price in set_prices if price is not None), None)
    basis = "serving cost" if after is None else "set price"
    if target.charge == "owners":
        before, after, basis = 0, 0, "owners pay"
    elif after is None and capacity:
        cost, unlogged, hours = (
            float(total_of(traffic.hosted_costs, column)) for column in ("serving_cost", "unlogged_cost", "gpu_hours")
        )
        hosted = sum(traffic.hosted_by_day.values())
        extra = capacity.extra_cards * traffic.hours * cost / hours
        before = (cost - unlogged) * 1e6 / hosted
        after = (cost - unlogged + extra) * 1e6 / (hosted + _tokens(traffic.calls).times(weights))
    by_team = grouped(traffic.calls, "team")
    teams = [
        {
            "team": team,
            "api_spend": _spend(calls),
            "unpriced_requests": sum(row["unpriced_requests"] for row in calls),
            "would_pay": None if after is None else _tokens(calls).times(weights) * after / 1e6,
        }
        for (team,), calls in sorted(by_team.items(), key=lambda entry: -_tokens(entry[1]).times(weights))
    ]
    return {"basis": basis, "per_1m_weighted_now": before, "per_1m_weighted_after": after, "teams": teams}


def _caveats(traffic: Traffic, capacity: Capacity | None, unpriced: int, rented: Collection[str]) -> Iterator[str]:
    host = traffic.host.name
    if unpriced:
        yield f"Requests without a price: {unpriced:,}. Their tokens are moved, and their unknown spend is left out."
    if tokenless := sum(row["requests"] for row in traffic.calls if not sum(tokens_of(row))):
        yield f"Requests without tokens: at least {tokenless:,}. Their spend counts, and their GPU time is unknown."
    if traffic.log_gaps:
        yield f"A gateway's log is missing or partial for {day_ranges(traffic.log_gaps)}, so there may be more traffic."
    if not capacity:
        yield f"{host} served no tokens on GPUs in this month, so the time and energy that it would take are unknown."
        return
    unmeasured = f"{figure(capacity.unmeasured_hours, 0)} of the {figure(capacity.held_hours, 0)} GPU-hours of {host}"
    if capacity.basis == "held":
        yield (
            f"How busy {host} is cannot be told: {unmeasured} have no readings, or the readings show no work. "
            "All its time counts as busy, so the need and the costs are upper bounds."
        )
    elif capacity.unmeasured_hours:
        yield f"{unmeasured} have no readings. They count as being as busy as the rest, and none of them as spare."
    if capacity.other_classes:
        yield f"{host} also ran on {listing(capacity.other_classes)}. Those cards count as {capacity.node_class}."
    if on_rented := [name for name in (capacity.node_class, *capacity.other_classes) if name in rented]:
        yield (
            f"Spare time on {listing(on_rented)} counts as paid for. It is rented, so it is there only while its nodes "
            "run, and giving it back would save cash too."
        )
