"""Which files of a bill count, as each vendor delivers a month again."""

import json
import shutil
from datetime import date

import pytest

from finops.common.errors import SourceError
from finops.sources.bills import reader
from tests.support.bills import as_csv, aws_run, charge, deliver, deliver_file, imported, notes, remarks, stored
from tests.support.estate import DAY, NEXT_DAY

AZURE = "export/20260301-20260331"


def aws(estate, *parts, run=""):
    for name, content in aws_run(*parts, run=run).items():
        deliver_file(estate, content, file=name)
    return estate


def azure(estate, run, submitted, *charges, export="export", last=31, scope="/subscriptions/s", **changes):
    folder = f"{export}/20260301-202603{last:02}/{run}"
    resource = f"{scope}/providers/Microsoft.CostManagement/exports/{export}"
    content = as_csv(*charges)
    blob = {"blobName": f"costs/{folder}/part_0_0001.csv", "byteCount": len(content), "dataRowCount": len(charges)}
    manifest = {
        "exportConfig": {"exportName": export, "resourceId": resource, "type": changes.pop("type", "FocusCost")},
        "runInfo": {"submittedTime": f"{submitted}T05:00:00.1234567Z", "startDate": "2026-03-01T00:00:00"},
        "dataRowCount": len(charges),
        "blobs": [blob | changes] if charges else [],
    }
    if charges:
        deliver_file(estate, content, file=f"{folder}/part_0_0001.csv")
    return deliver_file(estate, json.dumps(manifest), file=f"{folder}/manifest.json")


def test_aws_in_new_folders_counts_the_newest_run(estate):
    assert imported(aws(estate, [charge(1)], [charge(2, service="S3")], run="2026-03-03T05:00:00.000Z-a/")) == 3
    assert imported(aws(estate, [charge(1), charge(8, NEXT_DAY)], run="2026-03-04T05:00:00.000Z-b/")) == 9
    assert remarks(estate) == []


def test_aws_in_place_leaves_out_a_part_that_is_left_over(estate):
    assert imported(aws(estate, [charge(1)], [charge(2, service="S3")])) == 3
    assert imported(aws(estate, [charge(4)])) == 4
    estate.heartbeat()
    assert estate.run(depth="on_demand").findings("bill_files_unlisted") == {"cloud": None}


def test_a_part_that_is_missing_is_refused_and_the_last_delivery_stays(estate):
    assert imported(aws(estate, [charge(1)], run="2026-03-03T05:00:00.000Z-a/")) == 1
    aws(estate, [charge(2)], [charge(4, service="S3")], run="2026-03-04T05:00:00.000Z-b/")
    next(estate.root.rglob("export-00002.csv.gz")).unlink()
    with pytest.raises(SourceError, match=r"Manifest.json lists .*-b/export-00002.csv.gz, which is missing. Copy"):
        imported(estate)
    assert stored(estate) == 1


def test_azure_orders_runs_by_their_time_and_not_by_name_or_arrival(estate):
    assert imported(azure(estate, "aaa", "2026-03-05", charge(5))) == 5
    assert imported(azure(estate, "zzz", "2026-03-04", charge(4))) == 5
    shutil.rmtree(estate.root / f"bills/cloud/{AZURE}/aaa")
    assert (imported(estate), remarks(estate)) == (5, ["bill_files_gone"])
    assert imported(estate, replace_inputs=True) == 4
    assert imported(azure(estate, "mmm", "2026-03-06")) == 4, "a run without rows erases nothing"


@pytest.mark.parametrize("export", ["once", "export"])
def test_a_one_time_export_of_azure_restates_its_own_days_if_it_is_later(estate, export):
    azure(estate, "a", "2026-03-12", charge(1), charge(2, NEXT_DAY), charge(4, "2026-03-11"))
    assert imported(azure(estate, "b", "2026-03-13", charge(8, service="S3"), export=export, last=10)) == 8 + 4
    assert imported(azure(estate, "c", "2026-03-14", charge(16, NEXT_DAY))) == 16
    assert remarks(estate) == []


def test_exports_of_two_resource_groups_add_up(estate):
    azure(estate, "a", "2026-03-12", charge(1, ResourceId="x"), export="x", scope="/subscriptions/s/resourceGroups/x")
    azure(estate, "b", "2026-03-13", charge(2, ResourceId="y"), export="y", scope="/subscriptions/s/resourceGroups/y")
    assert (imported(estate), remarks(estate)) == (3, [])


