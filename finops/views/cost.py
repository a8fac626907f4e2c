"""The view `cost`: all cost by the keys that the reader chooses, against the period before, and over time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import partial
from typing import Any

from finops.engine.database import Rows
from finops.schema.vocabulary import Vocabulary
from finops.views.keys import ANCESTOR, DAY, DEPARTMENT, MONTH, NAMESPACE, NONE, STEPS, TEAM, WEEK, WHOLE, WORKLOAD, Key
from finops.views.names import key_title, retitled, value_title
from finops.views.page import Page
from finops.views.periods import Period
from finops.views.reader import Reader, Visit
from finops.views.selection import Selection, keys_of
from finops.views.steps import Days
from finops.views.view import Column, Row, View, column, minor, summed
from finops.views.warehouse import Value

_MOST_DAYS_DRAWN, _MOST_COLUMNS = 92, 400
_DOWNWARDS = (TEAM, NAMESPACE, WORKLOAD)
_UNKNOWN: dict[str, Any] = {"title": "", "is_summed": False, "in_cents": "", "total": "null"}
_CORRECTED = "if(is_only_corrections, total_cost, correction_cost)"
"""A cent that is moved to a row of corrections must not show as a change."""
_PLACES = """
    left join (
        select day, team, list(ancestor order by depth) as ancestors,
            list(ancestor order by depth desc) filter (where ancestor in $departments::varchar[]) as departments
        from team_tree group by day, team
    ) using (day, team)
