"""The three worked workspaces give their expected tables, from files and from servers."""

import contextlib
import csv
import gzip
import json

import pytest

from tests.support import servers
from tests.support.month_end import settle

DAYS = {"basic": ("2026-03-02",) * 2, "changes": ("2026-03-30", "2026-04-01"), "shared-gpus": ("2026-05-04",) * 2}
WARNINGS = {
    "basic": set(),
    "changes": {"book_value_left", "gpu_unmeasured", "opencost_gap", "over_committed", "unmapped_model"},
    "shared-gpus": {"over_committed"},
}
KEYS = {"day", "month", "cluster", "node", "team", "resource", "kind", "model"}
SAMPLED = {"used_hours", "unused_hours", "unmeasured_hours"}


def assert_expected_tables(estate):
    held = {
        tuple(row[:3]): {"hours": row[3], "cost": row[4]}
        for row in estate.sql("select day, node, resource, sum(hours), sum(cost) from workload_cost group by all")
    }
    files = sorted((estate.root / "expected").glob("*.csv"))
    assert len(files) == 6
    for path in files:
        rows = list(csv.DictReader(path.read_text().splitlines()))
        keys, values = [name for name in rows[0] if name in KEYS], [name for name in rows[0] if name not in KEYS]
        sums = ", ".join(f"coalesce(sum({name}), 0)" for name in values)
        found = estate.sql(f"select {', '.join(keys)}, {sums} from {path.stem} group by all")
        actual = {row[: len(keys)]: dict(zip(values, row[len(keys) :], strict=True)) for row in found}
        expected = {tuple(row[name] for name in keys): row for row in rows}
        for key in actual.keys() | expected.keys():
            place = dict(zip(keys, key, strict=True))
            for name in values:
                slack = 0.005
                if name in SAMPLED or place.get("kind") == "reserved_unused":
                    slack += (
                        0.01
                        * held[place["day"], place["node"], place["resource"]]["cost" if name == "cost" else "hours"]
                    )
                wanted = float(expected.get(key, {}).get(name, 0))
                assert actual.get(key, {}).get(name, 0) == pytest.approx(wanted, abs=slack), (path.stem, key, name)


def content(path):
    return gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()


def run(estate, name, *flags):
    outcome = estate.cli_run(*flags, first=DAYS[name][0], last=DAYS[name][1])
    assert (outcome.code, outcome.err) == (0, "")


@pytest.fixture
def from_files(built_once, example):
    """Returns a function that gives an example which the command has run on its saved files."""

    def get(name):
        def make(root):
            estate = example(name).fresh_copy(root)
            run(estate, name)
            return estate

        # `built_once` keeps an estate under the name of its function.
        make.__name__ = f"example-{name}"
        return built_once(make)

    return get


@pytest.mark.parametrize("name", DAYS)
def test_from_files(from_files, name):
    estate = from_files(name)
    assert_expected_tables(estate)
    assert {code for (code,) in estate.sql("select code from findings where severity <> 'info'")} == WARNINGS[name]
    assert "CANARY" not in estate.stored_text()


@pytest.mark.parametrize(
    ("name", "flavour"), [("basic", "prometheus"), ("shared-gpus", "prometheus"), ("shared-gpus", "victoriametrics")]
)
def test_from_servers(from_files, tmp_path, monkeypatch, name, flavour):
    estate = settle(from_files(name).copy_to(tmp_path / "copy"))
    inputs, tables = estate.root / "inputs", estate.tables()

    def saved(kind, day, hour):
        [path] = inputs.glob(f"mad1/opencost/{day}/{kind}-{hour:02}*")
        data = json.loads(content(path))["data"]
        return data[0] if kind == "allocation" else data

    series = [one for path in inputs.glob("mad1/prometheus/*") for one in json.loads(content(path))["data"]["result"]]
    rows = [json.loads(line) for path in inputs.glob("gateway/*") for line in content(path).splitlines()]
    real_server = servers.real_prometheus if flavour == "prometheus" else servers.real_victoriametrics
    monkeypatch.setenv("GATEWAY_KEY", "sk-test")
    with contextlib.ExitStack() as stack:
        estate.cluster["prometheus"] = {
            "url": stack.enter_context(real_server(series, tmp_path / "db")),
            "flavour": flavour,
        }
        estate.cluster["opencost"] = {"url": stack.enter_context(servers.serving(servers.opencost(saved))).url}
        gateway = stack.enter_context(servers.serving(servers.litellm(rows, key="sk-test")))
        estate.settings["gateways"] = [{"name": "main", "url": gateway.url, "api_key_env": "GATEWAY_KEY"}]
        estate.run(DAYS[name][0], depth="settled", replace_inputs=True)
    assert_expected_tables(estate)
    if flavour == "prometheus":
        assert estate.tables() == tables
