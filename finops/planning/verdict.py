"""Says whether to own or to rent. Every offer is judged at one utilisation, so that no two figures disagree."""

from finops.common.figures import figure
from finops.planning.answers import percent
from finops.planning.case import Case
from finops.planning.offers import Offer, by_price, cheaper
from finops.views.planning.references import FILE_NAME
from finops.views.planning.rows import Row

OWN_PRICES = f"put your own prices in {FILE_NAME} in the price book"
NOTABLE_DOWN_SHARE = 0.05
_BASES = {
    "busy": "The utilisation is the share of {} that was busy in {}, as if you rented only while a GPU works.",
    "held": "The utilisation is the share of {} that was held in {}, as too little of it was measured.",
    "given": "The utilisation is the one given with --utilisation.",
}


class Verdict(Row, frozen=True):
    choice: str | None
    sentence: str
    basis: str


def verdict(case: Case, offers: list[Offer], shown: list[Offer], owning: float, currency: str, cards: str) -> Verdict:
    """It is about `offers`, which are some of those `shown`. `owning` is the cost of a GPU-hour."""
    assumed, basis = case.scenario.utilisation, _BASES[case.basis].format(case.gpu_time, case.month)
    cost, at = f"{figure(owning, 3)} {currency}", f"at {percent(assumed)} utilisation"
    if case.basis == "given" and case.today:
        basis += f" In {case.month} it was {percent(case.today)}."
    if not offers:
        why = f"the only prices for renting {cards} are samples" if shown else f"there is no offer to rent {cards}"
        cure = f"For a verdict, give --cloud-price, or {OWN_PRICES}." + " --use-samples judges by the samples." * any(
            shown
        )
        basis = f"To beat owning {at}, a rented GPU-hour must cost under {cost}. {basis} {cure}"
        return Verdict(None, f"No verdict: {why}.", basis)
    sides = {one.cheaper for one in offers} - {"same"}
    choice = "depends" if len(sides) > 1 else next(iter(sides), None) or "same"
    if any(one.reserved for one in offers):
        basis += " A reserved offer is paid for all hours, so it counts at what a useful hour then costs."
    if case.basis == "busy" and case.held and percent(case.held) != percent(assumed):
        basis += " " + _if_held(offers, owning * assumed / case.held, case.held)
    sentence = _sentence(choice, offers, cost, at, is_given=bool(case.cloud_price))
    # A verdict on the price given must own up to an offer below it that comes out the other way.
    for other in by_price([one for one in shown if one.cheaper not in (None, "same", *sides)])[:1]:
        side = "cheaper" if other.cheaper == "rent" else "dearer"
        sentence += f" But another offer is {side} than owning: {figure(other.useful_gpu_hour, 3)} ({other.title})."
    if case.down_share >= NOTABLE_DOWN_SHARE and choice != "own":
        mended = owning * case.scenario.availability
        if beaten := [cheaper(mended, one.useful_gpu_hour) for one in offers].count("own"):
            offer = "renting" if beaten == len(offers) else f"{beaten} of the offers"
            sentence = (
                f"Mend first: {percent(case.down_share)} of the GPU time was down in {case.month}. With none down, "
                f"owning would cost about {figure(mended, 3)} and beat {offer}. As it is: {sentence}"
            )
    if any(one.is_sample for one in offers):
        sentence += " This rests on sample prices."
    return Verdict(choice, sentence, basis)


def _sentence(choice: str, offers: list[Offer], cost: str, at: str, *, is_given: bool) -> str:
    low, high = (figure(offers[end].useful_gpu_hour, 3) for end in (0, -1))
    if choice == "depends":
        below = sum(one.cheaper == "rent" for one in offers)
        counted = f"{below} of the {len(offers)} offers {'is' if below == 1 else 'are'} cheaper, from {low}"
        return f"Rent if you can get a GPU-hour for under {cost}: that is what owning costs {at}, and {counted}."
    ours = f"{at} an owned GPU-hour costs {cost}"
    lead = {"own": "Own", "rent": "Rent", "same": "Either"}[choice]
    if not offers[1:]:
        source = "at the price given" if is_given else f"({offers[0].title})"
        return f"{lead}: {ours}, and a rented one {low} {source}."
    return f"{lead}: {ours}, and the {len(offers)} offers to rent cost {low} to {high}."


def _if_held(offers: list[Offer], owning: float, held: float) -> str:
    beaten = [one.cheaper if one.reserved else cheaper(owning, one.gpu_hour) for one in offers].count("own")
    outcome = f"beat {beaten} of the {len(offers)} offers" if offers[1:] else f"{'' if beaten else 'not '}be cheaper"
    return (
        f"If you would rent for every hour that a GPU was held, it is {percent(held)}: owning would then cost "
        f"{figure(owning, 3)}, and {outcome}."
    )
