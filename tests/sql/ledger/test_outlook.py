"""Budgets, forecasts and anomalies, on planted and on quiet ledgers."""

from datetime import date, timedelta
from random import Random

import polars as pl
import pytest

from finops.engine.database import open_engine
from finops.schema.charges import COST_COLUMNS, kind_rows
from tests.support.estate import near

MARCH = [date(2026, 3, 1) + timedelta(days=offset) for offset in range(31)]
FEBRUARY = [date(2026, 2, 1) + timedelta(days=offset) for offset in range(28)]


def entry(day, cost, team="a", workload="web", **fields):
    row = {"day": day, "kind": "Allocated", "team": team, "namespace": "ns", "workload": workload, "resource": "gpu"}
    return row | {"model": None, "bill": None, "description": "", "quantity": 1.0, "cost": float(cost)} | fields


def office(days, **fields):
    """100 on a weekday and 20 at the weekend."""
    return [entry(day, 20 if day.weekday() > 4 else 100, **fields) for day in days]


def outlook(relation, entries, budgets=(), unlogged=()):
    """`unlogged` are the days without the log of the gateway that carries the model `api`."""
    month = {"month": MARCH[0], "first_day": MARCH[0], "days_expected": 31, "organisation": "", "currency": "EUR"}
    month |= {"status": "open", "idle_minutes": 15, "office_from": 7, "office_until": 19, "office_timezone": "UTC"}
    month |= {"year_start": date(2026, 1, 1), "year_end": date(2026, 12, 31)}
    frame = pl.DataFrame(entries, infer_schema_length=None).cast({"model": pl.String, "bill": pl.String})
    with open_engine() as engine:
        engine.provide_rows(
            {"run_month": [month], "team_entry": [{"team": team, "budget": amount} for team, amount in budgets]}
        )
        engine.provide_rows({name: [] for name in ("team_centre", "team_parent", "team_successor", "entry_fallback")})
        engine.provide_rows({"charge_kind": kind_rows()})
        engine.provide_arrow("entries", frame.to_arrow())
        engine.provide_table(
            "day_policy", "select distinct day, 24 as finished_hours from entries where day >= '2026-03-01'"
        )
        for name, where in {"ledger": ">=", "prior_ledger": "<"}.items():
            engine.provide_table(
                name, f"select * replace (as_money(cost) as cost) from entries where day {where} '2026-03-01'"
            )
        columns = ", ".join(f"{'sum(cost)' if name == 'direct_cost' else 0} as {name}" for name in COST_COLUMNS)
        totals = f"select day, team, team as cost_centre, sum(cost) as total_cost, {columns} from ledger"
        engine.provide_table("team_cost", f"{totals} group by day, team")
        engine.provide_table("active_team", "select day, team from team_cost")
        engine.provide_table("year_rollup_cost", "from team_cost limit 0")
        missing = pl.DataFrame({"day": pl.Series(unlogged, dtype=pl.Date)}).to_arrow()
        engine.provide_arrow("missing", missing)
        for name, where in {"day_finding": ">=", "prior_findings": "<"}.items():
            found = "select day, 'gateway_logs_missing' as code, 'g' as subject from missing"
            engine.provide_table(name, f"{found} where day {where} '2026-03-01'")
        engine.provide_table("unlogged_day", "select day, code, subject as model from day_finding limit 0")
        engine.provide_table("day_model", "select 'api' as model, null::varchar as host_model")
        engine.provide_table("prior_deployments", "select 'g' as gateway, 'api' as model")
        engine.provide_table("deployments", "from prior_deployments limit 0")
        return engine.read(relation)


@pytest.mark.parametrize("days", [MARCH[:3], MARCH[:13], FEBRUARY + MARCH[:1]])
def test_the_forecast_allows_for_weekdays(days):
    [status] = outlook("budget_status", office(days))
    assert float(status["forecast"]) == near(22 * 100 + 9 * 20)
    assert status["cost"] <= status["forecast_low"] <= status["forecast"] <= status["forecast_high"]


def test_the_range_holds_on_noisy_months_and_closes_with_the_month():
    random = Random(3)
    month = [
        row | {"cost": row["cost"] + random.gauss(0, 8)}
        for team in range(200)
        for row in office(MARCH, team=f"t{team}")
    ]
    final = {row["team"]: row for row in outlook("budget_status", month)}
    assert all(row["forecast_low"] == row["cost"] == row["forecast_high"] for row in final.values())
    halfway = outlook("budget_status", [row for row in month if row["day"].day <= 15])
    assert all(row["forecast_low"] <= final[row["team"]]["cost"] <= row["forecast_high"] for row in halfway)
    # Twelve weekdays and four weekend days are still to come, and a fifth of them is 256.
    assert all(240 < row["forecast_high"] - row["forecast"] < 310 for row in halfway)


