"""This module reports the synthetic estate's models as vLLM would, from the requests that the gateway logged."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator

from finops.demo.estate import HOUR, Pod
from finops.demo.sources import Json

_SCRAPE_SECONDS = 600
_BUCKETS = {
    "time_to_first_token": (0.5, 1, 2.5, 5, 7.5, 10, 20),
    "inter_token_latency": (0.01, 0.025, 0.05, 0.075, 0.1),
}
_SPEEDS = {"llama-70b": (15_000, 0.026, 16e6), "qwen-8b": (60_000, 0.011, 30e6)}
"""Each has its input tokens a second, its seconds for an output token, and the hourly tokens that double both."""


class Engines:
    """It keeps the counters from day to day."""

    def __init__(self, pods: list[Pod]) -> None:
        self._pods = [pod for pod in pods if pod.workload in _SPEEDS]
        self._totals: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)

    def series(self, requests: list[Json], start: int, end: int) -> Iterator[Json]:
        for pod in self._pods:
            served = [row for row in requests if f"//{pod.workload}." in row["api_base"] and _reached_it(row)]
            hourly: Counter[int] = Counter()
            steps = defaultdict(list)
            for row in served:
                at = int(row["startTime"].timestamp())
                hourly[at // HOUR] += row["prompt_tokens"] + row["completion_tokens"]
                steps[at - at % _SCRAPE_SECONDS].append(row)
            totals, samples = self._totals[pod.workload], defaultdict(list)
            for at in range(start, end + 1, _SCRAPE_SECONDS):
                rises = _rises(pod.workload, steps[at], hourly[at // HOUR])
                seconds = rises["request_prefill_time_seconds_sum", ""] + rises["request_decode_time_seconds_sum", ""]
                running = int(seconds / _SCRAPE_SECONDS + at // _SCRAPE_SECONDS * 0.618 % 1)
                gauges = {"num_requests_running": running, "num_requests_waiting": max(running - 6, 0)}
                for key in rises:
                    samples[key].append((at, str(totals[key])))
                for name, value in (gauges | {"kv_cache_usage_perc": min(running / 10, 1)}).items():
                    samples[name, ""].append((at, str(value)))
                totals.update(rises)
            labels = {"namespace": pod.namespace, "pod": pod.name, "model_name": pod.workload, "engine": "0"}
            for (name, edge), values in samples.items():
                yield {
                    "metric": {"__name__": f"vllm:{name}", **labels, **({"le": edge} if edge else {})},
                    "values": values,
                }


def _reached_it(row: Json) -> bool:
    return bool(row["status"] == "success" and row["cache_hit"] == "False")


def _rises(model: str, requests: list[Json], hourly_tokens: int) -> dict[tuple[str, str], int]:
    prefill_speed, token_seconds, doubling = _SPEEDS[model]
    slowness = 1 + (hourly_tokens / doubling) ** 2
    sent, written = ([row[key] for row in requests] for key in ("prompt_tokens", "completion_tokens"))
    cached = [row["metadata"]["usage_object"]["prompt_tokens_details"]["cached_tokens"] for row in requests]
    waits = [(tokens - hit) / prefill_speed * slowness for tokens, hit in zip(sent, cached, strict=True)]
    counters = {
        "prompt_tokens_total": sum(sent),
        "prompt_tokens_cached_total": sum(cached),
        "generation_tokens_total": sum(written),
        "request_success_total": len(requests),
        "request_prefill_time_seconds_sum": round(sum(waits)),
        "request_decode_time_seconds_sum": round(sum(written) * token_seconds * slowness),
    }
    rises = {(name, ""): amount for name, amount in counters.items()}
    observed = {
        "time_to_first_token": [(wait, 1) for wait in waits],
        "inter_token_latency": [(token_seconds * slowness, sum(written))],
    }
    for name, edges in _BUCKETS.items():
        for edge in (*edges, math.inf):
            key = f"{name}_seconds_bucket", "+Inf" if edge == math.inf else str(float(edge))
            rises[key] = sum(count for seconds, count in observed[name] if seconds <= edge)
    return rises
