"""The settings as of one month, as the tables that the ledger stage reads."""

from finops import schema
from finops.common.days import days_between, fiscal_year, month_span
from finops.config.rules import team_key
from finops.config.steps import value_on
from finops.config.teams import Teams
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import kind_rows
from finops.stages.inputs.scheduler_inputs import scheduler_inputs


def month_inputs(workspace: Workspace, month: str, status: str = "open") -> dict[str, Rows]:
    settings, office = workspace.settings, workspace.settings.waste.office_hours
    first, last = month_span(month)
    days = [day for day in days_between(first, last) if day >= (settings.start or day)]
    year_start, year_end = fiscal_year(first, settings.fiscal_year_start)
    return {
        "run_month": [
            {
                "month": first,
                "status": status,
                "first_day": min(days, default=first),
                "days_expected": len(days),
                "year_start": year_start,
                "year_end": year_end,
                "organisation": settings.organisation,
                "currency": settings.currency,
                "idle_minutes": settings.waste.idle_minutes,
                "office_from": office.since,
                "office_until": office.until,
                "office_timezone": office.timezone,
            }
        ],
        "dimension_entry": [
            {
                "position": position,
                "dimension": one.name,
                "has_label": bool(one.label),
                "has_field": bool(one.gateway_field),
                "max_values": one.max_values,
            }
            for position, one in enumerate(settings.dimensions, 1)
        ],
        **scheduler_inputs(settings, last),
        "charge_kind": kind_rows(),
        "finding_code": [{"code": entry.code, "severity": entry.severity} for entry in schema.finding_codes()],
    } | directory_inputs(settings.teams, month)


def directory_inputs(teams: Teams, month: str) -> dict[str, Rows]:
    """Which entry serves a team, and its budgets, are as of the month's last day."""
    first, last = month_span(month)
    directory = teams.directory_on(last)
    return {
        "team_entry": [
            {
                "team": team,
                "budget": value_on(entry.budget_per_month, last),
                "year_budget": value_on(entry.budget_per_year, last),
            }
            for team, entry in directory.items()
        ],
        "team_successor": [
            {"team": name, "successor": team, "is_rename": name in directory and directory[name] is directory[team]}
            for alias, team in teams.aliases_on(last).items()
            if (name := team_key(alias)) != team_key(team)
        ],
        "team_centre": [
            {"day": day, "team": team, "cost_centre": centre}
            for day in days_between(first, last)
            for team, entry in directory.items()
            if (centre := value_on(entry.cost_centre, day))
        ],
        "team_parent": parent_rows(teams, month),
    }


def parent_rows(teams: Teams, month: str) -> Rows:
    days = days_between(*month_span(month)) if teams.has_departments else []
    return [
        {"day": day, "team": team, "parent": parent} for day in days for team, parent in teams.parents_on(day).items()
    ]
