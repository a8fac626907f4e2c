"""Asks for some of a view's rows, in an order, with the totals of all of them."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from http import HTTPStatus
from typing import Any, NamedTuple

from finops.common.figures import whole_cents
from finops.views.reader import Reader
from finops.views.refusal import RefusalError
from finops.views.view import Row, View

ALL = 2**40
# All columns are rounded as one, since each use of whole_cents takes DuckDB as long to plan as a small view.
_AMOUNTS = "select nth_row, {owner} as owner, unnest({parts}) as part, unnest([{money}]) as amount from exact"
_ALONE = "select nth_row, part, whole_cents(amount, null, {unit}, part, nth_row) as cents from ({amounts})"
_OF_TEAMS = """
    select nth_row, part, whole_cents(amount, total, {unit}, (part, owner), nth_row) as cents
    from (
        select part, owner, whole_cents(sum(amount), null, {unit}, part, owner) as total,
            unnest(list(struct_pack(nth_row, amount)), recursive := true)
        from ({amounts}) group by part, owner
    )
"""


class Excerpt(NamedTuple):
    """Some rows of a page, such as those of one team."""

    view: View
    reader: Reader
    rows: list[Any]

    @property
    def totals(self) -> dict[str, Decimal | None]:
        """A sum of only unknown amounts is unknown."""
        fields = (one.field for one in self.view.columns if one.is_summed)
        known = {field: [vars(row)[field] for row in self.rows if vars(row)[field] is not None] for field in fields}
        return {field: sum(amounts, Decimal(0)) if amounts else None for field, amounts in known.items()}


@dataclass(frozen=True)
class Page:
    view: View
    reader: Reader
    sort: str = ""
    number: int = 1
    size: int = ALL
    in_cents: bool = False
    """Its amounts are whole cents that add up to the totals, and for each team to that team's."""
    offset: int = 0
    """So many rows come before the first page."""

    @cached_property
    def _found(self) -> list[dict[str, Any]]:
        """Each row has the totals too. Without rows there is one that has only those."""
        view, order = self.view, self._order()
        names = ", ".join(one.field for one in sorted(view.columns, key=lambda one: one.is_number))
        sums = "".join(
            f", if(count(*) = 0, 0, sum({one.field})) as all_{one.field}" for one in view.columns if one.is_summed
        )
        ratios = ", ".join(f"{one.total} as all_{one.field}" for one in view.columns if one.total)
        query = f"""
            with exact as materialized (select *, row_number() over (order by {names}) as nth_row from {view.relation}),
            shown as materialized ({self._shown()})
            from (select true as is_row, * from shown order by {order} limit {self.size} offset {self.skipped})
            right join (select count(*) as row_count{sums} from shown) on true
            {ratios and f"cross join (select {ratios}, count(*) as counted from exact)"}
            order by {order}
        """
        return self.reader.rows(query, keep=self.size < 10_000)

    def _shown(self) -> str:
        summed = [one for one in self.view.columns if one.title and one.is_summed]
        money = [one.field for one in summed if one.kind == "money" or (one.kind == "change" and not one.in_cents)]
        if not (self.in_cents and money):
            return "from exact"
        names = [one.field for one in self.view.columns if not one.is_number]
        owner = self.view.owner.field if self.view.owner and names != [self.view.owner.field] else ""
        query = (_OF_TEAMS if owner else _ALONE).format(
            amounts=_AMOUNTS.format(money=", ".join(money), parts=list(range(len(money))), owner=owner or "null"),
            unit=self.reader.warehouse.unit,
        )
        rounded = ", ".join(f"if({one} is null, null, cents[{at}]) as {one}" for at, one in enumerate(money, 1))
        query = f"""
            select exact.* replace ({rounded})
            from exact inner join (select nth_row, list(cents order by part) as cents from ({query}) group by nth_row)
                using (nth_row)
        """
        derived = ", ".join(f"{one.in_cents} as {one.field}" for one in self.view.columns if one.in_cents)
        return f"select * replace ({derived}) from ({query})" if derived else query

    def _order(self) -> str:
        """Ties are settled, so that no row is on two pages."""
        fields, name = {column.name: column.field for column in self.view.columns}, self.sort.removeprefix("-")
        if self.sort and name not in fields:
            choices = ", ".join(fields)
            raise RefusalError(HTTPStatus.BAD_REQUEST, f"`sort` takes one of {choices}; a `-` before it reverses it.")
        first = [f"{fields[name]} {'asc' if name == self.sort else 'desc'} nulls last"] if self.sort else []
        return ", ".join([*first, self.view.order, "nth_row"])

    @cached_property
    def rows(self) -> list[Any]:
        """Each is of the class that declares the view."""
        return [(self.view.row or Row)(self._with_parts(row)) for row in self._found if row["is_row"]]

    def _with_parts(self, row: dict[str, Any]) -> dict[str, Any]:
        parts = [one for one in self.view.columns if one.part_of and one.title] if self.in_cents else []
        if not parts:
            return row
        amounts = whole_cents([row[one.field] for one in parts], row[parts[0].part_of], self.reader.warehouse.unit)
        return row | {one.field: amount for one, amount in zip(parts, amounts, strict=True)}

    def by_team(self) -> dict[str, Excerpt]:
        parts: dict[str, Excerpt] = {}
        for row in self.rows:
            parts.setdefault(row.team, Excerpt(self.view, self.reader, [])).rows.append(row)
        return parts

    @property
    def fields(self) -> list[str]:
        """They are in the order of the relation."""
        return list(self._found[0])

    @property
    def skipped(self) -> int:
        return self.offset + (self.number - 1) * self.size

    @property
    def count(self) -> int:
        return int(self._found[0]["row_count"])

    @property
    def has_more(self) -> bool:
        return self.skipped + self.size < self.count

    @cached_property
    def totals(self) -> dict[str, Decimal | None]:
        """They are those of all pages."""
        return {
            one.field: self._found[0][f"all_{one.field}"] for one in self.view.columns if one.is_summed or one.total
        }
