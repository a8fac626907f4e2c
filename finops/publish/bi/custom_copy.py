"""Keeps a table in PostgreSQL for each of the users' own. One that it refuses does not hold the others back."""

import logging
import re
from datetime import date

import psycopg
from psycopg.errors import DeadlockDetected, DependentObjectsStillExist, LockNotAvailable

from finops import schema
from finops.common.figures import printable
from finops.engine.database import Engine, quote_name, quote_text
from finops.publish.bi.bookkeeping import MONTHS
from finops.publish.bi.custom_tables import DECIMAL, TypedTable, custom_tables
from finops.publish.bi.database import Database
from finops.publish.bi.layout import ExistingTable, custom_mark, held_custom_tables, read_tables, secure
from finops.publish.bi.months import Changes, copy_rows
from finops.store.digests import fingerprint

_log = logging.getLogger(__name__)

_LONGEST_NAME = 63
_TYPES = {
    "BOOLEAN": "boolean",
    "U?TINYINT|U?SMALLINT|INTEGER": "integer",
    "UINTEGER|BIGINT": "bigint",
    "UBIGINT|U?HUGEINT": "numeric",
    DECIMAL: r"numeric\1",
    "FLOAT": "real",
    "DOUBLE": "double precision",
    "DATE": "date",
    "TIME": "time without time zone",
    "TIMESTAMP(_.?S)?": "timestamp without time zone",
    "TIMESTAMP WITH TIME ZONE": "timestamp with time zone",
    "INTERVAL": "interval",
    "UUID": "uuid",
    "BLOB": "bytea",
    r"(?s)JSON|(STRUCT|MAP|UNION)\(.*|.*\]": "jsonb",
}
"""Any other type becomes text."""
_VIEWS_ON = "select 1 from pg_depend where classid = 'pg_rewrite'::regclass and refobjid = %s::regclass"


def replace_custom_tables(database: Database, engine: Engine, changes: Changes) -> list[str]:
    """Returns what went wrong. A table that cannot be brought up to date is emptied, so that none is out of date."""
    wanted, held = custom_tables(engine), read_tables(database, held_custom_tables(database))
    faults = []
    database.set(intervalstyle="postgres")
    for name in sorted({*wanted, *held}):
        try:
            with database.connection.transaction():
                if name in wanted:
                    _replace(database, engine, name, wanted[name], held.get(name), changes)
                else:
                    _empty(database, name)
                    database.execute(f"drop table {database.name_of(name)}")
                    changes.custom.add(name)
        except psycopg.Error as error:
            if database.connection.broken:
                raise
            if name in held:
                _empty(database, name)
            state = "is empty" if name in held else "was not copied"
            fault = printable(f"postgres: {database.settings.schema_name}.{name} {state}, as {_cause(error)}.")
            if name in wanted:
                faults.append(fault)
            else:
                _log.warning(fault)
    return faults


def _cause(error: psycopg.Error) -> str:
    if isinstance(error, DependentObjectsStillExist):
        return "a view needs what its query no longer gives. Drop or change that view, or put the query back"
    if isinstance(error, LockNotAvailable | DeadlockDetected):
        return "it must be altered, and is in use. End the long transactions that have read it"
    if isinstance(error, psycopg.errors.DuplicateTable):
        return "finops did not make the table of that name. Rename that table, or the query's file"
    return f"PostgreSQL answered: {error.diag.message_primary}. Rename or cast the columns in its query"


def _empty(database: Database, name: str) -> int:
    database.execute(f"delete from {database.name_of(MONTHS.name)} where table_name = %s", name)
    return database.connection.execute(f"delete from {database.name_of(name)}").rowcount


def _replace(
    database: Database, engine: Engine, name: str, table: TypedTable, held: ExistingTable | None, changes: Changes
) -> None:
    target, record = database.name_of(name), database.name_of(MONTHS.name)
    columns = [(_short(column), _postgres_type(kind)) for column, kind in table.types.items()]
    if not held or list(held.types.items()) != columns:
        _lay_out(database, name, columns, held)
        held = read_tables(database, [name])[name]
    # Without an owner, its rows are for admins.
    declared = schema.Table(name, table.description, [], [schema.Column(column, "text", "") for column, _ in columns])
    secure(database, declared, held)
    if (held.comment or "") != table.description:
        database.execute(f"comment on table {target} is {quote_text(table.description)}")
    if admins := database.settings.admins:
        database.execute(f"grant select on {target} to {', '.join(map(quote_name, admins))}")

    values = [_text(quote_name(column), _postgres_type(kind)) for column, kind in table.types.items()]
    names = ", ".join(quote_name(column) for column, _ in columns)
    engine.connection.execute(f"create view {name} ({names}) as select {', '.join(values)} from {table.source}")
    [(rows, content)] = engine.connection.execute(f"select count(*), sum(hash(hash({names}))) from {name}").fetchall()
    digest = fingerprint(columns, str(content))
    recorded = database.rows(
        f"select digest, (select count(*) from {target}) from {record} where table_name = %s", name
    )
    if recorded != [(digest, rows)]:
        removed, written = _empty(database, name), copy_rows(database, engine, declared)
        # These tables are not divided by month.
        database.execute(f"insert into {record} values (%s, %s, %s)", name, date.min, digest)
        changes.removed, changes.written = changes.removed + removed, changes.written + written
        changes.custom.add(name)


def _lay_out(database: Database, name: str, columns: list[tuple[str, str]], held: ExistingTable | None) -> None:
    """A table is made anew, which puts its columns in the query's order, unless a view is built on it."""
    target = database.name_of(name)
    if held and database.rows(_VIEWS_ON, target):
        steps = [f"drop {quote_name(one[0])}" for one in held.types.items() if one not in columns]
        steps += [f"add {quote_name(column)} {kind}" for column, kind in columns if held.types.get(column) != kind]
        if steps:
            database.execute(f"alter table {target} {', '.join(steps)}")
        return
    if held:
        database.execute(f"drop table {target}")
    listed = ", ".join(f"{quote_name(column)} {kind}" for column, kind in columns)
    database.execute(f"create table {target} ({listed}, constraint {custom_mark(name)} check (true))")


def _short(column: str) -> str:
    """PostgreSQL cuts a long name in the same way, such as that of a column without `as`."""
    return column.encode()[:_LONGEST_NAME].decode(errors="ignore")


def _postgres_type(kind: str) -> str:
    return next((found.expand(ours) for one, ours in _TYPES.items() if (found := re.fullmatch(one, kind))), "text")


def _text(value: str, postgres_type: str) -> str:
    if postgres_type == "bytea":
        return rf"'\x' || hex({value})"
    if postgres_type != "jsonb":
        return f"cast({value} as varchar)"
    # jsonb has no NUL, and no numbers such as NaN, which a division by zero gives. Those become texts.
    text = rf"replace(replace(cast(to_json({value}) as varchar), '\\', '\u005c'), '\u0000', '\ufffd')"
    pattern = r"""'("(?:[^"\\]|\\.)*")|(-?Infinity|NaN)'"""
    marked = rf"regexp_replace({text}, {pattern}, '\1' || chr(1) || '\2' || chr(1), 'g')"
    return f"""replace(replace({marked}, chr(1) || chr(1), ''), chr(1), '"')"""
