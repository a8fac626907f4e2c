"""Sets an offer to rent against a year of owning. A rented class is such an offer, since there is nothing to buy."""

import re

from finops.common.figures import figure
from finops.planning.scenario import Year
from finops.views.planning.measured import ClassUse, PaidRent
from finops.views.planning.references import Reference


def cheaper(owning: float, renting: float) -> str:
    return "same" if figure(owning, 3) == figure(renting, 3) else "own" if owning < renting else "rent"


class Offer:
    """Every yes or no follows from `cheaper`, so that none can contradict another. A sample may go unjudged."""

    paid: PaidRent | None = None

    def __init__(self, listed: Reference, price: float, year: Year, use: ClassUse | None, *, is_judged: bool) -> None:
        self.offer, self.gpu_hour, self.eu_sovereign, self.as_of = listed.name, price, listed.eu_sovereign, listed.as_of
        self.reserved, self.is_sample, node = listed.is_reserved, listed.is_sample, year.scenario
        # A reserved offer is paid for all hours, as the node is. So no utilisation changes which of them is cheaper.
        self.useful_gpu_hour = useful = price / (node.availability * node.utilisation) if self.reserved else price
        side, at_best = cheaper(year.cost_per_gpu_hour(), useful), year.cost_per_gpu_hour(None if self.reserved else 1)
        self.breaks_even = cheaper(at_best, useful) != "rent"
        self.break_even_utilisation = 0 if self.reserved and self.breaks_even else at_best / useful
        self.year_rented = useful * node.gpus * year.available_hours * node.utilisation
        # The payback counts every line of the year, so it ends within the years of use exactly if owning is cheaper.
        saved = self.year_rented - (year.total - year.lines["depreciation"])
        self.payback_months = 12 * year.written_off / saved if saved > 0 else None
        self.pays_back_in_use = side != "rent" if is_judged and self.payback_months is not None else None
        self.month_rented = price * (use.observed_hours if self.reserved else use.held_hours) if use else None
        self.cheaper = side if is_judged else None

    @property
    def title(self) -> str:
        return "Sample: " * self.is_sample + self.offer


def by_price(offers: list[Offer]) -> list[Offer]:
    return sorted(offers, key=lambda offer: offer.useful_gpu_hour)


def why_no_offer(rent: PaidRent, gpu_model: str | None) -> str | None:
    """Like a reference price, a class that names no model is set beside all."""
    if rent.gpu_hour <= 0:
        return "nothing was paid for it"
    if rent.gpu_model and not gpu_model:
        return f"it has {rent.gpu_model}, and this class names no GPU model"
    if rent.gpu_model and gpu_model and not _is_same_card(rent.gpu_model, gpu_model):
        return f"it has {rent.gpu_model}"
    return None


def _is_same_card(*models: str) -> bool:
    """`NVIDIA H100` is an `H100 SXM5 80GB`. An `L4` is no `L40S`, and an `A100 40GB` no `A100 80GB`."""
    cards, memories = set(), set()
    for model in (one.lower() for one in models):
        memories.update(re.findall(r"(\d+) ?gi?b", model))
        words = re.findall(r"[a-z0-9]+", re.sub(r"\d+ ?gi?b", "", model))
        cards.add(next((word for word in words if re.search(r"\d", word)), " ".join(words)))
    return len(cards) == 1 and len(memories) <= 1
