"""This module makes up the synthetic estate's nodes, and the pods that run on them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cached_property
from random import Random

from finops.common.days import DAY, midnight

FIRST_DAY = date(2026, 3, 1)
LAST_DAY = date(2026, 4, 4)
START = int(midnight(FIRST_DAY).timestamp())
END = int(midnight(LAST_DAY + DAY).timestamp())
HOUR = 3600
BACKFILL = START + 23 * 24 * HOUR, START + 25 * 24 * HOUR
OPENCOST_OUTAGE = range(START + (17 * 24 + 3) * HOUR, START + (17 * 24 + 5) * HOUR)
BROKEN_NODE, BREAKDOWN = "gpu-06", range(START + (25 * 24 + 14) * HOUR, START + (30 * 24 + 10) * HOUR)


@dataclass(frozen=True)
class Node:
    name: str
    node_class: str
    in_service: date
    cores: int
    ram_gib: int
    gpus: int = 0
    product: str = ""
    busy_watts: int = 0
    rented: tuple[int, int] | None = None
    """A rented node joins the cluster and is given back at these times."""

    @property
    def since(self) -> int:
        return self.rented[0] if self.rented else max(START, int(midnight(self.in_service).timestamp()))

    @property
    def until(self) -> int:
        return self.rented[1] if self.rented else END


_H100 = "NVIDIA H100 80GB HBM3"
NODES = [
    Node("gpu-01", "h100-4x", date(2025, 6, 1), 96, 512, 4, _H100, 650),
    Node("gpu-02", "h100-4x", date(2025, 6, 1), 96, 512, 4, _H100, 650),
    Node("gpu-03", "h100-4x", date(2025, 6, 1), 96, 512, 4, _H100, 650),
    Node("gpu-04", "h100-4x", date(2026, 3, 16), 96, 512, 4, _H100, 650),
    Node("gpu-05", "l40s-2x", date(2024, 11, 1), 32, 256, 2, "NVIDIA L40S", 320),
    Node("gpu-06", "l40s-2x", date(2024, 11, 1), 32, 256, 2, "NVIDIA L40S", 320),
    Node("cpu-01", "cpu-32", date(2024, 3, 1), 32, 128),
    Node("cpu-02", "cpu-32", date(2024, 3, 1), 32, 128),
]
BURST_DAY = date(2026, 3, 12)


def _in_burst(hour: int, minute: int) -> int:
    return int(midnight(BURST_DAY).timestamp()) + hour * HOUR + minute * 60


RENTED_NODES = [
    Node("burst-1", "burst", BURST_DAY, 96, 1024, 8, _H100, 650, rented=(_in_burst(9, 20), _in_burst(13, 50))),
    Node("burst-2", "burst", BURST_DAY, 96, 1024, 8, _H100, 650, rented=(_in_burst(9, 20), _in_burst(12, 20))),
]


@dataclass(frozen=True)
class Pod:
    namespace: str
    workload: str
    node: str
    cores: float
    ram_gib: float
    load: float
    """It uses this share of its request. A pod that follows traffic does so at the busiest hour."""
    labels: dict[str, str] = field(default_factory=dict)
    cards: tuple[int, ...] = ()
    memory_gib: float = 0
    start: int = START
    end: int = END
    follows_traffic: bool = False
    kind: str = "deployment"
    waited: int = 0
    """It was created this many seconds before its start."""
    ending: str = "Completed"

    @cached_property
    def name(self) -> str:
        return f"{self.workload}-{Random(f'{self.node}{self.start}').randrange(16**5):05x}"

    def activity(self, hour: int) -> float:
        return self.load * (traffic(hour) if self.follows_traffic else 1)


def traffic(hour: int) -> float:
    """Returns how busy the hour is, from 0 to 1. Traffic follows office hours in Madrid."""
    moment = datetime.fromtimestamp(hour, UTC)
    office = math.exp(-(((moment.hour - 11.5) / 4) ** 4))
    return 0.05 + office * (0.95 if moment.weekday() < 5 else 0.12)


def pods(random: Random) -> list[Pod]:
    llama = {"team": "platform", "app_kubernetes_io_name": "llama-70b"}
    qwen = {"team": "platform", "app_kubernetes_io_name": "qwen-8b"}
    search, support = {"team": "search", "product": "web-search"}, {"team": "support", "product": "help-centre"}
    tuning, vision = {"team": "ML-Research", "product": "assistant"}, {"team": "vision"}
    sweep = _in_burst(9, 40), _in_burst(12, 10)
    planned = [
        *(Pod("monitoring", "node-exporter", n.name, 0.5, 1, 0.3, start=n.since, kind="daemonset") for n in NODES),
        Pod("kube-system", "coredns", "cpu-01", 2, 2, 0.3),
        Pod("monitoring", "prometheus", "cpu-01", 8, 48, 0.7, kind="statefulset"),
        Pod("inference", "llama-70b", "gpu-01", 48, 256, 0.85, llama, (0, 1, 2, 3), 74, follows_traffic=True),
        Pod("inference", "qwen-8b", "gpu-05", 12, 64, 0.8, qwen, (0,), 42, follows_traffic=True),
        Pod("search", "reranker", "gpu-05", 12, 96, 0.7, search, (1,), 18, follows_traffic=True),
        Pod("search", "index", "cpu-02", 16, 80, 0.65, search, kind="statefulset"),
        Pod("helpdesk", "helpdesk-bot", "cpu-01", 8, 24, 0.6, support, follows_traffic=True),
        # The wasteful team's notebooks hold H100s day and night, and barely use them.
        Pod("vision", "notebook-a", "gpu-03", 40, 200, 0.04, vision, (0, 1), 11, kind="statefulset"),
        Pod("vision", "notebook-b", "gpu-03", 40, 200, 0.01, vision, (2, 3), 0.5, kind="statefulset"),
        # This backfill was left running for two days, for the anomaly detector to find.
        Pod("helpdesk", "ticket-backfill", "gpu-04", 16, 64, 0.9, support, (2, 3), 60, *BACKFILL, kind="job"),
        # A sweep runs on rented nodes. They start up for 20 minutes, and the first is given back long after it ends.
        *(
            Pod("training", "sweep", node.name, 80, 800, 0.9, tuning, tuple(range(8)), 62, *sweep, kind="job")
            for node in RENTED_NODES
        ),
        *_jobs(random, NODES[1], (0, 1, 2, 3), "training", "finetune", tuning, (14, 60), (1, 9)),
        *_jobs(random, NODES[3], (0, 1), "training", "ablation", {"team": "research"}, (5, 20), (2, 14)),
        *_jobs(random, NODES[5], (0,), "search", "embed", search, (3, 8), (6, 16)),
        *_jobs(random, NODES[5], (1,), "scratch", "experiment", {}, (2, 9), (20, 70)),
    ]
    return [one for pod in planned for one in _as_it_went(pod)]


def _as_it_went(pod: Pod) -> Iterator[Pod]:
    """Some jobs queue or fail. The breakdown kills those on its node, and none starts there until it is mended."""
    if pod.kind != "job":
        yield pod
    elif pod.node == BROKEN_NODE and pod.start < BREAKDOWN.stop and pod.end > BREAKDOWN.start:
        if pod.start < BREAKDOWN.start:
            yield replace(pod, end=BREAKDOWN.start, ending="NodeLost")
    elif pod.workload.startswith(("finetune", "ablation")):
        number = int(pod.workload.rpartition("-")[2])
        waited = (number % 3) * 5 * HOUR if pod.workload.startswith("finetune") and number > 1 else 0
        yield replace(pod, waited=waited, ending={4: "Error", 7: "OOMKilled"}.get(number % 9, "Completed"))
    else:
        yield pod


def _jobs(
    random: Random,
    node: Node,
    cards: tuple[int, ...],
    namespace: str,
    name: str,
    labels: dict[str, str],
    run_hours: tuple[int, int],
    pause_hours: tuple[int, int],
) -> Iterator[Pod]:
    """Yields one job after another on the same cards."""

    def some(hours: tuple[int, int]) -> int:
        return random.randrange(hours[0] * HOUR, hours[1] * HOUR, 600)

    share = 0.8 * len(cards) / node.gpus
    start, number = node.since + some(pause_hours), 1
    while start < END:
        end, load = start + some(run_hours), random.uniform(0.72, 0.95)
        size = int(node.cores * share), int(node.ram_gib * share)
        yield Pod(
            namespace, f"{name}-{number}", node.name, *size, load, labels, cards, 45 * load, start, end, kind="job"
        )
        start, number = end + some(pause_hours), number + 1
