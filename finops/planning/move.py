"""Works out what moving an API's traffic to a self-hosted model would save, and what its callers would pay."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

from finops.common.days import day_ranges, month_name
from finops.common.errors import ConfigError, listing
from finops.common.figures import figure
from finops.config.fields import nearest
from finops.config.settings import Settings
from finops.config.workspace import Workspace
from finops.planning.answers import Assumption
from finops.planning.options import choose, typed_number
from finops.planning.scenario import HOURS_PER_YEAR, from_price_book, price_years, site_cost_of_one_more
from finops.views.planning.rows import open_month
from finops.views.planning.traffic import Capacity, Traffic, read_move, weights_of


class Move:
    """Models have the weights and prices of today's settings."""

    def __init__(self, workspace: Workspace, api: str, target: str, month: str | None, busiest: str | None) -> None:
        """`busiest` is --max-utilisation, as it was typed."""
        settings, limit = workspace.settings, float(typed_number("max_utilisation", busiest or "1"))
        _check_names(settings, api, target)
        entries = sorted(settings.models, key=lambda one: (one.applies_on(settings.present_day), one.since))
        models, rented = {one.name: one for one in entries}, workspace.price_book.hardware.rented_classes
        with open_month(workspace, month) as report:
            model_costs = report.monthly("model_cost")
            traffic, capacity, charges = read_move(report.engine, api, models[target], models, limit, model_costs)
        if not (charges and any(traffic.tokens)):
            raise ConfigError(
                f"No tokens of {api} were logged in {month_name(report.month)}, so there is nothing to move. "
                f"Choose another --month, or one of the other APIs that were called: {listing(traffic.other_apis)}."
            )
        self.api, self.model, self.month, self.days = api, target, report.month, traffic.days
        self.currency, self.api_spend = settings.currency, traffic.api_spend
        self.requests, self.unpriced_requests = traffic.requests, traffic.unpriced_requests
        self.tokens, self.weighted_tokens = traffic.tokens, traffic.weighted_tokens
        self.capacity, self.charges, host = capacity, charges, models[target].served_by or target
        self.is_rented = bool(capacity and capacity.node_class in rented)
        self.is_lower_bound = bool(self.unpriced_requests or (capacity and capacity.basis == "held"))
        self.caveats = list(_caveats(traffic, capacity, host, rented))
        weights, basis = weights_of(models[target], models[host], model_costs)
        origin = f"the weights of {target} in the settings, which are {basis}"
        self.assumptions = [Assumption(name, value, origin) for name, value in weights.items()]
        self.assumptions.append(Assumption("max_utilisation", limit, "--max-utilisation" if busiest else "the default"))
        costs: tuple[float | None, ...] = (None,) * 4
        self.cash_saved = self.cash_saved_per_year = None
        if capacity:
            origin = f"measured: {capacity.basis} time of {host}"
            self.assumptions.append(Assumption("gpu_hours_per_1m", capacity.gpu_hours_per_1m, origin))
            extra = self._extra_rent if self.is_rented else self._extra_costs
            costs = energy, hardware, _, _ = extra(workspace, capacity, traffic.hours)
            if traffic.api_spend is not None:
                self.cash_saved = traffic.api_spend - energy - hardware
                self.cash_saved_per_year = self.cash_saved * HOURS_PER_YEAR / traffic.hours
        self.extra_energy, self.extra_hardware, self.nodes_to_add, self.capex = costs

    def _extra_costs(self, workspace: Workspace, capacity: Capacity, hours: int) -> tuple[float, float, int, float]:
        """Owned hardware is a sunk cost. So are the site's totals, which another node only divides anew."""
        hardware, day = workspace.price_book.hardware, workspace.settings.present_day
        name = choose("The model's class", capacity.node_class, list(hardware.classes))
        site = choose("The model's site", capacity.site, list(hardware.sites))
        node, host_kw = from_price_book(workspace, name, site, day), hardware.classes[name].host_power_kw or 0
        card_kw, nodes = (node.power_kw - host_kw) / node.gpus, math.ceil(capacity.lacking_cards / node.gpus)
        card, host = price_years(workspace, [replace(node, power_kw=card_kw), replace(node, power_kw=host_kw)], day)
        yearly = sum(host.lines[line] for line in ("depreciation", "energy", "opex"))
        yearly += site_cost_of_one_more(workspace, name, site, day) if nodes else 0
        inputs = {"card_kw": card_kw, "pue": node.pue, "energy_price": node.energy_price}
        self.assumptions += [Assumption(key, value, f"the price book on {day}") for key, value in inputs.items()]
        energy = capacity.needed_gpu_hours * card.lines["energy"] / HOURS_PER_YEAR
        return energy, nodes * yearly * hours / HOURS_PER_YEAR, nodes, nodes * node.capex

    def _extra_rent(self, workspace: Workspace, capacity: Capacity, hours: int) -> tuple[float, float, int, float]:
        """Energy is in the rent. When the traffic would come is not known, so further nodes run around the clock."""
        book, day, name = workspace.price_book, workspace.settings.present_day, capacity.node_class
        price, rate = book.rent(name, day)
        if not (gpus := book.hardware.rented_classes[name].gpus):
            raise ConfigError(f"The model ran on the GPUs of {name}, which now has none. Set its `gpus`.")
        nodes = math.ceil(capacity.lacking_cards / gpus)
        self.assumptions.append(Assumption("rent", price.value * rate, f"the price book on {day}"))
        return 0.0, nodes * price.value * rate * hours, nodes, 0.0


