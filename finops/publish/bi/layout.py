"""Gives PostgreSQL the declared tables, columns, comments and policies. It drops no table or column."""

from dataclasses import dataclass, field

from finops import schema
from finops.common.errors import ConfigError, listing
from finops.engine.database import quote_name, quote_text
from finops.publish.bi.bookkeeping import BOOKKEEPING, MONTHS, all_tables
from finops.publish.bi.custom_tables import PREFIX
from finops.publish.bi.database import Database
from finops.publish.bi.visibility import publisher_condition, row_condition
from finops.store.digests import fingerprint

_MARK = "made_by_finops"
"""This always-true constraint marks a table as ours. Unlike a comment or a row, it survives any dump or truncation."""
_TYPES = {"VARCHAR": "text", "DOUBLE": "double precision", "MAP(VARCHAR, VARCHAR)": "jsonb"}
_TABLES = f"""
select
    class.relname,
    exists (select from pg_constraint where conrelid = class.oid and conname = '{_MARK}'),
    pg_has_role(class.relowner, 'usage'),
    obj_description(class.oid, 'pg_class'),
    class.relrowsecurity and class.relforcerowsecurity,
    (
        select coalesce(json_object_agg(polname, json_build_array(
            concat(pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid), polroles),
            obj_description(oid, 'pg_policy')
        )), '{{}}')
        from pg_policy where polrelid = class.oid
    )
from pg_class as class
where class.relnamespace = to_regnamespace(%s) and class.relname = any(%s)
order by class.relname
"""
_COLUMNS = """
select class.relname, attname, format_type(atttypid, atttypmod), col_description(class.oid, attnum)
from pg_class as class
inner join pg_attribute on attrelid = class.oid and attnum > 0 and not attisdropped
where class.relnamespace = to_regnamespace(%s) and class.relname = any(%s)
order by attnum
"""
_CUSTOM_TABLES = """
select relname from pg_class inner join pg_constraint on conrelid = pg_class.oid
where relnamespace = to_regnamespace(%s) and starts_with(conname, 'sql/') and relname = %s || substr(conname, 5)
"""


@dataclass
class ExistingTable:
    """This describes a table as the database has it."""

    is_marked: bool
    is_owned: bool
    comment: str | None
    is_secured: bool
    policies: dict[str, list[str]]
    """Each policy has its condition as the server prints it, and its comment."""
    types: dict[str, str] = field(default_factory=dict)
    comments: dict[str, str | None] = field(default_factory=dict)


def postgres_type(column: schema.Column) -> str:
    return _TYPES.get(column.sql_type, column.sql_type.lower().replace("decimal", "numeric"))


def custom_mark(table: str) -> str:
    """This constraint marks a table as that of a user's query. A renamed or copied one does not match it."""
    return quote_name(f"sql/{table.removeprefix(PREFIX)}")


def held_custom_tables(database: Database) -> list[str]:
    return [name for (name,) in database.rows(_CUSTOM_TABLES, database.schema, PREFIX)]


def _read(database: Database) -> dict[str, ExistingTable]:
    return read_tables(database, list(all_tables()))


def read_tables(database: Database, names: list[str]) -> dict[str, ExistingTable]:
    where = database.schema, names
    found = {name: ExistingTable(*about) for name, *about in database.rows(_TABLES, *where)}
    for table, column, kind, comment in database.rows(_COLUMNS, *where):
        found[table].types[column], found[table].comments[column] = kind, comment
    return found


def our_tables(database: Database) -> dict[str, ExistingTable]:
    """Returns the tables that are there. It refuses a schema in which they cannot be kept, and changes nothing."""
    name, found = database.settings.schema_name, _read(database)
    if foreign := [table for table, one in found.items() if not one.is_marked]:
        raise ConfigError(
            f"postgres: the schema {name} has tables that finops did not make, under names that it needs: "
            f"{listing(foreign)}. Rename them, or set postgres.schema to another."
        )
    if others := [table for table, one in found.items() if not one.is_owned]:
        raise ConfigError(
            f"postgres: another role owns these tables in the schema {name}: {listing(others)}. Publish as that role, "
            "or hand them over with `alter table … owner to …`."
        )
    for table, one in found.items():
        for column in all_tables()[table].columns:
            if one.types.get(column.name, wanted := postgres_type(column)) != wanted:
                raise ConfigError(
                    f"postgres: {name}.{table}.{column.name} is {one.types[column.name]}, which could change its "
                    f"values. Drop the column, and it comes back as {wanted}."
                )
    _require_right_to_create(database)
    return found


