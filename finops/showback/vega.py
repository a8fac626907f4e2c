"""Draws Vega specifications as SVG. Run as a script, it does so for a JSON list on standard input."""

import json
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import vl_convert

_WORTH_A_PROCESS = 50


def draw(specs: list[dict[str, Any]]) -> list[str]:
    return [vl_convert.vega_to_svg(spec, allowed_base_urls=[]) for spec in specs]


def start_drawing(specs: list[dict[str, Any]]) -> Callable[[], list[str]]:
    """Returns what waits for the drawings. Vega holds the interpreter's lock, so only a process can work beside us."""
    if len(specs) < _WORTH_A_PROCESS:
        return lambda: draw(specs)
    pool = ThreadPoolExecutor(1)
    command = [sys.executable, "-P", __file__]
    drawing = pool.submit(subprocess.run, command, input=json.dumps(specs).encode(), capture_output=True)
    pool.shutdown(wait=False)
    return lambda: draw(specs) if drawing.result().returncode else json.loads(drawing.result().stdout)


if __name__ == "__main__":
    json.dump(draw(json.load(sys.stdin)), sys.stdout)
