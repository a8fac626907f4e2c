"""What counts when files without a manifest have the same days."""

import pytest

from finops.sources.bills import summing
from tests.support.bills import as_csv, charge, deliver, deliver_file, imported, notes, remarks
from tests.support.estate import DAY, NEXT_DAY, Estate, stamp

THIRD_DAY = "2026-03-04"
EARLY, LATE = (0, "2026-03-10"), (0, "2026-03-12")
RUNS = "export/20260301-20260331"


def put(estate, file, *charges, at=EARLY):
    return deliver_file(estate, as_csv(*charges), file=file, at=at)


def outcome(estate, **options):
    return imported(estate, **options), remarks(estate)


def monthly(cost, **cells):
    return charge(cost, "2026-03-01", ChargePeriodEnd="2026-04-01", **cells)


def hourly(day, hours, cost=1):
    return [
        charge(cost, day, ChargePeriodStart=stamp(hour, day), ChargePeriodEnd=stamp(hour + 1, day)) for hour in hours
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("march.csv", "march (1).csv"),
        ("march (1).csv", "march.csv"),
        ("monday/bill.csv", "tuesday/bill.csv"),
        (f"{RUNS}/one/part.csv", f"{RUNS}/two/part.csv"),
    ],
)
def test_the_later_delivery_counts_though_it_arrives_first(estate, first, second):
    assert imported(put(estate, second, charge(101), charge(100, NEXT_DAY), monthly(62), at=LATE)) == 263
    assert outcome(put(estate, first, charge(100), charge(140, NEXT_DAY), monthly(31))) == (263, [])
    estate.settings["bills"][0]["deliveries"] = "add"
    assert outcome(estate) == (263 + 271, [])


def test_a_copy_that_renews_a_files_time_does_not_make_it_the_later(estate):
    put(estate, "a.csv", charge(101), charge(100, NEXT_DAY), charge(100, THIRD_DAY))
    assert outcome(put(estate, "b.csv", charge(100), charge(40, NEXT_DAY), at=LATE)) == (301, [])
    restated = charge(90), charge(100, NEXT_DAY), charge(100, THIRD_DAY)
    assert imported(put(estate, "c.csv", *restated, at=(0, "2026-03-13"))) == 290
    put(estate, "a.csv", charge(101), charge(100, NEXT_DAY), charge(100, THIRD_DAY), at=(0, "2026-03-20"))
    assert outcome(estate) == (290, [])


def test_a_second_download_may_have_other_tags_and_the_same_time(estate):
    put(estate, "march.csv", charge(5, tags={"team": "a"}))
    put(estate, "march (1).csv", charge(4, tags={"team": "b"}))
    assert outcome(estate, columns="tags ->> 'team', billed_cost") == ([("b", 4)], [])


def test_the_files_of_a_bill_that_is_split_all_count(estate):
    splits = {
        "account": {"account": "other"},
        "account (1)": {"account": "third"},
        "service": {"service": "S3"},
        "team": {"tags": {"team": "a"}},
        "region": {"RegionId": "north"},
        "resources/x": {"ResourceId": "x"},
    }
    put(estate, "plain.csv", charge(1))
    for number, (name, cells) in enumerate(splits.items(), 1):
        put(estate, f"{name}.csv", charge(2**number, **cells))
    assert outcome(estate) == (127, [])
    (estate.root / "bills/cloud/team.csv").unlink()
    assert outcome(put(estate, "service.csv", charge(9, service="S3"), at=LATE)) == (128, ["bill_files_gone"])


@pytest.mark.parametrize(
    ("other", "at", "left_out"),
    [
        ([charge(3)], LATE, "3.00 EUR"),
        ([charge(1), charge(2, service="S3"), charge(4, service="EBS"), charge(0)], EARLY, "7.00 EUR"),
    ],
    ids=["an excerpt", "neither is the later"],
)
def test_what_may_count_twice_is_left_out_with_its_amount(estate, other, at, left_out):
    put(estate, "all.csv", charge(1), charge(2, service="S3"), charge(4, service="EBS"))
    assert outcome(put(estate, "more.csv", *other, at=at)) == (7, ["bill_files_alike"])
    assert f"{left_out} is left out" in notes(estate).remarks[0].message
    (estate.root / "bills/cloud/more.csv").unlink()
    assert outcome(estate, replace_inputs=True) == (7, [])


