"""The first page: how things stand, and all cost by what the viewer chooses, with each row leading further down."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from fastapi import Query, Response

from finops.portal.grid import Grid
from finops.portal.layout import render
from finops.portal.pages import to_workload
from finops.portal.trend import trend_chart
from finops.portal.visits import Visiting
from finops.views.answer import Answer
from finops.views.cost import Cost, next_key
from finops.views.declared.charges import Correction
from finops.views.glance import Glance
from finops.views.keys import DEPARTMENT, NAMESPACE, NONE, OF_LINES, OF_PLACES, OF_TEAMS, STEPS, WORKLOAD, Key
from finops.views.question import Grouped, OnPage
from finops.views.selection import Selection, groupings, keys_of
from finops.views.view import Column


class CostQuestion(OnPage, Grouped):
    pass


def page(visit: Visiting, question: Annotated[CostQuestion, Query()]) -> Response:
    reader, keys = visit.reader, keys_of(visit.workspace.settings)
    asked = Selection.of(question, visit, keys)
    selection = replace(asked, by=asked.by or (next_key(asked, reader) or WORKLOAD,))
    answer, cost = Answer.of_cost(visit, selection), Cost(visit, selection)
    earlier = cost.earlier

    def link(row: Any, column: Column) -> str | None:
        """The second name leads to what both names have in common. What has ended leads to when it had cost."""
        if column.is_number:
            return None
        start = replace(cost, selection=replace(selection, period=earlier)) if row.has_ended and earlier else cost
        return _downwards(start, cost.names_of(row)[: answer.view.columns.index(column) + 1])

    grid = Grid(answer, "/", link, is_main=True)
    if selection.search and not grid.page.count:
        # A search that finds nothing is not shown again: it may be another team's name.
        selection = replace(selection, search="")
    totals, glance = cost.totals(grid.page), Glance(visit, asked)
    reasons = None
    if (totals["correction_cost"] or any(row.correction_cost for row in grid.page.rows)) and not asked.search:
        # A correction has only a team and a place, so any other filter lets all of them through, or none.
        places = replace(asked, filters=asked.only(OF_PLACES).filters)
        reasons = Grid(Answer(visit, places, Correction.view), "/", lambda row, column: None)
    return render(
        "explore.html",
        "/",
        visit,
        selection,
        keys,
        grid=grid,
        totals=totals,
        reasons=reasons,
        glance=glance,
        to_workload=partial(to_workload, glance.month),
        of_teams=selection.only(OF_TEAMS),
        was_searched=bool(asked.search),
        has_placeless=any({(NAMESPACE, NONE), (WORKLOAD, NONE)} & {*cost.names_of(row)} for row in grid.page.rows),
        step=cost.step.name,
        trend=trend_chart(cost, partial(_downwards, cost)) if grid.page.count else None,
        notes=answer.notes(),
        groupings=[key for key in groupings(keys).values() if key != DEPARTMENT or reader.departments],
        explanation=selection.only(OF_LINES).address("/explain") if _can_explain(selection) else None,
    )


def _can_explain(selection: Selection) -> bool:
    """The ledger, which has the hours and the rules, has no tags."""
    return set(selection.filters) <= set(OF_LINES) and not selection.search


def _downwards(cost: Cost, names: Iterable[tuple[Key, str]]) -> str | None:
    """Returns where the names lead, unless that would show nothing new."""
    names, before = list(names), cost.selection
    # That row is the part of a department that is in no department below it.
    if (DEPARTMENT, cost.within) in names:
        return None
    selection = before.narrowed(names)
    key = next_key(selection, cost.visit.reader)
    is_leaf = key is None or selection.filters.get(NAMESPACE) == (NONE,)
    if is_leaf and _can_explain(selection):
        return selection.address("/explain")
    is_same = (selection.filters, selection.period.span) == (before.filters, before.period.span)
    if is_same and (is_leaf or key in before.by) and not set(before.by) & set(STEPS):
        return None
    return selection.address("/", by=(key or WORKLOAD,))
