"""Words a table's declared access as its policies."""

from finops import schema
from finops.config.postgres import Postgres
from finops.engine.database import quote_name, quote_text
from finops.publish.bi.bookkeeping import ROLES, TEAM_DAYS, TEAM_MONTHS

# A role that has been dropped is not in pg_roles, and would make pg_has_role fail if it were asked for by name.
_IS_MINE = "role in (select rolname::text from pg_roles where pg_has_role(oid, 'usage'))"


def publisher_condition(table: str) -> str:
    """Inside a view too, pg_has_role asks about whoever is reading, and not about the view's owner."""
    return f"(select pg_has_role(relowner, 'usage') from pg_class where oid = {quote_text(table)}::regclass)"


def row_condition(table: schema.Table, settings: Postgres) -> str:
    """Returns the table's policy. That names no role, so a change of access alters no table and blocks no reader."""

    def mine(source: schema.Table) -> str:
        return f"from {quote_name(settings.schema_name)}.{source.name} where {_IS_MINE}"

    if table in (ROLES, TEAM_DAYS, TEAM_MONTHS):
        return _IS_MINE
    if table.access.is_for_everyone:
        return f"exists (select {mine(ROLES)})"
    # The columns get other names, so that those in a declaration mean the row's own.
    sees_teams = " and ".join(
        f"exists (select from (select {step}, team {mine(TEAM_DAYS if step == 'day' else TEAM_MONTHS)}) "
        f"as given (given_on, given_team) where given_on = {on} and given_team = {team})"
        for team, step, on in table.access.needs
    )
    return f"exists (select {mine(ROLES)} and is_admin) or ({sees_teams or 'false'})"
