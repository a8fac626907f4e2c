"""The cells of a FOCUS bill, as each vendor and version writes them."""

import gzip
import shutil
from datetime import date
from decimal import Decimal

import duckdb
import pytest

from finops.common.errors import FinopsError
from tests.support.bills import as_csv, charge, deliver, deliver_file, imported, notes, remarks, stored
from tests.support.estate import DAY, NEXT_DAY, Estate

TIMES = "timestamp '2026-03-01' as BillingPeriodStart, timestamp '2026-03-02 05:00:00' as ChargePeriodStart"


@pytest.fixture
def sample(shared, estate):
    def use(name, **settings):
        content = (shared / "sources/bills/samples" / name).read_bytes()
        return deliver_file(estate, content, file=name, **settings)

    return use


def parquet(estate, query):
    duckdb.connect().execute(f"copy ({query}) to '{estate.put('made.parquet', '')}'")
    return deliver_file(estate, (estate.root / "made.parquet").read_bytes(), file="bill.parquet")


@pytest.mark.on_demand
def test_the_foundations_sample_gives_its_totals_to_the_last_place(sample):
    estate = sample("focus-1.0-aws-azure-oracle.csv.gz")
    estate.settings["teams"] = {"label": "environment"}
    columns = "provider, month(day), sum(records), sum(billed_cost), sum(effective_cost)"
    assert imported(estate, columns, "2024-09-01") == [
        ("AWS", 9, 942, Decimal("18.00663861840"), 13),
        ("Microsoft", 9, 51, Decimal("1.97651418586"), Decimal("1.97651418586")),
        ("Oracle", 9, 6, Decimal("0.29707392473"), 0),
        ("Oracle", 10, 1, Decimal("0.24"), 0),
    ]
    assert stored(estate, "category, sum(records)") == [("Adjustment", 2), ("Credit", 1), ("Usage", 997)]
    assert stored(estate, "tags ->> 'environment', sum(billed_cost)") == [
        ("dev", Decimal("17.67816747540") + Decimal("0.52507392473")),
        ("prod", Decimal("2.03082084220") + Decimal("0.012")),
        (None, Decimal("-1.70234969920") + Decimal("1.97651418586")),
    ]
    assert remarks(estate, day="2024-09-01") == []


@pytest.mark.parametrize(
    ("name", "totals"),
    [
        ("commitment_discount_usage_scenario_3", (2, 0, 1, 0.25)),
        ("one_hundred_percent_utilization_with_commitment_discount_flexibility_with_2_resources", (3, 2, 2, 0)),
        ("zero_percent_utilization_without_commitment_discount_flexibility", (3, 3.5, 3.5, 1.5)),
    ],
)
def test_the_specifications_examples(sample, name, totals):
    estate = sample(f"spec-1.2/{name}.csv", currency="USD")
    columns = "sum(records), sum(billed_cost), sum(effective_cost), sum(if(is_unused, effective_cost, 0))"
    assert imported(estate, columns, "2023-01-01") == [totals]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("azure-native-amortized.csv.gz", "amortized.csv.gz is no FOCUS bill: it lacks the columns BilledCost"),
        ("spec-1.2/saas_spend_agreements_b1.csv", r"b1.csv, row 2: BillingPeriodStart is '4/1/25'.* four-digit year"),
    ],
)
def test_samples_that_are_refused(sample, name, message):
    with pytest.raises(FinopsError, match=message):
        imported(sample(name))


def test_every_spelling_of_a_time_and_a_number(estate):
    times = ["T23:00:00Z", "T23:00Z", "T23:00:00.000Z", " 23:00:00", " 23:00:00 UTC"]
    starts = [*(DAY + time for time in times), f"{NEXT_DAY}T01:00:00+02:00", "1772492400000"]
    costs = ["2.5E-9", "-1", "0.000000000000000001", " 3 ", "+4", "5.", "6e0"]
    rows = [charge(cost, ChargePeriodStart=start, Tags="NULL") for cost, start in zip(costs, starts, strict=True)]
    text = "\ufeff" + as_csv(*rows).replace("\r\n", "\r\n\r\n")
    deliver_file(estate, gzip.compress(text.encode()), file="part.csv.gz")
    assert imported(estate, "day, sum(billed_cost)") == [(date(2026, 3, 2), Decimal("17.000000002500000001"))]


