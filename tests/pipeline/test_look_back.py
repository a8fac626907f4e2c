"""A day is read again if anything that its fetch depends on has changed, and only then."""

import json
import os
import shutil
from dataclasses import replace
from datetime import date

import pyarrow.parquet as pq
import pytest

from finops.common.days import DAY as ONE_DAY
from finops.common.errors import SourceError
from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.sources.kinds import SOURCE_KINDS, Feed
from finops.stages import code
from finops.stages.ingest import fetch, ingest
from tests.support.estate import DAY, NEXT_DAY, moment, spend_row
from tests.support.kubernetes import scraped_node
from tests.support.meters import add_lustre, report
from tests.support.slurm import job, sacct, sacctmgr, use_slurm

pytestmark = pytest.mark.on_demand

LATER = "2026-03-06"
STORED = f"data/inputs/request/g1/{DAY}.parquet"


@pytest.fixture
def read(estate, monkeypatch):
    """Returns a function that ingests some days of a kind of source, and returns those that its reader was given."""

    def days_read(kind, *days, meanwhile=lambda: None, **options):
        given, declared = [], SOURCE_KINDS[kind]

        def fetch(engine, workspace, owner, day, index):
            given.append(str(day))
            fetched = declared.fetch(engine, workspace, owner, day, index)
            meanwhile()
            return fetched

        estate.write()
        chosen = [date.fromisoformat(day) for day in days or [DAY]]
        with monkeypatch.context() as patch:
            patch.setitem(SOURCE_KINDS, kind, replace(declared, fetch=fetch))
            list(ingest(Workspace.open(estate.root), kind, chosen, RunOptions(**options)))
        return sorted(given)

    return days_read


def save_log(estate, name, *days, number=1, files="logs/{date}*", **fields):
    """Saves a file with one request on each of the days."""
    estate.settings["gateways"] = [{"name": "g1", "files": files}]
    rows = [spend_row(f"{number}-{day}", at=moment(12, day), **fields) for day in days]
    return estate.put(f"logs/{name}", "".join(json.dumps(row) + "\n" for row in rows))


def stored_tokens(estate, day=DAY):
    return sorted(pq.read_table(estate.root / STORED.replace(DAY, day))["input_tokens"].to_pylist())


@pytest.mark.parametrize("kind", SOURCE_KINDS)
def test_every_kind_of_source_is_read_again_only_when_its_files_change(estate, read, kind):
    estate.pod("job", gpus=1, hours=[0])
    estate.dcgm(0.5, pod="job", hours=(0, 1))
    estate.request()
    use_slurm(estate, job(1), with_pods=True)
    add_lustre(estate)
    report(estate, a=25)
    assert read(kind) == [DAY]
    stored = {path: path.stat().st_ctime_ns for path in estate.root.glob("data/inputs/**/*.parquet")}
    estate.settings["organisation"] = "Renamed"
    assert read(kind) == []
    assert {path: path.stat().st_ctime_ns for path in stored} == stored
    for path in [*estate.root.glob("in/**/*"), *estate.root.glob("sacct/*"), *estate.root.glob("lustre/*")]:
        path.touch()
    rows = [sorted(map(str, pq.read_table(path).to_pylist())) for path in stored]
    assert read(kind) == [DAY]
    assert [sorted(map(str, pq.read_table(path).to_pylist())) for path in stored] == rows


