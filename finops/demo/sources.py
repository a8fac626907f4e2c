"""This module reports the synthetic estate as OpenCost, Prometheus, LiteLLM, a vendor and a file system would."""

import uuid
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from random import Random
from typing import Any

from finops.common.csv_text import as_csv
from finops.common.days import iso_time
from finops.demo.estate import HOUR, NODES, OPENCOST_OUTAGE, RENTED_NODES, Node, Pod, traffic

GIB = 2**30
SCRAPE_SECONDS = 120
IDLE_WATTS = 70
VENDOR_SURCHARGE = 1.03
"""The vendor bills a little more than the gateway's price list says."""
Json = dict[str, Any]


def _time(seconds: int) -> str:
    return iso_time(datetime.fromtimestamp(seconds, UTC))


def _window(hour: int) -> Json:
    return {"start": _time(hour), "end": _time(hour + HOUR)}


def allocation_set(pods: list[Pod], hour: int) -> Json:
    rows = {}
    for pod in pods:
        start, end = max(pod.start, hour), min(pod.end, hour + HOUR)
        if start >= end or hour in OPENCOST_OUTAGE:
            continue
        name, hours = f"default-cluster/{pod.node}/{pod.namespace}/{pod.name}/main", (end - start) / HOUR
        rows[name] = {
            "name": name,
            "properties": {
                "cluster": "default-cluster",
                "node": pod.node,
                "namespace": pod.namespace,
                "pod": pod.name,
                "container": "main",
                "controller": pod.workload,
                "controllerKind": pod.kind,
                "labels": pod.labels | {"kubernetes_io_hostname": pod.node},
                "namespaceLabels": {"kubernetes_io_metadata_name": pod.namespace},
            },
            "window": _window(hour),
            "start": _time(start),
            "end": _time(end),
            "minutes": hours * 60,
            "cpuCoreRequestAverage": pod.cores,
            # OpenCost averages the use of CPU over the whole window, unlike that of RAM.
            "cpuCoreUsageAverage": round(pod.cores * pod.activity(hour) * hours, 5),
            "cpuCoreHours": round(pod.cores * hours, 5),
            "ramByteRequestAverage": pod.ram_gib * GIB,
            "ramByteUsageAverage": round(pod.ram_gib * GIB * pod.load),
            "ramByteHours": round(pod.ram_gib * GIB * hours, 5),
            "gpuCount": len(pod.cards),
            "gpuHours": round(len(pod.cards) * hours, 5),
        }
    return rows


def assets(hour: int) -> Json:
    def labels(node: Node) -> Json:
        gpus = (
            {"product": node.product.replace(" ", "-"), "count": str(node.gpus), "replicas": "1"} if node.gpus else {}
        )
        return {"kubernetes_io_hostname": node.name} | {f"nvidia_com_gpu_{key}": text for key, text in gpus.items()}

    window = _window(hour)
    return {
        f"__undefined__/__undefined__/__undefined__/Compute/default-cluster/Node/Kubernetes/{node.name}/{node.name}": {
            "type": "Node",
            "properties": {"cluster": "default-cluster", "name": node.name},
            "labels": labels(node),
            "window": window,
            "start": _time(start),
            "end": _time(end),
            "minutes": (end - start) // 60,
            "cpuCores": node.cores,
            "ramBytes": node.ram_gib * GIB,
            "gpuCount": node.gpus,
        }
        for node in (*NODES, *RENTED_NODES)
        if (start := max(node.since, hour)) < (end := min(node.until, hour + HOUR)) and hour not in OPENCOST_OUTAGE
    }


class Exporter:
    """This stands for dcgm-exporter on each of the nodes. It keeps the cards' energy counters from day to day."""

    def __init__(self, nodes: list[Node], random: Random) -> None:
        self._nodes, self._random = nodes, random
        self._millijoules: dict[tuple[str, int], int] = defaultdict(int)

    def series(self, pods: list[Pod], day_start: int, day_end: int) -> Iterator[Json]:
        for node in self._nodes:
            start, end = max(day_start, node.since), min(day_end, node.until)
            for card in range(node.gpus if start < end else 0):
                holders = sorted(
                    (pod for pod in pods if pod.node == node.name and card in pod.cards), key=lambda p: p.start
                )
                at = start
                for pod in holders:
                    yield from self._stretch(node, card, None, at, max(at, pod.start))
                    at, since = min(end, pod.end), max(at, pod.start)
                    yield from self._stretch(node, card, pod, since, at)
                yield from self._stretch(node, card, None, at, end)

    def _stretch(self, node: Node, card: int, pod: Pod | None, start: int, end: int) -> Iterator[Json]:
        times = range(start, end, SCRAPE_SECONDS)
        if not times:
            return
        hourly = {hour: pod.activity(hour) if pod else 0 for hour in range(start - start % HOUR, end, HOUR)}
        activity = [min(1, hourly[at - at % HOUR] * (0.9 + 0.2 * self._random.random())) for at in times]
        energy = []
        for ratio in activity:
            energy.append(self._millijoules[node.name, card])
            self._millijoules[node.name, card] += int(
                1000 * SCRAPE_SECONDS * (IDLE_WATTS + ratio * (node.busy_watts - IDLE_WATTS))
            )
        labels = {
            "UUID": f"GPU-{uuid.uuid5(uuid.NAMESPACE_OID, f'{node.name}/{card}')}",
            "gpu": str(card),
            "modelName": node.product,
            "Hostname": node.name,
            "job": "dcgm-exporter",
            "namespace": "gpu-operator",
            "pod": f"nvidia-dcgm-exporter-{node.name}",
            "container": "exporter",
        }
        if pod:
            labels |= {"exported_namespace": pod.namespace, "exported_pod": pod.name, "exported_container": "main"}
        metrics = {
            "DCGM_FI_PROF_GR_ENGINE_ACTIVE": [f"{ratio:.3f}" for ratio in activity],
            "DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION": list(map(str, energy)),
            "DCGM_FI_DEV_FB_USED": [str(int(pod.memory_gib * 1024) if pod else 0)] * len(times),
        }
        for metric, values in metrics.items():
            yield {"metric": {"__name__": metric, **labels}, "values": list(zip(times, values, strict=True))}


