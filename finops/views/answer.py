"""A view as one request asks for it, with its notes."""

from dataclasses import dataclass, replace
from http import HTTPStatus

from finops.views import notes
from finops.views.access import FOR_ADMINS
from finops.views.cost import Cost
from finops.views.declared import VIEWS
from finops.views.page import ALL, Page
from finops.views.periods import Period
from finops.views.question import Question
from finops.views.reader import Reader, Visit
from finops.views.refusal import RefusalError
from finops.views.selection import Selection, keys_of
from finops.views.view import View


@dataclass(frozen=True)
class Answer:
    visit: Visit
    selection: Selection
    view: View
    cost: Cost | None = None

    @classmethod
    def of_cost(cls, visit: Visit, selection: Selection) -> "Answer":
        cost = Cost(visit, selection)
        return cls(visit, selection, cost.view, cost)

    @classmethod
    def to(cls, question: Question, visit: Visit, name: str) -> "Answer":
        if name == "cost":
            return cls.of_cost(visit, Selection.of(question, visit, keys_of(visit.workspace.settings)))
        if name not in VIEWS:
            raise RefusalError(HTTPStatus.NOT_FOUND, f"There is no such table. Choose from: cost, {', '.join(VIEWS)}.")
        if VIEWS[name].is_for_admins and not visit.reader.sees_all:
            raise RefusalError(HTTPStatus.FORBIDDEN, FOR_ADMINS)
        return cls(visit, Selection.of(question, visit, VIEWS[name].filters), VIEWS[name])

    @property
    def applies(self) -> bool:
        """A view that all viewers see alike is about no team. Any other must be able to follow all filters."""
        view = self.view
        is_general = not (view.filters or view.is_for_admins)
        is_allowed = self.visit.reader.sees_all or not view.is_for_admins
        return is_allowed and (is_general or set(self.selection.filters) <= set(view.filters))

    @property
    def period(self) -> Period:
        """Returns the days that the rows cover."""
        return self.selection.period.whole_months if self.view.is_monthly else self.selection.period

    @property
    def reader(self) -> Reader:
        if self.cost:
            return self.cost.reader
        return replace(self.selection, period=self.period).reader(self.visit, only=self.view.filters)

    @property
    def has_rows(self) -> bool:
        return bool(self.reader.rows(f"select 1 from {self.view.relation} limit 1"))

    def page(self, usual_size: int = ALL, *, in_cents: bool = False) -> Page:
        asked = self.selection
        return Page(self.view, self.reader, asked.sort, asked.page, asked.page_size or usual_size, in_cents)

    @property
    def widening(self) -> str:
        """Says which days a monthly view covers, if those are more than were asked for."""
        if self.period.days_run == self.selection.period.days_run:
            return ""
        return f"This is worked out by month, so it covers all of {self.period.title}."

    def notes(self) -> list[str]:
        found = [*notes.of_period(self.visit, replace(self.selection, period=self.period)), self.widening]
        if self.view.name in ("idle", "waste"):
            found += notes.of_unmeasured(self.visit, self.selection)
        if "/jobs" in self.view.shown_on and self.view.filters:
            found += notes.of_runs(self.visit, self.selection, needs_waits=self.view.name == "waits")
        return [*filter(None, found), *(notes.of_cost(self.cost) if self.cost else ())]