def test_a_new_grown_replaced_or_removed_file_is_noticed(estate, read):
    path = save_log(estate, DAY, DAY, tokens=(1, 0))
    read("gateway")
    added = save_log(estate, f"{DAY}.1", DAY, number=2, tokens=(2, 0))
    assert (read("gateway"), stored_tokens(estate)) == ([DAY], [1, 2])
    with added.open("a") as file:
        file.write(json.dumps(spend_row(3, at=moment(13), tokens=(3, 0))))
    assert (read("gateway"), stored_tokens(estate)) == ([DAY], [1, 2, 3])
    # `cp -p` writes into the file, and rsync renames another over it. Both keep the size and the time here.
    before = path.stat()
    for name, tokens in [(DAY, 4), (".draft", 5)]:
        written = save_log(estate, name, DAY, tokens=(tokens, 0))
        os.utime(written, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert written.replace(path).stat().st_size == before.st_size
        assert (read("gateway"), stored_tokens(estate)) == ([DAY], [2, 3, tokens])
    added.unlink()
    assert (read("gateway"), read("gateway")) == ([DAY], [])


@pytest.mark.parametrize("files", ["logs/{date}*", "logs/*"])
def test_another_days_file_counts_only_if_it_holds_some_of_the_day(estate, read, files):
    estate.heartbeat()
    save_log(estate, DAY, DAY, files=files)
    estate.run(depth="settled")
    save_log(estate, NEXT_DAY, NEXT_DAY, files=files)
    assert read("gateway", DAY, NEXT_DAY) == [NEXT_DAY]
    save_log(estate, f"{NEXT_DAY}.1", DAY, NEXT_DAY, number=2, files=files)
    assert (read("gateway"), stored_tokens(estate)) == ([DAY], [1000, 1000])


def test_a_day_of_an_undated_log_is_quiet_once_a_later_file_comes(estate, read):
    save_log(estate, "first", "2026-03-01", files="logs/*")
    assert (read("gateway"), read("gateway"), (estate.root / STORED).exists()) == ([DAY], [], False)
    save_log(estate, "second", NEXT_DAY, files="logs/*")
    read("gateway", NEXT_DAY)
    assert (read("gateway"), stored_tokens(estate)) == ([DAY], [])


def test_a_misfiled_request_reaches_its_day_once_that_is_stored(estate, read):
    save_log(estate, DAY, DAY, LATER)
    save_log(estate, LATER, LATER, number=2)
    assert (read("gateway"), read("gateway", LATER), stored_tokens(estate, LATER)) == ([DAY], [LATER], [1000])
    assert (read("gateway"), stored_tokens(estate, LATER)) == ([DAY], [1000, 1000])
    # A fetch that has changed another day leaves no receipt.
    assert (read("gateway"), read("gateway"), stored_tokens(estate, LATER)) == ([DAY], [], [1000, 1000])


@pytest.mark.parametrize("is_replaced", [False, True])
def test_a_misfiled_request_reaches_a_day_that_was_stored_during_its_fetch(estate, read, is_replaced):
    def store_the_later_day():
        workspace = Workspace.open(estate.root)
        [gateway] = workspace.settings.gateways
        options = RunOptions(replace_inputs=is_replaced)
        fetch(workspace, Feed(declared, gateway, gateway), date.fromisoformat(LATER), options)

    declared = SOURCE_KINDS["gateway"]
    save_log(estate, DAY, DAY, LATER)
    save_log(estate, LATER, LATER, number=2)
    if is_replaced:
        read("gateway", LATER)
    read("gateway", meanwhile=store_the_later_day)
    assert stored_tokens(estate, LATER) == [1000]
    assert (read("gateway"), stored_tokens(estate, LATER)) == ([DAY], [1000, 1000])


@pytest.mark.parametrize(("hours", "expected"), [((23, 24), []), ((22, 23), [DAY])])
def test_prometheus_needs_the_next_day_only_after_a_gap(estate, read, hours, expected):
    scraped_node(estate, hours=hours)
    read("prometheus")
    scraped_node(estate, hours=(0, 1), day=NEXT_DAY)
    assert read("prometheus") == expected


def test_slurm_also_depends_on_later_answers_and_on_its_accounts(estate, read):
    use_slurm(estate, job(1, hours=(0, 24), State="RUNNING", TimelimitRaw=60), account_files="accounts")
    estate.put("accounts", sacctmgr(physics="root"))
    read("slurm")
    estate.put(f"sacct/{date.fromisoformat(DAY) + 7 * ONE_DAY}.txt", sacct(job(1, hours=(0, 5))))
    assert read("slurm") == [DAY]
    estate.put("accounts", sacctmgr(physics="science"))
    assert (read("slurm"), read("slurm")) == ([DAY], [])
    estate.cluster["slurm"] = {"files": "sacct/{date}*", "account_command": ["sh", "-c", "cat accounts"]}
    assert (read("slurm"), read("slurm")) == ([DAY], [DAY])


def test_a_change_in_how_files_are_read_is_noticed(estate, read, monkeypatch):
    save_log(estate, DAY, DAY)
    read("gateway")
    changes = [
        lambda: estate.settings["gateways"][0].update(max_malformed_share=0.5),
        lambda: estate.settings.update(dimensions=[{"name": "person", "gateway_field": "user"}]),
        lambda: estate.settings.update(spreadsheets={"decimal_mark": ","}),
        lambda: estate.put("data/inputs/mask_key.json", "{}"),
        lambda: monkeypatch.setattr(code, "_DIGEST", "the next release"),
    ]
    for change in changes:
        change()
        assert (read("gateway"), read("gateway")) == ([DAY], [])
    assert read("gateway", replace_inputs=True) == [DAY]


def test_a_day_that_was_not_over_is_read_again(estate, read, clock):
    save_log(estate, DAY, DAY)
    for hour, expected in [(13, [DAY]), (13.5, []), (25, [DAY]), (49, [])]:
        clock(moment(hour))
        assert read("gateway") == expected


def test_a_stored_input_that_is_lost_damaged_or_restored_is_fetched_again(estate, read):
    stored = estate.root / STORED
    save_log(estate, DAY, DAY)
    read("gateway")
    backup = shutil.copy2(stored, estate.root / "backup")
    save_log(estate, f"{DAY}.1", DAY, number=2)
    read("gateway")
    for change in [stored.unlink, lambda: stored.write_bytes(b"damaged"), lambda: shutil.copy2(backup, stored)]:
        change()
        assert (read("gateway"), stored_tokens(estate)) == ([DAY], [1000, 1000])


def test_the_reports_that_a_day_shares_are_made_again(estate, read):
    save_log(estate, DAY, DAY, call_type="aretrieve_batch")
    read("gateway")
    [shared] = estate.root.glob("data/inputs/request/g1/shared/*")
    content = shared.read_bytes()
    for change in [shared.unlink, lambda: shared.write_bytes(b"damaged")]:
        change()
        assert (read("gateway"), shared.read_bytes(), read("gateway")) == ([DAY], content, [])


def test_a_file_that_changes_while_it_is_read_is_read_again(estate, read):
    save_log(estate, DAY, DAY, tokens=(1, 0))
    read("gateway", meanwhile=lambda: save_log(estate, DAY, DAY, tokens=(2, 0)))
    assert (stored_tokens(estate), read("gateway"), stored_tokens(estate)) == ([1], [DAY], [2])


def test_a_fetch_that_fails_leaves_no_receipt(estate, read, monkeypatch):
    def fail(*_):
        raise SourceError("killed")

    save_log(estate, DAY, DAY)
    with pytest.raises(SourceError):
        read("gateway", meanwhile=fail)
    with monkeypatch.context() as patch:
        patch.setitem(SOURCE_KINDS, "gateway", replace(SOURCE_KINDS["gateway"], after_storing=fail))
        with pytest.raises(SourceError):
            read("gateway")
    assert (stored_tokens(estate), read("gateway")) == ([1000], [DAY])
