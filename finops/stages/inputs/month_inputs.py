"""The settings as of one month, as the tables that the ledger stage reads."""

from finops import schema
from finops.common.days import days_between, month_span
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import kind_rows


def month_inputs(workspace: Workspace, month: str, status: str = "open") -> dict[str, Rows]:
    settings, office = workspace.settings, workspace.settings.waste.office_hours
    first, last = month_span(month)
    days = [day for day in days_between(first, last) if day >= (settings.start or day)]
    return {
        "run_month": [
            {
                "month": first,
                "status": status,
                "first_day": min(days, default=first),
                "days_expected": len(days),
                "organisation": settings.organisation,
                "currency": settings.currency,
                "idle_minutes": settings.waste.idle_minutes,
                "office_from": office.since,
                "office_until": office.until,
                "office_timezone": office.timezone,
            }
        ],
        "team_entry": [
            {"team": team, "cost_centre": entry.cost_centre, "budget": entry.budget_per_month}
            for team, entry in settings.teams.directory_on(last).items()
        ],
        "charge_kind": kind_rows(),
        "finding_code": [{"code": entry.code, "severity": entry.severity} for entry in schema.finding_codes()],
    }
