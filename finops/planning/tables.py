"""Turns a plan's assumptions, and the answers of `finops plan sensitivity` and `size`, into tables."""

from collections.abc import Iterator, Sequence

from finops.common.figures import figure
from finops.planning.answers import Assumption, percent
from finops.planning.sensitivity import Sensitivity
from finops.planning.sizing import Filling, Size
from finops.render.table import Table
from finops.views.planning.rows import ByKind

TITLES = {
    "gpus": "GPUs a node",
    "gpus_per_node": "GPUs a node",
    "gpus_per_replica": "GPUs a replica",
    "tokens_per_day": "Output tokens a day",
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
    "max_utilisation": "Highest utilisation",
    "rent": "Rent of a node-hour",
    "owned_gpu_hour": "An owned GPU-hour",
    "down_share": "GPU time down",
    "card_kw": "Power of a busy card in kW",
    "p99_ttft_ms": "P99 time to first token in ms",
}
_SHARES = ("utilisation", "availability", "headroom", "cost_of_capital", "down_share")


def title_of(name: str) -> str:
    return TITLES.get(name, name.replace("_", " ").capitalize())


def shown(name: str, value: float) -> str:
    if name in _SHARES or name.endswith("_utilisation"):
        return percent(value)
    return figure(value, 0) if value >= 1000 else figure(value, 4).rstrip("0").rstrip(".")


def mix_text(tokens: ByKind) -> str:
    return "{} input, {} cached, {} output".format(*(percent(count / sum(tokens)) for count in tokens))


def assumptions(rows: list[Assumption], capex_left_out: Sequence[str] = ()) -> Table:
    table = Table("Assumptions")
    table.text("Input", [title_of(one.name) for one in rows])
    table.number("Value", [shown(one.name, one.value) for one in rows])
    table.text("From", [one.origin for one in rows])
    if names := ", ".join(capex_left_out):
        table.notes.append(f"Capex with a date of its own is left out: {names}. Add what a new node needs to --opex.")
    return table


def sensitivity_tables(answer: Sensitivity) -> Iterator[Table]:
    factors, down, across = answer.factors, answer.grid.rows, answer.grid.columns
    table = Table(f"What moves the GPU-hour from {figure(answer.cost_per_gpu_hour, 3)} {answer.currency}", main=5)
    table.text("Input", [title_of(one.name) for one in factors])
    table.number("Low", [shown(one.name, one.low) for one in factors])
    table.number("High", [shown(one.name, one.high) for one in factors])
    table.number("At low", [one.cost_at_low for one in factors], 3)
    table.number("At high", [one.cost_at_high for one in factors], 3)
    table.number("Swing", [one.swing for one in factors], 3)
    yield table
    table = Table(f"{title_of(down.name)} against {title_of(across.name)}")
    table.text("", [shown(down.name, value) for value in down.values])
    for at, value in enumerate(across.values):
        table.number(shown(across.name, value), [row[at] for row in answer.grid.cost_per_gpu_hour], 3)
    yield table


def size_tables(answer: Size) -> Iterator[Table]:
    if answer.gpus:
        lines = {"Peak tokens a second": answer.peak_tokens_per_second, "GPUs": answer.gpus, "Nodes": answer.nodes}
        cost = {f"Their cost a year in {answer.currency}": figure(answer.yearly_cost)} if answer.currency else {}
        table = Table("What the demand needs")
        table.text("", [*lines, "Nodes with headroom", *cost])
        table.number("", [*lines.values(), answer.nodes_with_headroom, *cost.values()], 0)
        yield from (table, assumptions(answer.assumptions))
    if rows := answer.filling:
        table = Table("When each class fills up")
        table.text("Class", [row.node_class or "As given" for row in rows])
        table.number("Weeks", [row.weeks or "" for row in rows])
        table.number("In demand", [percent(row.utilisation) for row in rows])
        table.number("Growth a year", [percent(row.yearly_growth) for row in rows])
        table.number("Full in", map(_full_in, rows))
        table.notes += [
            "In demand is the share of the working cards that was held or waited for in the last week.",
            "Growth is that of held GPU-hours, and needs four whole weeks. A few weeks say little about a year.",
        ]
        yield table


def _full_in(row: Filling) -> str:
    if row.years_until_full == 0:
        return "full now"
    if row.yearly_growth is None:
        return "unknown"
    return "never" if row.years_until_full is None else f"{figure(row.years_until_full, 1)} years"
