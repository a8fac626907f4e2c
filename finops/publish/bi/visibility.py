"""Says which rows of each table a database role sees. A table that is not named here is for admins alone."""

from finops import schema
from finops.config.postgres import Postgres
from finops.engine.database import quote_name, quote_text
from finops.publish.bi.bookkeeping import PUBLICATION, ROLES, TEAM_DAYS, TEAM_MONTHS

# A role that has been dropped is not in pg_roles, and would make pg_has_role fail if it were asked for by name.
_IS_MINE = "given.role in (select rolname::text from pg_roles where pg_has_role(oid, 'usage'))"


def _on_day(team: str = "{row}.team", day: str = "{row}.day") -> str:
    return _given(TEAM_DAYS, f"given.day = {day} and given.team = {team}")


def _given(table: schema.Table, condition: str = "true") -> str:
    return f"exists (select from {{schema}}.{table.name} as given where {condition} and {_IS_MINE})"


def _utc_day(moment: str) -> str:
    return f"cast(({moment}) at time zone 'UTC' as date)"


_DAILY = [
    "bill_lines",
    "dimension_cost",
    "gpu_activity",
    "idle_cost",
    "ledger",
    "namespace_cost",
    "rollup_cost",
    "tagged_cost",
    "team_cost",
    "team_energy",
    "token_cost",
    "workload_cost",
]
_MONTHLY = ["budget_status", "corrections", "correction_details", "team_unit_cost", "waste"]
_FOR_VIEWERS = {
    **dict.fromkeys(_DAILY, _on_day()),
    **dict.fromkeys(_MONTHLY, _given(TEAM_MONTHS, "given.month = {row}.month and given.team = {row}.team")),
    # A viewer sees the teams below its department, and not even the names of the departments above.
    "team_tree": _on_day("{row}.ancestor"),
    # The causes of a model's anomaly name its callers, and a model may have the name of a team.
    "anomalies": "{row}.scope = 'team' and " + _on_day("{row}.name"),
    # A team can leave a department during an episode, so both ends are checked. ended_at is exclusive.
    "idle_episodes": _on_day() + " and " + _on_day(day=_utc_day("{row}.ended_at - interval '1 microsecond'")),
    # A correction is dated on its original day, and counts on the first day of the month that books it.
    "focus": _on_day('{row}."x_Team"', _utc_day('greatest({row}."ChargePeriodStart", {row}."BillingPeriodStart")')),
    "periods": _given(ROLES),
    PUBLICATION.name: _given(ROLES),
}


def publisher_condition(table: str) -> str:
    """Inside a view too, pg_has_role asks about whoever is reading, and not about the view's owner."""
    return f"(select pg_has_role(relowner, 'usage') from pg_class where oid = {quote_text(table)}::regclass)"


def row_condition(table: str, settings: Postgres) -> str:
    """Returns the table's policy. That names no role, so a change of access alters no table and blocks no reader."""
    if table in (ROLES.name, TEAM_DAYS.name, TEAM_MONTHS.name):
        return _IS_MINE.replace("given.", "")
    conditions = filter(None, [_given(ROLES, "given.is_admin"), _FOR_VIEWERS.get(table)])
    return " or ".join(f"({one})" for one in conditions).format(schema=quote_name(settings.schema_name), row=table)
