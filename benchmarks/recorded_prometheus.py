"""A stand-in for the large estate's Prometheus. It works out each answer once, and from then on sends it from disk.

So the server's own work is left out, as it is with OpenCost's saved answers. `python -m` prints its address.
"""

import hashlib
import json
import re
import sys
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from statistics import fmean
from urllib.parse import parse_qsl, urlsplit

import msgspec

from benchmarks.kube_estate import START, TARGET, constant_series
from benchmarks.large_estate import Size


class _Series(msgspec.Struct):
    metric: dict[str, str]
    values: msgspec.Raw


class _Data(msgspec.Struct):
    result: list[_Series]


class _Answer(msgspec.Struct):
    data: _Data


def _fits(labels: dict[str, str], patterns: dict[str, str]) -> bool:
    return all(re.fullmatch(pattern, labels.get(name, "")) for name, pattern in patterns.items())


def _raw(day: Path, patterns: dict[str, str], end: int) -> Iterator[_Series]:
    """Each window that finops asks for holds one hour of the day."""
    hour = (end - START) // 3600 - 1
    files = {"DCGM_FI_DEV_POWER_USAGE": day / f"prometheus/{hour}.json"}
    files |= {path.stem.rpartition("-")[0]: path for path in day.glob(f"kube/*-{hour}.json")}
    for metric, path in files.items():
        if re.fullmatch(patterns["__name__"], metric):
            found = msgspec.json.decode(path.read_bytes(), type=_Answer).data.result
            yield from (series for series in found if _fits(series.metric, patterns))


def _means(day: Path, patterns: dict[str, str], end: int) -> list[tuple[dict, list]]:
    found = []
    for series in _raw(day, patterns, end):
        mean = fmean(float(value) for _, value in msgspec.json.decode(series.values))
        del series.metric["__name__"]
        found.append((series.metric, [end - 0.001, str(mean)]))
    return found


def _hourly(day: Path, patterns: dict[str, str]) -> Iterator[dict]:
    """Of the series that are asked for by the hour, only memory changes."""
    if patterns["__name__"] == "container_memory_working_set_bytes":
        for hours in zip(*(_means(day, patterns, START + (hour + 1) * 3600) for hour in range(24)), strict=True):
            yield {"metric": hours[0][0], "values": [sample for _, sample in hours]}
    for metric, labels, value in constant_series(Size()):
        if metric == patterns["__name__"] and value and _fits(labels | {"__name__": metric}, patterns):
            values = [[START + (hour + 1) * 3600 - 0.001, str(value)] for hour in range(24)]
            yield {"metric": labels | TARGET, "values": values}


def answer(day: Path, asked: dict[str, str]) -> bytes:
    patterns = {name: json.loads(text) for name, text in re.findall(r'(\w+)=~("[^"]*")', asked["query"])}
    result = list(_raw(day, patterns, int(asked["time"])) if "time" in asked else _hourly(day, patterns))
    return msgspec.json.encode({"status": "success", "data": {"resultType": "matrix", "result": result}})


def serve(day: Path) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            path = day / "answers" / hashlib.sha256(self.path.encode()).hexdigest()
            if not path.exists():
                path.write_bytes(answer(day, dict(parse_qsl(urlsplit(self.path).query))))
            self.send_response(200)
            self.send_header("Content-Length", str(path.stat().st_size))
            self.end_headers()
            with path.open("rb") as file:
                self.connection.sendfile(file)

        def log_message(self, *_: object) -> None:
            pass

    (day / "answers").mkdir(exist_ok=True)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        print(f"http://127.0.0.1:{server.server_port}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    serve(Path(sys.argv[1]))
