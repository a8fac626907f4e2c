"""What all pages share: the templates, which build on the statements', the bar at the top and the filters."""

from collections.abc import Sequence
from functools import lru_cache
from http import HTTPStatus
from typing import Any

from markupsafe import Markup
from starlette.responses import HTMLResponse

from finops.render.templating import templates_beside
from finops.schema.vocabulary import Vocabulary
from finops.showback import pages as statements
from finops.views import wording
from finops.views.keys import DEPARTMENT, NAMESPACE, OF_TEAMS, TEAM, WORKLOAD, Key
from finops.views.names import key_title, value_title
from finops.views.periods import choices
from finops.views.reader import Visit
from finops.views.selection import Selection, keys_of
from finops.views.spelling import usual_names

MENU = {
    "/": "Cost",
    "/idle": "Idle and waste",
    "/jobs": "Jobs and queues",
    "/now": "Now",
    "/models": "Models and tokens",
    "/budgets": "Budgets",
    "/quality": "Data quality",
}
_TEMPLATES = templates_beside(__file__, statements.__file__)


def notice(title: str, message: str, status: HTTPStatus = HTTPStatus.OK, *, can_sign_out: bool = False) -> HTMLResponse:
    template = _TEMPLATES.get_template("notice.html")
    return HTMLResponse(template.render(title=title, message=message, can_sign_out=can_sign_out), status)


def render(
    template: str, path: str, visit: Visit, selection: Selection, keys: Sequence[Key], **values: Any
) -> HTMLResponse:
    """The page can be filtered by the `keys`."""
    settings, reader = visit.workspace.settings, visit.reader
    say, usual = reader.warehouse.say, usual_names(reader, keys_of(settings))
    offered = [key for key in keys if key != DEPARTMENT or reader.departments]
    shared = {
        "organisation": settings.organisation,
        "user": visit.identity and visit.identity.user,
        "can_sign_out": bool(settings.portal and settings.portal.oidc),
        "sees_all": reader.sees_all,
        "currency": reader.warehouse.currency,
        "places": reader.warehouse.places,
        "say": say,
        "words": wording,
        "path": path,
        "title": title_of(selection, visit),
        "selection": selection,
        "period": selection.period,
        "periods": choices(reader.warehouse, settings.fiscal_year_start),
        "meaning": wording.PSEUDO_TEAM_MEANINGS.get("".join(selection.filters.get(TEAM, ()))),
        "menu": [(title, selection.only(OF_TEAMS).address(to), to == path) for to, title in MENU.items()],
        "suggestions": {key: _options(key, tuple(usual.get(key, ())), say) for key in offered},
        "key_title": lambda key: key_title(key, say),
        "value_title": lambda key, value: value_title(key, value, say),
    }
    status = selection.problem.status if selection.problem else HTTPStatus.OK
    return HTMLResponse(_TEMPLATES.get_template(template).render(shared | values), status)


@lru_cache(1000)
def _options(key: Key, names: tuple[str, ...], say: Vocabulary) -> Markup:
    return Markup().join(Markup('<option value="{}">').format(value_title(key, name, say)) for name in names)


def title_of(selection: Selection, visit: Visit) -> str:
    reader = visit.reader
    if selection.search:
        return "Your selection"
    single = {key: values[0] for key, values in selection.filters.items() if len(values) == 1}
    if lowest := next((key for key in (WORKLOAD, NAMESPACE, TEAM, DEPARTMENT, *single) if key in single), None):
        is_part = lowest == DEPARTMENT and not (reader.sees_all or single[lowest] in reader.teams)
        return "Your part of " * is_part + value_title(lowest, single[lowest], reader.warehouse.say)
    if selection.filters:
        return "Your selection"
    if reader.sees_all:
        return "The whole estate"
    return value_title(TEAM, reader.teams[0], reader.warehouse.say) if len(reader.teams) == 1 else "Your teams"
