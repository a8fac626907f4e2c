"""What is drafted from evidence that no sample has, and what a draft refuses."""

import re
from collections import Counter
from datetime import date

import pytest

from finops.closing.kept_files import kept_price_book
from finops.common.errors import ConfigError
from finops.config.price_book import read_price_book
from finops.config.workspace import Workspace
from finops.starter.cards import Evidence, count_cards
from finops.starter.drafts import drafted_files
from finops.starter.exporters import Exported
from finops.starter.kubernetes import seen_node as seen_in_kubernetes
from finops.starter.labels import ClusterLabels, missing_allow_list, propose_team_label
from finops.starter.node_classes import draft_classes
from finops.starter.slurm import SlurmCluster, accounting_notes
from finops.starter.slurm_nodes import node_fields, seen_node
from finops.starter.survey import Cards, SeenNode, Survey
from finops.starter.workspace import write_starter
from tests.support import servers
from tests.support.estate import DAY, Estate, finops, near

A100 = {"nvidia_com_gpu_product": "NVIDIA-A100-SXM4-80GB"}


@pytest.mark.parametrize(
    ("node", "count", "has_caution"),
    [
        (Evidence({"cpu": 8, "nvidia_com_hostdev": 8}), 0, False),
        (Evidence({"nvidia_com_gpu": 16}, exported_cards=4), 4, False),
        (Evidence({"nvidia_com_gpu": 16}, {"nvidia_com_gpu_replicas": "4"}), 4, False),
        (Evidence({"nvidia_com_gpu": 7}, {"nvidia_com_gpu_count": "8"}, exported_cards=7), 8, True),
        (Evidence({"amd_com_gpu": 8}), 8, True),
        (Evidence({"nvidia_com_mig_3g_40gb": 4}, A100), 2, True),
        (Evidence({"nvidia_com_gpu": 40}), None, True),
        (Evidence({"nvidia_com_gpu": 10}, is_sliced=True), None, True),
        (Evidence({"nvidia_com_gpu_shared": 8}), None, True),
        (Evidence({"cpu": 8}, A100), None, True),
    ],
)
def test_cards_are_counted_questioned_or_left_blank(node, count, has_caution):
    cards = count_cards(node)
    assert (cards.count, bool(cards.caution)) == (count, has_caution)


def test_nodes_share_a_class_only_if_they_are_alike():
    def node(name, resource, gib):
        return seen_in_kubernetes(name, Evidence({"cpu": 64, "memory": gib * 2**30, resource: 8}), None, None)

    nodes = [node("a", "nvidia_com_gpu", 503.1), node("b", "nvidia_com_gpu", 502), node("c", "nvidia_com_gpu", 1007)]
    classes = draft_classes([*nodes, node("d", "amd_com_gpu", 503.1)])
    assert {one.name: [node.name for node in one.nodes] for one in classes} == {
        "amd-8x": ["d"],
        "nvidia-8x-64c-504g": ["a", "b"],
        "nvidia-8x-64c-1007g": ["c"],
    }


def test_gpus_under_an_unknown_name_are_never_drafted_as_cpu_nodes():
    def node(name, exported_cards=0, **devices):
        capacity = {"cpu": 64, "memory": 2**37, "pods": 110, "ephemeral_storage": 9, "hugepages_2Mi": 9} | devices
        return seen_in_kubernetes(name, Evidence(capacity, exported_cards=exported_cards), None, None)

    nodes = [
        node("milli", example_com_gpu_milli=4000),
        node("counted", 4, example_com_gpu_milli=4000),
        node("npu", huawei_com_Ascend910=8),
        node("unrecognised", example_com_big=4),
        node("plain"),
        node("networked", rdma_hca=63, intel_com_sriov_netdevice=8, devices_kubevirt_io_kvm=1000),
    ]
    assert {
        tuple(node.name for node in one.nodes): (
            one.entry.get("gpus"),
            one.entry.get("gpu_resources"),
            bool(one.cautions),
        )
        for one in draft_classes(nodes)
    } == {
        ("milli",): ("FILL_IN", {"example.com/gpu_milli": "FILL_IN"}, True),
        ("counted",): (4, {"example.com/gpu_milli": 0.001}, True),
        ("npu",): ("FILL_IN", {"huawei.com/ascend910": "FILL_IN"}, True),
        ("unrecognised",): (None, None, True),
        ("networked", "plain"): (None, None, False),
    }


