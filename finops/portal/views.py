"""A table as one request asks for it, with what must be said about its figures."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from http import HTTPStatus

from finops.common.days import day_ranges, month_of, month_span
from finops.common.figures import figure
from finops.portal.access import FOR_ADMINS
from finops.portal.cost import Cost
from finops.portal.periods import Period
from finops.portal.reader import Reader
from finops.portal.refusal import RefusalError
from finops.portal.selection import Selection, keys_of
from finops.portal.site import Visit
from finops.portal.table import Page, Row, Table
from finops.portal.tables import OF_TEAMS, TABLES

COST_OPTIONS = ("period", "by", "search", "sort")


@dataclass(frozen=True)
class View:
    visit: Visit
    selection: Selection
    table: Table
    reader: Reader
    cost: Cost | None = None

    @classmethod
    def of(cls, visit: Visit, selection: Selection, name: str) -> "View":
        if name == "cost":
            cost = Cost(visit, selection)
            return cls(visit, selection, cost.table, cost.reader, cost)
        table, period = TABLES[name], selection.period
        reader = selection.reader(visit, only=table.filters)
        if table.is_monthly:
            months = period.first.replace(day=1), month_span(month_of(period.last))[1]
            reader = reader.within(months, filters=reader.filters)
        return cls(visit, selection, table, reader)

    @classmethod
    def asked(cls, visit: Visit, name: str, given: Iterable[tuple[str, str]], *options: str) -> "View":
        if name == "cost":
            keys, usual = keys_of(visit.workspace.settings), COST_OPTIONS
            return cls.of(visit, Selection.read(given, visit, keys, (*usual, *options)), name)
        if name not in TABLES:
            raise RefusalError(HTTPStatus.NOT_FOUND, f"There is no such table. Choose from: cost, {', '.join(TABLES)}.")
        if TABLES[name].is_for_admins and not visit.reader.sees_all:
            raise RefusalError(HTTPStatus.FORBIDDEN, FOR_ADMINS)
        return cls.of(visit, Selection.read(given, visit, TABLES[name].filters, ("period", "sort", *options)), name)

    def page(self, usual_size: int, *, keep: bool = True) -> Page:
        asked = self.selection
        return self.table.page(self.reader, asked.sort, asked.page, asked.page_size or usual_size, keep=keep)

    def totals(self, page: Page) -> Row:
        return self.cost.totals(page) if self.cost else page.totals

    def notes(self) -> list[str]:
        notes, earlier = list(_doubts(self.visit, self.selection)), self.selection.period.earlier
        if self.cost and earlier and (gaps := _gaps(self.visit, earlier)):
            notes.append(f"The period before may be too low: {gaps}.")
        if self.table.name in ("idle", "waste"):
            uses = self.selection.reader(self.visit).rows("select sum(unmeasured_cost) as cost from dated_holding")
            if (unmeasured := uses[0]["cost"] or 0) >= 0.005:
                amount = figure(unmeasured, self.reader.warehouse.places)
                notes.append(f"Capacity worth {amount} was held without readings, so more may have been unused.")
        return [*notes, *(self.cost.notes() if self.cost else ())]


def _doubts(visit: Visit, selection: Selection) -> Iterator[str]:
    """What is missing from the period's figures."""
    period, reader = selection.period, selection.reader(visit, only=OF_TEAMS)
    if period.missing:
        yield f"{period.days_run} of {len(period.days)} days have been run. Not run: {day_ranges(period.missing)}."
    if gaps := _gaps(visit, period):
        yield f"Sources with gaps: {gaps}. What they missed is not charged, or not measured."
    if unpriced := reader.rows("select sum(unpriced_tokens) as tokens from token_cost")[0]["tokens"]:
        yield f"{figure(unpriced, 0)} tokens have no known cost, and are in no total."


def _gaps(visit: Visit, period: Period) -> str:
    rows = visit.reader.within(period.span).rows("from coverage_summary where days_with_gaps > 0 order by 1")
    # A small gap must not be rounded away.
    return "; ".join(f"{row['source']} saw {min(100 * row['share_seen'], 99.9):.1f} % of the hours" for row in rows)
