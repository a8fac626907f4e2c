"""`finops report --by` and `--period`, and `finops explain` on rates, reservations, departments and workloads."""

import csv
import json
from datetime import date

import pytest

from finops.common.errors import ConfigError
from finops.common.named_periods import named_period
from finops.views.asked_report import keys_of
from tests.support.chargeback import chargeback
from tests.support.estate import near


@pytest.fixture
def estate(built_once):
    return built_once(chargeback)


def lines(outcome):
    assert outcome.code == 0, outcome.err
    return [" ".join(line.split()) for line in outcome.out.splitlines()]


def by(estate, keys, *arguments):
    rows = json.loads(estate.cli("report", "--by", keys, "--format", "json", *arguments).out)
    return {"/".join(list(row.values())[:-2]): row["cost"] for row in rows if row["cost"]}


@pytest.mark.parametrize(
    ("text", "start", "first", "last"),
    [
        ("2028-02", 4, "2028-02-01", "2028-02-29"),
        ("2026-Q1", 4, "2026-01-01", "2026-03-31"),
        ("FY2027", 4, "2026-04-01", "2027-03-31"),
        ("FY2027", 1, "2027-01-01", "2027-12-31"),
        ("fy2027-q1", 12, "2026-12-01", "2027-02-28"),
        ("FY2027-Q4", 4, "2027-01-01", "2027-03-31"),
        ("ytd", 4, "2025-04-01", "2026-03-15"),
    ],
)
def test_periods(text, start, first, last):
    assert tuple(map(str, named_period(text, start, date(2026, 3, 15)))) == (first, last)


def test_dimensions_are_crossed_and_add_up_to_the_whole(estate):
    assert by(estate, "customer,product") == {"acme/chat": 60, "acme/__none__": 45, "__none__/__none__": 39}
    assert by(estate, "tag:class,class", "--period", "FY2026") == {
        "gold/box": 60,
        "__none__/box": 84,
    }
    shown = lines(estate.cli("report", "--by", "workload", "--by", "team", "--from", "2026-03-01"))
    assert ("train a 120.00" in shown, shown[-1]) == (True, "Total 288.00")


def test_ancestors_follow_the_days_tree_and_have_no_total(estate):
    found = by(estate, "ancestor", "--from", "2026-03-31")
    assert [found[name] for name in ("a", "search", "ai", "tech")] == [240, 120, 120 + 120, 360]
    shown = "\n".join(lines(estate.cli("report", "--by", "ancestor")))
    assert ("Total" in shown, "the rows overlap" in shown) == (False, True)


def test_by_department_day_week_and_month(estate):
    """31 March is a Tuesday. `a` and `search` are both below tech on each day."""
    assert by(estate, "department", "--from", "2026-03-31", "--only", "team=a,search") == {"tech": 360}
    assert by(estate, "day", "--from", "2026-03-31", "--only", "team=A") == {"2026-03-31": 120, "2026-04-01": 120}
    assert by(estate, "week,month", "--from", "2026-03-31") == {"2026-03-30/2026-03": 144, "2026-03-30/2026-04": 144}
    assert "Week of 30 March 2026 288.00" in lines(estate.cli("report", "--by", "week", "--from", "2026-03-31"))
    assert [(key.name, key.dimension) for key in keys_of("department,day", ["department"])] == [
        ("department", "department"),
        ("day", None),
    ]


def test_any_view_is_a_report(estate):
    shown = lines(estate.cli("report", "cost", "--by", "workload", "--only", "team=platform", "--only", "class=box"))
    assert "serving 60.00 45.00 60.00 0.00 0.0 %" in shown
    [row] = json.loads(estate.cli("report", "serving", "--format", "json").out)
    assert (row["model"], row["serving_cost"], row["currency"]) == ("llm", 60, "EUR")
    assert "__" not in estate.cli("report").out + estate.cli("report", "--by", "team,workload").out


def test_a_dimension_answers_to_its_last_part_only_if_no_other_does():
    dimensions = ["a.io/product", "b.io/product", "a.io/team", "cost"]
    keys = keys_of("a.io/product, team,tag:team,cost", dimensions)
    assert [(key.name, key.dimension) for key in keys[1:]] == [
        ("team", None),
        ("tag:team", "a.io/team"),
        ("tag:cost", "cost"),
    ]
    with pytest.raises(ConfigError, match=r"could be a\.io/product, b\.io/product"):
        keys_of("product", dimensions)


def test_the_plain_report_shows_reservations_recovery_and_unused_tokens(estate):
    shown = lines(estate.cli("report", "--period", "FY2027-Q1"))
    assert shown[1] == "The period is not whole. Not run are 90 of its 91 days: 2026-04-02 to 2026-06-30."
    assert "a 60.00 0.00 0.00 0.00 0.00 0.00 60.00 120.00" in shown
    assert "llm search 2 12,000,000 0 5.000 60.00 45.00" in shown
    # 72 GPU-hours were charged, and would have had to recover 144.
    assert "box 144.00 180.00 0.00 +36.00 2.0000" in shown
    [row] = json.loads(estate.cli("report", "recovery", "--from", "2026-03-01", "--format", "json").out)
    assert (row["balance"], row["break_even_gpu_rate"]) == near((72, 2))


