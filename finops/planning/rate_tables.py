"""The answer of `finops plan rate` as tables of text."""

from decimal import Decimal

from finops.common.figures import figure, whole_cents
from finops.planning.tables import Answer, Table, assumptions, percent

_PARTS = {"site_opex": "Site opex", "capital": "Cost of capital"}
_UNITS = {"gpu": "GPU-hour", "cpu": "Core-hour", "ram": "GiB-hour of memory", "storage": "GiB-hour of storage"}


def rate_tables(answer: Answer) -> list[Table]:
    rows = [
        [
            _UNITS[one["resource"]] + ("" if one["is_proposed"] else ", as set"),
            figure(one["capacity_hours"], 0),
            percent(one["utilisation"]),
            figure(one["charged_hours"], 0),
            *("at cost" if one[key] is None else figure(one[key], 6) for key in ("rate_before", "rate")),
        ]
        for one in answer["resources"]
    ]
    rates = Table("The rate", ["", "Capacity", "Charged", "Hours", "Before", "Proposed"], rows)
    return [_to_recover(answer), rates, assumptions(answer)]


def _to_recover(answer: Answer) -> Table:
    lines = {_PARTS.get(name, name.capitalize()): amount for name, amount in answer["cost_lines"].items() if amount}
    origin, carried = answer["carried_from"], answer["carried_forward"]
    if origin:
        months = origin if isinstance(origin, str) else " to ".join(dict.fromkeys([origin[0], origin[-1]]))
        lines[f"{'Less over' if carried > 0 else 'Under'}-recovery carried from {months}"] = -carried
    if answer["recovered_by_other_resources"]:
        lines["Less what cores and memory recover"] = -answer["recovered_by_other_resources"]
    amounts = whole_cents([Decimal(amount) for amount in lines.values()])
    first_card = [] if origin else ["No earlier month had a rate for this class, so nothing is carried forward."]
    return Table(
        f"What {answer['class']} must recover from {answer['from']} to {answer['to']}",
        ["", answer["currency"]],
        [[title, figure(amount)] for title, amount in zip(lines, amounts, strict=True)],
        total=["To recover", figure(sum(amounts))],
        note="\n".join([*first_card, *answer["caveats"]]),
    )
