"""Draws a Vega-Lite chart as SVG, once for each table. Run as a script, it takes both as JSON on standard input."""

import json
import logging
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

if sys.platform != "win32":
    import resource

Table = list[dict[str, Any]]
_WORTH_A_PROCESS = 50
_log = logging.getLogger(__name__)


@cache
def _compiled(spec: str) -> str:
    """Compiling takes as long as drawing, and hundreds of statements share one chart."""
    import vl_convert

    return json.dumps(vl_convert.vegalite_to_vega(spec, show_warnings=False))


def _draw_here(spec: dict[str, Any], tables: list[Table]) -> list[str]:
    import vl_convert

    vega = json.loads(_compiled(json.dumps(spec | {"data": {"name": "rows"}})))
    data, drawings = next(data for data in vega["data"] if data["name"] == "rows"), []
    for rows in tables:
        data["values"] = rows
        drawings.append(vl_convert.vega_to_svg(vega, allowed_base_urls=[]))
    return drawings


def _draw_apart(spec: dict[str, Any], tables: list[Table]) -> list[str] | None:
    job = json.dumps([spec, tables]).encode()
    ended = subprocess.run([sys.executable, "-P", __file__], input=job, capture_output=True)
    return None if ended.returncode else list(json.loads(ended.stdout))


def _is_memory_limited() -> bool:
    """Vega's engine, V8, reserves 64 GiB of addresses that it never uses, and aborts its process if it cannot."""
    if sys.platform == "win32":
        return False
    limits = resource.RLIMIT_AS, resource.RLIMIT_DATA
    return any(resource.getrlimit(limit)[0] != resource.RLIM_INFINITY for limit in limits)


@cache
def _report_no_charts() -> None:
    _log.warning(
        "The pages show tables in place of charts, as the chart library cannot run under this memory limit. It uses "
        "little, but reserves over 64 GiB of addresses. For charts, run again without `ulimit -v` and `ulimit -d`."
    )


@cache
def can_draw() -> bool:
    if _is_memory_limited() and _draw_apart({"mark": "bar"}, [[]]) is None:
        _report_no_charts()
        return False
    return True


def draw(spec: dict[str, Any], tables: list[Table]) -> list[str] | None:
    """None if the memory limit does not allow it."""
    if not _is_memory_limited():
        return _draw_here(spec, tables)
    drawings = _draw_apart(spec, tables) if can_draw() else None
    if drawings is None:
        _report_no_charts()
    return drawings


def start_drawing(spec: dict[str, Any], tables: list[Table]) -> Callable[[], list[str] | None]:
    """Returns what waits for the drawings. Vega holds the interpreter's lock, so only a process can work beside us."""
    if len(tables) < _WORTH_A_PROCESS or not can_draw():
        return lambda: draw(spec, tables)
    pool = ThreadPoolExecutor(1)
    drawing = pool.submit(_draw_apart, spec, tables)
    pool.shutdown(wait=False)
    return lambda: drawing.result() or draw(spec, tables)


if __name__ == "__main__":
    if sys.platform != "win32":
        # An abort must leave no core file in the workspace.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    json.dump(_draw_here(*json.load(sys.stdin)), sys.stdout)
