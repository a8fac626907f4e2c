"""Looks for room for more tokens: in the model's own GPU time, and then on unallocated cards of its class."""

import math
from collections import Counter
from dataclasses import dataclass
from datetime import date
from typing import Literal

from finops.planning.traffic import Traffic


@dataclass(frozen=True)
class Room:
    """Holds one day's need and spare capacity, in GPU-hours."""

    needed: float
    own_unused: float
    unallocated: float
    limit: float

    @property
    def overflow(self) -> float:
        """The model must hold these further card-hours for what its own GPUs cannot take."""
        return max(self.needed - self.own_unused, 0) / self.limit

    @property
    def lacking(self) -> float:
        return max(self.overflow - self.unallocated, 0)


@dataclass(frozen=True)
class Capacity:
    node_class: str
    site: str
    basis: Literal["busy", "held"]
    """Without readings, all held time counts as busy, so what is needed is an upper bound."""
    hours_per_1m: float
    """The model takes these GPU-hours for 1M weighted tokens."""
    held_hours: float
    unmeasured_hours: float
    other_classes: list[str]
    days: dict[date, Room]

    def total(self, name: str) -> float:
        return float(sum(getattr(room, name) for room in self.days.values()))

    @property
    def hardest_day(self) -> date:
        return max(self.days, key=lambda day: ((room := self.days[day]).lacking, room.needed - room.own_unused))

    @property
    def extra_cards(self) -> int:
        return _cards(max(room.overflow for room in self.days.values()))

    @property
    def lacking_cards(self) -> int:
        return _cards(max(room.lacking for room in self.days.values()))


def _cards(hours_in_a_day: float) -> int:
    return math.ceil(round(hours_in_a_day / 24, 6))


def capacity_for(traffic: Traffic, moved: dict[date, float], limit: float) -> Capacity | None:
    """Returns None if no day shows what GPU time the model takes for a token. `limit` is how busy a card may be."""
    # On a day without its logs, the pods' work would be set against too few tokens.
    days = {row["day"] for row in traffic.gpu_days if traffic.hosted_by_day.get(row["day"])}
    days = days - set(traffic.log_gaps) or days
    if not days:
        return None
    held, used, unmeasured = (
        float(sum(row[column] for row in traffic.gpu_days if row["day"] in days))
        for column in ("held_hours", "used_hours", "unmeasured_hours")
    )
    is_measured = used > 0 and unmeasured <= held / 2
    # As in class_use.sql, unmeasured hours are taken to be as busy as measured ones. They are never counted as spare.
    busy = held * used / (held - unmeasured) if is_measured else held
    per_token = busy / sum(traffic.hosted_by_day[day] for day in days)
    places: Counter[tuple[str, str]] = Counter()
    unused = dict.fromkeys(traffic.days, 0.0)
    for row in traffic.gpu_days:
        places[row["node_class"], row["site"]] += row["held_hours"]
        if is_measured:
            unused[row["day"]] += limit * float(row["used_hours"] + row["unused_hours"]) - float(row["used_hours"])
    [((node_class, site), _)] = places.most_common(1)
    spare = {row["day"]: row["unallocated_hours"] for row in traffic.spare_days if row["node_class"] == node_class}
    return Capacity(
        node_class,
        site,
        "busy" if is_measured else "held",
        per_token * 1e6,
        held,
        unmeasured,
        sorted({name for name, _ in places} - {node_class}),
        {
            day: Room(moved.get(day, 0) * per_token, max(unused[day], 0), float(spare.get(day, 0)), limit)
            for day in traffic.days
        },
    )
