"""Lets the roles of finops.yaml read, and tells the policies which teams each one has on which days."""

import logging
from collections.abc import Sequence

import pyarrow as pa

from finops.common.errors import ConfigError, listing
from finops.config.fields import nearest
from finops.config.rules import team_key
from finops.config.settings import Settings
from finops.engine.database import Engine, quote_name
from finops.publish.bi.bookkeeping import ROLES, TEAM_DAYS, TEAM_MONTHS, all_tables
from finops.publish.bi.database import Database
from finops.publish.bi.months import copy_rows
from finops.views.renames import Rename, TeamLife, names_of, renames_of

_log = logging.getLogger(__name__)

# A role always sees the team that it is given, even if an older warehouse has no team_tree for it.
_TEAM_DAYS = """
select team_tree.day, team_tree.team, viewer.role
from viewer inner join team_tree on viewer.team = team_tree.ancestor
union
select periods.month + cast(days.range as integer), viewer.team, viewer.role
from viewer, periods, range(31) as days
where days.range < day(last_day(periods.month))
"""
_OTHER_NAMES = f"""
insert into {TEAM_DAYS.name}
select day, if(team = $1, $2, $1), role from {TEAM_DAYS.name}
where (team = $1 and day < $3) or (team = $2 and day >= $3 and $4)
except from {TEAM_DAYS.name}
"""
_TEAM_MONTHS = f"""
with days as (select day, cast(date_trunc('month', day) as date) as month from team_tree group by day)
select month, team, role
from {TEAM_DAYS.name} inner join days using (day)
group by month, team, role
having count(*) = (select count(*) from days as every where every.month = days.month)
union
select periods.month, viewer.team, viewer.role from viewer, periods
"""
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
    listed = {role: set(map(team_key, teams)) for role, teams in given.viewers.items()}
    _warn_of_unknown_teams(engine, settings, sorted((role, team) for role in listed for team in listed[role]))
    renames = renames_of(settings.teams, [TeamLife(**row) for row in engine.read("team_life")])
    pairs = sorted((role, team) for role in listed for team in names_of(listed[role], renames))
    before = [name for (name,) in database.rows(f"select role from {database.name_of(ROLES.name)}")]
    engine.provide_arrow("viewer", _texts(role=[role for role, _ in pairs], team=[team for _, team in pairs]))
    engine.provide_arrow("reader", _texts(role=given.roles))
    queries = {
        ROLES.name: "select role, role not in (select role from viewer) as is_admin from reader",
        TEAM_DAYS.name: _TEAM_DAYS,
        TEAM_MONTHS.name: _TEAM_MONTHS,
    }
    for table in (ROLES, TEAM_DAYS, TEAM_MONTHS):
        engine.provide_table(table.name, queries[table.name])
        database.execute(f"delete from {database.name_of(table.name)}")
        if table is TEAM_DAYS:
            _add_other_names(engine, renames)
        copy_rows(database, engine, table)
        database.execute(f"analyze {database.name_of(table.name)}")
    _grant(database, [role for role in before if role not in given.roles])


def _add_other_names(engine: Engine, renames: Sequence[Rename]) -> None:
    """A department sees a team's monthly rows only if it has each of the team's names on all days."""
    for one in renames:
        engine.execute(_OTHER_NAMES, one.old, one.new, one.since, one.is_lasting)


def _texts(**columns: list[str]) -> pa.Table:
    return pa.table({name: pa.array(values, pa.string()) for name, values in columns.items()})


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
        database.execute(f"revoke select on {tables} from {', '.join(map(quote_name, left))} cascade")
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
