"""Turns the answer of `finops plan move` into tables."""

from decimal import Decimal

from finops.common.days import month_name
from finops.common.figures import figure, whole_cents
from finops.planning.tables import Answer, assumptions, percent
from finops.render.table import Table

_SUFFICES = {True: "Spare capacity suffices.", False: "Spare capacity does not suffice.", None: "It may not fit."}


def move_tables(answer: Answer) -> list[Table]:
    capacity = [_capacity(answer["capacity"], answer["model"])] if answer["capacity"] else []
    return [_cash(answer), *capacity, _charges(answer), assumptions(answer)]


def _cash(answer: Answer) -> Table:
    lines = {"API spend": answer["api_spend"], "Less extra energy": answer["extra_energy"] and -answer["extra_energy"]}
    if answer["nodes_to_add"]:
        kind, span = ("more rented", "around the clock") if answer["is_rented"] else ("new", "over their life")
        lines[f"Less {kind} nodes ({answer['nodes_to_add']}), {span}"] = -answer["extra_hardware"]
    saved, tokens = answer["cash_saved"], answer["tokens"]
    title = f"Moving {answer['api']} to {answer['model']}: {month_name(answer['month'])}, days run: {answer['days']}"
    amounts = list(lines.values()) if saved is None else whole_cents([Decimal(amount) for amount in lines.values()])
    total = sum(tokens.values())
    mix = ", ".join(f"{percent(count / total)} {kind}" for kind, count in tokens.items())
    notes = [f"The traffic is {figure(total / 1e6, 1)}M tokens: {mix}."]
    if saved is not None:
        notes.append(f"At this pace a year saves {figure(answer['cash_saved_per_year'], 0)}.")
    if answer["capex"]:
        notes.append(f"The new nodes cost {figure(answer['capex'])} to buy.")
    sunk = "Energy is in the rent." if answer["is_rented"] else "Hardware that you own is paid for either way."
    notes.append(f"{sunk} Quality is not compared.")
    table = Table(title)
    table.text("", lines)
    table.number(answer["currency"], amounts, 2)
    label = "Cash saved, at least" if answer["is_lower_bound"] and saved is not None else "Cash saved"
    table.total(label, figure(None if saved is None else sum(amounts)))
    table.notes += [" ".join(notes), *answer["caveats"]]
    return table


def _capacity(capacity: Answer, model: str) -> Table:
    name, at_most = capacity["class"], "at most " * (capacity["basis"] == "held")
    titles = {
        "needed": "Needed" + ", at most" * bool(at_most),
        "own_unused": f"Unused on the GPUs of {model}",
        "unallocated": f"Unallocated and not reserved on {name}",
    }
    if not capacity["extra_cards"]:
        verdict = f"Spare capacity suffices: the traffic fits on the GPUs that {model} holds."
    else:
        verdict = f"{_SUFFICES[capacity['suffices']]} Cards to add to {model}: {at_most}{capacity['extra_cards']}."
        if capacity["lacking_cards"]:
            verdict += f" Cards that {name} lacks for that: {at_most}{capacity['lacking_cards']}."
    table = Table("Spare capacity, in GPU-hours a day")
    table.text("", titles.values())
    for day, header in (("mean_day", "Mean day"), ("hardest_day", f"Hardest, {capacity['hardest_day']['day']}")):
        table.number(header, [capacity[day][f"{part}_gpu_hours"] for part in titles], 1)
    peaks = "This rests on each day's means, so a peak within a day needs more. --max-utilisation leaves room for it."
    table.notes += [verdict, peaks]
    return table


def _charges(answer: Answer) -> Table:
    charges = answer["charges"]
    now, after = (figure(charges[f"per_1m_weighted_{when}"], 4) for when in ("now", "after"))
    note = {
        "serving cost": f"For all callers of {answer['model']}, 1M weighted tokens would go from {now} to {after}.",
        "set price": f"1M weighted tokens have the set price of {after}.",
        "owners pay": f"The owners of {answer['model']} pay for it, and its callers nothing.",
    }[charges["basis"]]
    table = Table("What the callers would be charged", charges["teams"])
    table.text("Team", "team")
    table.number("Pays the API", "api_spend", 2)
    table.number("Would pay", "would_pay", 2)
    if answer["unpriced_requests"]:
        table.number("Unpriced requests", "unpriced_requests", 0)
    table.notes.append(f"{note} These charges move cost between teams, and are no cash.")
    return table
