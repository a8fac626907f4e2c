"""Servers on loopback: stand-ins for OpenCost and LiteLLM with their documented quirks, and real programs."""

import bisect
import contextlib
import json
import math
import random
import re
import socket
import subprocess
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import httpx

from tests.conftest import program


@contextlib.contextmanager
def serving(answer, tls=None):
    """`answer(request)` returns a status, a body and perhaps headers; or None if it wrote to the socket itself."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            address = urlsplit(self.path)
            self.route, self.params = address.path, dict(parse_qsl(address.query))
            server.seen.append(self)
            with contextlib.suppress(ConnectionError):
                if reply := answer(self):
                    status, body, *headers = reply
                    content = body.encode() if isinstance(body, str) else json.dumps(body).encode()
                    self.send_response(status)
                    for name, value in (
                        {"Content-Length": len(content), "Content-Type": "application/json"} | dict(*headers)
                    ).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(content)

        def do_POST(self):
            self.body = self.rfile.read(int(self.headers["Content-Length"]))
            self.do_GET()

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    if tls:
        server.socket = tls.wrap_socket(server.socket, server_side=True)
    server.seen, server.url = [], f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def opencost(responses, *, kubecost=False):
    """`responses(kind, day, hour)` gives the rows of /allocation or /assets."""

    def answer(request):
        kind = request.route.removeprefix("/model/" if kubecost else "/")
        if kind not in ("allocation", "assets"):
            return 404, "404 page not found"
        window = re.fullmatch(r"(\d{4}-\d\d-\d\d)T(\d\d):00:00Z,\d{4}-\d\d-\d\dT\d\d:00:00Z", request.params["window"])
        if not window:
            return 400, "Invalid 'window' parameter: illegal window"
        rows = responses(kind, window[1], int(window[2]))
        if kubecost and kind == "allocation" and request.params.get("idle") != "false":
            return 500, "this stand-in wants idle=false"
        return 200, {"code": 200, "data": [rows] if kind == "allocation" or kubecost else rows}

    return answer


def litellm(rows, *, key=None, largest_page=1000):
    """Both ends of a window count, the total stops at 10,000, and tied rows come in any order."""
    rows = sorted(rows, key=lambda row: datetime.fromisoformat(row["startTime"]))
    times = [datetime.fromisoformat(row["startTime"]) for row in rows]
    chance = random.Random(7)

    def answer(request):
        if key and request.headers.get("Authorization") != f"Bearer {key}":
            return 401, {"error": {"message": f"Authentication Error. Received {request.headers['Authorization']}"}}
        try:
            start, end = (
                datetime.strptime(request.params[name], "%Y-%m-%d %H:%M:%S").replace(tzinfo=UTC)
                for name in ("start_date", "end_date")
            )
        except ValueError:
            return 400, {"error": {"message": "Invalid date format"}}
        size, page = int(request.params.get("page_size", 50)), int(request.params.get("page", 1))
        if size > largest_page:
            return 422, {"detail": [{"type": "less_than_equal", "loc": ["query", "page_size"]}]}
        found = range(bisect.bisect_left(times, start), bisect.bisect_right(times, end))
        found = sorted(
            found, key=lambda at: (times[at], chance.random()), reverse=request.params.get("sort_order") != "asc"
        )
        total = min(len(found), 10_000)
        data = [rows[at] for at in found[(page - 1) * size : page * size]]
        envelope = {"total": total, "page": page, "page_size": size, "total_pages": math.ceil(total / size)}
        return 200, {"data": data, **envelope, "total_is_capped": len(found) > total}

    return answer


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(is_ready, what, seconds=120):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(httpx.TransportError):
            if is_ready():
                return
        time.sleep(0.2)
    raise TimeoutError(f"waited in vain for {what}")


@contextlib.contextmanager
def running(command, log, health_url, **options):
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:

        def is_up():
            assert process.poll() is None, log.read_text()[-3000:]
            return httpx.get(health_url).status_code == 200

        try:
            wait_until(is_up, command[0])
            yield
        finally:
            process.terminate()


def _exposition(series):
    for one in sorted(series, key=lambda one: one["metric"]["__name__"]):
        labels = ",".join(f"{key}={json.dumps(value)}" for key, value in one["metric"].items() if key != "__name__")
        for at, value in one["values"]:
            yield f"{one['metric']['__name__']}{{{labels}}} {value} {at}\n"


@contextlib.contextmanager
def real_prometheus(series, folder, *flags):
    folder.mkdir()
    (folder / "day.om").write_text("".join(_exposition(series)) + "# EOF\n")
    (folder / "empty.yml").write_text("scrape_configs: []\n")
    backfill = [program("promtool"), "tsdb", "create-blocks-from", "openmetrics", "--max-block-duration=48h"]
    subprocess.run([*backfill, "day.om", "tsdb"], cwd=folder, check=True, capture_output=True)
    address = f"127.0.0.1:{free_port()}"
    command = [program("prometheus"), "--config.file=empty.yml", "--storage.tsdb.path=tsdb", *flags]
    command += ["--storage.tsdb.retention.time=100y", f"--web.listen-address={address}"]
    with running(command, folder / "log", f"http://{address}/-/ready", cwd=folder):
        yield f"http://{address}"


@contextlib.contextmanager
def real_victoriametrics(series, folder):
    folder.mkdir()
    address = f"127.0.0.1:{free_port()}"
    url, command = f"http://{address}", [program("victoria-metrics"), "-storageDataPath=vm", "-retentionPeriod=100y"]
    with running([*command, f"-httpListenAddr={address}"], folder / "log", f"{url}/health", cwd=folder):
        httpx.post(
            f"{url}/api/v1/import/prometheus", content="".join(_exposition(series)), timeout=60
        ).raise_for_status()
        last = max(one["values"][-1][0] for one in series)
        expected = sum(value != "NaN" for one in series for _, value in one["values"])

        def is_searchable():
            httpx.get(f"{url}/internal/force_flush", timeout=60)
            query = {
                "query": 'sum(count_over_time({__name__!=""}[3d]) keep_metric_names)',
                "time": last + 1,
                "nocache": 1,
            }
            result = httpx.get(f"{url}/api/v1/query", params=query, timeout=60).json()["data"]["result"]
            return result and float(result[0]["value"][1]) >= expected

        wait_until(is_searchable, "VictoriaMetrics to index the samples")
        yield url
