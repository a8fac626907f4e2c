"""Turns the answer of `finops plan tco` into tables."""

from collections.abc import Iterator

from finops.common.figures import figure
from finops.planning.answers import percent
from finops.planning.offers import Offer, by_price
from finops.planning.tables import mix_text
from finops.planning.tco import TotalCost
from finops.planning.token_costs import PLANNED
from finops.planning.verdict import OWN_PRICES
from finops.render.table import Table

_SOVEREIGN = {True: "yes", False: "no", None: ""}
_RESERVED = "A reserved offer is paid for all hours. What a useful one then costs is in brackets."


def offer_price(offer: Offer) -> str:
    return figure(offer.gpu_hour) + (f" ({figure(offer.useful_gpu_hour)})" if offer.reserved else "")


def _break_even(offer: Offer) -> str:
    if not offer.breaks_even:
        return "never"
    return "always" if offer.reserved else percent(offer.break_even_utilisation)


def _payback(offer: Offer) -> str:
    if not offer.payback_months:
        return "never" if offer.payback_months is None else "nothing to pay back"
    return f"{figure(offer.payback_months, 1)} months" + ", too late" * (offer.pays_back_in_use is False)


def headlines(tco: TotalCost) -> Table:
    lines: dict[str, float | str] = {f"A GPU-hour at {percent(tco.utilisation)} utilisation": tco.cost_per_gpu_hour}
    lines["A node-hour"] = tco.cost_per_node_hour
    if tco.cost_per_1m_tokens is not None:
        lines[PLANNED] = tco.cost_per_1m_tokens
    if tco.given:
        lines |= {"Break-even utilisation": _break_even(tco.given), "Payback": _payback(tco.given)}
    table = Table(f"{tco.class_} at {tco.site}")
    table.text("", lines)
    table.number(tco.currency, lines.values(), 3)
    return table


def tco_tables(tco: TotalCost) -> Iterator[Table]:
    judged, samples = [one for one in tco.renting if one.cheaper], [one for one in tco.renting if not one.cheaper]
    if judged or tco.rented_left_out:
        table = _offers("Against renting", judged, *_rent_notes(tco, judged), main=7)
        table.number("Cheaper", [one.cheaper for one in by_price(judged)])
        yield table
    if samples:
        note = f"These prices ship with finops as examples, so no verdict rests on them. Instead, {OWN_PRICES},"
        notes = [note, "or give --use-samples.", *([] if judged else _terms(tco))]
        yield _offers("Sample prices, not judged", samples, *notes, main=3)
    lines = {name.replace("_", " ").capitalize(): amount for name, amount in tco.yearly_lines.items()}
    yield Table.of_amounts("A year of one node", ("Line", tco.currency), lines, "Total")
    table = Table("A GPU-hour by utilisation")
    table.text("Utilisation", [percent(row.utilisation) for row in tco.by_utilisation])
    table.number(tco.currency, [row.cost_per_gpu_hour for row in tco.by_utilisation], 3)
    yield table
    if tco.token_costs:
        table = Table("1M tokens, from the plan to what was measured", main=1)
        table.text("Figure", [row.name for row in tco.token_costs])
        table.number(tco.currency, [row.cost_per_1m_tokens for row in tco.token_costs], 3)
        table.text("Why", [row.why for row in tco.token_costs])
        yield table
    if tco.apis:
        yield _api_table(tco)


def _offers(title: str, offers: list[Offer], *notes: str, main: int) -> Table:
    """Every column is for the same utilisation."""
    table, offers = Table(title, main=main), by_price(offers)
    table.text("Offer", [one.title for one in offers])
    table.text("As of", [one.as_of for one in offers])
    table.text("EU", [_SOVEREIGN[one.eu_sovereign] for one in offers])
    table.number("GPU-hour", map(offer_price, offers))
    table.number("A year's rent", [one.year_rented for one in offers], 0)
    table.number("Break-even", map(_break_even, offers))
    table.number("Payback", map(_payback, offers))
    table.notes.append(" ".join([*notes, *[_RESERVED] * any(one.reserved for one in offers)]))
    return table


def _terms(tco: TotalCost) -> Iterator[str]:
    yield f"A year of owning costs {figure(tco.yearly_cost, 0)} {tco.currency}."
    yield f"The year's rent and the payback are for {percent(tco.utilisation)} of the node's GPU-hours."
    if tco.to_pay_back:
        yield f"The payback is that of the {figure(tco.to_pay_back, 0)} written off in the years of use."


def _rent_notes(tco: TotalCost, offers: list[Offer]) -> Iterator[str]:
    yield from _terms(tco) if offers else ["There is no offer of yours for this class's cards."]
    if any(one.as_of for one in offers) or not tco.renting:
        yield f"Listed offers are from {tco.reference_prices}."
    for rent in (one.paid for one in offers if one.paid):
        later = round(rent.paid - rent.rent, 2)
        basis = f"with {figure(later)} from bills and corrections" if later else "all at the price book's price"
        yield (
            f"{rent.node_class} cost {figure(rent.paid)} {tco.currency} for {figure(rent.gpu_hours, 1)} GPU-hours, "
            f"idle ones included, {basis}."
        )
        if not rent.gpu_model:
            yield f"{rent.node_class} names no GPU model, so its cards may be of another kind."
    for name, why in tco.rented_left_out.items():
        yield f"The rented class {name} is left out: {why}."


def _api_table(tco: TotalCost) -> Table:
    table, apis = Table("Against APIs", main=4), tco.apis
    table.text("Model", [one.model for one in apis])
    table.text("API", ["Sample: " * one.is_sample + one.api for one in apis])
    table.text("EU", [_SOVEREIGN[one.eu_sovereign] for one in apis])
    table.text("At the mix of", [one.mix_of for one in apis])
    table.number("Loaded cost per 1M", [one.loaded_cost_per_1m_tokens for one in apis], 3)
    table.number("API per 1M", [one.api_cost_per_1m_tokens for one in apis], 3)
    table.number("M tokens a day", [one.tokens_per_day and one.tokens_per_day / 1e6 for one in apis], 1)
    table.number("Crossing", [one.crossing_tokens_per_day / 1e6 for one in apis], 1)
    table.notes.append(" ".join(dict.fromkeys(_api_notes(tco))))
    return table


def _api_notes(tco: TotalCost) -> Iterator[str]:
    yield "The loaded cost is measured, on the nodes that each model ran on, with its part of idle and shared cost."
    yield "Both prices of a row are for the same mix of tokens."
    yield from (f"That of {one.mix_of} is {mix_text(one.mix)}." for one in tco.apis)
    yield from (f"For {one.api}: {one.api_cost_from}." for one in tco.apis)
    for one in (one for one in tco.apis if one.mix_of != one.model):
        own = figure(one.loaded_cost_at_own_mix, 3)
        yield f"At an API's mix, the loaded cost of {one.model} ({own}) and its volume are converted by its weights."
    if any(tco.uses_samples or not one.is_sample for one in tco.apis):
        yield "Hosting is cheaper above the crossing, if the same GPUs can serve that volume."
    if not tco.uses_samples and any(one.is_sample for one in tco.apis):
        yield f"A sample's crossing is only an example. To decide by it, {OWN_PRICES}."
    yield "Quality is not compared."
