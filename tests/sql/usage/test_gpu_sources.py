"""What each source tells of shared GPUs, and how readings reach Slurm's jobs."""

import json
import re

import duckdb
import polars as pl
import pytest

from finops.sources.opencost.reader import read_file
from finops.store.input_versions import current_version
from finops.store.inputs import Partition
from tests.support import servers
from tests.support.estate import DAY, moment, near, stamp
from tests.support.gpus import GpuCluster
from tests.support.slurm import job, use_slurm

pytestmark = [pytest.mark.on_demand, pytest.mark.shared_range]

NOTES = {"gpu_fraction": "0.25", "gpu_fraction_num_devices": "2", "owner": "private words"}
KEPT = '{"gpu_fraction":"0.25","gpu_fraction_num_devices":"2"}'


def held(estate, column="held"):
    query = f"select workload, sum({column}) from pod_holding join pod_identity using (pod_key)"
    return dict(estate.sql(f"{query} where resource = 'gpu' group by 1"))


def test_opencost_alone_gives_fractions_which_change_the_digest_of_its_input(estate):
    estate.pod("gpu-reservation-1", namespace="runai-reservation", gpus=2)
    estate.pod("user")
    estate.run()
    partition = Partition(estate.root / "data", "container", "c1", moment(0).date())
    before = current_version(partition).digest
    # OpenCost has annotations only in the hours in which it was scraped.
    for hour in range(20):
        estate.rows["c1", DAY, hour]["n1/user/user"]["properties"]["annotations"] = NOTES
    assert held(estate.run()) == {"user": 12}
    assert current_version(partition).digest != before
    assert "private words" not in estate.stored_text()


def test_the_parquet_export_keeps_the_same_annotations(tmp_path):
    row = {f"properties.{name}": "x" for name in ("node", "namespace", "pod", "container")}
    row |= {"window.start": stamp(0), "window.end": stamp(1), "cpuCoreHours": 1, "ramByteHours": 1}
    annotated = row | {f"properties.annotations.{key}": value for key, value in NOTES.items()}
    pl.DataFrame([annotated, row]).write_parquet(tmp_path / "day.parquet")
    assert read_file(tmp_path / "day.parquet").containers["gpu_annotations"].to_pylist() == [KEPT, None]


def test_a_real_prometheus_gives_every_schemes_series_as_files_do(estate, tmp_path):
    cluster, hours = GpuCluster(estate, "c1", "opencost"), {"hours": (0, 2)}
    cluster.node("node", {"amd.com/gpu": 4}, gpu_model="80GB")
    cluster.pod("amd", "node", {"amd.com/gpu": 1}, **hours)
    cluster.amd("node", 0, "amd_gpu_gfx_activity", 25, "amd", **hours)
    cluster.amd("node", 0, "gpu_energy_consumed", 1, "amd", job_user="alice", **hours)
    cluster.pod("both", "node", annotations=NOTES | {"runai-allocated-gpus": "0.5"}, **hours)
    cluster.pod("memory", "node", annotations={"gpu-memory": "8192"}, **hours)
    cluster.series("kube_pod_annotations", 1, namespace="other", pod="other", annotation_owner="x", **hours)
    others = ["kube_pod_resourceclaim_info", "hami_vgpu_core_allocated_ratio", "vGPUMemoryAllocated"]
    for name in others:
        cluster.series(name, 1, **hours)

    def stored():
        path = estate.root / f"data/inputs/sample/c1/{DAY}.parquet"
        return duckdb.execute("from read_parquet(?) order by all", [str(path)]).fetchall()

    estate.run()
    from_files = stored()
    assert {*others, "kube_pod_annotations", "gpu_energy_consumed"} < {row[1] for row in from_files}
    with servers.real_prometheus(estate.series["c1", DAY], tmp_path / "db") as url:
        estate.cluster["prometheus"] = {"url": url}
        estate.run(replace_inputs=True)
    assert stored() == from_files
    assert held(estate) == near({"amd": 2, "both": 1, "memory": 0.2})
    assert not re.search("alice|owner", json.dumps(from_files, default=str))