@pytest.mark.parametrize("is_run_between", [False, True])
def test_a_part_that_an_earlier_export_left_behind_counts_only_for_what_is_not_restated(estate, is_run_between):
    put(estate, "focus-001.csv", charge(2, NEXT_DAY), charge(4, THIRD_DAY))
    if is_run_between:
        assert imported(put(estate, "focus-000.csv", charge(1))) == 7
    put(estate, "focus-000.csv", charge(1), charge(8, NEXT_DAY), at=EARLY if is_run_between else LATE)
    assert outcome(estate) == (1 + 8 + 4, [])


def test_parts_add_up_whichever_is_written_again(estate):
    put(estate, "part-1.csv", charge(1))
    assert outcome(put(estate, "part-2.csv", charge(2, service="S3"))) == (3, [])
    assert outcome(put(estate, "part-1.csv", charge(4), at=LATE)) == (6, [])
    assert outcome(put(estate, "part-1.csv", charge(8), at=LATE)) == (10, [])
    assert outcome(put(estate, "part-3.csv", charge(16), at=LATE)) == (26, [])
    assert outcome(put(estate, "part-4.csv", charge(16), at=LATE)) == (26, ["bill_files_alike"])
    assert notes(estate).remarks[0].costs == {"EUR": 16}
    estate.settings["bills"][0]["deliveries"] = "add"
    assert outcome(estate) == (42, [])


def test_a_file_of_the_latest_days_adds_to_those_that_it_had(estate):
    fee = monthly(31, ChargeCategory="Purchase")
    assert imported(deliver(estate, charge(1, "2026-03-01"), charge(2), fee, monthly(62, ChargeCategory="Tax"))) == 96
    tax = monthly(93, ChargeCategory="Tax")
    assert imported(deliver(estate, charge(4), charge(8, NEXT_DAY), tax)) == 1 + 4 + 8 + 31 + 93
    assert outcome(deliver(estate, charge(16, THIRD_DAY))) == (153, [])
    assert imported(deliver(estate)) == 153
    assert len(notes(estate).hours) == 4
    days = ("2026-03-01", DAY, NEXT_DAY, THIRD_DAY)
    assert outcome(deliver(estate, *(charge(1, day) for day in days))) == (4, []), "a whole month withdraws the fees"


def test_daily_files_that_each_have_the_tax_so_far_count_it_once(estate):
    first = [charge(1, "2026-03-01", service=service) for service in "abc"]
    put(estate, "2026-03-01.csv", *first, monthly(31, ChargeCategory="Tax"))
    assert outcome(put(estate, "2026-03-02.csv", charge(4), monthly(62, ChargeCategory="Tax"))) == (3 + 4 + 62, [])


def test_a_file_of_the_latest_hours_keeps_the_rest_of_its_first_day(estate):
    assert imported(deliver(estate, *hourly(DAY, range(24)), *hourly(NEXT_DAY, range(24)))) == 48
    assert imported(deliver(estate, *hourly(NEXT_DAY, range(6, 24)), *hourly(THIRD_DAY, range(6)))) == 54
    assert imported(deliver(estate, *hourly(THIRD_DAY, range(6, 24)))) == 72


def test_an_overwritten_file_withdraws_rows_but_no_account(estate):
    assert imported(deliver(estate, charge(1), charge(2, service="S3"), charge(4, account="other"))) == 7
    assert outcome(deliver(estate, charge(8))) == (8 + 4, ["bill_files_gone"])
    assert outcome(deliver(estate, charge(8), charge(5, account="renamed"))) == (8 + 5, [])
    assert outcome(deliver(estate, charge(1, account="stranger"))) == (13, ["bill_files_gone", "bill_files_alike"])
    assert notes(estate).remarks[1].costs == {"EUR": 1}
    assert outcome(deliver(estate, charge(1, account="stranger"), deliveries="add")) == (14, [])


def daily(*costs, **cells):
    return [charge(cost, f"2026-03-{day:02}", **cells) for day, cost in enumerate(costs, 2) if cost]


