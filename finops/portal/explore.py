"""The first page: all cost by what the viewer chooses, with each row leading a step further down."""

from dataclasses import replace

from starlette.requests import Request
from starlette.responses import Response

from finops.portal.grid import Grid
from finops.portal.layout import render
from finops.portal.trend import trend_chart
from finops.schema.charges import KINDS
from finops.views.answer import COST_OPTIONS, View
from finops.views.cost import next_key
from finops.views.names import key_title, value_title
from finops.views.reader import DEPARTMENT, KIND, NAMESPACE, NONE, TEAM, WORKLOAD, Key, Visit
from finops.views.selection import Selection, keys_of
from finops.views.table import Column, Row
from finops.views.tables import OF_WORKLOADS


def page(request: Request, visit: Visit) -> Response:
    reader, keys = visit.reader, keys_of(visit.workspace.settings)
    asked = Selection.read(request.query_params.multi_items(), visit, keys, (*COST_OPTIONS, "page", "page_size"))
    selection = replace(asked, by=asked.by or (next_key(asked, reader) or WORKLOAD,))
    view, say = View.of(visit, selection, "cost"), reader.warehouse.say
    assert view.cost

    def link(row: Row, column: Column) -> str | None:
        """The second name leads to what both names have in common."""
        names = [one for one in view.table.columns if one.alias]
        if column not in names:
            return None
        chosen = [
            (key, row[one.field]) for key, one in zip(selection.by, names[: names.index(column) + 1], strict=False)
        ]
        # That row is the part of a department that is in no department below it.
        is_remainder = view.cost and (DEPARTMENT, view.cost.within) in chosen
        return None if is_remainder else _downwards(selection.narrowed(chosen), visit)

    grid = Grid(view, "/", link, is_only=True)
    ended = view.cost.ended(grid.page)
    if selection.search and not (grid.page.count or ended):
        # A search that finds nothing is not shown again: it may be another team's name.
        selection = replace(selection, search="")
    offered = [key for key in keys if key != DEPARTMENT or reader.departments]
    return render(
        "explore.html",
        "/",
        visit,
        selection,
        title=title_of(selection, visit),
        grid=grid,
        was_searched=bool(asked.search),
        trend=trend_chart(view.cost, key_title(selection.by[0], say)) if grid.page.count else None,
        ended=ended,
        notes=view.notes(),
        keys={key: key_title(key, say) for key in offered},
        names={TEAM: reader.teams, DEPARTMENT: reader.departments, KIND: list(KINDS)},
        value_title=value_title,
        explanation=selection.only(OF_WORKLOADS).address("/explain") if _can_explain(selection) else None,
    )


def title_of(selection: Selection, visit: Visit) -> str:
    reader = visit.reader
    single = {key: values[0] for key, values in selection.filters.items() if len(values) == 1}
    lowest: Key | None = next((key for key in (WORKLOAD, NAMESPACE, TEAM, DEPARTMENT, *single) if key in single), None)
    if lowest:
        return value_title(lowest, single[lowest], reader.warehouse.say)
    if selection.filters:
        return "Your selection"
    if reader.sees_all:
        return "The whole estate"
    return value_title(TEAM, reader.teams[0], reader.warehouse.say) if len(reader.teams) == 1 else "Your teams"


def _can_explain(selection: Selection) -> bool:
    """The ledger, which has the hours and the rules, has no tags."""
    return set(selection.filters) <= set(OF_WORKLOADS) and not selection.search


def _downwards(selection: Selection, visit: Visit) -> str:
    key = next_key(selection, visit.reader)
    is_leaf = key is None or selection.filters.get(NAMESPACE) == (NONE,)
    if is_leaf and _can_explain(selection):
        return selection.address("/explain")
    return selection.address("/", by=(key or WORKLOAD,))
