"""The pages that are some tables about one topic."""

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response

from finops.portal.explore import title_of
from finops.portal.grid import Grid
from finops.portal.layout import MENU, render
from finops.views.answer import View
from finops.views.reader import CLUSTER, KIND, MODEL, NAMESPACE, TEAM, WORKLOAD, Key, Visit
from finops.views.selection import Selection
from finops.views.table import Column, Row, Table
from finops.views.tables import OF_PLACES, OF_TEAMS, OF_WORKLOADS, TABLES


@dataclass(frozen=True)
class Topic:
    tables: Sequence[str]
    filters: Sequence[Key]


TOPICS = {
    "/explain": Topic(("lines", "corrections", "use", "rates"), OF_WORKLOADS),
    "/idle": Topic(("idle", "use", "waste"), OF_PLACES),
    "/models": Topic(("models", "tokens", "serving"), OF_TEAMS),
    "/budgets": Topic(("budgets", "year_budgets", "anomalies"), OF_TEAMS),
    "/quality": Topic(("coverage", "use", "findings", "periods"), OF_TEAMS),
}


def topic(request: Request, visit: Visit) -> Response:
    path, options = request.url.path, ("period", "table", "sort", "page", "page_size")
    selection = Selection.read(request.query_params.multi_items(), visit, TOPICS[path].filters, options)

    def link(row: Row, column: Column) -> str | None:
        if column.name == "class" and "last_day" in row:
            return f"/price?{urlencode({'class': row['node_class'], 'period': row['last_day']})}"
        if column.name == "workload":
            return selection.narrowed((key, row[key.name]) for key in (TEAM, CLUSTER, NAMESPACE, WORKLOAD)).address(
                "/explain"
            )
        if column.name == "team" and not (column.is_minor or row.get("is_department") or TEAM in selection.filters):
            return selection.narrowed([(TEAM, row["team"])]).address(path)
        if column.name == "model" and "team" not in row and row.get("cost"):
            # Serving pods and their credit carry the model's name too.
            called = Selection(selection.period, {**selection.filters, MODEL: (row["model"],)}, (TEAM, KIND))
            return called.address("/")
        return None

    views = [
        View.of(visit, selection, name) for name in TOPICS[path].tables if _applies(TABLES[name], selection, visit)
    ]
    grids = [Grid(view, path, link) for view in views]
    return render(
        "topic.html",
        path,
        visit,
        selection,
        title=title_of(selection, visit),
        kicker=MENU.get(path, "Hours, rates and rules"),
        grids=[grid for grid in grids if grid.page.count or not grid.view.table.is_occasional],
        notes=views[0].notes(),
    )


def _applies(table: Table, selection: Selection, visit: Visit) -> bool:
    """A table without filters is about no team. Any other must be able to follow all that are set."""
    if table.is_for_admins:
        return visit.reader.sees_all and not selection.filters
    return not table.filters or set(selection.filters) <= set(table.filters)
