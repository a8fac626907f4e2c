"""Rented nodes, written alike for OpenCost and for Prometheus. Times are hours after the day's midnight.

A `burst` costs 40 an hour: 8 GPUs at 4.5 an hour, 10 cores at 0.24 and 100 GiB at 0.016.
"""

import copy
import math

from tests.support.estate import DAY, stamp
from tests.support.kubernetes import outage, scraped_node, scraped_pod

BURST = {
    "gpus": 8,
    "cpu_cores": 10,
    "ram_gib": 100,
    "price_per_hour": "80 USD",
    "provider": "Nimbus",
    "split": {"gpu": 90, "cpu": 6, "ram": 4},
}


def rent(estate, **rule):
    """Declares the class, and by default that the nodes `burst-*` are of it."""
    estate.hardware["classes"].setdefault("burst", copy.deepcopy(BURST))
    estate.hardware.setdefault("rented", []).append(
        {"cluster": "c1", "class": "burst"} | (rule or {"nodes": "burst-*"})
    )


def own_nothing(estate):
    del estate.hardware["sites"], estate.hardware["classes"]["box"]
    estate.nodes = None


def _minutes(hours):
    """Each hour that the span touches, with its first and last minute."""
    for hour in range(math.floor(hours[0]), math.ceil(hours[1])):
        yield hour, (round(max(hours[0] - hour, 0) * 60), round(min(hours[1] - hour, 1) * 60))


class OpenCostCluster:
    """/assets lists just the nodes that `node` gives it."""

    def __init__(self, estate):
        self.estate, self.listed = estate, {}
        estate.assets = self._assets

    def _assets(self, cluster, day, hour):
        return self.listed.get((day, hour), {})

    def node(self, name, hours=(0, 24), *, labels=None, gpus=8, day=DAY):
        for hour, (start, end) in _minutes(hours):
            self.estate.rows["c1", day, hour].update()
            listed = self.listed.setdefault((day, hour), {})
            listed[name] = {
                "type": "Node",
                "properties": {"name": name},
                "labels": labels or {},
                "window": {"start": stamp(hour, day), "end": stamp(hour + 1, day)},
                "minutes": end - start + listed.get(name, {}).get("minutes", 0),
                "gpuCount": gpus,
            }

    def pod(self, name, node, hours=(0, 24), **held):
        for hour, minutes in _minutes(hours):
            self.estate.pod(name, node=node, hours=[hour], minutes=minutes, **held)

    def outage(self, start, end):
        """In whole hours, for all that has been added so far."""
        for hour in range(start, end):
            self.listed.pop((DAY, hour), None)
            self.estate.rows.pop(("c1", DAY, hour), None)


class PrometheusCluster:
    def __init__(self, estate):
        self.estate = estate

    def node(self, name, hours=(0, 24), *, labels=None, gpus=8, day=DAY):
        scraped_node(self.estate, name, labels=labels, capacity={"nvidia.com/gpu": gpus}, hours=hours, day=day)

    def pod(self, name, node, hours=(0, 24), **held):
        scraped_pod(self.estate, name, node=node, hours=hours, **held)

    def outage(self, start, end):
        outage(self.estate, start, end)


def with_own_node(cluster, day=DAY):
    """The `box` n1, with a pod that holds a core all day."""
    cluster.node("n1", gpus=4, day=day)
    cluster.pod("agent", "n1", cores=1, team="platform", day=day)
    return cluster