def test_a_real_scrape_of_a_shared_claim(shared, estate):
    lines = (shared / "sources/kubernetes/samples/dcgm-dra-shared-claim.prom").read_text().splitlines()
    for labels in (dict(re.findall(r'(\w+)="([^"]*)"', line)) for line in lines):
        estate.pod(labels["pod"], namespace=labels["namespace"], node=labels["Hostname"])
        estate.metric("DCGM_FI_DEV_GPU_UTIL", labels, 50, step=300)
    estate.hardware["classes"]["box"]["gpus"] = 1
    estate.nodes = [f"c1,{labels['Hostname']},box,lab,2026-01-01,,,"]
    assert held(estate.run()) == {"pod1": 12, "pod2": 12}
    assert held(estate, "used") == {"pod1": 6, "pod2": 6}


def test_slurms_devices_and_the_readings_of_its_jobs(estate):
    cluster = GpuCluster(estate, "c1", "opencost")
    classes = {name: {} for name in ("mapped", "amd", "alone", "unmapped", "typed", "untyped", "mixed", "parts")}
    classes |= {"shards": {"sharing": {"replicas": 8}}, "mps": {"gpu_resources": {"mps": 0.01, "gpu:small": 0.25}}}
    for name, of_class in classes.items():
        estate.hardware["classes"][name] = estate.hardware["classes"]["box"] | of_class
        estate.nodes.append(f"c1,{name},{name},lab,2026-01-01,,,")
    # Each runs for 12 hours: its node and resources, and the cards that it holds and uses.
    jobs = {
        1: ("mapped", "gpu=2", 2, 1.5),
        2: ("mapped", "gpu=1,gres/gpu:h100=1", 1, 0.25),
        3: ("amd", "gpu=1", 1, 0.4),
        4: ("alone", "gpu=4", 4, 2),
        5: ("unmapped", "gpu=1", 1, 0.3),
        6: ("unmapped", "gpu=2", 2, 0.6),
        7: ("typed", "gpu=2,gres/gpu:a100_3g.20gb=1,gres/gpu:a100=1", 1 + 3 / 7, 0),
        8: ("untyped", "gpu=1", 2 / 7, 1 / 7),
        9: ("shards", "shard=2", 0.25, 0),
        10: ("shards", "gpu=1", 1, 0),
        11: ("mps", "mps=30", 0.3, 0),
        12: ("mps", "gpu=1,gres/gpu:small=1", 0.25, 0),
        13: ("mixed", "gpu=1", 0, 0),
        14: ("parts", "shard=1", 0, 0),
    }
    rows = [job(number, nodes=one[0], tres=f"cpu=1,gres/{one[1]}") for number, one in jobs.items()]
    # DCGM knows a task of an array by its raw id.
    rows[1] |= {"JobID": "2_7", "JobIDRaw": 99}
    use_slurm(estate, *rows)
    half = {"hours": (0, 12)}
    for card, (value, number) in enumerate([(1, "1"), (0.5, "1"), (0.25, "99")]):
        # The label and the work outlast the job a little.
        cluster.dcgm("mapped", card, value, hpc_job=number, hours=(0, 12.25))
    cluster.amd("amd", 0, "gpu_gfx_activity", 40, job_id="3", **half)
    for card in range(4):
        cluster.dcgm("alone", card, 0.5, **half)
        cluster.dcgm("unmapped", card, 0.9 * (card == 0), **half)
        cluster.dcgm("untyped", card, 0.5, GPU_I_ID="1", GPU_I_PROFILE="2g.20gb", hpc_job="8" * (card == 0), **half)
        cluster.dcgm("mixed", card, GPU_I_ID="1", GPU_I_PROFILE=f"{card + 1}g.20gb", **half)
    estate.run()
    for column, place in (("held", 2), ("used", 3)):
        assert held(estate, column) == near({str(number): 12 * one[place] for number, one in jobs.items() if one[2]})
    assert {name for name, flag in held(estate, "is_estimated::int").items() if flag} == {"5", "6", "9", "11", "12"}
    query = "select node, sum(hours) from unobserved_capacity where resource = 'gpu' group by 1"
    # Three instances of `untyped` were busy without a job.
    assert dict(estate.sql(query)) == near({"mixed": 48, "parts": 48, "untyped": 3 * 12 * 2 / 7})