def test_lines_may_end_in_different_ways_or_hold_only_spaces(estate):
    text = as_csv(charge(1), charge(2, service="Café")).replace("\r\n", "\n  \n", 1)
    assert imported(deliver_file(estate, text), "service, billed_cost") == [("Café", 2), ("Compute", 1)]


@pytest.mark.parametrize(
    "pack",
    [
        lambda text: gzip.compress(text[:300]) + gzip.compress(text[300:]),
        lambda text: gzip.compress(text) + bytes(512),
        lambda text: gzip.compress(text.decode().encode("utf-16")),
        lambda text: gzip.compress(b"A title\r\n" + text),
        lambda text: gzip.compress(text.replace(b"\r\n", b"\n", 1)),
    ],
)
def test_gzip_in_its_rarer_forms(estate, pack):
    assert imported(deliver_file(estate, pack(as_csv(charge(1), charge(2), charge(4)).encode()))) == 7


def test_names_of_other_versions_and_equal_rows(estate):
    header = "billedcost,AmortizedCost,BillingCurrency,BillingPeriodStart,ChargePeriodStart,"
    old = "Provider,InvoiceIssuer,ChargeType,ChargeSubcategory\n"
    new = "ProviderName,ServiceProviderName,Tags,AllocatedTags\n"
    start = f"1,2,eur,2026-03-01,{DAY},"
    deliver_file(estate, header + old + f"{start}Old,Old Ltd,usage,Unused Commitment\n" * 2, file="old.csv")
    tags = '"{""team"": ""host""}","{""team"": ""guest""}"'
    deliver_file(estate, f"{header}{new}{start}Market,Seller,{tags}\n", file="new.csv")
    assert imported(estate, "provider, issuer, category, is_unused, tags, currency, effective_cost") == [
        ("Old", "Old Ltd", "Usage", True, None, "EUR", 4),
        ("Seller", "Seller", None, False, '{"team":"guest"}', "EUR", 2),
    ]


def test_aws_parquet_has_doubles_and_a_map_of_tags(estate):
    costs = "(0.08 / 12)::double as BilledCost, 0.1::double as EffectiveCost, 'USD' as BillingCurrency"
    tags = "map {'user:team': 'a', 'owner': 'CANARY'} as Tags, '0012' as SubAccountId"
    parquet(estate, f"select {costs}, {TIMES}, {tags} from range(12)")
    assert imported(estate, "sub_account, tags, effective_cost") == [("0012", '{"team":"a"}', Decimal("1.2"))]
    assert "CANARY" not in estate.stored_text()


def test_google_has_lists_of_labels(estate):
    costs = "1.5::decimal(38, 9) as BilledCost, BilledCost as EffectiveCost, 'EUR' as BillingCurrency"
    own = "if(range = 0, [{'Key': 'team', 'Value': 'own'}], []) as x_Labels"
    project = "[{'Key': 'team', 'Value': 'project'}] as x_ProjectLabels"
    parquet(estate, f"select {costs}, {TIMES.replace('timestamp', 'timestamptz')}, {own}, {project} from range(3)")
    assert imported(estate, "tags ->> 'team', billed_cost") == [("own", 1.5), ("project", 3)]


def test_only_wanted_tags_are_kept_and_addresses_are_masked(estate):
    estate.settings["teams"] = {"label": "Org.Team", "rules": [{"team": "x", "bill_tags": {"on": "true"}}]}
    tags = {"Org.Team": "canary@example.com", "on": True, "Oracle-Tags.CreatedBy": "CANARY"}
    deliver(estate, charge(1, tags=tags, ResourceId="CANARY"), charge(2, Tags="{broken"))
    assert imported(estate, "tags ->> 'on', billed_cost") == [("true", 1), (None, 2)]
    assert "canary" not in estate.stored_text().lower()
    assert remarks(estate) == ["bill_tags_unreadable"]


