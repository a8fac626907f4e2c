"""Declares a view: one relation of `sql/`, with typed columns and the places that show it.

A subclass of `Row` with a `view` is the whole declaration. `finops report`, the API, the downloads and PostgreSQL
take every view, and pages and statements those that name them in `shown_on`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from inspect import getdoc
from typing import Any, ClassVar, Literal

from finops.schema.vocabulary import Vocabulary
from finops.views.keys import Key

Kind = Literal["text", "flag", "day", "month", "money", "change", "price", "quantity", "count", "share"]
STATEMENT = "statement"
"""In `shown_on`, this stands for a team's statement, its workbook, its mail and `finops explain`."""


@dataclass(frozen=True)
class Column:
    title: str = ""
    """A column without one is only in files and the API."""
    kind: Kind = "text"
    is_summed: bool = False
    total: str = ""
    """For a ratio, the SQL that gives it for all rows together."""
    in_cents: str = ""
    """The SQL that gives it from the rounded columns, so that a row adds up as it is shown."""
    part_of: str = ""
    """It adds up to the column of this name with the others that say so."""
    places: int | None = None
    is_signed: bool = False
    may_be_unknown: bool = False
    """Null is shown as "unknown". In other columns it means that the figure does not apply."""
    is_occasional: bool = False
    """Readers are not shown it while no row has a value."""
    is_minor: bool = False
    """A phone shows it below the row's name."""
    is_late: bool = False
    """In files it follows `currency`, so that the older columns keep their places."""
    worded: Callable[[Any, Vocabulary], str] | None = None
    """Takes the row, and returns what readers are shown in place of the value."""
    about: str = ""
    """What it means, unless a published table that the view reads says so of a column of this name."""
    name: str = ""
    """It is that of the field, unless the API has another."""
    field: str = ""

    @property
    def is_number(self) -> bool:
        return self.kind not in ("text", "flag", "day", "month")


def column(title: str = "", kind: Kind = "text", **options: Any) -> Any:
    """Stands as the value of a field of `Row`, whose annotation is the type of the data."""
    return Column(title, kind, **options)


def minor(title: str, kind: Kind = "text", **options: Any) -> Any:
    return Column(title, kind, is_minor=True, **options)


def summed(title: str, kind: Kind = "money", *, is_minor: bool = True, **options: Any) -> Any:
    return Column(title, kind, is_summed=True, is_minor=is_minor, **options)


@dataclass(frozen=True)
class View:
    name: str
    title: str
    relation: str
    order: str
    filters: Sequence[Key] = ()
    shown_on: Sequence[str] = ()
    """The portal's pages by their paths, and `STATEMENT`."""
    is_occasional: bool = False
    """A page leaves it out while it has no rows."""
    is_monthly: bool = False
    """It covers all days of the months that the period touches."""
    is_for_admins: bool = False
    about: str = ""
    columns: Sequence[Column] = field(default=(), repr=False)
    """A declaration gives only those that cannot be written as fields."""
    row: type["Row"] | None = None

    @property
    def owner(self) -> Column | None:
        """This column names the team whose row it is. Without it, a row sums all that the viewer may see."""
        return next((one for one in self.columns if one.name == "team"), None)

    @property
    def usual_sort(self) -> str:
        """Returns the order as the parameter `sort` would say it."""
        first = self.order.partition(",")[0].split()
        return "-" * ("desc" in first) + next((one.name for one in self.columns if one.field == first[0]), "")


class Row:
    """A row also has the relation's columns that are not declared, which serve only to word it."""

    view: ClassVar[View]

    def __init__(self, values: Mapping[str, Any]) -> None:
        vars(self).update(values)

    def __init_subclass__(cls) -> None:
        """Completes the class's `view` with its fields, and with its docstring as what the view is about."""
        if not (view := vars(cls).get("view")):
            return
        own = [
            replace(one, field=name, name=one.name or name)
            for base in cls.__mro__
            for name, one in vars(base).items()
            if isinstance(one, Column)
        ]
        names, figures = ([one for one in view.columns if one.is_number == wanted] for wanted in (False, True))
        cls.view = replace(view, about=" ".join((getdoc(cls) or "").split()), columns=[*names, *own, *figures], row=cls)
