"""Turns the answers of `finops plan tco`, `sensitivity` and `size` into tables."""

from collections.abc import Iterator
from typing import Any

from finops.common.figures import figure
from finops.render.table import Table

Answer = dict[str, Any]

TITLES = {
    "gpus": "GPUs a node",
    "gpus_per_node": "GPUs a node",
    "pue": "PUE",
    "power_kw": "Power in kW",
    "years": "Years of use",
    "energy_price": "Energy price a kWh",
    "opex": "Opex a year",
    "site_opex": "Site opex a year",
    "site_nodes": "Nodes that share the site's opex",
    "gpu_utilisation": "GPU time charged",
    "cpu_utilisation": "Core time charged",
    "ram_utilisation": "Memory charged",
    "storage_utilisation": "Storage charged",
    "prepaid": "Prepaid lines in the capex",
    "prepaid_years": "Years of the prepaid lines",
    "weighted_site_opex": "The node's weighted site costs a year",
    "shared_assets": "The node's shared assets a year",
    "tokens_per_second": "Tokens a second a GPU",
    "cloud_price": "Cloud price a GPU-hour",
    "gpu_hours_per_1m": "GPU-hours for 1M weighted tokens",
    "rent": "Rent of a node-hour",
    "card_kw": "Power of a busy card in kW",
    "p99_ttft_ms": "P99 time to first token in ms",
}
_SIZES = {
    "peak_tokens_per_second": "Peak tokens a second",
    "gpus": "GPUs",
    "nodes": "Nodes",
    "nodes_with_headroom": "Nodes with headroom",
}
_SHARES = ("utilisation", "availability", "headroom", "cost_of_capital")


def title_of(name: str) -> str:
    return TITLES.get(name, name.replace("_", " ").capitalize())


def percent(share: float | None) -> str:
    return "unknown" if share is None else f"{figure(100 * share, 1).removesuffix('.0')} %"


def shown(name: str, value: float) -> str:
    if name in _SHARES or name.endswith("_utilisation"):
        return percent(value)
    return figure(value, 0) if value >= 1000 else figure(value, 4).rstrip("0").rstrip(".")


def break_even(row: Answer) -> str:
    if not row["breaks_even"]:
        return "never"
    return "always" if row.get("reserved") else percent(row["break_even_utilisation"])


def offer_price(row: Answer) -> str:
    return figure(row["gpu_hour"]) + (f" ({figure(row['useful_gpu_hour'])})" if row["reserved"] else "")


def payback(row: Answer) -> str:
    if row["payback_months"] is None:
        return "never"
    if not row["payback_months"]:
        return "nothing to pay back"
    return f"{figure(row['payback_months'], 1)} months" + ("" if row["pays_back_in_use"] else ", too late")


def _sovereign(row: Answer) -> str:
    return {True: "yes", False: "no", None: ""}[row["eu_sovereign"]]


def assumptions(answer: Answer) -> Table:
    table = Table("Assumptions", answer["assumptions"])
    table.text("Input", [title_of(one["name"]) for one in table.rows])
    table.number("Value", [shown(one["name"], one["value"]) for one in table.rows])
    table.text("From", "from")
    if left_out := ", ".join(answer.get("capex_left_out", [])):
        table.notes.append(f"Capex lines with `from` are left out: {left_out}. Add what a new node needs to --opex.")
    return table


def headlines(answer: Answer) -> Table:
    lines = {
        f"A GPU-hour at {percent(answer['utilisation'])} utilisation": answer["cost_per_gpu_hour"],
        "A node-hour": answer["cost_per_node_hour"],
    }
    if answer["cost_per_1m_tokens"] is not None:
        lines["1M tokens"] = answer["cost_per_1m_tokens"]
    if answer["breaks_even"] is not None:
        lines |= {"Break-even utilisation": break_even(answer), "Payback": payback(answer)}
    table = Table(f"{answer['class']} at {answer['site']}")
    table.text("", lines)
    table.number(answer["currency"], lines.values(), 3)
    return table


def tco_tables(answer: Answer) -> Iterator[Table]:
    if answer["renting"] or answer["rented_left_out"]:
        yield _rent_table(answer)
    lines = {name.replace("_", " ").capitalize(): amount for name, amount in answer["yearly_lines"].items()}
    yield Table.of_amounts("A year of one node", ("Line", answer["currency"]), lines, "Total")
    table = Table("A GPU-hour by utilisation", answer["by_utilisation"])
    table.text("Utilisation", [percent(row["utilisation"]) for row in table.rows])
    table.number(answer["currency"], "cost_per_gpu_hour", 3)
    yield table
    if answer["apis"]:
        yield _api_table(answer["apis"])


def _rent_table(answer: Answer) -> Table:
    """Every column is for the same utilisation."""
    offers = sorted(answer["renting"], key=lambda row: row["useful_gpu_hour"])
    table = Table("Against renting", offers, main=7)
    table.text("Offer", "offer")
    table.text("As of", "as_of")
    table.text("EU", map(_sovereign, offers))
    table.number("GPU-hour", map(offer_price, offers))
    table.number("A year's rent", "year_rented", 0)
    table.number("Break-even", map(break_even, offers))
    table.number("Payback", map(payback, offers))
    table.number("Cheaper", "cheaper")
    table.notes.append(" ".join(_rent_notes(answer)))
    return table


