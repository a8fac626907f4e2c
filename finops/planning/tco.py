"""Works out the total cost of one node, and sets it against renting."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import date
from typing import Any

from finops.common.days import month_name
from finops.common.errors import ConfigError
from finops.config.workspace import Workspace
from finops.planning.apis import against_apis
from finops.planning.measured import Measured, measure
from finops.planning.options import option_name, overridden, typed_number
from finops.planning.references import Reference, is_of_card, read_references
from finops.planning.rented import PaidRent, refuse_rented, why_no_offer
from finops.planning.scenario import OCCASIONAL, Scenario, Year, choose, from_price_book, price_years, typed_amount
from finops.planning.verdict import OWN_OFFER, Use, cheaper, verdict

UTILISATIONS = (0.3, 0.5, 0.7, 0.8, 1.0)


@dataclass(frozen=True)
class Case:
    """Holds every input of a plan for one node, and says where each came from."""

    node_class: str
    site: str
    day: date
    scenario: Scenario
    measured: Measured
    tokens_per_second: float | None
    cloud_price: float | None
    origins: dict[str, str]
    use: Use

    @property
    def assumptions(self) -> list[dict[str, Any]]:
        values = asdict(self.scenario) | {"tokens_per_second": self.tokens_per_second, "cloud_price": self.cloud_price}
        return [
            {"name": name, "value": value, "from": self.origins[name]}
            for name, value in values.items()
            if value or (value is not None and name not in OCCASIONAL)
        ]


def settle_case(workspace: Workspace, options: Mapping[str, str], day: date | None = None) -> Case:
    """`options` has the flags of `finops plan tco` as they were typed. The node is bought on `day`."""
    book, typed, day = workspace.price_book, dict(options), day or workspace.settings.present_day
    node_class, site, month = (typed.pop(name, None) for name in ("node_class", "site", "month"))
    cure = "Name a class with capex, or add one: `plan tco` sets the rent beside it."
    refuse_rented(book.hardware, node_class, f"there is nothing to buy. {cure}")
    with_gpus = [name for name, one in book.hardware.classes.items() if one.gpus or "gpus" in typed]
    if node_class in set(book.hardware.classes) - set(with_gpus):
        raise ConfigError(f"--class: {node_class} has no GPUs. Choose from: {', '.join(with_gpus)}.")
    node_class = choose("--class", node_class, with_gpus)
    site = choose("--site", site, list(book.hardware.sites))
    scenario = from_price_book(workspace, node_class, site, day)
    measured = measure(workspace, node_class, site, month)
    origins = dict.fromkeys(asdict(scenario), f"the price book on {day}") | {"availability": "the default"}
    origins |= {name: option_name(name) for name in typed}
    speed, price = typed.pop("tokens_per_second", None), typed.pop("cloud_price", None)
    scenario = overridden(scenario, typed, book, day)
    is_busy = measured.use.get("busy_share") is not None
    basis, when = "busy" if is_busy else "held", month_name(measured.month) if measured.month else ""
    # What was measured is a share of all hours, and utilisation one of the available hours.
    today, held = (
        min(share / scenario.availability, 1) if (share := measured.use.get(f"{name}_share")) else None
        for name in (basis, "held")
    )
    if "utilisation" not in typed:
        if not today:
            raise ConfigError(f"No use of {node_class} at {site} has been measured. Give --utilisation, as 0.7 or 70%.")
        scenario = replace(scenario, utilisation=today)
        origins["utilisation"] = f"measured: share of GPU time {basis} in {when}"
    tokens_per_second: float | None
    if speed:
        tokens_per_second = float(typed_number("tokens_per_second", speed))
    elif tokens_per_second := measured.throughput.get(f"per_{basis}_gpu"):
        model = measured.throughput["model"]
        origins["tokens_per_second"] = f"measured: {model} per {basis} GPU in {when}, input and output"
    cloud_price = typed_amount(book, price, day, "--cloud-price") if price else None
    if cloud_price == 0:
        raise ConfigError("--cloud-price: give a price per GPU-hour above 0.")
    use = Use(scenario.utilisation, "given" if "utilisation" in typed else basis, when, today, held)
    return Case(node_class, site, day, scenario, measured, tokens_per_second, cloud_price, origins, use)


def _against(year: Year, price: float | None) -> dict[str, Any]:
    needed = year.break_even_utilisation(price) if price else None
    months = year.payback_months(price) if price else None
    return {
        "break_even_utilisation": needed,
        "breaks_even": None if needed is None else needed <= 1,
        "payback_months": months,
        "pays_back_in_use": None if months is None else months <= 12 * year.scenario.years,
    }


def _offer(name: str, price: float, listed: Reference | None = None) -> dict[str, Any]:
    about = {"eu_sovereign": listed and listed.eu_sovereign, "as_of": listed and listed.as_of}
    return {"offer": name, "gpu_hour": price, **about, "reserved": bool(listed and listed.is_reserved)}


def _judged(offer: dict[str, Any], year: Year, use: Mapping[str, Any]) -> dict[str, Any]:
    """A reserved offer is paid for all hours, as the node is. So no utilisation changes which of them is cheaper."""
    price, is_reserved = offer["gpu_hour"], offer["reserved"]
    useful = price / (year.scenario.availability * year.scenario.utilisation) if is_reserved else price
    judged = _against(year, useful)
    if is_reserved:
        ratio = year.total / year.rent(useful)
        judged |= {"break_even_utilisation": ratio if ratio > 1 else 0, "breaks_even": ratio <= 1}
    return {
        **offer,
        "useful_gpu_hour": useful,
        **judged,
        "month_rented": float(use["observed_hours" if is_reserved else "held_hours"]) * price if use else None,
        "year_rented": year.rent(useful),
        "cheaper": cheaper(year.cost_per_gpu_hour(), useful),
    }


def _paid_offer(rent: PaidRent) -> dict[str, Any]:
    name = f"Paid for {rent.node_class} at {rent.provider} in {month_name(rent.month)}"
    return _offer(name, rent.gpu_hour) | {"paid": asdict(rent)}


def total_cost(workspace: Workspace, case: Case) -> dict[str, Any]:
    [year], use = price_years(workspace, [case.scenario], case.day), case.measured.use
    references, origin = read_references(workspace, case.day)
    node = workspace.price_book.hardware.classes[case.node_class]
    gpu_model = node.gpu_model or ""
    unfit = {one.node_class: why for one in case.measured.rents if (why := why_no_offer(one, gpu_model))}
    offers = [_offer(OWN_OFFER, case.cloud_price)] if case.cloud_price else []
    offers += [_paid_offer(one) for one in case.measured.rents if one.node_class not in unfit]
    offers += [_offer(one.name, one.gpu_hour, one) for one in references if one.gpu_hour and is_of_card(one, gpu_model)]
    renting = [_judged(offer, year, use) for offer in offers]
    currency, cards = workspace.settings.currency, gpu_model or f"{case.node_class}, which names no gpu_model"
    month = use and {"days": use["days"], "cost": float(use["cost"]), "held_gpu_hours": float(use["held_hours"])}
    return {
        "class": case.node_class,
        "site": case.site,
        "currency": currency,
        "verdict": verdict(renting, year.cost_per_gpu_hour(), case.use, currency=currency, cards=cards),
        "yearly_cost": year.total,
        "yearly_lines": year.lines,
        "cost_per_node_hour": year.total / year.available_hours,
        "utilisation": case.scenario.utilisation,
        "measured_utilisation": case.use.today,
        "cost_per_gpu_hour": year.cost_per_gpu_hour(),
        "cost_per_1m_tokens": year.cost_per_1m_tokens(case.tokens_per_second) if case.tokens_per_second else None,
        **_against(year, case.cloud_price),
        "by_utilisation": [
            {"utilisation": share, "cost_per_gpu_hour": year.cost_per_gpu_hour(share)} for share in UTILISATIONS
        ],
        "measured_month": {"month": case.measured.month, **month} if month else None,
        "renting": renting,
        "rented_left_out": unfit,
        "apis": against_apis(case.measured, references),
        "reference_prices": origin,
        "assumptions": case.assumptions,
        "capex_left_out": [name for name, line in node.capex.items() if line.since],
    }
