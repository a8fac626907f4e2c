"""What all pages share: the templates, which build on the statements', and the bar at the top."""

from functools import cache
from http import HTTPStatus
from pathlib import Path
from typing import Any

import jinja2
from starlette.responses import HTMLResponse

from finops.common.figures import figure, signed
from finops.showback.pages import new_environment
from finops.views.names import key_title, value_title
from finops.views.periods import choices
from finops.views.reader import TEAM, Visit
from finops.views.selection import Selection
from finops.views.tables import OF_TEAMS
from finops.views.wording import PSEUDO_TEAM_MEANINGS

MENU = {
    "/": "Cost",
    "/idle": "Idle and waste",
    "/models": "Models and tokens",
    "/budgets": "Budgets",
    "/quality": "Data quality",
}


@cache
def _templates() -> jinja2.Environment:
    environment = new_environment(Path(__file__).with_name("templates"))
    environment.filters |= {"figure": figure, "signed": signed}
    return environment


def notice(title: str, message: str, status: HTTPStatus = HTTPStatus.OK, *, can_sign_out: bool = False) -> HTMLResponse:
    template = _templates().get_template("notice.html")
    return HTMLResponse(template.render(title=title, message=message, can_sign_out=can_sign_out), status)


def render(template: str, path: str, visit: Visit, selection: Selection, **values: Any) -> HTMLResponse:
    settings, warehouse = visit.workspace.settings, visit.reader.warehouse
    say, of_teams = warehouse.say, selection.only(OF_TEAMS)
    shared = {
        "organisation": settings.organisation,
        "user": visit.identity and visit.identity.user,
        "can_sign_out": bool(settings.portal and settings.portal.oidc),
        "sees_all": visit.reader.sees_all,
        "currency": warehouse.currency,
        "places": warehouse.places,
        "say": say,
        "path": path,
        "selection": selection,
        "period": selection.period,
        "periods": choices(warehouse, settings.fiscal_year_start),
        "meaning": PSEUDO_TEAM_MEANINGS.get("".join(selection.filters.get(TEAM, ()))),
        "menu": [(title, of_teams.address(to), to == path) for to, title in MENU.items()],
        "chips": [
            (key_title(key, say), ", ".join(value_title(key, one, say) for one in wanted), selection.without(key))
            for key, wanted in selection.filters.items()
        ],
    }
    return HTMLResponse(_templates().get_template(template).render(shared | values))
