"""The page of one model. Only an admin sees its pods' figures, and only without a filter on teams."""

from dataclasses import replace
from typing import Annotated

from fastapi import Query, Response

from finops.portal.layout import render
from finops.portal.visits import Visiting
from finops.showback.model_page import ModelPages
from finops.views.keys import KIND, MODEL, OF_TEAMS, TEAM
from finops.views.planning.references import api_prices
from finops.views.question import OnPage
from finops.views.selection import Selection
from finops.views.wording import name_title

_KEYS = (*OF_TEAMS, MODEL)


def page(visit: Visiting, question: Annotated[OnPage, Query()]) -> Response:
    selection, workspace = Selection.of(question, visit, _KEYS), visit.workspace
    model, *others = selection.filters.get(MODEL, [""])
    model, is_whole = "" if others else model, visit.reader.sees_all and selection.filters.keys() == {MODEL}
    apis, zone = api_prices(workspace, selection.period.last), workspace.settings.waste.office_hours.timezone
    # Other models' rows are read too, as the APIs in use are among them.
    pages = ModelPages(selection.reader(visit, only=OF_TEAMS), apis, zone)
    return render(
        "one_model.html",
        "/model",
        visit,
        selection,
        _KEYS,
        title=name_title(model) or "A model",
        notes=[] if is_whole or not model else ["This is the traffic of the teams that you see here, and no other."],
        model=model,
        model_sections=pages.sections(model, is_whole=is_whole) if model else [],
        # Serving pods and their credit carry the model's name too.
        by_team=replace(selection, by=(TEAM, KIND)).address("/"),
    )
