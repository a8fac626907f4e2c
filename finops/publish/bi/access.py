"""Lets the roles of finops.yaml read, and tells the policies which teams each one has on which days."""

import logging
from datetime import date

from finops.common.errors import ConfigError, listing
from finops.config.fields import nearest
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.engine.database import Engine, quote_name
from finops.publish.bi.bookkeeping import ROLES, TEAM_DAYS, TEAM_MONTHS, all_tables
from finops.publish.bi.database import Database
from finops.publish.bi.layout import held_custom_tables
from finops.publish.bi.months import copy_rows, replace_rows
from finops.views.renames import alias_inputs

_log = logging.getLogger(__name__)

_TEAM_DAYS = "select *, first_day + cast(unnest(range(last_day - first_day + 1)) as integer) as day from team_access"
_SEES_ALL = """
select viewer.rolname
from pg_roles as viewer
where viewer.rolname = any(%s) and (viewer.rolbypassrls or exists (
    select from pg_roles as other
    where pg_has_role(viewer.oid, other.oid, 'member') and (
        other.rolname = any(%s) or other.rolname = current_user or other.rolsuper or other.rolbypassrls
        or other.oid in (select relowner from pg_class where relnamespace = to_regnamespace(%s) and relname = any(%s))
    )
))
order by 1
"""


def check_roles(database: Database) -> None:
    settings = database.settings
    present = {name for (name,) in database.rows("select rolname from pg_roles")}
    if missing := [role for role in settings.roles if role not in present]:
        raise ConfigError(
            f"postgres: the server has no role {listing(missing)}. Create it, or take it out of postgres.admins and "
            "postgres.viewers. Capitals count."
        )
    if above := database.rows(_SEES_ALL, list(settings.viewers), settings.admins, database.schema, list(all_tables())):
        raise ConfigError(
            f"postgres.viewers: {listing([name for (name,) in above])} could see every team, as a superuser, a role "
            "with BYPASSRLS, or a member of such a role, of an admin or of the publisher. Use a plain role."
        )


def give_access(database: Database, engine: Engine, settings: Settings) -> None:
    given = database.settings
    pairs = sorted({(role, team_key(team)) for role, teams in given.viewers.items() for team in teams})
    _warn_of_unknown_teams(engine, settings, pairs)
    listed = [{"viewer": role, "team": team, "first_day": date.min, "last_day": date.max} for role, team in pairs]
    engine.provide_rows(alias_inputs(settings.teams) | {"listed_viewer": listed})
    before = [name for (name,) in database.rows(f"select role from {database.name_of(ROLES.name)}")]
    replace_rows(database, ROLES, [(role, role in given.admins) for role in given.roles])
    engine.build("team_access", "team_month_access")
    for table, query in ((TEAM_DAYS, _TEAM_DAYS), (TEAM_MONTHS, "from team_month_access")):
        engine.provide_view(table.name, f"select *, viewer as role from ({query})")
        database.execute(f"delete from {database.name_of(table.name)}")
        copy_rows(database, engine, table)
    database.execute(f"analyze {', '.join(database.name_of(one.name) for one in (ROLES, TEAM_DAYS, TEAM_MONTHS))}")
    _grant(database, [role for role in before if role not in given.roles])


def _warn_of_unknown_teams(engine: Engine, settings: Settings, pairs: list[tuple[str, str]]) -> None:
    """This is no error, as a new team may get its role before its first cost."""
    known = {row["team"] for row in engine.rows("select team from team_cost union select team from team_tree")}
    known |= set(map(team_key, settings.teams.directory))
    for role, team in pairs:
        if team not in known:
            _log.warning("postgres.viewers.%s: no team '%s' is in the tables yet. %s", role, team, nearest(team, known))


def _grant(database: Database, removed: list[str]) -> None:
    """Lets the listed roles read, and revokes the `removed` ones. Any other grant stays, as it shows no row."""
    tables, roles = ", ".join(map(database.name_of, all_tables())), database.settings.roles
    if left := [name for (name,) in database.rows("select rolname from pg_roles where rolname = any(%s)", removed)]:
        held = ", ".join([tables, *map(database.name_of, held_custom_tables(database))])
        database.execute(f"revoke select on {held} from {', '.join(map(quote_name, left))} cascade")
    if not roles:
        return
    database.execute(f"grant select on {tables} to {', '.join(map(quote_name, roles))}")
    database.execute(f"grant usage on schema {database.schema} to {', '.join(map(quote_name, roles))}")
    # Where the schema is someone else's, PostgreSQL only warns that it granted nothing.
    query = "select role from unnest(%s::name[]) as role where not has_schema_privilege(role, %s, 'usage')"
    if shut_out := [name for (name,) in database.rows(query, roles, database.settings.schema_name)]:
        raise ConfigError(
            f"postgres: {listing(shut_out)} may not use the schema {database.settings.schema_name}. Have its owner "
            "grant that, or make the publisher its owner."
        )
