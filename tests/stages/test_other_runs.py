"""Another run may replace a stored file at any moment of a read."""

import shutil
import sys
from datetime import date

import pytest

from finops.closing.periods import Periods
from finops.common.run_options import RunOptions
from finops.config.workspace import Workspace
from finops.pipeline import runner
from finops.pipeline.runner import Runner
from finops.stages.ingest import ingest, kinds_in_use
from finops.stages.stored_day import StoredDay
from finops.store.data_folder import DataFolder
from finops.store.input_versions import current_version
from finops.store.inputs import DamagedInputError, Partition, unchanged
from finops.store.snapshots import Tables
from tests.support.bills import charge, deliver, imported
from tests.support.estate import DAY, NEXT_DAY, Estate, near
from tests.support.month_end import price, settle

ON = date.fromisoformat(DAY)
TORN = {"an error": "where error('TProtocolException: Invalid data')", "other rows": "limit 0"}


def stored_day(root):
    estate = Estate(root)
    estate.pod("job", gpus=1, team="a")
    deliver(estate, charge(10, tags={"team": "b"})).write()
    workspace = Workspace.open(root)
    for kind in kinds_in_use(workspace.settings):
        list(ingest(workspace, kind, [ON], RunOptions()))
    return estate


@pytest.fixture
def stored(built_once, tmp_path):
    estate = built_once(stored_day).copy_to(tmp_path / "stored")
    yield estate
    estate.release()


def container_input(estate):
    return DataFolder(Workspace.open(estate.root)).partition("container", "c1", ON)


def tear_first_reads(monkeypatch, outcome):
    """Each reader's first read of a file meets a replacement with the same rows, and so gives the outcome."""
    query, torn = Partition.query, set()

    def tearing(partition):
        reader = partition.dataset, sys._getframe(1).f_code, sys._getframe(2).f_code
        if reader in torn:
            return query(partition)
        torn.add(reader)
        shutil.copyfile(partition.path, draft := partition.path.with_suffix(".new"))
        draft.replace(partition.path)
        return f"select * from ({query(partition)}) {TORN[outcome]}"

    monkeypatch.setattr(Partition, "query", tearing)
    return torn


@pytest.mark.parametrize("outcome", TORN)
def test_a_day_is_read_again_if_the_same_rows_were_stored_again_meanwhile(stored, monkeypatch, outcome):
    torn = tear_first_reads(monkeypatch, outcome)
    list(Runner(Periods(Workspace.open(stored.root))).facts([ON]))
    assert settle(stored).teams() == near({"a": 24, "b": 10, "__idle__": 120})
    assert settle(stored).one("select sum(billed_cost) from bill_totals") == 10
    assert {dataset for dataset, *_ in torn} == {"container", "asset", "bill"}


@pytest.mark.parametrize("outcome", TORN)
def test_a_close_never_keeps_the_digest_of_a_torn_read(stored, monkeypatch, outcome):
    partition = container_input(stored)
    tear_first_reads(monkeypatch, outcome)
    assert current_version(partition).digest.startswith("24/"), "the pod has a row for each hour"


def test_facts_that_another_run_removes_before_the_day_is_recorded_are_built_again(stored, monkeypatch):
    read, removed = Tables.read, []

    def removing(tables, name):
        if not removed:
            removed.append(name)
            shutil.rmtree(tables.folder)
        return read(tables, name)

    monkeypatch.setattr(Tables, "read", removing)
    periods = Periods(Workspace.open(stored.root))
    [(_, facts)] = Runner(periods).facts([ON])
    assert (removed, facts.is_whole(), periods.data.days_run()) == (["coverage"], True, [ON])


def test_a_month_is_settled_from_one_delivery_of_a_bill(stored, monkeypatch):
    stored.heartbeat(NEXT_DAY)
    price(stored, DAY, NEXT_DAY)
    read, delivered = StoredDay.read, []

    def moving_part_of_the_charge(workspace, data, day):
        if str(day) == NEXT_DAY and not delivered:
            deliver(stored, charge(4, tags={"team": "b"}), charge(6, NEXT_DAY, tags={"team": "b"}))
            delivered.append(imported(stored))
        return read(workspace, data, day)

    monkeypatch.setattr(StoredDay, "read", moving_part_of_the_charge)
    assert (settle(stored).teams()["b"], delivered) == (10, [10])


def test_an_accepted_gap_that_another_run_fills_meanwhile_is_not_refused(estate, monkeypatch):
    price(estate, DAY, allow_gaps=True)
    build_usage = runner.build_usage

    def filling_the_gap(data, days):
        monkeypatch.setattr(runner, "build_usage", build_usage)
        usage = build_usage(data, days)
        estate.pod("job", gpus=1, team="a")
        price(estate, DAY)
        return usage

    monkeypatch.setattr(runner, "build_usage", filling_the_gap)
    [(_, facts)] = Runner(Periods(Workspace.open(estate.root))).facts([ON])
    assert [row["status"] for row in facts.read("coverage")] == ["complete"]


@pytest.mark.parametrize("interruption", [KeyboardInterrupt(), RuntimeError("Query interrupted")], ids=repr)
def test_an_interrupted_read_is_not_started_again(stored, interruption):
    partition = container_input(stored)

    def read():
        with unchanged({partition: partition.stored().digest}):
            partition.discard()
            raise interruption

    with pytest.raises(type(interruption)):
        read()


def test_a_bad_page_in_a_file_that_nobody_replaced_is_called_damage(stored):
    partition = container_input(stored)
    partition.path.with_suffix(".sha256").unlink()
    with partition.path.open("r+b") as file:
        file.seek(len("PAR1"))
        file.write(bytes(40))
    with pytest.raises(DamagedInputError):
        partition.stored()