@pytest.mark.parametrize(
    ("summary", "ending"),
    [
        ("teams", "correction_cost,total_cost,currency,reservation_cost,bill_cost,waived_cost,service_cost"),
        ("namespaces", "correction_cost,total_cost,currency,reservation_cost,bill_cost,waived_cost,service_cost"),
        ("tokens", "cost,cost_per_1m_tokens,currency,unused_cost,unmeasured_cost,unit,quantity,weights"),
    ],
)
def test_new_columns_come_after_the_old_ones(estate, summary, ending):
    outcome = estate.cli("report", summary, "--period", "2026-Q2", "--format", "csv")
    assert (outcome.out.splitlines()[0].endswith(ending), "is not whole" in outcome.err) == (True, True)
    assert next(csv.DictReader(outcome.out.splitlines()))["currency"] == "EUR"


def test_a_workload_is_shown_whole_across_months(estate):
    job = json.loads(estate.cli("explain", "--workload", "train", "--json").out)
    assert [job[key] for key in ("total", "actual_cost", "unmeasured_cost", "credited")] == near([120, 72, 120, 0])
    assert [(row["month"], row["cost"]) for row in job["months"]] == [("2026-03", 60), ("2026-04", 60)]
    shown = lines(estate.cli("explain", "--workload", "c1/serving/serving", "--month", "2026-03"))
    for line in (
        "Of that: 15.00 used, 45.00 unused, 0.00 unmeasured. Its actual cost is 24.00.",
        "It also cost 60.00 in 2026-04. Leave out --month to see it all.",
        "Serving llm, paid by its callers -60.00",
        "Left with its team 0.00",
    ):
        assert line in shown


def test_thirds_of_a_cent_add_up_and_workloads_divide_their_namespaces_pool_credit(ran):
    ran.settings["policy"] = {"shared": [{"name": "base", "pods": {"workload": "dns-*"}, "split": {"a": 1}}]}
    for name, cores in (("dns-1", 1), ("dns-2", 3), ("other", 2)):
        ran.pod(name, namespace="system", cores=cores, team="b")
    for name in "xyz":
        ran.pod(name, cores=1 / 3, hours=[0], team="c")
    found = by(ran.run(), "team,workload")
    assert sorted(found[f"c/{name}"] for name in "xyz") == [0.03, 0.03, 0.04]
    explained = [json.loads(ran.cli("explain", "--workload", name, "--json").out) for name in ("dns-2", "other")]
    assert [one["credited"] for one in explained] == near([-7.2, 0])


def test_explain_sets_the_rate_beside_cost_and_shows_the_reservation(estate):
    shown = lines(estate.cli("explain", "--team", "a"))
    assert "box gpu 24.00 2.500000 1.000000 24.00 0.00 0.00 0.00 24.00 +36.00 60.00" in shown
    assert "box cpu 120.00 0.000000 0.100000 12.00 0.00 0.00 0.00 12.00 -12.00 0.00" in shown
    assert "a box 24.00 24.00 2.500000 60.00" in shown
    # Held GPUs cost 72 less than they were charged, the reserved one 36 less, and cores and memory 12.24 more.
    shown = lines(estate.cli("explain", "--team", "__recovery__"))
    assert (shown[0].endswith(": -95.76 EUR"), "box gpu 48.00 2.500000 1.000000 48.00 120.00 -72.00" in shown) == (
        True,
        True,
    )


def test_explain_a_department(estate):
    shown = lines(estate.cli("explain", "--team", "AI", "--against", "2026-03"))
    assert (shown[0].endswith(": 60.00 EUR"), "a 0.00 120.00 -120.00" in shown) == (True, True)
    whole = json.loads(estate.cli("explain", "--team", "tech", "--json").out)["department"]
    assert (whole["total"], whole["reservation_cost"], [row["team"] for row in whole["teams"]]) == (
        180,
        60,
        ["a", "search"],
    )


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("report --period 2026", "Write it as 2026-03, 2026-Q1"),
        ("report --period FY2030", "No day from 2029-04-01 to 2030-03-31"),
        ("report --period ytd --month 2026-03", "only one of"),
        ("report --by custmer", "Did you mean 'customer'?"),
        ("report --by product,example.com/product", "twice"),
        ("report teams --by team", "summary of its own"),
        ("report wast", "Did you mean 'waste'?"),
        ("report --only team", "as KEY=VALUE"),
        ("report --only team=serch", "Did you mean search?"),
        ("report tokens --only namespace=train", "Its filters are: team, department, model"),
        ("report --viewer nobody", "No team lists"),
        ("explain --workload trian", "Did you mean c1/train/train?"),
        ("explain --workload agent", "could be c1/system-2026-03-31/agent, c1/system-2026-04-01/agent"),
        ("explain --workload system-2026-04-01/agent --month 2026-03", "choose from: 2026-04"),
    ],
)
def test_bad_usage(estate, arguments, expected):
    outcome = estate.cli(*arguments.split())
    assert (outcome.code, expected in outcome.err) == (2, True), outcome.err


def test_what_no_source_shows_is_called_unknown(ran):
    assert "Not held, cause unknown" in ran.cli("report", "gpu_time").out
    assert "Some waits are not known for 2026-03-02" in ran.cli("report", "waits").out
    assert "No runs are known" not in ran.cli("report", "outcomes").out
