"""Workspaces that releases wrote, which every later one must open.

`python -m tests.store.test_releases` adds this one's.
"""

import hashlib
import json
import shutil
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from pathlib import Path

import duckdb
import pytest

from finops import __version__, schema
from finops.closing.causes import latest_bases
from finops.closing.periods import Periods
from finops.closing.retention import adjustments_mark
from finops.common.errors import FinopsError
from finops.config.workspace import Workspace
from finops.store.data_folder import DataFolder
from finops.store.input_versions import has_changed
from finops.store.inputs import Partition
from finops.store.migrations import ladder
from tests.conftest import ROOT
from tests.support.bills import charge, deliver
from tests.support.capacity import EVENTS, OUTAGE_FILES, WAIT_COLUMNS, event, node_health, queued, unstarted
from tests.support.estate import BOX, Estate, moment, near, spend_row
from tests.support.kubernetes import scraped_node, scraped_pod
from tests.support.meters import add_lustre, report
from tests.support.month_end import APRIL, MARCH, corrections, done, frozen, month_end
from tests.support.other_duckdb import python_with_other_hash
from tests.support.pages import assert_links_stay_with_their_owner, links_of
from tests.support.rented import rent
from tests.support.slurm import job, sacct, sacctmgr

RELEASES = ROOT / "tests/releases"
OF_EACH_FORMAT = ["0.1.0", "0.2.0"]
LATE_LOG = f"request/g1/{MARCH}"
PRINT_CHANGED_INPUTS = """
import pathlib, sys
from finops.store.closed import ClosedMonth
from finops.store.input_versions import has_changed
from finops.store.inputs import Partition
from finops.store.migrations.format_4_stable_digests import read_bases

data = pathlib.Path(sys.argv[1])
recorded = read_bases(data, ClosedMonth.read(data / "closed/2026-03"))["2026-03"].inputs
print(*(name for name, one in recorded.items() if has_changed(Partition.named(data, name), one)))
"""
CAUSES = "select cause, amount from corrections"
TEAMS = {"a": 2 * 56 + 7, "b": 2 * 33 + 15, "__idle__": 2 * 84}
# Since 0.8.0 there are two more nodes of 144 a day, whose GPUs cost 1 an hour and are charged 2. Each day k holds a
# card and leaves a reserved one unused, and h's job costs 36. A rented node is idle for a day, and billed 1,000.
CHARGEBACK = {
    "k": 2 * (48 + 48 + 9) + 3,
    "h": 2 * 48,
    "__recovery__": 2 * (24 + 24 + 36 - 3 * 48),
    "__idle__": TEAMS["__idle__"] + 2 * (288 - 24 - 24 - 36) + 1000,
}
# Since 0.14.0, m has all of a service of 100 a day.
METERED = {"m": 2 * 100}


