"""Lets a closed month's rates and reservations follow the classes that have been renamed, split or merged since."""

from collections import defaultdict
from fnmatch import fnmatchcase
from functools import cached_property

from finops.common.days import days_between, month_span
from finops.config.price_book import PriceBook
from finops.config.rates import Rate, rates_on
from finops.config.rented import RentedRule
from finops.config.settings import Settings
from finops.config.workspace import Workspace


class ChangedClasses:
    """`rules` are the settings of the close, or those of a restatement."""

    def __init__(self, month: str, rules: Settings, at_close: Workspace, today: Workspace) -> None:
        self._days = list(days_between(*month_span(month)))
        self.rules, self._at_close, self._today = rules, at_close, today
        self._reserved = {one.node_class for one in rules.reservations if any(map(one.applies_on, self._days))}

    @property
    def settings(self) -> dict[str, object]:
        """Those to replace. Without them, the month's hours would be charged again at cost."""
        reservations = [
            one.model_copy(update={"node_class": self._new_names.get(one.node_class, one.node_class)})
            for one in self.rules.reservations
        ]
        return {"rate_card": self._rate_card, "reservations": reservations}

    @property
    def unfollowed(self) -> list[str]:
        """The classes at the close whose nodes have lost their rate, or have left or joined a reservation."""
        return sorted(
            {
                old
                for old, new in self._moves
                if self._rates(self.rules.rate_card, old) != self._rates(self._rate_card, new)
                or (old not in self._new_names and self._reserved & {old, new})
            }
        )

    @cached_property
    def _moves(self) -> set[tuple[str, str]]:
        """A node that goes from one class that lasts to another was only registered wrongly, and is left out."""
        named = {one.node_class for one in self.rules.rate_card} | self._reserved
        if not named:
            return set()
        then, now = self._at_close.price_book, self._today.price_book
        pairs = self._node_pairs(then, now) | self._rule_pairs(then, now)
        if self.rules is not self._at_close.settings:
            # A restatement may have come after the change, unless it names a class that is gone.
            return {(old, new) for old, new in pairs if old in named - _classes(now)}
        return {(old, new) for old, new in pairs if new not in _classes(then) or (old, old) not in pairs}

    @cached_property
    def _rate_card(self) -> list[Rate]:
        """A new class takes the rates of those that it came from, if they agree."""
        card, sources = self.rules.rate_card, defaultdict(set)
        for old, new in self._moves:
            if new not in _classes(self._at_close.price_book) and all(one.node_class != new for one in card):
                sources[new].add(old)
        inherited = [
            one.model_copy(update={"node_class": new})
            for new, olds in sorted(sources.items())
            if all(self._rates(card, old) == self._rates(card, min(olds)) for old in olds)
            for one in card
            if one.node_class == min(olds)
        ]
        gone = {old for old, _ in self._moves if old not in _classes(self._today.price_book)}
        return [one for one in card if one.node_class not in gone] + inherited

    @cached_property
    def _new_names(self) -> dict[str, str]:
        """A class is renamed if it is gone, and its nodes have a new class to themselves."""
        return {
            old: new
            for old, new in self._moves
            if old not in _classes(self._today.price_book) and new not in _classes(self._at_close.price_book)
            if sum(old == one or new == other for one, other in self._moves) == 1
        }

    def _rates(self, card: list[Rate], name: str) -> list[list[dict[str, float]]]:
        return [[one.by_resource for one in rates_on(card, day) if one.node_class == name] for day in self._days]

    def _node_pairs(self, then: PriceBook, now: PriceBook) -> set[tuple[str, str]]:
        """Each node's class at the close, with the one that today's register gives it for the same day."""
        rows = defaultdict(list)
        for one in now.placements:
            rows[one.cluster, one.node].append(one)
        return {
            (old.node_class, new.node_class)
            for old in then.placements
            for new in rows[old.cluster, old.node]
            if any(old.is_in_service(day) and new.is_in_service(day) for day in self._days)
        }

    def _rule_pairs(self, then: PriceBook, now: PriceBook) -> set[tuple[str, str]]:
        """Rented nodes have no rows, so each rule is paired with the other book's first that takes all its nodes."""
        old, new = (
            [one for one in book.hardware.rented if any(map(one.applies_on, self._days))] for book in (then, now)
        )
        backward = {(wider.node_class, one.node_class) for one in new if (wider := _taking(one, old))}
        return backward | {(one.node_class, wider.node_class) for one in old if (wider := _taking(one, new))}


def _classes(book: PriceBook) -> set[str]:
    return {*book.hardware.all_classes, *book.hardware.storage}


def _taking(rule: RentedRule, rules: list[RentedRule]) -> RentedRule | None:
    def takes(wider: RentedRule) -> bool:
        has_names = all(any(fnmatchcase(glob, other) for other in wider.node_globs) for glob in rule.node_globs)
        has_labels = all(label in rule.label_globs for label in wider.label_globs)
        has_days = max(rule.since, wider.since) < min(rule.until, wider.until)
        return wider.cluster == rule.cluster and has_days and has_names and has_labels

    return next(filter(takes, rules), None)
