"""The runs of one job are one line of a page."""

from datetime import date
from decimal import Decimal

import pytest

from finops.engine.database import open_engine
from finops.schema.charges import kind_rows
from finops.store.conform import conformed
from finops.views.statements.listing import Listing


def lines_of(workloads, cost=1, listing=None):
    """Each is a name, or a name with a day of March and the model that it serves. Each holds a GPU for an hour."""
    with open_engine(is_large=False) as engine:
        for name in ("ledger", "node_price", "team_cost", "namespace_cost"):
            engine.provide_table(name, conformed(name, None, ()))
        period = {"first_day": date(2026, 3, 1), "last_day": date(2026, 3, 31)}
        engine.provide_rows({"charge_kind": kind_rows(), "report_period": [period]})
        engine.connection.executemany(
            "insert into ledger (workload, day, model, cost, team, kind, cluster, namespace, resource, unit, quantity) "
            "values (?, make_date(2026, 3, ?), ?, ?, 'a', 'Allocated', 'c', 'ns', 'gpu', 'GPU-Hours', 1)",
            [(*(one if isinstance(one, tuple) else (one, 1, None)), cost) for one in workloads],
        )
        (listing or Listing()).provide(engine)
        return {
            name: [row for row in engine.read(name) if row["scope"] == "team"] for name in ("bill_line", "page_line")
        }


def on_the_page(lines):
    return {line["item"].removeprefix("ns/"): line["line_count"] for line in lines["page_line"]}


def test_names_that_differ_only_in_a_number_a_date_a_hash_or_random_letters():
    runs = {
        "tune-*": ["tune-1", "tune-22"],
        "etl_*": ["etl_2026-03-01", "etl_2026-03-02"],
        "eval-*": ["eval-x7k2p", "eval-bcdfg", "eval-29012345-9zq4w"],
        "ci-*": ["ci-3fa9c1d", "ci-123e4567-e89b-12d3-a456-426614174000"],
        "llama-3-ft-*": ["llama-3-ft-1", "llama-3-ft-2"],
    }
    others = ["llama-70b", "llama-8b", "notebook-a", "notebook-b", "web-front", "web-cache", "once-1", "tune"]
    shown = on_the_page(lines_of([*others, *(name for names in runs.values() for name in names)]))
    assert shown == {job: len(names) for job, names in runs.items()} | dict.fromkeys(others, 1)


def test_what_serves_a_model_or_lasts_is_no_run():
    served = [("phi-3", 1, "phi-3"), ("phi-4", 1, "phi-4")]
    lasting = [(f"shard-{number}", day, None) for number in (0, 1) for day in (1, 15)]
    assert on_the_page(lines_of(served + lasting)) == dict.fromkeys(["phi-3", "phi-4", "shard-0", "shard-1"], 1)


@pytest.mark.parametrize(("jobs", "expected"), [(8, dict.fromkeys("01234567", 1)), (9, {"*": 9})])
def test_an_accounts_jobs_are_one_line_once_they_fill_the_page(jobs, expected):
    assert on_the_page(lines_of([str(number) for number in range(jobs)])) == expected


def test_a_job_has_its_runs_beyond_the_limit_too_and_the_cents_of_its_own_cost():
    workloads = [f"{job}-{number}" for job in "ab" for number in range(10)]
    lines = lines_of(workloads, "0.005", Listing(team_lines=12))
    assert [(line["item"], line["summed"]) for line in lines["bill_line"] if line["summed"]] == [("ns/b-*", 8)]
    # Rounded one by one, the runs of `a` would get more than their half of the spare cents.
    assert [(line["item"], line["quantity"], line["rate"], line["amount"]) for line in lines["page_line"]] == [
        (f"ns/{job}-*", 10, Decimal("0.005"), Decimal("0.05")) for job in "ab"
    ]
