"""Servers on loopback: stand-ins for OpenCost and LiteLLM with their documented quirks, and real programs."""

import bisect
import contextlib
import glob
import itertools
import json
import math
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import httpx
import redis

from tests.conftest import TOOLS, program, tool_environment

PROGRAMS = Path(sys.executable).parent
_FIRST_PORT = 12_000 + 1000 * (int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw")) % 20)
_OWN_PORTS = itertools.cycle(random.Random().sample(range(_FIRST_PORT, _FIRST_PORT + 1000), 1000))
# `httpx.get` would load the system's certificates again for each poll.
client = httpx.Client(limits=httpx.Limits(max_keepalive_connections=0))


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


def free_ports(count):
    """Each worker has its own ports, below those that the system hands out, so none is taken before it is bound."""
    return list(itertools.islice(filter(_is_free, _OWN_PORTS), count))


def _is_free(port):
    with contextlib.suppress(OSError), socket.socket() as trial:
        trial.bind(("127.0.0.1", port))
        return True
    return False


def free_port():
    return free_ports(1)[0]


def wait_until(is_ready, what, seconds=900, pause=0.2):
    """The limit only ends a hang, and is far above what a busy machine needs. Let `is_ready` fail on a dead process."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with contextlib.suppress(httpx.TransportError):
            if is_ready():
                return
        time.sleep(pause)
    raise TimeoutError(f"waited in vain for {what}")


@contextlib.contextmanager
def running(command, log, health_url, **options):
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:

        def is_up():
            assert process.poll() is None, log.read_text()[-3000:]
            return client.get(health_url).status_code == 200

        try:
            wait_until(is_up, command[0])
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def process_group(command, log, **options):
    """A program with children, all of which are killed at the end."""
    with (
        log.open("w") as output,
        subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True, **options) as process,
    ):
        try:
            yield process
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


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
        client.post(
            f"{url}/api/v1/import/prometheus", content="".join(_exposition(series)), timeout=60
        ).raise_for_status()
        last = max(one["values"][-1][0] for one in series)
        expected = sum(value != "NaN" for one in series for _, value in one["values"])

        def is_searchable():
            client.get(f"{url}/internal/force_flush", timeout=60)
            query = {
                "query": 'sum(count_over_time({__name__!=""}[3d]) keep_metric_names)',
                "time": last + 1,
                "nocache": 1,
            }
            result = client.get(f"{url}/api/v1/query", params=query, timeout=60).json()["data"]["result"]
            return result and float(result[0]["value"][1]) >= expected

        wait_until(is_searchable, "VictoriaMetrics to index the samples")
        yield url


@contextlib.contextmanager
def real_postgres():
    folders = os.pathsep.join([*glob.glob("/usr/lib/postgresql/*/bin"), os.environ["PATH"]])  # noqa: PTH207
    initdb, pg_ctl, port = program("initdb", folders), program("pg_ctl", folders), free_port()
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        shutil.chown(folder, user or os.geteuid())

        def call(*command):
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        call(initdb, "-D", "db", "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-sync")
        options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1 -c timezone=Asia/Tokyo -c fsync=off"
        call(pg_ctl, "-D", "db", "-o", options, "-l", "log", "-w", "start")
        try:
            yield f"postgresql://admin:CANARY-password@127.0.0.1:{port}/postgres"
        finally:
            call(pg_ctl, "-D", "db", "-m", "immediate", "stop")


@contextlib.contextmanager
def real_redis(folder):
    port = free_port()
    command = [program("redis-server"), "--bind", "127.0.0.1", "--port", str(port), "--requirepass", "CANARY-redis"]
    address = f"redis://:CANARY-redis@127.0.0.1:{port}/0"
    with process_group([*command, "--save", ""], folder / "redis.log", cwd=folder):

        def is_up():
            with contextlib.suppress(redis.ConnectionError), redis.Redis.from_url(address) as connection:
                return connection.ping()

        wait_until(is_up, "Redis")
        yield address


@contextlib.contextmanager
def real_seaweedfs(folder, certificate, access_key, secret_key):
    """Yields its S3 endpoint, which serves https."""
    weed = program("weed", os.pathsep.join([str(TOOLS / "seaweedfs/bin"), os.environ["PATH"]]))
    certificate.private_key_pem.write_to_path(folder / "key.pem")
    certificate.cert_chain_pems[0].write_to_path(folder / "cert.pem")
    identity = {"name": "finops", "credentials": [{"accessKey": access_key, "secretKey": secret_key}]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity | {"actions": ["Admin"]}]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    ports = dict(zip([*names, "s3.port.https"], free_ports(len(names) + 1), strict=True))
    command = [weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=200", "-volume.minFreeSpace=100MiB"]
    command += ["-s3", "-s3.config=s3.json", "-s3.key.file=key.pem", "-s3.cert.file=cert.pem", "-s3.port.iceberg=0"]
    command += ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    with process_group(command, folder / "log", cwd=folder) as process:

        def is_up():
            assert process.poll() is None, (folder / "log").read_text()[-3000:]
            checks = [f"{ports['s3.port']}/status", f"{ports['master.port']}/dir/assign"]
            return all(client.get(f"http://127.0.0.1:{check}").status_code == 200 for check in checks)

        wait_until(is_up, "SeaweedFS")
        yield f"https://127.0.0.1:{ports['s3.port.https']}"


@contextlib.contextmanager
def real_litellm(deployments, hooks, folder):
    """`deployments` has the litellm_params of each id. The file `hooks` has its `auth` and its `recorder`."""
    command, port = [tool_environment("litellm") / "litellm"], free_port()
    shutil.copyfile(hooks, folder / "hooks.py")
    offline = ["MODEL_COST_MAP", "BLOG_POSTS", "ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "POLICY_TEMPLATES"]
    environment = os.environ | {f"LITELLM_LOCAL_{name}": "True" for name in offline} | {"CAPTURE_DIR": str(folder)}
    environment |= {"LITELLM_MASTER_KEY": f"sk-{os.urandom(16).hex()}", "LITELLM_MODE": "PRODUCTION"}
    environment |= {"LITELLM_TELEMETRY_DISABLED": "true", "HF_HUB_OFFLINE": "1"}
    environment.pop("DATABASE_URL", None)
    config = {
        "model_list": [
            {"model_name": name, "litellm_params": params, "model_info": {"id": name}}
            for name, params in deployments.items()
        ],
        "litellm_settings": {
            "telemetry": False,
            "disable_hf_tokenizer_download": True,
            "callbacks": ["hooks.recorder"],
        },
        "router_settings": {"num_retries": 0, "disable_cooldowns": True},
        "general_settings": {"master_key": "os.environ/LITELLM_MASTER_KEY", "custom_auth": "hooks.auth"},
    }
    (folder / "config.yaml").write_text(json.dumps(config))
    command += ["--config", "config.yaml", "--host", "127.0.0.1", "--port", str(port)]
    url = f"http://127.0.0.1:{port}"
    with running(command, folder / "log", f"{url}/health/liveliness", cwd=folder, env=environment):
        yield url
