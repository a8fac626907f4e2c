"""Sums the largest relations over stretches of days, and keeps the sums in a large warehouse for the portal.

A sum has the columns that the portal reads of its relation, and stands in for it wherever no stretch is cut.
"""

from functools import cache

from finops.common.days import month_span
from finops.engine.database import Engine
from finops.schema.charges import kind_rows
from finops.store.digests import fingerprint
from finops.views.steps import Days, composed, dated_by

LEAST_ROWS = 100_000
"""With fewer rows in tagged_cost, the days themselves are read as quickly."""


def _summed(relation: str, keys: str, amounts: str, where: str = "true") -> str:
    return f"""
        select since as day, team, cluster, namespace, {keys}, sum(columns('^({amounts})$'))
        from {relation} inner join stretch using (day) where {where} group by all order by team
    """


SUMS = {
    "tagged_cost": _summed(
        "tagged_cost", "workload, kind, node_class, model, tags, outcome", "(unused_|unmeasured_)?cost"
    ),
    "subject_entry": _summed(
        "subject_entry",
        "workload, kind, node_class, model, scope, subject, section, capacity, entered_as, pool, unit, resource, "
        "original_day, rule, description, is_estimated, is_current",
        "quantity|cost",
        where="scope = 'team'",
    ),
    "dated_holding": _summed(
        "dated_holding",
        "workload, node_class, resource, unit, is_estimated, max(last_day) as last_day",
        ".*hours|cost|(actual|unused|unmeasured|depreciation|energy|opex|site_opex|capital|rental)_cost",
    ),
    "class_idle": _summed("class_idle", "kind, node_class, resource", "hours|cost"),
    "advice": "from advice",
}
_STRETCHES = "select since as day, max(day) as until, count(*) as days from stretch group by since"


@cache
def sums_schema() -> str:
    """Its name changes with the SQL, so that a later release does not take these sums for its own."""
    return "portal_" + fingerprint([composed(query, Days(), str) for query in SUMS.values()])[:8]


def write_sums(engine: Engine, since: str = "") -> None:
    """Brings the sums up to date from the month `since` on. The engine must have the file open as `warehouse`."""
    place = f"warehouse.{sums_schema()}"
    if not engine.rows("from duckdb_schemas() where database_name = 'warehouse' and schema_name = ?", sums_schema()):
        if engine.value("select count(*) from warehouse.tagged_cost") < LEAST_ROWS:
            return
        engine.execute(f"create schema {place}")
        since = ""
    engine.provide_rows({"charge_kind": kind_rows()})
    months = [row["month"] for row in engine.rows("select strftime(month, '%Y-%m') as month from warehouse.periods")]
    for name, query in (SUMS | {"stretch": _STRETCHES}).items():
        table = f"{place}.summed_{name}"
        if since:
            dated = dated_by(name) if name in SUMS else "day"
            engine.execute(f"delete from {table} where {dated} >= ?", month_span(since)[0])
        for at, month in enumerate(sorted(month for month in months if month >= since)):
            target = f"insert into {table}" if since or at else f"create table {table} as"
            engine.execute(f"{target} {composed(query, Days(month_span(month)), 'from warehouse.{}'.format)}")