"""


class CostRow(Row):
    """All cost by one or two keys. The change leaves out corrections to closed months, in both periods. Unused is what
    $pods held and did not use."""

    view = View("cost", "Cost", "cost_by_keys", "total_cost desc, earlier_cost desc")
    total_cost: Decimal = summed(
        "Cost", is_minor=False, about="All that is charged in the period, corrections included."
    )
    correction_cost: Decimal = summed(
        "Of it corrections",
        is_occasional=True,
        in_cents=_CORRECTED,
        about="The part of total_cost that corrects closed months.",
    )
    unused_cost: Decimal | None = summed(
        "Unused", may_be_unknown=True, is_late=True, about="The part of held_cost that was measured and not busy."
    )
    unused_share: float | None = column(
        kind="share", is_late=True, total="share_of(sum(unused_cost), sum(held_cost))", about="unused_cost ÷ held_cost."
    )
    unmeasured_cost: Decimal | None = summed(
        "Unmeasured",
        is_occasional=True,
        is_late=True,
        about="The part of held_cost without readings. It may have been unused too.",
    )
    held_cost: Decimal = summed("", is_late=True, about="The cost of the capacity that $pods held.")
    earlier_cost: Decimal | None = summed(
        "Before", about="The cost in the period `against`, without corrections, × its `scale`."
    )
    change: Decimal | None = summed(
        "Change",
        "change",
        is_minor=False,
        in_cents=f"total_cost - {_CORRECTED} - earlier_cost",
        about="total_cost − correction_cost − earlier_cost.",
    )
    change_share: float | None = minor(
        "Relative",
        "share",
        is_signed=True,
        total="share_of(sum(change), sum(earlier_cost))",
        about="change ÷ earlier_cost.",
    )
    has_ended: bool


def next_key(selection: Selection, reader: Reader) -> Key | None:
    """Returns the next step down from the filters."""
    fixed = {key for key, values in selection.filters.items() if len(values) == 1}
    fixed |= {TEAM} if len(reader.teams) == 1 else set()
    lowest = max((at for at, key in enumerate(_DOWNWARDS) if key in fixed), default=-1)
    return next(iter(_DOWNWARDS[lowest + 1 :]), None)


@dataclass(frozen=True)
class Cost:
    visit: Visit
    selection: Selection
    is_compared: bool = True

    @property
    def keys(self) -> tuple[Key, ...]:
        return self.selection.by or (TEAM,)

    @property
    def earlier(self) -> Period | None:
        """Rows by day, week or month have nothing to be compared with."""
        return self.selection.period.earlier if self.is_compared and not set(self.keys) & set(STEPS) else None

    @property
    def within(self) -> str | None:
        departments = self.selection.filters.get(DEPARTMENT, ())
        return departments[0] if len(departments) == 1 else None

    @property
    def view(self) -> View:
        say, declared = self.visit.reader.warehouse.say, CostRow.view
        names = [
            Column(
                key_title(key, say) if key.dimension else key_title(key, say).capitalize(),
                name=key.name,
                field=f"key_{at}",
                worded=partial(self._named, key, f"key_{at}"),
            )
            for at, key in enumerate(self.keys)
        ]
        unknown = () if self.earlier else ("earlier_cost", "change", "change_share")
        figures = [replace(one, **_UNKNOWN) if one.name in unknown else one for one in declared.columns]
        order = ", ".join(
            [*(one.field for one, key in zip(names, self.keys, strict=True) if key in STEPS), declared.order]
        )
        return replace(
            declared, columns=[*names, *figures], order=order, filters=keys_of(self.visit.workspace.settings)
        )

    def names_of(self, row: Row) -> list[tuple[Key, Any]]:
        return [(key, vars(row)[f"key_{at}"]) for at, key in enumerate(self.keys)]

    def _named(self, key: Key, field: str, row: Row, say: Vocabulary) -> str:
        value, title = getattr(row, field), value_title(key, getattr(row, field), say)
        if key != DEPARTMENT or value not in (self.within, NONE):
            return title
        is_hidden: bool = not (self.visit.reader.sees_all or value in self.visit.reader.departments)
        return title + ", in no department below it" * bool(value != NONE) + " of yours" * is_hidden

    @property
    def reader(self) -> Reader:
        period, earlier = self.selection.period, self.earlier
        return self._keyed(self.keys, Days(period.span, earlier.span, period.scale) if earlier else Days(period.span))

    def _keyed(self, keys: Sequence[Key], days: Days) -> Reader:
        """Fills keyed_cost. The search is in the names of the table's own keys."""
        search, say = self.selection.search, self.visit.reader.warehouse.say
        read = {*keys, *(self.keys if search else ())}
        values: dict[str, Value] = {"within": self.within} if DEPARTMENT in read else {}
        source = "tagged_cost"
        if read & {DEPARTMENT, ANCESTOR}:
            source, values["departments"] = source + _PLACES, tuple(self.visit.reader.departments)
        if search:
            values |= {"search": search.lower()}
            values |= {f"shown_{at}": retitled(key, search, say) for at, key in enumerate(self.keys)}
            source += " where " + " or ".join(
                f"contains(lower({_value(key)}), $search) or {_value(key)} in $shown_{at}::text[]"
                for at, key in enumerate(self.keys)
            )
        names = "".join(f", {_value(key)} as key_{at}" for at, key in enumerate(keys))
        inputs = {"keyed_cost": f"select day, kind, cost, unused_cost, unmeasured_cost{names} from {source}"}
        reader = self.selection.reader(self.visit)
        return replace(reader, days=days, inputs=inputs, values=values, needs_days=bool(read & {DAY, WEEK}))

    def totals(self, page: Page) -> dict[str, Decimal | None]:
        """Returns the page's totals, with their change also where its rows have none."""
        whole = replace(self, selection=replace(self.selection, by=(WHOLE,)))
        if self.earlier == whole.earlier:
            return page.totals
        return Page(whole.view, self._keyed([WHOLE], whole.reader.days), in_cents=page.in_cents).totals

    def amounts(self) -> dict[tuple[str, ...], Decimal]:
        """Returns whole cents, the largest first or by date. A department's rows add up to those of its teams."""
        if ANCESTOR not in self.keys:
            rows = Page(self.view, self.reader, in_cents=True).rows
            return {tuple(name for _, name in self.names_of(row)): row.total_cost for row in rows}
        place, found = self.keys.index(ANCESTOR), defaultdict[tuple[str, ...], Decimal](Decimal)
        of_teams = replace(self, selection=replace(self.selection, by=tuple(dict.fromkeys([*self.keys, TEAM]))))
        for row in Page(of_teams.view, of_teams.reader, in_cents=True).rows:
            names = [name for _, name in self.names_of(row)]
            for ancestor in names[place]:
                found[*names[:place], ancestor, *names[place + 1 :]] += row.total_cost
        return dict(sorted(found.items(), key=lambda entry: (-entry[1], entry[0])))

    @property
    def step(self) -> Key:
        """The chart has a column for each of these."""
        days = len(self.selection.period.days)
        fitting = (key for key in self.keys if key in STEPS and days <= _MOST_COLUMNS * (1 if key == DAY else 7))
        return next(fitting, DAY if days <= _MOST_DAYS_DRAWN else MONTH)

    @property
    def series(self) -> Key:
        """The chart's columns are divided by this."""
        usual = next_key(self.selection, self.visit.reader) or WORKLOAD
        return next((key for key in self.keys if key not in STEPS), usual)

    def over_time(self) -> Rows:
        reader = self._keyed([self.step, self.series], Days(self.selection.period.span))
        return reader.rows("from cost_over_time order by step, place")


def _value(key: Key) -> str:
    if key == ANCESTOR:
        return "coalesce(ancestors, [team])"
    return f"coalesce({'department_in(departments, $within::varchar)' if key == DEPARTMENT else key.sql}, '{NONE}')"
