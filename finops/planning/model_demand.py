"""Takes the inputs of `finops plan size` from a model's own traffic."""

from fractions import Fraction

from finops.common.days import month_name
from finops.common.errors import ConfigError, listing
from finops.config.fields import nearest
from finops.config.workspace import Workspace
from finops.planning.answers import capacity_origin
from finops.views.planning.measured import Demand
from finops.views.planning.rows import open_month, read

_WIDEST_RANGE = 4
"""If the capacity may be over this many times the shown one, sizing by that would buy far too much."""
Known = dict[str, tuple[Fraction, str]]
"""Each input has its value and its origin."""


def measured_demand(
    workspace: Workspace, model: str, month: str | None, node_class: str | None, *, has_speed: bool
) -> tuple[Known, list[str]]:
    """Returns the inputs, and the classes on which the model ran. `has_speed` says that the user gave one."""
    with open_month(workspace, month) as report:
        found, when = {one.model: one for one in read(report.engine, "model_demand", Demand)}, month_name(report.month)
    if not (demand := found.get(model)):
        cure = nearest(model, found) if found else "Choose another --month, or give the demand."
        raise ConfigError(f"--model: no tokens were counted by the hour for the pods of '{model}' in {when}. {cure}")
    origin = f"measured: {model} in {when}" + ("" if demand.writes else ", in input tokens as it writes none")
    values = {"peak_factor": max(demand.peak_factor, 1), "tokens_per_day": demand.tokens_per_day}
    if demand.requests_per_day:
        values["output_tokens"] = values.pop("tokens_per_day") / demand.requests_per_day
        values["requests_per_day"] = demand.requests_per_day
    known = {name: (Fraction(value), origin) for name, value in values.items()}
    if has_speed:
        return known, demand.classes
    if not (demand.tokens_per_second and demand.gpus_per_replica):
        raise ConfigError(
            f"No hour of {when} shows what a GPU of {model} can serve. Give --tokens-per-second, or have Prometheus "
            "scrape its engine and check its `target`."
        )
    if (demand.missed_tokens or 0) > _WIDEST_RANGE * (demand.capacity_tokens or 0):
        raise ConfigError(
            f"{when} shows only that a replica of {model} can serve between {demand.capacity_tokens:,} and "
            f"{demand.missed_tokens:,} tokens an hour. Give --tokens-per-second, or try a load between the two."
        )
    if node_class and node_class not in demand.classes:
        raise ConfigError(
            f"{model} ran on {listing(demand.classes)}, which says nothing of its speed on {node_class}. "
            "Give --tokens-per-second."
        )
    shown = capacity_origin(model, when, demand.capacity_basis)
    return known | {
        "tokens_per_second": (Fraction(demand.tokens_per_second), shown),
        "max_utilisation": (Fraction(1), "the default, as it kept up at that load"),
        "gpus_per_replica": (Fraction(f"{demand.gpus_per_replica:.3f}"), f"measured: {model} in {when}"),
    }, demand.classes
