"""Whatever our own parsers are given, they read it or refuse it with one of our messages.

The examples are fixed. FUZZ=20000 tries that many new ones for each parser; keep what it finds as an @example.
"""

import contextlib
import json
import os
from datetime import date
from pathlib import Path

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from finops.common.errors import FinopsError
from finops.common.run_options import RunOptions
from finops.config import spelling
from finops.config.manual_amounts import read_actuals
from finops.config.slurm import Slurm
from finops.config.workspace import Workspace
from finops.sources.files import FileIndex
from finops.sources.gateways.reader import _file_records
from finops.sources.opencost import reader as opencost
from finops.sources.prometheus.reader import DayReader
from finops.sources.slurm import reader as slurm
from finops.stages.ingest import ingest
from finops.stages.inputs.adjustment_inputs import adjustment_inputs
from finops.stages.inputs.price_inputs import price_inputs
from finops.stages.inputs.rule_inputs import rule_inputs
from tests.support.estate import DAY, Estate
from tests.support.kubernetes import scraped_node, scraped_pod
from tests.support.slurm import job, json_job, sacct

RUNS = int(os.environ.get("FUZZ", 0))
ON = date.fromisoformat(DAY)
TOKENS = [
    *b'{}[]",:;\t\n\r\\ -.#*&!|()0'.replace(b"", b"\xfe").split(b"\xfe"),
    *(b"null", b"true", b"NaN", b"1e999", b"-1", b"9" * 30, b"\0", b"\xff", b"\xef\xbb\xbf", b"\xff\xfe", b"\x1f\x8b"),
    *(
        b"9999-12-31",
        b"0001-01-01",
        b"31/02/2026",
        b"\\ud800",
        b"[]",
        b"{}",
        b'""',
        b"PK\3\4",
        b"PAR1",
        b"!!binary",
        b"<<",
    ),
    *(text.encode() for text in ("²", "٣", "İ", "€", "−", "\u2028")),
]
edits = st.lists(st.tuples(st.integers(0, 9999), st.integers(0, 12), st.sampled_from(TOKENS)), min_size=1, max_size=3)
swaps = st.lists(
    st.tuples(
        st.integers(0, 9999),
        st.sampled_from([None, True, -1, 1e300, 10**30, "", "x", "NaN", "9999-12-31T23:00:00Z", [], [[]], {}]),
    ),
    max_size=2,
)


