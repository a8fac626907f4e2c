"""The files that make up a stored month, and which of them stay when a new delivery comes."""

from collections import Counter
from datetime import date, datetime

import msgspec

from finops.sources.bills.summing import Content


class Member(msgspec.Struct):
    """One file's share of a month."""

    stamp: str
    reading: str
    asked: str
    """Stands for the tags and resources that were looked for."""
    delivered: datetime
    export: str | None
    """Of its manifest."""
    is_additive: bool
    has_effective_cost: bool
    content: Content


class ExportRun(msgspec.Struct):
    time: datetime
    month: date | None


class Delivery(msgspec.Struct):
    """Noted with a month's rows."""

    members: dict[str, Member]
    runs: dict[str, ExportRun]
    """By export."""
    lost_accounts: list[str] = []
    """Those whose files were gone when the others were delivered again."""


def overlap(one: Content, other: Content) -> str | None:
    """An account for which both have charges that start in the same span of time."""
    spans = {name: (first, last) for name, first, last in one.accounts}
    shared = ((name, first, last) for name, first, last in other.accounts if name in spans)
    return next((name for name, first, last in shared if first <= spans[name][1] and spans[name][0] <= last), None)


def combine(found: Delivery, held: Delivery, exports: dict[str, ExportRun]) -> tuple[Delivery, list[str]]:
    """The month to store, and its files of which only the stored rows are left. `exports` are those of all months."""
    outdated = {name for name, run in held.runs.items() if name in exports and exports[name].time < run.time}
    # A copy can give the same files an earlier time.
    outdated = {name for name in outdated if _contents(found, name) != _contents(held, name)}
    members = {name: one for name, one in found.members.items() if one.export not in outdated}
    runs = {name: run for name, run in found.runs.items() if name not in outdated}
    restated = exports.keys() - outdated
    gone = {name: one for name, one in held.members.items() if name not in members and one.export not in restated}

    # A file that was only moved or unpacked is neither gone nor new.
    new = [one for name, one in members.items() if name not in held.members or not _is_same(one, held.members[name])]
    arrived = Counter(tuple(one.content.days) for one in new)
    for name, one in list(gone.items()):
        if arrived[key := tuple(one.content.days)]:
            arrived[key] -= 1
            del gone[name]
    new = [one for one in new if arrived[tuple(one.content.days)]]

    replaced = {one.export for one in gone.values() if any(overlap(one.content, other.content) for other in new)}
    kept = {
        name: one
        for name, one in gone.items()
        if one.is_additive
        or not new
        or one.export in outdated
        or (one.export not in replaced if one.export else not _shares_days(one, new))
    }
    members |= kept
    for name, run in held.runs.items():
        if name not in restated and (name in {one.export for one in kept.values()} or not (members or runs)):
            runs[name] = run
    lost = {*held.lost_accounts, *_accounts(gone)} - _accounts(members)
    return Delivery(dict(sorted(members.items())), runs, sorted(lost)), sorted(kept)


def _shares_days(one: Member, others: list[Member]) -> bool:
    """A file that has expired is not replaced by one for later days."""

    def span(members: list[Member]) -> tuple[date, date]:
        starts = [start.date() for member in members for _, *both in member.content.accounts for start in both]
        return min(starts), max(starts)

    (first, last), (others_first, others_last) = span([one]), span(others)
    return first <= others_last and others_first <= last


def _is_same(one: Member, other: Member) -> bool:
    return one.stamp == other.stamp or one.content.days == other.content.days


def _contents(delivery: Delivery, export: str) -> list[list[tuple[date, str, str]]]:
    return sorted(one.content.days for one in delivery.members.values() if one.export == export)


def _accounts(members: dict[str, Member]) -> set[str]:
    return {name for one in members.values() for name, _, _ in one.content.accounts}