def test_a_file_that_is_overwritten_by_an_excerpt_erases_nothing(estate):
    rows = [row for service in "abc" for row in daily(10, 20, service=service)]
    assert imported(deliver(estate, *rows)) == 90
    assert outcome(deliver(estate, *rows[:2])) == (90, ["bill_files_gone", "bill_files_alike"])
    assert outcome(deliver(estate, *rows, charge(5, THIRD_DAY))) == (95, [])
    assert imported(deliver(estate, *rows[:2])) == 95
    assert outcome(estate, replace_inputs=True) == (30, [])


@pytest.mark.parametrize(
    ("costs", "total", "codes"),
    [
        pytest.param([-10, -10, -10], 270, [], id="refunds"),
        pytest.param([0, -20, 0], 280, [], id="a refund"),
        pytest.param([5, -2, 5], 300, ["bill_files_alike"], id="differences"),
        pytest.param([0, 30, 0], 300, ["bill_files_alike"], id="more for one day"),
        pytest.param([0, 0, 5, 100], 400, ["bill_files_alike"], id="the next day, with a late row"),
        pytest.param([90, 90, 60], 240, [], id="repriced"),
    ],
)
def test_a_file_of_corrections_does_not_replace_what_it_corrects(estate, costs, total, codes):
    put(estate, "march.csv", *daily(100, 100, 100))
    assert outcome(put(estate, "more.csv", *daily(*costs), at=LATE)) == (total, codes)


@pytest.mark.parametrize(
    ("name", "rows", "total", "codes"),
    [
        pytest.param("march (1)", daily(10, 21, 32, ResourceId="x"), 63, ["bill_files_alike"], id="by resource"),
        pytest.param("detail", daily(10, 20, 32, service="EC2"), 62, ["bill_files_alike"], id="under other names"),
        pytest.param("invoice", [monthly(62)], 62, ["bill_files_alike"], id="by month"),
        pytest.param("fee", [monthly(31)], 62 + 31, [], id="a fee"),
        pytest.param("storage", daily(11, 20, 31, service="S3"), 62 + 62, [], id="another service"),
    ],
)
def test_the_same_cost_in_other_detail_counts_once(estate, name, rows, total, codes):
    put(estate, "march.csv", *daily(10, 20, 32))
    assert outcome(put(estate, f"{name}.csv", *rows, at=LATE)) == (total, codes)


def test_steady_charges_of_one_size_in_two_files_both_count(estate):
    put(estate, "one.csv", *daily(10, 10, 10, 10, ResourceId="x"))
    assert outcome(put(estate, "two.csv", *daily(10, 10, 10, 10, ResourceId="y"), at=LATE)) == (80, [])


@pytest.mark.parametrize(
    ("first", "second", "total", "codes"),
    [
        ({"BillingAccountId": "1", "account": ""}, {"BillingAccountId": "2", "account": ""}, 31 + 62, []),
        ({"account": ""}, {"BillingAccountId": "2", "account": ""}, 62, []),
        ({"account": ""}, {"ProviderName": "Other", "account": ""}, 62, ["bill_files_alike"]),
        ({"InvoiceId": "1041"}, {"InvoiceId": "1077"}, 62, ["bill_files_alike"]),
        ({}, {"InvoiceId": "1077"}, 62, []),
        ({"BillingCurrency": "USD"}, {}, 62, ["bill_files_alike"]),
        ({"ChargeCategory": "Credit"}, {"ChargeCategory": "Credit"}, 62, ["bill_files_alike"]),
    ],
)
def test_one_invoice_does_not_replace_another(estate, first, second, total, codes):
    put(estate, "first.csv", monthly(31, **first))
    assert outcome(put(estate, "second.csv", monthly(62, **second), at=LATE)) == (total, codes)


def test_a_row_that_moves_to_another_billing_month_counts_once(estate):
    assert imported(deliver(estate, charge(1), charge(2, "2026-03-31"))) == 3
    deliver(estate, charge(1), charge(2, "2026-03-31", BillingPeriodStart="2026-04-01"))
    assert imported(estate, "month(day), billed_cost") == [(3, 1), (4, 2)]


@pytest.mark.parametrize(("cost", "at"), [(5, EARLY), (6, LATE)])
def test_of_files_that_differ_in_their_tags_one_is_left_out(estate, cost, at):
    put(estate, "a.csv", charge(5, tags={"team": "a"}))
    assert outcome(put(estate, "b.csv", charge(cost, tags={"team": "b"}), at=at)) == (cost, ["bill_files_alike"])
    assert notes(estate).remarks[0].costs == {"EUR": 5}


