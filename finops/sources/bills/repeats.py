"""Finds files that would count the same charges twice. Rows have no id, so only whole files can be judged."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from itertools import combinations

from finops.common.days import month_of
from finops.common.errors import SourceError, listing
from finops.sources.bills.layouts import month_folder, numbered_part
from finops.sources.bills.members import Member, overlap
from finops.store.bill_months import Remark

_STALE_AFTER = timedelta(hours=3)
_OR_ADD = "If they are separate charges, set `deliveries: add` on the bill."


def refuse_sibling_runs(names: Iterable[str]) -> None:
    """Of files without a manifest, before any is read."""
    first_run: dict[str, str] = {}
    for name in names:
        if folder := month_folder(name):
            run = name.rpartition("/")[0]
            if (other := first_run.setdefault(folder.path.lower(), run)) != run:
                raise SourceError(
                    f"{other} and {run} are two deliveries of {month_of(folder.month)}, and no manifest says which "
                    f"counts. Let `files` take in the export's manifests, or keep only the newest folder. {_OR_ADD}"
                )


def refuse_repeats(month: date, members: dict[str, Member]) -> None:
    restating = {name: one for name, one in members.items() if not one.is_additive}
    for name, other, day in _sharing(restating, whole_day=True):
        if _family(name, members) != _family(other, members):
            raise SourceError(
                f"{name} and {other} have the same rows for {day}, so one seems to repeat the other. "
                f"Keep only the newer one in the bill's `files`. {_OR_ADD}"
            )
    for (name, one), (other, two) in combinations(restating.items(), 2):
        is_apart = (one.export or name.rpartition("/")[0]) != (two.export or other.rpartition("/")[0])
        if is_apart and (account := overlap(one.content, two.content)):
            raise SourceError(
                f"{name} and {other} both have charges of {account} for the same time in {month_of(month)}, so they "
                f"seem to be two deliveries of it. Keep only the newer one in the bill's `files`. {_OR_ADD}"
            )


def doubts(members: dict[str, Member]) -> Iterator[Remark]:
    """About files that all count."""
    alike = {(name, other) for name, other, _ in _sharing(members, whole_day=True)}
    # A month to date whose days have all grown or changed since still begins them with the same charge.
    loose = {name: one for name, one in members.items() if not one.is_additive}
    alike |= {
        (name, other)
        for name, other, _ in _sharing(loose, whole_day=False)
        if _family(name, members) != _family(other, members)
    }
    if alike:
        pairs = listing([f"{name} and {other}" for name, other in sorted(alike)], most=3)
        yield Remark(
            "bill_files_alike",
            f"Some files have rows that look the same, and all of them count: {pairs}. "
            "If one is a copy, remove it and run with --replace-inputs.",
        )
    if stale := _stale_parts({name: one for name, one in loose.items() if not one.export}):
        yield Remark(
            "bill_stale_part",
            f"These parts are much older than the first of their delivery, and count: {listing(stale, most=3)}. "
            "If an earlier export left them behind, remove them and run with --replace-inputs.",
        )


def _family(name: str, members: dict[str, Member]) -> str:
    """The same for the parts of one delivery."""
    part = numbered_part(name)
    return members[name].export or (part[0] if part else name)


def _sharing(members: dict[str, Member], *, whole_day: bool) -> Iterator[tuple[str, str, date]]:
    """Files that have a day in common, or its earliest charge."""
    first: dict[tuple[date, str], str] = {}
    for name, one in members.items():
        for day, content, opening in one.content.days:
            if (other := first.setdefault((day, content if whole_day else opening), name)) != name:
                yield other, name, day


def _stale_parts(members: dict[str, Member]) -> list[str]:
    families = defaultdict(list)
    for name in members:
        if part := numbered_part(name):
            families[part[0]].append((part[1], name))
    return [
        name
        for (_, first), *later in map(sorted, families.values())
        for _, name in later
        if members[first].delivered - members[name].delivered > _STALE_AFTER
    ]