def test_the_team_label_is_the_likely_one_that_most_pods_carry():
    pods = {("ml", f"p{number}"): {"app": "x", "runai_gpu_group": "g", "owner": "ann"} for number in range(3)}
    cluster = ClusterLabels(pods | {("web", "p"): {}}, {"ml": {"example_com_team": "vision"}}, set())
    label, note = propose_team_label(cluster)
    assert (label, "3 of 4 pods" in note.text) == ("example_com_team", True)
    [missing] = missing_allow_list(cluster, label, [{}])
    labels, annotations = missing.paste.splitlines()[:2]
    assert labels.endswith(
        "=[example.com/team,runai-gpu-group,runai-gpu-group/*],namespaces=[example.com/team],nodes=[*]"
    )
    assert annotations.startswith("--metric-annotations-allowlist=pods=[gpu-fraction,")
    assert annotations.endswith(",received-resource-type,nvidia.com/container.*]")


@pytest.mark.parametrize(("more", "is_asked"), [({}, True), ({"nvidia_com_mig_1g_10gb_count": "7"}, False)])
def test_a_list_of_node_labels_that_lacks_those_of_mig_is_replaced(more, is_asked):
    cluster = ClusterLabels({("ml", "p"): {"team": "a"}}, {"ml": {"team": "a"}}, set())
    labels = {f"nvidia_com_gpu_{name}": "1" for name in ("product", "count", "replicas")}
    notes = missing_allow_list(cluster, "team", [labels | {"nvidia_com_mig_strategy": "mixed"} | more])
    assert ["nodes=[*]" in note.paste for note in notes] == [True] * is_asked


@pytest.mark.parametrize(("second_pod", "is_asked"), [({"team": "b"}, False), ({"app": "x"}, True)])
def test_namespace_labels_are_asked_for_only_if_a_pod_lacks_its_team(second_pod, is_asked):
    cluster = ClusterLabels({("ml", "p"): {"team": "a"}, ("web", "p"): second_pod}, {}, set())
    assert len(list(missing_allow_list(cluster, "team", []))) == is_asked
    [note] = missing_allow_list(cluster, "team", [{}])
    assert ("namespaces" in note.text, "namespaces" in note.paste) == (is_asked, is_asked)


def test_shared_terms_and_the_price_of_a_card_model_are_asked_for_once(tmp_path):
    cards = [Cards(2, "T4"), Cards(4, "T4"), Cards(8, "V100"), Cards(1), Cards(2), Cards()]
    nodes = [SeenNode("c1", f"n{number}", 10, 100, one) for number, one in enumerate(cards)]
    day = date.fromisoformat(DAY)
    survey = Survey([{"name": "c1", "slurm": {"files": "sacct/*"}}], nodes, day, day)
    write_starter(tmp_path, drafted_files(survey, draft_classes(nodes)))
    draft = (tmp_path / "pricing/hardware.yaml").read_text()
    # Cards without a model may differ, so each of their two classes asks for a price.
    assert Counter(re.findall(r"(\w+): FILL_IN", draft)) == {
        **dict.fromkeys(["pue", "energy_price_kwh", "in_service", "depreciation_years"], 1),
        "amount": 4,
        "power_kw": 6,
        "server": 6,
    }
    values = {"pue": 1, "energy_price_kwh": 0, "power_kw": 0, "depreciation_years": 1, "amount": 3650, "server": 365}
    values["in_service"] = "2026-01-01"
    for blank in values:
        fill_in(tmp_path, draft, values | {blank: "FILL_IN"})
        with pytest.raises(ConfigError, match=f"still has FILL_IN.*\n{blank} on line"):
            assert Workspace.open(tmp_path).price_book
    fill_in(tmp_path, draft, values)
    estate = Estate.existing(tmp_path, "on_demand").run(write=False)
    costs = dict(estate.sql("select node, sum(cost) from node_price group by node"))
    assert costs == near({"n0": 21, "n1": 41, "n2": 81, "n3": 11, "n4": 21, "n5": 1})
    estate.release()


@pytest.mark.on_demand
def test_a_row_without_a_date_takes_that_of_its_class(estate):
    estate.nodes = ["c1,old,box,lab,,,,", "c1,new,box,lab,2026-01-01,,,"]
    with pytest.raises(ConfigError, match=r"is empty\. Fill it in, or give the class box an in_service"):
        estate.run()
    # The class is written off over ten years, so the old node costs nothing any more.
    estate.hardware["classes"]["box"]["in_service"] = "2015-01-01"
    assert dict(estate.run().sql("select node, sum(cost) from node_price group by 1")) == near({"old": 0, "new": 144})
    assert read_back_from_a_close(estate) == Workspace.open(estate.root).price_book.placements