def three_billed_days(root):
    estate = Estate(root)
    assert imported(deliver(estate, *daily(10, 20, 40))) == 70
    return estate


@pytest.mark.parametrize(
    ("costs", "total", "codes"),
    [
        pytest.param([0, 30, 40], 70, [], id="from the first day"),
        pytest.param([10, 0, 60.5], 70.5, [], id="to the next day"),
        pytest.param([25, 45, 0], 70, [], id="divided over two"),
        pytest.param([10, 0, 41], 71, ["bill_files_gone"], id="only lacking"),
        pytest.param([10, 0, 64], 74, ["bill_files_alike"], id="repriced"),
        pytest.param([10, 0, 40, 23], 73, ["bill_files_alike"], id="to a new day"),
        pytest.param([10, 0, 40, 41], 111, ["bill_files_gone"], id="lacking, beside a usual day"),
        pytest.param([0, 20, 47], 77, [], id="shorter, and its last day has grown"),
        pytest.param([0, 20, 49.9, 30], 109.9, [], id="rolled on"),
        pytest.param([0, 20, 50, 30], 110, [], id="rolled on, and its unfinished day grew by as much"),
        pytest.param([0, 31, 40, 30], 101, ["bill_files_alike"], id="rolled on, and repriced"),
    ],
)
def test_use_that_the_vendor_moves_to_another_day_counts_once(built_once, tmp_path, costs, total, codes):
    estate = built_once(three_billed_days).copy_to(tmp_path / "own")
    assert (float(imported(deliver(estate, *daily(*costs)))), remarks(estate)) == (total, codes)


def test_a_months_last_day_may_move_to_a_new_day_of_the_next(estate):
    kept = charge(11, "2026-03-29"), charge(7, "2026-03-30")
    imported(deliver(estate, *kept, charge(23, "2026-03-31")))
    assert outcome(deliver(estate, *kept, charge(23, "2026-04-01"), charge(5, "2026-04-02"))) == (46, [])


def test_use_that_may_have_moved_stays_aside_until_its_day_is_delivered_again(estate):
    imported(deliver(estate, charge(10), charge(20, NEXT_DAY), charge(40, THIRD_DAY)))
    for cost in (64, 40):
        assert outcome(deliver(estate, charge(10), charge(cost, THIRD_DAY))) == (10 + cost, ["bill_files_alike"])
        assert notes(estate).remarks[0].costs == {"EUR": 20}
    assert outcome(deliver(estate, charge(10), charge(21, NEXT_DAY), charge(40, THIRD_DAY))) == (71, [])


def test_growth_accounts_for_no_more_days_than_its_amount(estate):
    days = [f"2026-03-{day:02}" for day in range(2, 7)]
    imported(deliver(estate, *(charge(10, day) for day in days)))
    assert imported(deliver(estate, charge(20, days[3]), charge(10, days[4]))) == 50


@pytest.mark.parametrize(
    ("files", "cost", "total", "codes"),
    [
        pytest.param("march april march april", 60, 70, [], id="a file for each month"),
        pytest.param("march april march april", 64, 74, ["bill_files_alike"], id="repriced"),
        pytest.param("march april march april", 41, 71, ["bill_files_gone"], id="only shorter"),
        pytest.param("bill bill bill bill", 60, 70, [], id="one file"),
        pytest.param("old old new new", 64, 74, ["bill_files_alike"], id="a second file"),
    ],
)
def test_use_that_moves_across_a_months_end_counts_once(estate, files, cost, total, codes):
    def send(names, march, april, at):
        for name in set(names):
            put(estate, f"{name}.csv", *march * (name == names[0]), *april * (name == names[1]), at=(0, at))
        return outcome(estate)

    names, stays = files.split(), charge(10, "2026-03-30")
    send(names[:2], [stays, charge(20, "2026-03-31")], [charge(40, "2026-04-01")], "2026-04-05")
    assert send(names[2:], [stays], [charge(cost, "2026-04-01")], "2026-04-06") == (total, codes)


