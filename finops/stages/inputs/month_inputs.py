"""This module gives the ledger stage the settings that apply in one month."""

from finops import schema
from finops.common.days import days_between, fiscal_year, month_span
from finops.config.workspace import Workspace
from finops.engine.database import Rows
from finops.schema.charges import kind_rows
from finops.stages.inputs.scheduler_inputs import scheduler_inputs
from finops.stages.inputs.team_inputs import directory_inputs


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
                "has_label": bool(one.label or one.slurm_field),
                "has_field": bool(one.gateway_field),
                "max_values": one.max_values,
            }
            for position, one in enumerate(settings.dimensions, 1)
        ],
        **scheduler_inputs(settings, last),
        "charge_kind": kind_rows(),
        "finding_code": [{"code": entry.code, "severity": entry.severity} for entry in schema.finding_codes()],
    } | directory_inputs(settings.teams, month)
