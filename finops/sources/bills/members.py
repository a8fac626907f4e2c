"""Tracks the members of a stored month.

A member is a file that is there, or a file that is gone and of which only stored rows are left.
"""

from collections.abc import Mapping
from datetime import date, datetime

import msgspec
from msgspec.structs import replace

from finops.sources.bills.layouts import family
from finops.sources.bills.summing import Content, DayUsage
from finops.store.digests import fingerprint
from finops.store.hash_probe import FIRST_PROBE


class ExportRun(msgspec.Struct):
    """This is what a manifest says of its delivery."""

    time: datetime
    month: date | None
    period: tuple[date, date] | None = None
    """Azure was asked for these days. Without them, the run is for its whole month."""
    scope: str | None = None
    """This digest is the same for all of Azure's exports of one account."""

    @property
    def months(self) -> set[date]:
        return {day.replace(day=1) for day in (self.month, *(self.period or ())) if day}


class Member(msgspec.Struct):
    """A member is what one version of one file holds for a month."""

    stamp: str
    reading: str
    asked: str
    """This digest covers the tags and resources that were looked for."""
    delivered: datetime
    export: str | None
    """This identifies the export that the file's manifest names."""
    is_additive: bool
    has_effective_cost: bool
    content: Content
    run: ExportRun | None = None
    made: datetime | None = None
    """This is the file's time when it was first read, which no later copy renews."""
    arrival: int = 0
    """This numbers the import that brought the file. Only imports that brought something new are counted."""
    former_name: str | None = None
    """The name moves here once the file is gone or overwritten."""
    restated: list[tuple[date, bool]] = []
    """Other files have replaced its rows on these days. The flag is set for its rows that span days."""
    around: list[DayUsage] | None = None
    """The bill had this usage on the days around the file's own when the file was first read."""
    hash_probe: int = FIRST_PROBE
    """This names the `hash()` of DuckDB that made the marks and digests in `content`."""


class Delivery(msgspec.Struct):
    """A delivery is stored with a month's rows, so that the next import knows where they came from."""

    members: dict[str, Member]
    """The keys are the names that the members' rows have in the column `file`."""
    runs: dict[str, ExportRun]
    """The keys identify the exports."""
    source: str = ""
    """This digest covers all that the month was made from."""


def combine(
    found: dict[str, Member], held: dict[str, Member], contents: Mapping[str, list[Content]]
) -> tuple[dict[str, Member], dict[str, str]]:
    """Returns all members, and the stored name of each whose stored rows can be reused.

    `found` are the files that are there, `held` are the stored members, and `contents` are each file's months.
    """
    arrival = 1 + max((one.arrival for one in held.values()), default=0)
    left = {name: one for name, one in held.items() if not _has_moved(one, found.get(name), contents.get(name, []))}
    earlier: dict[str, str] = {}
    for name, one in found.items():
        if name in left and _is_same(one, left[name]):
            earlier[name] = name
    # A file that was only renamed or unpacked is neither gone nor new.
    missing = [name for name in left if name not in found]
    for name in sorted(found.keys() - held.keys()):
        if former := next((other for other in missing if _is_same(found[name], left[other], by_days=True)), None):
            earlier[name] = former
            missing.remove(former)

    members, stored = {}, {}
    for name, one in found.items():
        members[name] = replace(one, arrival=arrival)
        if name in earlier:
            old = left.pop(earlier[name])
            if earlier[name] == name and (old.stamp, old.reading) == (one.stamp, one.reading):
                stored[name] = name
            # A part that is written again along with new ones belongs to their delivery, though it has not changed.
            if old.stamp == one.stamp or not _has_new_sibling(name, found, earlier):
                made = old.made or one.made
                members[name] = replace(one, made=made, arrival=old.arrival, restated=old.restated, around=old.around)
    for name, one in left.items():
        label = f"{name} ({fingerprint(one.stamp, one.arrival)[:8]})" if name in found else name
        members[label], stored[label] = replace(one, former_name=one.former_name or name), name
    return dict(sorted(members.items())), stored


def _is_same(one: Member, old: Member, *, by_days: bool = False) -> bool:
    """With `by_days`, a difference in tags is ignored."""
    if one.export and one.delivered < old.delivered:
        return False
    return one.stamp == old.stamp or (one.content.days == old.content.days if by_days else one.content == old.content)


def _has_new_sibling(name: str, found: dict[str, Member], earlier: dict[str, str]) -> bool:
    return any(family(other) == family(name) for other in found if other not in earlier)


def _has_moved(old: Member, here: Member | None, months: list[Content]) -> bool:
    """Tells whether the file still has all the days that it had, but some now belong to another month."""

    def days(*contents: Content) -> dict[date, str]:
        return {day: digest for content in contents for day, digest, _ in content.days}

    before, anywhere = days(old.content), days(*months)
    moved = before.keys() - days(*([here.content] if here else []))
    # Rows that were stored without a sample were all booked in the month in which their billing period began.
    return moved <= anywhere.keys() and any(before[day] == anywhere[day] or not old.content.samples for day in moved)