def read_back_from_a_close(estate):
    workspace = Workspace.open(estate.root)
    for name, text in kept_price_book(workspace).items():
        estate.put(f"kept/{name}", text)
    return read_price_book(estate.root / "kept", workspace.settings, is_frozen=True).placements


def fill_in(root, draft, values):
    text = re.sub(r"(\w+): FILL_IN", lambda blank: f"{blank[1]}: {values[blank[1]]}", draft)
    (root / "pricing/hardware.yaml").write_text(text)


def test_slurms_nodes_and_what_its_accounting_lacks():
    nodes = node_fields(
        "NodeName=A1 CPUTot=64 Gres=gpu:a100:4(S:0,1),shard:a100:32(S:0-1) RealMemory=512000 Reason=Gres=gpu:1 bad\n"
        "NodeName=m1 CPUTot=64 Gres=gpu:a100_1g.10gb:14(S:0) RealMemory=1\n"
    )
    shared, partitioned = (seen_node(node, Exported()) for node in nodes)
    assert (shared.name, shared.cards.count, shared.ram_gib) == ("a1", 4, 500)
    assert shared.terms == {"gpu_resources": {"gres/shard": 0.125}}
    assert (partitioned.cards.count, partitioned.ram_gib) == (2, None)
    config = {"AccountingStorageTRES": "cpu,mem,fs/disk,gres/gpu"}
    untracked, private = accounting_notes(SlurmCluster([], config, nodes, has_private_jobs=True))
    assert untracked.paste == "AccountingStorageTRES=fs/disk,gres/gpu,gres/gpu:a100_1g.10gb,gres/shard"
    assert "PrivateData=jobs" in private.text


def test_a_slurm_node_with_one_mig_profile_is_sized_though_jobs_may_record_no_type():
    kinds = ["gpu:1g.10gb:28", "gpu:a100_3g.40gb:8", "gpu:a100:2,gpu:a100_3g.40gb:4", "gpu:1g.10gb:4,gpu:3g.40gb:1"]
    nodes = node_fields("".join(f"NodeName=n{n} CPUTot=64 Gres={gres}\n" for n, gres in enumerate(kinds)))
    found = [seen_node(node, Exported()).terms.get("sharing") for node in nodes]
    assert found == [{"mig_profile": "1g.10gb"}, {"mig_profile": "3g.40gb"}, None, None]


def test_slurms_accelerators_are_drafted_under_any_gres():
    kinds = ["npu:910b:8", "vnpu:16", "big:2", "nvme:1,bandwidth:lustre:no_consume:4G", "gpu:2,cuda:1"]
    kinds += ["gpu:2,npu:4", "gpu:2,big:1,gpumem:80"]
    nodes = node_fields("".join(f"NodeName=n{n} CPUTot=64 Gres={gres}\n" for n, gres in enumerate(kinds)))
    cards = [seen_node(node, Exported()).cards for node in nodes]
    assert [(one.count, bool(one.caution)) for one in cards] == [
        (8, False),
        (None, True),
        (0, True),
        (0, False),
        (2, False),
        (6, True),
        (2, False),
    ]
    assert (cards[0].model, cards[1].resources) == ("910b", {"gres/vnpu": None})
    [untracked] = accounting_notes(SlurmCluster([], {"AccountingStorageTRES": "cpu,gres/gpu"}, nodes))
    assert untracked.paste == "AccountingStorageTRES=gres/gpu,gres/npu,gres/vnpu"


def test_a_source_that_fails_leaves_one_message_and_no_file(tmp_path, monkeypatch):
    root = tmp_path / "costs"
    monkeypatch.setenv("PATH", str(tmp_path))
    with servers.serving(lambda request: (401, "no")) as server:
        for flags, code, cure in [
            (["--prometheus", server.url], 1, "Set --api-key-env to a variable"),
            (["--prometheus", "prometheus:9090"], 2, "--prometheus: must be an address such as http://host:9090"),
            (["--slurm"], 1, "reach them with --slurm-via"),
            (["--tenant", "a"], 2, "needs --prometheus URL"),
        ]:
            outcome = finops("init", root, *flags)
            assert (outcome.code, outcome.err.count("\n"), root.exists()) == (code, 1, False)
            assert cure in outcome.err


@pytest.mark.parametrize("blank", ["FILL_IN", "fill_in USD", "", None])
def test_a_blank_price_is_never_0(estate, blank):
    estate.hardware["classes"]["box"]["capex"] = {"gpus": blank, "server": 1000}
    outcome = estate.cli_run()
    assert (outcome.code, "hardware.yaml" in outcome.err, "gpus" in outcome.err) == (2, True, True)
    assert not (estate.root / "data").exists()
