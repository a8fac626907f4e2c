"""Each shortcut that saves time gives what the long way does."""

import json

import pytest

from finops.sources.gateways import staging
from finops.stages import build as stage_build
from finops.store import data_folder
from finops.store.inputs import Partition
from tests.pipeline.test_properties import DAYS, random_estate
from tests.support.estate import DAY, NEXT_DAY, moment, spend_row

pytestmark = pytest.mark.usefixtures("late_clock")


def test_new_prices_and_rules_read_no_inputs_and_give_the_rows_of_a_fresh_run(tmp_path, monkeypatch):
    estate, _ = random_estate(tmp_path / "kept", 2)
    estate.run(*DAYS)
    estate.hardware["sites"]["lab"]["pue"] = 2
    estate.settings["teams"] = {"rules": [{"team": "z", "namespace": "pod-*"}], "aliases": {"a": "b"}}
    with monkeypatch.context() as patch:
        # A bill's stored rows are its usage.
        patch.setattr(Partition, "check", lambda one: one.dataset == "bill" or pytest.fail("an input was read"))
        estate.run(DAYS[-1], offline=True)
    assert estate.tables() == estate.fresh_copy(tmp_path / "fresh").run(*DAYS).tables()


def test_a_large_day_gives_the_same_rows_on_all_cores(tmp_path, monkeypatch):
    estate, _ = random_estate(tmp_path / "small", 2)
    expected = estate.run(DAYS[0]).tables()
    monkeypatch.setattr(data_folder, "_LARGE_DAY_BYTES", 0)
    monkeypatch.setattr(stage_build, "_MANY_ROWS", 0)
    assert estate.fresh_copy(tmp_path / "large").run(DAYS[0]).tables() == expected


def test_a_new_month_leaves_older_exports_alone(estate):
    days = "2026-01-31", "2026-02-01", DAY, NEXT_DAY
    estate.heartbeat(*days)
    page = estate.run(*days[:2]).root / "focus_exports/2026-01/index.html"
    written = page.stat().st_mtime_ns
    assert estate.run(DAY).run(NEXT_DAY).sql("select day, total_cost from team_cost order by 1") == [
        (day, 144) for day in days
    ]
    assert page.stat().st_mtime_ns == written


@pytest.mark.on_demand
def test_tidy_logs_read_directly_beside_untidy_ones(estate, monkeypatch):
    def lines(first, **fields):
        rows = (spend_row(first + one, at=moment(12), tokens=(100, 7), cached=40, **fields) for one in range(200))
        return "".join(json.dumps(row) + "\n" for row in rows)

    read_directly, add = [], staging.Staging.add_tidy_files
    monkeypatch.setattr(staging, "LEAST_DIRECT_BYTES", 1)
    monkeypatch.setattr(
        staging.Staging, "add_tidy_files", lambda *given: read_directly.append(add(*given)) or read_directly[-1]
    )
    estate.serve()
    estate.log()
    as_text = json.dumps(
        {"user_api_key_team_alias": "text", "usage_object": {"prompt_tokens_details": {"cached_tokens": 1}}}
    )
    estate.put(f"in/g1/{DAY}.a[1]", lines(0) + lines(0, team="copy", status="failure"))
    estate.put(f"in/g1/{DAY}.b", lines(1000, team="broken") + '{"CANARY": \n' + lines(2000, team="broken"))
    estate.put(f"in/g1/{DAY}.c", lines(3000, metadata=as_text))
    estate.put(f"in/g1/{DAY}.d", lines(4000, team="untimed") + '{"request_id": "x"}\n')
    estate.run()
    assert read_directly == [{0}]
    assert estate.sql(
        "select team, requests, input_tokens, cached_tokens, output_tokens from token_cost order by 1"
    ) == [
        ("broken", 400, 40_000, 16_000, 2800),
        ("search", 200, 20_000, 8000, 1400),
        ("text", 200, 20_000, 200, 1400),
        ("untimed", 200, 20_000, 8000, 1400),
    ]
    assert f"{DAY}.b line 201, in/g1/{DAY}.d line 201" in estate.one(
        "select message from findings where code = 'malformed_lines'"
    )
    assert "CANARY" not in estate.stored_text()
