"""Turns the answer of `finops plan rate` into tables."""

from finops.common.days import month_name
from finops.planning.answers import percent
from finops.planning.rate import Proposal
from finops.planning.tables import assumptions
from finops.render.table import Table

_PARTS = {"site_opex": "Site opex", "capital": "Cost of capital"}
_UNITS = {"gpu": "GPU-hour", "cpu": "Core-hour", "ram": "GiB-hour of memory", "storage": "GiB-hour of storage"}


def rate_tables(answer: Proposal) -> list[Table]:
    rates, rows = Table("The rate"), answer.resources
    rates.text("", [_UNITS[one.resource] + ("" if one.is_proposed else ", as set") for one in rows])
    rates.number("Capacity", [one.capacity_hours for one in rows], 0)
    rates.number("Charged", [percent(one.utilisation) for one in rows])
    rates.number("Hours", [one.charged_hours for one in rows], 0)
    rates.number("Before", [one.rate_before for one in rows], 6, missing="at cost")
    rates.number("Proposed", [one.rate for one in rows], 6, missing="at cost")
    if answer.recovered_by_service_levels:
        rates.notes.append("Hours leaves out those that are expected at a service level's rate.")
    return [_to_recover(answer), rates, assumptions(answer.assumptions)]


def _to_recover(answer: Proposal) -> Table:
    lines = {_PARTS.get(name, name.capitalize()): amount for name, amount in answer.cost_lines.items() if amount}
    if origin := answer.carried_from:
        ends = [origin] if isinstance(origin, str) else dict.fromkeys(map(month_name, [origin[0], origin[-1]]))
        kind = "Less over" if answer.carried_forward > 0 else "Under"
        lines[f"{kind}-recovery carried from {' to '.join(ends)}"] = -answer.carried_forward
    if answer.recovered_by_other_resources:
        lines["Less what cores and memory recover"] = -answer.recovered_by_other_resources
    if answer.recovered_by_service_levels:
        lines["Less what service levels recover"] = -answer.recovered_by_service_levels
    title = f"What {answer.class_} must recover from {answer.from_} to {answer.to}"
    table = Table.of_amounts(title, ("", answer.currency), lines, "To recover")
    if not origin:
        table.notes.append("No earlier month had a rate for this class, so nothing is carried forward.")
    table.notes += answer.caveats
    return table
