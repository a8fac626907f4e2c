"""What every source does over HTTP, and how each failure is told."""

import ssl
import threading
import time

import pytest
import trustme

from finops.common.errors import ConfigError, SourceError
from finops.sources import http
from tests.support import servers
from tests.support.estate import near

pytestmark = pytest.mark.on_demand

KEY = "sk-CANARY-key"
HTML = "<html><body>Gateway Time-out</body></html>"


@pytest.fixture
def healthy(estate):
    estate.pod("job", gpus=1, team="a")
    return servers.opencost(lambda kind, day, hour: estate.rows["c1", day, hour] if kind == "allocation" else {})


def point(estate, server, **settings):
    estate.cluster["opencost"] = {"url": server.url, "retries": 0} | settings


def test_key_headers_and_params_are_sent_over_tls_with_a_custom_ca(estate, healthy, monkeypatch):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    estate.put("ca.pem", authority.cert_pem.bytes())
    monkeypatch.setenv("KEY", f"{KEY}\n")
    monkeypatch.setenv("PASS", "open")
    with servers.serving(healthy, tls) as server:
        point(estate, server)
        with pytest.raises(SourceError, match=r"certificate that is not trusted.*ca_file"):
            estate.run()
        extras = {"headers": {"X-Site": "lab"}, "headers_env": {"X-Pass": "PASS"}, "params": {"extra": "1"}}
        point(estate, server, ca_file="ca.pem", api_key_env="KEY", **extras)
        assert estate.run().teams()["a"] == near(24)
    request = server.seen[0]
    assert [request.headers[name] for name in ("Authorization", "X-Site", "X-Pass")] == [f"Bearer {KEY}", "lab", "open"]
    assert request.params == {"window": "2026-03-02T00:00:00Z,2026-03-02T01:00:00Z", "resolution": "1m", "extra": "1"}
    assert len(server.seen) == 48
    assert "CANARY" not in estate.stored_text()


@pytest.mark.parametrize(
    "failure",
    [
        (503, HTML),
        (404, HTML),
        (200, '{"code":200,"da'),
        (200, "{", {"Content-Length": 99}),
    ],
)
def test_a_passing_failure_is_retried(estate, healthy, failure):
    failures = [failure]
    with servers.serving(lambda request: failures.pop() if failures else healthy(request)) as server:
        point(estate, server, retries=1)
        assert estate.run().one("select sum(gpu_hours) from container") == 24
    assert len(server.seen) == 49


@pytest.mark.parametrize(
    ("reply", "attempts", "expected"),
    [
        ((401, f"bad key {KEY}"), 1, "HTTP 401. Check the key in KEY"),
        ((400, f"illegal window, Bearer {KEY}"), 1, "HTTP 400 (illegal window, Bearer [secret])"),
        ((302, "", {"Location": "/login"}), 1, "Redirects are not followed"),
        ((200, HTML), 1, "an HTML page, not JSON"),
        ((200, {"hello": "world"}), 1, "JSON of another API"),
        ((200, "{}", {"Content-Length": 2**31}), 1, "more than 1024 MiB"),
        ((504, HTML), 3, "HTTP 504 with an HTML page"),
    ],
)
def test_a_lasting_failure_is_one_message_and_publishes_nothing(ran, monkeypatch, reply, attempts, expected):
    estate, before = ran, ran.published()
    monkeypatch.setenv("KEY", KEY)
    with servers.serving(lambda _: reply) as server:
        point(estate, server, api_key_env="KEY", retries=2)
        outcome = estate.cli_run()
    assert (outcome.code, len(server.seen), outcome.err.count("\n")) == (1, attempts, 1)
    assert f"OpenCost of cluster c1: {server.url}/allocation" in outcome.err
    assert expected in outcome.err
    assert "CANARY" not in outcome.err + outcome.out
    assert estate.published() == before


def test_a_server_that_drips_runs_into_the_time_limit(estate):
    def drip(request):
        request.send_response(200)
        request.end_headers()
        for _ in range(200):
            request.wfile.write(b" ")
            time.sleep(0.05)

    with servers.serving(drip) as server:
        point(estate, server, timeout_seconds=0.5)
        with pytest.raises(SourceError, match=r"no whole answer within 0\.5 s"):
            estate.run()


def test_a_server_that_hangs_runs_into_it_too(estate):
    released = threading.Event()
    with servers.serving(lambda _: released.wait() and None) as server:
        point(estate, server, timeout_seconds=0.3, retries=1)
        with pytest.raises(SourceError, match=r"no whole answer within 0\.3 s"):
            estate.run()
        servers.wait_until(lambda: server.seen[1:], "the server to read the second request")
        released.set()
    assert len(server.seen) == 2


def test_retry_after_is_obeyed(estate, healthy):
    times = []

    def busy_at_first(request):
        times.append(time.monotonic())
        return healthy(request) if times[1:] else (429, "", {"Retry-After": "2"})

    with servers.serving(busy_at_first) as server:
        point(estate, server, retries=1)
        estate.run()
    assert times[1] - times[0] >= 2


def test_a_body_without_a_stated_length_is_limited_too(estate, monkeypatch):
    def flood(request):
        request.send_response(200)
        request.end_headers()
        request.wfile.write(b" " * 3 * 2**20)

    monkeypatch.setattr(http, "MAX_RESPONSE_BYTES", 2**20)
    with servers.serving(flood) as server:
        point(estate, server)
        with pytest.raises(SourceError, match="more than 1 MiB"):
            estate.run()


def test_a_cluster_that_is_down_does_not_keep_the_others_from_being_stored(estate, healthy):
    estate.settings["clusters"].insert(
        0, {"name": "c0", "opencost": {"url": f"http://127.0.0.1:{servers.free_port()}", "retries": 0}}
    )
    estate.request()
    outcome = estate.cli_run()
    assert outcome.code == 1
    statuses = {"opencost/c0": "missing", "opencost/c1": "complete", "gateway/g1": "complete"}
    assert (dict(estate.sql("select source, status from coverage")), estate.teams()) == (statuses, {})
    assert "no figures yet" in estate.cli("report").err
    assert "OpenCost of cluster c0" in outcome.err
    assert "cannot be reached" in outcome.err
    assert estate.run(offline=True).teams()["a"] == near(24)
    assert estate.one("select requests from token_cost") == 1


def test_a_key_that_is_not_set_is_a_configuration_error(estate, healthy):
    with servers.serving(healthy) as server:
        point(estate, server, api_key_env="NO_SUCH_KEY")
        with pytest.raises(ConfigError, match="NO_SUCH_KEY is not set"):
            estate.run()
    assert server.seen == []
