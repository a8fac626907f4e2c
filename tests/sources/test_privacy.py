"""E-mail addresses and keys are masked wherever a source lets people write them."""

import hashlib
import re

import pyarrow.parquet as pq
import pytest

from finops.common.errors import FinopsError
from finops.engine.database import open_engine
from tests.support.estate import DAY, NEXT_DAY, near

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
    with open_engine(is_large=False, variables={"mask_key": "k"}) as engine:
        found = engine.rows(
            "select text from (select unnest(?) as text) where masked(text) <> text", PRIVATE + ORDINARY
        )
    assert [row["text"] for row in found] == PRIVATE


@pytest.mark.shared_range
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


@pytest.mark.shared_range
def test_a_team_that_the_directory_names_keeps_its_name_and_cost_centre(estate):
    estate.settings["teams"] = {"directory": {"joe-40example-2ecom": {"cost_centre": "CC-1"}}}
    estate.pod("job", gpus=1, team="joe-40example-2ecom")
    assert estate.run().one("select team from team_cost where cost_centre = 'CC-1'") == "joe-40example-2ecom"


@pytest.mark.shared_range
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


def unkeyed(text):
    return f"masked-{hashlib.sha256(text.encode()).hexdigest()[:12]}"


def test_a_guessed_address_cannot_be_confirmed_without_the_key(estate, tmp_path):
    estate.pod("job", gpus=1, team="canary@example.com")
    [name] = estate.run().teams().keys() - {"__idle__"}
    assert estate.run().teams()[name] == 24
    elsewhere = estate.fresh_copy(tmp_path / "elsewhere").run()
    [other] = elsewhere.teams().keys() - {"__idle__"}
    elsewhere.release()
    assert len({name, other, unkeyed("canary@example.com")}) == 3
    assert not (estate.root / "data/inputs/mask_key.json").stat().st_mode & 0o007


def test_a_name_that_was_masked_without_a_key_keeps_its_mask_and_its_alias(estate):
    kept, aliased = unkeyed("kept@example.com"), unkeyed("aliased@example.com")
    estate.settings["teams"] = {"aliases": {"aliased@example.com": "lab"}}
    estate.pod("kept", gpus=1, team=kept)
    estate.pod("aliased", gpus=1, team=aliased)
    estate.run()
    # The inputs are now made as release 0.8.0 left them.
    for path in estate.root.glob("data/inputs/*/*/*.parquet"):
        pq.write_table(pq.read_table(path).replace_schema_metadata(), path)
        path.with_suffix(".sha256").unlink()
    (estate.root / "data/inputs/mask_key.json").unlink()
    for name in ("kept", "aliased", "new"):
        estate.pod(name, gpus=1, team=f"{name}@example.com", day=NEXT_DAY)
        estate.pod(f"{name}-too", cores=2, team=f"{name.title()}@Example.COM", day=NEXT_DAY)
    teams = estate.run(NEXT_DAY).teams(where="team <> '__idle__'")
    assert (teams.pop(kept), teams.pop("lab"), *teams.values()) == near((48 + 4.8, 48 + 4.8, 24 + 4.8))
    assert unkeyed("new@example.com") not in teams


def test_a_lost_key_is_refused_once_it_has_masked_a_name(estate):
    key = estate.root / "data/inputs/mask_key.json"
    estate.heartbeat()
    estate.run()
    key.unlink()
    estate.pod("job", gpus=1, team="canary@example.com")
    estate.run()
    key.unlink()
    with pytest.raises(FinopsError, match=r"mask_key.json is missing.*Restore it"):
        estate.run()
    key.write_text("{}")
    assert sorted(estate.run().teams().values()) == [24, 120]


def test_the_doctor_advises_the_mask_that_a_run_then_stores(estate):
    estate.pod("job", gpus=1, namespace="canary-40example-2ecom")
    estate.write()
    [advised] = set(re.findall(r"masked-[0-9a-f]{12}", estate.cli("doctor", "--day", DAY).out))
    assert estate.run().one("select namespace from holding") == advised
