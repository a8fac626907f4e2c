"""`finops explain` takes the names that statements show, splits a model's change, and prints no codes."""

import json
import re

import pytest

from tests.support.chargeback import chargeback
from tests.support.estate import DAY, Estate, near
from tests.support.pages import soup
from tests.support.slurm import job, use_slurm

FEBRUARY = "2026-02-28"


def printed(estate, *arguments):
    outcome = estate.cli("explain", *arguments)
    assert outcome.code == 0, outcome.err
    return [" ".join(line.split()) for line in outcome.out.splitlines()]


def document(estate, *arguments):
    return json.loads(estate.cli("explain", *arguments, "--json").out)


def dearer_tokens(root):
    """The pods cost 24 in each month. The tokens halve from 12M to 6M, so their price doubles from 2 to 4."""
    estate = Estate(root)
    estate.serve(FEBRUARY, DAY)
    estate.settings["models"].append({"name": "legal", "served_by": "llm", "requests": {"model_id": "lora"}})
    for day, millions in ((FEBRUARY, {"a": 6, "gone": 5}), (DAY, {"a": 4, "new": 1})):
        for team, count in millions.items():
            estate.request(day=day, team=team, tokens=(count * 10**6, 0))
        estate.request(day=day, team="a", model_id="lora", tokens=(10**6, 0))
    return estate.run(FEBRUARY, DAY)


def test_a_models_change_is_what_its_callers_paid(built_once):
    estate, arguments = built_once(dearer_tokens), ["--model", "llm", "--against", "2026-02"]
    shown = printed(estate, *arguments)
    for line in (
        "a 16.00 12.00 -4.00 +8.00 +4.00",
        "new 4.00 0.00 +2.00 +2.00 +4.00",
        "gone 0.00 10.00 -10.00 0.00 -10.00",
        "Total 20.00 22.00 -12.00 +10.00 -2.00",
    ):
        assert line in shown
    against = document(estate, *arguments)["against"]
    assert against["callers"] == {"earlier_cost": 22, "change": -2, "volume": -12, "price": 10, "cost": 20}
    assert against["change"] == 0


def test_an_adapter_is_explained_by_its_callers(built_once):
    estate = built_once(dearer_tokens)
    assert printed(estate, "--model", "legal")[0].endswith(": 4.00 EUR")
    assert "Total 4.00 2.00 0.00 +2.00 +2.00" in printed(estate, "--model", "legal", "--against", "2026-02")


def runs_of_a_job(root):
    """Two runs cost 1.004 each. `finetune-9` serves a model, so it is none. `dns` is on two clusters."""
    estate = Estate(root)
    estate.add_cluster("c2")
    estate.nodes.append("c2,n1,box,lab,2026-01-01,,,")
    estate.settings["models"] = [{"name": "llm", "pods": {"workload": "finetune-9"}, "requests": {"model_id": "llm-*"}}]
    for name in ("finetune-1", "finetune-2"):
        estate.pod(name, namespace="training", gpus=1, cores=0.04, hours=[0], team="a")
    estate.pod("finetune-9", namespace="training", gpus=1, team="a")
    estate.pod("finetune-3", namespace="training", gpus=1, hours=[0], team="a", day=FEBRUARY)
    for cluster in ("c1", "c2"):
        estate.heartbeat(FEBRUARY, cluster=cluster)
        estate.pod("dns", namespace="system", cluster=cluster, cores=1, team="b")
    # Each costs 0.1045, and the three together 0.31.
    for name in "xyz":
        estate.pod(name, namespace="odd", cores=1.045, hours=[0], team="c")
    return estate.run(FEBRUARY, DAY)


def test_a_job_is_its_runs_as_on_the_statement(built_once):
    estate = built_once(runs_of_a_job)
    assert "training/finetune-*" in soup(estate.root / "focus_exports/2026-03/teams/a/showback.html").text
    assert printed(estate, "--workload", "training/finetune-*", "--month", "2026-03")[0].endswith(": 2.01 EUR")
    whole = document(estate, "--workload", "Finetune-*")
    assert [row["cost"] for row in whole["months"]] == near([1, 2.008])


def test_a_name_on_two_clusters_is_one_line_of_a_statement(built_once):
    estate = built_once(runs_of_a_job)
    assert [document(estate, "--workload", name)["total"] for name in ("system/dns", "c2/system/dns")] == [4.8, 2.4]


def test_a_workload_has_the_cents_of_its_statement(built_once):
    estate = built_once(runs_of_a_job)
    amounts = [printed(estate, "--workload", f"odd/{name}")[0].split()[-2] for name in "xyz"]
    assert sorted(amounts) == ["0.10", "0.10", "0.11"]


def test_an_accounts_numbered_jobs_are_one(estate):
    use_slurm(estate, *(job(number, hours=(number, number + 1), tres="gres/gpu=1") for number in range(1, 10)))
    assert "physics/*" in soup(estate.run().root / "focus_exports/2026-03/teams/physics/showback.html").text
    assert document(estate, "--job", "physics/*")["total"] == near(9)


@pytest.mark.parametrize(
    ("code", "title"), [("__idle__", "Idle, not spread"), ("__recovery__", "rate card variance"), ("a", "A")]
)
def test_a_title_is_a_name_and_no_code_is_printed(built_once, code, title):
    estate = built_once(chargeback)
    shown = printed(estate, "--team", title)
    assert shown == printed(estate, "--team", code)
    assert [line for line in shown if re.search(r"__\w+__|teams\.rules", line)] == []
    assert document(estate, "--team", title)["name"] == code


def test_what_has_no_name_is_worded_everywhere(estate):
    estate.serve()
    estate.pod("stray", gpus=1)
    estate.request(team=None)
    estate.run()
    asked = [("--workload", "stray"), ("--model", "llm"), ("--team", "No known team")]
    shown = [line for arguments in asked for line in printed(estate, *arguments)]
    assert [line for line in shown if re.search(r"__\w+__", line)] == []
    assert "Did you mean 'No known team'?" in estate.cli("explain", "--team", "no known tem").err
