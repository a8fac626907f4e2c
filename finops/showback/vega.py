"""Draws a Vega-Lite chart as SVG, once for each table. Run as a script, it takes both as JSON on standard input."""

import json
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any

import vl_convert

Table = list[dict[str, Any]]
_WORTH_A_PROCESS = 50


@cache
def _compiled(spec: str) -> str:
    """Compiling takes as long as drawing, and hundreds of statements share one chart."""
    return json.dumps(vl_convert.vegalite_to_vega(spec, show_warnings=False))


def draw(spec: dict[str, Any], tables: list[Table]) -> list[str]:
    vega = json.loads(_compiled(json.dumps(spec | {"data": {"name": "rows"}})))
    data, drawings = next(data for data in vega["data"] if data["name"] == "rows"), []
    for rows in tables:
        data["values"] = rows
        drawings.append(vl_convert.vega_to_svg(vega, allowed_base_urls=[]))
    return drawings


def start_drawing(spec: dict[str, Any], tables: list[Table]) -> Callable[[], list[str]]:
    """Returns what waits for the drawings. Vega holds the interpreter's lock, so only a process can work beside us."""
    if len(tables) < _WORTH_A_PROCESS:
        return lambda: draw(spec, tables)
    pool, command = ThreadPoolExecutor(1), [sys.executable, "-P", __file__]
    drawing = pool.submit(subprocess.run, command, input=json.dumps([spec, tables]).encode(), capture_output=True)
    pool.shutdown(wait=False)
    return lambda: draw(spec, tables) if drawing.result().returncode else json.loads(drawing.result().stdout)


if __name__ == "__main__":
    json.dump(draw(*json.load(sys.stdin)), sys.stdout)
