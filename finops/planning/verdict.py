"""Says whether to own or to rent. Every offer is judged at one utilisation, so that no two figures disagree."""

from dataclasses import dataclass

from finops.common.figures import figure
from finops.engine.database import Rows
from finops.planning.references import FILE_NAME
from finops.planning.tables import percent

OWN_OFFER = "The price given"
_BASES = {
    "busy": "The utilisation is the share of GPU time that was busy in {}, as if you rented only while a GPU works.",
    "held": "The utilisation is the share of GPU time that was held in {}, as too little of it was measured.",
    "given": "The utilisation is the one given with --utilisation.",
}


def cheaper(owning: float, renting: float) -> str:
    return "same" if figure(owning, 3) == figure(renting, 3) else "own" if owning < renting else "rent"


def deciding(offers: Rows) -> Rows:
    """Returns the price that was given, or else all offers with the cheapest first."""
    given = [row for row in offers if row["offer"] == OWN_OFFER]
    return given or sorted(offers, key=lambda row: row["useful_gpu_hour"])


@dataclass(frozen=True)
class Use:
    """Each utilisation is a share of the available hours."""

    assumed: float
    basis: str
    """The basis is busy, held or given."""
    month: str
    today: float | None
    held: float | None


def verdict(offers: Rows, owning: float, use: Use, *, currency: str, cards: str) -> dict[str, str | None]:
    """`owning` is the cost of a GPU-hour at the assumed utilisation."""
    offers = deciding(offers)
    cost, at = f"{figure(owning, 3)} {currency}", f"at {percent(use.assumed)} utilisation"
    basis = _BASES[use.basis].format(use.month)
    if use.basis == "given" and use.today:
        basis += f" In {use.month} it was {percent(use.today)}."
    if not offers:
        cure = f"Give --cloud-price, or add a price to {FILE_NAME} in the price book."
        basis = f"To beat owning {at}, a rented GPU-hour must cost under {cost}. {basis} {cure}"
        return {"choice": None, "sentence": f"No verdict: there is no offer to rent {cards}.", "basis": basis}
    sides = {row["cheaper"] for row in offers} - {"same"}
    choice = "depends" if len(sides) > 1 else next(iter(sides), "same")
    if any(row["reserved"] for row in offers):
        basis += " A reserved offer is paid for all hours, so it counts at what a useful hour then costs."
    if use.basis == "busy" and use.held and percent(use.held) != percent(use.assumed):
        basis += " " + _if_held(offers, owning * use.assumed / use.held, use.held)
    return {"choice": choice, "sentence": _sentence(choice, offers, cost, at), "basis": basis}


def _sentence(choice: str, offers: Rows, cost: str, at: str) -> str:
    low, high = (figure(offers[end]["useful_gpu_hour"], 3) for end in (0, -1))
    if choice == "depends":
        below = sum(row["cheaper"] == "rent" for row in offers)
        counted = f"{below} of the {len(offers)} offers {'is' if below == 1 else 'are'} cheaper, from {low}"
        return f"Rent if you can get a GPU-hour for under {cost}: that is what owning costs {at}, and {counted}."
    ours = f"{at} an owned GPU-hour costs {cost}"
    lead = {"own": "Own", "rent": "Rent", "same": "Either"}[choice]
    if not offers[1:]:
        source = "at the price given" if offers[0]["offer"] == OWN_OFFER else f"({offers[0]['offer']})"
        return f"{lead}: {ours}, and a rented one {low} {source}."
    return f"{lead}: {ours}, and the {len(offers)} offers to rent cost {low} to {high}."


def _if_held(offers: Rows, owning: float, held: float) -> str:
    sides = [row["cheaper"] if row["reserved"] else cheaper(owning, row["gpu_hour"]) for row in offers]
    beaten = sides.count("own")
    outcome = f"beat {beaten} of the {len(offers)} offers" if offers[1:] else f"{'' if beaten else 'not '}be cheaper"
    return (
        f"If you would rent for every hour that a GPU was held, it is {percent(held)}: owning would then cost "
        f"{figure(owning, 3)}, and {outcome}."
    )
