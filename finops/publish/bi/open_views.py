"""Finds the views through which a viewer would see every team, as no policy can hold them back."""

from finops.common.errors import ConfigError, listing
from finops.publish.bi.bookkeeping import BOOKKEEPING, all_tables
from finops.publish.bi.database import Database
from finops.publish.bi.layout import held_custom_tables

# A view is open if it reads a table as a role that no policy binds, if it keeps the rows that the publisher or an
# admin saw, or if it reads a view that is open.
_OPEN_VIEWS = """
with recursive reader (oid, is_table, is_open) as (
    select oid, true, false from pg_class where relnamespace = to_regnamespace(%s) and relname = any(%s)
    union
    select view.oid, false, reader.is_open or case view.relkind
        when 'm' then owner.rolbypassrls or exists (
            select from pg_roles as other
            where (other.rolname = current_user or other.rolname = any(%s))
                and pg_has_role(owner.oid, other.oid, 'usage')
        )
        else reader.is_table and (owner.rolsuper or owner.rolbypassrls) and not exists (
            select from pg_options_to_table(view.reloptions)
            where case when option_name = 'security_invoker' then option_value::boolean end
        )
    end
    from reader
    inner join pg_depend on refclassid = 'pg_class'::regclass and refobjid = reader.oid
    inner join pg_rewrite as rule on classid = 'pg_rewrite'::regclass and rule.oid = objid
    inner join pg_class as view on view.oid = rule.ev_class and view.oid <> reader.oid and view.relkind in ('v', 'm')
    inner join pg_roles as owner on owner.oid = view.relowner
)
select distinct reader.oid::regclass::text, viewer.rolname
from reader, pg_roles as viewer
where reader.is_open and viewer.rolname = any(%s) and has_any_column_privilege(viewer.oid, reader.oid, 'select')
order by 1, 2
"""


def check_views(database: Database) -> None:
    settings = database.settings
    tables = [name for name, one in all_tables().items() if not (one in BOOKKEEPING or one.access.is_for_everyone)]
    tables += held_custom_tables(database)
    if found := database.rows(_OPEN_VIEWS, database.schema, tables, settings.admins, list(settings.viewers)):
        raise ConfigError(
            f"postgres.viewers: {listing([f'{role} through {view}' for view, role in found])} could see every team, as "
            "row-level security does not hold in a materialized view or in a superuser's view. Revoke that grant, or "
            "use a plain view that a plain role owns or that is made `with (security_invoker)`."
        )
