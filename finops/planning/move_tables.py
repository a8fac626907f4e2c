"""The answer of `finops plan move` as tables of text."""

from decimal import Decimal

from finops.common.days import month_name
from finops.common.figures import figure, whole_cents
from finops.planning.tables import Answer, Table, assumptions, percent


def move_tables(answer: Answer) -> list[Table]:
    capacity = [_capacity(answer["capacity"], answer["model"])] if answer["capacity"] else []
    return [_cash(answer), *capacity, _charges(answer), assumptions(answer)]


def _cash(answer: Answer) -> Table:
    lines = {"API spend": answer["api_spend"], "Less extra energy": answer["extra_energy"] and -answer["extra_energy"]}
    if answer["nodes_to_add"]:
        kind, span = ("more rented", "around the clock") if answer["is_rented"] else ("new", "over their life")
        lines[f"Less {kind} nodes ({answer['nodes_to_add']}), {span}"] = -answer["extra_hardware"]
    saved, tokens = answer["cash_saved"], answer["tokens"]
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
    return Table(
        f"Moving {answer['api']} to {answer['model']}: {month_name(answer['month'])}, days run: {answer['days']}",
        ["", answer["currency"]],
        [[title, figure(amount)] for title, amount in zip(lines, amounts, strict=True)],
        total=[
            "Cash saved" + ", at least" * (answer["is_lower_bound"] and saved is not None),
            figure(None if saved is None else sum(amounts)),
        ],
        note="\n".join([" ".join(notes), *answer["caveats"]]),
    )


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
        verdict = {
            True: "Spare capacity suffices.",
            False: "Spare capacity does not suffice.",
            None: "It may not fit.",
        }[capacity["suffices"]]
        verdict += f" Cards to add to {model}: {at_most}{capacity['extra_cards']}."
        verdict += f" Cards that {name} lacks for that: {at_most}{capacity['lacking_cards']}." * bool(
            capacity["lacking_cards"]
        )
    return Table(
        "Spare capacity, in GPU-hours a day",
        ["", "Mean day", f"Hardest, {capacity['hardest_day']['day']}"],
        [
            [title, *(figure(capacity[day][f"{part}_gpu_hours"], 1) for day in ("mean_day", "hardest_day"))]
            for part, title in titles.items()
        ],
        note=f"{verdict}\nThis rests on each day's means, so a peak within a day needs more. "
        "--max-utilisation leaves room for it.",
    )


def _charges(answer: Answer) -> Table:
    charges = answer["charges"]
    now, after = (figure(charges[f"per_1m_weighted_{when}"], 4) for when in ("now", "after"))
    note = {
        "serving cost": f"For all callers of {answer['model']}, 1M weighted tokens would go from {now} to {after}.",
        "set price": f"1M weighted tokens have the set price of {after}.",
        "owners pay": f"The owners of {answer['model']} pay for it, and its callers nothing.",
    }[charges["basis"]]
    rows = [
        [row["team"], figure(row["api_spend"]), figure(row["would_pay"]), f"{row['unpriced_requests']:,}"]
        for row in charges["teams"]
    ]
    headers = ["Team", "Pays the API", "Would pay", *["Unpriced requests"] * bool(answer["unpriced_requests"])]
    return Table(
        "What the callers would be charged",
        headers,
        [row[: len(headers)] for row in rows],
        note=f"{note} These charges move cost between teams, and are no cash.",
    )
