"""A day plans only the SQL of its own sources. The queries of all others are broken here, so planning one fails."""

from dataclasses import replace

import pytest

from finops.engine.catalog import RELATIONS, STAGES
from tests.support.kubernetes import scraped_node, scraped_pod
from tests.support.slurm import job, use_slurm

pytestmark = pytest.mark.on_demand

# These small queries tell whether a topic is in use, so every day runs them.
GUARDS = {
    *(f"{topic}_cluster" for topic in ("slurm", "scraped", "watched", "exporter", "dra", "fraction", "slice")),
    *("request_series", "capacity_series", "quota_series", "asked_slice"),
    *("linked_gateway", "traced_gateway", "request_dimension"),
}


def from_kubernetes(estate):
    scraped_node(estate, capacity={"nvidia.com/gpu": 4}, step=900)
    scraped_pod(estate, "train", hours=(0, 12), requests={"nvidia.com/gpu": 2}, step=900)


def from_opencost(estate):
    estate.pod("train", gpus=2, hours=range(12))


def from_slurm(estate):
    use_slurm(estate, job(1, hours=(0, 12), tres="cpu=5,gres/gpu=2,mem=50G"))


@pytest.mark.parametrize(
    ("hold_two_gpus", "own_folders"),
    [
        (from_kubernetes, {"pods", "devices", "runs"}),
        (from_opencost, {"opencost"}),
        (from_slurm, {"slurm"}),
    ],
)
def test_a_day_plans_nothing_of_other_sources(estate, monkeypatch, hold_two_gpus, own_folders):
    planned = {"sources", "prometheus", *own_folders}
    for name, one in RELATIONS.items():
        is_optional = one.path.is_relative_to("2_usage/sources") or one.path.parent.name == "rented"
        if is_optional and one.sql and one.path.parent.name not in planned and name not in GUARDS:
            monkeypatch.setitem(RELATIONS, name, replace(one, sql=f"{one.sql} this is not SQL"))
    hold_two_gpus(estate)
    estate.run()
    for name in [*STAGES["usage"].outputs, "unknown_node", "blind_cluster"]:
        estate.sql(f"select count(*) from {name}")
    assert estate.one("select held from pod_holding where resource = 'gpu'") == 24