def write_release(root):
    """Synthetic: a closed month, a correction to it, an adjustment, every kind of stored input, CHARGEBACK, METERED."""
    estate = month_end(root)
    estate.dcgm(0.5, pod="train", day=MARCH, step=600)
    estate.hardware["classes"]["rated"] = BOX
    estate.nodes += [f"{name},n1,rated,lab,2026-01-01,,," for name in ("k8s", "hpc")]
    estate.settings["clusters"] += [
        {"name": "k8s"},
        {"name": "hpc", "slurm": {"files": "sacct/{date}*", **OUTAGE_FILES}},
    ]
    estate.settings["rate_card"] = [{"class": "rated", "from": MARCH, "gpu": 2, "cpu": 0, "ram": 0}]
    estate.settings["reservations"] = [{"team": "k", "class": "rated", "gpus": 2, "from": MARCH}]
    estate.settings["dimensions"] = [{"name": "product", "label": "product"}]
    estate.settings["teams"]["directory"] |= {"science": {}, "h": {"parent": "science"}, "k": {"parent": "science"}}
    for day in (MARCH, APRIL):
        scraped_node(estate, cluster="k8s", day=day)
        labels = {"product": "search", "owner": "masked@example.com"}
        scraped_pod(estate, "scraped", gpus=1, team="k", labels=labels, cluster="k8s", day=day)
        node_health(estate, cordoned=(2, 3), day=day, cluster="k8s")
        estate.put(
            f"sacct/{day}.txt",
            sacct(
                queued(1, "h", day=day, AllocTRES=job(1)["AllocTRES"]),
                unstarted(2, "h", (1, 2), day=day),
                columns=WAIT_COLUMNS,
            ),
        )
        estate.put(f"events/{day}.txt", EVENTS + event("n1", 20, 21, day=day))
        estate.put(f"sacct/{day}-accounts.txt", sacctmgr(h="root"))
    rent(estate, cluster="k8s", nodes="burst-*")
    scraped_node(estate, "burst-1", cluster="k8s", day=MARCH)
    deliver(
        estate,
        charge(1000, MARCH, service="Burst"),
        charge(3, MARCH, service="Backup", tags={"team": "k"}),
        *(charge(9, day, service="Storage", tags={"team": "k"}) for day in (MARCH, APRIL)),
        covers=[{"rented": "burst", "rows": {"service": "Burst"}}],
    )
    add_lustre(estate)
    for day in (MARCH, APRIL):
        report(estate, day, m=100)
    estate.put("sql/metered.sql", "select sum(quantity) as quantity from ledger where kind = 'Metered'")
    estate.put("pricing/adjustments.csv", f"date,amount,team\n{APRIL},7,a\n")
    done(estate.run(MARCH, APRIL), "close", "2026-03")
    estate.request(day=MARCH, team="b", model_id="ext", spend=30)
    estate.run(MARCH)
    for working_files in ("cache", "locks", "scratch"):
        shutil.rmtree(root / "data" / working_files)
    shutil.make_archive(RELEASES / __version__, "xztar", root, owner="root", group="root")


def unpacked(release, root):
    shutil.unpack_archive(RELEASES / f"{release}.tar.xz", root, filter="data")
    return Estate.existing(root)


@pytest.fixture(params=sorted(path.name.removesuffix(".tar.xz") for path in RELEASES.glob("*.tar.xz")))
def released(request, tmp_path):
    return unpacked(request.param, tmp_path)


def changed_inputs(estate):
    periods = Periods(Workspace.open(estate.root))
    recorded = latest_bases(periods)["2026-03"].inputs
    return [name for name, one in recorded.items() if has_changed(Partition.named(periods.data.root, name), one)]


def stored_format(estate):
    return json.loads((estate.root / "data/format.json").read_text())["format_version"]


def withdraw_the_late_request(estate):
    """Returns a function that brings it back."""
    [log] = estate.root.glob(f"in/g1/{MARCH}*")
    lines = log.read_text().splitlines(keepends=True)
    log.write_text(lines[0])
    return lambda: log.write_text("".join(lines))


def test_it_opens_whole(released):
    closed = frozen(released)
    metered = METERED if "meters" in released.settings else {}
    done(released, "verify")
    assert "56.00" in done(released, "report", "teams", "--month", "2026-03")
    # First from what is stored alone, then with the same requests fetched again, which must count once.
    for flags in (["--offline"], []):
        assert released.cli_run(*flags, first=MARCH, last=APRIL, write=False).code == 0
        assert released.teams() == near(TEAMS | (CHARGEBACK if "rate_card" in released.settings else {}) | metered)
        assert corrections(released) == near({"b": 15})
        assert released.sql("select cause from corrections") == [("late data",)]
        shutil.rmtree(released.root / "data/usage", ignore_errors=True)
        others = "select cluster, sum(hours) from workload_cost where resource = 'gpu' and cluster <> 'c1' group by 1"
        assert dict(released.sql(others)) == {entry["name"]: 48 for entry in released.settings["clusters"][1:]}
        assert released.one("select count(*) from bill_lines") == 4 * ("bills" in released.settings)
    if "rate_card" in released.settings:
        assert released.one("select sum(cost) from tagged_cost where tags['product'] = 'search'") == near(2 * 48)
        assert released.one("select sum(total_cost) from rollup_cost where team = 'science'") == near(213 + 96)
    if metered:
        assert released.one("from custom.metered") == 2 * 100
    assert released.gpu_hours("train")[1] == near(12)
    sums = "select day, sum({}), sum(cost) from {} group by 1 order by 1"
    all_gpus = released.exact(sums.format("capacity_hours", "node_price where resource = 'gpu'"))
    assert released.exact(sums.format("gpu_hours", "gpu_time")) == all_gpus
    assert released.one(
        "select bool_and(unknown_gpu_hours = gpu_hours) from gpu_time where state = 'free' and cluster = 'c1'"
    )
    assert released.one(f"select gpu_hours from job_cost where workload = 'train' and day = '{APRIL}'") == 48
    unused = "select day, team, sum({}) from {} group by all having sum({}) > 0 order by all"
    held = released.sql(unused.format("cost", "idle_cost where kind = 'reserved_unused'", "cost"))
    assert MARCH in [day for day, *_ in held]
    assert released.sql(unused.format("unused_cost", "tagged_cost", "unused_cost")) == held
    assert frozen(released) == closed
    assert_links_stay_with_their_owner(exports := released.root / "focus_exports")
    assert exports / "2026-03/teams/a/showback.html" in links_of(exports / "2026-04/teams/a/showback.html")