@dataclass(frozen=True)
class _Caller:
    alias: str | None
    model: str
    peak_requests_per_hour: int
    input_tokens: int
    output_tokens: int
    cached_share: float = 0
    product: str | None = None


_MODELS = {
    "llama": ("hosted_vllm/meta-llama/Llama-3.3-70B-Instruct", "llama-a", "http://llama-70b.inference:8000/v1"),
    "qwen": ("hosted_vllm/Qwen/Qwen3-8B", "qwen-a", "http://qwen-8b.inference:8000/v1"),
    "gpt": ("openai/gpt-4o", "openai-1", "https://vendor.example/v1"),
}
_CALLERS = [
    _Caller("search", "llama", 210, 52_000, 900, 0.45, "web-search"),
    _Caller("helpdesk-bot", "llama", 150, 30_000, 1_400, 0.7, "help-centre"),
    _Caller("ml-research", "llama", 40, 24_000, 5_000, product="assistant"),
    _Caller(None, "llama", 4, 12_000, 800),
    _Caller("search", "qwen", 190, 28_000, 400, 0.2, "assistant"),
    _Caller("helpdesk-bot", "qwen", 90, 16_000, 600, 0.6, "help-centre"),
    _Caller("helpdesk-bot", "gpt", 35, 14_000, 900, product="help-centre"),
    _Caller("vision", "gpt", 8, 9_000, 700),
]
LATE_BATCH = _Caller("helpdesk-bot", "gpt", 1200, 14_000, 900, product="help-centre")


def spend_rows(random: Random, hour: int, callers: list[_Caller] = _CALLERS) -> Iterator[Json]:
    for caller in callers:
        model, model_id, api_base = _MODELS[caller.model]
        team_id = str(uuid.uuid5(uuid.NAMESPACE_OID, caller.alias)) if caller.alias else ""
        for _ in range(int(caller.peak_requests_per_hour * traffic(hour) * random.uniform(0.8, 1.2) + random.random())):
            sent, received = (
                int(mean * (0.3 + 1.4 * random.random())) for mean in (caller.input_tokens, caller.output_tokens)
            )
            luck = random.random()
            is_failure, is_cache_hit = luck < 0.01, luck > 0.98
            is_billed = caller.model == "gpt" and not (is_failure or is_cache_hit)
            yield {
                "request_id": f"chatcmpl-{random.getrandbits(128):032x}",
                "call_type": "acompletion",
                "startTime": datetime.fromtimestamp(hour + random.randrange(HOUR * 1000) / 1000, UTC),
                "status": "failure" if is_failure else "success",
                "cache_hit": str(is_cache_hit),
                "model": model,
                "model_id": model_id,
                "api_base": api_base,
                "team_id": team_id,
                "prompt_tokens": sent,
                "completion_tokens": 0 if is_failure else received,
                "spend": round(sent * 2.5e-6 + received * 1e-5, 8) if is_billed else 0,
                "request_tags": [f"product:{caller.product}"] if caller.product else [],
                "metadata": {
                    "user_api_key_team_alias": caller.alias,
                    "usage_object": {"prompt_tokens_details": {"cached_tokens": int(sent * caller.cached_share)}},
                },
            }


def cost_reply(start: int, spend_rows: list[Json]) -> Json:
    """Returns OpenAI's costs for the day that begins at `start`."""
    dollars = round(VENDOR_SURCHARGE * sum(row["spend"] for row in spend_rows), 10)
    result = {"amount": {"value": dollars, "currency": "usd"}, "project_id": "proj_gateway", "line_item": "gpt-4o"}
    bucket = {"object": "bucket", "start_time": start, "end_time": start + 24 * HOUR, "results": [result]}
    return {"object": "page", "data": [bucket], "has_more": False, "next_page": None}


def quota_report(days_passed: int) -> str:
    """Returns the TiB that each project has on the file system. The checkpoints of research pile up."""
    return as_csv(["Project", "Used"], [["ml-research", 70 + days_passed], ["vision", 45], ["search", 12.5]])
