"""Replaces the months of a table that PostgreSQL does not hold as the warehouse has them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import pyarrow as pa
from pyarrow import csv

from finops import schema
from finops.common.days import DAY, month_of, month_span
from finops.common.errors import FinopsError, listing
from finops.engine.database import Engine, quote_name
from finops.publish.bi.bookkeeping import MONTHS
from finops.publish.bi.database import Database
from finops.publish.bi.view_tables import provide_months, table_of, tables_read_by
from finops.stages.code import code_digest
from finops.store.digests import fingerprint
from finops.views.view import View

_BATCH_ROWS = 20_000


@dataclass
class Changes:
    months: set[str] = field(default_factory=set)
    written: int = 0
    removed: int = 0
    custom: set[str] = field(default_factory=set)
    """These tables of users' own queries were replaced or dropped."""

    def __str__(self) -> str:
        months = listing([*sorted(self.months, reverse=True), *sorted(self.custom)])
        changed = f"{self.written:,} rows written and {self.removed:,} removed, in {months}"
        return f"PostgreSQL is up to date: {changed if self.months or self.custom else 'no month has changed'}."


def replace_view(database: Database, engine: Engine, view: View, changes: Changes) -> None:
    """Works out only the months whose sources, code or rows in PostgreSQL have changed. The tables come first."""
    table, record = table_of(view), database.name_of(MONTHS.name)
    key, months = f"{table.name} sources", _recorded(database, "periods")
    sources = {name: _recorded(database, name) for name in tables_read_by(view.relation)}

    def digests() -> dict[date, str]:
        held = {month: totals for month, *totals in database.rows(_totals(table, database.name_of(table.name)))}
        parts: list[Mapping[date, object]] = [months, held, _recorded(database, table.name), *sources.values()]
        # A finding about a closed month is filed under the open one.
        common = code_digest(), sources.get("findings")
        return {month: fingerprint(common, [one.get(month) for one in parts]) for month in set().union(*parts)}

    now, before = digests(), _recorded(database, key)
    if due := [month for month in {*now, *before} if now.get(month) != before.get(month)]:
        provide_months(engine, view, [month for month in due if month in months])
        replace_months(database, engine, table, changes, among=due)
        database.execute(f"delete from {record} where table_name = %s", key)
        for month, digest in digests().items():
            database.execute(f"insert into {record} values (%s, %s, %s)", key, month, digest)


def _recorded(database: Database, table: str) -> dict[date, str]:
    query = f"select month, digest from {database.name_of(MONTHS.name)} where table_name = %s order by month"
    return dict(database.rows(query, table))


def replace_months(
    database: Database, engine: Engine, table: schema.Table, changes: Changes, among: Collection[date] = ()
) -> None:
    """A month stays if its digest is on record, and the rows that are really there have its count and its amounts."""
    name, record = database.name_of(table.name), database.name_of(MONTHS.name)
    columns = [one.name for one in table.columns]
    # A row is hashed twice. With a single hash, two rows could swap values without changing the sum.
    content = f"hash(hash({', '.join(map(quote_name, columns))}))"
    rows = engine.execute(_totals(table, table.name, content)).fetchall()
    wanted = {month: totals for month, *totals, _ in rows}
    digests = {row[0]: fingerprint(columns, row[-1]) for row in rows}
    held = {month: totals for month, *totals in database.rows(_totals(table, name))}
    recorded = _recorded(database, table.name)
    stale = [
        month
        for month in sorted(among or {*wanted, *held, *recorded})
        if (held.get(month), recorded.get(month)) != (wanted.get(month), digests.get(month))
    ]
    for month in stale:
        database.execute(f"delete from {name} where {_within(table, month)}")
        database.execute(f"delete from {record} where table_name = %s and month = %s", table.name, month)
    if copied := [f"({_within(table, month)})" for month in stale if month in wanted]:
        changes.written += copy_rows(database, engine, table, " or ".join(copied))
    for month in stale:
        if month in wanted:
            if database.rows(_totals(table, f"{name} where {_within(table, month)}")) != [(month, *wanted[month])]:
                raise FinopsError(
                    f"postgres: {month_of(month)} of {table.name} does not add up as in the warehouse once it is "
                    "copied, so no row was changed. Remove the triggers on that table."
                )
            database.execute(f"insert into {record} values (%s, %s, %s)", table.name, month, digests[month])
        changes.removed += int(held[month][0]) if month in held else 0
        changes.months.add(month_of(month))
    if stale:
        database.execute(f"analyze {name} ({quote_name(table.dated_by)})")


def _totals(table: schema.Table, source: str, *others: str) -> str:
    """Returns SQL for each month's rows and exact amounts, for both databases. Summing by day first is faster."""
    summed = ["1", *(quote_name(one.name) for one in table.columns if one.kind == "money"), *others]
    inner = ", ".join(f"sum({value}) as total_{at}" for at, value in enumerate(summed))
    outer = ", ".join(f"sum(total_{at})" for at in range(len(summed)))
    days = f"select {quote_name(table.dated_by)} as dated, {inner} from {source} group by 1"
    return f"select cast(date_trunc('month', dated) as date), {outer} from ({days}) as days group by 1"


def _within(table: schema.Table, month: date) -> str:
    column, last = quote_name(table.dated_by), month_span(month_of(month))[1]
    return f"{column} >= '{month}' and {column} < '{last + DAY}'"


def replace_rows(database: Database, table: schema.Table, rows: Sequence[Sequence[object]]) -> None:
    database.execute(f"delete from {database.name_of(table.name)}")
    for row in rows:
        database.execute(f"insert into {database.name_of(table.name)} values ({', '.join(['%s'] * len(row))})", *row)


def copy_rows(database: Database, engine: Engine, table: schema.Table, where: str = "true") -> int:
    """Each batch is a statement of its own, or the driver would pile up in memory what the server has not yet taken."""
    names, copied = ", ".join(quote_name(one.name) for one in table.columns), 0
    query = f"select {', '.join(map(_value, table.columns))} from {table.name} where {where}"
    # PostgreSQL refuses `copy` into a table whose policies bind the writer. No other session ever sees this one.
    target, staged = database.name_of(table.name), database.name_of("_finops_batch")
    database.execute(f"create unlogged table {staged} as select {names} from {target} with no data")
    for batch in engine.connection.sql(query).to_arrow_reader(_BATCH_ROWS):
        text = pa.BufferOutputStream()
        csv.write_csv(batch, text, csv.WriteOptions(include_header=False))
        with database.connection.cursor().copy(f"copy {staged} from stdin (format csv)") as copy:
            copy.write(memoryview(text.getvalue()))
        database.execute(f"insert into {target} ({names}) table {staged}; truncate {staged}")
        copied += batch.num_rows
    database.execute(f"drop table {staged}")
    return copied


def _value(column: schema.Column) -> str:
    name = quote_name(column.name)
    if column.kind == "tags":
        values = f"list_transform(map_values({name}), lambda text: {_storable('text')})"
        return f"cast(to_json(map(map_keys({name}), {values})) as varchar)"
    return _storable(name) if column.kind == "text" else name


def _storable(text: str) -> str:
    """PostgreSQL has no NUL character, and one in a caller's tag must not stop every night's copy."""
    return f"replace({text}, chr(0), chr(65533))"
