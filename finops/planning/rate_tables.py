"""Turns the answer of `finops plan rate` into tables."""

from finops.planning.tables import Answer, assumptions, percent
from finops.render.table import Table

_PARTS = {"site_opex": "Site opex", "capital": "Cost of capital"}
_UNITS = {"gpu": "GPU-hour", "cpu": "Core-hour", "ram": "GiB-hour of memory", "storage": "GiB-hour of storage"}


def rate_tables(answer: Answer) -> list[Table]:
    rates = Table("The rate", answer["resources"])
    rates.text("", [_UNITS[one["resource"]] + ("" if one["is_proposed"] else ", as set") for one in rates.rows])
    rates.number("Capacity", "capacity_hours", 0)
    rates.number("Charged", [percent(one["utilisation"]) for one in rates.rows])
    rates.number("Hours", "charged_hours", 0)
    rates.number("Before", "rate_before", 6, missing="at cost")
    rates.number("Proposed", "rate", 6, missing="at cost")
    return [_to_recover(answer), rates, assumptions(answer)]


def _to_recover(answer: Answer) -> Table:
    lines = {_PARTS.get(name, name.capitalize()): amount for name, amount in answer["cost_lines"].items() if amount}
    origin, carried = answer["carried_from"], answer["carried_forward"]
    if origin:
        months = origin if isinstance(origin, str) else " to ".join(dict.fromkeys([origin[0], origin[-1]]))
        lines[f"{'Less over' if carried > 0 else 'Under'}-recovery carried from {months}"] = -carried
    if answer["recovered_by_other_resources"]:
        lines["Less what cores and memory recover"] = -answer["recovered_by_other_resources"]
    title = f"What {answer['class']} must recover from {answer['from']} to {answer['to']}"
    table = Table.of_amounts(title, ("", answer["currency"]), lines, "To recover")
    if not origin:
        table.notes.append("No earlier month had a rate for this class, so nothing is carried forward.")
    table.notes += answer["caveats"]
    return table
