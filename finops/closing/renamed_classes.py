"""Lets a closed month's rates and reservations follow a class that has been renamed since."""

from collections import defaultdict
from collections.abc import Sequence

from finops.config.price_book import PriceBook
from finops.config.rates import Rate, Reservation
from finops.config.settings import Settings
from finops.config.workspace import Workspace


def under_todays_classes(rules: Settings, at_close: Workspace, today: Workspace) -> dict[str, object]:
    """The settings to replace. Without them, the month's hours would be charged again at cost."""
    kept: dict[str, Sequence[Rate | Reservation]] = {"rate_card": rules.rate_card, "reservations": rules.reservations}
    if all(one.node_class in _classes(today.price_book) for entries in kept.values() for one in entries):
        return {}
    names = _new_names(at_close.price_book, today.price_book)
    return {
        key: [one.model_copy(update={"node_class": names.get(one.node_class, one.node_class)}) for one in entries]
        for key, entries in kept.items()
    }


def _classes(book: PriceBook) -> set[str]:
    return {*book.hardware.all_classes, *book.hardware.storage}


def _new_names(old: PriceBook, new: PriceBook) -> dict[str, str]:
    """A class is renamed if it is gone, and its nodes have a new class to themselves."""
    now, found = _class_by_place(new), defaultdict(set)
    gone = _classes(old) - _classes(new)
    for place, name in _class_by_place(old).items():
        if place in now and name in gone:
            found[name].add(now[place])
    renamed = {name: min(names) for name, names in found.items() if len(names) == 1}
    taken = [*renamed.values(), *_classes(old)]
    return {name: new_name for name, new_name in renamed.items() if taken.count(new_name) == 1}


def _class_by_place(book: PriceBook) -> dict[object, str]:
    return {
        **{(one.cluster, one.node, one.in_service): one.node_class for one in book.placements},
        **{one.model_dump_json(exclude={"node_class", "until"}): one.node_class for one in book.hardware.rented},
    }
