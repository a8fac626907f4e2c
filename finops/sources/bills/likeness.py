"""Judges whether a later export has the charges of an earlier one again, by manifests, names and a sample of rows."""

from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from math import isclose

from finops.sources.bills.exports import Export, compare, part_number
from finops.sources.bills.layouts import family, month_folder, plain_name
from finops.sources.bills.order import WRITTEN_TOGETHER

_SAMPLE = 32
"""This must not exceed the macro sample_size."""
_FEW, _LITTLE, _MOST, _NEARLY_ALL = 0.1, 0.25, 0.5, 0.9
_SAME, _CLOSE, _NEAR = 1e-6, 0.01, 0.05


class Verdict(Enum):
    SEPARATE = auto()
    RESTATES = auto()
    MAY_RESTATE = auto()
    """The earlier export is left out."""
    MAY_BE_AN_EXCERPT = auto()
    """The later export is left out."""
    MAY_BE_RENAMED = auto()
    """The later export has other accounts. It is left out, since its file can be read again."""


@dataclass(frozen=True)
class _Overlap:
    """This counts how many of a sample of charges each of two exports has, on the days that both have."""

    both: int
    earlier: int
    later: int

    @classmethod
    def of(cls, earlier: Export, later: Export) -> "_Overlap":
        both = old = new = 0
        days = earlier.samples.keys() & later.samples.keys()
        # A monthly fee starts on the 1st in every export, also in one of other days.
        for day in (days & earlier.use_days & later.use_days) or days:
            sample = set(sorted(earlier.samples[day] | later.samples[day])[:_SAMPLE])
            if (these := sample & earlier.samples[day]) and (those := sample & later.samples[day]):
                both, old, new = both + len(these & those), old + len(these), new + len(those)
        return cls(both, old, new)

    @property
    def share(self) -> float:
        """Returns the share of the smaller export's charges that the other has too."""
        return self.both / max(min(self.earlier, self.later), 1)


def judge(earlier: Export, later: Export, *, is_new: bool) -> Verdict:
    """With `is_new`, the later export's name has not been seen before."""
    if earlier.run and later.family == earlier.family:
        return Verdict.RESTATES
    overlap = _Overlap.of(earlier, later)
    # The comparison of first charges ignores tags, products and regions.
    begins_alike = bool(earlier.first_charges & later.first_charges)
    is_related = begins_alike or bool(overlap.both or earlier.accounts & later.accounts)
    if later.family == earlier.family:
        return _judge_within_family(earlier, later, overlap, is_related=is_related)
    if earlier.first.is_additive or later.first.is_additive:
        names = {plain_name(one.name.rpartition("/")[2]) for one in (earlier, later)}
        return Verdict.RESTATES if len(names) == 1 and earlier.digests == later.digests else Verdict.SEPARATE

    # Where they agree, it does not matter which is the later.
    restates = Verdict.RESTATES if compare(later, earlier) or _agree(earlier, later) else Verdict.MAY_RESTATE
    if is_related and _are_runs_of_one_export(earlier, later):
        return restates
    if _differ_in("billing_account", earlier, later) and not earlier.digests & later.digests:
        return Verdict.SEPARATE
    if earlier.is_refund != later.is_refund:
        refund, charged = (earlier, later) if earlier.is_refund else (later, earlier)
        # An export that was made after a refund may have it already.
        if charged.time - refund.time <= WRITTEN_TOGETHER or not overlap.both:
            return Verdict.SEPARATE
        return Verdict.MAY_RESTATE if refund is earlier else Verdict.MAY_BE_AN_EXCERPT
    is_copy = plain_name(family(earlier.name)) == plain_name(family(later.name))
    is_successor = is_copy or (earlier.is_gone and is_new)
    if _may_add(earlier, later, is_successor=is_successor):
        restates = Verdict.MAY_RESTATE
    if not overlap.both and _share_hours(earlier, later, is_copy=is_copy):
        return restates
    if overlap.share >= _FEW or (is_successor and begins_alike):
        needed = _MOST if is_successor and len(earlier.members) == 1 else _NEARLY_ALL
        if overlap.later < needed * overlap.earlier and earlier.use_days & later.use_days:
            return Verdict.MAY_BE_AN_EXCERPT
        # A list of differences, or a day's file with late rows for the day before, has the same charges too.
        if _costs_less(later, earlier, _LITTLE) and not (is_successor and earlier.use_days == later.use_days):
            return Verdict.MAY_BE_AN_EXCERPT
        return restates if is_successor or overlap.share >= _MOST else Verdict.MAY_RESTATE
    if begins_alike and not earlier.is_gone and (earlier.first.restated or not later.is_gone):
        # A bill that is split by tags looks like one that was tagged again, but its files come together and differ.
        is_split = not earlier.digests & later.digests and later.time - earlier.time <= WRITTEN_TOGETHER
        return Verdict.SEPARATE if is_split else Verdict.MAY_RESTATE
    return Verdict.MAY_RESTATE if _cost_the_same(earlier, later, is_copy=is_copy) else Verdict.SEPARATE


def _differ_in(kind: str, one: Export, other: Export) -> bool:
    these, those = one.origins(kind), other.origins(kind)
    return bool(these and those) and not these & those


