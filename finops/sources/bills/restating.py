"""Decides which rows of a month's exports give way to which. Rows have no id, so days or hours are replaced."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date, datetime

from finops.sources.bills.exports import Export, exports_of
from finops.sources.bills.likeness import Verdict, judge, repeated_parts
from finops.sources.bills.members import Member

_ALWAYS = date.min, date.max


@dataclass(frozen=True)
class Restatement:
    """The rows of `export` on one day give way to `successor`. The table bill_restatement explains the flags."""

    export: Export
    successor: Export
    day: date
    spans_days: bool
    is_whole: bool = True
    spares_use: bool = False
    is_for_all_accounts: bool = False
    is_doubted: bool = False
    since: datetime | None = None
    upto: datetime | None = None

    def as_row(self) -> dict[str, object]:
        terms = {name: value for name, value in vars(self).items() if name not in ("export", "successor")}
        return {"files": list(self.export.members), "successors": list(self.successor.members), **terms}


@dataclass(frozen=True)
class PossibleDuplicate:
    """Two exports may have the same charges. So that none counts twice, `export` is left out on the shared days."""

    export: Export
    other: Export


@dataclass
class Resolution:
    restatements: list[Restatement] = field(default_factory=list)
    possible_duplicates: list[PossibleDuplicate] = field(default_factory=list)
    successors: dict[Export, list[Export]] = field(default_factory=dict)
    """Each export is restated by these exports, of which the latest comes first."""


def resolve_overlaps(members: dict[str, Member], new_names: set[str], *, adds: bool) -> Resolution:
    """With `adds`, a file restates only its own earlier versions."""
    resolution, exports = Resolution(), exports_of(members)
    for at, earlier in enumerate(exports):
        resolution.successors[earlier] = []
        found = [
            one
            for later in exports[:at]
            if (later.family == earlier.family or not adds) and (later.run or later.days & earlier.days)
            for one in _restate_export(earlier, _newer_parts(later, earlier), new_names, resolution, adds=adds)
        ]
        # Rows that are replaced themselves replace nothing later, or both sides could be lost.
        lost = {(one.day, one.spans_days) for one in found if one.export is earlier}
        resolution.restatements += [
            one for one in found if one.export is earlier or (one.day, one.spans_days) not in lost
        ]
        repeats = [] if adds else [PossibleDuplicate(*pair) for pair in repeated_parts(earlier)]
        parts = {one.export.name: one.export for one in repeats}
        rest = Export({name: one for name, one in earlier.members.items() if name not in parts})
        resolution.restatements += [one for part in parts.values() for one in _set_aside(part, rest)]
        resolution.possible_duplicates += repeats
    return resolution


def _newer_parts(later: Export, earlier: Export) -> Export:
    """Drops the parts of `later` that were there beside a part that has vanished, since they do not replace it."""
    if later.family != earlier.family or later.run or not earlier.is_gone:
        return later
    return Export({name: one for name, one in later.members.items() if one.arrival > earlier.arrival} or later.members)


def _restate_export(
    earlier: Export, later: Export, new_names: set[str], resolution: Resolution, *, adds: bool
) -> Iterator[Restatement]:
    verdict = judge(earlier, later, is_new=later.name in new_names)
    if verdict is Verdict.SEPARATE or (adds and verdict is Verdict.MAY_BE_RENAMED):
        return
    if verdict in (Verdict.MAY_BE_AN_EXCERPT, Verdict.MAY_BE_RENAMED):
        earlier, later = later, earlier
    else:
        resolution.successors[earlier].append(later)
    if verdict is not Verdict.RESTATES:
        resolution.possible_duplicates.append(PossibleDuplicate(earlier, later))
    if verdict is Verdict.MAY_BE_RENAMED:
        yield from _set_aside(earlier, later, is_for_all_accounts=True)
        return
    for day in sorted(earlier.days):
        for one in _restate_day(earlier, later, day):
            if one.is_doubted:
                resolution.possible_duplicates.append(PossibleDuplicate(earlier, later))
            yield one if verdict is Verdict.RESTATES else replace(one, is_doubted=True)


def _set_aside(export: Export, other: Export, *, is_for_all_accounts: bool = False) -> list[Restatement]:
    return [
        Restatement(export, other, day, spans_days, day in other.use_days, False, is_for_all_accounts, is_doubted=True)
        for day in sorted(export.days & other.days)
        for spans_days in (False, True)
    ]


def _restate_day(earlier: Export, later: Export, day: date) -> Iterator[Restatement]:
    """A day or an account that the later export lacks stays, unless a manifest says that the later one is whole."""
    is_successor = later.family == earlier.family
    has_moved = bool(later.accounts & earlier.accounts and later.accounts - earlier.accounts)
    is_for_all = is_successor and (bool(later.run) or has_moved)
    whole = _covered_period(later, earlier)
    has_use = day in later.use_days

    replaces_spanning_rows = (
        whole == _ALWAYS
        or bool(earlier.use_days and earlier.use_days <= later.use_days)
        or (has_use and not (earlier.is_daily and later.is_daily))
    )
    # Corrections for earlier months all fall on the first day, and only the days that they are for tell them apart.
    is_in_question = day == min(earlier.days) and not replaces_spanning_rows
    lacked = earlier.corrected_days - later.corrected_days if is_in_question else set()
    is_doubted = bool(lacked) and lacked != earlier.corrected_days
    spares_corrections = bool(lacked) and not is_doubted
    yield Restatement(earlier, later, day, True, replaces_spanning_rows, spares_corrections, is_for_all, is_doubted)

    had_use = day in earlier.use_days
    is_between_used_days = bool(later.use_days) and min(later.use_days) < day < max(later.use_days)
    is_whole = has_use or bool(whole and whole[0] <= day < whole[1]) or (is_between_used_days and not had_use)
    of_day = Restatement(earlier, later, day, False, is_whole, had_use and not is_whole, is_for_all)
    yield from _restate_hours(of_day) if day in earlier.uses and day in later.uses and not later.run else [of_day]


def _restate_hours(of_day: Restatement) -> Iterator[Restatement]:
    """An export of the latest hours begins or ends within a day, and replaces only its own hours."""
    earlier, later, day = of_day.export, of_day.successor, of_day.day
    old, new = earlier.uses[day], later.uses[day]
    if new.first_start >= old.last_end or old.first_start >= new.last_end:
        return
    # Fewer hours that cost no less are the same use at other times.
    is_shorter, ends_later = new.cost < old.cost, new.last_end > old.last_end
    has_rolled = min(earlier.uses) < day or max(later.uses) > max(earlier.uses) or ends_later
    begins_late = new.first_start > old.first_start and day == min(later.uses) and (has_rolled or is_shorter)
    ends_early = new.last_end < old.last_end and day == max(later.uses) and (day < max(earlier.uses) or is_shorter)
    # Rows for the whole day make it seem to begin at midnight, and are not stored apart from that hour's.
    lacks_hours = new.first_hour and old.first_hour and new.first_hour > max(old.first_hour, new.first_start)
    if lacks_hours and day == min(later.uses):
        yield replace(of_day, is_doubted=True)
    elif not (begins_late or ends_early):
        yield of_day
    elif old.is_timed:
        since, upto = new.first_start if begins_late else None, new.last_end if ends_early else None
        yield replace(of_day, since=since, upto=upto)
    elif new.is_timed or not ends_later:
        yield Restatement(later, earlier, day, False, upto=old.last_end)
    else:
        yield replace(of_day, is_doubted=True)


def _covered_period(later: Export, earlier: Export) -> tuple[date, date] | None:
    """Returns the days that the later manifest covers. Its last is left out, as an end may be exclusive."""
    if not later.run:
        return None
    period, before = later.run.period, earlier.run and earlier.run.period
    if period and not (before and period[0] <= before[0] and before[1] <= period[1]):
        return period
    is_of_same_month = earlier.run and (later.family == earlier.family or later.run.month == earlier.run.month)
    return _ALWAYS if period or is_of_same_month else None