def test_a_models_owner_is_not_forecast_by_its_callers_week():
    days = MARCH[1:7]
    pods = [entry(day, 100, model="llm") for day in days]
    offsets = [entry(day, -5 if day.weekday() > 4 else -119, kind="ServingOffset", model="llm") for day in days]
    [status] = outlook("budget_status", pods + offsets)
    assert (status["cost"], status["forecast"]) == (0, 0)


def test_gaps_are_no_history_and_days_never_run_are_not_forecast():
    blind = [entry(MARCH[24], 100, team="__unobserved__", kind="Unobserved")]
    [status] = outlook("budget_status", office(MARCH[20:24]) + blind)
    # 240 so far, then 26 to 31 March: four weekdays and a weekend.
    assert float(status["forecast"]) == near(240 + 440)


def test_a_day_without_logs_is_no_history_for_its_callers_alone():
    days, calls = FEBRUARY + MARCH[:13], {"kind": "ExternalTokens", "model": "api", "workload": None}
    unlogged = FEBRUARY[8:] + MARCH[:4]
    entries = office([day for day in days if day not in unlogged], **calls) + office(days, team="pods")
    spike = entry(MARCH[2], 300, team="pods", workload="runaway")
    found = outlook("anomalies", [*entries, spike], unlogged=unlogged)
    assert [(row["day"], row["name"]) for row in found] == [(MARCH[2], "pods")]
    # Twelve weekdays and six weekend days are still to come.
    ahead = {row["team"]: row["forecast"] - row["cost"] for row in outlook("budget_status", entries, unlogged=unlogged)}
    assert ahead == {"a": 1320, "pods": 1320}


def test_thresholds_and_statuses():
    budgets = {"low": 10_000, "half": 2080, "most": 1300, "nearly": 1090, "over": 1000}
    entries = [row for team in [*budgets, "free", "__idle__"] for row in office(MARCH[:13], team=team)]
    found = {
        row["team"]: (row["threshold"], row["status"])
        for row in outlook("budget_status", entries, [*budgets.items(), ("unused", 5)])
    }
    assert {row["cost"] for row in outlook("budget_status", entries)} == {1060}
    assert found == {
        "low": (0, "within"),
        "half": (50, "at_risk"),
        "most": (80, "at_risk"),
        "nearly": (95, "at_risk"),
        "over": (95, "over"),
        "free": (0, "no_budget"),
        "unused": (0, "within"),
    }


def test_planted_spikes_are_found_with_their_cause():
    planted = [
        entry(MARCH[9], 150, workload="runaway"),
        entry(MARCH[10], 140, workload="runaway"),
        entry(MARCH[13], 70, workload="weekend"),
    ]
    found = outlook("anomalies", office(FEBRUARY + MARCH) + planted)
    assert [(row["day"].day, float(row["excess_cost"]), row["causes"].split()[0]) for row in found] == [
        (10, 150, "ns/runaway"),
        (11, 140, "ns/runaway"),
        (14, 70, "ns/weekend"),
    ]


def test_a_spike_in_a_bill_names_the_service_and_a_purchase_is_none():
    def billed(day, cost, kind="Bill"):
        return entry(day, cost, kind=kind, namespace=None, workload=None, bill="aws", description="aws: S3")

    entries = [billed(day, 900 if day == MARCH[20] else 100) for day in FEBRUARY + MARCH]
    [found] = outlook("anomalies", [*entries, billed(MARCH[10], 5000, "BillOneOff")])
    assert (found["day"], found["name"], found["causes"][:7]) == (MARCH[20], "a", "aws: S3")


def test_a_models_spike_names_the_caller():
    calls = {"kind": "ExternalTokens", "model": "api", "workload": None}
    found = outlook("anomalies", [*office(MARCH, **calls), entry(MARCH[18], 400, team="b", **calls)])
    assert [(row["scope"], row["name"], row["causes"]) for row in found] == [("model", "api", "calls by b (+400.00)")]


def test_quiet_data_and_a_new_token_rate_raise_nothing():
    random = Random(5)
    noisy = [
        row | {"cost": row["cost"] * random.uniform(0.85, 1.15)}
        for team in range(50)
        for row in office(FEBRUARY + MARCH, team=f"t{team}")
    ]
    tokens = {"kind": "SelfHostedTokens", "model": "llm", "workload": None, "team": "caller"}
    repriced = [entry(day, 300 if day in MARCH else 100, **tokens) for day in FEBRUARY + MARCH]
    assert outlook("anomalies", noisy + repriced) == []


@pytest.mark.settled
def test_a_team_seen_only_on_a_poorly_observed_day_still_has_a_forecast(estate):
    estate.heartbeat("2026-02-28")
    estate.pod("job", gpus=1, team="a", hours=range(20))
    estate.run("2026-02-28", "2026-03-02")
    assert estate.one("select forecast_low, forecast, forecast_high from budget_status where team = 'a'") == (
        20,
        20,
        20,
    )