def test_frozen_columns_have_the_types_of_today(released):
    """A frozen table that has all of today's columns is read without casts."""
    frozen_tables = list(released.root.glob("data/closed/2026-03/tables/*.parquet"))
    assert frozen_tables
    for path in frozen_tables:
        declared = {one.name: duckdb.sqltype(one.sql_type) for one in schema.tables()[path.stem].columns}
        table = duckdb.read_parquet(str(path))
        assert table.types == [declared[name] for name in table.columns]


@pytest.mark.parametrize("facts_are_lost", [False, True])
def test_the_days_that_were_run_are_recorded_on_upgrade(released, facts_are_lost):
    if facts_are_lost:
        shutil.rmtree(released.root / "data/facts")
    data, marker = DataFolder(Workspace.open(released.root)), (released.root / "data/format.json").read_text()
    assert data.days_run() == [date(2026, 3, 31), date(2026, 4, 1)]
    assert (released.root / "data/format.json").read_text() == marker, "looking changes nothing"
    assert data.day_records.days() == data.days_run()


def test_the_upgrade_tells_which_inputs_are_as_the_close_recorded_them(released):
    closed = frozen(released)
    ladder.upgrade(Workspace.open(released.root))
    assert (stored_format(released), frozen(released)) == (4, closed)
    assert changed_inputs(released) == [LATE_LOG]


@pytest.mark.parametrize("release", OF_EACH_FORMAT)
def test_only_what_arrives_after_the_upgrade_is_late(release, tmp_path):
    estate = unpacked(release, tmp_path)
    bring_back = withdraw_the_late_request(estate)
    estate.run(MARCH, write=False, replace_inputs=True, depth="settled")
    assert (corrections(estate), changed_inputs(estate)) == ({}, [])
    bring_back()
    assert estate.run(MARCH, write=False, depth="settled").sql(CAUSES) == [("late data", 15)]


@pytest.mark.parametrize("release", OF_EACH_FORMAT)
def test_a_month_whose_inputs_had_expired_stays_as_it_is(release, tmp_path):
    estate = unpacked(release, tmp_path)
    for path in tmp_path.glob("data/inputs/*/*/2026-03-*"):
        path.unlink()
    estate.put("data/closed/2026-03.expired", hashlib.sha256(b'[[{"book_adjustment":[]}]]').hexdigest())
    estate.run(APRIL, write=False, offline=True, depth="settled")
    assert (corrections(estate), estate.sql("select code from findings where code like 'closed_month%'")) == ({}, [])


def test_an_input_that_was_missing_at_the_upgrade_is_not_late_on_its_return(tmp_path):
    estate = unpacked("0.9.0", tmp_path)
    path = tmp_path / f"data/inputs/kube/k8s/{MARCH}.parquet"
    backup = path.rename(tmp_path / "backup")
    ladder.upgrade(Workspace.open(tmp_path))
    assert changed_inputs(estate) == [f"kube/k8s/{MARCH}", LATE_LOG]
    backup.rename(path)
    assert changed_inputs(estate) == [LATE_LOG]


