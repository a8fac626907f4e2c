"""E-mail addresses and keys are masked wherever a source lets people write them."""

import pytest

from finops.engine.database import open_engine
from tests.support.estate import near

pytestmark = pytest.mark.on_demand

FILL = "x" * 32
PRIVATE = [
    "canary@example.com",
    "canary%40example.com",
    "canary@пример.рф",
    "canary_at_example.org",
    "canary-40example-2ecom",
    "jupyter-canary-40dept-2eexample-2eedu--gpu",
    "dask-canary-40163-2ecom-worker-1",
    "Bearer%20sk-1234canary",
    "canary-example-com---1a2b3c4d",
    f"sk-CANARY{FILL}",
    f"key:hf_canary{FILL}",
    f"AIzacanary{FILL}",
    f"ghp_canary{FILL}",
    "AKIACANARY0123456789",
    "Bearer canary",
    "eyJhbGciOiJIUzI1NiJ9.eyJcanary",
]
ORDINARY = [
    "claude-3-5-sonnet@20240620",
    "cloudflare/@cf/meta/llama-3.1-8b",
    "NVIDIA-A100-SXM4-40GB",
    "train-40b-2epoch",
    "task-Runner-12345",
    "sk-analytics-team",
    "sk-team1-prod",
    "sk-learn-6d5f8c7b9d-x2k4p",
    "hf_transfer",
    "node1.at.example.com",
    "96a614c3-40f7-2ecc-bac7-d949d646617d",
]


def test_ordinary_names_are_left_alone():
    with open_engine(is_large=False) as engine:
        found = engine.rows(
            "select text from (select unnest(?) as text) where masked(text) <> text", PRIVATE + ORDINARY
        )
    assert [row["text"] for row in found] == PRIVATE


def test_no_field_of_any_source_keeps_one(estate):
    estate.serve()
    for number, text in enumerate(PRIVATE):
        estate.request(team=text, team_id=text, request_tags=["kept", text], model=text, model_id=text)
        estate.pod(f"p{number}", team=text, namespace_labels={"owner": text}, hours=[0])
        estate.node_labels["n1"][f"owner_{number}"] = text
        estate.dcgm(0, labels={"owner": text}, hours=(0, 0.1))
    stored = estate.run().stored_text()
    assert "kept" in stored
    assert "canary" not in stored.lower()


def test_a_team_that_the_directory_names_keeps_its_name_and_cost_centre(estate):
    estate.settings["teams"] = {"directory": {"joe-40example-2ecom": {"cost_centre": "CC-1"}}}
    estate.pod("job", gpus=1, team="joe-40example-2ecom")
    assert estate.run().one("select team from team_cost where cost_centre = 'CC-1'") == "joe-40example-2ecom"


def test_a_masked_pod_keeps_its_readings_its_rules_and_its_alias(estate):
    user = "canary-40example-2ecom"
    estate.settings["teams"] = {
        "aliases": {"other-40example-2ecom": "by-alias"},
        "rules": [{"team": "by-rule", "workload": "jupyter-*", "labels": {"hub.jupyter.org/username": user}}],
    }
    estate.pod(f"jupyter-{user}", namespace="hub", gpus=1, labels={"hub_jupyter_org_username": user})
    estate.pod("job", gpus=2, team="other-40example-2ecom")
    estate.dcgm(0.5, pod=f"jupyter-{user}", labels={"exported_namespace": "hub"})
    assert estate.run().teams() == near({"by-rule": 24, "by-alias": 48, "__idle__": 72})
    assert estate.one("select used_hours from workload_cost where team = 'by-rule'") == 12
    assert estate.findings("names_masked") == near({"c1/hub": 24})
    assert "canary" not in estate.stored_text()