def _check_names(settings: Settings, api: str, target: str) -> None:
    external, hosted = {one.name for one in settings.external_models}, {one.name for one in settings.models}
    if api in hosted and target in external:
        raise ConfigError(f"Name the API first, and then the self-hosted model: finops plan move {target} {api}")
    for name, key, valid in ((api, "external_models", external), (target, "models", hosted)):
        if name not in valid:
            raise ConfigError(f"'{name}' is not under `{key}` in finops.yaml. {nearest(name, valid)}")


def _caveats(traffic: Traffic, capacity: Capacity | None, host: str, rented: Collection[str]) -> Iterator[str]:
    if unpriced := traffic.unpriced_requests:
        yield f"Requests without a price: {unpriced:,}. Their tokens are moved, and their unknown spend is left out."
    if tokenless := traffic.tokenless_requests:
        yield f"Requests without tokens: at least {tokenless:,}. Their spend counts, and their GPU time is unknown."
    if traffic.log_gaps:
        yield f"A gateway's log is missing or partial for {day_ranges(traffic.log_gaps)}, so there may be more traffic."
    if not capacity:
        yield f"By the gateways' logs, {host} served no tokens on GPUs this month. Its time and energy are unknown."
        return
    held = f"{figure(capacity.held_gpu_hours, 0)} GPU-hours of {host}"
    unmeasured = f"{figure(capacity.unmeasured_gpu_hours, 0)} of the {held}"
    if capacity.basis == "held":
        yield (
            f"How busy {host} is cannot be told: {unmeasured} have no readings, or the readings show no work. "
            "All its time counts as busy, so the need and the costs are upper bounds."
        )
    elif capacity.unmeasured_gpu_hours:
        yield f"{unmeasured} have no readings. They count as being as busy as the rest, and none of them as spare."
    if capacity.other_classes:
        yield f"{host} also ran on {listing(capacity.other_classes)}. Those cards count as {capacity.node_class}."
    if on_rented := [name for name in (capacity.node_class, *capacity.other_classes) if name in rented]:
        yield (
            f"Spare time on {listing(on_rented)} counts as paid for. It is rented, so it is there only while its nodes "
            "run, and giving it back would save cash too."
        )