def test_a_manifest_can_withdraw_a_day_and_an_account(estate):
    assert imported(aws(estate, [charge(1), charge(2, NEXT_DAY), charge(4, account="other")])) == 7
    assert (imported(aws(estate, [charge(8, NEXT_DAY)])), remarks(estate)) == (8, [])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"byteCount": 1}, "has 1 bytes"),
        ({"dataRowCount": 2}, "has 2 rows, and it has 1"),
        ({"type": "Usage"}, "FOCUS"),
    ],
)
def test_azures_manifest_is_checked(estate, change, message):
    with pytest.raises(SourceError, match=message):
        imported(azure(estate, "run", "2026-03-05", charge(5), **change))


def test_oracle_adds_files_and_keeps_those_that_expire(estate):
    first = "FOCUS Reports/2026/03/02/0001000001-00001.csv"
    assert imported(deliver(estate, charge(1), file=first)) == 1
    assert imported(deliver(estate, charge(2), file="FOCUS Reports/2026/03/02/0001000002-00001.csv")) == 3
    (estate.root / "bills/cloud" / first).unlink()
    assert imported(deliver(estate, charge(4, NEXT_DAY), file="FOCUS Reports/2026/03/03/0001000003-00001.csv")) == 7
    assert imported(deliver(estate, charge(4, NEXT_DAY), file="FOCUS Reports/2026/03/03/0001000003-00002.csv")) == 11
    assert (
        imported(deliver(estate, charge(4, NEXT_DAY), file="FOCUS Reports/2026/03/03/0001000003-00002 (1).csv")) == 11
    )


def test_a_file_that_is_renamed_or_replaced_by_another_counts_once(estate):
    assert imported(deliver(estate, charge(1), file="a.csv")) == 1
    folder = estate.root / "bills/cloud"
    (folder / "a.csv").rename(folder / "b.csv")
    assert (imported(estate), remarks(estate)) == (1, [])
    (folder / "b.csv").unlink()
    assert (imported(estate), remarks(estate)) == (1, ["bill_files_gone"])
    assert (imported(deliver(estate, charge(3), file="c.csv")), remarks(estate)) == (3, [])


def test_a_file_that_expires_is_not_replaced_by_one_for_a_later_day(estate):
    assert imported(deliver(estate, charge(1), file="monday.csv")) == 1
    (estate.root / "bills/cloud/monday.csv").unlink()
    assert (imported(deliver(estate, charge(2, NEXT_DAY), file="tuesday.csv")), remarks(estate)) == (
        3,
        ["bill_files_gone"],
    )


def test_an_unchanged_delivery_is_not_read_again(estate, monkeypatch):
    read, sum_file = [], reader.sum_file
    monkeypatch.setattr(reader, "sum_file", lambda *given: read.append(given[-1].name[-7:]) or sum_file(*given))
    imported(deliver(estate, charge(1, "2026-02-10"), file="feb.csv"))
    imported(deliver(estate, charge(2), file="mar.csv"))
    assert imported(estate) == 3
    assert read == ["feb.csv", "mar.csv"]
    estate.settings["teams"] = {"label": "owner"}
    imported(estate)
    assert len(read) == 4, "another tag is wanted"


@pytest.mark.parametrize(("at", "hours"), [((6, NEXT_DAY), 6), ((0, "2026-03-04"), 24), ((0, "1980-01-01"), 24)])
def test_a_day_is_whole_once_it_was_over_at_the_delivery(estate, at, hours):
    imported(deliver_file(estate, as_csv(charge(1, DAY), charge(1, NEXT_DAY)), at=at))
    assert notes(estate).hours == {date(2026, 3, 2): 24, date(2026, 3, 3): hours}


@pytest.mark.parametrize(("at", "hours"), [((1, NEXT_DAY), 6), ((7, NEXT_DAY), 24)])
def test_rows_that_end_early_may_be_late_for_a_day(estate, at, hours):
    imported(deliver_file(estate, as_csv(charge(1, ChargePeriodEnd=f"{DAY}T06:00Z")), at=at))
    assert notes(estate).hours == {date(2026, 3, 2): hours}


def test_one_bad_bill_does_not_keep_another_from_being_stored(estate):
    with pytest.raises(SourceError, match="bills/bad/"):
        imported(deliver(deliver(estate, charge("x"), name="bad"), charge(2)))
    assert stored(estate) == 2
