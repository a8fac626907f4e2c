"""Chooses what counts for one day of a cost API, among its replies and what is stored."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cmp_to_key

from finops.sources.bills.cost_replies import Answer
from finops.sources.bills.order import WRITTEN_TOGETHER


@dataclass(frozen=True)
class ChosenDay:
    answers: list[Answer]
    """Each with the results that count."""
    kept_accounts: list[str | None]
    """Those whose stored rows stay."""
    time: datetime
    tied: list[str]
    """Files of which it is unclear what they replace."""


def choose_answers(answers: list[Answer], stored: Answer | None, *, is_fetched: bool) -> ChosenDay:
    """A reply without results erases nothing, and nor does one that lacks an account. An amount of 0 does."""
    given = [*answers, *([stored] if stored else [])]
    layers = sorted((one for one in answers if one.results), key=cmp_to_key(_compare))
    if stored and stored.results:
        is_outdated = any(one.time >= stored.time and not _stops_short(one, stored) for one in layers)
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
    chosen = [
        replace(one, results=results)
        for one in answers
        if (results := [result for result in one.results if source.get(result.sub_account) is one])
    ]
    tied = {
        name
        for one in layers
        for other in source.values()
        if stored not in (one, other) and not _compare(one, other)
        if _accounts(one) & _accounts(other) and _total(one) != _total(other)
        for name in (one.name, other.name)
    }
    kept = [account for account, one in source.items() if one is stored]
    # A file that now has only other accounts may be another reply, or the same cost under new names.
    if stored and not is_fetched:
        names = {result.detail for result in stored.results if result.sub_account in kept}
        tied |= {one.name for one in layers if one.name in names and not _accounts(one) & _accounts(stored)}
    return ChosenDay(chosen, kept, max(one.time for one in source.values() or given), sorted(tied))


def _accounts(answer: Answer) -> set[str | None]:
    return {result.sub_account for result in answer.results}


def _total(answer: Answer) -> Decimal:
    return sum((result.amount for result in answer.results), Decimal(0))


def _stops_short(one: Answer, other: Answer) -> bool:
    """Whether it ends on this day, of which the other has more, and goes on. Then it was taken during the day."""
    return one.last_day == one.day < other.last_day and _total(one) < _total(other)


def _compare(one: Answer, other: Answer) -> int:
    """Above 0 if `one` is the later. A copy renews a file's time, so what the replies say comes first."""
    lead = one.time - other.time
    reach = (one.last_day - other.last_day).days if abs(lead) <= WRITTEN_TOGETHER else 0
    return _stops_short(other, one) - _stops_short(one, other) or reach or lead // timedelta.resolution
