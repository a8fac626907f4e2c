"""A plan treats rented classes as offers to compare with, since there is nothing to buy."""

import re
from dataclasses import dataclass

from finops.common.days import month_of
from finops.common.errors import ConfigError
from finops.config.hardware import Hardware
from finops.engine.database import Rows


@dataclass(frozen=True)
class PaidRent:
    """Holds one month of a rented class."""

    node_class: str
    provider: str
    gpu_model: str | None
    month: str
    gpu_hours: float
    rent: float
    """This is the cost at the price book's price."""
    paid: float
    gpu_hour: float


def refuse_rented(hardware: Hardware, name: str | None, why: str) -> None:
    if name in hardware.rented_classes:
        raise ConfigError(f"--class: {name} is rented by the hour, so {why}")
    if name is None and not (hardware.classes or hardware.storage):
        raise ConfigError(f"Every class of the price book is rented by the hour, so {why}")


def paid_rents(rows: Rows, month: str, *, may_be_later: bool) -> list[PaidRent]:
    """Picks rows of rented_month. Bursts are rare, so a class without hours in `month` gets its latest before."""
    chosen: dict[str, PaidRent] = {}
    for row in sorted(rows, key=lambda row: row["month"]):
        name, its_month = row["node_class"], month_of(row["month"])
        if its_month <= month or (may_be_later and name not in chosen):
            amounts = (float(row[column]) for column in ("gpu_hours", "rent", "paid", "gpu_hour"))
            chosen[name] = PaidRent(name, row["provider"], row["gpu_model"], its_month, *amounts)
    return [chosen[name] for name in sorted(chosen)]


def why_no_offer(rent: PaidRent, gpu_model: str | None) -> str | None:
    """Like a reference price, a class that names no model is set beside all."""
    if rent.gpu_hour <= 0:
        return "nothing was paid for it"
    if rent.gpu_model and not gpu_model:
        return f"it has {rent.gpu_model}, and this class names no gpu_model"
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
