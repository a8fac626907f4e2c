"""The worked examples of docs/concepts/options.md, with the same numbers."""

import pytest

from tests.support.estate import DAY, GIB, NEXT_DAY, near

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

M = 1_000_000


def test_monthly_depreciation(estate):
    estate.settings["depreciation"] = "monthly"
    estate.hardware["classes"]["box"].update(
        capex={"all": 31_248}, depreciation_years=3, opex_per_year={"support": 10_416}
    )
    days = ["2026-02-10", DAY, "2028-12-31", "2029-01-01"]
    estate.heartbeat(*days)
    rows = estate.run(*days).sql(
        "select sum(depreciation_cost), sum(opex_cost) from node_price group by day order by day"
    )
    assert rows == [near((31, 31)), near((28, 28)), near((28, 28)), near((0, 28))]


def test_measured_energy(estate):
    estate.settings["energy"] = "measured"
    estate.hardware["classes"]["box"].update(power_kw=3, host_power_kw=1)
    estate.hardware["sites"]["lab"].update(pue=1.5, energy_price_kwh=0.2)
    estate.heartbeat()
    for card in range(3):
        estate.dcgm(250, card=card, metric="DCGM_FI_DEV_POWER_USAGE")
    assert estate.run().one("select sum(energy_cost) from node_price") == near((18 + 12 + 24) * 0.3)
    assert estate.findings("energy_not_measured") == near({"c1/n1": 3.6})


def test_one_rate_per_class(estate):
    estate.settings["policy"] = {"rate": "class"}
    estate.nodes.append("c1,old,box,lab,2010-01-01,,,")
    estate.pod("a", gpus=1, team="a")
    estate.pod("b", gpus=1, team="b", node="old")
    assert estate.run().teams() == near({"a": 12, "b": 12, "__idle__": 120})


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ("estate", {"a": 210 * 24 / 78, "b": 210 * 6 / 78, "c": 210 * 48 / 78, "__idle__": -210}),
        ("cluster", {"a": 91.2, "b": 22.8, "c": 96, "__idle__": -210}),
        ("resource", {"a": 72, "b": 18, "c": 48, "__idle__": -138}),
    ],
)
def test_idle_scope(estate, scope, expected):
    estate.add_cluster("c2")
    estate.nodes.append("c2,n1,box,lab,2026-01-01,,,")
    estate.settings["policy"] = {"idle": "proportional", "idle_scope": scope}
    estate.pod("a", gpus=1, team="a")
    estate.pod("b", cores=2.5, team="b")
    estate.pod("c", gpus=2, team="c", cluster="c2")
    assert estate.run().teams("idle_share_cost") == near(expected)


def test_callers_use_the_cluster_that_serves_their_model(estate):
    estate.settings["policy"] = {"idle": "proportional", "idle_scope": "resource"}
    estate.serve()
    estate.request(team="caller")
    assert estate.run().teams("idle_share_cost") == near({"caller": 72, "__idle__": -72})


def test_only_listed_teams(estate):
    estate.settings["teams"] = {"only_listed": True, "directory": {"ML": {"cost_centre": "CC-410"}}}
    estate.settings["teams"]["aliases"] = {"ml": "research"}
    estate.pod("a", gpus=1, team="research")
    estate.pod("b", gpus=1, team="reserch")
    assert estate.run().teams() == near({"research": 24, "__unowned__": 24, "__idle__": 96})
    assert estate.findings("unlisted_team") == near({"reserch": 24})
    assert estate.one("select cost_centre from team_cost where team = 'research'") == "CC-410"


def test_a_model_that_its_owners_pay_for(estate):
    estate.serve(charge="owners")
    estate.request(tokens=(12 * M, 0))
    assert estate.run().teams() == near({"platform": 24, "__idle__": 120})
    assert estate.one("select cost_per_1m_tokens, unsold_cost from model_cost") == (2, 24)
    assert estate.one("select cost from token_cost") == 0


def test_an_adapter_shares_its_hosts_rate(estate):
    estate.serve()
    estate.settings["models"].append({"name": "legal", "served_by": "llm", "requests": {"model_id": "lora"}})
    estate.request(team="search", tokens=(9 * M, 0))
    estate.request(team="legal", tokens=(3 * M, 0), model_id="lora")
    assert estate.run().teams() == near({"search": 18, "legal": 6, "__idle__": 120})
    rows = estate.sql("select model, serving_cost, cost_per_1m_tokens from model_cost order by 1")
    assert rows == [("legal", 6, 2), ("llm", 18, 2)]


