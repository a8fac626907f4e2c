"""The exports, including what the official validator lets pass."""

import csv
import json
import re
from collections import defaultdict
from decimal import Decimal

import pyarrow.parquet as pq
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from finops.common.safe_text import folder_name
from finops.engine.database import open_engine, scan
from tests.support.estate import DAY, NEXT_DAY, Estate

HOSTILE = [
    "../../etc",
    "=cmd|' /c calc'!a1",
    "a/b",
    "a%2fb",
    "..",
    "x'); drop table focus; --",
    "zürich\nnord",
    "y" * 300,
]


def fill(estate):
    """Has every kind of row."""
    estate.hardware["classes"]["box"].update(capex={"all": 100_003}, gpu_model="H100")
    estate.serve(DAY, NEXT_DAY)
    estate.pod("train", gpus=1, cores=3, ram=7, team="research", minutes=(0, 50), labels={"nested": "x"})
    estate.pod("system", cores=1, team="platform")
    estate.rows["c1", DAY, 3].clear()
    estate.request(tokens=(1_234_567, 7654), cached=33)
    estate.request(model_id="ext", spend=0.7, team="support", day=NEXT_DAY)
    estate.settings["external_models"] = [{"name": "api", "vendor": "Vendor", "requests": {"model_id": "ext"}}]
    estate.settings["policy"] = {"idle": "proportional", "shared": [{"name": "base", "pods": {"namespace": "system"}}]}
    return estate


def every_kind_of_row(root):
    return fill(Estate(root)).run(DAY, NEXT_DAY)


def first_day_of_every_kind(root):
    estate = fill(Estate(root))
    centres = [
        {"from": "2026-01-01", "value": "old"},
        {"from": DAY, "value": "C'1"},
        {"from": NEXT_DAY, "value": "new"},
    ]
    estate.settings["teams"] = {"directory": {"research": {"cost_centre": centres}}}
    return estate.run()


@pytest.fixture
def full(built_once):
    return built_once(every_kind_of_row)


