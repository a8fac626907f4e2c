"""Keeps the warehouse to the types of DuckDB 1.0, which cannot open a file in which any table has a newer one."""

import duckdb
from duckdb.sqltypes import VARCHAR, DuckDBPyType

_PLAIN = """
    boolean, tinyint, smallint, integer, bigint, hugeint, utinyint, usmallint, uinteger, ubigint, uhugeint, float,
    double, decimal, date, time, time with time zone, timestamp, timestamp_s, timestamp_ms, timestamp_ns,
    timestamp with time zone, interval, uuid, varchar, blob, bit, enum
"""
_NESTED = ("list", "array", "struct", "map", "union")


def stored_type(kind: DuckDBPyType) -> DuckDBPyType | None:
    """A bare `null` has no type, and is kept as text. A newer type gives None."""
    if kind.id not in _NESTED:
        return VARCHAR if kind.id == "null" else kind if kind.id in map(str.strip, _PLAIN.split(",")) else None
    given = {name: child for name, child in kind.children if isinstance(child, DuckDBPyType)}
    stored = {name: found for name, child in given.items() if (found := stored_type(child))}
    if not given or len(stored) < len(given):
        return None
    if stored == given:
        return kind
    if kind.id == "union":
        return None
    if kind.id == "map":
        return duckdb.map_type(stored["key"], stored["value"])
    return duckdb.list_type(stored["child"]) if kind.id in ("list", "array") else duckdb.struct_type(stored)