def _may_add(earlier: Export, later: Export, *, is_successor: bool) -> bool:
    """Tells whether the two may be separate invoices or credit notes, though their charges look alike."""
    if any(_differ_in(kind, earlier, later) for kind in ("invoice", "currency", "provider")):
        return True
    if is_successor or _agree(earlier, later):
        return False
    if earlier.is_refund or not (earlier.use_days or later.use_days):
        return True
    # A newer file with less of a day amid the other's is as likely a correction as an old download.
    is_newer = earlier.time - later.time > WRITTEN_TOGETHER
    return is_newer and min(earlier.uses, default=date.min) > min(later.uses, default=date.max)


def _costs_less(one: Export, other: Export, share: float) -> bool:
    """Tells whether `one` has less than that share of the other's cost, on days that both begin at one time."""
    pairs = [(one.uses[day], other.uses[day]) for day in one.uses.keys() & other.uses.keys()]
    pairs = [(this, that) for this, that in pairs if this.first_start == that.first_start]
    return max(sum(this.cost for this, _ in pairs), 0) < share * sum(that.cost for _, that in pairs)


def _cost_the_same(earlier: Export, later: Export, *, is_copy: bool) -> bool:
    """Tells whether the amounts match, which is all that an export by resource, by month or with new names shares."""
    if not earlier.accounts & later.accounts:
        return False
    if earlier.is_daily != later.is_daily:
        return earlier.usage_cost > 0 and isclose(earlier.usage_cost, later.usage_cost, rel_tol=_CLOSE)
    # The last day that both have may have been unfinished.
    days = sorted(earlier.costs.keys() & later.costs.keys())
    pairs = [(earlier.costs[day], later.costs[day]) for day in days]
    old, new = (sum(pair[side] for pair in pairs[:-1]) for side in (0, 1))
    if is_copy and old > 0 and isclose(old, new, rel_tol=_NEAR):
        return True
    # Two steady charges are often of one size, so the amounts must rise and fall together.
    equal = [this for this, that in pairs if isclose(this, that, rel_tol=_SAME)]
    return len(set(equal)) >= 3 and len(equal) > _MOST * len(pairs)


def _share_hours(one: Export, other: Export, *, is_copy: bool) -> bool:
    """Tells whether the two share hours. Samples hold a day's first charges, and miss an export that starts later."""
    if one.hours and other.hours:
        alike = [one.hours[hour] == other.hours[hour] for hour in one.hours.keys() & other.hours.keys()]
        return sum(alike) > _MOST * len(alike)
    pairs = [(one.uses[day], other.uses[day]) for day in one.uses.keys() & other.uses.keys()]
    return (
        is_copy
        and bool(one.accounts & other.accounts)
        and any(
            this.first_start < that.first_start < this.last_end or that.first_start < this.first_start < that.last_end
            for this, that in pairs
        )
    )


def _judge_within_family(earlier: Export, later: Export, overlap: _Overlap, *, is_related: bool) -> Verdict:
    """Judges versions of one file, or numbered parts. A higher number adds to a lower one, and never replaces it."""
    if part_number(later.name) > part_number(earlier.name):
        return Verdict.SEPARATE
    if earlier.is_gone or later.is_gone:
        if earlier.arrival == later.arrival:
            return Verdict.SEPARATE
        if not later.is_gone or later.name == earlier.name:
            if is_related:
                return Verdict.MAY_BE_AN_EXCERPT if _is_cut(earlier, later, overlap) else Verdict.RESTATES
            return Verdict.SEPARATE if later.first.is_additive else Verdict.MAY_BE_RENAMED
    if overlap.share >= _FEW:
        return Verdict.RESTATES
    return Verdict.MAY_RESTATE if earlier.digests & later.digests and not later.is_gone else Verdict.SEPARATE


def _is_cut(earlier: Export, later: Export, overlap: _Overlap) -> bool:
    """Tells whether a file was overwritten by a few of its own rows, as by a filtered export or a broken copy."""
    is_alone = not (later.run or part_number(later.name)) and earlier.accounts <= later.accounts
    is_excerpt = overlap.both == overlap.later < _MOST * overlap.earlier
    return is_alone and is_excerpt and _costs_less(later, earlier, _MOST)


def _are_runs_of_one_export(one: Export, other: Export) -> bool:
    """Two runs are of one export if their manifests name one scope, or if they share a month's folder."""
    if one.run and other.run:
        return one.run.scope is not None and one.run.scope == other.run.scope
    folder, others = month_folder(one.name), month_folder(other.name)
    is_apart = one.name.rpartition("/")[0] != other.name.rpartition("/")[0]
    return bool(folder and others and is_apart and folder.path.lower() == others.path.lower())


def _agree(one: Export, other: Export) -> bool:
    days = {day for day, _ in one.digests} & {day for day, _ in other.digests}
    return not any(day in days for day, _ in one.digests ^ other.digests)


def repeated_parts(export: Export) -> list[tuple[Export, Export]]:
    """Pairs each part with an earlier part that it may repeat.

    Equal rows can be separate charges. But copying a folder gives a left-over part the same time as the others.
    """
    if export.run or export.is_gone or len(export.members) == 1:
        return []
    parts = [Export({name: one}) for name, one in export.members.items()]
    first: dict[object, Export] = {}
    pairs = dict.fromkeys((part, first.setdefault(digest, part)) for part in parts for digest in sorted(part.digests))
    others = Export(dict(list(export.members.items())[:-1]))
    overlap = _Overlap.of(parts[-1], others)
    if overlap.both >= max(_SAMPLE, _MOST * overlap.earlier):
        pairs[parts[-1], others] = None
    return [(part, other) for part, other in pairs if part is not other]
