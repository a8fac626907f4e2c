"""Lays each declared view out as a table, which has the view's rows for each calendar month."""

from datetime import date
from functools import cache

from finops import schema
from finops.common.days import month_of, month_span
from finops.engine.database import Engine, quote_name
from finops.schema.vocabulary import Vocabulary
from finops.views.steps import Days, composed
from finops.views.view import View

_KINDS = {"day": "date", "month": "date", "change": "money", "quantity": "tally", "share": "ratio"}


@cache
def tables_read_by(relation: str) -> dict[str, schema.Table]:
    found: dict[str, schema.Table] = {}
    composed(f"from {relation}", Days(), lambda name: found.setdefault(name, schema.tables()[name]).name)
    return found


def table_of(view: View) -> schema.Table:
    """Its rows are made from those of all teams. So if the portal would hold any source back, it is for admins."""
    columns = [schema.Column("month", "date", "The first day of the UTC month that the row covers.")]
    columns += [
        schema.Column(one.name, _KINDS.get(one.kind, one.kind), one.title or one.name.replace("_", " ").capitalize())
        for one in view.columns
        if one.name != "month"
    ]
    sources = [table.access for table in tables_read_by(view.relation).values()]
    is_open = all(one.owner or one.is_for_everyone or one.excerpt == "from ({rows})" for one in sources)
    access = schema.Access(("team",) if view.owner and is_open and not view.is_for_admins else (), ("month",))
    return schema.Table(f"view_{view.name}", Vocabulary()(f"{view.title}. {view.about}"), ["month"], columns, access)


def provide_months(engine: Engine, view: View, months: list[date]) -> None:
    table, fields = table_of(view), {one.name: quote_name(one.field) for one in view.columns if one.name != "month"}
    typed = ", ".join(f"null::{one.sql_type} as {quote_name(one.name)}" for one in table.columns)
    engine.provide_table(table.name, f"select {typed} limit 0")
    for month in months:
        query = f"select date '{month}', {', '.join(fields.values())} from {view.relation}"
        whole = composed(query, Days(month_span(month_of(month))), f"from memory.{engine.schema}.{{}}".format)
        engine.execute(f"insert into {table.name} {whole}")