def test_an_upgrade_that_was_killed_is_finished_by_two_at_once(tmp_path, monkeypatch):
    estate, workspace = unpacked("0.1.0", tmp_path), Workspace.open(tmp_path)
    write = ladder.write_atomically

    def die_before_the_last_marker(path, content):
        if b"4" in content:
            raise KeyboardInterrupt
        write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(ladder, "write_atomically", die_before_the_last_marker)
        with pytest.raises(KeyboardInterrupt):
            ladder.upgrade(workspace)
    assert stored_format(estate) == 3
    with ThreadPoolExecutor() as pool:
        list(pool.map(ladder.upgrade, [workspace, workspace]))
    assert (stored_format(estate), changed_inputs(estate)) == (4, [LATE_LOG])
    assert DataFolder(workspace).days_run() == [date(2026, 3, 31), date(2026, 4, 1)]


@pytest.mark.parametrize("duckdb_comes_first", [False, True])
def test_another_hash_function_is_no_late_data_to_the_close_of_an_earlier_release(tmp_path, duckdb_comes_first):
    unpacked("0.9.0", tmp_path)
    if duckdb_comes_first:
        # Without the last run's note of late data, the counts of rows decide.
        shutil.rmtree(tmp_path / "data/revised")
    else:
        ladder.upgrade(Workspace.open(tmp_path))
        shutil.rmtree(tmp_path / "data/cache")
    assert python_with_other_hash(PRINT_CHANGED_INPUTS, tmp_path / "data").split() == [LATE_LOG]


def test_a_late_file_that_is_named_for_no_day_reaches_an_open_day_of_an_earlier_release(tmp_path):
    estate = unpacked("0.8.0", tmp_path)
    settings = tmp_path / "finops.yaml"
    settings.write_text(settings.read_text().replace("in/g1/{date}*", "in/g1/*"))
    estate.put("in/g1/late", json.dumps(spend_row(999, at=moment(3, APRIL), team="b", model_id="ext", spend=8)))
    assert estate.run(MARCH, write=False, depth="settled").teams("external_token_cost")["b"] == near(2 * 5 + 4)


def test_a_correction_whose_inputs_are_lost_outlives_the_upgrade(released):
    (released.root / f"data/inputs/container/c1/{MARCH}.parquet").unlink()
    released.run(APRIL, write=False, offline=True, depth="settled")
    assert released.sql("select team, cause, amount from corrections") == [("b", "late data", 15)]


@pytest.mark.parametrize("facts_are_lost", [False, True])
def test_a_gap_that_format_2_accepted_stays_accepted(estate, facts_are_lost):
    estate.run(allow_gaps=True)
    shutil.rmtree(estate.root / "data/inputs/days")
    estate.put("data/format.json", '{"format_version": 2}')
    if facts_are_lost:
        shutil.rmtree(estate.root / "data/facts")
    else:
        (estate.root / "data/finops.duckdb").unlink()
        [path] = estate.root.glob("data/facts/*/manifest.json")
        path.write_text(json.dumps(json.loads(path.read_text()) | {"notes": {"accepted_gaps": ["c1"], "cost": 144}}))
    assert estate.run(offline=True, depth="settled").teams() == near({"__unobserved__": 144})


def test_the_mark_of_an_expired_month_is_as_format_2_wrote_it(closed):
    closed.put("pricing/adjustments.csv", f"date,amount,team\n{MARCH},7,a\n")
    row = '"description":"Adjustment","part":"other","team":"a","cluster":null,"namespace":null,"origin":null,'
    row += '"pool":null,"amount":"7.000000","exchange_rate":1,"day_number":1,"days":1'
    stored = hashlib.sha256(f'[[{{"book_adjustment":[{{{row}}}]}}]]'.encode()).hexdigest()
    assert adjustments_mark(Periods(Workspace.open(closed.root)), "2026-03") == stored


def test_format_1_gains_checksums(ran):
    estate, before = ran, ran.tables()
    for path in estate.root.glob("data/inputs/*/*/*.sha256"):
        path.unlink()
    estate.put("data/format.json", '{"format_version": 1}')
    assert estate.run(offline=True).tables() == before
    assert stored_format(estate) == 4
    [path] = estate.root.glob("data/inputs/container/*/*.parquet")
    path.write_bytes(path.read_bytes().replace(b"DuckDB", b"Duckdb"))
    with pytest.raises(FinopsError, match="is damaged"):
        estate.run(offline=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_release(Path(folder))
