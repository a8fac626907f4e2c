"""What a request asks for. All of it is in the address, so that a view can be shared."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

from finops.common.errors import listing
from finops.config.settings import Settings
from finops.views.keys import KEYS, OUTCOME, STEPS, Filters, Key
from finops.views.periods import Period
from finops.views.question import FromRow, Grouped, OnPage, Question
from finops.views.reader import Reader, Visit
from finops.views.refusal import RefusalError
from finops.views.spelling import Miss, meant

_OPTIONS = {one.alias or name for model in (OnPage, FromRow, Grouped) for name, one in model.model_fields.items()}
_COST_COLUMNS = {f"{one}_cost" for one in ("total", "correction", "earlier", "held", "unused", "unmeasured")}
_COST_COLUMNS |= {"change", "change_share", "unused_share", "currency"}


def keys_of(settings: Settings) -> list[Key]:
    """A dimension whose name means something else here has `tag:` before it, as in `finops report`."""
    taken = {*_OPTIONS, *_COST_COLUMNS, *(key.name for key in KEYS)}
    tags = [Key("tag:" * (one.name in taken) + one.name, one.name) for one in settings.dimensions]
    return [*KEYS, *[OUTCOME] * all(key.name != OUTCOME.name for key in tags), *tags]


def groupings(keys: Sequence[Key]) -> dict[str, Key]:
    """A dimension that is called `day`, `week` or `month` keeps that name."""
    return {key.name: key for key in keys} | {
        key.name: key for key in STEPS if all(key.name != one.name for one in keys)
    }


def _bad(message: str) -> RefusalError:
    return RefusalError(HTTPStatus.BAD_REQUEST, message)


@dataclass(frozen=True)
class Selection:
    period: Period
    filters: Filters
    by: tuple[Key, ...] = ()
    search: str = ""
    table: str = ""
    sort: str = ""
    page: int = 1
    page_size: int | None = None
    misses: Sequence[Miss] = ()
    """A page takes the one name that is like such a value, or else leaves the value out. It says so."""
    problem: RefusalError | None = None
    """This is why a page shows the latest month, and not the period that was asked for."""

    @classmethod
    def of(cls, question: Question, visit: Visit, keys: Sequence[Key]) -> "Selection":
        """A parameter that would be ignored is refused, as the figure would then not be the one asked for."""
        given = question.model_dump(by_alias=True)
        options = [name for name in given if name in _OPTIONS and name not in (question.model_extra or ())]
        known = [*options, *(key.name for key in keys)]
        if any(values for name, values in given.items() if name not in known):
            raise _bad(f"A parameter is not known here. Choose from: {', '.join(known)}.")
        found = {
            key: [one for typed in given.get(key.name, ()) for one in meant(key, typed, visit.reader)] for key in keys
        }
        names = {key: tuple(dict.fromkeys(name for one in found[key] for name in _taken(one))) for key in keys}
        misses = [one for key in keys for one in found[key] if isinstance(one, Miss)]
        calendar, problem = (visit.reader.warehouse, visit.workspace.settings.fiscal_year_start), None
        try:
            period = Period.named(_period(question), *calendar)
        except RefusalError as refusal:
            period, problem = Period.named("", *calendar), refusal
        if (problem or misses) and not isinstance(question, OnPage):
            raise problem or _not_found(misses[0])
        return cls(
            period,
            {key: values for key, values in names.items() if values},
            _grouping(given.get("by", ()), groupings(keys)),
            (given.get("search") or "").strip(),
            misses=misses,
            problem=problem,
            **{name: given[name] for name in ("table", "sort", "page", "page_size") if name in options},
        )

    def reader(self, visit: Visit, *, only: Collection[Key] | None = None) -> Reader:
        return visit.reader.within(self.period.span, (self if only is None else self.only(only)).filters)

    def narrowed(self, values: Iterable[tuple[Key, str]]) -> "Selection":
        """A day, a week or a month narrows the period."""
        period, filters = self.period, dict(self.filters)
        for key, value in values:
            if key in STEPS:
                period = period.part(key.name, value)
            else:
                filters[key] = (value,)
        return Selection(period, filters)

    def only(self, keys: Collection[Key]) -> "Selection":
        return Selection(self.period, {key: values for key, values in self.filters.items() if key in keys})

    def with_values(self, key: Key, values: Iterable[str]) -> "Selection":
        filters = {one: kept for one, kept in {**self.filters, key: tuple(values)}.items() if kept}
        return Selection(self.period, filters, self.by, self.search)

    @property
    def parameters(self) -> list[tuple[str, str]]:
        named = [("period", self.period.name), *(("by", key.name) for key in self.by)]
        named += [(key.name, value) for key, values in self.filters.items() for value in values]
        named += [("search", self.search), ("table", self.table), ("sort", self.sort)]
        named += [("page", str(self.page))] * (self.page > 1) + [("page_size", str(self.page_size or ""))]
        return [(name, value) for name, value in named if value]

    def address(self, path: str, **changes: Any) -> str:
        return f"{path}?{'&'.join(map(_encoded, replace(self, **changes).parameters))}"


@lru_cache(10_000)
def _encoded(parameter: tuple[str, str]) -> str:
    """A chart has hundreds of links, which differ in one or two parameters."""
    return urlencode([parameter])


def strictly(key: Key, typed: str, reader: Reader) -> Iterator[str]:
    for found in meant(key, typed, reader):
        if isinstance(found, Miss):
            raise _not_found(found)
        yield found


def _taken(found: str | Miss) -> Sequence[str]:
    return [found] if isinstance(found, str) else found.nearest if len(found.nearest) == 1 else []


def _period(question: Question) -> str:
    days = f"{question.first or ''}..{question.last or ''}"
    if days == ".." or (isinstance(question, OnPage) and days == question.shown):
        return question.period
    if question.period and not isinstance(question, OnPage):
        raise _bad("Give either `period`, or `from` and `to`.")
    return days


def _not_found(miss: Miss) -> RefusalError:
    """A name that is another team's gets the same answer as one that does not exist."""
    name = miss.key.name
    cure = (
        f"Did you mean {listing(list(miss.nearest))}?"
        if miss.nearest
        else f"Group the cost by {name} to see the names."
    )
    return RefusalError(HTTPStatus.NOT_FOUND, f"Nothing that you may see has that `{name}`. {cure}")


def _grouping(typed: Sequence[str], known: dict[str, Key]) -> tuple[Key, ...]:
    names = [name.strip() for one in typed for name in ([one] if one in known else one.split(","))]
    if not set(names) <= known.keys() or len(set(names)) > 2:
        raise _bad(f"`by` takes one or two of: {', '.join(known)}.")
    return tuple(known[name] for name in dict.fromkeys(names))
