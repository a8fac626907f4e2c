"""Turns the answer of `finops plan move` into tables."""

from decimal import Decimal

from finops.common.days import month_name
from finops.common.figures import figure, whole_cents
from finops.planning.move import Move
from finops.planning.tables import assumptions, mix_text
from finops.render.table import Table
from finops.views.planning.traffic import Capacity
from finops.views.wording import team_title

_SUFFICES = {True: "Spare capacity suffices.", False: "Spare capacity does not suffice.", None: "It may not fit."}


def move_tables(move: Move) -> list[Table]:
    capacity = [_capacity(move.capacity, move.model)] if move.capacity else []
    return [_cash(move), *capacity, _charges(move), assumptions(move.assumptions)]


def _cash(move: Move) -> Table:
    lines = {"API spend": move.api_spend, "Less extra energy": move.extra_energy and -move.extra_energy}
    if move.nodes_to_add:
        kind, span = ("more rented", "around the clock") if move.is_rented else ("new", "over their life")
        lines[f"Less {kind} nodes ({move.nodes_to_add}), {span}"] = move.extra_hardware and -move.extra_hardware
    cents = [] if move.cash_saved is None else whole_cents([Decimal(amount or 0) for amount in lines.values()])
    notes = [f"The traffic is {figure(sum(move.tokens) / 1e6, 1)}M tokens: {mix_text(move.tokens)}."]
    if (yearly := move.cash_saved_per_year) is not None:
        notes.append(f"At this pace a year {'saves' if yearly >= 0 else 'loses'} {figure(abs(yearly), 0)}.")
    if move.capex:
        notes.append(f"The new nodes cost {figure(move.capex)} to buy.")
    notes.append("Energy is in the rent." if move.is_rented else "Hardware that you own is paid for either way.")
    table = Table(f"Moving {move.api} to {move.model}: {month_name(move.month)}, days run: {move.days}")
    table.text("", lines)
    table.number(move.currency, cents or lines.values(), 2)
    label = "Cash saved, at least" if move.is_lower_bound and cents else "Cash saved"
    table.total(label, figure(sum(cents) if cents else None))
    table.notes += [" ".join([*notes, "Quality is not compared."]), *move.caveats]
    return table


def _capacity(capacity: Capacity, model: str) -> Table:
    name, at_most = capacity.node_class, "at most " * (capacity.basis == "held")
    verdict = f"Spare capacity suffices: the traffic fits on the GPUs that {model} holds."
    if capacity.extra_cards:
        # Under --max-utilisation these hours are more than the table's, which could then seem to fit.
        further = f"It would hold {at_most}{figure(capacity.most_further_gpu_hours, 1)} further GPU-hours in a day."
        verdict = f"{_SUFFICES[capacity.suffices]} Cards to add to {model}: {at_most}{capacity.extra_cards}. {further}"
    if capacity.lacking_cards:
        verdict += f" Cards that {name} lacks for that: {at_most}{capacity.lacking_cards}."
    table, needed = Table("Spare capacity, in GPU-hours a day"), "Needed, at most" if at_most else "Needed"
    table.text("", [needed, f"Unused on the GPUs of {model}", f"Unallocated and not reserved on {name}"])
    for room in (capacity.mean_day, capacity.hardest_day):
        hours = room.needed_gpu_hours, room.own_unused_gpu_hours, room.unallocated_gpu_hours
        table.number(f"Hardest, {room.day}" if room.day else "Mean day", hours, 1)
    peaks = "This rests on each day's means, so a peak within a day needs more. --max-utilisation leaves room for it."
    table.notes += [verdict, peaks]
    return table


def _charges(move: Move) -> Table:
    now, after = figure(move.charges.per_1m_weighted_now, 4), figure(move.charges.per_1m_weighted_after, 4)
    note = {
        "serving cost": f"For all callers of {move.model}, 1M weighted tokens would go from {now} to {after}.",
        "set price": f"1M weighted tokens have the set price of {after}.",
        "owners pay": f"The owners of {move.model} pay for it, and its callers nothing.",
    }[move.charges.basis]
    table, teams = Table("What the callers would be charged"), move.charges.teams
    table.text("Team", [team_title(one.team) for one in teams])
    table.number("Pays the API", [one.api_spend for one in teams], 2)
    table.number("Would pay", [one.would_pay for one in teams], 2)
    if move.unpriced_requests:
        table.number("Unpriced requests", [one.unpriced_requests for one in teams], 0)
    table.notes.append(f"{note} These charges move cost between teams, and are no cash.")
    return table