def test_traffic_that_bypasses_the_gateway(estate):
    def counter(second):
        # 12M tokens by noon, with a restart at 06:00.
        return min(second, 43200) * 12 * M // 43200 - (6 * M if second > 21600 else -500)

    estate.serve(engine_metrics={"model_name": "meta/llm"})
    estate.request(tokens=(9 * M, 0))
    for replica in "01":
        estate.metric(
            "vllm:prompt_tokens_total",
            {"model_name": "meta/llm", "pod": "serving", f"added_by_{replica}": "x"},
            counter,
        )
    estate.metric("vllm:prompt_tokens_total", {"model_name": "another"}, counter)
    assert estate.run().teams() == near({"search": 18, "__unowned__": 6, "__idle__": 120})
    assert estate.findings("gateway_bypassed") == near({"llm": 6})


def test_storage_pools(estate):
    pool = {
        "cluster": "c1",
        "site": "lab",
        "in_service": "2026-01-01",
        "capacity_gib": 1000,
        "storage_classes": "ceph-*",
    }
    estate.hardware["storage"] = {"ceph": pool | {"power_kw": 0, "depreciation_years": 5, "capex": {"disks": 43_800}}}
    for name, storage_class in {"pv-1": "ceph-rbd", "pv-2": "local-path"}.items():
        estate.extra_assets[name] = {"type": "Disk", "properties": {"name": name}, "storageClass": storage_class}
    volumes = {f"cluster=default:name={name}": {"byteHours": 250 * GIB} for name in ("pv-1", "pv-2")}
    estate.pod("db", team="data", raw={"pvs": volumes})
    assert estate.run().teams() == near({"data": 6, "__idle__": 144 + 18})
    assert estate.one("select node, resource, hours, unit from workload_cost") == ("ceph", "storage", 6000, "GiB-Hours")


def test_dimensions(estate):
    estate.settings["dimensions"] = ["example.com/product"]
    estate.pod("a", gpus=2, team="a", labels={"example_com_product": "chat"})
    estate.pod("b", gpus=1, team="a")
    assert dict(estate.run().sql("select value, cost from dimension_cost")) == {"chat": 48, "__none__": 24}


def test_dated_aliases_models_and_policies(estate):
    estate.settings["teams"] = {"aliases": {"nlp": {"team": "research", "from": NEXT_DAY}}}
    estate.settings["policy"] = [{"until": NEXT_DAY}, {"from": NEXT_DAY, "idle": {"owner": "platform"}}]
    estate.serve(DAY, until=NEXT_DAY, price_per_1m_weighted_tokens=1)
    estate.serve(NEXT_DAY, price_per_1m_weighted_tokens=2, **{"from": NEXT_DAY})
    for day in (DAY, NEXT_DAY):
        estate.request(team="nlp", tokens=(10 * M, 0), day=day)
    assert estate.run(DAY, NEXT_DAY).teams() == near({"nlp": 10, "research": 20, "platform": 138, "__idle__": 120})


def test_owners_whose_model_is_sold_use_no_cluster(estate):
    estate.add_cluster("c2")
    estate.nodes.append("c2,n1,box,lab,2026-01-01,,,")
    estate.settings["policy"] = {"idle": "proportional", "idle_scope": "cluster"}
    estate.serve()
    estate.pod("serving", gpus=1, cores=5, team="other", cluster="c2")
    estate.request(team="caller")
    assert estate.run().teams() == near({"caller": 288})


def test_policy_cannot_charge_an_unlisted_team(estate):
    estate.settings["teams"] = {"only_listed": True, "directory": {"a": None}}
    pool = {"name": "p", "pods": {"namespace": "*"}, "split": {"a": 1, "old": 2}}
    estate.settings["policy"] = {"idle": {"owner": "gone"}, "shared": [pool]}
    estate.pod("job", gpus=1, team="a")
    assert estate.run().teams() == near({"a": 8, "__unowned__": 136})
    assert set(estate.findings("unlisted_team")) == {"old", "gone"}


def test_measured_energy_through_a_lost_restart_a_junk_counter_and_a_new_mig_layout(estate):
    estate.settings["energy"] = "measured"
    estate.hardware["classes"]["box"].update(gpus=3, power_kw=3, host_power_kw=0)
    estate.hardware["sites"]["lab"]["energy_price_kwh"] = 1
    estate.heartbeat()
    joules, watts = "DCGM_FI_DEV_GPU_ENERGY_JOULES_TOTAL", "DCGM_FI_DEV_POWER_USAGE"
    estate.dcgm(lambda second: 10**9 + 500 * second, metric=joules, hours=(0, 6.001))
    estate.dcgm(lambda second: 500 * second, metric=joules, hours=(18, 24.01))
    estate.dcgm(140737488355328, card=1, metric=joules)
    estate.dcgm(100, card=1, metric=watts)
    for number, hours in enumerate([(0, 5.5), (0, 5.5), (5.5, 24)]):
        estate.dcgm(
            200, card=2, metric=watts, hours=hours, labels={"GPU_I_ID": str(number), "GPU_I_PROFILE": "3g.40gb"}
        )
    assert estate.run().one("select sum(energy_cost) from node_price") == near((6 + 12) + 2.4 + 4.8, 0.002)
