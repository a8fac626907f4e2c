"""Chooses what counts for each day of a cost API, among its replies and what is stored."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cmp_to_key

from finops.sources.bills.cost_replies import Answer
from finops.sources.bills.versions import moved_days, order_evidence

STORED = -1
"""The stored days count as one reply, which has this number."""


@dataclass(frozen=True)
class ChosenDay:
    source: dict[str | None, Answer]
    """This answer counts for each account."""
    time: datetime
    tied: list[str]
    """It is unclear which of these files replaces which."""


def choose_answers(answers: list[Answer], stored: Answer | None, *, is_fetched: bool) -> ChosenDay:
    """Chooses the answer that counts for each account. An amount of 0 erases what is stored; an absence does not."""
    given = [*answers, *([stored] if stored else [])]
    layers = sorted((one for one in answers if one.results), key=cmp_to_key(_compare))
    if stored and stored.results:
        is_outdated = any(one.time >= stored.time and order_evidence(one, stored).partial_day >= 0 for one in layers)
        layers.insert(0 if is_outdated else len(layers), stored)
    source: dict[str | None, Answer] = {}
    for one in layers:
        accounts = _accounts(one)
        # A saved reply that is not grouped has the total, and cost may have moved to an account that is new.
        is_total = not is_fetched and {None} in (accounts, source.keys())
        is_for_all = is_fetched or accounts & source.keys()
        if is_total or (one is not stored and is_for_all and accounts - source.keys()):
            source.clear()
        source |= dict.fromkeys(accounts, one)
    tied = {
        name
        for one in layers
        for other in source.values()
        if stored not in (one, other) and not _compare(one, other)
        if _accounts(one) & _accounts(other) and one.costs != other.costs
        for name in (one.name, other.name)
    }
    kept = [account for account, one in source.items() if one is stored]
    # A file that now has only other accounts may be another reply, or the same cost under new names.
    if stored and not is_fetched:
        names = {result.detail for result in stored.results if result.sub_account in kept}
        tied |= {one.name for one in layers if one.name in names and not _accounts(one) & _accounts(stored)}
    return ChosenDay(source, max(one.time for one in source.values() or given), sorted(tied))


def moved_accounts(answers: list[Answer], chosen: dict[date, ChosenDay]) -> dict[tuple[date, str | None], bool]:
    """Finds the days and accounts whose cost a later reply may have on other days, and whether that is certain."""
    moved: dict[tuple[date, str | None], bool] = {}
    replies = defaultdict(list)
    for one in answers:
        replies[one.reply].append(one)
    for reply, own in replies.items():
        last = max(own, key=lambda one: one.time)
        for account in set().union(*map(_accounts, own)):
            sources = [day.source[account] for day in chosen.values() if account in day.source]
            later = [one for one in sources if one.reply != reply and (reply == STORED or _compare(one, last) > 0)]
            lacked = [one.day for one in sources if one.reply == reply]
            asked = {one.day for other in {one.reply for one in later} - {STORED} for one in replies[other]}
            days = moved_days(_costs(own, account), _costs(later, account), last.time, lacked=lacked, passed=asked)
            moved |= {(day, account): is_certain for day, is_certain in days.items()}
    return moved


def _costs(answers: list[Answer], account: str | None) -> dict[date, float]:
    amounts = {one.day: [it.amount for it in one.results if it.sub_account == account] for one in answers}
    return {day: float(sum(own)) for day, own in amounts.items() if own}


def _accounts(answer: Answer) -> set[str | None]:
    return {result.sub_account for result in answer.results}


def _compare(one: Answer, other: Answer) -> int:
    """The result is above 0 if `one` is the later."""
    partial_day, time, last_day = order_evidence(one, other)
    return partial_day or time or last_day or (one.time - other.time) // timedelta.resolution
