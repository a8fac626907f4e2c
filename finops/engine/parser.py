"""Asks DuckDB's parser which tables a query reads."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import duckdb

_PARSE = "select json_serialize_sql(?, skip_null := true, skip_empty := true, skip_default := true)"


@cache
def _database() -> duckdb.DuckDBPyConnection:
    # With one thread it starts none of its own, and so still works in a forked process.
    return duckdb.connect(config={"threads": 1})


def syntax_tree(sql: str, note: Callable[[dict[str, Any]], dict[str, Any]] | None = None) -> Any:
    """`note` is called with each node. A fault is returned under `error`, as is any statement that is no query."""
    with _database().cursor() as connection:
        [(tree,)] = connection.execute(_PARSE, [sql]).fetchall()
    return json.loads(tree, object_hook=note)


def tables_in(sql: str) -> list[str]:
    """Returns them in the query's order, without the steps of a `with` and the tables that are named with a schema."""
    tables: list[tuple[int, str]] = []
    steps: set[str] = set()

    def note(node: dict[str, Any]) -> dict[str, Any]:
        if node.get("type") == "BASE_TABLE" and len(node["qualified_name"]["path"]) == 1:
            tables.append((node.get("query_location", 0), node["table_name"]))
        elif "cte_map" in node:
            steps.update(step["key"] for step in node["cte_map"].get("map", []))
        return node

    if (parsed := syntax_tree(sql, note))["error"]:
        raise duckdb.ParserException(f"{parsed['error_message']}, in: {sql}")
    return list(dict.fromkeys(name for _, name in sorted(tables) if name not in steps))