def test_a_row_is_booked_within_its_billing_month(estate):
    march = {"BillingPeriodStart": "2026-03-01T00:00:00Z"}
    deliver(estate, charge(1, "2026-01-15", **march), charge(2, "2026-04-01", **march), charge(4))
    assert imported(estate, "dayofmonth(day), billed_cost") == [(1, 1), (2, 4), (31, 2)]
    assert notes(estate).hours == {date(2026, 3, 2): 24}


def test_a_row_that_spans_days_is_divided_over_them_within_its_billing_period(estate):
    def spanning(cost, service, start, end):
        return charge(cost, service=service, ChargePeriodStart=start, ChargePeriodEnd=end)

    deliver(
        estate,
        spanning(310, "month", "2026-03-01", "2026-03-31T23:59:59Z"),
        spanning(60, "hours", "2026-03-02T18:00Z", "2026-03-05T06:00Z"),
        spanning(100, "year", "2026-03-29", "2027-03-29"),
        spanning(7, "earlier", "2026-01-01", "2026-02-01"),
    )
    columns = "service, min(dayofmonth(day)), count(*), sum(records), sum(billed_cost), round(max(effective_cost), 6)"
    assert imported(estate, columns) == [
        ("earlier", 1, 1, 1, 7, 7),
        ("hours", 2, 4, 1, 60, 24),
        ("month", 1, 31, 1, 310, 10),
        ("year", 29, 3, 1, 100, Decimal("33.333333")),
    ]


@pytest.mark.parametrize("end", ["2026-03-15T00:00:00Z", ""])
def test_a_billing_period_from_the_15th_keeps_its_days(estate, end):
    period = {"BillingPeriodStart": "2026-02-15T00:00:00Z", "BillingPeriodEnd": end}
    fee = charge(28, "2026-02-15", ChargePeriodEnd="2026-03-15", ChargeCategory="Purchase", **period)
    deliver(estate, fee, *(charge(10, day, **period) for day in ("2026-02-28", DAY, "2026-03-14")))
    assert imported(estate, "month(day), sum(billed_cost)") == [(2, 14 + 10), (3, 14 + 20)]
    assert list(notes(estate).hours) == [date(2026, 3, 2), date(2026, 3, 14)]
    following = charge(5, "2026-03-15", BillingPeriodStart="2026-03-15")
    assert imported(deliver(estate, following), "month(day), sum(billed_cost)") == [(2, 24), (3, 39)]


@pytest.mark.settled
def test_with_a_start_in_mid_month_each_day_bears_its_part_of_a_monthly_fee(estate):
    estate.heartbeat()
    estate.settings["start"] = DAY
    deliver(estate, charge(310, "2026-03-01", ChargePeriodEnd="2026-04-01", tags={"team": "a"})).run()
    assert estate.teams("bill_cost") == {"a": 10}


def test_files_that_are_no_bills_are_left_out(estate):
    strays = {
        "README.txt": "We read BilledCost.\n",
        "invoice.pdf": b"%PDF-1.7\n\xff\x00\r",
        "notes": "",
        "a.html": "<html>",
    }
    for name, content in (strays | {"march.csv.crdownload": as_csv(charge(1))[:-9]}).items():
        deliver_file(estate, content, file=name)
    assert imported(estate) == []
    assert (imported(deliver(estate, charge(9))), remarks(estate)) == (9, [])
    for name, content in {"teams.csv": "team,head\n", "march.xlsx": b"PK\x03\x04"}.items():
        deliver_file(estate, content, file=name)
    assert (imported(estate), remarks(estate)) == (9, ["bill_files_unread"])


