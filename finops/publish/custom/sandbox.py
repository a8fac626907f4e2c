"""Runs one user's query, as a program of its own that imports nothing of finops.

DuckDB's settings keep the query from every file but the warehouse, which it can only read. They do not bound all of
its memory or time, so the system does that. The order comes on standard input, and a failure goes to standard error.
"""

import json
import resource
import signal
import sys
from contextlib import suppress
from typing import Any

import duckdb

_CREATE = "create table result.answer as from ("


def _run(order: dict[str, Any]) -> dict[str, Any] | None:
    # The alarm also ends a query whose run was killed.
    signal.alarm(order["seconds"])
    limits = {resource.RLIMIT_DATA: order["most_memory"], resource.RLIMIT_CORE: 0}
    for kind, most in (limits | {resource.RLIMIT_FSIZE: order["most_bytes"]}).items():
        # This fails where a lower limit holds already.
        with suppress(ValueError):
            resource.setrlimit(kind, (most, most))
    try:
        with duckdb.connect(config=order["config"]) as connection:
            connection.execute(order["set_up"])
            # The line break ends a comment on the query's last line.
            connection.execute(f"{_CREATE}{order['sql']}\n) limit {order['most_rows'] + 1}").fetchall()
            connection.execute("checkpoint result").fetchall()
    except (duckdb.Error, MemoryError) as error:
        said = {"exception_message": str(error)}
        with suppress(ValueError):
            said = json.loads(str(error).partition(": ")[2])
        place = int(said.get("position", 0)) - len(_CREATE)
        return {"kind": type(error).__name__, "said": said["exception_message"], "place": place}
    return None


if __name__ == "__main__":
    if failure := _run(json.load(sys.stdin)):
        sys.exit(json.dumps(failure))