def fuzzed(share=1):
    chosen = {"max_examples": (RUNS or 150) // share, "derandomize": not RUNS}
    return settings(**chosen, deadline=None, database=None, suppress_health_check=list(HealthCheck))


def edited(content, changes):
    for at, length, token in changes:
        at %= len(content) + 1
        content = content[:at] + token + content[at + length :]
    return content


def swapped(content, changes):
    """Valid JSON, with some values of the wrong kind."""
    document = json.loads(content)
    for at, value in changes:
        places, queue = [], [document]
        for parent in queue:
            for key in range(len(parent)) if isinstance(parent, list) else parent if isinstance(parent, dict) else []:
                places.append((parent, key))
                queue.append(parent[key])
        parent, key = places[at % len(places)]
        parent[key] = json.loads(json.dumps(value))
    return json.dumps(document).encode()


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    estate = Estate(tmp_path_factory.mktemp("fuzz"))
    estate.serve()
    estate.dcgm(0.5, pod="serving", hours=(1, 1.03))
    estate.request(cached=5)
    estate.settings["teams"] = {"rules": [{"team": "a", "namespace": "x*", "from": DAY}], "aliases": {"b": "a"}}
    estate.settings["policy"] = {"shared": [{"name": "p", "pods": {"namespace": "y"}, "split": {"a": 1}}]}
    estate.settings["spreadsheets"] = {"date_order": "dmy"}
    estate.write()
    estate.put(
        "pricing/adjustments.csv", f'date,until,amount,team,pool\n{DAY},3/3/2026,"(1,200.50 USD)",a,\n{DAY},,5,,p\n'
    )
    estate.put("pricing/actuals.csv", "month;part;amount;site\nMar-26;energy;1.200,50 €;lab\n")
    estate.put(
        "log.csv",
        f"request_id;startTime;prompt_tokens;completion_tokens;spend\n"
        f'"a";{DAY} 1:02 PM;1 200;3;0,5\nb;2.3.2026 13:00;1;2;\n',
    )
    return estate


@contextlib.contextmanager
def holding(path: Path, change):
    original = path.read_bytes()
    path.write_bytes(changed := change(original))
    try:
        # The sample itself must be read, or refusing everything would pass.
        with contextlib.suppress(*([FinopsError] if changed != original else [])):
            yield
    finally:
        path.write_bytes(original)


@fuzzed()
@given(
    st.one_of(
        st.text(max_size=12),
        st.builds(edited, st.sampled_from([b"1.234,50", b"31 March 2026", b"3/4/26", b"2026-03"]), edits).map(
            lambda text: text.decode(errors="replace")
        ),
    )
)
def test_numbers_and_dates(text):
    for parse in (spelling.parse_number, spelling.parse_day, spelling.parse_month):
        try:
            value = parse(text)
        except ValueError as problem:
            assert "Write it" in str(problem)  # noqa: PT017
        else:
            assert value.year >= 1970 if isinstance(value, date) else value.is_finite()


@fuzzed()
@given(
    st.sampled_from(
        [
            "finops.yaml",
            *(f"pricing/{name}" for name in ("hardware.yaml", "nodes.csv", "adjustments.csv", "actuals.csv")),
        ]
    ),
    edits,
)
@example("finops.yaml", [])
def test_hand_kept_files(sample, name, changes):
    with holding(sample.root / name, lambda content: edited(content, changes)):
        workspace = Workspace.open(sample.root)
        book = workspace.price_book
        read_actuals(sample.root / "pricing/actuals.csv", book.hardware, workspace.settings)
        assert price_inputs(book, ON) | rule_inputs(workspace, ON) | adjustment_inputs(workspace, ON)


def either(content, changes):
    return swapped(content, changes) if changes and len(changes[0]) == 2 else edited(content, changes)


@fuzzed()
@given(st.sampled_from(["allocation-1", "assets-1"]), edits | swaps)
@example("allocation-1", [])
def test_opencost(sample, name, changes):
    path = sample.root / f"in/c1/opencost/{DAY}/{name}"
    with holding(path, lambda content: either(content, changes)):
        answer = opencost.read_file(path).on(ON)
        assert answer.containers.num_rows + answer.assets.num_rows <= 1


@fuzzed()
@given(edits | swaps)
@example([])
def test_prometheus(sample, changes):
    workspace = Workspace.open(sample.root)
    [cluster] = workspace.settings.clusters
    with holding(sample.root / f"in/c1/prometheus/{DAY}.json", lambda content: either(content, changes)):
        for table in DayReader(workspace, cluster, ON).read(FileIndex(sample.root / "index")):
            assert all(len(row["times_ms"]) == len(row["readings"]) for row in table.to_pylist())


@pytest.fixture(scope="module")
def scraped(tmp_path_factory):
    estate = Estate(tmp_path_factory.mktemp("scraped"))
    scraped_node(estate, hours=(1, 1.1))
    scraped_pod(estate, "job", gpus=1, cores_used=1, ram_used=1, hours=(1, 1.1))
    estate.write()
    return estate


@fuzzed()
@given(edits | swaps)
@example([])
def test_kube_series(scraped, changes):
    workspace = Workspace.open(scraped.root)
    with holding(scraped.root / f"in/c1/prometheus/{DAY}.json", lambda content: either(content, changes)):
        reader = DayReader(workspace, workspace.settings.clusters[0], ON)
        list(reader.read(FileIndex(scraped.root / "index")))
        for table in reader.kube.tables():
            assert all(row["first_ms"] <= row["last_ms"] for row in table.to_pylist())


@fuzzed()
@given(st.tuples(st.just("text"), edits) | st.tuples(st.sampled_from([22.05, 23.11]), edits | swaps))
@example(("text", []))
@example((23.11, []))
def test_sacct(case):
    version, changes = case
    if version == "text":
        content = sacct(job(1, nodes="n[1-2]"), job(2, State="RUNNING", Start=f"{DAY}T02:30:00")).encode()
    else:
        content = json.dumps({"jobs": [json_job(1, version), json_job(2, version, state="RUNNING")]}).encode()
    with contextlib.suppress(*([FinopsError] if changes else [])):
        runs = slurm.parse("answer", either(content, changes), Slurm(files="any", timezone="Europe/Madrid")).runs
        assert len(runs) <= 2
        assert all(run.ended_at is None or run.started_at <= run.ended_at for run in runs)


@fuzzed()
@given(st.sampled_from(["log.csv", f"in/g1/{DAY}.jsonl"]), edits)
@example("log.csv", [])
def test_splitting_logs(sample, name, changes):
    workspace = Workspace.open(sample.root)
    with holding(sample.root / name, lambda content: edited(content, changes)):
        for records in _file_records(workspace, workspace.settings.gateways[0], sample.root / name):
            assert all(line >= 1 for line in records["line"].to_pylist())


@fuzzed(share=10)
@given(swaps)
@example([(232, "")])
def test_log_records(sample, changes):
    with holding(sample.root / f"in/g1/{DAY}.jsonl", lambda content: swapped(content, changes)):
        [(_, rows)] = ingest(Workspace.open(sample.root), "gateway", [ON], RunOptions(replace_inputs=True))
        assert rows <= 1
