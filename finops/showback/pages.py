"""Writes a month's overview and statements."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import jinja2

from finops.common.days import month_before, month_name, month_span
from finops.common.figures import figure, signed
from finops.common.safe_text import namespace_folder, team_folder
from finops.config.settings import Settings
from finops.schema.charges import SECTIONS
from finops.showback import charts, vega, wording
from finops.showback.listing import count_of
from finops.showback.overview import overview
from finops.showback.report import Report
from finops.showback.statement import Statement, Statements, total_of
from finops.showback.workbook import write_workbook


def _in_minor_units(show: Callable[[Any, int], str]) -> Callable[..., str]:
    """A figure has the places of the report's currency, unless the template gives others."""

    @jinja2.pass_context
    def shown(context: jinja2.runtime.Context, value: Any, places: int | None = None) -> str:
        usual = context["report"].places if "report" in context else 2
        return show(value, usual if places is None else places)

    return shown


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {"figure": _in_minor_units(figure), "signed": _in_minor_units(signed)}
    environment.filters |= {"text": wording.name_text, "month": month_name}
    environment.filters |= {"team": wording.team_title, "total": total_of, "line_count": count_of}
    environment.globals |= {
        "words": wording,
        "can_draw": vega.can_draw,
        "sections": SECTIONS,
        "team_link": lambda team: quote(f"{team_folder(team).as_posix()}/showback.html"),
        "namespace_link": lambda cluster, name: quote(f"{namespace_folder(cluster, name).as_posix()}/showback.html"),
    }
    return environment


def status_of(report: Report, month: str) -> str:
    period = report.periods[month]
    days = "" if report.is_complete(month) else f", {period['days_run']} of {period['days_expected']} days"
    return f"provisional{days}" if period["status"] == "open" else "final"


def linked_months(months: list[str], month: str) -> list[str]:
    """Of later months only the next, or each new month would have every earlier folder written again."""
    ordered = sorted({*months, month})
    return ordered[: ordered.index(month) + 2]


def cover_with_last_month(report: Report, month: str) -> Statements:
    earlier = month_before(month)
    is_comparable = all(report.periods.get(one, {}).get("days_run") for one in (month, earlier))
    report.cover_month(month, earlier if is_comparable else None, pro_rata=True)
    return Statements(report)


def write_pages(
    report: Report, settings: Settings, month: str, folder: Path, linked: list[str], *, is_latest: bool
) -> None:
    """A forecast is shown only for the latest month, while days are still to come."""
    statements, status = cover_with_last_month(report, month), status_of(report, month)
    shared = {"settings": settings, "report": report, "month": statements, "status": status}
    shared["is_running"] = is_latest and not report.is_complete(month)
    places = dict(_every_statement(statements))
    costs = [{row["day"]: float(row["cost"]) for row in one.rows("subject_day")} for one in places.values()]
    daily_charts = charts.daily_bars(costs, month_span(month)[1].day)
    render("overview.html", folder / "index.html", **shared, **overview(statements), linked=linked)
    for place, statement in places.items():
        if statement.team:
            (folder / place).mkdir(parents=True, exist_ok=True)
            write_workbook(statement, settings, status, folder / place / "showback.xlsx")
    for (place, statement), chart in zip(places.items(), daily_charts(), strict=True):
        render("statement.html", folder / place / "showback.html", **shared, statement=statement, daily_chart=chart)


def _every_statement(statements: Statements) -> Iterator[tuple[Path, Statement]]:
    for team in statements.report.team_totals:
        yield team_folder(team), statements.of("team", team)
    for cluster, namespace in statements.report.namespaces:
        yield namespace_folder(cluster, namespace), statements.of("namespace", f"{cluster}/{namespace}")


def render(template: str, path: Path, **values: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(_templates().get_template(template).render(values), "utf-8")
