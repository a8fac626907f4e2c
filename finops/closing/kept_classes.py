"""Tells the facts stage which class each node had when a closed month got its rules."""

from collections import defaultdict
from datetime import date
from pathlib import Path

import pyarrow.parquet as pq

from finops.common.days import days_between, month_span
from finops.config.rates import Rate, Reservation
from finops.config.workspace import Workspace
from finops.engine.database import Rows

_NODE = ("cluster", "node", "node_class")


def kept_classes(workspace: Workspace, month: str, node_price: Path, *, is_older: bool) -> dict[date, Rows]:
    """Returns each day's rows of `kept_class`, from the stored `node_price` and the month's rules in `workspace`.

    With `is_older`, the prices predate those rules, so only the nodes of classes that the rules name are listed.
    """
    rules, book, days = workspace.settings, workspace.price_book, list(days_between(*month_span(month)))
    entries: list[Rate | Reservation] = [*rules.rate_card, *rules.reservations]
    named = {one.node_class for one in entries if any(map(one.applies_on, days))}
    named |= {name for bill in rules.bills for cover in bill.covers for name in cover.rented}
    if not named:
        return {}
    in_use = {one.node_class for one in book.placements if any(map(one.is_in_service, days))}
    in_use |= {one.node_class for day in days for one in book.rented_on(day)}
    with node_price.open("rb") as file:
        prices = pq.ParquetFile(file).read(["day", *_NODE, "gpu_model"]).to_pylist()
    # A class without nodes has left no trace but its name, so it is gone only if the price book lacks it.
    defined = {*book.hardware.all_classes, *book.hardware.storage}
    classes = {
        name: {"node_class": name, "is_gone": name not in defined, "is_newer": is_older} for name in sorted(named)
    }
    nodes: dict[date, set[tuple[str, str, str]]] = defaultdict(set)
    for row in prices:
        name = row["node_class"]
        classes[name] = {"node_class": name, "gpu_model": row["gpu_model"] or "", "is_gone": name not in in_use}
        if name in named or not is_older:
            nodes[row["day"]].add((row["cluster"], row["node"], name))
    return {
        day: [*classes.values(), *(dict(zip(_NODE, one, strict=True)) for one in sorted(nodes[day]))] for day in days
    }