def rows_of(estate, folder=""):
    with (estate.root / "focus_exports/2026-03" / folder / "focus.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def cost(rows):
    return sum(Decimal(row["EffectiveCost"]) for row in rows)


def test_every_file_agrees_with_the_tables_exactly(full):
    rows = rows_of(full)
    assert len({row["x_RowKind"] for row in rows}) == 10
    parquet = pq.read_table(full.root / "focus_exports/2026-03/focus.parquet")
    assert [Decimal(row["EffectiveCost"]) for row in rows] == parquet["EffectiveCost"].to_pylist()
    for team, total in full.exact("select team, sum(total_cost) from team_cost group by 1"):
        assert rows_of(full, f"teams/{team}") == [row for row in rows if row["x_Team"] == team]
        assert cost(rows_of(full, f"teams/{team}")) == total
    namespaces = full.exact("select namespace, sum(total_cost) from namespace_cost where cluster = 'c1' group by 1")
    assert {name: cost(rows_of(full, f"namespaces/c1/{name}")) for name in ("serving", "train", "system")} == dict(
        namespaces
    )


def test_formats(full):
    for row in rows_of(full):
        for name in ("ChargePeriod", "BillingPeriod"):
            assert re.fullmatch(r"2026-0[34]-0\dT00:00:00Z", row[f"{name}Start"])
            assert row[f"{name}Start"] < row[f"{name}End"]
        assert re.fullmatch(r"-?\d+\.\d+", row["BilledCost"])
        assert row["BilledCost"] == row["EffectiveCost"] == row["ListCost"] == row["ContractedCost"]
        for name in ("Tags", "AllocatedTags", "SkuPriceDetails"):
            assert all(isinstance(value, str | int) for value in json.loads(row[name] or "{}").values())
        standard = {"GpuCount", "CoreCount", "MemorySize"}
        assert all(key in standard or key.startswith("x_") for key in json.loads(row["SkuPriceDetails"] or "{}"))
        assert json.loads(row["AllocatedTags"] or row["Tags"] or "{}").get("team", row["x_Team"]) == row["x_Team"]
    assert '""' not in re.sub(r'"\{.*?\}"(?=,)', "", (full.root / "focus_exports/2026-03/focus.csv").read_text())


def test_usage_is_priced_moves_are_not_and_shares_sum_to_one(full):
    ratios = defaultdict(list)
    for row in rows_of(full):
        if row["x_RowKind"] in ("Allocated", "Idle", "Unobserved", "SelfHostedTokens", "ExternalTokens"):
            assert (row["ChargeCategory"], bool(row["ConsumedQuantity"])) == ("Usage", True)
            assert (
                abs(Decimal(row["ListUnitPrice"]) * Decimal(row["PricingQuantity"]) - Decimal(row["ListCost"])) < 1e-9
            )
        else:
            assert (row["ChargeCategory"], row["SkuId"], row["PricingQuantity"], row["ListUnitPrice"]) == (
                "Adjustment",
                "",
                "",
                "",
            )
        assert bool(row["AllocatedResourceId"]) == (row["x_RowKind"] == "Allocated")
        assert (row["x_CostBasis"] == "Estimated") == (row["x_RowKind"] == "ExternalTokens")
        if row["AllocatedMethodId"]:
            [element] = json.loads(row["AllocatedMethodDetails"])["Elements"]
            ratios[row["ChargePeriodStart"], row["SkuId"]].append(element["AllocatedRatio"])
    assert [sum(shares) for shares in ratios.values()] == pytest.approx([1] * 6, abs=1e-12)


@pytest.mark.parametrize(
    ("spoil", "rule"),
    [
        ("ChargeFrequency = 'Weekly'", "enumerations"),
        ("PricingQuantity = null", "usage has a quantity"),
        ("EffectiveCost = EffectiveCost + 1", "the four costs"),
        ("ListUnitPrice = ListUnitPrice * 2", "price times quantity"),
        ("ListUnitPrice = -1", "not negative"),
        ("ChargePeriodEnd = ChargePeriodStart", "periods end"),
        ("AllocatedMethodId = null", "names its method"),
        ("ServiceName = null", "mandatory"),
        ('AllocatedMethodDetails = \'{"Elements":[{"AllocatedRatio":0.001}]}\'', "ratios"),
    ],
)
def test_our_own_check_catches_one_spoiled_row(full, spoil, rule):
    with open_engine() as engine:
        engine.provide_table("focus", f"from {scan([full.root / 'focus_exports/2026-03/focus.parquet'])}")
        engine.connection.execute(f"update focus set {spoil} where x_Namespace = 'train' and SkuMeter = 'GPU'")
        assert any(rule in row["rule"] for row in engine.read("focus_violation"))


@pytest.mark.parametrize(("version", "standard_columns"), [("1.4", 65), ("1.3", 65), ("1.2", 57), ("1.0", 43)])
def test_versions_and_their_metadata(built_once, tmp_path, version, standard_columns):
    estate = built_once(first_day_of_every_kind).copy_to(tmp_path / "copy")
    estate.settings["focus_version"] = version
    rows = rows_of(estate.run(offline=True))
    assert list(rows[0])[standard_columns:] == ["x_Team", "x_Namespace", "x_RowKind", "x_CostBasis", "x_CostCentre"]
    assert {row["x_Team"]: row["x_CostCentre"] for row in rows if row["x_Team"] in ("research", "platform")} == {
        "research": "C'1",
        "platform": "platform",
    }
    metadata = json.loads((estate.root / "focus_exports/2026-03/metadata.json").read_text())
    assert metadata["Schema"][0]["FocusVersion"] == version
    assert [column["ColumnName"] for column in metadata["Schema"][0]["ColumnDefinition"]] == list(rows[0])
    deprecated = [
        column["ColumnName"] for column in metadata["Schema"][0]["ColumnDefinition"] if "Deprecated" in column
    ]
    assert deprecated == ["ProviderName", "PublisherName"] * (version == "1.3")
    assert [name in rows[0] for name in ("ProviderName", "PublisherName")] == [version < "1.4"] * 2
    assert [name in rows[0] for name in ("InvoiceDetailId", "CommitmentProgramEligibilityDetails")] == [
        version == "1.4"
    ] * 2
    if version >= "1.3":
        assert [sector["TimeSectorComplete"] for sector in metadata["Recency"][0]["TimeSectors"]] == [False]
    else:
        assert all(json.loads(row["Tags"]) == {"team": row["x_Team"], "namespace": row["x_Namespace"]} for row in rows)
    assert estate.one("select count(*) from (describe focus)") == 69


def test_hostile_names_stay_text_and_in_their_folders(estate):
    estate.serve()
    for name in HOSTILE:
        estate.request(team=name)
    estate.pod("job", namespace="../up", gpus=1)
    assert set(estate.run().teams("self_hosted_token_cost")) == set(HOSTILE)
    month = estate.root / "focus_exports/2026-03"
    assert (
        len(list(month.glob("teams/*/focus.csv"))) == len(list(month.glob("teams/*/showback.html"))) == len(HOSTILE) + 3
    )
    assert {path.parent.name for path in month.glob("namespaces/c1/*/focus.csv")} == {"serving", "%2E.%2Fup"}
    assert "'=cmd|' /c calc'!a1" in {row["x_Team"] for row in rows_of(estate)}


def test_a_team_that_is_gone_leaves_no_folder(ran):
    ran.settings["teams"] = {"aliases": {"a": "new"}}
    ran.run(offline=True)
    assert {path.name for path in (ran.root / "focus_exports/2026-03/teams").iterdir()} == {"new", "__idle__"}
    assert {path.name for path in (ran.root / "focus_exports").iterdir()} == {"2026-03", "all-months", "index.html"}
    assert {path.name for path in (ran.root / "focus_exports/all-months/teams").iterdir()} == {"new", "__idle__"}


@settings(derandomize=True, database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow])
@given(st.lists(st.text("a./%2F~\\é\0", min_size=1, max_size=120), min_size=2, unique=True))
def test_no_two_names_share_a_folder(names):
    folders = [folder_name(name) for name in names]
    assert len(set(folders)) == len(names)
    assert all(re.fullmatch(r"[\w%][\w%.~-]{0,99}", folder, re.ASCII) for folder in folders)


def test_a_line_break_in_a_name_stays_in_its_row(estate):
    name = 'two\n"lines"'
    estate.pod("job", gpus=1, team=name)
    estate.pod("other", gpus=2, team="z")
    folder = estate.run().root / "focus_exports/2026-03"
    for place, teams in {"": {name, "z", "__idle__"}, "teams/z": {"z"}, "namespaces/c1/job": {name}}.items():
        with (folder / place / "focus.csv").open(newline="") as file:
            assert {row["x_Team"] for row in csv.DictReader(file)} == teams