def _require_right_to_create(database: Database) -> None:
    [(user, may_create)] = database.rows(
        """select quote_ident(current_user), coalesce(
            has_schema_privilege(to_regnamespace(%s), 'create'), has_database_privilege(current_database(), 'create')
        )""",
        database.schema,
    )
    if not may_create:
        raise ConfigError(
            f"postgres: {user} may not make tables in the schema {database.settings.schema_name}. Have it made its "
            f"owner, as with `create schema {database.settings.schema_name} authorization {user}`."
        )


def conform(database: Database, found: dict[str, ExistingTable]) -> None:
    """Makes the schema and its tables match their declarations. If they already do, it locks no table."""
    if database.rows("select to_regnamespace(%s)", database.schema) == [(None,)]:
        database.execute(f"create schema {database.schema}")
    for table in all_tables().values():
        if table.name not in found:
            _create(database, table)
    for name, held in _read(database).items():
        _add_columns(database, all_tables()[name], held)
    for name, held in _read(database).items():
        _comment(database, all_tables()[name], held)
        secure(database, all_tables()[name], held)


def _create(database: Database, table: schema.Table) -> None:
    name, first = database.name_of(table.name), quote_name(table.key[0])
    columns = ", ".join(f"{quote_name(one.name)} {postgres_type(one)}" for one in table.columns)
    database.execute(f"create table {name} ({columns}, constraint {_MARK} check (true))")
    database.execute(f"alter table {name} alter {first} set not null")
    if table in BOOKKEEPING:
        database.execute(f"alter table {name} add primary key ({', '.join(table.key)})")
    else:
        database.execute(f"create index on {name} ({first})")


def _add_columns(database: Database, table: schema.Table, held: ExistingTable) -> None:
    added = [f"add {quote_name(one.name)} {postgres_type(one)}" for one in table.columns if one.name not in held.types]
    if added:
        database.execute(f"alter table {database.name_of(table.name)} {', '.join(added)}")
        # They are null until every month has been copied again.
        database.execute(f"delete from {database.name_of(MONTHS.name)} where table_name = %s", table.name)


def _comment(database: Database, table: schema.Table, held: ExistingTable) -> None:
    name = database.name_of(table.name)
    statements = [
        f"comment on column {name}.{quote_name(column.name)} is {quote_text(column.description)}"
        for column in table.columns
        if held.comments[column.name] != column.description
    ]
    if held.comment != table.description:
        statements.append(f"comment on table {name} is {quote_text(table.description)}")
    if statements:
        database.execute(";".join(statements))


def secure(database: Database, table: schema.Table, held: ExistingTable) -> None:
    """Sets up row-level security. A policy's comment is a hash of our rule and the server's, so a change shows."""
    name = database.name_of(table.name)
    if not held.is_secured:
        # A view reads with its owner's rights, so the owner must not be exempt.
        database.execute(f"alter table {name} enable row level security, force row level security")
    rules = {
        "finops_access": f"for select using ({row_condition(table, database.settings)})",
        "finops_publisher": f"for all using ({publisher_condition(name)})",
    }
    for policy, rule in rules.items():
        reading, comment = held.policies.get(policy, (None, None))
        if comment != fingerprint(rule, reading):
            database.execute(f"drop policy if exists {policy} on {name}")
            database.execute(f"create policy {policy} on {name} {rule}")
            [(_, *about)] = database.rows(_TABLES, database.schema, [table.name])
            reading, _ = ExistingTable(*about).policies[policy]
            database.execute(f"comment on policy {policy} on {name} is '{fingerprint(rule, reading)}'")
