"""A table of the portal. Its page, its downloads and its API call all show the same rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from http import HTTPStatus
from typing import Any, Literal

from finops.engine.database import Rows
from finops.schema.vocabulary import Vocabulary
from finops.views.reader import Key, Reader, Value
from finops.views.refusal import RefusalError

Row = dict[str, Any]
Kind = Literal["text", "flag", "day", "month", "money", "change", "price", "quantity", "count", "share"]


@dataclass(frozen=True)
class Column:
    name: str
    """In downloads and the API."""
    title: str
    """On the page, which leaves out a column without one."""
    kind: Kind = "text"
    is_summed: bool = False
    is_occasional: bool = False
    """The page leaves it out while no row has a value."""
    is_minor: bool = False
    """A phone shows it below the row's name."""
    worded: Callable[[Row, Vocabulary], str] | None = None
    """What the page shows in place of the value."""
    alias: str = ""
    """In the query, where the name is the user's."""

    @property
    def field(self) -> str:
        return self.alias or self.name

    @property
    def is_number(self) -> bool:
        return self.kind not in ("text", "flag", "day", "month")


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    about: str
    query: str
    columns: Sequence[Column]
    order: str
    filters: Sequence[Key]
    values: Mapping[str, Value] = field(default_factory=dict)
    is_occasional: bool = False
    """The page leaves it out while it has no rows."""
    is_monthly: bool = False
    """It needs all days of the months that the period touches."""
    is_for_admins: bool = False
    """Other viewers get a refusal, and not the few rows that `Visibility` would leave them."""

    @property
    def usual_sort(self) -> str:
        """As `sort` would say it."""
        first = self.order.partition(",")[0].split()
        return "-" * ("desc" in first) + first[0]

    def page(self, reader: Reader, sort: str, number: int, size: int, *, keep: bool = True) -> "Page":
        sums = "".join(f", sum({one.field}) over () as sum_{one.field}" for one in self.columns if one.is_summed)
        query = f"select *, count(*) over () as row_count{sums} from (\n{self.query}\n) order by {self._order(sort)}"
        rows = reader.rows(f"{query} limit {size} offset {(number - 1) * size}", self.values, keep=keep)
        first = rows[:1] or (reader.rows(f"{query} limit 1", self.values) if number > 1 else [])
        return Page(self, rows, first[0] if first else {}, sort, number, size)

    def _order(self, sort: str) -> str:
        """Ties are settled, so that no row is on two pages."""
        fields = {column.name: column.field for column in self.columns}
        if sort and sort.removeprefix("-") not in fields:
            choices = ", ".join(fields)
            raise RefusalError(HTTPStatus.BAD_REQUEST, f"`sort` takes one of {choices}; a `-` before it reverses it.")
        first = [f"{fields[sort.removeprefix('-')]} {'desc' if sort[0] == '-' else 'asc'} nulls last"] if sort else []
        return ", ".join([*first, self.order, *fields.values()])


@dataclass(frozen=True)
class Page:
    table: Table
    rows: Rows
    whole: Row
    """Any row, for what it says of all rows."""
    sort: str
    number: int
    size: int

    @property
    def count(self) -> int:
        return int(self.whole.get("row_count", 0))

    @property
    def has_more(self) -> bool:
        return self.number * self.size < self.count

    @property
    def totals(self) -> Row:
        """Of all pages."""
        return {one.field: self.whole.get(f"sum_{one.field}", 0) for one in self.table.columns if one.is_summed}