@pytest.mark.parametrize("second", ["a.csv", "b.csv"])
def test_a_months_only_day_may_move_into_the_next(estate, second):
    imported(put(estate, "a.csv", charge(20, "2026-03-31"), charge(40, "2026-04-01"), at=(0, "2026-04-05")))
    assert outcome(put(estate, second, charge(60, "2026-04-01"), at=(0, "2026-04-06"))) == (60, [])


@pytest.mark.parametrize(
    ("first", "second", "cells"),
    [
        ("part-1.csv", "part-2.csv", {}),
        ("a.csv", "b.csv", {"tags": {"team": "b"}}),
        ("a.csv", "a.csv", {"account": "b"}),
    ],
)
def test_a_file_that_is_left_out_is_stored_and_outlasts_its_deletion(estate, first, second, cells):
    imported(put(estate, first, charge(5)))
    assert imported(put(estate, second, charge(5, **cells))) == 5
    left_out = notes(estate).remarks[-1]
    assert (left_out.code, left_out.costs) == ("bill_files_alike", {"EUR": 5})
    for path in (estate.root / "bills/cloud").iterdir():
        path.unlink()
    assert imported(put(estate, "other.csv", charge(1, THIRD_DAY, account="other"))) == 5 + 1
    assert notes(estate).remarks[-1].costs == {"EUR": 5}
    estate.settings["bills"][0]["deliveries"] = "add"
    assert outcome(estate) == (5 + 5 + 1, [])


@pytest.mark.parametrize("names", ["aaa", "abc"])
def test_exports_that_overlap_within_a_day_replace_only_their_own_hours(estate, names):
    windows = (
        hourly(DAY, range(12)),
        hourly(DAY, range(6, 18), 2),
        hourly(DAY, range(15, 24), 4) + hourly(NEXT_DAY, [0]),
    )
    for hour, (name, rows, total) in enumerate(zip(names, windows, (12, 6 + 24, 6 + 18 + 36 + 1), strict=True)):
        assert outcome(put(estate, f"{name}.csv", *rows, at=(hour, "2026-03-10"))) == (total, [])


def test_a_day_is_held_if_a_later_export_has_its_daily_rows_and_lacks_its_first_hours(estate):
    fee = charge(3, service="Storage")
    imported(put(estate, "a.csv", fee, *hourly(DAY, range(12))))
    assert outcome(put(estate, "a.csv", fee, *hourly(DAY, range(14)), at=LATE)) == (3 + 14, [])
    assert outcome(put(estate, "a.csv", fee, *hourly(DAY, range(6, 24)), at=(0, "2026-03-20"))) == (
        21,
        ["bill_files_alike"],
    )
    assert notes(estate).remarks[0].costs == {"EUR": 3 + 14}


def test_a_large_export_keeps_the_hours_that_it_shares_with_a_later_one(estate, monkeypatch):
    monkeypatch.setattr(summing, "_TIMED_BYTES", len(as_csv(*hourly(DAY, range(12)))))
    imported(put(estate, "march.csv", *hourly(DAY, range(18))))
    assert outcome(put(estate, "march (1).csv", *hourly(DAY, range(14, 24)), at=LATE)) == (24, [])


def test_a_window_of_hours_rolls_into_the_next_month_without_a_finding(estate):
    assert imported(deliver(estate, *hourly("2026-03-30", range(18, 24)), *hourly("2026-03-31", range(18)))) == 24
    assert outcome(deliver(estate, *hourly("2026-03-31", range(18, 24)), *hourly("2026-04-01", range(18)))) == (48, [])
    assert outcome(deliver(estate, *hourly("2026-04-01", range(24)))) == (54, [])


def test_a_correction_for_an_earlier_month_that_a_rolling_export_repeats_counts_once(estate):
    def correction(cost, day):
        return charge(cost, day, BillingPeriodStart="2026-03-01")

    assert imported(deliver(estate, correction(16, "2026-02-10"), charge(1, "2026-03-01"), charge(2))) == 19
    assert outcome(deliver(estate, correction(16, "2026-02-10"), charge(2), charge(4, NEXT_DAY))) == (23, [])
    assert outcome(deliver(estate, correction(32, "2026-02-11"), charge(4, NEXT_DAY), charge(8, THIRD_DAY))) == (63, [])