def _rent_notes(answer: Answer) -> Iterator[str]:
    offers = answer["renting"]
    paid = [row["paid"] for row in offers if "paid" in row]
    if offers:
        yield f"A year of owning costs {figure(answer['yearly_cost'], 0)} {answer['currency']}."
        yield f"The year's rent and the payback are for {percent(answer['utilisation'])} of the node's GPU-hours."
    else:
        yield "There is no offer for this class's cards."
    yield f"Offers are from {answer['reference_prices']}{', or are what was paid' if paid else ''}."
    if any(row["reserved"] for row in offers):
        yield "A reserved offer is paid for all hours. What a useful one then costs is in brackets."
    if any(row["cheaper"] == ("rent" if row["pays_back_in_use"] else "own") for row in offers):
        yield (
            "Where the payback seems to say otherwise than the last column, it is because it counts cash alone: no "
            "residual value, no cost of capital and no renewal of prepaid lines."
        )
    for rent in paid:
        name, later = rent["node_class"], round(rent["paid"] - rent["rent"], 2)
        basis = f"with {figure(later)} from bills and corrections" if later else "all at the price book's price"
        yield (
            f"{name} cost {figure(rent['paid'])} {answer['currency']} for {figure(rent['gpu_hours'], 1)} GPU-hours, "
            f"idle ones included, {basis}."
        )
        if not rent["gpu_model"]:
            yield f"{name} names no gpu_model, so its cards may be of another kind."
    for name, why in answer["rented_left_out"].items():
        yield f"The rented class {name} is left out: {why}."


def _api_table(apis: list[Answer]) -> Table:
    table = Table("Against APIs", apis, main=4)
    table.text("Model", "model")
    table.text("API", "api")
    table.text("EU", map(_sovereign, apis))
    table.text("At the mix of", "mix_of")
    table.number("Ours per 1M", "loaded_cost_per_1m_tokens", 3)
    table.number("API per 1M", "api_cost_per_1m_tokens", 3)
    for header, key in (("M tokens a day", "tokens_per_day"), ("Crossing", "crossing_tokens_per_day")):
        table.number(header, [row[key] and row[key] / 1e6 for row in apis], 1)
    table.notes.append(" ".join(_api_notes(apis)))
    return table


def _api_notes(apis: list[Answer]) -> Iterator[str]:
    yield "Both prices of a row are for the same mix of tokens."
    for name, mix in {row["mix_of"]: row["mix"] for row in apis}.items():
        yield f"That of {name} is {', '.join(f'{percent(share)} {kind}' for kind, share in mix.items())}."
    yield from dict.fromkeys(f"For {row['api']}: {row['api_cost_from']}." for row in apis)
    if any(row["mix_of"] != row["model"] for row in apis):
        yield "At an API's mix, our price and volume are converted by the model's token weights."
    yield "Hosting is cheaper above the crossing, if the same GPUs can serve that volume. Quality is not compared."


def sensitivity_tables(answer: Answer) -> Iterator[Table]:
    factors, base = answer["factors"], f"{figure(answer['cost_per_gpu_hour'], 3)} {answer['currency']}"
    table = Table(f"What moves the GPU-hour from {base}", factors, main=5)
    table.text("Input", [title_of(one["name"]) for one in factors])
    table.number("Low", [shown(one["name"], one["low"]) for one in factors])
    table.number("High", [shown(one["name"], one["high"]) for one in factors])
    table.number("At low", "cost_at_low", 3)
    table.number("At high", "cost_at_high", 3)
    table.number("Swing", "swing", 3)
    yield table
    down, across = answer["grid"]["rows"], answer["grid"]["columns"]
    table = Table(f"{title_of(down['name'])} against {title_of(across['name'])}", answer["grid"]["cost_per_gpu_hour"])
    table.text("", [shown(down["name"], value) for value in down["values"]])
    for at, value in enumerate(across["values"]):
        table.number(shown(across["name"], value), at, 3)
    yield table


def size_tables(answer: Answer) -> Iterator[Table]:
    if "gpus" in answer:
        lines = {title: answer[key] for key, title in _SIZES.items()}
        if "yearly_cost" in answer:
            lines[f"Their cost a year in {answer['currency']}"] = figure(answer["yearly_cost"])
        table = Table("What the demand needs")
        table.text("", lines)
        table.number("", lines.values(), 0)
        yield from (table, assumptions(answer))
    if rows := answer["filling"]:
        table = Table("When each class fills up")
        table.text("Class", [row["node_class"] or "As given" for row in rows])
        table.number("Weeks", [row["weeks"] or "" for row in rows])
        table.number("Held", [percent(row["utilisation"]) for row in rows])
        table.number("Growth a year", [percent(row["yearly_growth"]) for row in rows])
        table.number("Full in", map(_full_in, rows))
        table.notes.append(
            "Growth is that of held GPU-hours, and needs four whole weeks. A few weeks say little about a year."
        )
        yield table


def _full_in(row: Answer) -> str:
    if row["yearly_growth"] is None:
        return "unknown"
    return "never" if row["years_until_full"] is None else f"{figure(row['years_until_full'], 1)} years"
