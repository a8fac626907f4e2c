"""Finds the days of an export whose use the vendor has since moved to other days, also across a month's end."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache

from finops.common.days import DAY, days_between, midnight
from finops.sources.bills.exports import Export, exports_of
from finops.sources.bills.likeness import Verdict, judge
from finops.sources.bills.members import Member
from finops.sources.bills.restating import Resolution, Restatement
from finops.sources.bills.summing import DayUsage
from finops.sources.bills.versions import moved_days

_MAX_MOVE = 3 * DAY
"""Usage that leaves an export is looked for this far from the export's days."""


class NearbyUsage:
    """Finds what the present files have on the days around an export's days in one month."""

    def __init__(self, months: Mapping[date, dict[str, Member]]) -> None:
        self._months = months
        self._exports = cache(lambda month: exports_of(months.get(month, {})))

    def edges(self, month: date) -> list[tuple[date, float]]:
        """Returns the daily cost of other months near this month's edges, so that a change there is noticed."""
        uses = (use for own in self._months.values() for one in own.values() for use in one.content.uses)
        near = (use for use in uses if month in {(use.day + step).replace(day=1) for step in (-_MAX_MOVE, _MAX_MOVE)})
        return sorted({(use.day, use.cost) for use in near if use.day.replace(day=1) != month})

    def of(self, export: Export, *, as_delivered: bool = False) -> list[DayUsage]:
        """Returns the usage around the export's days, from its own file or one that restates it, else the latest."""
        if not export.uses or export.first.is_additive:
            return []
        found, first, last = [], min(export.uses), max(export.uses)
        for day in [*days_between(first - _MAX_MOVE, first - DAY), *days_between(last + DAY, last + _MAX_MOVE)]:
            others = [
                one for one in self._exports(day.replace(day=1)) if day in one.uses and one.accounts & export.accounts
            ]
            if own := next((one for one in others if export.name in one.members), None):
                later = [] if as_delivered else others[: others.index(own)]
                others = [*(one for one in later if judge(own, one, is_new=False) is Verdict.RESTATES), own]
            found += [one.uses[day] for one in others[:1]]
        return found


def moved_use(resolution: Resolution, nearby: NearbyUsage, *, adds: bool) -> Iterator[Restatement]:
    for export, successors in resolution.successors.items():
        if export.uses:
            for day, is_certain in _moved_days(export, successors, nearby).items():
                if is_certain or not adds:
                    yield Restatement(export, export, day, False, is_for_all_accounts=True, is_doubted=not is_certain)


def _moved_days(export: Export, successors: list[Export], nearby: NearbyUsage) -> dict[date, bool]:
    around = [] if export.first.around is None else nearby.of(export)
    if not (successors or export.is_gone or around != nearby.of(export, as_delivered=True)):
        return {}
    restated = {day: use for one in reversed(successors) for day, use in one.uses.items()}
    before = {use.day: use for use in export.first.around or []} | export.uses
    after = {use.day: use for use in around} | restated
    lacked = export.uses.keys() - after.keys()
    passed = [day for day in lacked if restated and min(restated) < day < max(after)]
    time, last = export.time, max(before)
    if last in after and after[last].last_end > before[last].last_end:
        del before[last]
    elif max(after, default=last) > last:
        # The file's time may be that of a copy, so its last day is taken to have been unfinished.
        time = min(time, midnight(last + DAY))
    old, new = ({day: use.cost for day, use in uses.items()} for uses in (before, after))
    moved = moved_days(old, new, time, lacked=lacked, passed=passed)
    # A manifest says that its run was not asked for the days that it lacks, so those are not in doubt.
    return {
        day: is_certain for day, is_certain in moved.items() if is_certain or not any(one.run for one in successors)
    }
