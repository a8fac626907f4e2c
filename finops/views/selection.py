"""What a request asks for. All of it is in the address, so that a view can be shared."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.views.periods import Period
from finops.views.reader import DEPARTMENT, KEYS, TEAM, Filters, Key, Reader, Visit
from finops.views.refusal import RefusalError

MOST_ROWS_A_PAGE = 1000
_MOST_VALUES = 100
_OPTIONS = ("period", "by", "search", "table", "sort", "page", "page_size")
_COST_COLUMNS = ("total_cost", "correction_cost", "earlier_cost", "change", "change_share", "currency")


def keys_of(settings: Settings) -> list[Key]:
    """A dimension whose name means something else here has `tag:` before it, as in `finops report`."""
    taken = {*_OPTIONS, *_COST_COLUMNS, *(key.name for key in KEYS)}
    return [*KEYS, *(Key("tag:" * (one.name in taken) + one.name, one.name) for one in settings.dimensions)]


def _bad(message: str) -> RefusalError:
    return RefusalError(HTTPStatus.BAD_REQUEST, message)


@dataclass(frozen=True)
class Selection:
    period: Period
    filters: Filters
    by: tuple[Key, ...] = ()
    search: str = ""
    table: str = ""
    """Of a page's tables, the one that is sorted and paged."""
    sort: str = ""
    page: int = 1
    page_size: int = 0
    """0 leaves it to the page or the API."""

    @classmethod
    def read(
        cls, given: Iterable[tuple[str, str]], visit: Visit, filters: Sequence[Key], options: Collection[str]
    ) -> "Selection":
        """A parameter that would be ignored is refused, as the figure would then not be the one asked for."""
        values: dict[str, list[str]] = defaultdict(list)
        for name, value in given:
            values[name] += [value] if value else []
        known = [*(one for one in _OPTIONS if one in options), *(key.name for key in filters)]
        if not values.keys() <= set(known):
            raise _bad(f"A parameter is not known here. Choose from: {', '.join(known)}.")
        if any(values[name][1:] for name in _OPTIONS if name != "by"):
            raise _bad("Only `by` and the filters may be given more than once.")
        one = {name: "".join(values[name]) for name in _OPTIONS}
        return cls(
            Period.named(one["period"], visit.reader.warehouse, visit.workspace.settings.fiscal_year_start),
            {key: _known(key, values[key.name], visit.reader) for key in filters if values[key.name]},
            _grouping(values["by"], filters),
            one["search"].strip(),
            one["table"],
            one["sort"],
            _number("page", one["page"] or "1", 10**9),
            _number("page_size", one["page_size"], MOST_ROWS_A_PAGE) if one["page_size"] else 0,
        )

    def reader(self, visit: Visit, *, only: Collection[Key] | None = None) -> Reader:
        filters = {key: values for key, values in self.filters.items() if only is None or key in only}
        return visit.reader.within(self.period.span, filters=filters)

    def narrowed(self, values: Iterable[tuple[Key, str]]) -> "Selection":
        return Selection(self.period, {**self.filters, **{key: (value,) for key, value in values}})

    def only(self, keys: Collection[Key]) -> "Selection":
        return Selection(self.period, {key: values for key, values in self.filters.items() if key in keys})

    def without(self, key: Key) -> "Selection":
        return replace(self.only([one for one in self.filters if one != key]), by=self.by)

    @property
    def parameters(self) -> list[tuple[str, str]]:
        named = [("period", self.period.name), *(("by", key.name) for key in self.by)]
        named += [(key.name, value) for key, values in self.filters.items() for value in values]
        named += [("search", self.search), ("table", self.table), ("sort", self.sort)]
        named += [("page", str(self.page))] * (self.page > 1) + [("page_size", str(self.page_size or ""))]
        return [(name, value) for name, value in named if value]

    def address(self, path: str, **changes: Any) -> str:
        return f"{path}?{urlencode(replace(self, **changes).parameters)}"


def _known(key: Key, typed: list[str], reader: Reader) -> tuple[str, ...]:
    """A name that is another team's gets the same answer as one that does not exist."""
    if key in (TEAM, DEPARTMENT):
        typed = [name if name in reader.teams else team_key(name.strip()) for name in typed]
    values = tuple(dict.fromkeys(typed))
    if len(values) > _MOST_VALUES:
        raise _bad(f"A filter takes at most {_MOST_VALUES} values.")
    if not all(reader.knows(key, value) for value in values):
        raise RefusalError(
            HTTPStatus.NOT_FOUND,
            f"Nothing that you may see has that `{key.name}`. Group the cost by {key.name} to see the names.",
        )
    return values


def _grouping(typed: list[str], keys: Sequence[Key]) -> tuple[Key, ...]:
    known = {key.name: key for key in keys}
    names = [name.strip() for one in typed for name in ([one] if one in known else one.split(","))]
    if not set(names) <= known.keys() or len(set(names)) > 2:
        raise _bad(f"`by` takes one or two of: {', '.join(known)}.")
    return tuple(known[name] for name in dict.fromkeys(names))


def _number(name: str, typed: str, most: int) -> int:
    if not (typed.isascii() and typed.isdigit() and len(typed) < 12 and 1 <= int(typed) <= most):
        raise _bad(f"`{name}` must be a whole number from 1 to {most:,}.")
    return int(typed)
