"""A table as one request asks for it."""

from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus

from finops.common.days import month_of, month_span
from finops.views.access import FOR_ADMINS
from finops.views.cost import Cost
from finops.views.notes import of_cost, of_period, of_unmeasured
from finops.views.reader import Reader, Visit
from finops.views.refusal import RefusalError
from finops.views.selection import Selection, keys_of
from finops.views.table import Page, Row, Table
from finops.views.tables import TABLES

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
        notes = [*of_period(self.visit, self.selection)]
        if self.table.name in ("idle", "waste"):
            notes += of_unmeasured(self.visit, self.selection)
        return [*notes, *(of_cost(self.cost) if self.cost else ())]
