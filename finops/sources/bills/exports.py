"""Groups a month's files into exports, and tells which of two exports is the later."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import cmp_to_key
from typing import Any

from finops.sources.bills.layouts import family, numbered_part, version_of
from finops.sources.bills.members import ExportRun, Member
from finops.sources.bills.order import WRITTEN_TOGETHER
from finops.sources.bills.summing import DayUsage
from finops.sources.bills.versions import order_evidence


class Export:
    """An export is the files that were written together, and so add to each other. It has its first part's name."""

    def __init__(self, members: dict[str, Member]) -> None:
        self.members = members
        label, self.first = next(iter(members.items()))
        self.name = self.first.former_name or label
        self.family = _family(self.name, self.first)
        self.is_gone = self.first.former_name is not None
        self.run = (self.first.run or ExportRun(self.first.delivered, None)) if self.first.export else None
        self.time = self.run.time if self.run else max(map(_made, members.values()))
        self.arrival = max(one.arrival for one in members.values())

        parts = [one.content for one in members.values()]
        self.days = {day for part in parts for day in part.spanned_days}
        self.is_daily = any(part.is_daily and part.days_of_use for part in parts)
        self.use_days = {day for part in parts if part.is_daily == self.is_daily for day in part.days_of_use}
        self.last_day = max(self.use_days or self.days)

        self.uses: dict[date, DayUsage] = {}
        """This has each day's usage, from the rows that do not span days."""
        for use in (use for part in parts if part.is_daily for use in part.uses):
            self.uses[use.day] = use + self.uses[use.day] if use.day in self.uses else use
        self.costs = {day: use.cost for day, use in self.uses.items()}
        usage_costs = [use.cost for part in parts for use in part.uses]
        self.usage_cost = sum(usage_costs)
        self.is_refund = max(usage_costs, default=0) < 0

        self.accounts = {name for part in parts for name, _, _ in part.accounts}
        self.digests = {(day, digest) for part in parts for day, digest, _ in part.days}
        self.first_charges = {(day, opening) for part in parts for day, _, opening in part.days}
        self.corrected_days = {day for day, _ in self.digests if day < min(self.days)}
        """Some of its charges start on these days, which are before its own."""
        self.hours = dict(sorted((hour for part in parts for hour in part.hours), reverse=True))
        """This maps each hour to the lowest hash that any part has for its first charge."""
        self.samples: dict[date, set[int]] = {}
        for day, marks in (sample for part in parts for sample in part.samples):
            self.samples.setdefault(day, set()).update(marks)

    def origins(self, kind: str) -> set[str]:
        return {name for one in self.members.values() for own, name in one.content.origins if own == kind}


def _family(name: str, member: Member) -> str:
    return member.export or (name if member.is_additive else family(name))


def _made(member: Member) -> datetime:
    return member.made or member.delivered


def part_number(name: str) -> tuple[int, ...]:
    part = numbered_part(name)
    return part[1] if part else ()


def exports_of(members: dict[str, Member]) -> list[Export]:
    """Returns the exports with the latest first."""
    groups: dict[object, list[dict[str, Member]]] = defaultdict(list)
    for label in sorted(members, key=lambda label: part_number(members[label].former_name or label)):
        one = members[label]
        when = one.delivered if one.export else one.former_name and one.arrival
        own = groups[_family(one.former_name or label, one), one.former_name is None, when]
        if not own or (not one.export and _is_left_over(one, next(reversed(own[-1].values())))):
            own.append({})
        own[-1][label] = one
    return sorted((Export(one) for own in groups.values() for one in own), key=cmp_to_key(compare), reverse=True)


def _is_left_over(part: Member, before: Member) -> bool:
    """Tells whether the part is left from an older export, as when a new one has fewer parts and overwrites those."""
    lead = _made(before) - _made(part)
    return lead > WRITTEN_TOGETHER or (lead >= timedelta(0) and part.arrival < before.arrival)


def compare(one: Export, other: Export) -> int:
    """The result is above 0 if `one` is the later, and 0 if nothing tells."""

    def by(this: Any, that: Any) -> int:
        return int(this > that) - int(this < that)

    presence = by(other.is_gone, one.is_gone)
    if presence and one.digests == other.digests:
        return presence
    if one.run and other.run:
        return by(one.time, other.time) or presence
    partial_day, time, last_day = order_evidence(one, other)
    arrival = by(one.arrival, other.arrival)
    if one.family == other.family:
        return partial_day or (time if time == last_day != 0 else arrival or time)
    return partial_day or time or last_day or by(version_of(one.name), version_of(other.name)) or arrival
