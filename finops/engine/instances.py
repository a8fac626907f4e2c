"""Lends out DuckDB instances. They are kept, since starting one can take longer than the work that it is for."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

_CONFIG = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    # The system caches local files already.
    "enable_external_file_cache": False,
}
# Each pass of the optimiser walks every plan. These gain nothing that we could measure on our queries.
_IDLE_OPTIMISERS = [
    "aggregate_reuse",
    "common_subplan",
    "compressed_materialization",
    "grouping_sets",
    "join_elimination",
    "late_materialization",
    "outer_join_simplification",
    "partial_aggregate_pushdown",
    "partitioned_execution",
    "projection_placement",
    "projection_pullup",
    "redundant_order_keys",
    "regex_range",
    "remote_pushdown",
    "row_group_pruner",
    "sampling_pushdown",
    "scalar_fn_pushdown",
    "self_join_aggregate",
    "type_pushdown",
    "window_self_join",
]
_LONG_WORK_CPU_SECONDS = 2
"""After that, a new start hardly counts, and closing gives the work's memory back."""


class Instance:
    """The schema `main` has the macros, and stays. All else is made in the schema `work`."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.macros: set[str] = set()
        self.is_large = config.get("threads") != 1
        self._root = duckdb.connect(config=_CONFIG | config)
        self._root.execute("set global timezone = 'UTC'")
        # Another release of DuckDB may lack some of them.
        known = {name for (name,) in self._root.execute("select name from duckdb_optimizers()").fetchall()}
        self._root.execute("set disabled_optimizers = ?", [",".join(known.intersection(_IDLE_OPTIMISERS))])

    def connect(self) -> duckdb.DuckDBPyConnection:
        return self._root.cursor().execute("use memory.work; set enable_progress_bar = false")

    def start_work(self, spill: Path) -> None:
        self._root.execute("create schema work; set temp_directory = ?", [str(spill)])

    def clear(self) -> bool:
        """False if a file is still attached, which only closing lets go of."""
        self._root.execute("drop schema work cascade")
        return self._root.execute("show databases").fetchall() == [("memory",)]

    def close(self) -> None:
        self._root.close()


_idle: dict[tuple[int, str, bool], list[Instance]] = defaultdict(list)
"""By process too, as a forked one does not have the threads of its parent's instances."""


@contextmanager
def borrowed(spill: Path, memory_limit: str, *, is_large: bool) -> Iterator[Instance]:
    """For one user at a time. One that failed or spilled is not used again."""
    idle = _idle[os.getpid(), memory_limit, is_large]
    try:
        instance = idle.pop()
    except IndexError:
        instance = Instance({"memory_limit": memory_limit} | ({} if is_large else {"threads": 1}))
    started, is_reusable = time.process_time(), False
    try:
        instance.start_work(spill)
        yield instance
        is_reusable = time.process_time() - started < _LONG_WORK_CPU_SECONDS and not spill.exists() and instance.clear()
    finally:
        if is_reusable:
            idle.append(instance)
        else:
            instance.close()
