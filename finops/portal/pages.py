"""The pages that are some views about one topic."""

from typing import Annotated, Any

from fastapi import Query, Request, Response

from finops.portal.grid import Grid
from finops.portal.layout import MENU, render
from finops.portal.visits import Visiting
from finops.showback.overview import state_chart
from finops.views.answer import Answer
from finops.views.declared import VIEWS
from finops.views.declared.capacity import GpuTime, Rate
from finops.views.declared.tokens import Caller, Model, Serving
from finops.views.keys import (
    CLASS,
    CLUSTER,
    KEYS,
    MODEL,
    NAMESPACE,
    OF_TEAMS,
    OF_WORKLOADS,
    OUTCOME,
    TEAM,
    WORKLOAD,
)
from finops.views.question import OnPage
from finops.views.selection import Selection
from finops.views.view import Column

TOPICS = {path: title for path, title in MENU.items() if path not in ("/", "/now")} | {
    "/explain": "Hours, rates and rules"
}


def topic(request: Request, visit: Visiting, question: Annotated[OnPage, Query()]) -> Response:
    path = request.url.path
    views = [view for view in VIEWS.values() if path in view.shown_on]
    keys = [key for key in (*KEYS, OUTCOME) if any(key in view.filters for view in views)]
    selection = Selection.of(question, visit, keys)

    def link(row: Any, column: Column) -> str | None:
        values = vars(row)
        if column.name == "class" and isinstance(row, Rate):
            return selection.only(OF_WORKLOADS).narrowed([(CLASS, row.node_class)]).address("/price")
        if column.name == "workload" and {"team", "cluster", "namespace"} <= values.keys():
            return to_workload(selection, row)
        if column.name == "team" and not (column.is_minor or values.get("is_department") or TEAM in selection.filters):
            return selection.narrowed([(TEAM, row.team)]).address(path)
        if column.name == "outcome" and OUTCOME not in selection.filters:
            return selection.narrowed([(OUTCOME, row.outcome)]).address(path)
        if column.name == "model" and isinstance(row, Caller | Model | Serving):
            return selection.only(OF_TEAMS).narrowed([(MODEL, row.model)]).address("/model")
        return None

    answers = [one for view in views if (one := Answer(visit, selection, view)).applies]
    grids = [Grid(one, path, link) for one in answers if not one.view.is_occasional or one.has_rows]
    notes = [note for one in answers if not one.view.is_monthly for note in one.notes()] or answers[0].notes()
    charts = {
        one.view.name: state_chart(one.reader.rows("from class_state")) for one in answers if one.view is GpuTime.view
    }
    return render(
        "topic.html",
        path,
        visit,
        selection,
        keys,
        kicker=TOPICS[path],
        grids=grids,
        charts=charts,
        notes=list(dict.fromkeys(notes)),
    )


def to_workload(selection: Selection, row: Any) -> str:
    places = ((key, vars(row)[key.name]) for key in (TEAM, CLUSTER, NAMESPACE, WORKLOAD))
    return selection.only(()).narrowed(places).address("/explain")