@pytest.mark.parametrize(
    ("title", "cell", "cuts"),
    [
        ("Tags", '"{""team"": ""ab""}"', [1, 2, 3, 4, 11, 18, 19, 20]),
        ("EffectiveCost", "1200", [1]),
        ("SubAccountId", "0123", [2]),
    ],
)
def test_a_file_that_is_cut_off_in_its_last_cell_is_refused(estate, title, cell, cuts):
    row = f"1200,2026-03-01,{DAY},{cell}"
    text = f"BilledCost,BillingPeriodStart,ChargePeriodStart,{title}\n{row}\n{row}"
    assert imported(deliver_file(estate, text, currency="EUR")) == 2400, "only the line end is missing"
    for cut in cuts:
        with pytest.raises(FinopsError, match=r"bill\.csv, row 3 .*Copy"):
            imported(deliver_file(estate, text[:-cut]))


def test_without_effective_cost_the_billed_is_taken_and_that_is_said(estate):
    deliver_file(estate, f"BilledCost;BillingPeriodStart;ChargePeriodStart\n7;2026-03-01;{DAY}\n", currency="EUR")
    assert imported(estate, "effective_cost") == 7
    assert remarks(estate) == ["bill_without_effective_cost"]


def one_stored_charge(root):
    estate = Estate(root)
    assert imported(deliver(estate, charge(9))) == 9
    return estate


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (as_csv(charge(1), charge("1,5")), "bill.csv, row 3: BilledCost is '1,5', which cannot be read. Write a plain"),
        (as_csv(charge("nan")), "row 2: BilledCost is 'nan'"),
        (as_csv(charge(1, EffectiveCost="NULL")), "row 2: EffectiveCost is empty"),
        (as_csv(charge(1, ChargePeriodStart="26-03-02")), "ChargePeriodStart is '26-03-02'.* four-digit year"),
        (as_csv(charge(1, BillingCurrency="")), "BillingCurrency is empty.* set the bill's `currency`"),
        (as_csv(charge(1, BillingCurrency="CHF")), "exchange_rates.*CHF|CHF.*exchange_rates"),
        (as_csv(charge(1, BillingAccountType="API Key")), "is LiteLLM's FOCUS export"),
        (as_csv(charge(1), charge(2))[:-40], "row 3 has fewer cells"),
        (gzip.compress(as_csv(charge(1)).encode(), mtime=0)[:-9], "bill.csv.*(cut off|damaged)"),
        (gzip.compress(as_csv(*[charge(1)] * 60_000).encode(), mtime=0)[:-8] + bytes(8), "bill.csv.*(cut off|damaged)"),
        (b"PAR1 and no more", "bill.csv is cut off or damaged"),
        ("", "bill.csv is empty"),
        ('{"data": [{"results": []}]}', "Set the bill's `format` to openai"),
    ],
    ids=lambda value: "" if len(value) > 80 or isinstance(value, bytes) else value[:30],
)
def test_a_bad_file_gets_one_message_and_what_was_stored_stays(built_once, tmp_path, content, message):
    estate = built_once(one_stored_charge).copy_to(tmp_path / "own")
    with pytest.raises(FinopsError, match=message) as refusal:
        imported(deliver_file(estate, content))
    assert (stored(estate), str(refusal.value).count("\n")) == (9, 0)


@pytest.mark.parametrize("last", [{"ChargeType": "Credit"}, {"InvoiceId": "1041"}])
def test_a_last_cell_that_is_a_whole_category_or_holds_no_charge_needs_no_line_end(estate, last):
    rows = [charge(9), charge(-2) | last]
    text = as_csv(*rows).replace("ChargeCategory", "Other").replace("ChargeType", "ChargeCategory")
    assert imported(deliver_file(estate, text.rstrip())) == 7


def test_our_own_export_is_no_bill(ran):
    shutil.copytree(ran.root / "focus_exports", ran.root / "copy")
    ran.settings["bills"] = [{"name": "ours", "files": "copy"}]
    with pytest.raises(FinopsError, match="is an export of finops itself"):
        imported(ran)
