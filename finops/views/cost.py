"""All cost by one or two keys, against the period before, and over time."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property, partial

from finops.engine.database import Rows
from finops.schema.charges import KINDS
from finops.schema.vocabulary import Vocabulary
from finops.views.names import key_title, retitled, value_title
from finops.views.reader import DEPARTMENT, NAMESPACE, NONE, TEAM, WORKLOAD, Key, Reader, Value, Visit
from finops.views.selection import Selection, keys_of
from finops.views.table import Column, Page, Row, Table

ABOUT = "All cost by one or two keys. The change leaves out corrections to closed months, in both periods."
MOST_SERIES = 5
_MOST_DAYS_DRAWN = 92
_DOWNWARDS = (TEAM, NAMESPACE, WORKLOAD)
IS_CORRECTION = f"kind in {tuple(name for name, kind in KINDS.items() if kind.focus_class)!r}".replace(",)", ")")
# A team counts under the highest department above it, or the highest below the one that is being looked at.
_WITH_DEPARTMENT = """
    tagged_cost left join (
        select day, team, list(ancestor order by depth desc) as line,
            line[coalesce(list_position(line, $within::varchar), 0) + 1] as department
        from team_tree where ancestor in $departments::varchar[] group by day, team
    ) using (day, team)
"""


def figure_columns(*, is_compared: bool = True) -> list[Column]:
    return [
        Column("total_cost", "Cost", "money", is_summed=True),
        Column("correction_cost", "Of it corrections", "money", is_summed=True, is_occasional=True, is_minor=True),
        Column("earlier_cost", "Before" * is_compared, "money", is_summed=True, is_minor=True),
        Column("change", "Change" * is_compared, "change", is_summed=True),
        Column("change_share", "Relative" * is_compared, "share", is_minor=True),
    ]


def next_key(selection: Selection, reader: Reader) -> Key | None:
    """The next step down from the filters."""
    fixed = {key for key, values in selection.filters.items() if len(values) == 1}
    fixed |= {TEAM} if len(reader.teams) == 1 else set()
    lowest = max((at for at, key in enumerate(_DOWNWARDS) if key in fixed), default=-1)
    return next(iter(_DOWNWARDS[lowest + 1 :]), None)


def _heading(key: Key, say: Vocabulary) -> str:
    return key_title(key, say) if key.dimension else key_title(key, say).capitalize()


@dataclass(frozen=True)
class Cost:
    visit: Visit
    selection: Selection

    @property
    def keys(self) -> tuple[Key, ...]:
        return self.selection.by or (TEAM,)

    @property
    def within(self) -> str | None:
        departments = self.selection.filters.get(DEPARTMENT, ())
        return departments[0] if len(departments) == 1 else None

    @cached_property
    def _entries(self) -> tuple[str, dict[str, Value]]:
        values: dict[str, Value] = {}
        source, where = "tagged_cost", ""
        if DEPARTMENT in self.keys:
            source, values = _WITH_DEPARTMENT, {"within": self.within}
            values["departments"] = tuple(self.visit.reader.departments)
        names = [f"coalesce({key.sql}{', $within' * (key == DEPARTMENT)}, '{NONE}')" for key in self.keys]
        if self.selection.search:
            values["search"] = self.selection.search.lower()
            say = self.visit.reader.warehouse.say
            values |= {f"shown_{at}": retitled(key, self.selection.search, say) for at, key in enumerate(self.keys)}
            found = (
                f"contains(lower({name}), $search) or {name} in $shown_{at}::text[]" for at, name in enumerate(names)
            )
            where = f"where {' or '.join(found)}"
        keys = ", ".join(f"{name} as key_{at}" for at, name in enumerate(names))
        return f"select day, kind, cost, {keys} from {source} {where}", values

    @property
    def _compared(self) -> str:
        """`total_cost` is null for what cost something only in the period before."""
        period, (entries, _) = self.selection.period, self._entries
        scaled = "earlier" if period.scale == 1 else f"as_money(earlier * {period.scale!r}::double)"
        keys = ", ".join(f"key_{at}" for at in range(len(self.keys)))
        return f"""
            select * exclude (earlier),
                {f"coalesce({scaled}, 0)" if period.earlier else "null::decimal(38, 18)"} as earlier_cost,
                total_cost - correction_cost - earlier_cost as change,
                if(earlier_cost >= 0.005, change / earlier_cost, null) as change_share,
                sum(if(total_cost is null, earlier_cost, 0)) over () as ended_cost
            from (
                select {keys},
                    sum(cost) filter (where day >= '{period.first}') as total_cost,
                    coalesce(sum(cost) filter (where day >= '{period.first}' and {IS_CORRECTION}), 0)
                        as correction_cost,
                    sum(cost) filter (where day <= '{period.earlier.last if period.earlier else date.min}'
                        and not {IS_CORRECTION}) as earlier
                from ({entries}) group by all
            )
        """

    @property
    def table(self) -> Table:
        query, (_, values) = f"{self._compared} qualify total_cost is not null", self._entries
        say = self.visit.reader.warehouse.say
        names = [
            Column(key.name, _heading(key, say), alias=f"key_{at}", worded=partial(self._named, key, f"key_{at}"))
            for at, key in enumerate(self.keys)
        ]
        columns = [*names, *figure_columns(is_compared=bool(self.selection.period.earlier))]
        return Table(
            "cost", "Cost", ABOUT, query, columns, "total_cost desc", keys_of(self.visit.workspace.settings), values
        )

    def _named(self, key: Key, field: str, row: Row, say: Vocabulary) -> str:
        is_remainder = key == DEPARTMENT and row[field] == self.within != NONE
        may_be_hidden = key == DEPARTMENT and row[field] == NONE and not self.visit.reader.sees_all
        title = value_title(key, row[field], say)
        return title + ", in no department below it" * is_remainder + " of yours" * may_be_hidden

    @property
    def reader(self) -> Reader:
        """Of both periods."""
        period = self.selection.period
        spans = [one.span for one in (period.earlier, period) if one]
        return self.visit.reader.within(*spans, filters=self.selection.filters)

    def _largest_ended(self) -> Rows:
        query = f"{self._compared} qualify total_cost is null order by abs(earlier_cost) desc, key_0 limit 1"
        return self.reader.rows(query, self._entries[1]) if self.selection.period.earlier else []

    def _ended_cost(self, page: Page) -> Decimal:
        [row] = [page.whole] if page.count else self._largest_ended() or [{}]
        return row.get("ended_cost") or Decimal(0)

    def ended(self, page: Page) -> Row | None:
        """What cost something only in the period before has no row. This is its sum, and its largest part."""
        if abs(self._ended_cost(page)) < Decimal("0.005"):
            return None
        [row], say = self._largest_ended(), self.visit.reader.warehouse.say
        names = (self._named(key, f"key_{at}", row, say) for at, key in enumerate(self.keys))
        return row | {"name": ", ".join(names)}

    def totals(self, page: Page) -> Row:
        """What has ended counts in the change."""
        totals, ended = page.totals, self._ended_cost(page)
        if not (self.selection.period.earlier and (page.count or ended)):
            return totals | dict.fromkeys(("earlier_cost", "change", "change_share"))
        earlier, change = totals["earlier_cost"] + ended, totals["change"] - ended
        share = float(change / earlier) if earlier >= Decimal("0.005") else None
        return totals | {"earlier_cost": earlier, "change": change, "change_share": share}

    @property
    def is_by_month(self) -> bool:
        return len(self.selection.period.days) > _MOST_DAYS_DRAWN

    def over_time(self) -> Rows:
        """By day or month, for the largest values of the first key. `name` is null for the rest."""
        entries, values = self._entries
        query = f"""
            select step, if(place <= {MOST_SERIES}, key_0, null) as name, min(place) as place, sum(cost) as cost
            from (
                select *, dense_rank() over (order by whole desc, key_0) as place
                from (
                    select {"month_of(day)" if self.is_by_month else "day"} as step, key_0, sum(cost) as cost,
                        sum(sum(cost)) over (partition by key_0) as whole
                    from ({entries}) group by step, key_0
                )
            )
            group by all order by step, place
        """
        return self.selection.reader(self.visit).rows(query, values, needs_days=not self.is_by_month)
