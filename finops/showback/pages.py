"""Writes a month's overview and statements."""

from collections.abc import Callable, Collection, Iterator
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from finops.common.days import days_between, month_before, month_span
from finops.common.figures import figure, signed
from finops.common.progress import counted
from finops.common.safe_text import namespace_folder, team_folder
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.render import charts
from finops.render.templating import templates_beside
from finops.schema.charges import SECTIONS
from finops.showback import links
from finops.showback.links import DEPARTMENT, NAMESPACE_WORKBOOK, PARTS_PAGE, STATEMENT, Linker
from finops.showback.model_page import ModelPages
from finops.showback.overview import overview_charts
from finops.showback.workbook import write_department_workbook, write_workbook
from finops.views import wording
from finops.views.cells import as_table
from finops.views.planning.references import Reference
from finops.views.reader import Reader
from finops.views.report import Report
from finops.views.statements import outside
from finops.views.statements.department import departments_of
from finops.views.statements.estate import Estate
from finops.views.statements.statement import Statement, Statements


def _in_minor_units(show: Callable[[Any, int], str]) -> Callable[..., str]:
    """A figure has the places of the report's currency, unless the template gives others."""

    @jinja2.pass_context
    def shown(context: jinja2.runtime.Context, value: Any, places: int | None = None) -> str:
        usual = context["report"].places if "report" in context else 2
        return show(value, usual if places is None else places)

    return shown


@cache
def _templates() -> jinja2.Environment:
    environment = templates_beside(__file__)
    environment.filters |= {"figure": _in_minor_units(figure), "signed": _in_minor_units(signed)}
    environment.filters |= {"team": wording.team_title, "name": wording.name_title}
    environment.filters |= {"subject": wording.subject_title, "plain": wording.plain_text}
    environment.globals.update(words=wording, sections=SECTIONS, outside=outside, to=links, as_table=as_table)
    return environment


def status_of(report: Report, month: str) -> str:
    period = report.periods[month]
    days = "" if report.is_complete(month) else f", {period['days_run']} of {period['days_expected']} days"
    return f"provisional{days}" if period["status"] == "open" else "final"


def linked_months(months: list[str], month: str) -> list[str]:
    """Of later months, a page links only to the next. Otherwise a new month would rewrite every earlier folder."""
    ordered = sorted({*months, month})
    return ordered[: ordered.index(month) + 2]


def cover_with_last_month(report: Report, month: str) -> Statements:
    earlier = month_before(month)
    is_comparable = all(report.periods.get(one, {}).get("days_run") for one in (month, earlier))
    report.cover_month(month, earlier if is_comparable else None, pro_rata=True)
    return Statements(report)


def write_pages(
    report: Report,
    settings: Settings,
    month: str,
    folder: Path,
    linked: list[str],
    *,
    apis: tuple[list[Reference], str],
    is_latest: bool,
    extracts: Collection[Path] = (),
    frozen: Collection[str] | None = None,
) -> None:
    """A forecast is shown only for the latest month, while days are still to come."""
    statements, status = cover_with_last_month(report, month), status_of(report, month)
    shared = {"settings": settings, "report": report, "month": statements, "status": status}
    shared["say"] = report.say
    shared["is_running"] = is_latest and not report.is_complete(month)
    shared["ever_departments"] = _ever_departments(settings)
    estate, linker = Estate(statements), Linker(report, extracts, frozen)
    render("overview.html", folder / "index.html", **shared, **overview_charts(estate), estate=estate, linked=linked)
    models = ModelPages(Reader(report).within(month_span(month)), apis, settings.waste.office_hours.timezone)
    for model in (row["model"] for row in estate.models if row["hosting"] == "self_hosted"):
        sections = models.sections(model, is_whole=True)
        render("model.html", folder / links.model_page(model), **shared, model=model, model_sections=sections)
    for place, statement in counted(list(_every_statement(statements)), "statements"):
        page, workbook = place / f"{STATEMENT}.html", _workbook_of(statement)
        own = shared | {"say": statement.say, "links": linker.links(page, workbook)}
        chart = _daily_chart(report, statement.days)
        render("statement.html", folder / page, **own, statement=statement, daily_chart=chart)
        if statement.parts:
            render(PARTS_PAGE, folder / place / PARTS_PAGE, **own, statement=statement)
        write_workbook(statement, settings, status, folder / place / workbook)
    for department in departments_of(statements).values():
        page = team_folder(department.name) / f"{DEPARTMENT}.html"
        own = shared | {"links": linker.links(page, f"{DEPARTMENT}.xlsx")}
        chart = _daily_chart(report, department.days)
        render("department.html", folder / page, **own, statement=department, daily_chart=chart)
        write_department_workbook(department, settings, status, folder / page.with_suffix(".xlsx"))


def _daily_chart(report: Report, costs: dict[date, Decimal]) -> Markup:
    parts = [
        charts.Column(day, cost, charts.LIGHT if day.weekday() > 4 else charts.DARK) for day, cost in costs.items()
    ]
    return charts.columns(
        "Cost on each day of the month", days_between(*month_span(report.month)), parts, report.places
    )


def _workbook_of(statement: Statement) -> str:
    return f"{STATEMENT}.xlsx" if statement.team else NAMESPACE_WORKBOOK


def _ever_departments(settings: Settings) -> set[str]:
    """Returns every team that has been a department, as its fiscal year may count teams that have left since."""
    return {team_key(step.value) for entry in settings.teams.directory.values() for step in entry.parent if step.value}


def _every_statement(statements: Statements) -> Iterator[tuple[Path, Statement]]:
    for team in statements.report.team_totals:
        yield team_folder(team), statements.of("team", team)
    for cluster, namespace in statements.report.namespaces:
        yield namespace_folder(cluster, namespace), statements.of("namespace", f"{cluster}/{namespace}")


def rendered(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def render(template: str, path: Path, **values: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(rendered(template, **values), "utf-8")
